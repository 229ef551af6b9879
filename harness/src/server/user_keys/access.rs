//! Which keys a command writes.

use bytes::Bytes;
use redis::cmd;

use super::connection::Asker;
use crate::server::CommandTable;

/// What one command does to keys.
pub(super) struct Access {
    pub(super) is_write: bool,
    pub(super) keys: Vec<Bytes>,
}

impl Access {
    /// Where the server does not say, every argument counts as a key that is written.
    pub(super) async fn of(args: &[Bytes], table: &CommandTable, asker: &mut Asker) -> Self {
        let Some(description) = table.find(args) else { return Self { is_write: true, keys: args[1..].to_vec() } };
        let is_write = description.is_write;
        if !is_write || !description.has_movable_keys {
            return Self { is_write, keys: description.keys(args) };
        }
        let mut question = cmd("COMMAND");
        question.arg("GETKEYS").arg(Vec::from_iter(args.iter().map(|arg| &arg[..])));
        let keys = match asker.ask::<Vec<Vec<u8>>>(0, &question).await {
            Ok(keys) => keys.into_iter().map(Bytes::from).collect(),
            Err(_) => args[1..].to_vec(),
        };
        Self { is_write, keys }
    }
}
