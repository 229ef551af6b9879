//! The reference sink: the encoder's entries, pipelined to Redis (DLV rules).

mod delivery;
mod options;

use std::num::NonZeroU64;
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Change, EncodeError, Encoder, Entity, Entry, Settings, SettingsError};
use crate::connection::{self, Router};
pub use options::{CustomHostCredentials, HostCredentials, Options, Seed};

/// Why a write failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SinkError {
    /// The settings are invalid. Nothing was appended.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A change was refused. Nothing was appended (O-14).
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// Redis refused an entry, or stayed out of reach.
    #[error("{cause}")]
    Redis {
        /// How many of the first entries are known to be stored. Later ones may be too.
        stored: usize,
        /// What went wrong.
        cause: connection::Error,
    },
}

/// Appends changes to Redis Streams, at least once and in order, on one server or a cluster.
pub struct Sink {
    settings: Result<Settings, SettingsError>,
    router: Router,
}

impl Sink {
    /// Connects, and checks that the server answers `PING`.
    pub async fn connect(options: &Options) -> Result<Self, connection::Error> {
        let mut endpoints = options.endpoints()?;
        let router = match endpoints.len() {
            1 => Router::single(endpoints.remove(0)).await?,
            _ => Router::cluster(endpoints).await?,
        };
        Ok(Self { settings: Settings::from_json(&options.configuration), router })
    }

    /// Appends an entry for each change, and returns once Redis has accepted them all.
    pub async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), SinkError> {
        let settings = self.settings.as_ref().map_err(Clone::clone)?;
        let encoder = Encoder::new(settings, entity)?;
        let entries = changes.iter().filter_map(|change| encoder.encode(change, now_ms()).transpose());
        let entries = entries.collect::<Result<Vec<Entry>, _>>()?;
        let own_size = entity.pipeline_batch_size.and_then(|size| NonZeroU64::new(size.try_into().ok()?));
        let batch_size = usize::try_from(own_size.unwrap_or(settings.batch_size).get()).unwrap_or(usize::MAX);
        delivery::append(&mut self.router, settings, &entries, batch_size).await
    }
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
