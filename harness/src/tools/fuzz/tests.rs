use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rstest::rstest;
use sinkcheck_reference::cdc::{self, Change, ColumnType, Entity, Op, Value};

use super::*;
use crate::run::Check;
use crate::subject::{BoxError, Sink, Subject};
use crate::system::runtime;

fn fuzz(subject: Subject, cases: usize, out: &Path) -> Fuzz {
    Fuzz { options: Check::new(subject).server("sim").into_options(), seed: 1, cases, out: out.into() }
}

fn run(fuzz: &Fuzz) -> Summary {
    runtime::block_on(async || fuzz.run(&mut ()).await).unwrap()
}

type Bug = fn(&mut Change) -> Result<(), BoxError>;

/// The reference, with a bug applied to each change first.
struct ReferenceWithBug(cdc::Sink, Bug);

impl Sink for ReferenceWithBug {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let mut changes = changes.to_vec();
        changes.iter_mut().try_for_each(self.1)?;
        Ok(self.0.write(entity, &changes).await?)
    }
}

fn planted(bug: Bug) -> Subject {
    Subject::sink("planted", async move |options| {
        cdc::Sink::connect(&options).await.map(|sink| ReferenceWithBug(sink, bug))
    })
}

fn hex_in_nested_arrays(change: &mut Change) -> Result<(), BoxError> {
    fn visit(value: &mut Value, arrays: usize) {
        match value {
            Value::ByteArray(bytes) if arrays >= 2 => {
                *value = Value::String(bytes.iter().map(|byte| format!("{byte:02x}")).collect());
            }
            Value::Array(elements) => elements.iter_mut().for_each(|element| visit(element, arrays + 1)),
            _ => {}
        }
    }
    change.before.iter_mut().chain(&mut change.after).flatten().for_each(|column| visit(&mut column.value, 0));
    Ok(())
}

fn refuses_deletes(change: &mut Change) -> Result<(), BoxError> {
    if change.op == Op::Delete { Err("deletes are not written yet".into()) } else { Ok(()) }
}

#[rstest]
#[ignore = "slow"]
fn the_reference_passes(#[values(false, true)] strict: bool) {
    let out = tempfile::tempdir().unwrap();
    let mut fuzz = fuzz(Subject::reference(), 120, out.path());
    fuzz.options.criteria.strict = strict;
    let summary = run(&fuzz);
    assert_eq!(summary.error.map(|result| result.message), None);
    assert_eq!(summary.passed, 120);
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);
}

#[test]
#[ignore = "slow"]
fn draws_reach_every_kind_of_input_and_seldom_an_open_point() {
    let (fuzz, generator) = (fuzz(Subject::reference(), 0, Path::new("out")), Generator::new(false));
    let (mut all, mut refused) = (String::new(), 0);
    for number in 1..=600 {
        let trial = generator.draws(1, number).next().unwrap();
        let steps = feature::steps(&trial);
        match steps.as_ref().map(|steps| fuzz.loader().load_steps(number, steps)) {
            Some(Ok(_)) => all.extend(steps),
            Some(Err(error)) if !error.to_string().contains("@strict") => panic!("{error}\n{}", steps.unwrap()),
            _ => refused += 1,
        }
    }
    assert!(refused < 18, "{refused} of 600 draws were refused");
    let types = ColumnType::ALL.iter().map(|kind| format!(": {kind} "));
    let steps =
        ["| update", "| delete", "| truncate", "is cut", "stalls", "the error", "idle", "write fails", "batches"];
    let steps = steps.into_iter().chain(["TLS", "only the user", "of the recovery", "the entity \"large\""]);
    for wanted in types.chain(steps.map(str::to_owned)) {
        assert!(all.contains(&wanted), "no case has {wanted:?}");
    }
}

#[test]
fn a_case_depends_on_its_seed_and_number_alone() {
    let steps = |seed, number| feature::steps(&Generator::new(false).draws(seed, number).next().unwrap());
    assert_eq!(steps(7, 3), steps(7, 3));
    assert_eq!(BTreeSet::from([steps(7, 3), steps(7, 4), steps(8, 3), steps(3, 7)]).len(), 4);
}

#[test]
#[ignore = "slow"]
fn a_planted_bug_shrinks_to_one_change_with_one_offending_column() {
    let out = tempfile::tempdir().unwrap();
    let finding = run(&fuzz(planted(hex_in_nested_arrays), 2000, out.path())).finding.unwrap();
    let expected = r#"
    Given the settings
      | binaryEncoding | BASE64 |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | a: ARRAY              |
      | 1       | [[BYTE_ARRAY "AQ=="]] |
    Then the streams match the golden file
"#;
    assert!(finding.feature.contains("@VAL-8") && finding.feature.ends_with(expected), "{}", finding.feature);
}

fn cuts_long_arrays(change: &mut Change) -> Result<(), BoxError> {
    for column in change.after.iter_mut().flatten() {
        if let Value::Array(elements) = &mut column.value {
            elements.truncate(5);
        }
    }
    Ok(())
}

#[test]
#[ignore = "slow"]
fn a_size_shrinks_to_the_limit_and_is_saved_without_a_page() {
    let out = tempfile::tempdir().unwrap();
    let finding = run(&fuzz(planted(cuts_long_arrays), 2000, out.path())).finding.unwrap();
    assert!(finding.feature.contains("an array of 6 elements"), "{}", finding.feature);
    assert_eq!(finding.saved.unwrap().len(), 1);
}

/// A cache of formatted values whose keys compare with `==`, so that a zero takes the sign of the first one in its write.
struct ConfusesZeros(cdc::Sink);

impl Sink for ConfusesZeros {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let (mut changes, mut first) = (changes.to_vec(), None);
        for column in changes.iter_mut().flat_map(|change| change.after.iter_mut().flatten()) {
            if let Value::Double(number @ 0.0) = &mut column.value {
                *number = *first.get_or_insert(*number);
            }
        }
        Ok(self.0.write(entity, &changes).await?)
    }
}

#[test]
fn shrinking_keeps_the_original_failure() {
    let insert = |id: &str, zero: &str| trial::Change {
        op: Op::Insert,
        snapshot: false,
        transaction: None,
        snapshot_transaction: None,
        row: vec![
            ("id".into(), trial::Datum::Scalar(ColumnType::Int, id.into())),
            ("v".into(), trial::Datum::Scalar(ColumnType::Double, zero.into())),
        ],
        old: None,
    };
    let changes = vec![insert("7", "0.0"), insert("8", "-0.0")];
    let writes = vec![trial::Write { entity: Entity::new("t", ["id"]), changes, fault: None, size: None }];
    let trial = Trial { writes, ..Trial::default() };
    let subject = Subject::sink("zeros", async |options| cdc::Sink::connect(&options).await.map(ConfusesZeros));
    let fuzz = fuzz(subject, 1, Path::new("out"));
    let shrink = async |runner: &Runner, _: &mut _| {
        let case = fuzz.loader().load_steps(1, &feature::steps(&trial).unwrap()).unwrap();
        let mut failed = FailedCase { number: 1, trial, result: runner.run_one(case).await.result, steps: 0 };
        fuzz.shrink(runner, &mut failed).await;
        failed
    };
    let shrunk = runtime::block_on(async || Startup::greet(&fuzz.options).await?.run(shrink).await).unwrap().value;
    assert!(shrunk.steps > 0);
    assert_eq!(shrunk.result.broken_rule.as_deref(), Some("VAL-4"), "{}", shrunk.result.message);
}

#[rstest]
#[case::at_the_golden_step(hex_in_nested_arrays)]
#[case::before_it(refuses_deletes)]
#[ignore = "slow"]
fn check_reproduces_a_finding(#[case] bug: Bug) {
    let out = tempfile::tempdir().unwrap();
    let finding = run(&fuzz(planted(bug), 2000, out.path())).finding.unwrap();
    let check = |subject| Check::new(subject).server("sim").suite(out.path()).no_builtin().run().unwrap();
    let report = check(planted(bug));
    let [result] = report.scenarios() else { panic!("{report}") };
    assert_eq!((result.outcome, &result.message), (Outcome::Failed, &finding.result.message));
    assert!(check(Subject::reference()).conforms());
}

#[test]
fn a_replay_finds_the_same_and_overwrites_nothing() {
    let out = tempfile::tempdir().unwrap();
    let mut fuzz = fuzz(planted(refuses_deletes), 100, out.path());
    let first = run(&fuzz).finding.unwrap().saved.unwrap();
    fuzz.options.jobs = Some(1);
    assert_eq!(run(&fuzz).finding.unwrap().saved.unwrap(), first);

    fs::write(&first[0], "my notes").unwrap();
    let finding = run(&fuzz).finding.unwrap();
    assert_eq!(fs::read_to_string(&first[0]).unwrap(), "my notes");
    assert_eq!(fs::read_to_string(&finding.saved.unwrap()[0]).unwrap(), finding.feature);
}
