//! Why connecting had to fail, or to succeed.

use std::collections::HashSet;

use super::server_state::ServerState;
use super::stops::mistake;
use crate::contract::ScenarioContext;
use crate::contract::shared::changes::execute::Connection;
use crate::contract::shared::changes::{Expectation, Plan, Setup};
use crate::contract::shared::error_text;
use crate::contracts::cdc::compare::{Refusal, bad_setting};
use crate::contracts::cdc::scenario::Focus;
use crate::model::error::Stop;
use crate::subject::Answer;
use crate::tap::{Command, Fate};

/// Fails if the sink's answer to `open` is not what the plan expects.
pub(crate) fn check_connecting(
    answer: &Answer,
    context: &ScenarioContext,
    plan: &Plan,
    server: &ServerState,
    focus: &Focus,
) -> Result<(), Stop> {
    match (answer, plan.connecting, server.refusal(&plan.setup)) {
        (Ok(_), Expectation::Fails, Some(Refusal { rule, why, .. })) => {
            Err(Stop::broke(rule, format!("connecting succeeded, but it should fail, because {why}")))
        }
        (Ok(_), Expectation::Fails, None) => {
            Err(mistake("it expects connecting to fail, but no rule makes it fail, and it succeeded"))
        }
        (Err(_), Expectation::Succeeds, Some(Refusal { rule, why, .. })) => {
            Err(mistake(format!("it expects connecting to succeed, but {why} ({rule})")))
        }
        (Err(why), Expectation::Succeeds, None) => {
            let rule = rule_in_evidence(context, &plan.setup, why);
            let rule = rule.unwrap_or_else(|| focus.choose(&rules_in_use(&plan.setup, server)));
            Err(Stop::broke(rule, format!("connecting failed, but it should succeed: {why}")))
        }
        _ => Ok(()),
    }
}

/// The rule that a sink breaks by not connecting, if its error or its commands show one.
fn rule_in_evidence(context: &ScenarioContext, setup: &Setup, error: &str) -> Option<&'static str> {
    if bad_setting(setup).is_some() {
        return Some("CFG-5");
    }
    let has_timed_out = error_text::names(error, "timed out") || error_text::names(error, "timeout");
    if has_timed_out && setup.credential("commandTimeoutSeconds").is_some() && setup.cluster.is_none() {
        return Some("CONN-6");
    }
    rule_of_handshake(context, &context.commands(), setup, Connection::NotOpened)
}

/// The rules about connecting that these settings make use of, the most special first.
fn rules_in_use(setup: &Setup, server: &ServerState) -> Vec<&'static str> {
    let has_tls_setting = setup.is_on("enableTls") || setup.is_on("trustServerCertificate");
    let asked_for = [
        ("CONN-9", server.limits(setup).is_some()),
        ("CONN-8", setup.cluster.is_some()),
        ("CONN-7", has_tls_setting || setup.trust_store.is_some()),
        ("CONN-4", setup.credential("databaseName").is_some()),
        ("CONN-2", setup.user().is_some()),
        ("CONN-5", setup.credential("clientName").is_some()),
        ("CONN-1", true),
    ];
    asked_for.into_iter().filter(|(_, is_used)| *is_used).map(|(rule, _)| rule).collect()
}

/// The rule of the handshake at which the sink gave up, if it did. `commands` are those of its request, and `connection`
/// is its state before that request.
pub(super) fn rule_of_handshake(
    context: &ScenarioContext,
    commands: &[Command],
    setup: &Setup,
    connection: Connection,
) -> Option<&'static str> {
    if setup.is_on("enableTls") && has_unused_connection(context) {
        return Some("CONN-7");
    }
    let last = commands.last().filter(|command| command.fate == Fate::Forwarded)?;
    let error = last.error()?;
    if last.is("AUTH") || error.starts_with("NOAUTH") || error.starts_with("WRONGPASS") {
        let has_reconnected = connection == Connection::Open && setup.cluster.is_none();
        Some(match setup.user() {
            None => "CONN-3",
            Some(_) if has_reconnected => "CONN-4",
            Some(_) => "CONN-2",
        })
    } else if last.is("XADD") {
        None
    } else if error.starts_with("NOPERM") {
        Some("CONN-9")
    } else if last.is("CLUSTER") || (last.is("SELECT") && setup.cluster.is_some()) {
        Some("CONN-8")
    } else {
        last.is("SELECT").then_some("CONN-4")
    }
}

/// Whether a connection has carried no command, as after a TLS handshake that failed.
fn has_unused_connection(context: &ScenarioContext) -> bool {
    let opened: usize = context.servers.taps().map(|tap| tap.watcher().connections()).sum();
    let used: HashSet<_> = context.commands().iter().map(|command| command.connection).collect();
    opened > used.len()
}
