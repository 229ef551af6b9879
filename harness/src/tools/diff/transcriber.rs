//! Turns changes into records of a side. Each becomes the entry that the reference would write, with its `Source`.

use std::collections::HashMap;

use sinkcheck_reference::cdc::{Change, EncodeError, Encoder, Entity, Entry, Layout, Op, Settings, encode};
use sinkcheck_reference::json::Tape;

use super::record::Place;
use super::side::{Side, Transcript};
use super::source::{Draft, Table, changes_any};
use crate::tools::input::{Gaps, Origin};

/// A change, and what is known about it.
#[derive(Clone, Copy)]
pub(super) struct Captured<'a> {
    pub(super) entity: &'a Entity,
    pub(super) change: &'a Change,
    pub(super) gaps: &'a Gaps,
    pub(super) origin: Origin,
    pub(super) place: Place,
    pub(super) has_wrong_key: bool,
}

pub(super) struct Transcriber<'a> {
    settings: &'a Settings,
    /// The same in the JSON layout, which can hold any column.
    json_settings: Settings,
    tables: HashMap<Entity, Known<'a>, foldhash::fast::RandomState>,
    source: Vec<u8>,
    scratch: Vec<u8>,
}

struct Known<'a> {
    /// Of its table in the side.
    index: usize,
    encoder: Encoder<'a>,
}

impl<'a> Transcriber<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        let json_settings = in_json_layout(settings.clone());
        Self { settings, json_settings, tables: HashMap::default(), source: Vec::new(), scratch: Vec::new() }
    }

    /// Adds a change to a stream of the side, or else to the stream that the settings give it.
    pub(super) fn add(
        &mut self,
        side: &mut Side,
        stream: Option<&[u8]>,
        captured: Captured<'_>,
    ) -> Result<(), EncodeError> {
        let Captured { entity, change, gaps, origin, has_wrong_key, .. } = captured;
        let known = match self.tables.get(entity) {
            Some(known) => known,
            None => {
                let encoder = Encoder::new(self.settings, entity)?;
                let index = side.tables.len();
                side.tables.push(Table::new(entity));
                self.tables.entry(entity.clone()).or_insert(Known { index, encoder })
            }
        };
        let (entry, settings) = match known.encoder.encode(change, 0) {
            // O-13: a sink may write such a column.
            Err(EncodeError::MetadataCollision(_)) => {
                (encode(&self.json_settings, entity, change, 0)?, &self.json_settings)
            }
            entry => (entry?, self.settings),
        };
        // There is none for a marker when markers are off.
        let Some(entry) = entry else { return Ok(()) };
        let old_keys = old_keys(&self.json_settings, entity, change).unwrap_or_default();
        let table = &side.tables[known.index];
        let draft = Draft { table_index: known.index, table, change, gaps, origin, has_wrong_key, old_keys: &old_keys };
        self.source.clear();
        draft.write(&mut self.source, &mut self.scratch);
        let stream = stream.unwrap_or(entry.stream().as_bytes());
        let transcript = Transcript { captured, table: known.index, settings, source: &self.source };
        side.add_transcript(stream, &fields(&entry), transcript);
        Ok(())
    }
}

pub(super) fn in_json_layout(settings: Settings) -> Settings {
    settings.with_layout(Layout::Json { field: "payload".into() }).expect("the field has a name")
}

fn fields(entry: &Entry) -> Vec<(&[u8], &[u8])> {
    entry.fields().map(|(name, value)| (name.as_bytes(), value.as_bytes())).collect()
}

/// The `keys` that an insert of the old row would have, if the change gives a key column another value.
fn old_keys(json_settings: &Settings, entity: &Entity, change: &Change) -> Option<String> {
    let before = change.before.as_ref().filter(|_| changes_any(change, &entity.keys))?;
    let entry = encode(json_settings, entity, &Change::new(Op::Insert, None, Some(before.clone())), 0).ok()??;
    let (_, payload) = entry.fields().next()?;
    Some(Tape::default().read(payload).ok()?.get("keys")?.raw().into())
}
