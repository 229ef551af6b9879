//! Telling a sink that refuses this input from one that refuses everything, such as an adapter that is not finished.
//!
//! The second has one cause, however many scenarios it fails. It shows by refusing the plainest request in the same words.

use serde_json::json;
use sinkcheck_reference::cdc::Entity;

use super::under;
use crate::contract::ScenarioContext;
use crate::contracts::cdc::execute::{Cdc, connect};
use crate::contracts::cdc::scenario::{InputChange, NamedValues, Plan, configuration_names};
use crate::model::error::Stop;
use crate::subject::Session;

impl Cdc {
    /// Connecting has wrongly failed with this error.
    pub(crate) async fn unless_it_never_connects(
        session: &mut Session,
        context: &mut ScenarioContext,
        error: &str,
        stop: Stop,
    ) -> Stop {
        // What a sink has done on a connection is better evidence.
        let has_connected = context.servers.nodes().iter().any(|node| node.tap.watcher().connections() > 0);
        if !needs_probe(&stop, "CONN-1") || has_connected {
            return stop;
        }
        if connect_plainly(session, context).await.as_deref() == Some(error) { under("CONN-1", stop) } else { stop }
    }

    /// A write has wrongly failed with this error.
    pub(crate) async fn unless_it_never_writes(
        &self,
        session: &mut Session,
        context: &mut ScenarioContext,
        error: &str,
        stop: Stop,
    ) -> Stop {
        let has_written = context.commands().iter().any(|command| command.is("XADD"));
        if !needs_probe(&stop, "OP-1") || has_written || self.plan.sweeps_connecting {
            return stop;
        }
        if self.write_plainly(session, context).await.as_deref() == Some(error) { under("OP-1", stop) } else { stop }
    }

    /// The error of a new sink with the default settings, for a plain insert.
    async fn write_plainly(&self, session: &mut Session, context: &mut ScenarioContext) -> Option<String> {
        session.close().await.ok()?;
        let defaults: NamedValues = configuration_names().map(|name| (name, None)).collect();
        connect::open(session, context, &self.plan, &defaults).await.ok()?.ok()?;
        let request =
            json!({"entity": Entity::new("sinkcheck-probe", ["id"]), "changes": [InputChange::numbered(1, None)]});
        session.request("write", request).await.ok()?.err()
    }
}

/// The error of a new sink that is given only a host and a port.
async fn connect_plainly(session: &mut Session, context: &mut ScenarioContext) -> Option<String> {
    session.close().await.ok()?;
    connect::open(session, context, &Plan::default(), &[]).await.ok()?.err()
}

fn needs_probe(stop: &Stop, plain_rule: &str) -> bool {
    matches!(stop, Stop::Fail(failure) if failure.rule != Some(plain_rule))
}
