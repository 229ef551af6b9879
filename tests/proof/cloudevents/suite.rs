//! A user's own `cloudevents` scenarios: their mistakes are named, and their checks can fail.

use std::fs;

use rstest::rstest;
use sinkcheck::{Error, Report, Subject};

use super::{check, failures};

/// Steps that the cases start from. The next step is on line 7.
const START: &str = r#"Feature: Mine
Scenario: Mine
  Given the setting mode is streams
  And the stream "s" holds "A", "B"
  When Ann subscribes to "s" with group=g, delivery=at-least-once, from=earliest
  Then Ann receives "A"
"#;

fn run(files: &[(&str, &str)]) -> Result<Report, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    let check = check(Subject::reference(), "sim").no_builtin().suite(folder.path());
    check.timeout(std::time::Duration::from_secs(9)).run()
}

fn run_step(step: &str) -> Result<Report, Error> {
    run(&[("features/cloudevents/mine.feature", &format!("{START}  And {step}\n"))])
}

#[rstest]
#[case(r#"the setting mod is streams"#, "mode")]
#[case(r#"the setting streams.max_length is ten"#, "takes an integer")]
#[case(r#"the setting uri is redis://127.0.0.1:1"#, "{address}")]
#[case(r#"the setting password is late"#, "settings come before")]
#[case(r#"Ann receives "C""#, r#"publishes or adds "C""#)]
#[case(r#"Bob receives "B""#, "Bob has no subscription")]
#[case(r#"Ann subscribes to "s""#, "has subscribed already")]
#[case(r#"the client publishes "A" to "s""#, r#"an event "A" already"#)]
#[case(r#"the client publishes "E1..E99999999" to "s""#, "at most 20000")]
#[case(r#"another producer adds "C@now" to "s""#, "not an entry id")]
#[case(r#"Bob subscribes to "s" with grup=g"#, "group")]
#[case(r#"Bob subscribes to "s" with group=g"#, "CEO-10")]
#[case(r#"Bob subscribes to "s" with prefetch=101"#, "CEO-9")]
#[case(r#"Bob subscribes to "s{9..1}""#, "at most 2000 names")]
#[case("every connection is cut\nThen Ann receives \"B\"", "CEO-20")]
#[case("each command in turn meets error\nThen Ann receives \"B\"", "CEO-20")]
#[case("each command in turn meets silence\nThen Ann receives \"B\" or reports the failure", "no timeout")]
#[case("each command in turn meets error", "can never fire")]
#[case(r#"the group "h" is destroyed in "s""#, "unknown group")]
fn a_mistake_is_named_with_its_line(#[case] step: &str, #[case] cause: &str) {
    let message = run_step(step).expect_err("the suite is refused").to_string();
    assert!(message.contains("mine.feature:7") && message.contains(cause), "{message}");
}

/// Checks that the faulty clients do not reach, because another check catches those clients first.
#[rstest]
#[case("Ann receives nothing more", "received B, when nothing was expected")]
#[case("nothing that Ann received is pending", "still has it pending")]
#[case(
    "another member of \"g\" claims and acknowledges \"A\"\nThen what Ann has not acknowledged is still pending",
    "A is lost"
)]
#[case("every read asked for 7 entries", "COUNT is not 7")]
#[case("\"A\" came with\n | type | other |", r#"is not "other""#)]
#[case(r#""A" and "B" are pending for different consumers of "g""#, "the same consumer name")]
fn a_false_check_fails(#[case] step: &str, #[case] cause: &str) {
    let report = run_step(step).unwrap();
    assert!(failures(&report)[0].message.contains(cause), "{}", report.scenarios()[0].message);
}

#[rstest]
#[case::a_value("ce_source           /shop", "ce_source           /till", false)]
#[case::a_missing_line("    ce_id               A\n", "", false)]
#[case::spelling(r#"data                {"name":"A"}"#, r#"data                { "name": "A" }"#, true)]
fn a_page_is_compared_by_value(#[case] old: &str, #[case] new: &str, #[case] conforms: bool) {
    let built_in = |wanted: &str| {
        let (_, bytes) = sinkcheck_reference::suite::files().find(|(path, _)| path == wanted).unwrap();
        String::from_utf8(bytes.to_vec()).unwrap().replace('\r', "")
    };
    let feature = built_in("features/cloudevents/publishing.feature");
    let first_scenario = &feature[..feature.find("golden file").unwrap() + "golden file".len()];
    let page = built_in("golden/cloudevents/publishing/an-event-is-one-entry.md");
    assert!(page.contains(old));
    let report = run(&[
        ("features/cloudevents/mine.feature", first_scenario),
        ("golden/cloudevents/mine/an-event-is-one-entry.md", &page.replace(old, new)),
    ]);
    assert_eq!(report.unwrap().conforms(), conforms);
}
