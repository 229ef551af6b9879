//! Finds the command that a request names, and decides whether it runs, is queued or is refused.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use super::{Call, Command};
use crate::sim::acl::Denied;
use crate::sim::arguments::{Words, shortened};
use crate::sim::client::ClientId;
use crate::sim::machine::Machine;
use crate::sim::reply::{Error, Outcome, Reply};

const USE_UPSTREAM: &str =
    "-- the simulator has streams, lists and pub/sub. For other commands, run sinkcheck serve --upstream URL";

/// By first word: one command, or all of its subcommands.
static FAMILIES: LazyLock<HashMap<&[u8], Vec<&Command>>> = LazyLock::new(|| {
    let mut families = HashMap::<_, Vec<_>>::new();
    for command in super::all() {
        let first = command.name.split_once('|').map_or(command.name, |(first, _)| first);
        families.entry(first.as_bytes()).or_default().push(command);
    }
    families
});

pub(in crate::sim) fn dispatch(machine: &mut Machine, id: ClientId, words: Words, now: Duration) -> Reply {
    let mut call = Call::new(machine, id, now);
    call.client().active_at = now;
    let command = match find(words) {
        Ok(found) => found,
        Err(error) => {
            // A web page can make a browser send this, followed by lines that would run as commands.
            if [b"post".as_slice(), b"host:"].iter().any(|word| words[0].eq_ignore_ascii_case(word)) {
                call.machine.kill(id);
                return Reply::Several(Vec::new());
            }
            let is_served = call.machine.interceptor.is_some() && error.reason().starts_with(b"unknown command");
            return refuse(&mut call, None, if is_served { error.followed_by(USE_UPSTREAM) } else { error });
        }
    };
    call.client().last_command = Some(command);
    if let Err(error) = check_command(&mut call, command, words) {
        return refuse(&mut call, Some(command), error);
    }
    match &mut call.client().transaction {
        Some(transaction) if !matches!(command.name, "exec" | "discard" | "multi" | "quit" | "reset") => {
            transaction.queue(command, words);
            Reply::Status("QUEUED")
        }
        _ => run(&mut call, command, words).unwrap_or_else(Reply::Error),
    }
}

pub(super) fn run(call: &mut Call, command: &Command, words: Words) -> Outcome {
    call.machine.commands_processed += 1;
    let (name, arguments) = command.split(words);
    (command.run)(&mut Call { machine: call.machine, name, ..*call }, arguments)
}

fn find(words: Words) -> Result<&'static Command, Error> {
    let mut buffer = [0; 24];
    let family = buffer.get_mut(..words[0].len()).and_then(|name| {
        name.copy_from_slice(words[0]);
        name.make_ascii_lowercase();
        FAMILIES.get(&*name)
    });
    let family = family.ok_or_else(|| unknown(words))?;
    let Some((name, _)) = family[0].name.split_once('|') else { return Ok(family[0]) };
    let second = words.get(1).ok_or_else(|| Error::arity(name))?;
    let found = family.iter().find(|command| second.eq_ignore_ascii_case(&command.name.as_bytes()[name.len() + 1..]));
    found.copied().ok_or_else(|| {
        Error::quoting(
            "ERR unknown subcommand '{}'. Try {} HELP.",
            &[shortened(second), name.to_uppercase().as_bytes()],
        )
    })
}

fn unknown(words: Words) -> Error {
    let mut shown = Vec::new();
    for word in &words[1..] {
        let Some(room @ 1..) = 128_usize.checked_sub(shown.len()) else { break };
        shown.push(b'\'');
        shown.extend(word.iter().take_while(|&&byte| byte != 0).take(room));
        shown.extend_from_slice(b"' ");
    }
    Error::quoting("ERR unknown command '{}', with args beginning with: {}", &[shortened(words[0]), &shown])
}

fn check_command(call: &mut Call, command: &Command, words: Words) -> Result<(), Error> {
    let least = command.arity.unsigned_abs();
    if words.len() < least || (command.arity > 0 && words.len() > least) {
        return Err(Error::arity(command.name));
    }
    if call.machine.must_sign_in(call.id) && !command.allowed_without_auth() {
        return Err(Error::new("NOAUTH Authentication required."));
    }
    check_permissions(call, command, words).map_err(Denied::into_error)?;
    let allowed_for_subscribers =
        || command.name.ends_with("subscribe") || matches!(command.name, "ping" | "quit" | "reset");
    if call.client().in_subscriber_mode() && !allowed_for_subscribers() {
        return Err(Error::new(format!(
            "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this \
             context",
            command.name
        )));
    }
    Ok(())
}

pub(super) fn check_permissions(call: &Call, command: &Command, words: Words) -> Result<(), Denied> {
    let user = call.machine.users.0.get(&call.machine.clients[&call.id].user);
    // A user who deletes itself in a transaction may finish that.
    user.map_or(Ok(()), |user| user.check(command, command.split(words).1))
}

/// A command that is refused before it runs makes the open transaction fail at `EXEC`.
fn refuse(call: &mut Call, command: Option<&Command>, error: Error) -> Reply {
    let is_exec = command.is_some_and(|command| command.name == "exec");
    call.client().fail_transaction(is_exec);
    if is_exec {
        return Reply::Error(Error::quoting("EXECABORT Transaction discarded because of: {}", &[error.reason()]));
    }
    Reply::Error(error)
}
