//! Comparing the results of one `publish` call with the commands that the client sent during it.
//!
//! Each `XADD` or `PUBLISH` is matched to an event of the call, and the event records what was sent for it. Then each
//! result that reports a success must have a command that Redis applied.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;
use sinkcheck_reference::json;

use super::commands::{Xadd, publishes};
use super::entry;
use crate::contracts::cloudevents::event;
use crate::contracts::cloudevents::record::{Events, Outcome, TrackedEvent};
use crate::contracts::cloudevents::scenario::{Fields, Settings};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show};
use crate::model::wording::count;
use crate::tap::{Command, Fate};

/// A command that Redis applied.
#[derive(Clone, Copy)]
struct Applied<'a> {
    command: &'a Command,
    /// None if the payload does not show which event it is.
    index: Option<usize>,
}

pub(crate) struct PublishCall<'a> {
    settings: &'a Settings,
    events: &'a mut Events,
    /// The call's events.
    indices: Range<usize>,
    destination: &'a str,
}

impl<'a> PublishCall<'a> {
    pub(crate) fn new(
        settings: &'a Settings,
        events: &'a mut Events,
        indices: Range<usize>,
        destination: &'a str,
    ) -> Self {
        Self { settings, events, indices, destination }
    }

    /// After a fault the client may send a command again, so order and number are checked only without one.
    pub(crate) fn check_commands(&mut self, commands: &[Command], had_fault: bool) -> Result<(), Stop> {
        let mut applied = Vec::new();
        for command in commands.iter().filter(|command| publishes(command)) {
            let index = self.check_command(command)?;
            // On a connection that has subscribed, the tap does not match replies to commands.
            if command.succeeded() || (command.fate == Fate::Forwarded && command.reply.is_none()) {
                applied.push(Applied { command, index });
            }
        }
        self.check_successes(&applied)?;
        if !had_fault {
            self.check_order_and_number(&applied)?;
        }
        Ok(())
    }

    /// Returns the command's event, if it is known.
    fn check_command(&mut self, command: &Command) -> Result<Option<usize>, Stop> {
        if command.is("XADD") != self.settings.uses_streams() {
            let message = format!("the client is in the wrong mode: it sent {}", excerpt(&command.shown(), 200));
            return Err(Stop::broke("CES-1", message));
        }
        if command.args.get(1).is_none_or(|key| *key != self.destination.as_bytes()) {
            let shown = excerpt(&command.shown(), 200);
            return Err(Stop::broke("CES-3", format!("the destination is not {}: {shown}", quote(self.destination))));
        }
        if command.is("XADD") { Ok(Some(self.check_xadd(command)?)) } else { self.check_message(command) }
    }

    /// The call's event with this id or data.
    fn identify(&self, id: Option<&str>, data: &[u8]) -> Option<usize> {
        if self.indices.len() == 1 {
            return Some(self.indices.start);
        }
        if let Some(id) = id
            && let Some(index) = self.events.with_id(id)
            && self.indices.contains(&index)
        {
            return Some(index);
        }
        self.indices.clone().find(|index| self.events[*index].data().is_stored_as(data))
    }

    fn check_xadd(&mut self, command: &Command) -> Result<usize, Stop> {
        let Xadd { trim, id, fields } = Xadd::read(command);
        let data_field = self.settings.data_field();
        let data = event::field(&fields, data_field);
        let event_id = event::field(&fields, "ce_id").and_then(|id| str::from_utf8(id).ok());
        let Some(index) = self.identify(event_id, data.unwrap_or_default()) else {
            let message = format!("this entry is not one of the call's events: {}", command.shown());
            return Err(Stop::broke("CEA-2", message));
        };
        let tracked = &mut self.events[index];
        check_sent_event_is_valid(tracked)?;
        let expected_trim = self.settings.trim_clause();
        if trim != expected_trim {
            let message = format!("the trim clause is {}, not {}", quote(trim), quote(expected_trim));
            return Err(Stop::broke("CEA-3", message));
        }
        if id != "*" {
            return Err(Stop::broke("CEA-1", format!("{} was added with the id {}, not *", tracked.name(), quote(id))));
        }
        if let Some(flaw) = entry::flaw(tracked, &fields, data_field) {
            return Err(Stop::broke("CEA-2", format!("the entry of {} {}", tracked.name(), excerpt(&flaw, 600))));
        }
        if data.is_none() {
            // An entry with no data field may be delivered as an object of its fields (CEO-4).
            tracked.accept_any_data();
        }
        tracked.mark_sent(fields);
        Ok(index)
    }

    fn check_message(&mut self, command: &Command) -> Result<Option<usize>, Stop> {
        let payload = command.args.get(2).map(|payload| &payload[..]).unwrap_or_default();
        let structured = match json::parse(payload) {
            Ok(Value::Object(members)) if members.contains_key("specversion") => Some(members),
            _ => None,
        };
        let id = structured.as_ref().and_then(|event| event.get("id")).and_then(Value::as_str);
        let Some(index) = self.identify(id, payload) else { return Ok(None) };
        let tracked = &mut self.events[index];
        check_sent_event_is_valid(tracked)?;
        tracked.mark_sent(vec![(Vec::new(), payload.to_vec())]);
        let Some(event) = structured else {
            tracked.mark_opaque();
            return Ok(Some(index));
        };
        let flaw = match event::lost_attribute(tracked.members(), &event) {
            Some(flaw) => flaw,
            None if tracked.has_its_data_in(&event) => return Ok(Some(index)),
            None => format!("its data is not {}", tracked.data().shown()),
        };
        let payload = excerpt(&show(payload), 400);
        Err(Stop::broke("CEV-7", format!("{} was published as {payload}: {flaw}", tracked.name())))
    }

    /// Each success needs its own command. A failure is not checked, because a reply can be lost.
    fn check_successes(&mut self, applied: &[Applied<'_>]) -> Result<(), Stop> {
        let mut unmatched = applied.to_vec();
        for index in self.indices.clone() {
            let tracked = &mut self.events[index];
            if tracked.error().is_some() {
                continue;
            }
            if let Some(flaw) = event::flaw(tracked.members()) {
                return Err(flaw.stop(format!("publishing {} succeeded, though {}", tracked.name(), flaw.cause)));
            }
            let Some(position) = unmatched.iter().position(|it| it.index.is_none() || it.index == Some(index)) else {
                let message = format!("publishing {} succeeded, but Redis never accepted it", tracked.name());
                return Err(Stop::broke("CEV-6", message));
            };
            let matched = unmatched.remove(position);
            if matched.index.is_none() {
                tracked.mark_opaque();
            }
            check_receivers(tracked, matched.command)?;
        }
        Ok(())
    }

    fn check_order_and_number(&self, applied: &[Applied<'_>]) -> Result<(), Stop> {
        let order: Vec<_> = applied.iter().filter_map(|it| it.index).collect();
        let is_in_order = order.is_sorted_by(|one, next| one < next);
        let all_succeeded = self.indices.clone().all(|index| self.events[index].error().is_none());
        let has_extra_commands = all_succeeded && applied.len() > self.indices.len();
        if is_in_order && !has_extra_commands {
            return Ok(());
        }
        let rule = if self.settings.uses_streams() { "CEA-1" } else { "CEP-1" };
        let asked = self.events.list(self.indices.clone());
        let commands = count(applied.len(), "command", "commands");
        let sent = self.events.list(order);
        Err(Stop::broke(rule, format!("the client was asked to publish {asked}, but it sent {sent} in {commands}")))
    }

    /// Only `--strict` makes a client refuse these values (CEO-23).
    pub(crate) fn check_no_forbidden_value_was_sent(&self) -> Result<(), Stop> {
        for tracked in self.tracked() {
            if tracked.sent().is_some()
                && let Some(flaw) = event::forbidden_value(tracked.members())
            {
                return Err(flaw.stop(format!("{} was sent to Redis, though {}", tracked.name(), flaw.cause)));
            }
        }
        Ok(())
    }

    pub(crate) fn has_entry_ids(&self) -> bool {
        self.tracked().iter().any(|tracked| tracked.entry_id().is_some())
    }

    /// Each id must be that of the event's own entry, unless trimming has removed the entry.
    pub(crate) fn check_entry_ids(&self, fields_by_id: &HashMap<&str, &Fields>) -> Result<(), Stop> {
        for tracked in self.tracked() {
            let Some(id) = tracked.entry_id() else { continue };
            let is_correct = match fields_by_id.get(id) {
                Some(fields) => tracked.sent() == Some(*fields),
                None => self.settings.max_length().is_some(),
            };
            if !is_correct {
                let message =
                    format!("the result of {} gives {}, which is not its entry's id", tracked.name(), quote(id));
                return Err(Stop::broke("CEA-1", message));
            }
        }
        Ok(())
    }

    fn tracked(&self) -> &[TrackedEvent] {
        &self.events.all()[self.indices.clone()]
    }
}

fn check_sent_event_is_valid(tracked: &TrackedEvent) -> Result<(), Stop> {
    match event::flaw(tracked.members()) {
        Some(flaw) => Err(flaw.stop(format!("{} was sent to Redis, though {}", tracked.name(), flaw.cause))),
        None => Ok(()),
    }
}

/// The result must give the number of subscribers that Redis replied with.
fn check_receivers(tracked: &TrackedEvent, command: &Command) -> Result<(), Stop> {
    if let Outcome::Receivers(given) = *tracked.outcome()
        && let Some(counted) = integer_reply(command)
        && given != counted
    {
        let counted = count(counted as usize, "subscriber", "subscribers");
        let message = format!("Redis counted {counted} for {}, but the result says {given}", tracked.name());
        return Err(Stop::broke("CEP-1", message));
    }
    Ok(())
}

fn integer_reply(command: &Command) -> Option<u64> {
    let reply = str::from_utf8(command.reply.as_deref()?).ok()?;
    reply.strip_prefix(':')?.trim().parse().ok()
}
