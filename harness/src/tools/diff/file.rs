//! Reads a file of changes into a side.

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;

use sinkcheck_reference::cdc::{Change, Decoder, Layout, Nulls, Op, Settings};

use super::debezium;
use super::record::Place;
use super::side::{Options, Side};
use super::source::changes_any;
use super::transcriber::{Captured, Transcriber};
use crate::tools::input::{self, Keys, Notes, Tool};

/// What the file's reader has to tell the user.
pub(crate) struct FileNotes {
    pub(crate) notes: Notes,
    pub(crate) changes: u64,
}

/// What the ends of the actual server's streams look like. A change that is written in the same way needs no decoding.
#[derive(Clone, Default)]
pub(super) struct Sink {
    /// The layout of the first stream that holds cdc entries.
    pub(super) layout: Option<Decoder>,
    pub(super) has_events: bool,
}

pub(super) fn read(
    source: impl Read + Send + 'static,
    keys: &Keys,
    options: Arc<Options>,
    sink: &Sink,
) -> Result<(Side, FileNotes), String> {
    let is_against_events = sink.has_events && sink.layout.is_none();
    let settings = match &options.settings {
        given if is_against_events => debezium::settings(given.as_ref()),
        Some(given) => given.clone(),
        None => assumed_settings(sink.layout.as_ref()),
    };
    let mut side = Side::new(options, true);
    side.is_against_events = is_against_events;
    let mut transcriber = Transcriber::new(&settings);
    let mut changes = 0;
    let notes = input::read_with_gaps(source, keys, &mut |entity, change, gaps, origin| {
        changes += 1;
        let change = if is_against_events { debezium::without_snapshot_clock(change) } else { Cow::Borrowed(change) };
        let change = &*change;
        let captured = Captured { entity, change, gaps, origin, place: Place::Change(changes), has_wrong_key: false };
        let added = if is_against_events && origin.tool != Tool::Debezium && changes_any(change, &entity.keys) {
            let halves = delete_and_insert(change);
            halves.iter().try_for_each(|change| transcriber.add(&mut side, None, Captured { change, ..captured }))
        } else {
            transcriber.add(&mut side, None, captured)
        };
        added.map_err(|error| error.to_string())
    });
    let notes = notes.map_err(|error| error.to_string())?;
    side.lacks_truncates = notes.lacks_truncates();
    Ok((side, FileNotes { notes, changes }))
}

/// The settings when none are given: the defaults, in the layout that the server has. Before images are included, so
/// that they can be compared if the sink writes them.
fn assumed_settings(found: Option<&Decoder>) -> Settings {
    let layout = found.map(|decoder| match decoder.layout() {
        (true, field) => Layout::Json { field: field.into() },
        (false, prefix) => Layout::Flat { prefix: prefix.into(), nulls: Nulls::OmitAndList },
    });
    let settings = layout.and_then(|layout| Settings::default().with_layout(layout).ok());
    settings.unwrap_or_default().with_before_image(true)
}

/// Debezium sends an update that changes a key as these two.
fn delete_and_insert(update: &Change) -> [Change; 2] {
    let mut delete = update.clone();
    delete.op = Op::Delete;
    let mut insert = update.clone();
    insert.op = Op::Insert;
    [delete, insert]
}
