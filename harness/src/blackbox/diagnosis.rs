//! Why nothing can be judged: no event was found, or the server lacks a command. The message says what to change.

use std::time::{Duration, Instant};

use super::history::Answer;
use super::stored::Snapshot;
use super::{Recorder, wrong_client};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::model::escape::excerpt;
use crate::model::redact::redact;
use crate::model::wording::count;
use crate::subject::InputKind;
use crate::tap::{Command, Fate};

/// What a program whose command is not available gets to find another way.
const FALLBACK_TIME: Duration = Duration::from_secs(3);

/// A command that the program sent, and that this run's server cannot offer although a real one would.
pub(crate) struct LackingCommand {
    pub(crate) message: String,
    /// False if the program may have tried it just in case, as clients do when they connect.
    pub(crate) is_needed: bool,
}

pub(crate) fn lacking_command(context: &ScenarioContext) -> Option<LackingCommand> {
    let node = context.servers.primary();
    if node.is_real() {
        return None;
    }
    let connections = node.tap.watcher().connections();
    node.tap.inspect(|commands| {
        let lacking = Vec::from_iter(commands.iter().filter(|command| is_lacking(command, node.is_managed())));
        let command = lacking.last()?;
        let words = if node.is_managed() || command.args.len() < 2 || !is_subcommand(command) { 1 } else { 2 };
        let name = excerpt(&String::from_utf8_lossy(&command.args[..words].join(&b' ')).to_uppercase(), 40);
        let cause = if node.is_managed() {
            "which the simulator lacks"
        } else {
            "which sinkcheck does not pass to an external server"
        };
        let message = format!("the program needs {name}, {cause}: use --server local or docker");
        let uses = lacking.iter().filter(|other| other.args[0] == command.args[0]).count();
        Some(LackingCommand { message, is_needed: uses > connections })
    })
}

fn is_lacking(command: &Command, is_simulator: bool) -> bool {
    let Some(error) = command.error() else { return false };
    if is_simulator {
        error.starts_with("ERR unknown command") && !command.is("COMMAND")
    } else {
        command.fate == Fate::Intercepted && error.starts_with("NOPERM")
    }
}

fn is_subcommand(command: &Command) -> bool {
    ["FUNCTION", "SCRIPT", "CONFIG", "CLIENT", "ACL", "MODULE"].iter().any(|name| command.is(name))
}

/// Whether it is pointless to wait for the timeout. One exit may be bad luck with a port.
pub(super) fn cannot_start(recorder: &Recorder, context: &ScenarioContext, began: Instant) -> bool {
    recorder.feed.supervisor.has_forked()
        || recorder.ledger.lock().record.exits().len() >= 2
        || (began.elapsed() > FALLBACK_TIME && lacking_command(context).is_some())
        || (began.elapsed() > FALLBACK_TIME
            && wrong_client::find(&context.servers).is_some_and(|wrong| wrong.is_certain))
}

pub(super) fn no_events(recorder: &Recorder, context: &ScenarioContext, snapshot: &Snapshot) -> Stop {
    const MAX_KEYS: usize = 10;
    let keys = &snapshot.keys;
    let cause = cause(recorder, context, snapshot);
    let mut lines = vec![format!("no event was found in Redis, so nothing can be judged: {cause}")];
    lines.push(if keys.is_empty() { "No key appeared." } else { "These appeared:" }.into());
    lines.extend(keys.iter().take(MAX_KEYS).map(|key| format!("  {}", key.describe())));
    if keys.len() > MAX_KEYS {
        lines.push(format!("  and {} more", keys.len() - MAX_KEYS));
    }
    Stop::Abort(lines.join("\n"))
}

fn cause(recorder: &Recorder, context: &ScenarioContext, snapshot: &Snapshot) -> String {
    let supervisor = &recorder.feed.supervisor;
    let stalled_feed = supervisor.stalled_feed();
    let has_connected = recorder.feed.wire.tap.connections() > 0;
    let record = &recorder.ledger.lock().record;
    let given = record.events.len();
    let waited = format!("within {} s (--timeout sets the limit)", recorder.timeout.as_secs_f64());
    let first_refused = record.events.iter().position(|event| event.answer == Answer::Refused);
    if supervisor.has_forked() {
        "the program forks, and its first process exits; give it the option that keeps it in the foreground".into()
    } else if let Some(wrong) = wrong_client::find(&context.servers).filter(|_| snapshot.keys.is_empty()) {
        wrong.message
    } else if let Some(how) = record.exits().last() {
        format!("the program does not start, or does not keep running: it ended ({how})")
    } else if snapshot.keys.iter().any(|key| key.events().next().is_some()) {
        "the events are not under the profile's key, or the one that --key names".into()
    } else if let Some(flood) = context.log.flood().filter(|_| !has_connected) {
        format!("the program never connected, and {flood}")
    } else if let Some(stall) = stalled_feed {
        stall
    } else if supervisor.input() == Some(InputKind::Unix) && given == 0 {
        format!("the program did not listen on the unix socket {{input}} {waited}")
    } else if supervisor.input() == Some(InputKind::Udp) && given == 0 {
        format!("the program did not listen for UDP on 127.0.0.1:{{input_port}} {waited}")
    } else if supervisor.input().is_some_and(InputKind::is_socket)
        && given > 0
        && supervisor.has_unread()
        && snapshot.keys.is_empty()
    {
        format!("the program listens, but did not read the events from its socket {waited}")
    } else if matches!(supervisor.input(), Some(InputKind::Http | InputKind::Tcp)) && given == 0 {
        format!("the program did not listen on 127.0.0.1:{{input_port}} {waited}")
    } else if supervisor.input() == Some(InputKind::Stdin) && given == 1 && supervisor.has_unread() {
        format!("the program never read its standard input {waited}")
    } else if let Some(words) = first_refused.and_then(|number| record.words.get(&number)) {
        format!("the program {}", excerpt(&redact(words), 300))
    } else if !has_connected {
        format!("the program never connected to the server that it was given {waited}")
    } else if snapshot.keys.is_empty() {
        format!("the program connected and was given {}, but wrote nothing {waited}", count(given, "event", "events"))
    } else if let Some(complaint) = &recorder.observer.finder.last_complaint {
        format!("what the program wrote holds no token, and the decode command failed ({complaint})")
    } else {
        "what the program wrote holds no token. If it compresses or encodes its events, give its profile a decode command".into()
    }
}
