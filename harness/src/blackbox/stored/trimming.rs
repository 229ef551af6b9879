//! Which keys the program caps, so that their oldest events go away by design.

use std::collections::BTreeSet;

use memchr::memmem;

use super::Key;
use crate::tap::Command;

#[derive(Clone, Default)]
pub(crate) struct Trimming {
    keys: BTreeSet<Vec<u8>>,
    /// A script has a command that trims. Which key it trims cannot be told.
    by_script: bool,
}

impl Trimming {
    pub(crate) fn observe(&mut self, command: &Command) {
        let [name, key, rest @ ..] = &command.args[..] else { return };
        match &name.to_ascii_uppercase()[..] {
            b"LTRIM" | b"XTRIM" | b"ZREMRANGEBYRANK" | b"ZREMRANGEBYSCORE" => {
                self.keys.insert(key.to_vec());
            }
            b"XADD" if (2..4).any(|at| command.arg_is(at, "MAXLEN") || command.arg_is(at, "MINID")) => {
                self.keys.insert(key.to_vec());
            }
            b"EVAL" if !self.by_script => self.by_script = can_trim(key),
            b"SCRIPT" | b"FUNCTION" => self.by_script |= rest.iter().any(|source| can_trim(source)),
            _ => {}
        }
    }

    pub(super) fn covers(&self, key: &Key) -> bool {
        key.is_queue() && (self.by_script || self.keys.contains(&key.name))
    }
}

fn can_trim(script: &[u8]) -> bool {
    let script = script.to_ascii_uppercase();
    ["LTRIM", "XTRIM", "MAXLEN", "MINID", "ZREMRANGE"]
        .iter()
        .any(|word| memmem::find(&script, word.as_bytes()).is_some())
}
