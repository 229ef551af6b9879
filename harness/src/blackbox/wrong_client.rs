//! The evidence that a program's client does not speak the topology or TLS that it was given.

use std::io::ErrorKind;
use std::time::Duration;

use crate::model::escape::excerpt;
use crate::server::Topology;
use crate::tap::Command;

/// A correct client may be refused while it finds its way, but does not go on asking the same server for this long.
const INSISTING: Duration = Duration::from_secs(2);
const FAILED_HANDSHAKES: usize = 3;

pub(super) struct WrongClient {
    pub(super) message: String,
    /// Whether waiting longer is pointless.
    pub(super) is_certain: bool,
}

/// For a program that has stored no event.
pub(super) fn find(servers: &Topology) -> Option<WrongClient> {
    let tap = servers.tap();
    if tap.inspect(<[Command]>::is_empty) {
        let failure = tap.handshake_failure()?;
        let message = format!(
            "the TLS handshake failed ({failure}). The program must speak TLS, and trust the authority in the file {{ca}}"
        );
        // A client may also end a handshake because it has timed out.
        let is_refusal = failure.kind() == ErrorKind::InvalidData;
        return Some(WrongClient {
            message,
            is_certain: is_refusal && tap.watcher().connections() >= FAILED_HANDSHAKES,
        });
    }
    let sentinels = servers.sentinel_ports();
    tap.inspect(|commands| if sentinels.is_empty() { on_cluster(commands) } else { on_sentinel(commands, &sentinels) })
}

fn on_sentinel(commands: &[Command], sentinels: &[u16]) -> Option<WrongClient> {
    if commands.iter().any(|command| !sentinels.contains(&command.port)) {
        return None;
    }
    if let Some(question) = commands.iter().rfind(|command| command.is("SENTINEL")) {
        let message = format!(
            "the program asked a Sentinel, but never used the primary. It must ask for the service {{service}}. It sent {}",
            exchange(question)
        );
        return Some(WrongClient { message, is_certain: false });
    }
    // Clients try these on every server, and go on if they are refused.
    let needed = commands.iter().filter(|command| !command.is("CLIENT") && !command.is("HELLO"));
    let refused = Vec::from_iter(needed.filter(|command| command.error().is_some()));
    let message = format!(
        "the program takes a Sentinel for a server that holds data. Use a client for Sentinel, with {{nodes}} and \
         {{service}}, or leave --topology out. It sent {}",
        exchange(refused.last()?)
    );
    Some(WrongClient { message, is_certain: insists(&refused) })
}

fn on_cluster(commands: &[Command]) -> Option<WrongClient> {
    let has_code = |command: &Command, code: &str| command.error().is_some_and(|error| error.starts_with(code));
    if let Some(command) = commands.iter().rfind(|command| has_code(command, "CROSSSLOT ")) {
        let message = format!(
            "the program uses keys of several slots together; give them one hash tag. It sent {}",
            exchange(command)
        );
        return Some(WrongClient { message, is_certain: false });
    }
    let moved = Vec::from_iter(commands.iter().filter(|command| has_code(command, "MOVED ")));
    let last = moved.last()?;
    if commands.iter().any(|command| command.port != last.port) {
        return None;
    }
    let message = format!(
        "the program does not follow MOVED. Use a client for Redis Cluster, or leave --topology out. It sent {}",
        exchange(last)
    );
    Some(WrongClient { message, is_certain: insists(&moved) })
}

fn insists(refused: &[&Command]) -> bool {
    matches!(refused, [first, .., last] if last.time - first.time > INSISTING)
}

fn exchange(command: &Command) -> String {
    format!("{}, and got: {}", excerpt(&command.shown(), 100), command.outcome())
}
