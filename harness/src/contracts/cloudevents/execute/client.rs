//! The client under test. Every request of the adapter protocol is made here, and no other file has the session.
//!
//! A method that returns a [`Reply`] leaves a refusal to its caller. The others fail the scenario on a refusal.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use serde_json::{Value, json};

use super::answers;
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::results::refused;
use crate::contracts::cloudevents::event::Members;
use crate::contracts::cloudevents::record::{Delivery, Outcome};
use crate::contracts::cloudevents::scenario::{ADDRESS, AUTHORITY, IDENTITY, OTHER_AUTHORITY, Settings};
use crate::model::error::Stop;
use crate::subject::{Answer, Session};
use crate::tap::Tap;

/// The client's answer to a request. The error is the text with which it refused.
pub(super) type Reply<T = ()> = Result<T, String>;

/// What is known about the client from earlier steps.
#[derive(Default)]
pub(super) struct ClientState {
    is_open: bool,
    last_error: Option<String>,
    last_lag: Option<Answer>,
    publish_calls: Vec<Range<usize>>,
    streams: BTreeSet<String>,
}

impl ClientState {
    /// The parts of the tap's log during which a `publish` call was running.
    pub(super) fn publish_calls(&self) -> &[Range<usize>] {
        &self.publish_calls
    }

    /// The streams that the client may have created.
    pub(super) fn streams(&self) -> impl Iterator<Item = &str> {
        self.streams.iter().map(String::as_str)
    }
}

/// The result of one `publish` call.
pub(super) struct Published {
    /// One for each event. If the whole call was refused, each event has failed.
    pub(super) outcomes: Vec<Outcome>,
    /// The part of the tap's log during which the call was running.
    pub(super) commands: Range<usize>,
}

/// The client, for the length of one step.
pub(super) struct Client<'a> {
    session: &'a mut Session,
    settings: &'a Settings,
    state: &'a mut ClientState,
}

impl<'a> Client<'a> {
    pub(super) fn new(session: &'a mut Session, settings: &'a Settings, state: &'a mut ClientState) -> Self {
        Self { session, settings, state }
    }

    pub(super) fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// The refusal that the step `the error names` looks at.
    pub(super) fn last_error(&self) -> Option<&str> {
        self.state.last_error.as_deref()
    }

    pub(super) fn set_last_error(&mut self, error: Option<String>) {
        self.state.last_error = error;
    }

    /// Records that the client may create this stream.
    pub(super) fn allow_stream(&mut self, stream: &str) {
        self.state.streams.insert(stream.to_owned());
    }

    /// Does nothing if the client is open already.
    pub(super) async fn open(&mut self, context: &ScenarioContext) -> Result<(), Stop> {
        let reply = self.request_open(context).await?;
        reply.map_err(|why| refused("opening the client", &why))
    }

    /// After a refusal the client is closed, so that a later step can open it again.
    pub(super) async fn try_to_open(&mut self, context: &ScenarioContext) -> Result<Reply, Stop> {
        let reply = self.request_open(context).await?;
        if reply.is_err() {
            self.close().await?;
        }
        Ok(reply)
    }

    async fn request_open(&mut self, context: &ScenarioContext) -> Result<Reply, Stop> {
        if self.state.is_open {
            return Ok(Ok(()));
        }
        let configuration = fill_placeholders(self.settings, context)?;
        let reply = self.request("open", json!({"contract": "cloudevents", "configuration": configuration})).await?;
        self.state.is_open = reply.is_ok();
        Ok(reply)
    }

    pub(super) async fn close(&mut self) -> Result<(), Stop> {
        self.state.is_open = false;
        self.session.close().await
    }

    pub(super) async fn publish(
        &mut self,
        tap: &Tap,
        events: &[&Members],
        destination: Option<&str>,
    ) -> Result<Published, Stop> {
        let mut request = json!({"events": events});
        if let Some(destination) = destination {
            request["destination"] = destination.into();
        }
        let start = tap.inspect(|commands| commands.len());
        let answer = self.session.request("publish", request).await?;
        let end = tap.inspect(|commands| commands.len());
        self.state.publish_calls.push(start..end);
        let outcomes = match answer {
            Ok(answer) => answers::outcomes(&answer, events.len(), self.settings.uses_streams())?,
            Err(why) => vec![Outcome::Failed(why); events.len()],
        };
        Ok(Published { outcomes, commands: start..end })
    }

    pub(super) async fn subscribe(&mut self, who: &str, sources: &[String], options: &Members) -> Result<Reply, Stop> {
        self.request("subscribe", json!({"subscription": who, "sources": sources, "options": options})).await
    }

    /// Takes up to `count` events, and waits no longer than `wait` for them.
    pub(super) async fn next(&mut self, who: &str, count: usize, wait: Duration) -> Result<Vec<Delivery>, Stop> {
        let reply = self.try_next(who, count, wait).await?;
        reply.map_err(|why| next_refused(who, &why))
    }

    pub(super) async fn try_next(
        &mut self,
        who: &str,
        count: usize,
        wait: Duration,
    ) -> Result<Reply<Vec<Delivery>>, Stop> {
        let request = json!({"subscription": who, "count": count, "wait_ms": wait.as_millis() as u64});
        match self.session.request("next", request).await? {
            Ok(answer) => Ok(Ok(answers::deliveries(&answer, count)?)),
            Err(why) => Ok(Err(why)),
        }
    }

    pub(super) async fn acknowledge(&mut self, who: &str, delivery_numbers: &[usize]) -> Result<Reply, Stop> {
        self.request("ack", json!({"subscription": who, "deliveries": delivery_numbers})).await
    }

    pub(super) async fn leave(&mut self, who: &str, is_abrupt: bool) -> Result<Reply, Stop> {
        self.request("leave", json!({"subscription": who, "abrupt": is_abrupt})).await
    }

    /// The answer is kept for a later step, which gets it from [`Self::last_lag`].
    pub(super) async fn ask_for_lag(&mut self, streams: &[String], group: &str) -> Result<(), Stop> {
        let answer = self.session.request("lag", json!({"sources": streams, "group": group})).await?;
        self.state.last_lag = Some(answer);
        Ok(())
    }

    pub(super) fn last_lag(&self) -> Result<Reply<Value>, Stop> {
        self.state.last_lag.clone().ok_or_else(|| Stop::error("no earlier step asks for a lag"))
    }

    /// For a request whose answer says only whether it succeeded.
    async fn request(&mut self, command: &str, members: Value) -> Result<Reply, Stop> {
        let answer = self.session.request(command, members).await?;
        Ok(answer.map(|_| ()))
    }
}

pub(super) fn next_refused(who: &str, why: &str) -> Stop {
    refused(&format!("taking {who}'s next events"), why)
}

/// The settings, with the tap's address and the paths of the run's certificates.
fn fill_placeholders(settings: &Settings, context: &ScenarioContext) -> Result<Value, Stop> {
    let mut configuration = settings.to_json();
    if let Some(Value::String(uri)) = configuration.get_mut("uri") {
        let tap = context.servers.tap();
        *uri = uri.replace(ADDRESS, &format!("{}:{}", tap.host(), tap.address().port()));
    }
    if let Some(Value::Object(tls)) = configuration.get_mut("tls") {
        for file in tls.values_mut().filter_map(Value::as_array_mut).flatten() {
            let path = match file.as_str() {
                Some(AUTHORITY) => context.certificates()?.pem_path(),
                Some(OTHER_AUTHORITY) => context.certificates()?.other_pem_path(),
                Some(IDENTITY) => context.certificates()?.client_path(),
                _ => continue,
            };
            *file = path.to_string_lossy().into();
        }
    }
    Ok(configuration)
}
