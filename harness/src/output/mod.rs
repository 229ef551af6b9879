//! Where `encode` and `generate` send entries: to standard output, or to a server.
//!
//! One thread reads and encodes while the calling one writes, so the server works on a batch as the next is made.

mod format;
mod handoff;

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use sinkcheck_reference::cdc::{Change, EncodeError, Encoder, Entity, Settings, Sink, SinkError};
use sinkcheck_reference::connection::{self, Endpoint};

pub(crate) use format::Format;
use handoff::{Handoff, Parcel};

/// Bounds the memory of an input that never repeats an entity.
const MAX_ENCODERS: usize = 4096;

pub(crate) enum Destination {
    Stdout(Format),
    Server(Endpoint),
}

/// Why not every entry was written.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OutputError {
    #[error("cannot write to standard output: {0}")]
    Stdout(#[from] io::Error),
    #[error(transparent)]
    Connect(#[from] connection::Error),
    /// The first `stored` changes are stored, and some later ones may be.
    #[error("{cause}")]
    Append { stored: u64, cause: String },
}

/// Takes changes, and passes their entries on.
pub(crate) struct Outlet<'a> {
    settings: &'a Settings,
    handoff: &'a Handoff,
    format: Format,
    encoders: HashMap<Entity, Encoder<'a>, foldhash::fast::RandomState>,
    /// The trim clause, and the millisecond that it was made for.
    trim: (Vec<String>, u64),
    last_stream: String,
    changes: u64,
    entries: u64,
}

impl Outlet<'_> {
    pub(crate) fn put(&mut self, entity: &Entity, change: &Change) -> Result<(), EncodeError> {
        let now = crate::runtime::now_ms();
        let entry = match self.encoders.get(entity) {
            Some(encoder) => encoder.encode(change, now)?,
            None => {
                if self.encoders.len() == MAX_ENCODERS {
                    self.encoders.clear();
                }
                let encoder = Encoder::new(self.settings, entity)?;
                self.encoders.entry(entity.clone()).or_insert(encoder).encode(change, now)?
            }
        };
        self.changes += 1;
        let Some(entry) = entry else { return Ok(()) };
        self.entries += 1;
        if self.trim.1 != now {
            self.trim = (self.settings.trim_clause(now), now);
        }
        self.handoff.put(|parcel| {
            parcel.changes_before.push(self.changes - 1);
            match self.format {
                Format::Text => format::text(&mut parcel.text, &entry, self.entries, &mut self.last_stream),
                Format::Json => format::json(&mut parcel.text, &entry),
                Format::Resp => parcel.batch.push(&entry, &self.trim.0),
            }
        });
        Ok(())
    }
}

/// Also when it panics.
impl Drop for Outlet<'_> {
    fn drop(&mut self) {
        self.handoff.close();
    }
}

/// Runs `produce` on a thread of its own. Gives its result and the number of its changes, once all of them are written.
/// After an error that thread is left behind, since it may be waiting for input: the process should end.
pub(crate) fn deliver<T: Send + 'static>(
    settings: Settings,
    destination: Destination,
    produce: impl FnOnce(&mut Outlet<'_>) -> T + Send + 'static,
) -> Result<(T, u64), OutputError> {
    // A runtime on this thread alone, so that no reply has to wake a second one.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (format, mut sink) = match destination {
        Destination::Stdout(format) => (format, None),
        Destination::Server(endpoint) => {
            (Format::Resp, Some(runtime.block_on(Sink::connect_to(endpoint, settings.clone()))?))
        }
    };
    let handoff = Arc::new(Handoff::new(if sink.is_some() { settings.batch_size() } else { usize::MAX }));
    let shared = Arc::clone(&handoff);
    let producer = std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
        let mut outlet = Outlet {
            settings: &settings,
            handoff: &shared,
            format,
            encoders: HashMap::default(),
            trim: (Vec::new(), u64::MAX),
            last_stream: String::new(),
            changes: 0,
            entries: 0,
        };
        (produce(&mut outlet), outlet.changes)
    })?;
    let mut parcel = Parcel::default();
    while handoff.take(&mut parcel) {
        match &mut sink {
            Some(sink) => runtime.block_on(append(sink, &parcel))?,
            None => print(if format == Format::Resp { parcel.batch.as_bytes() } else { &parcel.text })?,
        }
    }
    Ok(producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

async fn append(sink: &mut Sink, parcel: &Parcel) -> Result<(), OutputError> {
    sink.append(&parcel.batch).await.map_err(|error| {
        let failed = if let SinkError::Redis { stored, .. } = error { stored } else { 0 };
        OutputError::Append { stored: parcel.changes_before[failed], cause: error.to_string() }
    })
}

fn print(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}
