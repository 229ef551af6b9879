//! Telling what Redis itself loses from what the program loses, and eviction, in which it loses keys.
//!
//! The server is read before and after, while the program's commands are held. So the difference is Redis's doing.

use std::collections::{BTreeMap, BTreeSet};

use super::aim::hold_everything;
use crate::blackbox::history::RedisLoss;
use crate::blackbox::stored::Key;
use crate::blackbox::{Recorder, worker};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::server::{Node, poll_until};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Eviction {
    /// `allkeys-lru`.
    AnyKey,
    /// `volatile-lru`.
    KeysThatExpire,
}

/// The events that each key holds. A message is in no key, so it is left out.
pub(super) struct Holdings(BTreeMap<Vec<u8>, BTreeSet<usize>>);

impl Holdings {
    pub(super) fn of<'a>(keys: impl IntoIterator<Item = &'a Key>) -> Self {
        let mut events: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for key in keys.into_iter().filter(|key| key.database.is_some()) {
            events.entry(key.name.clone()).or_default().extend(key.events());
        }
        Self(events)
    }

    /// For each key, the events that it holds here and not in the other.
    pub(super) fn without(mut self, other: &Self) -> BTreeMap<Vec<u8>, BTreeSet<usize>> {
        self.0.retain(|key, events| {
            events.retain(|event| other.0.get(key).is_none_or(|held| !held.contains(event)));
            !events.is_empty()
        });
        self.0
    }
}

/// Records that Redis has dropped some or all of what was written for these events.
pub(in crate::blackbox) fn note_loss(recorder: &Recorder, events: impl IntoIterator<Item = usize>, loss: RedisLoss) {
    let record = &mut recorder.ledger.lock().record;
    for number in events {
        if let Some(event) = record.events.get_mut(number) {
            event.dropped_by = Some(loss);
        }
    }
}

/// A write of the program must be held.
pub(super) async fn evict(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    eviction: Eviction,
) -> Result<(), Stop> {
    hold_everything(&context.servers).await;
    let before = recorder.read(context).await?;
    // A worker moves its events from key to key, so no place binds.
    let before = if recorder.is_for_worker() {
        Holdings::of(&before.keys)
    } else {
        Holdings::of(recorder.survey(&before).keys_and_bodies())
    };
    for primary in context.servers.primaries() {
        evict_from(context.servers.node_mut(primary), eviction).await?;
    }
    let after = Holdings::of(&recorder.read(context).await?.keys);
    note_loss(recorder, before.without(&after).into_values().flatten(), RedisLoss::Eviction);
    worker::send_after_loss(recorder).await
}

async fn evict_from(node: &mut Node, eviction: Eviction) -> Result<(), Stop> {
    let (policy, none_left) = match eviction {
        Eviction::AnyKey => ("allkeys-lru", ":keys=0,"),
        Eviction::KeysThatExpire => ("volatile-lru", ",expires=0,"),
    };
    node.set("maxmemory-policy", policy).await?;
    node.set("maxmemory", 1).await?;
    let evicted = poll_until(async || {
        let info = node.info("keyspace").await.ok()?;
        info.lines().filter(|line| line.starts_with("db")).all(|line| line.contains(none_left)).then_some(())
    });
    evicted.await.ok_or_else(|| Stop::error("the server did not evict its keys"))?;
    node.set("maxmemory", 0).await?;
    node.set("maxmemory-policy", "noeviction").await
}
