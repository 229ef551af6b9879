//! A user's test target under `cargo test` and nextest.
//!
//! The target is this binary, started again. nextest is imitated here, and `examples/rust-sink/check` runs the real one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

use rstest::rstest;
use sinkcheck::cdc::{Change, Entity, Options};
use sinkcheck::{BoxError, Check, Sink, Subject};
use tempfile::TempDir;

use crate::support::{Run, finish};

#[allow(dead_code, reason = "it only has to compile")]
#[path = "../../templates/rust/conformance.rs"]
mod starter;

const FEATURE: &str = r#"Feature: One
  Scenario: A row
    Given the entity "a" with the key "id"
    When the source inserts 1 row
    Then the streams match the golden file

  Scenario: Two rows
    Given the entity "b" with the key "id"
    When the source inserts 2 rows
    Then the streams match the golden file
"#;
const A_ROW: &str = "acme/one/a-row";
const TWO_ROWS: &str = "acme/one/two-rows";

/// Writes `$VALUE` for each change, with the process id for `pid`. It writes nothing for `nothing`, and refuses the
/// second scenario for `refuse`.
struct UserSink(redis::Connection);

impl Sink for UserSink {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let value = env::var("VALUE")?.replace("pid", &std::process::id().to_string());
        if value == "refuse" && entity.table == "b" {
            return Err("the table is refused".into());
        }
        for _ in changes.iter().filter(|_| value != "nothing") {
            redis::cmd("XADD").arg(&entity.table).arg(&["*", "fixed", "x", "v", &value]).exec(&mut self.0)?;
        }
        Ok(())
    }
}

/// The `main` of the user's target. `$CHECK` adds options to it.
fn user_main(args: &str) -> ! {
    let connect = async |options: Options| -> Result<_, BoxError> {
        Ok(UserSink(redis::Client::open(options.url()?)?.get_connection()?))
    };
    let check = Check::new(Subject::sink("mine", connect).unsupported("tls"));
    let check = match env::var("CHECK").unwrap_or_default().as_str() {
        "known" => check.suite("acme").known_failures("known.txt"),
        "cdc" => check.suite("mine").no_builtin(),
        "tls" => check.filter("cdc/tls/a-certificate-*"),
        "delivery" => check.suite("acme").also_contract("delivery"),
        "built-in" => check.suite("acme").contract("cdc"),
        "method" => check.suite("acme").bless(),
        "run" => std::process::exit(
            check.suite("acme").also_contract("delivery").bless().run().unwrap().exit_status().into(),
        ),
        _ => check.suite("acme"),
    };
    let code = check.__test_main_with(&Vec::from_iter(args.split_whitespace()));
    std::process::exit((0..=u8::MAX).find(|number| ExitCode::from(*number) == code).unwrap().into())
}

struct Crate {
    folder: TempDir,
    variables: BTreeMap<&'static str, String>,
}

impl Crate {
    fn empty() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        // The notes of a nextest run are beside the binary, so each crate needs its own.
        fs::hard_link(env::current_exe().unwrap(), folder.path().join("conformance")).unwrap();
        Self { folder, variables: BTreeMap::from([("VALUE", "good".into()), ("SINKCHECK_SERVER", "sim".into())]) }
    }

    fn unblessed() -> Self {
        let user = Self::empty();
        user.write("acme/contracts/acme.md", "- **ACME-1** A row arrives.\n");
        user.write("acme/features/acme/one.feature", FEATURE);
        user
    }

    fn blessed() -> Self {
        let mut user = Self::unblessed();
        user.set("SINKCHECK_BLESS", "1").cargo("").expect(0, &["2 passed"]);
        user.set("SINKCHECK_BLESS", "");
        user
    }

    fn set(&mut self, name: &'static str, value: &str) -> &mut Self {
        self.variables.insert(name, value.into());
        self
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn page(&self, id: &str) -> Option<String> {
        fs::read_to_string(self.path(&format!("acme/golden/{id}.md"))).ok()
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(self.path("conformance"));
        command.args(["--exact", "runners::a_missing_suite_is_started_by_blessing", "--nocapture"]);
        command.env_clear().envs(&self.variables).env("USER_ARGS", args).current_dir(&self.folder);
        command
    }

    fn cargo(&self, args: &str) -> Run {
        finish(&mut self.command(args))
    }

    fn in_nextest(&self, run: &str, args: &str) -> Run {
        finish(self.command(args).env("NEXTEST", "1").env("NEXTEST_RUN_ID", run))
    }

    fn listed(&self, args: &str) -> Vec<String> {
        let out = self.in_nextest("", &format!("--list --format terse {args}")).expect(0, &[]).out;
        out.lines().filter_map(|line| line.strip_suffix(": test")).map(Into::into).collect()
    }

    /// Runs each test that has this text in its name and is not ignored. Gives those that fail, and all of the output.
    fn nextest(&self, filter: &str) -> (Vec<String>, String) {
        let run = fastrand::u64(..).to_string();
        let ignored = self.listed("--ignored");
        let mut failed = Vec::new();
        let mut output = String::new();
        for name in self.listed("").into_iter().filter(|name| name.contains(filter) && !ignored.contains(name)) {
            let ran = self.in_nextest(&run, &format!("--exact {name} --nocapture"));
            output += &(ran.out + &ran.err);
            failed.extend((ran.status != Some(0)).then_some(name));
        }
        (failed, output)
    }
}

#[test]
fn a_missing_suite_is_started_by_blessing() {
    if let Ok(args) = env::var("USER_ARGS") {
        user_main(&args);
    }
    let mut user = Crate::empty();
    user.cargo("").expect(2, &["To start a suite in acme, run: SINKCHECK_BLESS=1 cargo test"]);
    assert_eq!(user.nextest("").0, ["sinkcheck/setup"]);
    user.set("SINKCHECK_BLESS", "1").set("CI", "true").cargo("").expect(2, &["CI is set"]);
    user.set("CI", "").set("CHECK", "built-in").cargo("").expect(2, &["cannot read the folder"]);
    assert!(!user.path("acme").exists());
    user.set("CHECK", "").cargo("an-insert").expect(0, &["wrote acme/contracts/acme.md", "1 passed"]);
    assert!(user.page("acme/operations/an-insert").is_some() && user.page("acme/operations/an-update").is_none());
}

#[test]
#[ignore = "slow"]
fn a_mistake_fails_one_test_and_the_advice_mends_it() {
    let mut user = Crate::blessed();
    fs::remove_file(user.path("acme/golden/acme/one/a-row.md")).unwrap();
    let advice = "is missing; run: SINKCHECK_BLESS=1 cargo test -- --exact acme/one/a-row";
    user.cargo("").expect(101, &[advice, "1 passed; 1 failed", "could not be judged"]);
    let (failed, output) = user.nextest("");
    assert!(failed == [A_ROW] && output.contains(advice) && !output.contains("--bless"), "{output}");
    user.set("SINKCHECK_BLESS", "1").cargo("--exact acme/one/a-row").expect(0, &["new acme/golden/acme/one/a-row.md"]);

    user.write("acme/golden/acme/one/old.md", &user.page(A_ROW).unwrap());
    assert_eq!(user.set("SINKCHECK_BLESS", "0").nextest("").0, ["acme/one/old"]);
    user.set("SINKCHECK_BLESS", "1").cargo("--exact acme/one/old").expect(0, &["removed "]);

    user.write(
        "acme/features/acme/two.feature",
        "Feature: Two\n  Scenario: Late\n    Gven no step\n    Then x\n  Nonsense\n",
    );
    assert_eq!(user.set("SINKCHECK_BLESS", "0").nextest("").0, ["acme/two"]);
    user.cargo("").expect(101, &["two.feature:", "2 passed; 1 failed"]);
    user.cargo("late").expect(101, &["two.feature:"]);
}

#[rstest]
#[case::nothing_is_stored("nothing", "stored nothing in any scenario")]
#[case::one_scenario_fails("refuse", "the table is refused")]
fn neither_runner_blesses_a_broken_sink(#[case] value: &str, #[case] cause: &str) {
    let mut user = Crate::blessed();
    let page = user.page(A_ROW);
    let ran = user.set("SINKCHECK_BLESS", "1").set("VALUE", value).cargo("");
    assert!(ran.status != Some(0) && (ran.out + &ran.err).contains(cause));
    let (failed, output) = user.nextest("");
    assert!(failed == [A_ROW, TWO_ROWS] && output.contains(cause), "{output}");
    assert_eq!(user.page(A_ROW), page);
}

#[test]
fn an_error_in_the_sinks_first_run_ends_blessing_under_nextest() {
    let mut user = Crate::unblessed();
    let (failed, output) = user.set("SINKCHECK_BLESS", "1").set("SINKCHECK_SERVER", "local:no-such-server").nextest("");
    assert!(failed == [A_ROW, TWO_ROWS] && output.contains("no-such-server"), "{output}");
}

#[test]
fn nextest_blesses_the_selected_pages_from_two_processes() {
    let mut user = Crate::unblessed();
    let (failed, output) = user.set("SINKCHECK_BLESS", "true").set("VALUE", "pid").nextest("two-rows");
    assert!(failed.is_empty() && user.page(A_ROW).is_none(), "{output}");
    assert!(user.page(TWO_ROWS).unwrap().contains("<any>"));
    let (failed, output) = user.nextest("");
    assert!(failed.is_empty() && output.matches("blessing acme").count() == 1, "{output}");
    user.set("SINKCHECK_BLESS", "").cargo("").expect(0, &["2 passed"]);
}

#[test]
fn only_a_clear_request_blesses() {
    let mut user = Crate::unblessed();
    for value in ["", "0", "false", "No"] {
        user.set("SINKCHECK_BLESS", value).cargo("").expect(101, &["To bless every page"]);
    }
    user.set("SINKCHECK_BLESS", "maybe").cargo("").expect(2, &["SINKCHECK_BLESS is 1 or 0"]);
    user.set("SINKCHECK_BLESS", "1").cargo("--list").expect(0, &[A_ROW]);
    assert!(!user.path("acme/golden").exists());
    user.set("SINKCHECK_BLESS", "").set("CHECK", "method").cargo("").expect(0, &["2 passed"]);
    fs::remove_dir_all(user.path("acme/golden")).unwrap();
    user.set("CHECK", "run").cargo("").expect(0, &[]);
    assert!(user.page(A_ROW).is_some());
}

#[test]
fn a_page_of_a_built_in_contract_comes_from_the_reference() {
    let mut user = Crate::empty();
    user.write("mine/features/cdc/one.feature", FEATURE);
    let ran = user.set("CHECK", "cdc").set("SINKCHECK_BLESS", "1").cargo("");
    ran.expect(101, &["blessing cdc from the reference", "0 passed; 2 failed"]);
    let page = fs::read_to_string(user.path("mine/golden/cdc/one/a-row.md")).unwrap();
    assert!(page.contains("_op") && !page.contains("good"), "{page}");
}

#[test]
fn one_cause_is_shown_once() {
    let mut user = Crate::blessed();
    let ran = user.set("VALUE", "bad").cargo("").expect(101, &["0 passed; 2 failed", "the field v is"]);
    assert_eq!(ran.out.matches("The tap saw").count(), 1, "{}", ran.out);
    let (failed, output) = user.nextest("");
    assert!(failed.len() == 2 && output.matches("The tap saw").count() == 1, "{output}");
    user.cargo("--format json").expect(101, &[r#""name": "acme/one/two-rows", "event": "failed""#]);

    user.set("SINKCHECK_SERVER", "local:no-such-server").cargo("").expect(2, &["no-such-server"]);
    user.cargo("a-unit-test").expect(0, &["running 0 tests"]);
    let (failed, output) = user.nextest("");
    assert!(failed.len() == 2 && output.matches("error: ").count() == 1, "{output}");
}

#[test]
fn a_known_failure_is_ignored_and_still_runs_but_is_not_blessed() {
    let mut user = Crate::blessed();
    let page = user.page(TWO_ROWS);
    user.write("known.txt", TWO_ROWS);
    user.set("CHECK", "known").cargo("").expect(101, &["remove it from the known failures"]);
    assert_eq!(user.listed("--ignored"), [TWO_ROWS]);
    assert_eq!(user.nextest("").0, ["acme/ignored-scenarios"]);

    let ran = user.set("VALUE", "bad").set("SINKCHECK_BLESS", "1").cargo("");
    ran.expect(0, &["two-rows is not blessed", "1 passed; 0 failed; 1 ignored"]);
    assert_eq!(user.page(TWO_ROWS), page);
    assert_eq!(user.set("SINKCHECK_BLESS", "").nextest("").0, [""; 0]);
}

#[test]
fn what_is_unsupported_is_ignored_but_a_run_must_judge_something() {
    let mut user = Crate::blessed();
    let ignored = user.set("CHECK", "delivery").listed("--ignored");
    for id in ["delivery/stop/sigterm", "delivery/connection/silent-for-good"] {
        assert!(ignored.iter().any(|name| name == id), "{ignored:?}");
    }
    assert!(user.listed("").iter().any(|name| name == "delivery/ignored-scenarios"));
    user.in_nextest("1", "--exact delivery/stop/sigterm --ignored").expect(0, &["unsupported: 1 scenario"]);
    user.cargo("--exact delivery/stop/sigterm").expect(2, &["could not be judged"]);

    user.set("CHECK", "tls").cargo("").expect(2, &["0 passed; 0 failed"]);
    assert_eq!(user.nextest("").0, ["sinkcheck/setup"]);
}
