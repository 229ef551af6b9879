use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;
use serde_json::json;

use super::clock::Clock;
use super::page::{Item, Key, Page, STREAM};
use super::{compare, draft, member, present};
use crate::contract::Golden;

/// 2027-01-15T08:00:00.250Z.
const NOW: u64 = 1_800_000_000_250;

fn clock() -> Clock {
    Clock::new(NOW, NOW + 5, Duration::ZERO, "")
}

fn stored(name: &[u8], value: &[u8]) -> Page<Vec<u8>> {
    let items = vec![Item { id: None, fields: vec![(name.to_vec(), value.to_vec())] }];
    Page {
        refused: Vec::new(),
        keys: vec![Key { kind: STREAM, name: name.to_vec(), database: 0, expires: false, items }],
    }
}

fn read(body: &str) -> Result<Page, String> {
    Page::read(&Golden { file: "page.md".into(), line: 1, body: body.into() }).map_err(|problem| problem.to_string())
}

#[rstest]
#[case(None, "name", Some("\"old\""))]
#[case(None, "row.age", Some("36"))]
#[case(None, "after.name", Some("\"Ada\""))]
#[case(None, "after.age", None)]
#[case(Some("after"), "name", Some("\"Ada\""))]
#[case(Some("before"), "row.age", None)]
fn a_member_is_found_in_any_field_that_holds_json(
    #[case] field: Option<&str>,
    #[case] path: &str,
    #[case] value: Option<&str>,
) {
    let fields = [("op", "u"), ("before", r#"{"name":"old"}"#), ("after", r#"{"name":"Ada","row":{"age":36}}"#)];
    let entry = Item { id: None, fields: fields.map(|(name, text)| (name.into(), text.into())).into() };
    let found = member::find(&entry, field, path).unwrap();
    assert_eq!(found.map(|found| found.quoted()).as_deref(), value);
    assert!(member::find(&entry, Some("op"), path).unwrap_err().contains("no field \"op\" that holds JSON"));
}

fn blessed(first: &str, second: &str) -> Result<String, String> {
    let run = |value: &str| draft::of_run(&stored(b"v", value.as_bytes()), &clock());
    draft::Merger::default().pages(&run(first), &run(second)).map(|page| page.to_string())
}

#[rstest]
#[case("1800000000", "<now>", "seconds")]
#[case("1800000000.2512", "<now>", "seconds")]
#[case("at=1800000000251;", "at=<now>;", "milliseconds")]
#[case(r#"{"t":1800000000251000}"#, r#"{"t": <now>}"#, "microseconds")]
#[case(r#"["1800000000251000000"]"#, r#"["<now>"]"#, "nanoseconds")]
#[case("2027-01-15T08:00:00Z", "<now>", "ISO-8601")]
#[case("20270115T080000Z", "<now>", "ISO-8601")]
#[case("2027-01-15 13:30:00.251+05:30 ok", "<now> ok", "ISO-8601")]
#[case("2027-01-15T08:00:00.251", "<now>", "ISO-8601 in UTC with no offset")]
#[case("2027-01-15T13:30:00.251", "<now>", "ISO-8601 in local time with no offset")]
#[case("log:2027-01-15", "log:<now>", "a date in UTC or local time")]
#[case("Fri, 15 Jan 2027 08:00:00 GMT", "<now>", "an HTTP date")]
#[case("at Fri, 15 Jan 2027 13:30:00 +0530.", "at <now>.", "an HTTP date")]
#[case("log:20270115", "log:<now>", "YYYYMMDD in UTC or local time")]
#[case(r#"{"t":2027011508}"#, r#"{"t": <now>}"#, "YYYYMMDDhh in UTC")]
#[case("2027011513", "<now>", "YYYYMMDDhh in local time")]
fn a_clock_reading_becomes_now(#[case] value: &str, #[case] written: &str, #[case] form: &str) {
    assert_eq!(blessed(value, value).unwrap(), format!("stream v\n  entry\n    v  {written}\n      <now> is {form}\n"));
}

#[test]
fn a_page_with_a_date_fits_a_local_date_in_the_evening() {
    let page = read(&blessed("2027-01-15", "2027-01-15").unwrap()).unwrap();
    let evening = NOW + 12 * 3_600_000;
    let clock = Clock::new(evening, evening, Duration::ZERO, "");
    assert!(compare::page(&page, &stored(b"v", b"2027-01-16"), &clock).is_ok());
    assert!(compare::page(&page, &stored(b"v", b"2027-01-14"), &clock).is_err());
}

fn is_refused(value: &str, input: &str) -> bool {
    // 08:07 in UTC, and 13:37 in local time.
    let clock = Clock::new(NOW + 420_000, NOW + 420_005, Duration::ZERO, input);
    present::refuse(&draft::of_run(&stored(b"v", value.as_bytes()), &clock), &clock).is_err()
}

#[test]
fn the_present_in_any_other_form_is_refused() {
    #[rustfmt::skip]
    let values = [
        "2027", "2027-01", "2027/01/15", "15.01.2027", "1/15/27", "15-Jan-27", "January 15th", "Jan 15 08:07",
        "Fri Jan 15 08:07:00 2027", "2027-W02", "2027-Q1", "202701", "202701150807", "270115", "15012027", "2027015",
        "2027011503", "2027-01-14", "2027-01-15T08", "2027-01-15/13", "20270115-0807", "2027-01-15T08:00:00Z",
        "2027-01-15T00:00:00Z", "08:07", "1:37 PM", "8 AM", "Friday", "Fri", "logs:january", "hour=08", "20833",
        "500000", "30000007", "1800000000", "1799971200000", "[2027,1,15]", r#"{"day":15}"#, r#"{"2027-01-15":1}"#,
    ];
    let missed: Vec<_> = values.into_iter().filter(|value| !is_refused(value, "")).collect();
    assert_eq!(missed, [""; 0]);
}

#[rstest]
#[case("15 8 7 27 1 fri", "")]
#[case("2019-01-03T10:00:00+05:30", "")]
#[case("12027 0193a1b2-2027-7000-8000-000000000001", "")]
#[case("2019-01-15T08:07:00Z and Thursday, 15 January 1970", "")]
#[case("order 2027", r#"{"id":2027}"#)]
#[case("3 March 2027", r#"{"at":"2027-03-03"}"#)]
#[case("15/01/2027 20833", r#"{"ts_ms":1799971200123}"#)]
#[case(r#"{"day":15}"#, r#"{"name":"day","value":15}"#)]
fn what_is_not_the_present_or_comes_from_the_input_is_blessed(#[case] value: &str, #[case] input: &str) {
    assert!(!is_refused(value, input));
}

#[test]
fn an_input_of_this_year_does_not_excuse_today() {
    assert!(is_refused("15/01/2027", r#"{"at":"2027-03-03"}"#));
}

#[test]
fn a_time_from_the_input_is_no_clock_reading() {
    let clock = Clock::new(NOW, NOW + 5, Duration::from_secs(100), r#"{"ts_ms":1800000050123}"#);
    let page = draft::of_run(&stored(b"v", b"2027-01-15T08:00:50Z 1700000000000 1800000000251"), &clock);
    assert!(page.to_string().contains("v  2027-01-15T08:00:50Z 1700000000000 <now>\n"), "{page}");
}

#[rstest]
#[case("t:7:ab12:x", "t:7:ab99:x", "t:7:<any>:x")]
#[case("a1 same b1", "a2 same b2", "<any> same <any>")]
#[case("e-0193a1b2-0000-7000-8000-000000000001", "e-0193a1b2-0000-7000-8000-000000000002", "e-<any>")]
#[case("id=a-b_c;", "id=xyz;", "id=<any>;")]
#[case(r#"{"n":1,"s":"a","k":1.0}"#, r#"{"k":1,"s":"b","n":2}"#, r#"{"n": <any>, "s": "<any>", "k": 1.0}"#)]
fn only_what_differs_becomes_any(#[case] first: &str, #[case] second: &str, #[case] written: &str) {
    assert_eq!(blessed(first, second).unwrap(), format!("stream v\n  entry\n    v  {written}\n"));
}

#[rstest]
#[case(r#"{"a":1}"#, r#"{"a":1,"b":2}"#, "only one of them has b")]
#[case(r#"{"a":[1]}"#, r#"{"a":[]}"#, "a in the field v has 1 element in one, and 0")]
#[case("[1]", "text", "is [1] in one")]
fn runs_of_two_shapes_give_no_page(#[case] first: &str, #[case] second: &str, #[case] cause: &str) {
    assert!(blessed(first, second).unwrap_err().contains(cause));
}

#[rstest]
#[case(r#"{"a": 1.50, "b": "é"}"#, r#" {"b":"\u00e9","a":15e-1}"#, true)]
#[case("[9007199254740993]", "[9007199254740992]", false)]
#[case("[1]", r#"["1"]"#, false)]
#[case(r#"{"a": 1}"#, r#"{"a":1,"a":1}"#, false)]
#[case(r#"{"a": 1}"#, r#"{"a":1,"b":null}"#, false)]
#[case(r#"["<any>", 1]"#, "[null,1]", false)]
#[case("[<any>, 1]", "[{},1]", true)]
#[case("1.5", "1.50", false)]
#[case("<now>", "1800000000", true)]
#[case("<now>\n      <now> is milliseconds", "1800000000", false)]
#[case("<now>", "1799999990250", false)]
#[case("<now>", "2027-01-15T13:30:00.251Z", false)]
#[case(r#""\u003cany>""#, "other", false)]
fn a_value_matches_or_not(#[case] written: &str, #[case] value: &str, #[case] matches: bool) {
    let page = read(&format!("stream v\n  entry\n    v  {written}\n")).unwrap();
    assert_eq!(compare::page(&page, &stored(b"v", value.as_bytes()), &clock()).is_ok(), matches);
}

#[rstest]
#[case("", "page.md:1: damaged golden page: it is empty")]
#[case("steam s", "page.md:1: damaged golden page: a line with no indent")]
#[case("stream s\n  a  1", "page.md:2: damaged golden page: a line that says `entry`")]
#[case("list s\n  value  <nwo>", "page.md:2: damaged golden page: <nwo> is neither")]
#[case("list s\n  value  {\"a\":}", "page.md:2: damaged golden page: this is not JSON")]
#[case("list s\n  value  <now>\n    <now> is secs", "page.md:3: damaged golden page: unknown form")]
#[case("\nlist s\n  value  {\"a\": <any>}", "page.md:2: this page hides every value")]
fn a_mistake_on_a_page_has_its_line(#[case] body: &str, #[case] start: &str) {
    let problem = read(body).err().unwrap();
    assert!(problem.starts_with(start), "{problem}");
}

fn awkward() -> impl Strategy<Value = Vec<u8>> {
    let text = r#"(<now>|<any>|<now> is |entry|[ "\\#<>{}\[\]`\n\u{2028}é]|1800000000251|[a-z]{40}){0,4}"#;
    let json = (text, text).prop_map(|(name, value)| json!({name: [value, 1], "z": {}}).to_string());
    prop_oneof![any::<Vec<u8>>(), text.prop_map(Vec::from), json.prop_map(Vec::from)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn a_drafted_page_reads_back_and_fits_only_its_run(name in awkward(), value in awkward()) {
        let run = stored(&name, &value);
        let body = draft::of_run(&run, &clock()).to_string();
        let page = read(&body).map_err(|problem| TestCaseError::fail(format!("{problem}\n{body}")))?;
        prop_assert_eq!(page.to_string(), body);
        prop_assert!(compare::page(&page, &run, &clock()).is_ok());
        prop_assert!(compare::page(&page, &stored(&name, &[b"x", &value[..]].concat()), &clock()).is_err());
    }
}
