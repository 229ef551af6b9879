//! The checks that send the client no request. They look at earlier answers, the commands and the server's state.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use redis::{Value, cmd};

use super::tracked::Outcome;
use super::{CloudEvents, wait_limit, wire};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::event::parses_as;
use crate::contracts::cloudevents::scenario::{EventCheck, EventName};
use crate::model::error::{Stop, require};
use crate::model::escape::quote;
use crate::model::wording::count;
use crate::server::Node;

/// The id and consumer of each entry that is pending. A key with no such group has none.
pub(super) async fn pending(node: &mut Node, stream: &str, group: &str) -> Result<Vec<(String, String)>, Stop> {
    let entries: Vec<Vec<String>> = match node.call(cmd("XPENDING").arg(&[stream, group, "-", "+", "1000000"])).await {
        Err(error) if matches!(error.code(), Some("NOGROUP" | "WRONGTYPE")) => Vec::new(),
        entries => entries?,
    };
    Ok(entries.into_iter().filter_map(|entry| Some((entry.first()?.clone(), entry.get(1)?.clone()))).collect())
}

impl CloudEvents {
    pub(super) async fn check(&mut self, context: &mut ScenarioContext, check: &EventCheck) -> Result<(), Stop> {
        let tap = context.servers.tap();
        match check {
            EventCheck::Published { events, expect } => self.check_published(events, *expect),
            EventCheck::ErrorNames(words) => self.check_error(words),
            EventCheck::Lag(rows) => self.check_lag(rows.as_deref(), context.strict),
            EventCheck::CameWith(name, members) => self.check_came_with(name, members),
            EventCheck::Entry(name, fields) => self.check_entry(name, fields),
            EventCheck::TrimClause(clause) => tap.inspect(|commands| wire::check_trim_clause(commands, clause)),
            EventCheck::ReadCount(count) => tap.inspect(|commands| wire::check_read_count(commands, *count)),
            EventCheck::Golden => self.check_golden(context),
            EventCheck::Receivers(name, expected) => match &self.tracked.named(name).outcome {
                Outcome::Receivers(given) if given == expected => Ok(()),
                Outcome::Receivers(given) => {
                    Err(Stop::broke("CEP-1", format!("{} reached {given}, not {expected}", name.text)))
                }
                _ => Err(Stop::fail(format!("{} was not published to a channel", name.text))),
            },
            EventCheck::Token(name, expected) => {
                let token = self.last_delivery(Some(name))?.token.clone().unwrap_or_default();
                let differs = || Stop::fail("the token differs (CEO-17)").with_diff(quote(expected), quote(&token));
                if token == *expected { Ok(()) } else { Err(differs()) }
            }
            _ => {
                // A client may clean up after it has answered, and nothing signals when, so this polls.
                let (began, mut pause) = (Instant::now(), Duration::from_millis(2));
                loop {
                    let is_last = began.elapsed() > wait_limit(context);
                    match self.check_server(context.servers.primary_mut(), check).await {
                        Err(Stop::Fail(_)) if !is_last => tokio::time::sleep(pause).await,
                        verdict => return verdict,
                    }
                    pause = (pause * 2).min(Duration::from_millis(100));
                }
            }
        }
    }

    async fn check_server(&self, node: &mut Node, check: &EventCheck) -> Result<(), Stop> {
        let indices = |events: &[EventName]| events.iter().map(|name| self.tracked.find(name)).collect::<BTreeSet<_>>();
        match check {
            EventCheck::Length { stream, length } => {
                let actual = node.call(cmd("XLEN").arg(stream)).await?;
                require!(
                    actual == *length,
                    "{} has {}, not {length}",
                    quote(stream),
                    count(actual, "entry", "entries")
                );
            }
            EventCheck::NobodyListens(channel) => {
                let (_, actual): (Value, usize) = node.call(cmd("PUBSUB").arg("NUMSUB").arg(channel)).await?;
                require!(actual == 0, "{} still has {}", quote(channel), count(actual, "subscriber", "subscribers"));
            }
            EventCheck::Pending { group, events } => {
                let (expected, actual) = (indices(events), self.pending_in(node, group).await?.into_keys().collect());
                let (wanted, found) =
                    (self.tracked.list(expected.clone()), self.tracked.list(BTreeSet::clone(&actual)));
                require!(expected == actual, "the group {} has {found} pending, not {wanted}", quote(group));
            }
            EventCheck::NotPending { group, events } => {
                let pending = self.pending_in(node, group).await?;
                let left: Vec<_> = indices(events).into_iter().filter(|index| pending.contains_key(index)).collect();
                require!(left.is_empty(), "the group {} still has {} pending", quote(group), self.tracked.list(left));
            }
            EventCheck::DifferentOwners { events, group } => {
                let pending = self.pending_in(node, group).await?;
                let [Some(one), Some(other)] = events.each_ref().map(|name| pending.get(&self.tracked.find(name)))
                else {
                    return Err(Stop::fail(format!(
                        "the group {} has {} pending",
                        quote(group),
                        self.tracked.list(pending.keys().copied())
                    )));
                };
                require!(one != other, "two subscriptions are both the consumer {}", quote(one));
            }
            EventCheck::Consumers { group, count: expected, stream } => {
                let actual = match node.call::<Vec<Value>>(cmd("XINFO").arg(&["CONSUMERS", stream, group])).await {
                    Err(error) if error.code().is_some() => {
                        return Err(Stop::fail(format!("the group is gone: {error}")));
                    }
                    consumers => consumers?.len(),
                };
                let found = count(actual, "consumer", "consumers");
                require!(
                    actual == *expected,
                    "the group {} has {found} in {}, not {expected}",
                    quote(group),
                    quote(stream)
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The tracked events that a group has pending in any stream, each with its consumer.
    pub(super) async fn pending_in(&self, node: &mut Node, group: &str) -> Result<BTreeMap<usize, String>, Stop> {
        let mut all = BTreeMap::new();
        for stream in &self.keys {
            let entries = pending(node, stream, group).await?.into_iter();
            all.extend(entries.filter_map(|(id, consumer)| Some((self.tracked.at(stream, &id)?, consumer))));
        }
        Ok(all)
    }

    fn check_entry(&self, name: &EventName, expected: &[(String, Option<Vec<u8>>)]) -> Result<(), Stop> {
        let fields = self.tracked.named(name).sent.as_ref();
        let fields = fields.ok_or_else(|| Stop::fail(format!("the client added no entry for {}", name.text)))?;
        for (field, expected) in expected {
            let actual = fields.iter().find(|(own, _)| own == field.as_bytes()).map(|(_, value)| value);
            let json = expected.as_ref().and_then(|json| sinkcheck_reference::json::parse(json).ok());
            let by_value = json.zip(actual).is_some_and(|(json, actual)| parses_as(actual, &json));
            if expected.as_ref() != actual && !(by_value && field == self.plan.data_field()) {
                let shown = |value: Option<&Vec<u8>>| value.map_or("(absent)".into(), quote);
                let message = format!("the field {} of {} differs", quote(field), name.text);
                return Err(Stop::broke("CEA-2", message).with_diff(shown(expected.as_ref()), shown(actual)));
            }
        }
        Ok(())
    }
}
