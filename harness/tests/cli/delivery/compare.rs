//! `sinkcheck compare`, on a report of this version, on one of the first release, and on files that are no reports.

use super::*;

/// A folder with `released.json`, which has the members that the first release wrote.
fn with_released_report() -> TempDir {
    let folder = folder();
    fs::write(folder.path().join("released.json"), include_str!("released-report.json")).unwrap();
    folder
}

#[test]
fn a_new_run_is_compared_with_one_of_the_first_release() {
    let folder = with_released_report();
    driver(folder.path(), NO_FAULT, &["--name", "a|b 2"], ". ./redis.sh; deliver").expect(0, &["a|b 2 conforms"]);
    let args = ["compare", "released.json", "report.json", "--report", "markdown=out/c.md", "--report", "html=c.html"];
    let notes = [
        "Loses events in silence when Redis refuses a write: 31 events in 1 scenario.",
        "The program lost no event in 1 scenario with no fault.",
        "The runs differ in server",
        "The runs differ in their selection",
        "An earlier sinkcheck wrote",
    ];
    run(folder.path(), &args).expect(0, &notes);
    let markdown = fs::read_to_string(folder.path().join("out/c.md")).unwrap();
    let rows = r"| | `my-sink 1.0` | `a\|b 2` |
|---|---|---|
| No fault | ok | ok |
| Write refused | **loses 31** | - |
| Reply lost | repeats 3 | - |
| Failover, still connected | **stalls** | - |
| Conforms | **no** | yes |";
    assert!(markdown.contains(rows), "{markdown}");
    assert!(fs::read_to_string(folder.path().join("c.html")).unwrap().contains(">loses 31</td>"));
}

#[rstest]
#[case("", "bad.json: it is not a JSON report: EOF")]
#[case("<!doctype html>", "bad.json: it is not a JSON report: expected value at line 1 column 1")]
#[case("[1]", "bad.json: it is not a report of sinkcheck: invalid type")]
#[case(r#"{"name": "a"}"#, "bad.json: it is not a report of sinkcheck: missing field `subject`")]
#[case(&include_str!("released-report.json").replace(r#""check""#, r#""audit""#), "bad.json: it is a report of audit")]
#[case(&include_str!("released-report.json").replace(r#""events":"#, r#""x":"#), "no report counts events")]
fn a_file_that_cannot_be_compared_is_refused_with_the_cause(#[case] text: &str, #[case] cause: &str) {
    let folder = folder();
    fs::write(folder.path().join("bad.json"), text).unwrap();
    run(folder.path(), &["compare", "bad.json"]).expect(2, &[cause]);
}

#[rstest]
#[case("html=./released.json", "would overwrite released.json, which is a report to compare")]
#[case("junit=c.xml", "only the formats markdown and html")]
fn a_bad_destination_is_refused(#[case] destination: &str, #[case] cause: &str) {
    let folder = with_released_report();
    run(folder.path(), &["compare", "released.json", "--report", destination]).expect(2, &[cause]);
    assert_eq!(fs::read_to_string(folder.path().join("released.json")).unwrap(), include_str!("released-report.json"));
}
