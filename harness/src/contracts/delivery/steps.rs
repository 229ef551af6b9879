//! The vocabulary of `delivery`.

use std::time::Duration;

use crate::blackbox::faults::{BriefFault, Fault, LastingFault, TopologyFault};
use crate::contract::vocabulary::{Definition, given, then, when};
use crate::subject::{Promise, Role};
use crate::system::processes::Signal;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Promised(Promise),
    GiveAgain,
    Send(usize),
    SendFast(usize),
    Offer {
        count: usize,
        time: Duration,
    },
    Wait(Duration),
    Idle(Duration),
    SplitReplies,
    /// Ends an outage, and aims a fault at the middle of what has piled up.
    EndInto(BriefFault),
    Fault(Fault),
    Signal(Signal),
    StartAgain,
    LongRun,
    Check(RuleCheck),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RuleCheck {
    ExactlyOnce,
    Recovers,
    Stored,
    Promises,
    Trust,
}

impl From<Fault> for Action {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

#[rustfmt::skip]
pub(super) fn all() -> Vec<Definition<Action>> {
    use Action::Check;
    let mut steps = vec![
        given("the program promises {word}", "Otherwise the scenario is unsupported, and does not run.",
            |args| Ok(Action::Promised(Promise::read(args.raw(), Role::Writer)?))),
        given("each refused event is given again", "As a webhook's sender would, until it is accepted.", |_| Ok(Action::GiveAgain)),

        when("{int} event(s) is/are sent", "Events flow during every step. This one waits for so many.",
            |args| Ok(Action::Send(args.int_in(1..=100_000)?))),
        when("{int} events are sent as fast as the program takes them", "One that writes fewer than 200 a second gets them for 10 s only.",
            |args| Ok(Action::SendFast(args.int_in(1..=1_000_000)?))),
        when("{int} events are offered within {int} ms", "The program need not take them. One that has not been seen to write 200 a second gets them at its pace.",
            |args| Ok(Action::Offer { count: args.int_in(1..=1_000_000)?, time: args.milliseconds()? })),
        when("{int} ms pass", "While events are sent.", |args| Ok(Action::Wait(args.milliseconds()?))),
        when("no event is sent for {int} ms", "An idle spell.", |args| Ok(Action::Idle(args.milliseconds()?))),
        when("replies arrive a byte at a time", "For the rest of the scenario.", |_| Ok(Action::SplitReplies)),
    ];
    steps.extend(LastingFault::steps());
    steps.extend([
        when("the outage ends, and the connection is cut in the backlog", "Before a write in the middle of the events that have piled up.",
            |_| Ok(Action::EndInto(BriefFault::CutBefore))),
        when("the outage ends, and one write of the backlog is refused", "For lack of memory, in the middle of the events that have piled up.",
            |_| Ok(Action::EndInto(BriefFault::OneWriteRefused))),
    ]);
    steps.extend(BriefFault::steps());
    steps.extend(TopologyFault::steps());
    steps.extend([
        when("the program gets SIGTERM", "Just after an acknowledgement, between writes and during a write, with a new start each time. Once during a lasting fault.", |_| Ok(Action::Signal(Signal::Terminate))),
        when("the program gets SIGKILL", "At the same moments.", |_| Ok(Action::Signal(Signal::Kill))),
        when("the program is started again", "Once it has ended, with the same {work}.", |_| Ok(Action::StartAgain)),
        when("the events of the long run are sent under random faults", "As many as --long-run says, with the faults that --seed gives.",
            |_| Ok(Action::LongRun)),

        then("every event is accepted and stored exactly once", "STORE-3.", |_| Ok(Check(RuleCheck::ExactlyOnce))),
        then("the program recovers", "RECOVER-1 and RECOVER-2; after silence or on a replica, only if it promises to.", |_| Ok(Check(RuleCheck::Recovers))),
        then("every owed event is stored", "STORE-1, STORE-2 and STORE-4; STORE-5 if it is promised; after SIGTERM, STOP-1; after SIGKILL, only if it promises STOP-2.", |_| Ok(Check(RuleCheck::Stored))),
        then("no event was sent to the untrusted server", "TLS-1.", |_| Ok(Check(RuleCheck::Trust))),
        then("the program keeps its promises", "Each of order, retries and exactly-once that it has promised.", |_| Ok(Check(RuleCheck::Promises))),
    ]);
    steps
}
