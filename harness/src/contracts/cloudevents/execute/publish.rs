//! Having the client publish events, and collecting what reached Redis for the comparison.

use redis::cmd;

use super::client::Client;
use super::faults::Faults;
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::publish::PublishCall;
use crate::contracts::cloudevents::compare::results::refused;
use crate::contracts::cloudevents::record::{Draft, Events, TrackedEvent};
use crate::contracts::cloudevents::scenario::{EventName, ExpectedOutcome};
use crate::model::error::{Stop, require};
use crate::model::escape::quote;
use crate::server::Node;
use crate::tap::Fate;

/// Makes one `publish` call. An event may fail, but each result must agree with what Redis got.
pub(super) async fn publish(
    client: &mut Client<'_>,
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &mut Events,
    names: &[EventName],
    destination: Option<&str>,
) -> Result<(), Stop> {
    let settings = client.settings();
    let drafts: Vec<_> = names.iter().map(|name| events.take_draft(name)).collect();
    let members: Vec<_> = drafts.iter().map(Draft::members).collect();
    let faults_before = faults.count(context);
    let published = client.publish(context.servers.tap(), &members, destination).await?;

    let destination = destination.or(settings.default_destination()).unwrap_or_default();
    let first = events.all().len();
    for (draft, outcome) in drafts.into_iter().zip(published.outcomes) {
        let mut tracked = TrackedEvent::from_draft(draft, destination, outcome);
        tracked.mark_clock_id();
        events.add(tracked);
    }
    let indices = first..events.all().len();
    let had_fault = faults.count(context) != faults_before;
    if had_fault {
        for index in indices.clone() {
            events[index].allow_repeats();
        }
    }

    let mut commands = context.servers.tap().inspect(|commands| commands[published.commands].to_vec());
    if faults_before > 0 {
        // During this call the tap may have read what an earlier call wrote to a connection that was cut.
        commands.retain(|command| command.fate != Fate::Withheld);
    }
    let mut call = PublishCall::new(settings, events, indices, destination);
    call.check_commands(&commands, had_fault)?;
    if context.strict {
        call.check_no_forbidden_value_was_sent()?;
    }
    if call.has_entry_ids() {
        check_stream(context.servers.primary_mut(), settings.database(), destination, &call).await?;
    }
    if settings.uses_streams() {
        client.allow_stream(destination);
    }
    Ok(())
}

async fn check_stream(node: &mut Node, database: u32, stream: &str, call: &PublishCall<'_>) -> Result<(), Stop> {
    let exists: bool = node.call(cmd("EXISTS").arg(stream)).await?;
    if !exists {
        return Err(Stop::broke("CEC-1", format!("database {database} has no stream {}", quote(stream))));
    }
    let entries = node.entries(stream.as_bytes()).await?.unwrap_or_default();
    let fields_by_id = entries.iter().map(|entry| (entry.id.as_str(), &entry.fields)).collect();
    call.check_entry_ids(&fields_by_id)
}

/// Checks whether these events were published. A failure that the step allows becomes the client's last error.
pub(super) fn check_outcomes(
    client: &mut Client<'_>,
    events: &Events,
    names: &[EventName],
    expect: ExpectedOutcome,
) -> Result<(), Stop> {
    for name in names {
        let Some(why) = events.named(name).error() else {
            require!(expect != ExpectedOutcome::Refusal, "publishing {} succeeded, but it should fail", name.text);
            continue;
        };
        if expect == ExpectedOutcome::Success {
            return Err(refused(&format!("publishing {}", name.text), why));
        }
        client.set_last_error(Some(why.to_owned()));
    }
    Ok(())
}
