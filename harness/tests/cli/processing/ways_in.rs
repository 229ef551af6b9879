//! How a worker is described: the options, a profile, the starter, and the reference.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rstest::rstest;
use sinkcheck::{Check, Outcome, Subject};
use tempfile::tempdir;

use crate::check::in_process::ONE_AT_A_TIME;
use crate::support::{BINARY, Run, command, finish, outcomes, report, run};

const NO_FAULT: &str = "processing/basics/no-fault";
const WORKER: &str = "command = ['worker', '{url}', '{handler}']";

fn check(folder: &Path, options: &[&str]) -> Run {
    let mut check = command(folder);
    check.env("SINKCHECK_SERVER", "local").args(["check", "--report", "json=report.json"]);
    finish(check.args(options))
}

/// On the simulator, for a run that is refused before a server starts.
fn profile(options: &[&str], text: &str) -> Run {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("p.toml"), text).unwrap();
    finish(command(folder.path()).args(["check", "--profile", "p.toml"]).args(options))
}

#[rstest]
#[case("", "p.toml:1: nothing says where the worker's events go")]
#[case("list = 'a'\nstream = 'b'", "p.toml:3: list and stream both say where the events go")]
#[case("stream = 'a'\nsend = ['b', '{url}']", "p.toml:3: stream and send both say")]
#[case("stream = ''", "p.toml:2: stream must not be empty")]
#[case("list = ['a']", "p.toml:2: list must be a string")]
#[case("steam = 'a'", r#"p.toml:2: unknown key "steam"; the nearest is "stream""#)]
#[case("list = 'a'\nfield = 'b'", "p.toml:3: field names the field of a stream's entries")]
#[case("send = []", "p.toml:2: a command needs at least the name of its program")]
#[case("send = ['sender']", "p.toml:2: nothing tells the send driver where Redis is")]
#[case("send = ['sender', '{ulr}']", "p.toml:2: unknown placeholder {ulr}; the nearest is {url}")]
#[case("contract = 'cdc'", r#"p.toml:2: a profile's contract is "delivery" or "processing""#)]
#[case("contract = 'delivery'\nlist = 'a'", "p.toml:3: list is for the contract processing, not delivery")]
#[case("contract = 'delivery'\npromises = ['survives-crash']", "p.toml:3: the contract delivery has no promise")]
#[case("list = 'a'\ninput = 'stdin'", "p.toml:3: input is for the contract delivery, not processing")]
#[case("list = 'a'\nkey = 'a'", "p.toml:3: key is for the contract delivery")]
#[case("list = 'a'\n[headers]\nA = 'b'", "p.toml:3: headers is for the contract delivery")]
#[case("list = 'a'\npromises = ['order']", "p.toml:3: the contract processing has no promise order; it has retries,")]
#[case("list = 'a'\npromises = ['survives-kil']", r#"the nearest is "survives-crash""#)]
#[case("list = 'a'\nstop_signal = 'sigkill'", "p.toml:3: no program can stop gracefully on SIGKILL")]
#[case("list = 'a'\nstop_signal = 'STOP'", "p.toml:3: stop_signal is TERM, INT, QUIT, HUP, USR1 or USR2")]
#[case("list = 'a'\nstop_signal = 15", "p.toml:3: stop_signal must be a signal's name in quotes")]
#[case("list = 'a'\nredelivers_within = 0", "p.toml:3: redelivers_within is a number of seconds, above zero")]
#[case("list = 'a'\nat_most_once = 'yes'", "p.toml:3: at_most_once must be true or false")]
#[case("list = 'a'\nparked = ['dead:{token}']", "p.toml:3: parked takes keys or globs")]
#[case("list = 'a'\n[env]\nstop_signal = 'INT'", "p.toml:4: stop_signal would be an environment variable here")]
#[case("list = 'a'\n[env]\nat_most_once = true", "p.toml:4: at_most_once would be an environment variable here")]
fn a_mistake_in_a_profile_is_given_with_its_line(#[case] lines: &str, #[case] message: &str) {
    profile(&[], &format!("{WORKER}\n{lines}")).ends(2, message);
}

#[rstest]
#[case("'{url}'", "{handler}", "p.toml:1: nothing tells the worker where to post its events")]
#[case("'{handler}'", "{url}", "p.toml:1: nothing tells the program where Redis is")]
#[case("'{url}', '{hanlder}'", "", "p.toml:1: unknown placeholder {hanlder}; the nearest is {handler}")]
fn the_worker_needs_its_own_placeholders(#[case] own: &str, #[case] senders: &str, #[case] message: &str) {
    profile(&[], &format!("command = ['worker', {own}]\nsend = ['sender', '{{url}}', '{senders}']")).ends(2, message);
}

#[test]
fn the_contract_of_a_profile_cannot_be_replaced() {
    let text = format!("{WORKER}\ncontract = 'processing'\nlist = 'a'");
    profile(&["--contract", "delivery"], &text).ends(2, "p.toml:2: the profile is for processing, not delivery");
}

/// The program exits at once, so the report only shows which contract has taken the profile.
#[rstest]
#[case("[env]\nstream = 'a'\nlist = 'b'\nfield = 'c'\nsend = 'd'\ncontract = 'e'")]
#[case("input = 'http'\npath = '/{input_port}'\n[headers]\nstream = 'a'\ncontract = 'b'")]
#[case("files = ['own.conf']")]
fn the_words_of_workers_are_free_in_a_writers_profile(#[case] lines: &str) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("own.conf"), "route {handler} {handle}").unwrap();
    fs::write(folder.path().join("p.toml"), format!("command = ['false', '{{url}}']\n{lines}")).unwrap();
    let options = ["check", "--report", "json=report.json", "--filter", "*/basics/no-fault", "--profile", "p.toml"];
    run(folder.path(), &options).expect(2, &[]);
    assert_eq!(report(folder.path())["scenarios"][0]["id"], "delivery/basics/no-fault");
}

#[rstest]
#[case("--stream a --list b -- worker {url} {handler}", "--stream and --list both say where the events go")]
#[case("--stream=", "--stream and --list take a key")]
#[case("--list jobs", "the reference worker reads a stream")]
#[case("--at-most-once", "need --contract processing")]
#[case("--contract delivery --stream a", "need --contract processing")]
#[case("--contract delivery --promise survives-crash", "the contract delivery has no promise survives-crash")]
#[case("--contract processing --promise order", "the contract processing has no promise order")]
#[case("--contract processing --key a", "--key need --contract delivery")]
#[case("--contract processing --parked dead:{token}", "--parked takes a key or a glob")]
#[case("--contract processing --redelivers-within 0", "expected a number of seconds, above zero")]
#[case("-- worker {url} {handler}", "give --stream KEY or --list KEY")]
#[case("--stream a -- worker {url}", "nothing tells the worker where to post its events: use {handler}")]
#[case("--list a -- worker {handler}", "nothing tells the worker where Redis is")]
#[case("--list a -- worker {url} {handle}", "unknown placeholder {handle}; the nearest is {handler}")]
fn a_bad_option_is_refused(#[case] options: &str, #[case] cause: &str) {
    finish(command(tempdir().unwrap().path()).arg("check").args(options.split(' '))).ends(2, cause);
}

#[rstest]
#[case("url=redis://127.0.0.1:1", "the setting handler=URL is missing")]
#[case("steam=a", r#"unknown setting "steam"; the nearest is "stream""#)]
#[case("redis://:hunter2@127.0.0.1:1/?db=1", "each setting is NAME=VALUE")]
#[case("url=redis://127.0.0.1:1 handler=127.0.0.1:1", "handler is a URL that starts with http://")]
#[case("url=redis://127.0.0.1:1 handler=http://127.0.0.1:1 service=a", "service needs the Sentinels")]
fn the_reference_worker_refuses_a_bad_setting(#[case] settings: &str, #[case] cause: &str) {
    let mut worker = command(Path::new("."));
    let run = finish(worker.args(["reference", "worker"]).args(settings.split(' '))).ends(2, cause);
    assert!(!run.printed().contains("hunter2"));
}

#[test]
#[ignore = "needs redis-server"]
fn the_options_replace_the_profiles_keys_and_are_repeated() {
    let folder = tempdir().unwrap();
    let worker = format!("command = [{BINARY:?}, 'reference', 'worker', 'url={{url}}', 'handler={{handler}}']");
    fs::write(folder.path().join("p.toml"), format!("{worker}\nlist = 'unread'\nstop_signal = 'SigInt'")).unwrap();
    let own = "--stream events --redelivers-within 9 --at-most-once --parked dead";
    let options = format!("--profile p.toml --filter {NO_FAULT} {own}");
    check(folder.path(), &Vec::from_iter(options.split(' '))).ends(0, "1 passed");
    let rerun = report(folder.path())["scenarios"][0]["rerun"].to_string();
    assert!(rerun.contains(own), "{rerun}");
}

/// The worker's `{url}` alone would give the server a password and another database.
#[test]
#[ignore = "needs redis-server and redis-cli"]
fn a_send_driver_may_know_only_the_port() {
    let folder = tempdir().unwrap();
    let worker = format!("command = [{BINARY:?}, 'reference', 'worker', 'url={{url}}', 'handler={{handler}}']");
    let script = r#"while read -r line; do redis-cli -p {port} XADD events "*" text "$line"; echo "ack $line"; done"#;
    fs::write(folder.path().join("p.toml"), format!("{worker}\nsend = ['sh', '-c', '{script}']")).unwrap();
    check(folder.path(), &["--profile", "p.toml", "--filter", NO_FAULT]).ends(0, "1 passed");
}

#[test]
#[ignore = "needs redis-server"]
fn the_reference_is_a_writer_and_a_worker_in_one_run() {
    let folder = tempdir().unwrap();
    let options = "--contract all --filter */basics/no-fault --stream {a}:b --promise order --promise survives-crash";
    check(folder.path(), &Vec::from_iter(options.split(' '))).ends(0, "sinkcheck-reference");
    assert_eq!(outcomes(folder.path()), ["passed", "passed"]);
}

#[rstest]
#[ignore = "needs redis-server, and is slow"]
fn the_reference_is_told_of_each_topology(#[values("sentinel", "cluster")] topology: &str) {
    let options = ["--contract", "processing", "--filter", NO_FAULT, "--tls", "--topology", topology];
    check(tempdir().unwrap().path(), &options).ends(0, "1 passed");
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn the_starter_runs_as_it_is() {
    let folder = tempdir().unwrap();
    run(folder.path(), &["init", "worker"]).ends(0, "sinkcheck check --profile sinkcheck-worker/profile.toml");
    let options = "--profile sinkcheck-worker/profile.toml --filter processing/server/an-empty-restart \
                   --filter processing/stop/sigkill-inside-a-handler";
    check(folder.path(), &Vec::from_iter(options.split(' '))).ends(0, "2 passed");
}

#[test]
#[ignore = "needs redis-server"]
fn a_check_judges_a_workers_command_but_cannot_start_the_reference() {
    let _turn = ONE_AT_A_TIME.lock();
    let worker = Subject::command([BINARY, "reference", "worker", "url={url}", "handler={handler}", "stream=jobs"]);
    for (subject, outcome) in [(worker, Outcome::Passed), (Subject::reference(), Outcome::Unsupported)] {
        let check = Check::new(subject).stream("jobs").redelivers_within(Duration::from_secs(10));
        let report = check.server("local").filter(NO_FAULT).run().unwrap();
        assert_eq!(report.scenarios()[0].outcome, outcome, "{report}");
    }
}
