//! Starting and ending a subscription. Each try adds a subscriber to the record, even if the client refuses it.

use std::pin::pin;
use std::time::{Duration, Instant};

use super::client::{Client, Reply};
use super::faults::Faults;
use super::timing::{MAX_POLL, QUIET_PERIOD, wait_limit};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::results::refused;
use crate::contracts::cloudevents::event::Members;
use crate::contracts::cloudevents::record::{Events, Subscriber, Subscribers};
use crate::contracts::cloudevents::scenario::{Exit, ExpectedOutcome, Resume};
use crate::model::error::{Stop, require};
use crate::tap::{Effect, Rule, Tap};

/// What a step asks the client to subscribe to.
#[derive(Clone, Copy)]
pub(super) struct Subscription<'a> {
    pub(super) name: &'a str,
    /// Empty for the default channel or stream.
    pub(super) sources: &'a [String],
    pub(super) options: &'a Members,
}

/// The token that a subscription resumes with.
pub(super) fn token(events: &Events, subscribers: &Subscribers, resume: &Resume) -> Result<String, Stop> {
    let received = match resume {
        Resume::Event(name) => subscribers.last_delivery(Some(events.find(name)))?,
        Resume::LastDelivery => subscribers.last_delivery(None)?,
    };
    received.token.clone().ok_or_else(|| Stop::error("only an event from a stream has a token"))
}

pub(super) async fn subscribe(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    faults: &mut Faults,
    subscribers: &mut Subscribers,
    subscription: Subscription<'_>,
    expect: ExpectedOutcome,
) -> Result<(), Stop> {
    let who = subscription.name;
    let reply = if expect == ExpectedOutcome::Eventually {
        keep_trying(client, context, faults, subscribers, subscription).await?
    } else {
        // A client may refuse to open with an idle time of zero (CEO-12).
        let may_refuse_to_open = expect == ExpectedOutcome::Either && client.settings().claim_min_idle_ms() == 0;
        let opened = if may_refuse_to_open {
            client.try_to_open(context).await?
        } else {
            client.open(context).await?;
            Ok(())
        };
        let slow_command = faults.take_slow_command();
        let reply = match opened {
            Ok(()) => request(client, context, subscription, slow_command).await?,
            Err(why) => Err(why),
        };
        record(client, subscribers, subscription, reply.is_ok());
        reply
    };

    let must_succeed = matches!(expect, ExpectedOutcome::Success | ExpectedOutcome::Eventually);
    match &reply {
        Err(why) if must_succeed => return Err(refused(&format!("{who}'s subscription"), why)),
        Err(_) => {}
        Ok(()) => require!(expect != ExpectedOutcome::Refusal, "{who} subscribed, but should be refused"),
    }
    if expect != ExpectedOutcome::Success {
        client.set_last_error(reply.err());
    }
    Ok(())
}

/// Acts as an application that tries again after an error, and with a new client if that does not help.
async fn keep_trying(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    faults: &mut Faults,
    subscribers: &mut Subscribers,
    subscription: Subscription<'_>,
) -> Result<Reply, Stop> {
    let began = Instant::now();
    let mut pause = Duration::from_millis(1);
    loop {
        let is_last_try = began.elapsed() > wait_limit(context);
        let mut reply = client.try_to_open(context).await?;
        if reply.is_ok() {
            reply = request(client, context, subscription, faults.take_slow_command()).await?;
            record(client, subscribers, subscription, reply.is_ok());
        }
        if reply.is_ok() || is_last_try || faults.count(context) == 0 {
            return Ok(reply);
        }
        if pause > Duration::from_millis(2) && !subscribers.any_is_open() {
            client.close().await?;
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(MAX_POLL);
    }
}

async fn request(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    subscription: Subscription<'_>,
    slow_command: Option<String>,
) -> Result<Reply, Stop> {
    let subscribing = client.subscribe(subscription.name, subscription.sources, subscription.options);
    match slow_command {
        Some(command) => with_delay(context.servers.tap(), &command, subscribing).await,
        None => subscribing.await,
    }
}

/// Delays a command briefly. The client must not answer `subscribe` during the delay.
async fn with_delay(
    tap: &Tap,
    command: &str,
    subscribing: impl Future<Output = Result<Reply, Stop>>,
) -> Result<Reply, Stop> {
    let start = tap.inspect(|commands| commands.len());
    tap.inject(Rule::at(1, command, Effect::Pause).optional());
    let mut subscribing = pin!(subscribing);
    let delay = async {
        tap.paused().await;
        tokio::time::sleep(QUIET_PERIOD).await;
    };
    tokio::select! {
        reply = &mut subscribing => {
            // A client may never send that command, so this wait has a limit.
            let _ = tokio::time::timeout(QUIET_PERIOD, tap.paused()).await;
            let was_sent = tap.inspect(|commands| commands[start..].iter().any(|sent| sent.is(command)));
            tap.heal();
            let reply = reply?;
            require!(!was_sent || reply.is_err(), "the client answered `subscribe` before Redis had run the {command}");
            Ok(reply)
        }
        () = delay => {
            tap.heal();
            subscribing.await
        }
    }
}

fn record(client: &mut Client<'_>, subscribers: &mut Subscribers, subscription: Subscription<'_>, is_open: bool) {
    let settings = client.settings();
    let mut sources = subscription.sources.to_vec();
    if sources.is_empty() {
        sources.extend(settings.default_destination().map(str::to_owned));
    }
    // Creating a group also creates its stream.
    if subscription.options.contains_key("group") && settings.uses_streams() {
        for stream in &sources {
            client.allow_stream(stream);
        }
    }
    subscribers.add(Subscriber::new(subscription.name, sources, subscription.options.clone(), is_open));
}

pub(super) async fn leave(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    subscribers: &mut Subscribers,
    who: &str,
    exit: Exit,
) -> Result<(), Stop> {
    let subscriber = subscribers.named_mut(who);
    if !subscriber.is_open() {
        return Ok(());
    }
    subscriber.mark_closed();
    let reply = client.leave(who, exit == Exit::Abrupt).await?;
    if exit != Exit::Attempted {
        reply.map_err(|why| refused(&format!("ending {who}'s subscription"), &why))?;
    }
    let had_group = subscribers.all().iter().any(|subscriber| subscriber.group().is_some());
    if had_group && !subscribers.any_is_open() {
        // Until Redis notices that the connection has closed, the blocked read would consume the next entry.
        let _ = tokio::time::timeout(wait_limit(context), context.servers.tap().settled()).await;
    }
    Ok(())
}
