//! Checks that hold for any format: which streams there are, and which commands the sink has sent.

use super::arguments::old_entry;
use crate::contract::Problem;
use crate::contract::shared::changes::{Action, CommandCheck, StreamCheck, Trim};
use crate::contract::vocabulary::{Args, Definition, then};

#[rustfmt::skip]
pub(crate) fn streams<C>() -> Vec<Definition<Action<C>>> {
    vec![
        then("the only stream(s) is/are {strings}", "No other key was made.",
            |args| in_streams(StreamCheck::OnlyStreams(args.strings()?))),
        then("nothing is appended", "To any stream.",
            |_| in_streams(StreamCheck::NothingAppended)),
        then("the stream {string} has {int} entry/entries", "Old entries are not counted.",
            |args| in_streams(StreamCheck::Length { stream: args.string()?, count: args.int()? })),
    ]
}

#[rustfmt::skip]
pub(crate) fn old_entries<C>() -> Vec<Definition<Action<C>>> {
    vec![
        then("the stream {string} keeps the old entry {string}", "The entry is found by its id.",
            |args| in_streams(StreamCheck::OldEntry { entry: old_entry(args)?, is_kept: true })),
        then("the stream {string} has lost the old entry {string}", "The entry is found by its id.",
            |args| in_streams(StreamCheck::OldEntry { entry: old_entry(args)?, is_kept: false })),
    ]
}

#[rustfmt::skip]
pub(crate) fn commands<C>() -> Vec<Definition<Action<C>>> {
    vec![
        then("no XADD carries a trim clause", "Checked on the commands that the tap recorded.",
            |_| on_wire(CommandCheck::Trim(None))),
        then("every XADD carries MAXLEN {word} {int}", "The operator is ~, or = for exact trimming, which a sink may leave out.",
            |args| trim(args, false)),
        then("every XADD carries MINID {word} for {int} second(s) before its write", "Or 0-0, if that is before 1970.",
            |args| trim(args, true)),
        then("the sink has sent PING", "On any connection.",
            |_| on_wire(CommandCheck::Pinged)),
        then("no username or password is sent", "By AUTH or HELLO.",
            |_| on_wire(CommandCheck::NoCredentials)),
        then("every XADD comes from the user {string}", "By AUTH or HELLO on its connection.",
            |args| on_wire(CommandCheck::User(args.string()?))),
        then("every XADD comes from a connection named {string}", "By CLIENT SETNAME or HELLO.",
            |args| on_wire(CommandCheck::Name(Some(args.string()?)))),
        then("every XADD comes from a connection with no name", "Other connections are not judged.",
            |_| on_wire(CommandCheck::Name(None))),
        then("every XADD goes to database {int}", "By SELECT on its connection.",
            |args| on_wire(CommandCheck::Database(args.int()?))),
    ]
}

fn in_streams<C>(check: StreamCheck) -> Result<Action<C>, Problem> {
    Ok(Action::CheckStreams(check))
}

fn on_wire<C>(check: CommandCheck) -> Result<Action<C>, Problem> {
    Ok(Action::CheckCommands(check))
}

fn trim<C>(args: &mut Args<'_>, by_age: bool) -> Result<Action<C>, Problem> {
    let approximate = match args.raw() {
        "~" => true,
        "=" => false,
        _ => return Err("the operator is ~ or =".into()),
    };
    on_wire(CommandCheck::Trim(Some(Trim { by_age, approximate, number: args.int()? })))
}
