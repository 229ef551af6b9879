//! Publishing, and comparing each result with what reached Redis.

use redis::cmd;
use serde_json::{Value, json};

use super::tracked::{EventKind, Outcome, TrackedEvent};
use super::wire::Xadd;
use super::{CloudEvents, answers};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::event::{self, CONTENT_TYPE, Data, Members};
use crate::contracts::cloudevents::scenario::{EventName, Fields};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show, show_word};
use crate::model::wording::count;
use crate::server::Node;
use crate::subject::Session;
use crate::tap::{Command, Fate};

/// CEO-3.
pub(super) fn is_content_type_field(name: &str) -> bool {
    name.to_ascii_lowercase().replace(|it: char| !it.is_alphanumeric(), "").ends_with("contenttype")
}

/// Whether an entry may give this content type to an event that has none (CEO-3, CEO-26).
fn fits_untyped(data: &Data, content_type: &str) -> bool {
    event::is_json(content_type)
        || (matches!(data, Data::Bytes(_)) && matches!(content_type, "" | "application/octet-stream"))
}

impl CloudEvents {
    /// Makes one `publish` call. If the call is refused, each event counts as failed.
    pub(super) async fn send(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        events: &[Members],
        to: Option<&str>,
    ) -> Result<Vec<Outcome>, Stop> {
        let mut request = json!({"events": events});
        if let Some(destination) = to {
            request["destination"] = destination.into();
        }
        let began = context.servers.tap().inspect(<[Command]>::len);
        let answer = session.request("publish", request).await?;
        self.publishing.push(began..context.servers.tap().inspect(<[Command]>::len));
        match answer {
            Ok(answer) => answers::outcomes(&answer, events.len(), self.plan.uses_streams()),
            Err(why) => Ok(vec![Outcome::Failed(why); events.len()]),
        }
    }

    pub(super) async fn publish(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        names: &[EventName],
        to: Option<&str>,
    ) -> Result<(), Stop> {
        let events: Vec<_> = names.iter().map(|name| self.event_named(&name.text)).collect();
        let faults_before = self.faults(context);
        let outcomes = self.send(session, context, &events, to).await?;
        let origin = to.or(self.plan.default_destination()).unwrap_or_default().to_owned();
        let mut call = Vec::new();
        for ((name, members), outcome) in names.iter().zip(events).zip(outcomes) {
            call.push(self.tracked.add(TrackedEvent {
                has_clock_id: true,
                ..TrackedEvent::event(&name.text, &origin, members, outcome)
            }));
        }
        let had_no_fault = self.faults(context) == faults_before;
        let node = context.servers.primary_mut();
        let window = self.publishing.last().cloned().unwrap_or_default();
        let mut commands = node.tap.inspect(|commands| commands[window].to_vec());
        // The tap may only now have read what an earlier call wrote to a connection that was cut.
        commands.retain(|command| command.fate != Fate::Withheld || faults_before == 0);
        call.iter().for_each(|index| self.tracked.all[*index].may_be_repeated = !had_no_fault);
        let applied = self.judge_commands(&commands, &call, &origin)?;
        self.judge_results(&applied, &call, had_no_fault)?;
        for tracked in
            call.iter().map(|index| &self.tracked[*index]).filter(|tracked| context.strict && tracked.sent.is_some())
        {
            if let Some((point, flaw)) = event::forbidden_value(&tracked.members) {
                return Err(Stop::broke(point, format!("{} was sent to Redis, though {flaw}", tracked.name)));
            }
        }
        if self.plan.uses_streams() {
            self.judge_ids(node, &call, &origin).await?;
            self.keys.insert(origin);
        }
        Ok(())
    }

    /// Judges each `XADD` or `PUBLISH` of a call. Returns the commands that Redis applied, each with its event if
    /// known.
    fn judge_commands<'c>(
        &mut self,
        commands: &'c [Command],
        call: &[usize],
        origin: &str,
    ) -> Result<Vec<(Option<usize>, &'c Command)>, Stop> {
        let mut applied = Vec::new();
        for command in commands.iter().filter(|command| command.is("XADD") || command.is("PUBLISH")) {
            let shown = || excerpt(&command.shown(), 200);
            if command.is("XADD") != self.plan.uses_streams() {
                return Err(Stop::broke("CES-1", format!("the client is in the wrong mode: it sent {}", shown())));
            } else if command.args.get(1).is_none_or(|key| *key != origin.as_bytes()) {
                return Err(Stop::broke("CES-3", format!("the destination is not {}: {}", quote(origin), shown())));
            }
            let index = if command.is("XADD") {
                Some(self.judge_xadd(command, call)?)
            } else {
                self.judge_message(command, call)?
            };
            // On a connection that has subscribed, the tap does not match replies to commands.
            if command.succeeded() || (command.fate == Fate::Forwarded && command.reply.is_none()) {
                applied.push((index, command));
            }
        }
        Ok(applied)
    }

    /// The call's event with this id or data. Fails if that event is invalid.
    fn sent_event(&self, call: &[usize], id: Option<&str>, raw: &[u8]) -> Result<Option<usize>, Stop> {
        let by_id = id.and_then(|id| self.tracked.with_id(id)).filter(|index| call.binary_search(index).is_ok());
        let by_data = || call.iter().copied().find(|index| self.tracked[*index].data.is_stored_as(raw));
        let index = by_id.or_else(by_data).or((call.len() == 1).then(|| call[0]));
        match index.and_then(|index| Some((&self.tracked[index].name, event::flaw(&self.tracked[index].members)?))) {
            Some((name, (rule, flaw))) => Err(Stop::broke(rule, format!("{name} was sent to Redis, though {flaw}"))),
            None => Ok(index),
        }
    }

    fn judge_xadd(&mut self, command: &Command, call: &[usize]) -> Result<usize, Stop> {
        let Xadd { trim, id, fields } = Xadd::read(command);
        let value =
            |wanted: &str| fields.iter().find(|(name, _)| name == wanted.as_bytes()).map(|(_, value)| &value[..]);
        let data = value(self.plan.data_field());
        let index =
            self.sent_event(call, value("ce_id").and_then(|id| str::from_utf8(id).ok()), data.unwrap_or_default())?;
        let index = index.ok_or_else(|| {
            Stop::broke("CEA-2", format!("this entry is not one of the call's events: {}", command.shown()))
        })?;
        let (tracked, clause) = (&mut self.tracked.all[index], self.plan.trim_clause());
        if trim != clause {
            return Err(Stop::broke("CEA-3", format!("the trim clause is {}, not {}", quote(trim), quote(clause))));
        } else if id != "*" {
            return Err(Stop::broke("CEA-1", format!("{} was added with the id {}, not *", tracked.name, quote(id))));
        } else if let Some(flaw) = entry_flaw(tracked, &fields, self.plan.data_field()) {
            return Err(Stop::broke("CEA-2", format!("the entry of {} {}", tracked.name, excerpt(&flaw, 600))));
        }
        if data.is_none() {
            // It may now read back as an object of its fields (CEO-4).
            tracked.data = Data::Unjudged;
        }
        tracked.sent = Some(fields);
        Ok(index)
    }

    fn judge_message(&mut self, command: &Command, call: &[usize]) -> Result<Option<usize>, Stop> {
        let payload = command.args.get(2).map_or(&[][..], |payload| payload);
        let structured = match sinkcheck_reference::json::parse(payload) {
            Ok(Value::Object(members)) if members.contains_key("specversion") => Some(members),
            _ => None,
        };
        let id = structured.as_ref().and_then(|event| event.get("id")).and_then(Value::as_str);
        let Some(index) = self.sent_event(call, id, payload)? else { return Ok(None) };
        let tracked = &mut self.tracked.all[index];
        tracked.sent = Some(vec![(Vec::new(), payload.to_vec())]);
        let Some(event) = structured else {
            tracked.kind = EventKind::Opaque;
            return Ok(Some(index));
        };
        let lost_data =
            || (!tracked.has_its_data_in(&event)).then(|| format!("its data is not {}", tracked.data.shown()));
        match event::lost_attribute(&tracked.members, &event).or_else(lost_data) {
            Some(flaw) => Err(Stop::broke(
                "CEV-7",
                format!("{} was published as {}: {flaw}", tracked.name, excerpt(&show(payload), 400)),
            )),
            None => Ok(Some(index)),
        }
    }

    /// A success must match a command that Redis applied. A failure is not checked, because a reply can be lost.
    fn judge_results(
        &mut self,
        applied: &[(Option<usize>, &Command)],
        call: &[usize],
        had_no_fault: bool,
    ) -> Result<(), Stop> {
        let succeeded: Vec<_> =
            call.iter().copied().filter(|index| !matches!(self.tracked[*index].outcome, Outcome::Failed(_))).collect();
        let mut unmatched = applied.to_vec();
        for &index in &succeeded {
            let tracked = &mut self.tracked.all[index];
            if let Some((rule, flaw)) = event::flaw(&tracked.members) {
                return Err(Stop::broke(rule, format!("publishing {} succeeded, though {flaw}", tracked.name)));
            }
            let Some(at) = unmatched.iter().position(|(event, _)| event.is_none_or(|event| event == index)) else {
                return Err(Stop::broke(
                    "CEV-6",
                    format!("publishing {} succeeded, but Redis never accepted it", tracked.name),
                ));
            };
            let (event, command) = unmatched.remove(at);
            if event.is_none() {
                tracked.kind = EventKind::Opaque;
            }
            let reply = command.reply.as_deref().and_then(|reply| str::from_utf8(reply).ok());
            let counted = reply.and_then(|reply| reply.strip_prefix(':')?.trim().parse().ok());
            if let (&Outcome::Receivers(given), Some::<u64>(counted)) = (&tracked.outcome, counted)
                && given != counted
            {
                return Err(Stop::broke(
                    "CEP-1",
                    format!("Redis counted {counted} for {}, and the result says {given}", tracked.name),
                ));
            }
        }
        let (order, rule) =
            (applied.iter().filter_map(|(event, _)| *event), if self.plan.uses_streams() { "CEA-1" } else { "CEP-1" });
        let is_complete = succeeded.len() == call.len();
        if had_no_fault
            && (!order.clone().is_sorted_by(|one, next| one < next) || (is_complete && !unmatched.is_empty()))
        {
            let (asked, commands) =
                (self.tracked.list(call.iter().copied()), count(applied.len(), "command", "commands"));
            return Err(Stop::broke(
                rule,
                format!("publishing {asked} took {commands}, for {}", self.tracked.list(order)),
            ));
        }
        Ok(())
    }

    /// Each id must be that of the event's own entry, unless trimming has removed the entry.
    async fn judge_ids(&self, node: &mut Node, call: &[usize], stream: &str) -> Result<(), Stop> {
        let mut stored =
            call.iter().filter_map(|index| Some((&self.tracked[*index], self.tracked[*index].entry_id()?))).peekable();
        if stored.peek().is_none() {
            return Ok(());
        }
        if !node.call::<bool>(cmd("EXISTS").arg(stream)).await? {
            return Err(Stop::broke(
                "CEC-1",
                format!("database {} has no stream {}", self.plan.database(), quote(stream)),
            ));
        }
        let entries = node.entries(stream.as_bytes()).await?.unwrap_or_default();
        let entries: std::collections::HashMap<_, _> =
            entries.iter().map(|entry| (entry.id.as_str(), &entry.fields)).collect();
        for (tracked, id) in stored {
            if entries.get(id).map_or(self.plan.max_length().is_none(), |fields| Some(*fields) != tracked.sent.as_ref())
            {
                return Err(Stop::broke(
                    "CEA-1",
                    format!("the result of {} gives {}, which is not its entry's id", tracked.name, quote(id)),
                ));
            }
        }
        Ok(())
    }
}

/// How an entry breaks CEA-2. It completes "the entry of A ...".
fn entry_flaw(tracked: &TrackedEvent, fields: &Fields, data_field: &str) -> Option<String> {
    let mut lacking: Vec<_> = event::attributes(&tracked.members).map(|(name, _)| name).collect();
    for (at, (field, value)) in fields.iter().enumerate() {
        let (name, text) = (String::from_utf8_lossy(field), str::from_utf8(value).ok());
        if fields[..at].iter().any(|(earlier, _)| earlier == field) {
            return Some(format!("has the field {} twice", show_word(field)));
        } else if name == data_field {
            if tracked.data.is_stored_as(value) {
                continue;
            }
            return Some(format!("has the data {}, not {}", quote(value), tracked.data.shown()));
        }
        let own = name.strip_prefix("ce_").filter(|own| tracked.members.contains_key(*own));
        let attribute = own.or(is_content_type_field(&name).then_some(CONTENT_TYPE)).unwrap_or_default();
        match event::attributes(&tracked.members).find(|(name, _)| *name == attribute).map(|(_, it)| event::text(it)) {
            Some(expected) if text.is_some_and(|text| event::same_attribute(attribute, &expected, text)) => {}
            Some(expected) => {
                return Some(format!("has {} in {}, not {}", quote(value), show_word(field), quote(expected)));
            }
            None if attribute == CONTENT_TYPE && text.is_some_and(|text| fits_untyped(&tracked.data, text)) => {}
            None => return Some(format!("has the field {}, which is not an attribute of the event", show_word(field))),
        }
        lacking.retain(|name| *name != attribute);
    }
    let has_data =
        matches!(tracked.data, Data::Nothing | Data::Unjudged) || fields.iter().any(|it| it.0 == data_field.as_bytes());
    match lacking.first() {
        Some(&CONTENT_TYPE) => Some("lacks the content type".into()),
        Some(name) => Some(format!("lacks the field ce_{name}")),
        None => (!has_data).then(|| format!("lacks the field {}", show_word(data_field))),
    }
}
