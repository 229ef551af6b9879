//! The harness's own subscriber, which hears every message that the server publishes.

use std::collections::BTreeMap;
use std::time::Duration;

use redis::{FromRedisValue, Value, cmd};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::Finder;
use super::snapshot::{Element, KeyBuilder};
use crate::model::error::Stop;
use crate::server::Node;

const MARKER_CHANNEL: &str = "sinkcheck:marker";
/// Sentinels find each other by it.
const SENTINEL_CHANNEL: &[u8] = b"__sentinel__:hello";
const MARKER_LIMIT: Duration = Duration::from_secs(30);

/// The pattern, the channel and the payload follow the word `pmessage`.
type Message = [Vec<u8>; 4];

#[derive(Default)]
pub(super) struct Subscriber {
    listening: Option<(JoinSet<()>, mpsc::UnboundedReceiver<Message>)>,
    channels: BTreeMap<Vec<u8>, KeyBuilder>,
}

impl Subscriber {
    /// Subscribes, in place of any earlier subscription.
    pub(super) async fn listen(&mut self, node: &Node) -> Result<(), Stop> {
        let mut connection = node.connect().await?;
        connection.call::<Value>(cmd("PSUBSCRIBE").arg("*")).await?;
        let mut task = JoinSet::new();
        let (sender, messages) = mpsc::unbounded_channel();
        task.spawn(async move {
            while let Ok(message) = connection.receive().await {
                let parts = Vec::<Vec<u8>>::from_redis_value(message).unwrap_or_default();
                let _ = parts.try_into().map(|message| sender.send(message));
            }
        });
        self.listening = Some((task, messages));
        Ok(())
    }

    /// Takes in all that has been published so far. A marker that is published behind it, on this server, shows that none was missed.
    pub(super) async fn catch_up(&mut self, primary: &mut Node, finder: &mut Finder) -> Result<(), Stop> {
        let (_, messages) = self.listening.as_mut().ok_or_else(deaf)?;
        let marker = format!("{:x}", fastrand::u64(..));
        primary.call::<()>(cmd("PUBLISH").arg(MARKER_CHANNEL).arg(&marker)).await?;
        loop {
            let [_, _, channel, payload] =
                tokio::time::timeout(MARKER_LIMIT, messages.recv()).await.ok().flatten().ok_or_else(deaf)?;
            if payload == marker.as_bytes() {
                return Ok(());
            }
            // Keyspace notifications repeat the names of keys.
            if !channel.starts_with(b"__key") && channel != MARKER_CHANNEL.as_bytes() && channel != SENTINEL_CHANNEL {
                let message = Element::Value(payload);
                let mut events = finder.events_in(&message).await?;
                events.extend(finder.tokens.find(&[&channel]));
                let built =
                    self.channels.entry(channel).or_insert_with_key(|name| KeyBuilder::new(None, "channel", name));
                built.add(message, events);
            }
        }
    }

    pub(super) fn channels(&self) -> impl Iterator<Item = &KeyBuilder> {
        self.channels.values()
    }

    /// Hands the subscription to a new subscriber, which has heard nothing yet.
    pub(super) fn hand_over(&mut self) -> Self {
        Self { listening: self.listening.take(), channels: BTreeMap::new() }
    }
}

fn deaf() -> Stop {
    Stop::error("the harness's own subscriber lost its connection, so it may have missed messages")
}
