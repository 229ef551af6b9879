//! The checks of what the server holds.
//!
//! A client may clean up after it has answered, and nothing signals when. So a check is repeated until it passes or
//! its time is up.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use redis::{Value, cmd};

use super::pending::pending_events;
use super::timing::wait_limit;
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::record::Events;
use crate::contracts::cloudevents::scenario::ServerCheck;
use crate::model::error::{Stop, require};
use crate::model::escape::quote;
use crate::model::wording::count;
use crate::server::Node;

const FIRST_PAUSE: Duration = Duration::from_millis(2);
const MAX_PAUSE: Duration = Duration::from_millis(100);

pub(super) async fn wait_for(context: &mut ScenarioContext, events: &Events, check: &ServerCheck) -> Result<(), Stop> {
    let began = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        let is_last_try = began.elapsed() > wait_limit(context);
        match check_once(context.servers.primary_mut(), events, check).await {
            Err(Stop::Fail(_)) if !is_last_try => tokio::time::sleep(pause).await,
            verdict => return verdict,
        }
        pause = (pause * 2).min(MAX_PAUSE);
    }
}

async fn check_once(node: &mut Node, events: &Events, check: &ServerCheck) -> Result<(), Stop> {
    match check {
        ServerCheck::Length { stream, length } => {
            let actual = node.call(cmd("XLEN").arg(stream)).await?;
            require!(actual == *length, "{} has {}, not {length}", quote(stream), count(actual, "entry", "entries"));
        }
        ServerCheck::NobodyListens(channel) => {
            let (_, actual): (Value, usize) = node.call(cmd("PUBSUB").arg("NUMSUB").arg(channel)).await?;
            require!(actual == 0, "{} still has {}", quote(channel), count(actual, "subscriber", "subscribers"));
        }
        ServerCheck::Pending { group, events: names } => {
            let expected = BTreeSet::from_iter(events.find_all(names));
            let actual = BTreeSet::from_iter(pending_events(node, events, group).await?.into_keys());
            let group = quote(group);
            require!(
                expected == actual,
                "the group {group} has {} pending, not {}",
                events.list(actual),
                events.list(expected)
            );
        }
        ServerCheck::NotPending { group, events: names } => {
            let pending = pending_events(node, events, group).await?;
            let mut left = BTreeSet::from_iter(events.find_all(names));
            left.retain(|index| pending.contains_key(index));
            require!(left.is_empty(), "the group {} still has {} pending", quote(group), events.list(left));
        }
        ServerCheck::DifferentOwners { events: names, group } => {
            let pending = pending_events(node, events, group).await?;
            let owners: Vec<_> = names.iter().filter_map(|name| pending.get(&events.find(name))).collect();
            let [one, other] = owners[..] else {
                let found = events.list(pending.keys().copied());
                return Err(Stop::fail(format!("the group {} has {found} pending", quote(group))));
            };
            require!(one != other, "two subscriptions use the same consumer name, {}", quote(one));
        }
        ServerCheck::Consumers { group, count: expected, stream } => {
            let actual = count_consumers(node, stream, group).await?;
            let found = count(actual, "consumer", "consumers");
            let group = quote(group);
            require!(actual == *expected, "the group {group} has {found} in {}, not {expected}", quote(stream));
        }
    }
    Ok(())
}

async fn count_consumers(node: &mut Node, stream: &str, group: &str) -> Result<usize, Stop> {
    match node.call::<Vec<Value>>(cmd("XINFO").arg(&["CONSUMERS", stream, group])).await {
        Ok(consumers) => Ok(consumers.len()),
        Err(error) if error.code().is_some() => Err(Stop::fail(format!("the group is gone: {error}"))),
        Err(error) => Err(error.into()),
    }
}
