//! The linter on files with mistakes, and the built-in suite's own standards.

use std::collections::HashSet;

use rstest::rstest;

use crate::contract::shared::access::{self, Access};
use crate::contracts;
use crate::suite::{Pages, Source, Suite};

const FILE: &str = "features/cdc/mine.feature";
const NULLS_PAGE: &str = "golden/cdc/nulls/a-null-column-is-listed.md";
/// Lines 1 to 7.
const GOOD: &str = r#"Feature: Mine
  Scenario: One
    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | v: STRING |
      | 1       | a         |
    Then its field "v" is a
"#;

fn load(files: &[(&str, &[u8])]) -> Result<Suite, String> {
    let files = files.iter().map(|(path, bytes)| ((*path).to_owned(), bytes.to_vec().into())).collect();
    let registry = contracts::builtin();
    Suite::load(vec![Source { folder: None, files }], &registry, registry.all(), Pages::Check)
        .map_err(|error| error.to_string())
}

#[rstest]
#[case("Feature:", "Featur:", 1, "write \"Feature:\"")]
#[case("Scenario:", "scenario:", 2, "write \"Scenario:\"")]
#[case("Scenario:", "Scenario Outline:", 2, "no \"Examples:\"")]
#[case("Scenario: One", "Scenario: ???", 2, "a letter or a digit")]
#[case("  Scenario", "  @FLAT-55\n  Scenario", 3, "unknown rule \"FLAT-55\"; the nearest is \"FLAT-5\"")]
#[case("Given", "Gven", 3, "not \"Gven\"")]
#[case("Given", "given", 3, "not \"given\"")]
#[case("Given", "Assuming", 3, "is not a step")]
#[case("the entity", "the entiti", 3, "the nearest is: the entity {string} with the key(s) {strings}")]
#[case("When", "Wen", 4, "not \"Wen\"")]
#[case("    When", "    And the setting nulValueMode is SENTINEL\n    When", 4, "the nearest is \"nullValueMode\"")]
#[case("    When", "    And the setting trimMaxLen is ten\n    When", 4, "must be an integer")]
#[case("    When", "    And the connection setting host is example.com\n    When", 4, "localhost or 127.0.0.1")]
#[case("    When", "    And the connection is cut before XADD 2\n    When", 4, "would never fire")]
#[case(
    "    When",
    "    And the reply to XADD 1 is held for 9 ms\n    And the reply to XADD 1 is held for 5 ms\n    When",
    5,
    "only one reply"
)]
#[case("v: STRING", "v: STRNG", 5, "the nearest is \"STRING\"")]
#[case("v: STRING", "v", 5, "needs a type")]
#[case("| a         |", "| a | b |", 6, "this row has 3 cells, but the first has 2")]
#[case("| a         |", "|", 6, "this row has 1 cell")]
#[case("| a         |", "| a", 6, "ends with |")]
#[case("| a         |", "|  |", 6, "the cell is empty")]
#[case("| a         |", "| \"a\\q\" |", 6, "bad escape")]
#[case("| 1 ", "| x ", 6, "column \"id\": \"x\" is not a valid INT")]
#[case("v: STRING |\n      | 1       | a ", "v: ARRAY |\n      | 1 | [1, 2 ", 6, "expected , or ]")]
#[case("v: STRING |\n      | 1       | a ", "v: LOCAL_TIME |\n      | 1 | 10:15 ", 6, "has no seconds")]
#[case("v: STRING", "_transaction: STRING", 4, "(O-13")]
#[case("id: INT", "other: INT", 4, "has the key column \"id\", but a row of this step lacks it")]
#[case("    Then its field \"v\" is a\n", "", 2, "no Then step")]
#[case("is a\n", "is a\n      | x |\n", 7, "does not take the table")]
#[case("is a\n", "is a\n    And the setting payloadLayout is JSON\n", 8, "settings come before")]
#[case("is a\n", "is a\n    And the streams match the golden file\n", 2, "golden/cdc/mine/one.md is missing")]
#[case("is a\n", "is a\n    Examples:\n      | name |\n      | x |\n", 9, "a \"case\" column")]
#[case("is a\n", "is <vale>\n    Examples:\n      | case | value |\n      | x | a |\n", 7, "the nearest is \"value\"")]
#[case(
    "is a\n",
    "is a\n    Examples:\n      | case |\n      | x |\n      | X |\n",
    11,
    "is taken by features/cdc/mine.feature:10"
)]
#[case("is a\n", "is a\n    \"\"\"\n", 8, "lacks its closing")]
#[case("is a\n", "is a\n  @strict\n", 8, "tags belong before")]
fn a_mistake_is_named_with_its_line(
    #[case] right: &str,
    #[case] wrong: &str,
    #[case] line: usize,
    #[case] cause: &str,
) {
    let message = load(&[(FILE, GOOD.replacen(right, wrong, 1).as_bytes())]).err().expect("it is refused");
    assert!(message.starts_with(&format!("{FILE}:{line}: ")) && message.contains(cause), "{message}");
}

#[test]
fn a_value_that_nests_without_end_is_refused() {
    let deep = GOOD.replace("v: STRING", "v: ARRAY").replace("| a  ", &format!("| {}", "[".repeat(100_000)));
    assert!(load(&[(FILE, deep.as_bytes())]).err().unwrap().contains("deeper than 50 levels"));
}

#[rstest]
#[case::crlf(GOOD.replace('\n', "\r\n").into_bytes())]
#[case::bom(format!("\u{feff}{GOOD}").into_bytes())]
#[case::utf16(format!("\u{feff}{GOOD}").encode_utf16().flat_map(u16::to_le_bytes).collect())]
#[case::tabs(GOOD.replace("  ", "\t").into_bytes())]
#[case::blank_lines_and_comments(GOOD.replace('\n', "  \n\n# a note\n").into_bytes())]
#[case::no_last_line_end(GOOD.trim_end().into())]
#[case::descriptions(GOOD.replace("Mine\n", "Mine\n  When rows come, they go.\n").replace("One\n", "One\n  The row is plain.\n").into_bytes())]
#[case::a_rule_and_own_tags(GOOD.replace("  Scenario", "  Rule: R\n  @JIRA-12 @wip\n  Example").into_bytes())]
fn an_ordinary_file_just_works(#[case] bytes: Vec<u8>) {
    let suite = load(&[(FILE, &bytes)]).unwrap();
    let [case] = &suite.cases[..] else { panic!("one scenario") };
    assert_eq!((case.id(), case.scenario.steps.len()), ("cdc/mine/one", 3));
    assert_eq!(case.scenario.steps[1].table[1].cells, ["1", "a"]);
}

#[test]
fn an_id_keeps_the_letters_of_any_script() {
    let suite = load(&[(FILE, GOOD.replace("One", "Größe, 注文's ../1").as_bytes())]).unwrap();
    assert_eq!(suite.cases[0].id(), "cdc/mine/größe-注文s-1");
}

/// The first built-in scenario of `nulls.feature`, with its page changed.
fn load_with_page(change: impl Fn(&str) -> String) -> Result<Suite, String> {
    let builtin = Source::builtin();
    let feature = builtin.text("features/cdc/nulls.feature").unwrap().unwrap();
    let step = "the streams match the golden file\n";
    let first = &feature[..feature.find(step).unwrap() + step.len()];
    let page = change(&builtin.text(NULLS_PAGE).unwrap().unwrap());
    load(&[("features/cdc/nulls.feature", first.as_bytes()), (NULLS_PAGE, page.as_bytes())])
}

#[rstest]
#[case("format 2", "format 3", 1, "a later release")]
#[case("# A null", "# No null", 2, "stale")]
#[case("[FLAT-5]", "[FLAT-6]", 6, "stale")]
#[case("| Ada ", "| Bob ", 12, "stale")]
#[case("no field \"age\"", "no field \"id\"", 13, "stale")]
#[case("```text", "", 18, "opening ```text")]
#[case("change 1:", "change 2:", 22, "no change 2")]
#[case("  from change 1:", "", 23, "an entry's number")]
#[case("<now>", "<later>", 28, "neither <now> nor readings")]
#[case("full_name  Ada", "full_name  \"Ada", 30, "closing quote")]
#[case("full_name  Ada", "full_name", 30, "has no value")]
#[case("full_name  Ada", "id  7", 30, "is repeated")]
#[case("[\"age\"]\n```\n", "[\"age\"]\n", 20, "lacks its closing")]
#[case("[\"age\"]\n```\n", "[\"age\"]\n```\n```text\n```\n", 33, "a second ```text")]
fn damage_to_a_page_is_named_with_its_line(
    #[case] right: &str,
    #[case] wrong: &str,
    #[case] line: usize,
    #[case] cause: &str,
) {
    let message = load_with_page(|page| page.replacen(right, wrong, 1)).err().expect("it is refused");
    assert!(message.starts_with(&format!("{NULLS_PAGE}:{line}: ")) && message.contains(cause), "{message}");
}

#[test]
fn a_page_with_crlf_line_ends_reads_the_same() {
    let body = |suite: Suite| suite.cases[0].compiled.golden.clone().unwrap().body;
    assert_eq!(
        body(load_with_page(|page| page.replace('\n', "\r\n")).unwrap()),
        body(load_with_page(str::to_owned).unwrap())
    );
}

#[test]
fn prose_on_a_page_changes_nothing() {
    let body = |suite: Suite| suite.cases[0].compiled.golden.clone().unwrap().body;
    let annotated = |page: &str| page.replace("\n\n", "\n\nA note of *mine*.\n\n") + "\n## More\n";
    assert_eq!(body(load_with_page(annotated).unwrap()), body(load_with_page(str::to_owned).unwrap()));
}

#[test]
fn a_page_that_no_scenario_uses_is_reported() {
    let page = b"<!-- sinkcheck golden page, format 1 -->";
    let message = load(&[(FILE, GOOD.as_bytes()), ("golden/cdc/mine/one.md", page)]).err().unwrap();
    assert!(message.starts_with("golden/cdc/mine/one.md:1: orphaned"), "{message}");
}

#[test]
fn the_built_in_suite_carries_every_rule_and_uses_every_step() {
    let files: Vec<_> = sinkcheck_reference::suite::files().collect();
    let suite = load(&files.iter().map(|(path, bytes)| (path.as_str(), *bytes)).collect::<Vec<_>>()).unwrap();
    // A step that contracts share has one definition, so a scenario of any of them exercises it.
    let shared: Vec<_> = access::steps::<Access>().iter().map(|step| step.phrase.pattern).collect();
    let in_use = suite.cases.iter().flat_map(|case| &case.compiled.phrases).map(|phrase| phrase.pattern);
    let shared_in_use: HashSet<_> = in_use.filter(|pattern| shared.contains(pattern)).collect();
    for contract in contracts::builtin().all() {
        let cases = || suite.cases.iter().filter(|case| case.contract.name == contract.name);
        let by_default = cases().filter(|case| !case.scenario.has_tag("strict"));
        let carried: HashSet<_> = by_default.flat_map(|case| &case.compiled.rules).collect();
        let binding: Vec<_> = contract.rules().iter().filter(|rule| !rule.is_open).map(|rule| &rule.id).collect();
        let missing: Vec<_> = binding.iter().filter(|id| !carried.contains(**id)).collect();
        assert!(!binding.is_empty() && missing.is_empty(), "{}: no scenario carries {missing:?}", contract.name);

        let untagged: Vec<_> = cases().filter(|case| case.compiled.rules.is_empty()).map(|case| case.id()).collect();
        assert!(untagged.is_empty(), "these carry no rule: {untagged:?}");

        let own = cases().flat_map(|case| &case.compiled.phrases).map(|phrase| phrase.pattern);
        let used: HashSet<_> = own.chain(shared_in_use.iter().copied()).collect();
        let unused: Vec<_> =
            contract.phrases().iter().map(|phrase| phrase.pattern).filter(|step| !used.contains(step)).collect();
        assert!(unused.is_empty(), "{}: no scenario uses {unused:?}", contract.name);

        // An index quotes its contract's rules and its guide, so a change to either needs `--bless`.
        let name = &contract.name;
        for (path, text) in suite.indexes(0, contract).files() {
            let stored = suite.sources[0].text(&path).transpose().unwrap();
            assert!(stored == Some(text), "{path}: run `sinkcheck check --suite . --bless --contract {name}`");
        }
        let first_page = suite.sources[0].files.get(&format!("golden/{name}/README.md"));
        assert!(first_page.is_none_or(|bytes| bytes.len() < 16_000), "{name}: the first page must stay short");
    }
}

#[test]
fn a_page_has_its_own_text_or_none() {
    let steps = GOOD.split_once("One\n").unwrap().1;
    let feature = format!(
        "Feature: Mine\nOf the feature.\nRule: R\nOf the rule.\nBackground:\nOf the background.\n\
         Scenario: Bare\n{steps}Scenario Outline: Rows\nOf the outline.\n{steps}\
         Examples:\nOf row a.\n| case |\n| a |\nExamples:\n| case |\n| b |\n"
    );
    let suite = load(&[(FILE, feature.as_bytes())]).unwrap();
    let heads = [
        "# Bare\n\nRules:",
        "# Rows: a\n\nOf the outline.\n\nOf row a.\n\nRules:",
        "# Rows: b\n\nOf the outline.\n\nRules:",
    ];
    for (position, head) in heads.into_iter().enumerate() {
        let page = suite.cases[position].page("");
        assert!(page.contains(head), "{page}");
    }
}

#[test]
fn a_scenario_can_keep_its_id_under_a_new_title() {
    let suite = load(&[(FILE, GOOD.replace("  Scenario: One", "  @keep-id=one\n  Scenario: Two").as_bytes())]).unwrap();
    assert_eq!((suite.cases[0].id(), &suite.cases[0].scenario.title[..]), ("cdc/mine/one", "Two"));
}
