//! Reading the lines of `MONITOR`: the keys that the run wrote, and those that another client wrote.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;

use super::access::Access;
use super::connection::Sender;
use super::{Key, fingerprint};
use crate::server::commands::{SCRIPTS, is_one_of};

/// One command that the server ran.
pub(super) struct Line {
    database: u32,
    /// An address, or `lua` inside a script.
    pub(super) client: String,
    /// Never empty.
    pub(super) args: Vec<Bytes>,
}

impl Line {
    /// Reads `1339518083.107412 [0 127.0.0.1:60866] "set" "a" "b\n"`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (_time, rest) = text.split_once(" [")?;
        let (database, rest) = rest.split_once(' ')?;
        let (client, rest) = rest.split_once("] \"")?;
        let mut bytes = rest.bytes();
        let mut args = vec![read_argument(&mut bytes)?];
        while bytes.any(|byte| byte == b'"') {
            args.push(read_argument(&mut bytes)?);
        }
        Some(Self { database: database.parse().ok()?, client: client.to_owned(), args })
    }
}

/// Reads up to the closing quote.
fn read_argument(bytes: &mut std::str::Bytes<'_>) -> Option<Bytes> {
    let mut argument = Vec::new();
    loop {
        let byte = match bytes.next()? {
            b'"' => return Some(argument.into()),
            b'\\' => match bytes.next()? {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'a' => 7,
                b'b' => 8,
                b'x' => u8::from_str_radix(str::from_utf8(&[bytes.next()?, bytes.next()?]).ok()?, 16).ok()?,
                other => other,
            },
            other => other,
        };
        argument.push(byte);
    }
}

/// The script whose commands are being listed.
struct Script {
    is_ours: bool,
    /// Whether it has used a key of another client, so that it may store that client's data anywhere.
    has_foreign_data: bool,
}

#[derive(Default)]
pub(super) struct Writers {
    /// Why commands may have been missed. From then on, [`Writers::is_ours`] is never true.
    pub(super) gap: Option<String>,
    /// The first key that another client wrote to. It is empty after a flush.
    pub(super) first_foreign: Option<Key>,
    addresses: HashMap<String, Sender>,
    /// The fingerprints of the commands that the tap has passed on, with how many of each have not run yet.
    expected: HashMap<u64, usize>,
    script: Option<Script>,
    ours: HashSet<Key>,
    foreign: HashSet<Key>,
}

impl Writers {
    /// Whether the run has written this key, and nobody else has.
    pub(super) fn is_ours(&self, key: &Key) -> bool {
        self.gap.is_none() && self.ours.contains(key) && !self.is_foreign(key)
    }

    /// Whether this key may hold what another client wrote.
    pub(super) fn is_foreign(&self, key: &Key) -> bool {
        self.foreign.contains(key)
    }

    /// Call this when the run's keys have been removed.
    pub(super) fn forget_ours(&mut self) {
        self.ours.clear();
        self.expected.clear();
    }

    pub(super) fn introduce(&mut self, address: &str, sender: Sender) -> Result<(), String> {
        if address.starts_with("unix:") {
            return Err("the server is behind a Unix socket, where all clients have one address".into());
        }
        self.addresses.insert(address.to_owned(), sender);
        Ok(())
    }

    /// Notes a command of the subject, before the server gets it.
    pub(super) fn expect(&mut self, args: &[Bytes]) {
        *self.expected.entry(fingerprint(args)).or_default() += 1;
    }

    fn is_from_run(&mut self, line: &Line) -> bool {
        match self.addresses.get(&line.client) {
            None => false,
            Some(Sender::Harness) => true,
            // A subject closes many connections, and another client may then get the same port.
            Some(Sender::Subject) => {
                let command = fingerprint(&line.args);
                let Some(count) = self.expected.remove(&command) else { return false };
                if count > 1 {
                    self.expected.insert(command, count - 1);
                }
                true
            }
        }
    }

    /// An error means that later lines prove nothing.
    pub(super) fn note(&mut self, line: &Line, access: Access) -> Result<(), String> {
        let keys: Vec<_> = access.keys.into_iter().map(|name| Key { database: line.database, name }).collect();
        let mut has_foreign_data = keys.iter().any(|key| self.is_foreign(key));
        let is_ours;
        if line.client == "lua" {
            let script = self.script.as_mut().ok_or("it lists a script's commands before the script")?;
            script.has_foreign_data |= has_foreign_data;
            has_foreign_data = script.has_foreign_data;
            is_ours = script.is_ours;
        } else {
            is_ours = self.is_from_run(line);
            self.script = is_one_of(&line.args, SCRIPTS).then_some(Script { is_ours, has_foreign_data: false });
        }
        if !access.is_write {
            return Ok(());
        }
        if !is_ours {
            return self.note_foreign(line, keys);
        }
        if !has_foreign_data {
            self.ours.extend(keys);
        } else if let [source, target] = &keys[..]
            && is_one_of(&line.args, &["RENAME"])
        {
            self.foreign.remove(source);
            self.foreign.insert(target.clone());
        } else {
            self.foreign.extend(keys);
        }
        Ok(())
    }

    fn note_foreign(&mut self, line: &Line, keys: Vec<Key>) -> Result<(), String> {
        if !keys.is_empty() || is_one_of(&line.args, &["FLUSHALL", "FLUSHDB", "SWAPDB"]) {
            let whole_database = Key { database: line.database, name: Bytes::new() };
            self.first_foreign.get_or_insert(keys.first().cloned().unwrap_or(whole_database));
        }
        self.foreign.extend(keys);
        let is_copy_to_database = is_one_of(&line.args, &["COPY"]) && line.args.len() > 4;
        if is_copy_to_database || is_one_of(&line.args, &["MOVE", "SWAPDB"]) {
            return Err("another client has moved keys between databases".into());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUBJECT: &str = "[::1]:5000";

    fn key(name: &'static str) -> Key {
        Key { database: 0, name: name.into() }
    }

    /// Notes a command whose keys follow its name. Only `EVAL` and `GET` do not write.
    fn note(writers: &mut Writers, client: &str, words: &str, is_expected: bool) {
        let quoted: Vec<_> = words.split(' ').map(|word| format!("\"{word}\"")).collect();
        let line = Line::parse(&format!("1.5 [0 {client}] {}", quoted.join(" "))).unwrap();
        if is_expected {
            writers.expect(&line.args);
        }
        let access = Access { is_write: !is_one_of(&line.args, &["EVAL", "GET"]), keys: line.args[1..].to_vec() };
        writers.note(&line, access).unwrap();
    }

    fn writers() -> Writers {
        let mut writers = Writers::default();
        writers.introduce(SUBJECT, Sender::Subject).unwrap();
        writers
    }

    #[test]
    fn a_line_gives_the_bytes_that_were_sent() {
        let line = Line::parse(r#"1.5 [3 lua] "set" "" "a] \"b\" \\\xff\n""#).unwrap();
        assert_eq!((line.database, line.client.as_str()), (3, "lua"));
        assert_eq!(line.args, [&b"set"[..], b"", b"a] \"b\" \\\xff\n"]);
    }

    #[test]
    fn another_client_on_a_port_that_the_subject_had_is_foreign() {
        let mut writers = writers();
        note(&mut writers, SUBJECT, "INCR a", true);
        assert!(writers.is_ours(&key("a")));
        note(&mut writers, SUBJECT, "INCR a", false);
        assert!(!writers.is_ours(&key("a")));
    }

    #[test]
    fn foreign_data_is_followed_through_our_renames_and_scripts() {
        let mut writers = writers();
        note(&mut writers, "127.0.0.1:6000", "INCR a", false);
        note(&mut writers, SUBJECT, "RENAME a b", true);
        note(&mut writers, SUBJECT, "EVAL", true);
        for command in ["INCR a", "GET b", "INCR c"] {
            note(&mut writers, "lua", command, false);
        }
        assert!(writers.is_ours(&key("a")));
        assert!(writers.is_foreign(&key("b")) && writers.is_foreign(&key("c")));
    }
}
