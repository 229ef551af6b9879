//! Why a program did not recover, as far as its commands show it. Writers and workers stall for the same reasons.

use std::ops::Range;

use super::history::{Ending, FaultSpan, Record, RedisLoss, Time};
use crate::model::fault_kind::FaultKind;
use crate::model::symptom::Cause;
use crate::tap::Command;

/// An error counts as the reason only if it is among so many last commands.
const LAST_COMMANDS: usize = 20;
const MANY_ERRORS: usize = 3;
const MANY_EXITS: usize = 3;

const STAYS_ON_REPLICA: Cause = Cause {
    id: "stays-on-replica",
    seen: "It went on using a server that had become a replica, which answered READONLY.",
    remedy: "At a READONLY reply, close the connection, find the primary again, and connect to it.",
};
const NO_AUTH: Cause = Cause {
    id: "no-auth-again",
    seen: "It did not send its password on the new connection, so Redis answered NOAUTH.",
    remedy: "Give the password to the client's settings, so that every new connection sends AUTH.",
};
const NO_SCRIPT: Cause = Cause {
    id: "no-script-reload",
    seen: "Redis had forgotten its script and answered NOSCRIPT, and it did not load the script again.",
    remedy: "At a NOSCRIPT reply, send the script with EVAL or SCRIPT LOAD.",
};
const IGNORES_REDIRECTION: Cause = Cause {
    id: "ignores-redirection",
    seen: "It went on using a node of the cluster that answered MOVED.",
    remedy: "Use a cluster client, which follows MOVED and reads the map of slots again.",
};
const KEEPS_SILENT_CONNECTION: Cause = Cause {
    id: "keeps-silent-connection",
    seen: "Its connection stopped answering, and it sent nothing on a new one.",
    remedy: "Set a timeout for every reply, also while connecting, and open a new connection when it passes.",
};
const NO_NEW_CONNECTION: Cause = Cause {
    id: "no-new-connection",
    seen: "Once the fault was over, it sent nothing on a new connection.",
    remedy: "Connect again after any connection error, with no limit on attempts. If there are several addresses, try each.",
};
const WENT_QUIET: Cause = Cause {
    id: "went-quiet",
    seen: "Once the fault was over, it sent Redis no further command.",
    remedy: "Keep trying after an error. Look for a thread that has died, a long pause, or a circuit breaker that stays open.",
};
const KEEPS_EXITING: Cause = Cause {
    id: "keeps-exiting",
    seen: "It exited again each time that it was started.",
    remedy: "Read its log for the reason. Look for a lock or a file that an earlier run has left behind.",
};
const NOT_REPLICATED: Cause = Cause {
    id: "not-replicated",
    seen: "Only the old primary held them when a replica took over.",
    remedy: "Where that matters, the writer must send WAIT, and check its reply, before it takes an event to be safe.",
};
const EVICTED: Cause = Cause {
    id: "evicted",
    seen: "Redis evicted their keys when its memory was full.",
    remedy: "Set maxmemory-policy to noeviction on a server that holds events.",
};
const NOT_PERSISTED: Cause = Cause {
    id: "not-persisted",
    seen: "Redis restarted with no data before the events were done.",
    remedy: "Turn on the append-only file.",
};
const TRIMMED: Cause = Cause {
    id: "trimmed",
    seen: "The stream was trimmed before the events were done.",
    remedy: "Trim a stream only up to its oldest entry that is not done.",
};

pub(crate) fn why_redis_lost(loss: RedisLoss) -> Cause {
    match loss {
        RedisLoss::Failover => NOT_REPLICATED,
        RedisLoss::Eviction => EVICTED,
        RedisLoss::EmptyRestart => NOT_PERSISTED,
        RedisLoss::Trimming => TRIMMED,
    }
}

/// For a program that has not recovered. `wait` is the time that it had, without the later start that shows whether events
/// are lost.
pub(crate) fn why_no_recovery<'a>(
    record: &Record,
    faults: &[FaultSpan],
    all_commands: impl IntoIterator<Item = &'a Command>,
    wait: Range<Time>,
) -> Option<Cause> {
    let mut commands = Vec::new();
    let mut last_old_connection = None;
    for command in all_commands {
        let time = record.time_of(command.time)?;
        if time <= wait.start {
            last_old_connection = last_old_connection.max(Some(command.connection));
        } else if time < wait.end {
            commands.push(command);
        }
    }
    if let Some(cause) = lasting_error(&commands) {
        return Some(cause);
    }
    let exits =
        record.lives.iter().filter(|life| matches!(life.ending, Ending::Exited { .. }) && wait.contains(&life.began));
    if exits.count() >= MANY_EXITS {
        return Some(KEEPS_EXITING);
    }
    if last_old_connection.is_none() || commands.iter().any(|command| command.answered.is_some()) {
        return None;
    }
    let has_new_connection = commands.iter().any(|command| Some(command.connection) > last_old_connection);
    match FaultKind::of(faults.last()?.name) {
        FaultKind::Hang => Some(KEEPS_SILENT_CONNECTION),
        // A handshake that fails shows in no command.
        FaultKind::Certificate => None,
        _ if has_new_connection => None,
        kind if kind.closes_connections() => Some(NO_NEW_CONNECTION),
        _ => commands.is_empty().then_some(WENT_QUIET),
    }
}

/// What the errors at the end of the program's time show. One after which it has connected anew counts only if it recurs.
fn lasting_error(commands: &[&Command]) -> Option<Cause> {
    let newest = commands.iter().map(|command| command.connection).max()?;
    for command in commands.iter().rev().take(LAST_COMMANDS) {
        let Some(cause) = cause_of_error(command) else { continue };
        let times = commands.iter().filter(|other| cause_of_error(other) == Some(cause)).take(MANY_ERRORS).count();
        let is_mended = cause == NO_SCRIPT && commands.iter().any(|it| it.is("EVAL") || it.is("SCRIPT LOAD"));
        if (command.connection == newest || times == MANY_ERRORS) && !is_mended {
            return Some(cause);
        }
    }
    None
}

fn cause_of_error(command: &Command) -> Option<Cause> {
    match command.error()?.split(' ').next()? {
        "READONLY" => Some(STAYS_ON_REPLICA),
        "NOAUTH" => Some(NO_AUTH),
        "NOSCRIPT" => Some(NO_SCRIPT),
        "MOVED" => Some(IGNORES_REDIRECTION),
        _ => None,
    }
}
