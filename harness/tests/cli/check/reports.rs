//! The report files, read by the programs that they are for.

use std::fs;
use std::path::Path;
use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};

use super::first_verdict::behind;
use super::{BINARY, ONE, finish, report, run};

const MARKUP: &str = "</pre><img src=x onerror=document.title='ran'>]]>";

/// One scenario passes, one fails on a column that holds markup and a control character, and one needs a cluster.
fn write_reports(folder: &Path) {
    let feature = format!(
        r#"Feature: Mine
  Background:
    Given the entity "t" with the key "id"

  @VAL-10
  Scenario: Fine
    When the source inserts 1 row
    Then its field "id" is 1

  @VAL-1
  Scenario: Wrong
    When the source inserts
      | id: INT | note: STRING             |
      | 1       | "{MARKUP}\u001b{long}" |
    Then its field "note" is "{MARKUP}\u001b{long}"

  @CONN-8
  Scenario: Clustered
    Given a cluster of three nodes
    When the source inserts 1 row
    Then its field "id" is 1
"#,
        long = "x".repeat(300)
    );
    fs::create_dir_all(folder.join("features/cdc")).unwrap();
    fs::write(folder.join("features/cdc/mine.feature"), feature).unwrap();
    let reports = ["json=report.json", "junit=out/junit.xml", "html=report.html", "markdown=report.md"];
    let args =
        ["--suite", ".", "--no-builtin"].into_iter().chain(reports.into_iter().flat_map(|own| ["--report", own]));
    let spoils_text = r#"while read -r line; do printf '%s\n' "$line" | sed s/xxx/yyy/; done"#;
    behind(folder, &Vec::from_iter(args), spoils_text).expect(1, &["1 passed, 1 failed, 1 unsupported"]);
}

#[test]
fn every_format_has_the_failure_with_its_rule_and_commands() {
    let folder = tempfile::tempdir().unwrap();
    write_reports(folder.path());
    assert_eq!(report(folder.path())["scenarios"][1]["broken_rule"], "VAL-1");
    for file in ["out/junit.xml", "report.html", "report.md"] {
        let text = fs::read_to_string(folder.path().join(file)).unwrap();
        for wanted in ["cdc/mine/wrong", "unchanged UTF-8", "XADD t *", "unsupported"] {
            assert!(text.contains(wanted) && !text.contains('\u{1b}'), "{file} lacks {wanted}");
        }
    }
}

#[test]
#[ignore = "needs python3"]
fn an_xml_parser_reads_the_junit_report() {
    const READ: &str = "import json, xml.etree.ElementTree as xml
root = xml.parse('out/junit.xml').getroot()
cases = {case.get('name'): [part.tag for part in case] for case in root.iter('testcase')}
print(json.dumps([cases, root[0].attrib, root.findtext('.//failure')]))";
    let folder = tempfile::tempdir().unwrap();
    write_reports(folder.path());
    let output = Command::new("python3").args(["-c", READ]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let [cases, suite, failure]: [Value; 3] = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(cases, json!({"cdc/mine/fine": [], "cdc/mine/wrong": ["failure"], "cdc/mine/clustered": ["skipped"]}));
    assert_eq!(["tests", "failures", "errors", "skipped"].map(|count| &suite[count]), ["3", "1", "0", "1"]);
    assert!(failure.as_str().unwrap().contains(MARKUP));
}

#[rstest]
#[case::wide_and_light(1200, false)]
#[case::narrow_and_dark(500, true)]
#[ignore = "needs chromium"]
fn the_html_report_works_in_a_browser(#[case] width: u32, #[case] is_dark: bool) {
    let folder = tempfile::tempdir().unwrap();
    write_reports(folder.path());
    let page = folder.path().join("report.html");
    let driven = format!("{}<script>{}</script>", fs::read_to_string(&page).unwrap(), include_str!("drive_report.js"));
    fs::write(&page, driven).unwrap();
    // Containers seldom allow the sandbox, and the page is our own.
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(format!("--window-size={width},800"))
        .arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!is_dark)))
        .arg(&page)
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let seen = dom.rsplit_once("<plaintext>").and_then(|(_, rest)| rest.split_once("</plaintext>"));
    let mut seen: Value = serde_json::from_str(seen.expect("the driver ran").0).unwrap();
    assert!(seen["diff"].take().as_str().unwrap().contains(MARKUP));
    let everything = ["cdc/mine/wrong", "cdc/mine/fine", "cdc/mine/clustered"];
    let expected = json!({
        "verdict": "Does not conform to cdc",
        "images": 0,
        "isDark": is_dark,
        "overflows": false,
        "diff": null,
        "rules": ["failed", "passed", "unsupported", "not run"],
        "atFirst": everything,
        "byWords": ["cdc/mine/fine"],
        "byOutcome": ["cdc/mine/clustered"],
        "byRule": ["cdc/mine/wrong"],
        "afterLink": everything,
        "linkOpens": true,
    });
    assert_eq!(seen, expected);
}

#[test]
fn every_format_serves_an_audit() {
    let (folder, server) = (tempfile::tempdir().unwrap(), sinkcheck_reference::sim::Simulator::start().unwrap());
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    for (stream, fields) in [("wrong", "_op <b> _snapshot false _entity t _ts_ms 1"), ("foreign", "a b")] {
        let fields: Vec<_> = fields.split(' ').collect();
        redis::cmd("XADD").arg(stream).arg("7-1").arg(fields).exec(&mut connection).unwrap();
    }
    for format in ["junit", "html", "markdown"] {
        run(folder.path(), &["audit", &server.url(), "--report", &format!("{format}=report")]).expect(1, &[]);
        let text = fs::read_to_string(folder.path().join("report")).unwrap();
        for wanted in ["audit/wrong/FLAT-2", "7-1", "are always there", "audit/foreign", "unsupported"] {
            assert!(text.contains(wanted), "{format} lacks {wanted}");
        }
        assert!(!text.contains("DLV-5"), "{format} shows a rule that an audit cannot judge");
    }
}

#[test]
fn one_file_for_two_reports_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let args = ["check", "--filter", ONE, "--report", "json=out/report", "--report", "html=./out/../out/report"];
    run(folder.path(), &args).expect(2, &["two reports would be written to"]);
    assert!(!folder.path().join("out/report").exists());
}

#[cfg(target_os = "linux")]
#[rstest]
#[case::the_output_is_full("--report json=report.json >/dev/full")]
#[case::the_first_report_is_full("--report html=/dev/full --report json=report.json")]
fn a_report_is_written_whatever_else_cannot_be(#[case] rest: &str) {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(r#""$0" check --server sim --filter {ONE} {rest}"#);
    finish(Command::new("sh").args(["-c", &script, BINARY]).current_dir(&folder)).expect(2, &["No space left"]);
    assert_eq!(report(folder.path())["scenarios"][0]["outcome"], "passed");
}

#[cfg(unix)]
#[test]
fn a_report_that_does_not_fit_leaves_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("report.html"), "old").unwrap();
    let script =
        format!(r#"trap '' XFSZ; ulimit -f 2; "$0" check --server sim --filter {ONE} --report html=report.html"#);
    finish(Command::new("sh").args(["-c", &script, BINARY]).current_dir(&folder))
        .expect(2, &["cannot write", "1 passed"]);
    assert_eq!(fs::read_to_string(folder.path().join("report.html")).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs python3"]
fn a_report_is_written_when_the_terminal_closes() {
    crate::support::stop_ignoring_hang_up();
    let script = "import os, pty, sys
process, terminal = pty.fork()
if process == 0:
    os.execv(sys.argv[1], sys.argv[1:])
shown = b''
while b'server: sim' not in shown:
    shown += os.read(terminal, 4096)
os.close(terminal)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))";
    let folder = tempfile::tempdir().unwrap();
    let args = ["-c", script, BINARY, "check", "--server", "sim", "--report", "json=report.json"];
    finish(Command::new("python3").args(args).current_dir(&folder)).expect(129, &[]);
    assert_eq!(report(folder.path())["stopped"], "interrupted");
}
