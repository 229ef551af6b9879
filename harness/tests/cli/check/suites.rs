//! A user's own suite: blessing, failing, known failures and export.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use rstest::rstest;
use tempfile::{TempDir, tempdir};

use super::*;

const FEATURE: &str = r#"Feature: Prices
  @VAL-6
  Scenario: A price loses its trailing zero
    Given the entity "prices" with the key "id"
    When the source inserts
      | id: INT | price: BIG_DECIMAL | weight: DOUBLE |
      | 1       | 23.50              | 1e7            |
    Then its field "price" is 23.5
    And the streams match the golden file
"#;
const ID: &str = "cdc/prices/a-price-loses-its-trailing-zero";
const FEATURE_PATH: &str = "mine/features/cdc/prices.feature";
const PAGE: &str = "mine/golden/cdc/prices/a-price-loses-its-trailing-zero.md";
const TOPIC_INDEX: &str = "mine/golden/cdc/prices/README.md";

fn check(folder: &TempDir, more: &[&str]) -> Run {
    run(folder.path(), &[&["check", "--suite", "mine", "--no-builtin", "--report", "json=report.json"], more].concat())
}

fn edit(folder: &TempDir, path: &str, from: &str, to: &str) {
    let text = fs::read_to_string(folder.path().join(path)).unwrap();
    assert!(text.contains(from), "{text}");
    fs::write(folder.path().join(path), text.replace(from, to)).unwrap();
}

fn unblessed() -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir_all(folder.path().join("mine/features/cdc")).unwrap();
    fs::write(folder.path().join(FEATURE_PATH), FEATURE).unwrap();
    folder
}

fn blessed() -> TempDir {
    let folder = unblessed();
    check(&folder, &["--bless"]).expect(0, &["+     price      23.5"]);
    folder
}

#[test]
fn a_new_scenario_is_blessed_and_then_runs() {
    check(&unblessed(), &[]).expect(2, &["prices.feature:3: the golden page", "--bless"]);
    let folder = blessed();
    check(&folder, &[]).expect(0, &["1 passed"]);
    check(&folder, &["--bless"]).expect(0, &["0 golden files changed"]);
    run(folder.path(), &["check", "--suite", "mine", "--filter", ID, "--filter", ONE]).expect(0, &["2 passed"]);
}

#[test]
fn blessing_refuses_a_failing_step_another_subject_and_ci() {
    let folder = unblessed();
    check(&folder, &["--bless", "--", BINARY, "reference"]).expect(2, &["from the reference only"]);
    finish(command(folder.path()).args(["check", "--suite", "mine", "--bless"]).env("CI", "true"))
        .expect(2, &["CI is set"]);
    edit(&folder, FEATURE_PATH, "is 23.5", "is 23.50");
    check(&folder, &["--bless"]).expect(2, &["a mistake in the scenario", "no golden page was written"]);
    assert!(!folder.path().join("mine/golden").exists());
}

#[test]
fn blessing_renews_stale_pages_and_removes_only_its_own_orphans() {
    let folder = blessed();
    edit(&folder, FEATURE_PATH, "1e7 ", "2e7 ");
    check(&folder, &[]).expect(2, &["trailing-zero.md:10: stale"]);
    edit(&folder, FEATURE_PATH, "A price loses its trailing zero", "Renamed");
    let notes = folder.path().join("mine/golden/cdc/notes.md");
    fs::write(&notes, "mine").unwrap();
    check(&folder, &["--bless"]).expect(0, &["removed ", "new "]);
    assert!(notes.exists() && !folder.path().join(PAGE).exists());
    check(&folder, &[]).expect(0, &["1 passed"]);
}

#[test]
fn blessing_leaves_the_users_own_files() {
    let folder = blessed();
    let readme = folder.path().join("mine/golden/cdc/README.md");
    fs::write(&readme, "mine").unwrap();
    check(&folder, &["--bless"]).expect(0, &["README.md: sinkcheck did not write this file"]);
    fs::write(folder.path().join(PAGE), "mine").unwrap();
    check(&folder, &["--bless"]).expect(2, &["trailing-zero.md:1: sinkcheck did not write this file"]);
    for file in [readme, folder.path().join(PAGE)] {
        assert_eq!(fs::read_to_string(file).unwrap(), "mine");
    }
}

#[test]
fn a_topics_index_gives_way_to_the_users_file_and_goes_with_its_topic() {
    let folder = blessed();
    let readme = folder.path().join(TOPIC_INDEX);
    fs::write(&readme, "mine").unwrap();
    check(&folder, &["--bless"]).expect(0, &["prices/_index.md"]);
    assert_eq!(follow_links(&folder.path().join("mine/golden/cdc")), [readme.canonicalize().unwrap()]);

    fs::rename(folder.path().join(FEATURE_PATH), folder.path().join("mine/features/cdc/net (#1).feature")).unwrap();
    check(&folder, &["--bless"]).expect(0, &["removed mine/golden/cdc/prices/_index.md"]);
    assert_eq!(follow_links(&folder.path().join("mine/golden/cdc")), [readme.canonicalize().unwrap()]);
    assert_eq!(fs::read_to_string(readme).unwrap(), "mine");
}

#[test]
fn a_scenario_may_have_the_name_of_an_index() {
    let folder = unblessed();
    edit(&folder, FEATURE_PATH, "A price loses its trailing zero", "README");
    check(&folder, &["--bless"]).expect(0, &["prices/readme.md", "prices/_index.md"]);
    check(&folder, &[]).expect(0, &["1 passed"]);
    assert!(follow_links(&folder.path().join("mine/golden/cdc")).is_empty());
}

#[test]
fn a_page_on_a_retry_shows_the_batch_that_is_sent_again() {
    let folder = unblessed();
    let feature = r#"Feature: Prices
  Scenario: A price loses its trailing zero
    Given the setting pipelineBatchSize is 3
    And the entity "prices" with the key "id"
    When the source inserts 1 row
    Given the connection is cut after XADD 5
    When the source inserts 6 rows
    Then the streams match the golden file
"#;
    fs::write(folder.path().join(FEATURE_PATH), feature).unwrap();
    check(&folder, &["--bless"]).expect(0, &[]);
    let page = fs::read_to_string(folder.path().join(PAGE)).unwrap();
    let (_, repeats) = page.split_once("## With the repeats").unwrap();
    let ids: Vec<_> = repeats.lines().filter_map(|line| line.trim().strip_prefix("id ")).map(str::trim).collect();
    assert_eq!(ids, ["1", "2", "3", "4", "5", "6", "5", "6", "7"]);
}

#[cfg(unix)]
#[rstest]
#[case::page(PAGE)]
#[case::its_folder("mine/golden/cdc/prices")]
#[case::all_pages("mine/golden")]
fn blessing_never_writes_or_removes_through_a_link(#[case] linked: &str) {
    let (folder, other) = (blessed(), blessed());
    let page = || fs::read_to_string(other.path().join(PAGE)).unwrap();
    let theirs = page();
    std::os::unix::fs::symlink(other.path().join("mine/golden/cdc"), folder.path().join("mine/golden/cdc/shared"))
        .unwrap();
    check(&folder, &["--bless"]).expect(0, &["0 golden files changed"]);
    check(&folder, &[]).expect(0, &["1 passed"]);

    fs::rename(folder.path().join(linked), folder.path().join("moved")).unwrap();
    std::os::unix::fs::symlink(other.path().join(linked), folder.path().join(linked)).unwrap();
    edit(&folder, FEATURE_PATH, "1e7 ", "2e7 ");
    check(&folder, &["--bless"]).expect(2, &["is a link, so no page was written"]);
    assert_eq!(page(), theirs);
}

#[rstest]
#[case("@since-99.x", 2, "it needs Redis 99.0 or later")]
#[case("@since-99.0 @since-6.2", 2, "it needs Redis 99.0 or later")]
#[case("@since-7.0.999", 2, "it needs Redis 7.0.999 or later")]
#[case("@since-7.o", 2, "prices.feature:3: the tag @since-7.o is not understood")]
#[case("@Befor_v7", 2, "write @before-VERSION")]
#[case("@stirct", 2, "write @strict")]
#[case("@since-7.0 @before-6.2", 2, "no version is both")]
#[case("@since-2024-01 @before-launch @struct @sprint-12", 0, "1 passed")]
fn a_tag_is_understood_or_refused(#[case] tags: &str, #[case] status: i32, #[case] words: &str) {
    let folder = blessed();
    edit(&folder, FEATURE_PATH, "@VAL-6", &format!("@VAL-6 {tags}"));
    check(&folder, &[]).expect(status, &[words]);
}

#[test]
fn the_page_and_not_the_reference_is_the_judge() {
    let folder = blessed();
    edit(&folder, PAGE, "1.0E7", "10000000");
    check(&folder, &[]).expect(0, &[]);
    check(&folder, &["--strict"]).expect(1, &["O-2"]);
    edit(&folder, PAGE, "price      23.5", "price      23.75");
    let rerun = format!("sinkcheck check --server sim --filter {ID} --suite mine --no-builtin");
    let diff = "  - price      23.75\n  + price      23.5\n                  ^\n";
    check(&folder, &[]).expect(1, &["prices.feature:9", "VAL-6: ", diff, "XADD prices * _op insert", &rerun]);
}

#[test]
fn a_known_failure_still_runs_and_must_fail() {
    let folder = blessed();
    let list = folder.path().join("known.txt");
    fs::write(&list, "\u{feff}# Until the next release\r\n\r\n  cdc/prices/*  # all of them\r\n").unwrap();
    check(&folder, &["--known-failures", "known.txt"]).expect(1, &["remove it from the known failures"]);
    assert_eq!(outcomes(folder.path()), ["unexpected-pass"]);
    edit(&folder, PAGE, "prices::1", "prices::2");
    check(&folder, &["--known-failures", "known.txt"]).expect(0, &["except for its known failures"]);
    assert_eq!(outcomes(folder.path()), ["known-failure"]);
    fs::write(&list, format!("{ID}\ncdc/prices/gone\n")).unwrap();
    check(&folder, &["--known-failures", "known.txt"]).expect(2, &["known.txt:2: ", "matches no scenario"]);
}

#[test]
#[ignore = "slow"]
fn an_exported_suite_runs_and_is_not_overwritten_without_force() {
    let folder = tempdir().unwrap();
    run(folder.path(), &["export", "mine"]).expect(0, &[]);
    // Linting these makes their input, which takes a debug build a minute. They have no pages.
    for name in ["sizes", "long-life"] {
        fs::remove_file(folder.path().join(format!("mine/features/cdc/{name}.feature"))).unwrap();
    }
    check(&folder, &["--filter", ONE]).expect(0, &["1 passed"]);
    edit(&folder, "mine/features/cdc/nulls.feature", "Null columns", "My nulls");
    run(folder.path(), &["export", "mine"]).expect(2, &["nulls.feature exists and differs"]);
    assert!(fs::read_to_string(folder.path().join("mine/features/cdc/nulls.feature")).unwrap().contains("My nulls"));
}

fn stored(format: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/check").join(format)
}

/// Each folder is a suite as the first release with that format wrote it. They are never blessed again.
#[rstest]
fn files_of_every_format_still_open(#[values("format-1", "format-2")] format: &str) {
    let args = ["check", "--suite", ".", "--no-builtin", "--known-failures", "known-failures.txt"];
    run(&stored(format), &args).expect(0, &["3 passed, 0 failed, 1 known failure"]);
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn blessing_rewrites_format_1_as_format_2() {
    let (folder, old) = (tempdir().unwrap(), stored("format-1"));
    for file in files_under(&old) {
        let copy = folder.path().join("mine").join(file.strip_prefix(&old).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    check(&folder, &["--bless", "--filter", "cdc/stored/no-entries"]).expect(0, &["4 golden files changed"]);
    let page = fs::read_to_string(folder.path().join("mine/golden/cdc/stored/no-entries.md")).unwrap();
    assert!(page.contains("format 2 -->") && page.contains("is refused: the stream key is blank"), "{page}");
    check(&folder, &["--known-failures", "mine/known-failures.txt"]).expect(0, &["3 passed"]);
}

/// Follows every link from the first page of a contract, and fails on a broken one. Returns the files that were not reached.
fn follow_links(contract: &Path) -> Vec<PathBuf> {
    let contract = contract.canonicalize().unwrap();
    let mut unreached = BTreeSet::from_iter(files_under(&contract));
    let mut waiting = vec![contract.join("README.md")];
    while let Some(file) = waiting.pop() {
        if !unreached.remove(&file) {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let prose: String = text.split("\n```").step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = path.replace("%20", " ").replace("%23", "#").replace("%28", "(").replace("%29", ")");
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let target = target.canonicalize().unwrap_or_else(|_| panic!("{file:?}: {link}"));
            assert!(anchor.is_empty() || has_heading(&target, anchor), "{file:?}: {link}");
            waiting.push(target);
        }
    }
    unreached.into_iter().collect()
}

fn has_heading(file: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(file).unwrap();
    let mut headings = text.lines().filter_map(|line| line.strip_prefix("##"));
    headings.any(|heading| heading.trim_start_matches(['#', ' ']).eq_ignore_ascii_case(anchor))
}

#[test]
#[ignore = "slow"]
fn every_exported_page_is_reached_and_every_link_works() {
    let folder = tempdir().unwrap();
    run(folder.path(), &["export", "."]).expect(0, &[]);
    for contract in fs::read_dir(folder.path().join("golden")).unwrap() {
        assert_eq!(follow_links(&contract.unwrap().path()), [] as [PathBuf; 0]);
    }
    let first_page = fs::read_to_string(folder.path().join("golden/cdc/README.md")).unwrap();
    assert!(first_page.contains("\n## Tour\n") && first_page.contains("/examples/consumer/consumer.py)"));
}
