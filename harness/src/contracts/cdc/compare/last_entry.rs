//! The steps about the last entry.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sinkcheck_reference::cdc::Value;

use super::entry::EntryChecker;
use super::key_order::is_same_but_for_key_order;
use super::mismatch::Field;
use super::streams::{Streams, Unmet, same_names};
use crate::contract::shared::changes::History;
use crate::contracts::cdc::golden::{Expected, Reading};
use crate::contracts::cdc::scenario::{EntryCheck, Focus};
use crate::model::error::Stop;

/// The entry of the last change that a successful write should have appended.
pub(crate) struct LastEntry<'a> {
    checker: EntryChecker<'a>,
    fields: &'a [Field],
    strict: bool,
}

impl<'a> LastEntry<'a> {
    pub(crate) fn find(
        streams: &'a Streams,
        history: &'a History,
        focus: &'a Focus,
        strict: bool,
    ) -> Result<Self, Stop> {
        for (write, result) in history.writes().iter().zip(history.results()).rev() {
            if result.succeeded
                && let Some(position) = write.changes.iter().rposition(|sent| history.setup().appends(sent))
                && let Some(checker) = EntryChecker::new(history, focus, write.first_number + position, strict)
            {
                let Some(entry) = streams.entries(&write.stream).last() else {
                    return Err(streams.missing(write.stream.as_bytes(), history.plan()));
                };
                return Ok(Self { checker, fields: &entry.fields, strict });
            }
        }
        Err(Stop::error("no write of this scenario has appended an entry yet"))
    }

    pub(crate) fn check(&self, check: &EntryCheck) -> Result<(), Stop> {
        let setup = self.checker.origin().setup;
        match check {
            EntryCheck::Field { name, expected } => self.checker.check_field(name, expected, self.fields),
            EntryCheck::Member { path, expected } => self.checker.check_member(path, expected, self.fields),
            EntryCheck::MemberOfField { field, path, expected } => {
                self.checker.check_member_of(field, path, expected, self.fields)
            }
            EntryCheck::Metadata { name, expected } if setup.is_json() => {
                let expected = expected.clone().into_json(matches!(*name, "op" | "entity" | "key" | "transaction"));
                self.checker.check_member(name, &expected, self.fields)
            }
            EntryCheck::Metadata { name, expected } => {
                self.checker.check_field(&[setup.metadata_prefix(), name].concat(), expected, self.fields)
            }
            EntryCheck::WholeValue => self.check_whole_value(),
        }
    }

    pub(crate) fn check_field_names(&self, names: &[String]) -> Result<(), Unmet> {
        let wanted = Vec::from_iter(names.iter().map(String::as_bytes));
        let found = Vec::from_iter(self.fields.iter().map(|(name, _)| &name[..]));
        if !self.strict && is_same_but_for_key_order(self.checker.origin(), &wanted, &found) {
            return Ok(());
        }
        same_names("the last entry", "field", &wanted, &found)
    }

    fn check_whole_value(&self) -> Result<(), Stop> {
        let origin = self.checker.origin();
        let text = match origin.sent.row().iter().find(|column| column.name == "v").map(|column| &column.value) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::ByteArray(bytes)) if origin.setup.is("binaryEncoding", "BASE64") => STANDARD.encode(bytes),
            Some(Value::ByteArray(bytes)) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
            _ => return Err(Stop::error("the last change has no STRING or BYTE_ARRAY named v")),
        };
        let expected = Expected::One(Reading::Text(text.into()));
        if origin.setup.is_json() {
            self.checker.check_member("after.v", &expected.into_json(true), self.fields)
        } else {
            self.checker.check_field("v", &expected, self.fields)
        }
    }
}
