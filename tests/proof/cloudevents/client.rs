//! A client that shares no reading or publishing code with the reference, and can have any one fault.

use std::collections::HashMap;

use redis::{Cmd, FromRedisValue, cmd};
use serde_json::{Value, json};
use sinkcheck::{Adapter, BoxError};
use sinkcheck_reference::connection::{Connection, Endpoint, Tls};

use super::codec::{self, text};
use super::faults::Fault::*;
use super::faults::Variant;
use super::subscription::Subscription;

pub(super) type Outcome<T> = Result<T, BoxError>;

pub(super) struct Client {
    shared: Shared,
    subscriptions: HashMap<String, Subscription>,
    subscribed: usize,
}

/// The part of a client that its subscriptions use.
pub(super) struct Shared {
    pub(super) is: Variant,
    pub(super) settings: Value,
    connection: Option<Connection>,
    /// The lenient client's certificates, by id.
    store: HashMap<String, Vec<u8>>,
}

impl Client {
    pub(super) fn new(is: Variant) -> Self {
        let shared = Shared { is, settings: Value::Null, connection: None, store: HashMap::new() };
        Self { shared, subscriptions: HashMap::new(), subscribed: 0 }
    }

    async fn subscribe(&mut self, request: &Value) -> Outcome<()> {
        let (is, options) = (self.shared.is, &request["options"]);
        let rival = self.subscriptions.values_mut().find(|other| {
            let is_in_scope = other.options["group"] == options["group"] || is.has(KeepsANameForAllGroups);
            let joined = |options: &Value| format!("{}:{}", text(&options["group"]), text(&options["consumer"]));
            let is_same = is_in_scope && other.options["consumer"] == options["consumer"];
            !options["consumer"].is_null()
                && (is_same || (is.has(JoinsGroupAndConsumer) && joined(&other.options) == joined(options)))
        });
        match rival {
            Some(rival) if is.is_contrary() => rival.displace().await,
            Some(_) if is != Variant::Lenient => return Err("that consumer has a subscription".into()),
            _ => {}
        }
        self.subscribed += 1;
        if (is.has(Allows16Subscriptions) && self.subscriptions.len() == 16)
            || (is.has(Allows50SubscriptionsInAll) && self.subscribed > 50)
        {
            return Err("the pool has no connection left".into());
        }
        let (mut sources, mut options) = (self.shared.or_default(&request["sources"])?, options.clone());
        if is.has(TrimsSources) {
            sources = sources.iter().map(|name| name.trim().into()).collect();
        } else if is.has(SplitsSourcesAtCommas) {
            sources = sources.join(",").split(',').map(Into::into).collect();
        } else if is.has(Takes128Channels) || is.has(Takes128Streams) {
            sources.truncate(128);
        } else if let Some(Value::String(group)) = options.get_mut("group").filter(|_| is.has(LowersTheGroup)) {
            *group = group.to_lowercase();
        } else if let Some(Value::String(name)) = options.get_mut("consumer").filter(|_| is.has(CutsLongConsumerNames))
        {
            *name = name.chars().take(255).collect();
        }
        let subscription = Subscription::open(&mut self.shared, sources, &options).await?;
        self.subscriptions.insert(text(&request["subscription"]), subscription);
        Ok(())
    }
}

impl Adapter for Client {
    async fn handle(&mut self, request: &Value) -> Outcome<Value> {
        let (shared, name) = (&mut self.shared, text(&request["subscription"]));
        match (text(&request["cmd"]).as_str(), self.subscriptions.get_mut(&name)) {
            ("open", _) => {
                self.subscribed = 0;
                shared.configure(request["configuration"].clone())?;
            }
            ("publish", _) => return shared.publish(request).await,
            ("lag", _) => return shared.lag(request).await,
            ("subscribe", _) => self.subscribe(request).await?,
            ("next", Some(subscription)) => return subscription.next(shared, request).await,
            ("ack", Some(subscription)) => subscription.acknowledge(shared, request).await?,
            ("leave", _) => {
                let subscription = self.subscriptions.remove(&name).ok_or("no such subscription")?;
                let is_shared = |other: &&mut Subscription| other.sources == subscription.sources;
                for other in self
                    .subscriptions
                    .values_mut()
                    .filter(is_shared)
                    .filter(|_| shared.is.has(SharesOnePatternListener))
                {
                    other.displace().await;
                }
                subscription.leave(shared, request["abrupt"] == true).await?;
            }
            ("close", _) => {
                self.subscriptions.clear();
                shared.connection = None;
            }
            _ => return Err("unknown command or subscription".into()),
        }
        Ok(Value::Null)
    }
}

impl Shared {
    /// The adapter of a client with a store imports each file, and gives the client its id.
    fn configure(&mut self, mut settings: Value) -> Outcome<()> {
        for list in ["/tls/trusted_certs", "/tls/client_certs"].into_iter().filter(|_| self.is == Variant::Lenient) {
            for file in settings.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                let id = format!("cert_{}", self.store.len());
                self.store.insert(id.clone(), std::fs::read(text(file))?);
                *file = id.into();
            }
        }
        self.settings = settings;
        Ok(())
    }

    fn certificate(&self, name: &str) -> Outcome<Vec<u8>> {
        match self.is {
            Variant::Lenient => Ok(self.store.get(name).ok_or("the store has no such certificate")?.clone()),
            _ => Ok(std::fs::read(name)?),
        }
    }

    pub(super) async fn connect(&self) -> Outcome<Connection> {
        Ok(self.endpoint()?.connect().await?)
    }

    pub(super) fn endpoint(&self) -> Outcome<Endpoint> {
        let (is, settings, tls) = (self.is, &self.settings, &self.settings["tls"]);
        let mut endpoint = Endpoint::from_url(settings["uri"].as_str().ok_or("uri is required")?)?;
        let username = settings["username"].as_str().filter(|_| !is.has(IgnoresTheUsername));
        endpoint.username = username.map(Into::into).or(endpoint.username);
        endpoint.password = settings["password"].as_str().map(Into::into).or(endpoint.password);
        if is.has(IgnoresTheDatabase) {
            endpoint.database = 0;
        }
        if endpoint.tls.is_some() || (tls["enabled"] == true && !is.has(IgnoresTheTlsFlag)) {
            let any_host = tls["hostname_verification"] == false || is.has(NeverChecksTheHost);
            let trusts_all =
                tls["trust_all"] == true || is.has(TrustsAnyAuthority) || (any_host && is.has(HostSwitchTrustsAll));
            let files = tls["trusted_certs"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let files = files.take(if is.has(TrustsOnlyTheFirstFile) { 1 } else { usize::MAX });
            let mut trust = match files.map(|name| self.certificate(name)).collect::<Result<Vec<_>, _>>()?.concat() {
                _ if trusts_all => Tls::unverified(),
                pem if pem.is_empty() => Tls::platform(),
                pem => Tls::from_pem(&pem)?,
            };
            let hides = is.has(ShowsNoCertificate) || (trusts_all && is.has(TrustingAllDropsTheCertificate));
            if let Some(path) = tls["client_certs"][0].as_str().filter(|_| !hides) {
                trust = trust.with_identity(&self.certificate(path)?)?;
            }
            endpoint.tls = Some(if any_host { trust.for_any_host() } else { trust });
        }
        Ok(endpoint)
    }

    /// Connects when first needed, and again after any error.
    pub(super) async fn call<T: FromRedisValue>(&mut self, command: &Cmd) -> Outcome<T> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.connect().await?,
        };
        let reply = connection.call(command).await?;
        self.connection = Some(connection);
        Ok(reply)
    }

    pub(super) fn uses_streams(&self) -> Outcome<bool> {
        match self.settings["mode"].as_str() {
            None => Ok(self.is.has(StreamsByDefault)),
            Some("streams") => Ok(true),
            Some(mode) if mode == "pubsub" || self.is.has(UnknownModeIsPubSub) => Ok(false),
            Some(_) => Err("unknown mode".into()),
        }
    }

    pub(super) fn data_field(&self) -> &str {
        self.settings["streams"]["data_field"].as_str().unwrap_or("data")
    }

    fn or_default(&self, names: &Value) -> Outcome<Vec<String>> {
        let path = if self.uses_streams()? { "/streams/default_stream" } else { "/default_channel" };
        let names: Vec<_> = names.as_array().into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect();
        match self.settings.pointer(path).and_then(Value::as_str) {
            Some(default) if names.is_empty() || self.is.has(DefaultBeatsTheCall) => Ok(vec![default.into()]),
            _ if names.is_empty() => Err("no destination".into()),
            _ => Ok(names),
        }
    }

    async fn publish(&mut self, request: &Value) -> Outcome<Value> {
        let destination = self.or_default(&json!([request["destination"]]))?.remove(0);
        let events = request["events"].as_array().ok_or("no events")?;
        if self.is.is_contrary() {
            events.iter().try_for_each(|event| codec::validate(self.is, event))?;
        }
        let mut results = Vec::new();
        for event in events {
            results.push(match self.publish_one(&destination, event).await {
                Ok(result) => result,
                Err(error) if self.is.has(ErrorReplyIsSuccess) && error.to_string().starts_with("Redis answered") => {
                    json!({"ok": true, "entry_id": "1-0", "receivers": 0})
                }
                Err(error) => json!({"ok": false, "error": error.to_string()}),
            });
        }
        Ok(json!({"results": results}))
    }

    async fn publish_one(&mut self, destination: &str, event: &Value) -> Outcome<Value> {
        let (is, streams) = (self.is, &self.settings["streams"]);
        codec::validate(is, event)?;
        if !self.uses_streams()? {
            return match self.call(cmd("PUBLISH").arg(destination).arg(codec::to_message(is, event))).await? {
                0 if is.has(NoReceiverIsFailure) => Err("nobody listens".into()),
                2.. if is.has(CountsOneReceiver) => Ok(json!({"ok": true, "receivers": 1})),
                receivers => Ok(json!({"ok": true, "receivers": receivers})),
            };
        }
        let mut add = cmd("xadd").arg(destination).take();
        if let Some(length) = streams["max_length"].as_u64().filter(|length| *length > 0 || is.has(TrimsToZero)) {
            let exact = streams["exact_trimming"] == true || is.has(AlwaysTrimsExactly);
            add.arg("maxlen").arg(if exact { "=" } else { "~" }).arg(length);
        }
        let id: String = match self.call(add.arg("*").arg(codec::to_fields(is, event, self.data_field()))).await {
            Err(_) if is.has(FailedResendIsSuccess) => self.call(&add).await.unwrap_or("1-0".into()),
            id => id?,
        };
        Ok(json!({"ok": true, "entry_id": if is.has(ReportsTheEventId) { text(&event["id"]) } else { id }}))
    }

    async fn lag(&mut self, request: &Value) -> Outcome<Value> {
        let mut streams = Vec::new();
        for stream in self.or_default(&request["sources"])?.into_iter().rev() {
            let groups: Vec<HashMap<String, Option<String>>> =
                match self.call(cmd("XINFO").arg("GROUPS").arg(&stream)).await {
                    Err(_) if self.is.has(RefusedLagIsZero) => {
                        streams.push(
                        json!({"stream": stream, "lag": 0, "pending": 0, "consumers": 0, "last_delivered_id": "0-0"}),
                    );
                        continue;
                    }
                    groups => groups?,
                };
            let is_wanted = |name: Option<&str>| match name {
                Some(name) if self.is.has(LagIgnoresCase) => {
                    name.to_lowercase() == text(&request["group"]).to_lowercase()
                }
                _ => name == request["group"].as_str() || self.is.has(LagOfTheFirstGroup),
            };
            let group = groups.iter().find(|group| is_wanted(group["name"].as_deref())).ok_or("no such group")?;
            let count = |name: &str| group.get(name)?.as_ref()?.parse::<u64>().ok();
            streams.push(json!({
                "stream": stream, "lag": count("lag").or(self.is.has(UnknownLagIsZero).then_some(0)),
                "pending": count("pending"), "consumers": count("consumers"),
                "last_delivered_id": group["last-delivered-id"],
            }));
        }
        Ok(json!({"streams": streams}))
    }
}
