//! What helps to write scenarios in an editor.

use tempfile::tempdir;

use super::*;

#[test]
fn the_steps_are_given_as_json() {
    let out = run(tempdir().unwrap().path(), &["steps", "--contract", "all", "--format", "json"]).expect(0, &[]).out;
    let all: Value = serde_json::from_str(&out).unwrap();
    let matching = |text: &str| {
        let matches = |step: &&Value| regex::Regex::new(step["regexp"].as_str().unwrap()).unwrap().is_match(text);
        Vec::from_iter(all["steps"].as_array().unwrap().iter().filter(matches))
    };
    let [step] = matching(r#"the entity "t" with the keys "a", "b""#)[..] else { panic!("not one step") };
    assert_eq!((&step["contract"], &step["keyword"]), (&"cdc".into(), &"Given".into()));
    assert_eq!(step["expression"], "the entity {string} with the key(s) {strings}");
    assert_eq!(matching("the server fails over")[0]["contract"], "delivery");
}

#[test]
#[ignore = "needs python3 with cucumber-expressions"]
fn the_exported_glue_defines_every_step_of_the_suite() {
    let folder = tempdir().unwrap();
    run(folder.path(), &["export", "."]).expect(0, &[]);
    std::fs::write(folder.path().join("features/own.feature"), "    When nobody has defined this\n").unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/check/undefined_steps.py");
    let out = finish(Command::new("python3").arg(script).arg(folder.path())).expect(0, &[" steps"]).out;
    let undefined: Vec<_> = out.lines().filter_map(|line| line.strip_prefix("undefined: ")).collect();
    assert_eq!(undefined, ["nobody has defined this"]);
}

#[test]
#[ignore = "slow"]
fn a_failure_in_a_built_in_scenario_says_how_to_get_its_file() {
    let quits = r#"read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["cdc"]}'"#;
    let folder = tempdir().unwrap();
    let check =
        |more: &[&str]| run(folder.path(), &[&["check", "--filter", ONE], more, &["--", "sh", "-c", quits]].concat());
    check(&[]).expect(1, &["`sinkcheck export DIR` writes it to DIR/features/cdc/nulls.feature"]);
    run(folder.path(), &["export", "mine"]).expect(0, &[]);
    assert!(!check(&["--suite", "mine", "--no-builtin"]).expect(1, &[]).out.contains("sinkcheck export"));
}
