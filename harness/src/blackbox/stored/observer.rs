//! Reading the primaries' keys and channels, through restarts and a failover.

use super::subscriber::Subscriber;
use super::{Finder, Snapshot, reader};
use crate::model::error::Stop;
use crate::server::Topology;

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

    /// Subscribes to every channel. The program must not be able to publish before that.
    pub(in crate::blackbox) async fn listen(&mut self, servers: &Topology) -> Result<(), Stop> {
        self.subscriber.listen(servers.primary()).await
    }

    /// Takes in all that has been published so far.
    pub(in crate::blackbox) async fn catch_up(&mut self, servers: &mut Topology) -> Result<(), Stop> {
        if let Some(subscriber) = &mut self.on_old_primary
            && let Some(old_primary) = servers.old_primary_mut()
        {
            subscriber.catch_up(old_primary, &mut self.finder).await?;
        }
        // A cluster passes each message on to all its nodes.
        for primary in servers.primaries() {
            self.subscriber.catch_up(servers.node_mut(primary), &mut self.finder).await?;
        }
        Ok(())
    }

    /// Whether the program has published anything, as of the last [`Observer::catch_up`].
    pub(in crate::blackbox) fn has_heard_messages(&self) -> bool {
        self.subscriber.channels().any(|channel| channel.key.elements > 0)
    }

    /// Moves to the server that has just become the primary.
    pub(in crate::blackbox) async fn follow_failover(&mut self, servers: &mut Topology) -> Result<(), Stop> {
        if let Some(old_primary) = servers.old_primary_mut() {
            self.subscriber.catch_up(old_primary, &mut self.finder).await?;
        }
        self.on_old_primary = Some(self.subscriber.hand_over());
        self.listen(servers).await
    }

    /// `database` is the one that the program was given.
    pub(in crate::blackbox) async fn read(&mut self, servers: &mut Topology, database: u32) -> Result<Snapshot, Stop> {
        self.catch_up(servers).await?;
        let mut keys = Vec::new();
        for primary in servers.primaries() {
            keys.extend(reader::read(servers.node(primary), &mut self.finder).await?);
        }
        keys.extend(self.subscriber.channels().cloned());
        let mut snapshot = Snapshot::new(keys, database);
        for channel in self.on_old_primary.iter().flat_map(Subscriber::channels) {
            snapshot.on_old_primary.extend(channel.key.sightings.iter().map(|sighting| sighting.event));
        }
        snapshot.on_old_primary.sort_unstable();
        Ok(snapshot)
    }
}
