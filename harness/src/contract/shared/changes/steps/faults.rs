//! Steps that cause faults. A fault during a write can be judged only by a contract that has rules for retries.

use super::arguments::{MAX_ROWS, declare, milliseconds, server};
use crate::contract::Problem;
use crate::contract::shared::changes::fault::Impostor;
use crate::contract::shared::changes::{Action, Declaration, ServerStep, WriteFault};
use crate::contract::vocabulary::{Args, Definition, given, when};
use crate::tap::Identity;

/// Faults of the connection during a write.
#[rustfmt::skip]
pub(crate) fn of_connection_in_write<C>() -> Vec<Definition<Action<C>>> {
    vec![
        given("the connection is cut before XADD {int}", "In the next write. Earlier replies arrive, and that XADD is not applied.",
            |args| fault(WriteFault::Cut { at: nth(args)?, applied: false })),
        given("the connection is cut after XADD {int}", "In the next write. It is applied, and the replies on their way are lost.",
            |args| fault(WriteFault::Cut { at: nth(args)?, applied: true })),
        given("the connection stalls before XADD {int}", "In the next write, until the sink closes it or sends a change again.",
            |args| fault(WriteFault::Stall { at: nth(args)?, applied: false })),
        given("the connection stalls after XADD {int}", "The same, with that XADD applied.",
            |args| fault(WriteFault::Stall { at: nth(args)?, applied: true })),
        given("XADD {int} is answered with the error {string}", "In the next write. It is not applied.",
            |args| fault(WriteFault::Error { at: nth(args)?, text: reply_line(args)? })),
        given("the reply to XADD {int} is held for {int} ms", "In the next write, and so are the replies after it.",
            |args| fault(WriteFault::Delay { at: nth(args)?, time: milliseconds(args)? })),
        given("the replies to each batch are held for {int} ms", "In the next write.",
            |args| fault(WriteFault::SlowReplies(milliseconds(args)?))),
        given("every attempt is cut for the first {int} ms of the write", "Before its first XADD. After about 300 attempts it ends early.",
            |args| fault(WriteFault::EveryAttempt { stalls: false, time: milliseconds(args)? })),
        given("every attempt stalls for the first {int} ms of the write", "Before its first XADD. Then the stalled connections are closed.",
            |args| fault(WriteFault::EveryAttempt { stalls: true, time: milliseconds(args)? })),
    ]
}

#[rustfmt::skip]
pub(crate) fn slow_reading<C>() -> Vec<Definition<Action<C>>> {
    vec![
        given("the server stops reading for {int} ms", "Once, when the sink next sends a lot, so that its socket's buffer fills.",
            |args| server(ServerStep::PauseReading(milliseconds(args)?))),
    ]
}

/// During a write, the stream's server goes away or is replaced.
#[rustfmt::skip]
pub(crate) fn of_server_in_write<C>() -> Vec<Definition<Action<C>>> {
    vec![
        given("the slot moves before XADD {int}", "In the next write. The old owner answers MOVED.",
            |args| fault(WriteFault::SlotMove { at: nth(args)?, answers_ask: false })),
        given("the slot starts to move before XADD {int}", "In the next write. The old owner answers ASK for half a second, then MOVED.",
            |args| fault(WriteFault::SlotMove { at: nth(args)?, answers_ask: true })),
        given("the stream's server is down for the first {int} ms of the write", "It closes its connections and refuses new ones.",
            |args| fault(WriteFault::Outage(milliseconds(args)?))),
        given("an impostor stands in for the first {int} ms of the write", "A server with an untrusted certificate answers, and the sink must send it no command. The write may fail, under --strict too.",
            |args| impostor(Identity::Untrusted, args)),
        given("a server for another host stands in for the first {int} ms of the write", "The same, but the known authority has signed its certificate.",
            |args| impostor(Identity::WrongHost, args)),
    ]
}

/// Faults that start before connecting or between writes.
#[rustfmt::skip]
pub(crate) fn of_server<C>() -> Vec<Definition<Action<C>>> {
    vec![
        given("replies arrive one byte at a time", "From now on.",
            |_| server(ServerStep::SplitReplies)),
        given("PING is answered with {string}", "A line of RESP, such as \"+OK\" or \"-LOADING wait\".", ping_reply),
        given("the server never answers", "It accepts connections, and is silent.",
            |_| server(ServerStep::Silence("*"))),
        given("the host accepts connections and reads nothing", "Not even a TLS handshake is answered.",
            |_| declare(Declaration::UnresponsiveHost)),
        given("the server never answers PING", "The server answers the commands before PING.",
            |_| server(ServerStep::Silence("PING"))),
        when("the server closes the idle connections", "The connections are closed normally, not reset, between writes.",
            |_| server(ServerStep::CloseIdle)),
        when("the server goes down", "It closes its connections and refuses new ones.",
            |_| server(ServerStep::Down(None))),
        when("the node of {string} goes down", "The node that holds this stream.",
            |args| server(ServerStep::Down(Some(args.string()?)))),
        when("the server/node comes back", "It accepts connections again.",
            |_| server(ServerStep::Up)),
        when("the slot of {string} moves", "To another node, between writes.",
            |args| server(ServerStep::MoveSlot(args.string()?))),
    ]
}

/// A slot that is on two nodes for several writes.
#[rustfmt::skip]
pub(crate) fn slot_migration<C>() -> Vec<Definition<Action<C>>> {
    vec![
        when("the slot of {string} starts to move", "Only this stream goes to another node. The slot's owner answers ASK for it, and for new keys.",
            |args| server(ServerStep::StartMove(args.string()?))),
        when("the slot has moved", "Its other streams follow, and its old owner answers MOVED.",
            |_| server(ServerStep::FinishMove)),
    ]
}

fn fault<C>(fault: WriteFault) -> Result<Action<C>, Problem> {
    declare(Declaration::Fault(fault))
}

fn impostor<C>(identity: Identity, args: &mut Args<'_>) -> Result<Action<C>, Problem> {
    fault(WriteFault::UntrustedServer(Impostor { identity, time: milliseconds(args)? }))
}

fn ping_reply<C>(args: &mut Args<'_>) -> Result<Action<C>, Problem> {
    let line = reply_line(args)?;
    if !line.starts_with(['+', '-']) {
        return Err("the answer starts with + or -".into());
    }
    server(ServerStep::PingReply(line))
}

fn nth(args: &mut Args<'_>) -> Result<usize, Problem> {
    args.int_in(1..=MAX_ROWS)
}

fn reply_line(args: &mut Args<'_>) -> Result<String, Problem> {
    let line = args.string()?;
    if line.is_empty() || line.contains(['\r', '\n']) {
        return Err("a reply is one line".into());
    }
    Ok(line)
}
