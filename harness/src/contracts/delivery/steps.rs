//! The vocabulary of `delivery`.

use std::time::Duration;

use crate::blackbox::faults::{BriefFault, LastingFault, ServerState};
use crate::contract::Problem;
use crate::contract::vocabulary::{Args, Definition, given, then, when};
use crate::subject::Promise;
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
    Begin(LastingFault),
    End,
    Inject(BriefFault),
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
}

fn milliseconds(args: &mut Args<'_>) -> Result<Duration, Problem> {
    Ok(Duration::from_millis(args.int_in(1..=600_000)? as u64))
}

#[rustfmt::skip]
pub(super) fn all() -> Vec<Definition<Action>> {
    use Action::{Begin, Check, Inject};
    use BriefFault::*;
    use LastingFault::*;
    use ServerState::*;
    vec![
        given("the program promises {word}", "Otherwise the scenario is unsupported, and does not run.",
            |args| Ok(Action::Promised(args.raw().parse::<Promise>()?))),
        given("each refused event is given again", "As a webhook's sender would, until it is accepted.", |_| Ok(Action::GiveAgain)),

        when("{int} event(s) is/are sent", "Events flow during every step. This one waits for so many.",
            |args| Ok(Action::Send(args.int_in(1..=100_000)?))),
        when("{int} events are sent as fast as the program takes them", "One that writes fewer than 200 a second gets them for 10 s only.",
            |args| Ok(Action::SendFast(args.int_in(1..=1_000_000)?))),
        when("{int} events are offered within {int} ms", "The program need not take them. One that has not been seen to write 200 a second gets them at its pace.",
            |args| Ok(Action::Offer { count: args.int_in(1..=1_000_000)?, time: milliseconds(args)? })),
        when("{int} ms pass", "While events are sent.", |args| Ok(Action::Wait(milliseconds(args)?))),
        when("no event is sent for {int} ms", "An idle spell.", |args| Ok(Action::Idle(milliseconds(args)?))),
        when("replies arrive a byte at a time", "For the rest of the scenario.", |_| Ok(Action::SplitReplies)),

        when("the server runs out of memory", "From the next write on, until the fault ends. It sets maxmemory.", |_| Ok(Begin(State(OutOfMemory)))),
        when("the server becomes a read-only replica", "Until the fault ends.", |_| Ok(Begin(State(ReadOnly)))),
        when("the server has too few replicas", "Until the fault ends. It sets min-replicas-to-write.", |_| Ok(Begin(State(TooFewReplicas)))),
        when("the key gets the wrong type", "Until the fault ends, when it gets back what it held.", |_| Ok(Begin(State(WrongType)))),
        when("the permission to write is withdrawn", "Until the fault ends.", |_| Ok(Begin(State(NoPermission)))),
        when("the server cannot save to its disk", "MISCONF, until the fault ends.", |_| Ok(Begin(State(CannotSave)))),
        when("the server is busy with a script", "BUSY, until the fault ends.", |_| Ok(Begin(State(Busy)))),
        when("the server has too many clients", "Connections are closed, and new ones get an error until the fault ends. It sets maxclients.",
            |_| Ok(Begin(State(TooManyClients)))),
        when("the server restarts and loads its data", "LOADING, until the fault ends. It keeps every write.", |_| Ok(Begin(Loading))),
        when("the program starts while the server is down", "It is stopped politely first. The server is down until the fault ends.",
            |_| Ok(Begin(OutageAtStart))),
        when("the server goes down", "Connections are closed, and new ones refused until the fault ends.", |_| Ok(Begin(Outage))),
        when("every reply takes {int} ms", "Until the fault ends.", |args| Ok(Begin(SlowReplies(milliseconds(args)?)))),
        when("the fault ends", "The time to recover counts from here.", |_| Ok(Action::End)),
        when("the outage ends, and the connection is cut in the backlog", "Before a write in the middle of the events that have piled up.",
            |_| Ok(Action::EndInto(CutBefore))),
        when("the outage ends, and one write of the backlog is refused", "For lack of memory, in the middle of the events that have piled up.",
            |_| Ok(Action::EndInto(OneWriteRefused))),

        when("one write is refused for lack of memory", "Those before and after it are accepted.", |_| Ok(Inject(OneWriteRefused))),
        when("the scripts are flushed", "That touches only a program which uses EVALSHA.", |_| Ok(Inject(ScriptsFlushed))),
        when("the connection is cut before a write", "The write is not applied.", |_| Ok(Inject(CutBefore))),
        when("the connection is cut after a write", "The write is applied, with its EXEC if it has one, and its reply is lost.", |_| Ok(Inject(CutAfter))),
        when("the connection is reset at a write", "With a TCP reset. The write is not applied.", |_| Ok(Inject(Reset))),
        when("the connection is closed while it is idle", "Events stop for a moment, as before the server's timeout.", |_| Ok(Inject(ClosedWhileIdle))),
        when("every connection is closed", "At once, whatever it is doing.", |_| Ok(Inject(Closed))),
        when("the reply to a write takes {int} ms", "The write is applied. Later replies on its connection wait behind it.",
            |args| Ok(Inject(LateReply(milliseconds(args)?)))),
        when("the connection goes silent for good", "At a write. New connections work.", |_| Ok(Inject(Silence))),
        when("the connection is cut, and the next write is refused", "For lack of memory, as are those of the next 300 ms.", |_| Ok(Inject(CutAndRefusal))),
        when("the connection is cut, and the next one at its first command", "That is usually AUTH or HELLO.", |_| Ok(Inject(CutAtFirstCommand))),
        when("the connection is cut, and the next one is silent for good", "From its first command on. Later connections work.",
            |_| Ok(Inject(SilenceAtFirstCommand))),
        when("the connection is cut, and the next one at SELECT", "Or at its first write, if it has no SELECT.", |_| Ok(Inject(CutAtSelect))),
        when("the connection is cut, and the next {int} at their first write", "None of the writes is applied.",
            |args| Ok(Inject(CutAtRetries(args.int_in(1..=100)?)))),
        when("the server restarts from its append-only file", "It keeps every write, and forgets its scripts.", |_| Ok(Inject(Restart))),
        when("the server fails over", "To a replica that has caught up. Every connection is closed, and new ones reach the new primary.",
            |_| Ok(Inject(Failover { keeps_connections: false }))),
        when("the server fails over, and old connections stay open", "They stay on the old primary, which is now a replica.",
            |_| Ok(Inject(Failover { keeps_connections: true }))),

        when("the program gets SIGTERM", "Just after an acknowledgement, between writes and during a write, with a new start each time. Once during a lasting fault.", |_| Ok(Action::Signal(Signal::Terminate))),
        when("the program gets SIGKILL", "At the same moments.", |_| Ok(Action::Signal(Signal::Kill))),
        when("the program is started again", "Once it has ended, with the same {work}.", |_| Ok(Action::StartAgain)),
        when("the events of the long run are sent under random faults", "As many as --long-run says, with the faults that --seed gives.",
            |_| Ok(Action::LongRun)),

        then("every event is accepted and stored exactly once", "STORE-3.", |_| Ok(Check(RuleCheck::ExactlyOnce))),
        then("the program recovers", "RECOVER-1 and RECOVER-2; after silence or on a replica, only if it promises to.", |_| Ok(Check(RuleCheck::Recovers))),
        then("every owed event is stored", "STORE-1, STORE-2 and STORE-4; after SIGTERM, STOP-1; after SIGKILL, only if it promises STOP-2.", |_| Ok(Check(RuleCheck::Stored))),
        then("the program keeps its promises", "Each of order, retries and exactly-once that it has promised.", |_| Ok(Check(RuleCheck::Promises))),
    ]
}
