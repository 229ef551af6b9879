//! Users' own scenarios for `routing`: no step is dropped.

use rstest::rstest;

use crate::support::scenarios::Scenarios;

const ROUTING: Scenarios = Scenarios {
    contract: "routing",
    abbreviations: &[
        ("QUEUE", "the settings; | type | queue |; | destination | out |"),
        ("NOTIFY", "the database notifies; | record |; | 1 |"),
        ("SENT", r#"the queue "out" has the record 1"#),
    ],
};

#[rstest]
#[case("QUEUE; !>the settings; | type | topic |; NOTIFY; SENT", "gives `type` another value")]
#[case(r#"the router is refused, with the name "type"; !>the settings; | mode | set |"#, "before the router")]
#[case(r#"the router is refused, with the name "type"; !>NOTIFY"#, "cannot be notified")]
#[case("!>QUEUE; nothing has been sent", "never opens")]
#[case("QUEUE; NOTIFY; !>Redis is slow to take the next message; SENT", "no notification follows")]
#[case("QUEUE; !>the connection is cut before message 1; Redis recovers; NOTIFY; SENT", "no notification")]
#[case("QUEUE; !>the connection is cut before message 2; NOTIFY; SENT", "fewer messages")]
#[case(r#"QUEUE; Redis answers every message with "A"; !>Redis answers every message with "B"; NOTIFY; the delivery fails"#, "still refusing")]
#[case(
    "QUEUE; Redis is slow to take the next message; !>Redis is slow to take the next message; NOTIFY; SENT",
    "already slow"
)]
#[case(
    "the settings; | mode | skip |; !>the connection is cut before message 1; NOTIFY; nothing has been sent",
    "sends nothing"
)]
#[case(r#"QUEUE; NOTIFY; !>message 1 has 1 at "gen""#, "starts with a slash")]
#[case(r#"QUEUE; NOTIFY; !>message 1 has {"a": 1, "a": 2} at "/bins""#, "\"a\" twice")]
#[case(r#"QUEUE; the database notifies; | bins |; | !>{"a": 1, "a": 2} |; SENT"#, "\"a\" twice")]
#[case(r#"QUEUE; the database notifies; | bins |; | !>{"a": {"$blob": "", "b": 2}} |; SENT"#, "only member")]
fn a_step_that_would_be_dropped_is_an_error(#[case] steps: &str, #[case] cause: &str) {
    ROUTING.expect_mistake(steps, cause);
}

#[rstest]
#[case(
    r#"Background:; QUEUE; Scenario: One; the settings; | type | topic |; NOTIFY; the topic "out" has the record 1"#
)]
#[case("QUEUE; QUEUE; NOTIFY; SENT")]
#[case(r#"QUEUE; NOTIFY; SENT; the key "out" holds a string"#)]
fn steps_that_mean_something_run(#[case] steps: &str) {
    ROUTING.check(steps).expect(0, &["1 passed"]);
}
