//! The reference client behind the adapter protocol.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use sinkcheck_reference::cloudevents::{Client, Delivery, Event, Options, Published, Settings, Subscription};
use sinkcheck_reference::json::parse;

use crate::subject::{Adapter, BoxError};

#[derive(Deserialize)]
#[serde(tag = "cmd", rename_all = "lowercase")]
enum Request {
    Open { configuration: Value },
    Publish { destination: Option<String>, events: Vec<Value> },
    Subscribe { subscription: String, sources: Vec<String>, options: Value },
    Next { subscription: String, count: usize, wait_ms: u64 },
    Ack { subscription: String, deliveries: Vec<usize> },
    Leave { subscription: String, abrupt: bool },
    Lag { sources: Vec<String>, group: String },
    Close,
}

#[derive(Default)]
pub(super) struct Reference {
    client: Option<Client>,
    subscriptions: HashMap<String, OpenSubscription>,
}

struct OpenSubscription {
    subscription: Subscription,
    delivered: Vec<Delivery>,
    /// An error that came after some events of a `next`. It may be the only sign of a gap.
    unreported: Option<BoxError>,
}

impl Adapter for Reference {
    async fn handle(&mut self, request: &Value) -> Result<Value, BoxError> {
        match Request::deserialize(request)? {
            Request::Open { configuration } => {
                self.client = Some(Client::connect(Settings::from_json(&configuration)?).await?);
            }
            Request::Publish { destination, events } => return self.publish(destination.as_deref(), &events).await,
            Request::Subscribe { subscription: name, sources, options } => {
                if self.subscriptions.contains_key(&name) {
                    return Err(format!("there is a subscription {name:?} already").into());
                }
                let subscription = self.client()?.subscribe(&borrowed(&sources), Options::from_json(&options)?).await?;
                self.subscriptions
                    .insert(name, OpenSubscription { subscription, delivered: Vec::new(), unreported: None });
            }
            Request::Next { subscription, count, wait_ms } => {
                return self.open_subscription(&subscription)?.next(count, Duration::from_millis(wait_ms)).await;
            }
            Request::Ack { subscription, deliveries } => {
                self.open_subscription(&subscription)?.acknowledge(&deliveries).await?
            }
            Request::Leave { subscription, abrupt } => {
                let open_subscription =
                    self.subscriptions.remove(&subscription).ok_or_else(|| no_such(&subscription))?;
                if !abrupt {
                    open_subscription.subscription.leave().await?;
                }
            }
            Request::Lag { sources, group } => return self.lag(&sources, &group).await,
            Request::Close => {
                for (_, open_subscription) in self.subscriptions.drain() {
                    // Closing always succeeds. At worst an idle consumer stays behind.
                    let _ = open_subscription.subscription.leave().await;
                }
            }
        }
        Ok(Value::Null)
    }
}

impl Reference {
    fn client(&self) -> Result<&Client, BoxError> {
        Ok(self.client.as_ref().ok_or("the client is not open")?)
    }

    fn open_subscription(&mut self, name: &str) -> Result<&mut OpenSubscription, BoxError> {
        self.subscriptions.get_mut(name).ok_or_else(|| no_such(name))
    }

    async fn publish(&self, destination: Option<&str>, events: &[Value]) -> Result<Value, BoxError> {
        let read: Vec<_> = events.iter().map(|event| Event::from_json(event.to_string().as_bytes())).collect();
        let valid: Vec<_> = read.iter().flatten().cloned().collect();
        let mut outcomes = self.client()?.publish_all(destination, &valid).await?.into_iter();
        let results = read.into_iter().filter_map(|event| match event {
            Ok(_) => outcomes.next(),
            Err(invalid) => Some(Err(invalid.into())),
        });
        let results = results.map(|result| match result {
            Ok(Published::Entry(id)) => json!({"ok": true, "entry_id": id.to_string()}),
            Ok(Published::Receivers(receivers)) => json!({"ok": true, "receivers": receivers}),
            Ok(other) => json!({"ok": false, "error": format!("the protocol cannot express {other:?}")}),
            Err(error) => json!({"ok": false, "error": error.to_string()}),
        });
        Ok(json!({"results": results.collect::<Value>()}))
    }

    async fn lag(&self, sources: &[String], group: &str) -> Result<Value, BoxError> {
        let lag = self.client()?.lag(&borrowed(sources), group).await?;
        let streams = lag.streams.iter().map(|one| {
            json!({
                "stream": one.stream, "lag": one.lag, "pending": one.pending, "consumers": one.consumers,
                "last_delivered_id": one.last_delivered_id.to_string(),
            })
        });
        Ok(json!({"streams": streams.collect::<Value>(), "total": {"lag": lag.total(), "pending": lag.pending()}}))
    }
}

impl OpenSubscription {
    async fn next(&mut self, count: usize, wait: Duration) -> Result<Value, BoxError> {
        if let Some(error) = self.unreported.take() {
            return Err(error);
        }
        let started = Instant::now();
        let mut deliveries = Vec::new();
        while deliveries.len() < count {
            let delivery = match self.subscription.next_within(wait.saturating_sub(started.elapsed())).await {
                Ok(Some(delivery)) => delivery,
                Err(error) if deliveries.is_empty() => return Err(error.into()),
                Err(error) => {
                    self.unreported = Some(error.into());
                    break;
                }
                Ok(None) => break,
            };
            let mut members = json!({"event": parse(delivery.event().to_json())?});
            if let Some(token) = delivery.token() {
                members["token"] = token.to_string().into();
            }
            deliveries.push(members);
            self.delivered.push(delivery);
        }
        Ok(json!({"deliveries": deliveries}))
    }

    async fn acknowledge(&mut self, numbers: &[usize]) -> Result<(), BoxError> {
        if let Some(number) = numbers.iter().find(|number| **number >= self.delivered.len()) {
            return Err(format!("deliveries names {number}, which has not been delivered").into());
        }
        for number in numbers {
            self.subscription.acknowledge(&self.delivered[*number]).await?;
        }
        Ok(())
    }
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

fn no_such(name: &str) -> BoxError {
    format!("there is no subscription {name:?}").into()
}
