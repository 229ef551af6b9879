//! What runs beside the program, through all its lives: the services and the feed.

use std::sync::Arc;
use std::time::Duration;

use super::Installation;
use super::feeder::Feeder;
use super::services::Services;
use crate::blackbox::ledger::Ledger;
use crate::model::error::Stop;

#[derive(Default)]
pub(super) struct Companions {
    pub(super) feeder: Option<Feeder>,
    services: Option<Services>,
}

impl Companions {
    pub(super) async fn start(
        installation: &Arc<Installation>,
        ledger: &Ledger,
        limit: Duration,
    ) -> Result<Self, Stop> {
        let mut companions = Self::default();
        if !installation.profile.services.is_empty() {
            companions.services = Some(Services::start(installation, limit).await?);
        }
        if let Some(feed) = &installation.profile.feed {
            companions.feeder = Some(Feeder::start(feed, installation, ledger)?);
        }
        Ok(companions)
    }

    /// Waits for `work`, unless one of them ends first. A feed often ends because its service has, so that is named first.
    pub(super) async fn during<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            Some(stop) = async { Some(self.services.as_mut()?.failure().await) } => Err(stop),
            Some(stop) = async { Some(self.feeder.as_mut()?.failure().await) } => Err(stop),
            done = work => Ok(done),
        }
    }
}
