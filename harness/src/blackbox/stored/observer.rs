//! Reading the primary's keys and channels, through restarts and a failover.

use super::subscriber::Subscriber;
use super::{Finder, Snapshot, reader};
use crate::model::error::Stop;
use crate::server::Node;

pub(in crate::blackbox) struct Observer {
    pub(in crate::blackbox) finder: Finder,
    subscriber: Subscriber,
    /// After a failover, a subscriber that has stayed on the first server.
    on_old_primary: Option<Subscriber>,
}

impl Observer {
    pub(in crate::blackbox) fn new(finder: Finder) -> Self {
        Self { finder, subscriber: Subscriber::default(), on_old_primary: None }
    }

    /// Which of the scenario's servers takes writes.
    pub(in crate::blackbox) fn primary(&self) -> usize {
        usize::from(self.on_old_primary.is_some())
    }

    /// Subscribes to every channel. The program must not be able to publish before that.
    pub(in crate::blackbox) async fn listen(&mut self, nodes: &[Node]) -> Result<(), Stop> {
        self.subscriber.listen(&nodes[self.primary()]).await
    }

    /// Takes in all that has been published so far.
    pub(in crate::blackbox) async fn catch_up(&mut self, nodes: &mut [Node]) -> Result<(), Stop> {
        if let Some(subscriber) = &mut self.on_old_primary {
            subscriber.catch_up(&mut nodes[0], &mut self.finder).await?;
        }
        let primary = self.primary();
        self.subscriber.catch_up(&mut nodes[primary], &mut self.finder).await
    }

    /// Moves to the second server, which has become the primary.
    pub(in crate::blackbox) async fn follow_failover(&mut self, nodes: &mut [Node]) -> Result<(), Stop> {
        self.catch_up(nodes).await?;
        self.on_old_primary = Some(self.subscriber.hand_over());
        self.listen(nodes).await
    }

    /// `database` is the one that the program was given.
    pub(in crate::blackbox) async fn read(&mut self, nodes: &mut [Node], database: u32) -> Result<Snapshot, Stop> {
        self.catch_up(nodes).await?;
        let mut keys = reader::read(&nodes[self.primary()], &mut self.finder).await?;
        keys.extend(self.subscriber.channels().cloned());
        let mut snapshot = Snapshot::new(keys, database);
        for channel in self.on_old_primary.iter().flat_map(Subscriber::channels) {
            snapshot.on_old_primary.extend(channel.key.sightings.iter().map(|sighting| sighting.event));
        }
        snapshot.on_old_primary.sort_unstable();
        Ok(snapshot)
    }
}
