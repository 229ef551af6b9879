//! `--bless` from a sink whose pages would be wrong.

use tempfile::TempDir;

use super::*;

const FEATURE: &str = r#"Feature: One
  @ACME-1
  Scenario: A row
    Given the entity "t" with the key "id"
    When the source inserts 1 row
    Then the streams match the golden file

  @ACME-1
  Scenario: Two rows
    Given the entity "t" with the key "id"
    When the source inserts 2 rows
    Then the streams match the golden file
"#;
const PAGE: &str = "acme/golden/acme/one/a-row.md";
const STORES: &str = "[['XADD', 's', '*', 'v', 'x']]";

fn suite() -> TempDir {
    let folder = tempdir().unwrap();
    shell(folder.path(), "mkdir -p acme/contracts acme/features/acme").expect(0, &[]);
    fs::write(folder.path().join("acme/contracts/acme.md"), "- **ACME-1** A row arrives.\n").unwrap();
    fs::write(folder.path().join("acme/features/acme/one.feature"), FEATURE).unwrap();
    let adapter = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/own-format/adapter.py");
    fs::copy(adapter, folder.path().join("adapter.py")).unwrap();
    folder
}

/// Checks a sink whose every write sends the commands that this Python expression gives.
fn check(folder: &TempDir, options: &str, commands: &str) -> Run {
    let start = "import time\nfrom adapter import serve\nnow = lambda form: time.strftime(form, time.gmtime())";
    let sink = format!("{start}\nserve('mine', lambda settings, entity, changes: {commands})\n");
    fs::write(folder.path().join("sink.py"), sink).unwrap();
    shell(folder.path(), &format!("sinkcheck check --suite acme {options} -- python3 sink.py"))
}

#[rstest]
#[case("--bless", "[]")]
#[case("--bless --filter '*/a-row'", "[]")]
#[case("--bless", "[['DEL', 's'], ['XGROUP', 'CREATE', 's', 'g', '$', 'MKSTREAM']]")]
#[ignore = "slow"]
fn a_sink_that_stores_nothing_changes_no_page(#[case] options: &str, #[case] commands: &str) {
    let folder = suite();
    check(&folder, options, commands).expect(2, &["stored nothing in any scenario"]);
    assert!(!folder.path().join("acme/golden").exists());
    check(&folder, "--bless", STORES).expect(0, &[]);
    let page = fs::read(folder.path().join(PAGE)).unwrap();
    check(&folder, options, commands).expect(2, &["stored nothing in any scenario"]);
    assert_eq!(fs::read(folder.path().join(PAGE)).unwrap(), page);
}

#[test]
fn one_scenario_may_store_nothing() {
    let folder = suite();
    let sink = format!("{STORES} * (len(changes) - 1)");
    check(&folder, "--bless", &sink).expect(0, &["<nothing is stored>"]);
    fs::remove_file(folder.path().join(PAGE)).unwrap();
    check(&folder, "--bless --filter '*/a-row'", &sink).expect(0, &["<nothing is stored>"]);
}

#[test]
fn an_http_date_and_an_hour_become_now() {
    let folder = suite();
    let sink = "[['XADD', 's', '*', 'at', now('%a, %d %b %Y %H:%M:%S GMT'), 'hour', now('%Y%m%d%H')]]";
    check(&folder, "--bless", sink).expect(0, &["<now> is an HTTP date", "<now> is YYYYMMDDhh in UTC"]);
    check(&folder, "", sink).expect(0, &["2 passed"]);
    check(&folder, "", &sink.replace("now('%Y%m%d%H')", "'2020010209'")).expect(1, &["2 failed"]);
}

#[rstest]
#[case("[['XADD', 's', '*', 'v', now('on %d/%m/%Y')]]", "the field v of the stream s holds \"on ")]
#[case("[['XADD', 's', '*', now('n%Y-%m'), 'x']]", "a field's name or a score in the stream s holds \"n2")]
#[case("[['XADD', now('s:%Y%m'), '*', 'v', 'x']]", "the name of a stream holds \"s:2")]
fn the_present_in_another_form_is_named(#[case] commands: &str, #[case] place: &str) {
    let folder = suite();
    check(&folder, "--bless", commands).expect(1, &[place, "the present date or time"]);
    assert!(!folder.path().join("acme/golden").exists());
}
