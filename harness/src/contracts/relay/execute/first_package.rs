//! When a list got its first package. That may be during any step, so a task watches the list from the start.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use redis::cmd;
use sinkcheck_reference::connection::{Connection, Error};
use tokio::sync::watch;
use tokio::time::sleep;

use super::servers::POLL;
use crate::contract::ScenarioContext;
use crate::contracts::relay::plan::List;
use crate::model::error::{Stop, require};
use crate::model::escape::quote;

/// The clocks of a relay and of the harness may differ by this much.
pub(super) const CLOCK_TOLERANCE: Duration = Duration::from_millis(100);

/// The tasks end when this is dropped.
#[derive(Default)]
pub(super) struct FirstPackages {
    /// When the first package arrived in the source.
    first_arrival: Option<Instant>,
    by_list: HashMap<String, watch::Receiver<Observation>>,
}

struct Observation {
    last_empty: Instant,
    first_filled: Option<Result<Instant, Error>>,
}

impl FirstPackages {
    pub(super) async fn watch(&mut self, context: &ScenarioContext, list: &List) -> Result<(), Stop> {
        let connection = context.servers.node(list.server()).connect().await?;
        let (sender, receiver) = watch::channel(Observation { last_empty: Instant::now(), first_filled: None });
        tokio::spawn(observe(connection, list.key().to_owned(), sender));
        self.by_list.insert(list.name().to_owned(), receiver);
        Ok(())
    }

    pub(super) fn note_arrival(&mut self) {
        self.first_arrival.get_or_insert_with(Instant::now);
    }

    /// Requires that the list gets its first package this many seconds after the first arrival.
    pub(super) async fn require_after(&self, list: &str, seconds: &RangeInclusive<usize>) -> Result<(), Stop> {
        let start = self.first_arrival.expect("the plan has checked that a package has arrived");
        let least = Duration::from_secs(*seconds.start() as u64);
        let most = Duration::from_secs(*seconds.end() as u64);
        let deadline = start + most;

        let mut receiver = self.by_list[list].clone();
        let decided = receiver.wait_for(|seen| seen.last_empty > deadline || seen.first_filled.is_some());
        let seen = decided.await.map_err(Stop::error)?;
        let name = quote(list);
        match &seen.first_filled {
            Some(Ok(filled)) if seen.last_empty <= deadline => {
                let waited = filled.saturating_duration_since(start);
                require!(
                    waited + CLOCK_TOLERANCE >= least,
                    "{name} got a package after {waited:.1?}, but should get none before {least:?}"
                );
                Ok(())
            }
            Some(Err(error)) => Err(Stop::error(format!("cannot watch {name}: {error}"))),
            _ => Err(Stop::fail(format!("{name} got no package within {most:?}"))),
        }
    }
}

/// Polls the key until it exists.
async fn observe(mut connection: Connection, key: String, sender: watch::Sender<Observation>) {
    while !sender.is_closed() {
        let asked_at = Instant::now();
        let first_filled = match connection.call::<bool>(cmd("EXISTS").arg(&key)).await {
            Ok(true) => Ok(Instant::now()),
            Err(error) => Err(error),
            Ok(false) => {
                sender.send_modify(|seen| seen.last_empty = asked_at);
                sleep(POLL).await;
                continue;
            }
        };
        sender.send_modify(|seen| seen.first_filled = Some(first_filled));
        return;
    }
}
