//! What a server's `COMMAND` says of its commands. So a command of a module or of a later release needs no list here.

use std::collections::HashMap;

use bytes::Bytes;
use redis::{FromRedisValue, Value};

/// The positions of the parts of one command's description.
const NAME: usize = 0;
const FLAGS: usize = 2;
const FIRST_KEY: usize = 3;
const LAST_KEY: usize = 4;
const KEY_STEP: usize = 5;
const CATEGORIES: usize = 6;
const SUBCOMMANDS: usize = 9;

pub(crate) struct Description {
    pub(crate) is_write: bool,
    /// Whether it belongs to scripting or to pub/sub. Such a command can carry data without being a write.
    pub(crate) is_script_or_message: bool,
    /// Whether the places of the keys depend on the other arguments.
    pub(super) has_movable_keys: bool,
    first_key: usize,
    /// A negative place counts from the end.
    last_key: isize,
    step: usize,
}

impl Description {
    /// The arguments that are keys, unless the keys are movable.
    pub(super) fn keys(&self, args: &[Bytes]) -> Vec<Bytes> {
        if self.first_key == 0 {
            return Vec::new();
        }
        let last = usize::try_from(self.last_key).unwrap_or(args.len().saturating_add_signed(self.last_key));
        args.iter().take(last + 1).skip(self.first_key).step_by(self.step.max(1)).cloned().collect()
    }
}

/// By name in lower case. The name of a subcommand has the form `xgroup|create`.
#[derive(Default)]
pub(crate) struct CommandTable(HashMap<Vec<u8>, Description>);

impl CommandTable {
    /// `reply` is that of `COMMAND` or `COMMAND INFO`.
    pub(crate) fn read(reply: &Value) -> Self {
        let mut table = Self::default();
        table.add_all(reply);
        table
    }

    fn add_all(&mut self, commands: &Value) {
        for command in commands.as_sequence().unwrap_or_default() {
            self.add(command.as_sequence().unwrap_or_default());
        }
    }

    fn add(&mut self, parts: &[Value]) -> Option<()> {
        let name: String = part(parts, NAME)?;
        let flags: Vec<String> = part(parts, FLAGS)?;
        let categories: Vec<String> = part(parts, CATEGORIES).unwrap_or_default();
        let description = Description {
            is_write: flags.iter().any(|flag| flag == "write"),
            is_script_or_message: categories.iter().any(|category| category == "@scripting" || category == "@pubsub"),
            has_movable_keys: flags.iter().any(|flag| flag == "movablekeys"),
            first_key: part(parts, FIRST_KEY)?,
            last_key: part(parts, LAST_KEY)?,
            step: part(parts, KEY_STEP)?,
        };
        self.0.insert(name.to_lowercase().into_bytes(), description);
        self.add_all(parts.get(SUBCOMMANDS)?);
        Some(())
    }

    /// The description of the subcommand, if the second argument names one, and otherwise of the command.
    pub(crate) fn find(&self, args: &[Bytes]) -> Option<&Description> {
        let name = args[0].to_ascii_lowercase();
        let full_name = args.get(1).map(|word| [&name[..], b"|", &word.to_ascii_lowercase()].concat());
        full_name.and_then(|full_name| self.0.get(&full_name)).or_else(|| self.0.get(&name))
    }
}

fn part<T: FromRedisValue>(parts: &[Value], position: usize) -> Option<T> {
    T::from_redis_value_ref(parts.get(position)?).ok()
}
