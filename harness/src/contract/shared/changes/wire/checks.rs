//! The steps that check the sink's commands.

use super::trim::check_trim;
use super::xadd::{Xadd, read_xadds, signed_in_as};
use crate::contract::shared::changes::{CommandCheck, History, Setup};
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::tap::Command;

pub(crate) fn check_commands(check: &CommandCheck, commands: &[Command], history: &History) -> Result<(), Stop> {
    match check {
        CommandCheck::Trim(trim) => each_xadd(commands, |xadd| check_trim(xadd, *trim, history)),
        CommandCheck::Database(index) => each_xadd(commands, |xadd| check_database(xadd, *index)),
        CommandCheck::User(user) => each_xadd(commands, |xadd| check_user(xadd, user, commands, history.setup())),
        CommandCheck::Name(name) => each_xadd(commands, |xadd| check_name(xadd, name.as_deref().unwrap_or_default())),
        CommandCheck::Pinged if commands.iter().any(|command| command.is("PING")) => Ok(()),
        CommandCheck::Pinged => Err(Stop::broke("CONN-1", "the sink has not sent PING")),
        CommandCheck::NoCredentials => match commands.iter().find(|command| signed_in_as(command).is_some()) {
            Some(command) => Err(Stop::broke("CONN-3", format!("the sink sent {}", command.shown()))),
            None => Ok(()),
        },
    }
}

fn each_xadd(commands: &[Command], check: impl Fn(&Xadd<'_>) -> Result<(), Stop>) -> Result<(), Stop> {
    let xadds = read_xadds(commands);
    if xadds.is_empty() {
        return Err(Stop::broke("OP-1", "the sink sent no XADD"));
    }
    xadds.iter().try_for_each(check)
}

pub(crate) fn check_database(xadd: &Xadd<'_>, wanted: u32) -> Result<(), Stop> {
    let found = xadd.connection.database;
    if found != wanted {
        return Err(xadd.broke("CONN-4", format!("the connection is in database {found}, not {wanted}")));
    }
    Ok(())
}

fn check_user(xadd: &Xadd<'_>, wanted: &str, commands: &[Command], setup: &Setup) -> Result<(), Stop> {
    let message = match xadd.connection.user {
        Some(found) if found == wanted.as_bytes() => return Ok(()),
        Some(found) => format!("the connection is authenticated as {}, not {}", quote(found), quote(wanted)),
        None => format!("the connection is not authenticated as {}", quote(wanted)),
    };
    let has_forgotten = setup.cluster.is_none() && has_signed_in_before(commands, wanted, xadd);
    Err(xadd.broke(if has_forgotten { "CONN-4" } else { "CONN-2" }, message))
}

/// Whether the sink signed in as this user on a connection before that of the `XADD`.
fn has_signed_in_before(commands: &[Command], user: &str, xadd: &Xadd<'_>) -> bool {
    let earlier = commands.iter().take_while(|command| command.connection != xadd.command.connection);
    earlier.filter(|command| command.succeeded()).any(|command| signed_in_as(command) == Some(user.as_bytes()))
}

/// An empty name is no name.
fn check_name(xadd: &Xadd<'_>, wanted: &str) -> Result<(), Stop> {
    let found = xadd.connection.name;
    // A sink may go on without a name when the server refuses it (CONN-9).
    if found == wanted.as_bytes() || (found.is_empty() && xadd.connection.lost_name) {
        return Ok(());
    }
    let message = if found.is_empty() {
        format!("the connection has no name, but should be named {}", quote(wanted))
    } else if wanted.is_empty() {
        format!("the connection is named {}, but should have no name", quote(found))
    } else {
        format!("the connection is named {}, not {}", quote(found), quote(wanted))
    };
    Err(xadd.broke("CONN-5", message))
}
