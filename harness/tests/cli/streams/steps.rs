//! Users' own scenarios for `streams`: no step is dropped, and the external server is not harmed.

use rstest::rstest;
use sinkcheck_reference::sim::Simulator;
use tempfile::tempdir;

use crate::support::outcomes;
use crate::support::scenarios::Scenarios;

const STREAMS: Scenarios = Scenarios { contract: "streams", abbreviations: &[] };

#[rstest]
#[case::no_such_client("\"bob\" receives nil", "no client \"bob\" is waiting")]
#[case::open_bracket("`XLEN s` gives [1", "is a bracket left open?")]
#[case::no_code("`XLEN s` fails with some words", "starts with its code")]
#[case::lasting_effect("`config set save 1` gives OK", "would last after the scenario ends")]
#[case::no_id("the stream \"s\" with the entries 1 two", "two is not an id")]
#[case::too_many("the stream \"s\" with the entries 1 to 99999999999", "1000000 at most")]
fn a_mistake_in_a_scenario_is_named_with_its_line(#[case] step: &str, #[case] cause: &str) {
    let message = STREAMS.check(step).expect(2, &[]).err;
    assert!(message.contains("mine.feature:3:") && message.contains(cause), "{message}");
}

#[rstest]
#[case("`XLEN s` gives 0; !>the client speaks RESP3", "no command follows")]
#[case("`XLEN s` gives 0; !>5 ms pass", "no step follows")]
#[case(
    "nodes of at most 1 entries and 1 bytes; !>nodes of at most 2 entries and 1 bytes; `XLEN s` gives 0",
    "replaces an earlier"
)]
#[case("!>`XLEN s` gives 5..3", "matches nothing")]
#[case("!>`replicaof no one` gives OK", "would last after")]
fn a_step_that_would_be_dropped_is_an_error(#[case] steps: &str, #[case] cause: &str) {
    STREAMS.expect_mistake(steps, cause);
}

#[test]
fn an_error_inside_a_transaction_fails_the_step_that_sent_it() {
    let steps = "`SET s x` is sent; `MULTI` is sent; `XADD s 1 f v` is sent; `EXEC` is sent; `EXISTS s` gives 1";
    STREAMS.check(steps).expect(1, &["`EXEC` gave", "WRONGTYPE"]);
}

#[rstest]
fn the_users_server_gets_no_command_that_could_harm_it(
    #[values("flushall", "EVAL \"return 1\" 0", "CLIENT KILL TYPE normal", "COPY s t DB 1", "PUBLISH c x")]
    command: &str,
) {
    let (folder, server) = (tempdir().unwrap(), Simulator::start().unwrap());
    let steps = format!("Scenario: One; `{command}` gives _; Scenario: Two; `XADD s 1 f v` gives 1-0");
    STREAMS.check_in(folder.path(), &steps, &["--server", &server.url()]);
    assert_eq!(outcomes(folder.path()), ["unsupported", "passed"]);
}
