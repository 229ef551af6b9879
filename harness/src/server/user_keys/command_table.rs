//! Which commands write, and which of their arguments are keys, as the server's `COMMAND` says. So a command of a
//! module or of a later release needs no list here.

use std::collections::HashMap;

use bytes::Bytes;
use redis::{FromRedisValue, Value, cmd};

use super::connection::Asker;

/// What one command does to keys.
pub(super) struct Access {
    pub(super) is_write: bool,
    pub(super) keys: Vec<Bytes>,
}

struct Description {
    is_write: bool,
    /// Whether the places of the keys depend on the other arguments.
    has_movable_keys: bool,
    first_key: usize,
    /// A negative place counts from the end.
    last_key: isize,
    step: usize,
}

/// By name in lower case. The name of a subcommand has the form `xgroup|create`.
pub(super) struct CommandTable(HashMap<Vec<u8>, Description>);

impl CommandTable {
    pub(super) fn read(reply: &Value) -> Self {
        let mut table = Self(HashMap::new());
        table.add_all(reply);
        table
    }

    fn add_all(&mut self, commands: &Value) {
        for command in commands.as_sequence().unwrap_or_default() {
            self.add(command.as_sequence().unwrap_or_default());
        }
    }

    fn add(&mut self, parts: &[Value]) -> Option<()> {
        let name: String = part(parts, 0)?;
        let flags: Vec<String> = part(parts, 2)?;
        let description = Description {
            is_write: flags.iter().any(|flag| flag == "write"),
            has_movable_keys: flags.iter().any(|flag| flag == "movablekeys"),
            first_key: part(parts, 3)?,
            last_key: part(parts, 4)?,
            step: part(parts, 5)?,
        };
        self.0.insert(name.to_lowercase().into_bytes(), description);
        self.add_all(parts.get(9)?);
        Some(())
    }

    fn find(&self, args: &[Bytes]) -> Option<&Description> {
        let name = args[0].to_ascii_lowercase();
        let full_name = args.get(1).map(|word| [&name[..], b"|", &word.to_ascii_lowercase()].concat());
        full_name.and_then(|full_name| self.0.get(&full_name)).or_else(|| self.0.get(&name))
    }

    /// Where the server does not say, every argument counts as a key that is written.
    pub(super) async fn access(&self, args: &[Bytes], asker: &mut Asker) -> Access {
        let Some(description) = self.find(args) else { return Access { is_write: true, keys: args[1..].to_vec() } };
        let is_write = description.is_write;
        if is_write && description.has_movable_keys {
            let mut question = cmd("COMMAND");
            question.arg("GETKEYS").arg(Vec::from_iter(args.iter().map(|arg| &arg[..])));
            let keys = match asker.ask::<Vec<Vec<u8>>>(0, &question).await {
                Ok(keys) => keys.into_iter().map(Bytes::from).collect(),
                Err(_) => args[1..].to_vec(),
            };
            return Access { is_write, keys };
        }
        if description.first_key == 0 {
            return Access { is_write, keys: Vec::new() };
        }
        let last = usize::try_from(description.last_key);
        let last = last.unwrap_or(args.len().saturating_add_signed(description.last_key));
        let keys = args.iter().take(last + 1).skip(description.first_key).step_by(description.step.max(1));
        Access { is_write, keys: keys.cloned().collect() }
    }
}

fn part<T: FromRedisValue>(parts: &[Value], position: usize) -> Option<T> {
    T::from_redis_value_ref(parts.get(position)?).ok()
}
