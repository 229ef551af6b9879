//! Drivers, profiles, adapters and Rust sinks, their starters, and the options of the contract.

use std::time::Duration;

use sinkcheck::cdc::{Change, Entity, Options};
use sinkcheck::{BoxError, Check, Outcome, Sink, Subject, cdc};

use super::*;
use crate::check::in_process::ONE_AT_A_TIME;
use crate::support::Redis;

#[test]
fn a_profile_appends_to_a_file() {
    let text = r#"command = ["bash", "-c", '. ./redis.sh; tail -s 0.05 -fn+1 "$2" | deliver', "-", "{port}", "{input}"]
        input = "file"
        acknowledges = false"#;
    let folder = folder();
    profile(folder.path(), &[], text).expect(0, &["1 passed"]);
    assert_eq!(result(folder.path())["events"]["acknowledged"], 0);
}

#[rstest]
#[ignore = "needs python3"]
#[case("path = '/in/{port}'", &[], 0, "1 passed")]
#[ignore = "needs python3"]
#[case("method = 'PUT'\nheaders = { X-Port = '{port}', Content-Type = 'text/x-event' }", &[], 0, "1 passed")]
#[ignore = "needs python3"]
#[case("", &["--timeout", "4"], 2, "the program answered 404")]
fn a_profile_posts_to_a_path(#[case] line: &str, #[case] options: &[&str], #[case] status: i32, #[case] words: &str) {
    let folder = folder();
    fs::write(folder.path().join("sink.py"), include_str!("http_sink.py")).unwrap();
    let text = r#"command = ["python3", "sink.py", "{port}", "{input_port}"]
        input = "http"
        event = '{"text":"{token}"}'"#;
    profile(folder.path(), options, &format!("{text}\n{line}")).expect(status, &[words]);
}

#[test]
fn a_program_that_does_not_listen_is_told_so() {
    let text = "command = ['sh', '-c', 'sleep 600', '{port}', '{input_port}']\ninput = 'http'";
    profile(folder().path(), &SHORT, text).expect(2, &["did not listen on 127.0.0.1:{input_port}"]);
}

#[rstest]
#[ignore = "slow"]
fn an_adapter_is_signalled_and_started_again(#[values(SIGTERM, "delivery/stop/sigkill")] scenario: &str) {
    let folder = folder();
    let mut check = check(folder.path(), scenario);
    check.args(["--contract", "delivery", "--promise", "survives-kill", "--", BINARY, "reference"]);
    finish(&mut check).expect(0, &["1 passed"]);
}

/// The reference sink, which may hide its errors.
struct Wrapped(cdc::Sink, bool);

impl Sink for Wrapped {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let written = self.0.write(entity, changes).await;
        if self.1 { Ok(()) } else { Ok(written?) }
    }
}

#[rstest]
#[case(false, "delivery/refusals/a-wrong-type-at-the-key", Outcome::Passed)]
#[case(true, "delivery/refusals/a-wrong-type-at-the-key", Outcome::Failed)]
#[case(false, SIGTERM, Outcome::Unsupported)]
#[ignore = "slow"]
fn a_rust_sink_is_judged_in_process(#[case] hides_errors: bool, #[case] scenario: &str, #[case] outcome: Outcome) {
    let _turn = ONE_AT_A_TIME.lock();
    let subject = Subject::sink("wrapped", async move |options: Options| {
        cdc::Sink::connect(&options).await.map(|sink| Wrapped(sink, hides_errors))
    });
    let check = Check::new(subject).contract("delivery").server("sim").filter(scenario);
    let report = check.recovers_within(Duration::from_secs(2)).run().unwrap();
    assert_eq!(report.scenarios()[0].outcome, outcome, "{report}");
}

#[rstest]
#[ignore = "needs python3 with redis-py"]
#[case("driver")]
#[ignore = "needs redis-cli"]
#[case("profile")]
fn a_starter_runs_by_the_command_that_init_prints(#[case] kind: &str) {
    let folder = folder();
    let init = run(folder.path(), &["init", kind, "my 'own' folder"]).expect(0, &[]);
    let line = printed_command(&init).replacen("check check", &format!("check check --filter {NO_FAULT}"), 1);
    as_printed(folder.path(), &line).expect(0, &["1 passed", "of database 3"]);
}

#[rstest]
#[case("--contract delivery --promise ordr", r#"unknown promise "ordr"; the nearest is "order""#)]
#[case("--contract delivery --recovers-within 0", "expected a number of seconds, above zero")]
#[case("--contract delivery --long-run 0", "a long run has from 1 to")]
#[case("--contract delivery --long-run many", "invalid value 'many'")]
#[case("--contract delivery --seed 1", "--long-run <EVENTS>")]
#[case("--contract delivery --key job:{token}", "--key takes a key or a glob")]
#[case("--key events", "need --contract delivery")]
#[case("--promise order", "need --contract delivery")]
#[case("--contract streams --long-run 10", "need --contract delivery")]
#[case("--contract cdc --profile p.toml", "a profile is not for the contract cdc")]
#[case("--profile p.toml -- sink", "cannot be used with")]
#[case("--profile missing.toml", "missing.toml: cannot read the file")]
#[case("--contract delivery -- true {prot}", "unknown placeholder {prot}; the nearest is {port}")]
#[case("-- true {ulr}", "unknown placeholder {ulr}; the nearest is {url}")]
#[case("--contract delivery -- true {redis}", "taken for an adapter and not a driver")]
#[case("--contract delivery -- true {nodes}", "in the command: {nodes} has no value on a single server")]
#[case("--contract cdc -- true {url}", "use --contract delivery")]
fn a_bad_option_is_refused(#[case] options: &str, #[case] cause: &str) {
    finish(command(folder().path()).arg("check").args(options.split(' '))).expect(2, &[cause]);
}

#[test]
fn list_and_steps_know_the_contract() {
    let folder = folder();
    run(folder.path(), &["list", "--contract", "delivery"]).expect(0, &[NO_FAULT, SIGTERM]);
    run(folder.path(), &["steps", "--contract", "delivery"]).expect(0, &["every owed event is stored"]);
}

#[test]
#[ignore = "needs redis-server and redis-cli"]
fn the_users_own_server_is_left_empty() {
    let folder = folder();
    let redis = Redis::start(&["--requirepass", "s3cret"]);
    let url = format!("redis://default:s3cret@{}", redis.address());
    run(folder.path(), &["init", "profile", "."]).expect(0, &[]);
    let mut check = check(folder.path(), NO_FAULT);
    check.args(["--filter", "delivery/server/a-restart", "--server", &url, "--profile", "profile.toml"]);
    let run = finish(&mut check).expect(0, &["an external server"]);
    assert_eq!(outcomes(folder.path()), ["passed", "unsupported"]);
    assert!(!format!("{}{}{}", run.out, run.err, report(folder.path())).contains("s3cret"));
    let script = ". ./redis.sh; redis FUNCTION LOAD code; exit 1";
    let words = ["needs FUNCTION LOAD, which sinkcheck does not pass to an external server"];
    driver(folder.path(), NO_FAULT, &["--server", &url], script).expect(2, &words);
    let keys = finish(Command::new("redis-cli").args(["-u", &url, "INFO", "keyspace"]));
    assert_eq!(keys.out.trim(), "# Keyspace");
}
