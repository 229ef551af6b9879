//! A quick look at a cdc entry, which does not decode it. Most entries equal their partner byte for byte, and need no more.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use sinkcheck_reference::cdc::Decoder;
use sinkcheck_reference::json::Tape;

use crate::tools::streams::Fields;

#[derive(Default)]
pub(super) struct Skim<'a> {
    pub(super) entity: Cow<'a, [u8]>,
    /// A hash of its bytes, except for `ts_ms` and the before image.
    pub(super) content: u64,
    /// A hash of the before image, or zero if there is none.
    pub(super) before: u64,
    is_insert: bool,
    is_delete: bool,
    pub(super) is_marker: bool,
    has_transaction: bool,
    has_time: bool,
    has_keys: bool,
}

impl<'a> Skim<'a> {
    /// None if the entry does not have the decoder's layout.
    pub(super) fn of(fields: &Fields<'a>, decoder: &Decoder, tape: &mut Tape) -> Option<Self> {
        let (is_json, name) = decoder.layout();
        if is_json { Self::of_json(fields, name, tape) } else { Self::of_flat(fields, name) }
    }

    fn of_flat(fields: &Fields<'a>, prefix: &str) -> Option<Self> {
        let mut skim = Self::default();
        let mut content = FixedState::default().build_hasher();
        let mut entity = None;
        let mut op = None;
        let mut has_clock = false;
        for &(field, value) in fields {
            match field.strip_prefix(prefix.as_bytes()) {
                Some(b"ts_ms") if !has_clock => {
                    has_clock = true;
                    continue;
                }
                Some(b"before") if skim.before == 0 && value.starts_with(b"{") => {
                    skim.before = FixedState::default().hash_one(value);
                    continue;
                }
                Some(b"entity") => entity = entity.or(Some(value)),
                Some(b"op") => op = op.or(Some(value)),
                Some(name) => skim.note(name),
                None => {}
            }
            content.write_u64((field.len() as u64) << 32 | value.len() as u64);
            content.write(field);
            content.write(value);
        }
        skim.entity = entity.filter(|_| has_clock)?.into();
        skim.set_op(op.unwrap_or_default());
        skim.content = content.finish();
        Some(skim)
    }

    fn of_json(fields: &Fields<'a>, name: &str, tape: &mut Tape) -> Option<Self> {
        let &[(field, text)] = fields else { return None };
        let text = str::from_utf8(text).ok().filter(|_| field == name.as_bytes())?;
        let mut skim = Self::default();
        let mut content = FixedState::default().build_hasher();
        let mut entity = None;
        content.write(field);
        for (member, value) in tape.read(text).ok()?.members() {
            match &*member.text() {
                "ts_ms" => continue,
                "before" if value.raw() == "null" => continue,
                "before" => {
                    skim.before = FixedState::default().hash_one(value.raw());
                    continue;
                }
                "entity" => entity = entity.or(Some(value.text())),
                "op" => skim.set_op(value.text().as_bytes()),
                name if !matches!(value.raw(), "null" | "{}") => skim.note(name.as_bytes()),
                _ => {}
            }
            content.write(&text.as_bytes()[member.start()..value.end()]);
        }
        skim.entity = match entity? {
            Cow::Borrowed(name) => name.as_bytes().into(),
            Cow::Owned(name) => name.into_bytes().into(),
        };
        skim.content = content.finish();
        Some(skim)
    }

    fn set_op(&mut self, op: &[u8]) {
        self.is_insert = op == b"insert";
        self.is_delete = op == b"delete";
        self.is_marker = op == b"truncate";
    }

    fn note(&mut self, metadata: &[u8]) {
        match metadata {
            b"transaction" => self.has_transaction = true,
            b"source_ts_ms" => self.has_time = true,
            b"keys" => self.has_keys = true,
            _ => {}
        }
    }
}

/// Whether some entries have a part, and whether some lack it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Presence {
    pub(super) some_have: bool,
    pub(super) some_lack: bool,
}

impl Presence {
    fn add(&mut self, has: bool) {
        self.some_have |= has;
        self.some_lack |= !has;
    }
}

/// Which of the optional parts the entries of one entity show.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shown {
    /// Of inserts and updates.
    pub(super) transaction: Presence,
    pub(super) time: Presence,
    /// Of deletes, which may leave both out (O-20).
    pub(super) delete_transaction: Presence,
    pub(super) delete_time: Presence,
    pub(super) before: Presence,
    pub(super) keys: Presence,
}

impl Shown {
    pub(super) fn add(&mut self, skim: &Skim<'_>) {
        if skim.is_marker {
            return;
        }
        if skim.is_delete {
            self.delete_transaction.add(skim.has_transaction);
            self.delete_time.add(skim.has_time);
        } else {
            self.transaction.add(skim.has_transaction);
            self.time.add(skim.has_time);
        }
        if !skim.is_insert {
            self.before.add(skim.before != 0);
        }
        self.keys.add(skim.has_keys);
    }
}
