//! The change that an entry comes from. It says which fields are metadata, and which type each value has.

use sinkcheck_reference::cdc::{Entity, Op};

use super::value::Shape;
use crate::contract::shared::changes::{InputChange, METADATA, Setup};

#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub(super) setup: &'a Setup,
    pub(super) entity: &'a Entity,
    pub(super) sent: &'a InputChange,
}

impl<'a> Origin<'a> {
    pub(super) fn is_flat_delete(&self) -> bool {
        self.sent.change.op == Op::Delete && !self.setup.is_json()
    }

    /// Which metadata a flat field is, or a member of the JSON layout.
    pub(super) fn metadata(&self, name: &[u8], is_json: bool) -> Option<&'static str> {
        if is_json {
            METADATA.into_iter().chain(["after"]).find(|own| own.as_bytes() == name)
        } else {
            self.setup.metadata(name)
        }
    }

    pub(super) fn shape(&self, name: &[u8], is_json: bool) -> Shape<'a> {
        let row = Shape::Row(self.sent.row());
        match self.metadata(name, is_json) {
            Some("keys" | "after") => row,
            Some("before") => Shape::Row(self.sent.change.before.as_deref().unwrap_or_default()),
            Some("nulls") => Shape::Json,
            Some("source_ts_ms") if is_json => Shape::Millis,
            None if !is_json => row.member(&String::from_utf8_lossy(name)),
            _ => Shape::Exact,
        }
    }
}
