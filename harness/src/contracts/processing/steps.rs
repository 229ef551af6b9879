//! The vocabulary of `processing`.

use std::time::Duration;

use crate::blackbox::faults::{BriefFault, Fault, LastingFault, TopologyFault};
use crate::blackbox::worker::history::Badness;
use crate::contract::vocabulary::{Definition, given, then, when};
use crate::subject::{Promise, Role};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Promised(Promise),
    Send(usize),
    Wait(Duration),
    Idle(Duration),
    SplitReplies,
    EnterHandler,
    AnswerHandler,
    HoldAcknowledgement,
    Signal { is_kill: bool },
    StartAgain { enters_handler: bool },
    LoseFetchReply,
    LoseAcknowledgement { is_applied: bool },
    SendBadEvent(Badness),
    SendMalformed { is_text: bool },
    RestartEmpty,
    TrimPending,
    AddSecondWorker,
    Fault(Fault),
    LongRun,
    Check(RuleCheck),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RuleCheck {
    DoneOnce,
    Recovers,
    NoLoss,
    Redelivered,
    Retried,
    NotShared,
}

impl From<Fault> for Action {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

#[rustfmt::skip]
pub(super) fn all() -> Vec<Definition<Action>> {
    use Action::*;
    let mut steps = vec![
        given("the worker promises {word}", "Otherwise the scenario is unsupported, and does not run.",
            |args| Ok(Promised(Promise::read(args.raw(), Role::Worker)?))),

        when("{int} event(s) is/are sent", "Events flow between faults. This step waits for so many, and stores them also for a worker that is stopped.",
            |args| Ok(Send(args.int_in(1..=100_000)?))),
        when("{int} ms pass", "Events flow, unless a fault is in place.", |args| Ok(Wait(args.milliseconds()?))),
        when("no event is sent for {int} ms", "An idle spell.", |args| Ok(Idle(args.milliseconds()?))),
        when("replies arrive a byte at a time", "For the rest of the scenario.", |_| Ok(SplitReplies)),

        when("the worker is inside a handler", "In the middle of a batch. The next fault comes at once, and the answer waits for a later step.", |_| Ok(EnterHandler)),
        when("the handler answers", "With 200.", |_| Ok(AnswerHandler)),
        when("the worker is about to acknowledge", "The event is done, and the command is held. A signal must follow.", |_| Ok(HoldAcknowledgement)),
        when("the worker gets SIGKILL", "With all its processes.", |_| Ok(Signal { is_kill: true })),
        when("the worker gets its stop signal", "SIGTERM, or the profile's stop_signal.", |_| Ok(Signal { is_kill: false })),
        when("the worker is started again", "Once it has ended, with the same {work}.", |_| Ok(StartAgain { enters_handler: false })),
        when("the worker is started again, and is inside the handler of a redelivered event", "If that event comes back within 6 s.",
            |_| Ok(StartAgain { enters_handler: true })),

        when("the reply to a fetch is lost", "Redis has handed out events or their ids, and the connection is cut.", |_| Ok(LoseFetchReply)),
        when("an acknowledgement is lost", "The connection is cut before each write that is no fetch, in turn.", |_| Ok(LoseAcknowledgement { is_applied: false })),
        when("the reply to an acknowledgement is lost", "The same, after Redis has applied it.", |_| Ok(LoseAcknowledgement { is_applied: true })),
        when("the handler always fails for one event", "It answers 500 to each request that holds it.", |_| Ok(SendBadEvent(Badness::AlwaysFails))),
        when("the handler fails once for one event", "It answers 500 to the first request that holds it.", |_| Ok(SendBadEvent(Badness::FailsOnce))),
        when("one event always kills the worker", "SIGKILL, whenever the handler is given it. Without survives-crash the result is only measured.",
            |_| Ok(SendBadEvent(Badness::KillsWorker))),
        when("malformed entries are sent inside a batch", "Text that is no event, and in a stream also an entry with another field.", |_| Ok(SendMalformed { is_text: true })),
        when("an entry that is not text is sent inside a batch", "Its bytes are not UTF-8.", |_| Ok(SendMalformed { is_text: false })),
        when("the server restarts empty", "Ten events are stored before the worker can send a command.", |_| Ok(RestartEmpty)),
        when("the oldest pending entry is trimmed away", "With XTRIM, while the worker is stopped. Only a stream has one.", |_| Ok(TrimPending)),
        when("a second worker starts while each handler takes one second", "It has its own {work}. One such event is in flight at a time.", |_| Ok(AddSecondWorker)),
    ];
    steps.extend(LastingFault::steps());
    steps.extend(BriefFault::steps());
    steps.extend(TopologyFault::steps());
    steps.extend([
        when("the events of the long run are sent under random faults", "As many as --long-run says, with the faults that --seed gives.", |_| Ok(LongRun)),

        then("every event is done once", "WORK-1.", |_| Ok(Check(RuleCheck::DoneOnce))),
        then("the worker recovers", "RESUME-1, or the rule about the scenario's fault; after silence or on a replica, only if it promises to.",
            |_| Ok(Check(RuleCheck::Recovers))),
        then("no event is lost", "WORK-2, or the rule about the scenario's fault.", |_| Ok(Check(RuleCheck::NoLoss))),
        then("every held event is done", "WORK-3; beside a bad event, POISON-1 or POISON-2.", |_| Ok(Check(RuleCheck::Redelivered))),
        then("the event that failed is done", "RETRY-2, if it promises retries.", |_| Ok(Check(RuleCheck::Retried))),
        then("no slow event is run by both workers", "SHARE-1.", |_| Ok(Check(RuleCheck::NotShared))),
    ]);
    steps
}
