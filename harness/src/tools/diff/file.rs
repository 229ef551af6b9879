//! Reads the file of changes on a thread of its own, so that the server is read meanwhile.

use std::io::Read;

use sinkcheck_reference::cdc::{Decoder, Layout, Nulls, Settings};
use tokio::sync::{mpsc, oneshot};

use super::record::Record;
use super::source::Transcriber;
use crate::tools::input::{self, Keys, Notes};

const BATCH_RECORDS: usize = 512;
const BATCH_BYTES: usize = 1 << 20;

/// What the reader noted and how many changes there were, or why it stopped.
type End = Result<(Notes, u64), String>;

/// The settings when none are given: the defaults, in the layout that the server has. Before images are included, so
/// that they can be compared if the sink writes them.
pub(super) fn assumed_settings(found: Option<&Decoder>) -> Settings {
    let layout = found.map(|decoder| match decoder.layout() {
        (true, field) => Layout::Json { field: field.into() },
        (false, prefix) => Layout::Flat { prefix: prefix.into(), nulls: Nulls::OmitAndList },
    });
    let settings = layout.and_then(|layout| Settings::default().with_layout(layout).ok());
    settings.unwrap_or_default().with_before_image(true)
}

pub(super) fn read(
    source: Box<dyn Read + Send>,
    keys: Keys,
    settings: Settings,
) -> (mpsc::Receiver<Vec<Record>>, oneshot::Receiver<End>) {
    let ((sender, batches), (end_sender, end)) = (mpsc::channel(4), oneshot::channel());
    std::thread::spawn(move || {
        let (mut transcriber, mut batch, mut bytes) = (Transcriber::new(&settings), Vec::new(), 0);
        let read = input::read_with_gaps(source, &keys, &mut |entity, change, gaps| {
            let record = transcriber.record(entity, change, gaps).map_err(|error| error.to_string())?;
            bytes += record.as_ref().map_or(0, Record::size);
            batch.extend(record);
            if batch.len() < BATCH_RECORDS && bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            let full = std::mem::replace(&mut batch, Vec::with_capacity(BATCH_RECORDS));
            sender.blocking_send(full).map_err(|_| "the comparison has ended".to_owned())
        });
        // Nobody listens after a signal.
        let _ = sender.blocking_send(batch);
        let _ = end_sender.send(read.map(|notes| (notes, transcriber.changes)).map_err(|error| error.to_string()));
    });
    (batches, end)
}
