//! Telling a sink that refuses this input from one that refuses everything, such as an adapter that is not finished.
//!
//! The second has one cause, however many scenarios it fails. It refuses the simplest request too, with the same error.

use std::time::Duration;

use sinkcheck_reference::cdc::Entity;

use crate::contract::ScenarioContext;
use crate::contract::shared::changes::execute::{open, request_write};
use crate::contract::shared::changes::{InputChange, NamedValues, Plan, configuration_names};
use crate::contracts::cdc::blame::under;
use crate::model::error::Stop;
use crate::subject::Session;

/// Connecting has wrongly failed with this error.
pub(super) async fn unless_it_never_connects(
    session: &mut Session,
    context: &ScenarioContext,
    error: &str,
    stop: Stop,
) -> Stop {
    // What a sink has done on a connection is better evidence.
    let has_connected = context.servers.taps().any(|tap| tap.watcher().connections() > 0);
    if !needs_probe(&stop, "CONN-1") || has_connected {
        return stop;
    }
    if connect_plainly(session, context).await.as_deref() == Some(error) { under("CONN-1", stop) } else { stop }
}

/// A write has wrongly failed with this error.
pub(super) async fn unless_it_never_writes(
    session: &mut Session,
    context: &ScenarioContext,
    plan: &Plan,
    error: &str,
    stop: Stop,
) -> Stop {
    let has_written = context.commands().iter().any(|command| command.is("XADD"));
    if !needs_probe(&stop, "OP-1") || has_written || plan.sweeps_connecting {
        return stop;
    }
    if write_plainly(session, context, plan).await.as_deref() == Some(error) { under("OP-1", stop) } else { stop }
}

/// The error of a new sink with the default settings, for a plain insert.
async fn write_plainly(session: &mut Session, context: &ScenarioContext, plan: &Plan) -> Option<String> {
    session.close().await.ok()?;
    let defaults: NamedValues = configuration_names().map(|name| (name, None)).collect();
    open(session, context, plan, &defaults).await.ok()?.ok()?;
    let entity = Entity::new("sinkcheck-probe", ["id"]);
    request_write(session, &entity, &[InputChange::numbered(1, None)], Duration::ZERO).await.ok()?.err()
}

/// The error of a new sink that is given only a host and a port.
async fn connect_plainly(session: &mut Session, context: &ScenarioContext) -> Option<String> {
    session.close().await.ok()?;
    open(session, context, &Plan::default(), &[]).await.ok()?.err()
}

fn needs_probe(stop: &Stop, plain_rule: &str) -> bool {
    matches!(stop, Stop::Fail(failure) if failure.rule != Some(plain_rule))
}
