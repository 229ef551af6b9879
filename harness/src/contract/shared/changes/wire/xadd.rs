//! Finding the `XADD`s among the commands that a tap has recorded, each with the state of its connection.

use std::collections::HashMap;
use std::fmt::Display;

use super::arguments::XaddArguments;
use crate::model::error::Stop;
use crate::model::escape::excerpt;
use crate::tap::{Command, Fate, Tap};

/// The `XADD`s from a tick on.
pub(crate) fn xadds_since(commands: &[Command], tick: u64) -> impl Iterator<Item = &Command> {
    let first = commands.partition_point(|command| command.arrived < tick);
    commands[first..].iter().filter(|command| command.is("XADD"))
}

pub(crate) fn count_xadds(tap: &Tap, since: u64) -> usize {
    tap.inspect(|commands| xadds_since(commands, since).count())
}

/// Waits until the tap has seen this many `XADD`s from a tick on.
pub(crate) async fn wait_for_xadds(tap: &Tap, since: u64, count: usize) {
    tap.until(move |commands| xadds_since(commands, since).count() >= count).await;
}

pub(crate) fn is_redirected(xadd: &Command) -> bool {
    xadd.reply.as_ref().is_some_and(|reply| reply.starts_with(b"-MOVED ") || reply.starts_with(b"-ASK "))
}

/// An `XADD`, with the state of its connection when it was sent.
pub(crate) struct Xadd<'a> {
    pub(crate) command: &'a Command,
    pub(crate) arguments: XaddArguments<'a>,
    pub(super) connection: ConnectionState<'a>,
}

impl Xadd<'_> {
    pub(crate) fn key(&self) -> &[u8] {
        argument(self.command, 1)
    }

    /// A failure that quotes this command.
    pub(crate) fn broke(&self, rule: &'static str, what: impl Display) -> Stop {
        Stop::broke(rule, format!("{what}, in: {}", excerpt(&self.command.shown(), 160)))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct ConnectionState<'a> {
    pub(super) user: Option<&'a [u8]>,
    pub(super) name: &'a [u8],
    pub(super) database: u32,
    /// Whether the tap has refused a command of the handshake.
    was_refused: bool,
    /// Whether the tap has refused the command that sets the name.
    pub(super) lost_name: bool,
}

impl<'a> ConnectionState<'a> {
    fn apply(&mut self, command: &'a Command) {
        if command.error().is_some() {
            if command.fate == Fate::Intercepted {
                self.was_refused = true;
                self.lost_name |= command.is("CLIENT SETNAME") || command.is("HELLO");
            }
        } else if command.is("AUTH") {
            self.user = signed_in_as(command);
        } else if command.is("CLIENT SETNAME") {
            self.name = argument(command, 2);
        } else if command.is("SELECT") {
            self.database = String::from_utf8_lossy(argument(command, 1)).parse().unwrap_or(0);
        } else if command.is("RESET") {
            *self = Self::default();
        } else if command.is("HELLO") {
            let options = hello_options(command);
            self.user = options.user.or(self.user);
            self.name = options.name.unwrap_or(self.name);
        }
    }
}

/// The `XADD`s that reached a server or that the tap answered. An `XADD` that came after a cut is left out.
pub(crate) fn read_xadds(commands: &[Command]) -> Vec<Xadd<'_>> {
    let mut connections: HashMap<u64, ConnectionState<'_>> = HashMap::new();
    let mut xadds = Vec::new();
    for command in commands.iter().filter(|command| command.fate != Fate::Withheld) {
        let connection = connections.entry(command.connection).or_default();
        if !command.is("XADD") {
            connection.apply(command);
            continue;
        }
        // An XADD that was pipelined behind a refused handshake, and is refused in turn, has done no harm.
        let is_harmless = connection.was_refused && command.error().is_some();
        if !is_harmless {
            xadds.push(Xadd { command, arguments: XaddArguments::of(command), connection: *connection });
        }
    }
    xadds
}

/// The user that an `AUTH` or a `HELLO` names.
pub(super) fn signed_in_as(command: &Command) -> Option<&[u8]> {
    if command.is("AUTH") {
        Some(if command.args.len() > 2 { &command.args[1] } else { b"default" })
    } else if command.is("HELLO") {
        hello_options(command).user
    } else {
        None
    }
}

#[derive(Default)]
struct HelloOptions<'a> {
    user: Option<&'a [u8]>,
    name: Option<&'a [u8]>,
}

fn hello_options(hello: &Command) -> HelloOptions<'_> {
    let mut options = HelloOptions::default();
    let mut at = 2;
    while let Some(value) = hello.args.get(at + 1) {
        if hello.arg_is(at, "AUTH") {
            options.user = Some(value);
            at += 3;
        } else {
            options.name = Some(value);
            at += 2;
        }
    }
    options
}

/// Empty if the command is shorter.
fn argument(command: &Command, position: usize) -> &[u8] {
    command.args.get(position).map_or(&[], |argument| argument)
}
