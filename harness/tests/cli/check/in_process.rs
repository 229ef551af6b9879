//! `Check::run`, as a user's own test calls it.

use std::error::Error as _;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io};

use rstest::rstest;
use sinkcheck::cdc::{self, Change, Entity, Options};
use sinkcheck::{BoxError, Check, Error, Outcome, Report, ReportFormat, Sink, Subject};
use tempfile::{TempDir, tempdir};
use tokio::sync::Barrier;

use super::ONE;

/// The panic hook belongs to the whole process, and a run that starts takes it for a moment.
pub(crate) static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

struct Forgetful;

impl Sink for Forgetful {
    async fn write(&mut self, _: &Entity, _: &[Change]) -> Result<(), BoxError> {
        Ok(())
    }
}

fn forgetful() -> Subject {
    Subject::sink("forgetful", async |_: Options| Ok::<_, BoxError>(Forgetful))
}

fn check(subject: Subject, filter: &str) -> Check {
    Check::new(subject).server("sim").filter(filter)
}

#[test]
fn the_rerun_line_is_about_the_users_sink() {
    let _turn = ONE_AT_A_TIME.lock();
    let text = check(forgetful(), ONE).run().unwrap().to_string();
    assert!(text.contains(&format!(".filter(\"{ONE}\")")) && !text.contains("sinkcheck check"), "{text}");
}

struct Unfinished;

impl Sink for Unfinished {
    async fn write(&mut self, _: &Entity, _: &[Change]) -> Result<(), BoxError> {
        Err("not written yet".into())
    }
}

#[test]
#[ignore = "slow"]
fn a_sink_that_refuses_every_write_breaks_one_rule() {
    let _turn = ONE_AT_A_TIME.lock();
    let subject = Subject::sink("unfinished", async |_: Options| Ok::<_, BoxError>(Unfinished));
    let report = check(subject, "cdc/values-json/a-boolean").run().unwrap();
    assert!(report.scenarios().iter().all(|result| result.broken_rule() == Some("OP-1")), "{report}");
}

struct ConnectionForEachStream {
    options: Options,
    sinks: Vec<cdc::Sink>,
}

impl Sink for ConnectionForEachStream {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let mut sink = cdc::Sink::connect(&self.options).await?;
        sink.write(entity, changes).await?;
        self.sinks.push(sink);
        Ok(())
    }
}

#[test]
#[ignore = "slow"]
fn a_sink_may_keep_a_connection_for_each_of_many_streams() {
    let _turn = ONE_AT_A_TIME.lock();
    let open = async |options| Ok::<_, BoxError>(ConnectionForEachStream { options, sinks: Vec::new() });
    let report = check(Subject::sink("many", open), "cdc/sizes/many-entities").run().unwrap();
    assert_eq!(report.scenarios()[0].outcome, Outcome::Passed, "{report}");
}

/// The reference, which writes the very first changes twice, or deletes a key of its own in each write.
struct Flawed {
    sink: cdc::Sink,
    lock: Option<redis::Connection>,
    is_first: Arc<AtomicBool>,
}

impl Sink for Flawed {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        if let Some(lock) = &mut self.lock {
            redis::cmd("DEL").arg("my-lock").exec(lock)?;
        } else if self.is_first.swap(false, Ordering::SeqCst) {
            self.sink.write(entity, changes).await?;
        }
        Ok(self.sink.write(entity, changes).await?)
    }
}

fn first_result_of_flawed_sink(has_lock: bool, filter: &str) -> sinkcheck::ScenarioResult {
    let is_first = Arc::new(AtomicBool::new(true));
    let open = move |options: Options| {
        let is_first = is_first.clone();
        async move {
            let lock = if has_lock { Some(redis::Client::open(options.url()?)?.get_connection()?) } else { None };
            Ok::<_, BoxError>(Flawed { sink: cdc::Sink::connect(&options).await?, lock, is_first })
        }
    };
    check(Subject::sink("flawed", open), filter).run().unwrap().scenarios()[0].clone()
}

#[test]
fn a_rule_is_named_only_if_the_evidence_shows_it_broken() {
    let _turn = ONE_AT_A_TIME.lock();
    let once = first_result_of_flawed_sink(false, "cdc/operations/an-insert-with-every-default");
    assert!(once.message.contains("does not come every time"), "{}", once.message);
    assert!(once.broken_rule().is_some_and(|rule| !rule.starts_with("CFG")), "{:?}", once.broken_rule());
    let locking = first_result_of_flawed_sink(true, "cdc/flat/a-delete-has-only-its-key-columns");
    assert_eq!(locking.broken_rule(), Some("TRIM-6"));
}

#[test]
fn a_panic_hook_that_is_set_between_runs_stays() {
    let _turn = ONE_AT_A_TIME.lock();
    check(Subject::reference(), ONE).run().unwrap();
    let was_called = Arc::new(AtomicBool::new(false));
    let (flag, earlier) = (was_called.clone(), std::panic::take_hook());
    std::panic::set_hook(Box::new(move |info| match info.payload().downcast_ref::<u8>() {
        Some(_) => flag.store(true, Ordering::SeqCst),
        None => earlier(info),
    }));
    check(Subject::reference(), ONE).run().unwrap();
    assert!(std::panic::catch_unwind(|| std::panic::panic_any(1u8)).is_err());
    assert!(was_called.load(Ordering::SeqCst));
}

#[test]
fn an_unsupported_feature_is_understood_or_refused() {
    let _turn = ONE_AT_A_TIME.lock();
    let tls = "cdc/tls/the-sink-does-not-fall-back-to-plain-text";
    for subject in [forgetful().unsupported("TLS"), Subject::reference().unsupported("tls")] {
        assert_eq!(check(subject, tls).run().unwrap().scenarios()[0].outcome, Outcome::Unsupported);
    }
    let error = check(forgetful().unsupported("clusters"), tls).run().unwrap_err();
    assert!(error.to_string().contains("the nearest is \"cluster\""), "{error}");
    let report = check(Subject::reference().unsupported("sentinel"), ONE).run().unwrap();
    assert!(report.conforms() && report.to_string().contains("\"sentinel\" is declared unsupported"));
}

/// A suite of one file, whose scenarios each insert a row with the `v` that is given here, and expect it.
fn own_suite(scenarios: &[(&str, u8)]) -> TempDir {
    let mut feature = String::from("Feature: Mine\n");
    for (number, (tags, expected)) in (1..).zip(scenarios) {
        feature += &format!(
            r#"{tags}
            Scenario: Number {number}
              Given the entity "t" with the key "id"
              When the source inserts
                | id: INT | v: INT     |
                | 1       | {expected} |
              Then its field "v" is {expected}
            "#
        );
    }
    let folder = tempdir().unwrap();
    fs::create_dir_all(folder.path().join("features/cdc")).unwrap();
    fs::write(folder.path().join("features/cdc/mine.feature"), feature).unwrap();
    folder
}

fn check_own(subject: Subject, suite: &TempDir) -> Check {
    Check::new(subject).server("sim").suite(suite.path()).no_builtin()
}

fn one_pass_and_one_failure() -> Report {
    check_own(closing(async || Ok(())), &own_suite(&[("", 1), ("", 2)])).run().unwrap()
}

fn outcomes(report: &Report) -> Vec<Outcome> {
    report.scenarios().iter().map(|result| result.outcome).collect()
}

#[test]
fn a_result_gives_its_rule_location_and_diff() {
    let _turn = ONE_AT_A_TIME.lock();
    let report = one_pass_and_one_failure();
    let [passed, failed] = report.scenarios() else { panic!("{report}") };
    assert_eq!((passed.broken_rule(), passed.diff()), (None, None));
    assert!(passed.location().ends_with("mine.feature:3") && failed.location().ends_with("mine.feature:10"));
    // VAL-3 says how an integer is written. The scenario has no tag, so the rule comes from the failure.
    assert_eq!(failed.broken_rule(), Some("VAL-3"));
    let diff = failed.diff().unwrap();
    assert!(diff.expected.trim_end().ends_with('2') && diff.actual.trim_end().ends_with('1'), "{diff:?}");
}

#[test]
fn a_report_gives_the_exit_status_of_the_command() {
    let _turn = ONE_AT_A_TIME.lock();
    let status = |subject, filter| check(subject, filter).run().unwrap().exit_status();
    assert_eq!(status(Subject::reference(), ONE), 0);
    assert_eq!(status(forgetful(), ONE), 1);
    assert_eq!(status(Subject::reference(), "cdc/cluster/the-database-is-ignored"), 2);
}

#[rstest]
#[case(ReportFormat::Json, "{", r#""outcome": "failed""#)]
#[case(ReportFormat::Junit, "<?xml", r#"tests="2" failures="1""#)]
#[case(ReportFormat::Html, "<!doctype html>", "<h1>Does not conform to cdc</h1>")]
#[case(ReportFormat::Markdown, "## Does not conform to cdc", "1 passed, 1 failed")]
fn a_report_is_rendered_and_written(#[case] format: ReportFormat, #[case] start: &str, #[case] verdict: &str) {
    let _turn = ONE_AT_A_TIME.lock();
    let (report, folder) = (one_pass_and_one_failure(), tempdir().unwrap());
    let text = report.render(format);
    assert!(text.starts_with(start) && text.contains(verdict) && text.contains("cdc/mine/number-2"), "{text}");
    let path = folder.path().join("new/folder/report");
    report.write(format, &path).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), text);
}

#[test]
fn a_report_that_cannot_be_written_gives_the_path_and_the_cause() {
    let _turn = ONE_AT_A_TIME.lock();
    let folder = tempdir().unwrap();
    let error = one_pass_and_one_failure().write(ReportFormat::Json, folder.path()).unwrap_err();
    assert!(matches!(&error, Error::Report { path, .. } if path == folder.path()), "{error:?}");
    assert_eq!(error.to_string(), format!("cannot write the report {}", folder.path().display()));
    assert_eq!(error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind(), io::ErrorKind::IsADirectory);
}

#[test]
fn shards_partition_the_run() {
    let _turn = ONE_AT_A_TIME.lock();
    let suite = own_suite(&[("", 1); 5]);
    let numbers = |index| {
        let report = check_own(Subject::reference(), &suite).shard(index, 3).run().unwrap();
        Vec::from_iter(report.scenarios().iter().map(|result| result.id.replace("cdc/mine/number-", ""))).join(" ")
    };
    assert_eq!([1, 2, 3].map(numbers), ["1 4", "2 5", "3"]);
}

#[rstest]
#[case(0, 2, "K from 1 to N")]
#[case(3, 2, "K from 1 to N")]
#[case(1, 0, "K from 1 to N")]
#[case(2, 2, "the shard 2/2 is empty: the selection has only 1 scenario")]
fn a_bad_shard_is_an_error(#[case] index: usize, #[case] count: usize, #[case] cause: &str) {
    let _turn = ONE_AT_A_TIME.lock();
    let error = check(Subject::reference(), ONE).shard(index, count).run().unwrap_err();
    assert!(matches!(&error, Error::Usage(message) if message.contains(cause)), "{error:?}");
}

/// The reference sink, with a `close` of the test's choice, and a bug: it stores every column `v` as 1.
struct Closing<F>(cdc::Sink, F);

impl<F: AsyncFn() -> Result<(), BoxError> + 'static> Sink for Closing<F> {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let mut changes = changes.to_vec();
        let columns = changes.iter_mut().flat_map(|change| change.after.iter_mut().flatten());
        columns.filter(|column| column.name == "v").for_each(|column| column.value = cdc::Value::Int(1));
        Ok(self.0.write(entity, &changes).await?)
    }

    async fn close(&mut self) -> Result<(), BoxError> {
        self.1().await
    }
}

fn closing(close: impl AsyncFn() -> Result<(), BoxError> + Clone + Send + Sync + 'static) -> Subject {
    Subject::sink("closing", async move |options: Options| {
        cdc::Sink::connect(&options).await.map(|sink| Closing(sink, close.clone()))
    })
}

/// A subject, and how many times its `close` has run to the end.
fn counting_closes() -> (Subject, Arc<AtomicUsize>) {
    let closes = Arc::new(AtomicUsize::new(0));
    let counter = closes.clone();
    let subject = closing(async move || {
        tokio::task::yield_now().await;
        counter.fetch_add(1, Ordering::SeqCst);
        Ok(())
    });
    (subject, closes)
}

#[test]
fn close_is_awaited_after_a_pass_and_after_a_failure() {
    let _turn = ONE_AT_A_TIME.lock();
    let (subject, closes) = counting_closes();
    let report = check_own(subject, &own_suite(&[("", 1), ("", 2)])).run().unwrap();
    assert_eq!((outcomes(&report), closes.load(Ordering::SeqCst)), (vec![Outcome::Passed, Outcome::Failed], 2));
}

#[test]
fn an_error_from_close_fails_the_scenario() {
    let _turn = ONE_AT_A_TIME.lock();
    let report = check(closing(async || Err("the buffer is stuck".into())), ONE).run().unwrap();
    assert_eq!(outcomes(&report), [Outcome::Failed]);
    assert_eq!(report.scenarios()[0].message, "`close` must always succeed, but it failed: the buffer is stuck");
}

#[test]
fn the_tag_retry_does_not_repeat_a_failed_scenario() {
    let _turn = ONE_AT_A_TIME.lock();
    let (subject, closes) = counting_closes();
    // With one job a retry would come before the second scenario, and take the place of its result.
    let report = check_own(subject, &own_suite(&[("@retry(2)", 2), ("@retry(2)", 1)])).jobs(1).run().unwrap();
    assert_eq!((outcomes(&report), closes.load(Ordering::SeqCst)), (vec![Outcome::Failed, Outcome::Passed], 2));
}

#[test]
fn the_tag_serial_does_not_make_scenarios_take_turns() {
    let _turn = ONE_AT_A_TIME.lock();
    // Each `close` waits for the other, so both scenarios pass only if they run at the same time.
    let both = Arc::new(Barrier::new(2));
    let subject = closing(async move || {
        both.wait().await;
        Ok(())
    });
    let suite = own_suite(&[("@serial", 1); 2]);
    let report = check_own(subject, &suite).jobs(2).timeout(Duration::from_secs(10)).run().unwrap();
    assert_eq!(outcomes(&report), [Outcome::Passed; 2], "{report}");
}
