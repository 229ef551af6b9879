//! Why connecting had to fail, or to succeed.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Refusal, mistake};
use crate::contract::ScenarioContext;
use crate::contract::shared::access::Access;
use crate::contract::shared::error_text;
use crate::contracts::cdc::execute::Cdc;
use crate::contracts::cdc::scenario::{Expectation, ServerStep, Setup, TrustStore, is_blank};
use crate::model::error::Stop;
use crate::subject::Answer;
use crate::tap::{Command, Fate, Identity};

/// How many databases a server has, unless it is configured otherwise.
const DATABASES: u32 = 16;

/// What the steps so far have done to the server.
#[derive(Default)]
pub(crate) struct ServerState {
    identity: Option<Identity>,
    /// Each user's password and ACL rules.
    users: HashMap<String, (String, Vec<String>)>,
    needs_password: bool,
    withholds_pong: bool,
    pub(super) is_down: bool,
}

impl ServerState {
    pub(crate) fn note(&mut self, step: &ServerStep, setup: &Setup) {
        match step {
            ServerStep::Access(Access::Tls(identity)) => self.identity = Some(*identity),
            ServerStep::Access(Access::User { name, password, rules, is_only }) => {
                self.users.insert(name.clone(), (password.clone(), rules.clone()));
                self.needs_password |= *is_only || name == "default";
            }
            ServerStep::PingReply(line) => self.withholds_pong = line != "+PONG",
            ServerStep::Silence(_) => self.withholds_pong = true,
            ServerStep::Down(_) => self.is_down = setup.cluster.is_none(),
            ServerStep::Up => self.is_down = false,
            _ => {}
        }
    }

    /// The ACL rules of the sink's user, if they do not allow every command.
    fn limits(&self, setup: &Setup) -> Option<&[String]> {
        let (_, rules) = self.users.get(setup.user()?)?;
        rules.iter().all(|rule| rule != "+@all" && rule != "allcommands").then_some(rules)
    }

    fn refusal(&self, setup: &Setup) -> Option<Refusal> {
        let host = setup.connection.iter().rfind(|(name, _)| *name == "host");
        let database = setup.credential("databaseName").and_then(Value::as_str).filter(|name| !is_blank(name));
        let is_no_index = database.is_some_and(|name| !name.trim().parse().is_ok_and(|index: u32| index < DATABASES));
        let may_ping = self.limits(setup).is_none_or(|rules| {
            rules.iter().any(|rule| matches!(&*rule.to_lowercase(), "+ping" | "+@connection" | "+@fast"))
        });
        if host.is_some_and(|(_, value)| value.is_none()) {
            Some(Refusal::new("CONN-1", "there is no host"))
        } else if self.is_down || self.withholds_pong || setup.has_unresponsive_host || !may_ping {
            Some(Refusal::new("CONN-1", "the server does not answer PING with PONG"))
        } else if is_no_index && setup.cluster.is_none() {
            Some(Refusal::new("CONN-4", "databaseName is not the index of a database"))
        } else {
            self.tls_refusal(setup).or_else(|| self.sign_in_refusal(setup))
        }
    }

    fn tls_refusal(&self, setup: &Setup) -> Option<Refusal> {
        if !setup.is_on("enableTls") {
            return self.identity.map(|_| Refusal::new("CONN-1", "the server uses TLS, and enableTls is not true"));
        }
        let why = match (self.identity, setup.trust_store) {
            (None, _) => "the server does not use TLS",
            _ if setup.is_on("trustServerCertificate") => return None,
            (_, Some(TrustStore::Missing | TrustStore::Broken(_))) => "the trust store cannot be read",
            (Some(Identity::Trusted | Identity::Chain), Some(_)) | (Some(Identity::Platform), None) => return None,
            (Some(Identity::WrongHost | Identity::WrongHostPlatform), _) => "the certificate is for another host",
            (
                Some(Identity::Expired | Identity::ExpiredChain | Identity::ExpiredPlatform | Identity::NotYetValid),
                _,
            ) => "the certificate is not valid at this time",
            _ => "the certificate's authority is not trusted",
        };
        Some(Refusal::new("CONN-7", why))
    }

    fn sign_in_refusal(&self, setup: &Setup) -> Option<Refusal> {
        let Some(user) = setup.user() else {
            let rule = if setup.credential("password").is_some() { "CONN-3" } else { "CONN-1" };
            return self
                .needs_password
                .then(|| Refusal::new(rule, "the server needs a password, and none may be sent"));
        };
        match self.users.get(user) {
            Some((own, _)) if setup.credential("password").is_some_and(|given| given == own) => None,
            None if user == "default" && !self.needs_password => {
                Some(Refusal::new("O-18", "the server has no password"))
            }
            _ => Some(Refusal::new("CONN-2", "the credentials are wrong")),
        }
    }
}

impl Cdc {
    /// Returns whether the sink connected. Fails if that is not what the plan expects.
    pub(crate) fn check_connecting(&self, context: &ScenarioContext, answer: &Answer) -> Result<bool, Stop> {
        match (answer, self.plan.connecting, self.server.refusal(&self.plan.setup)) {
            (Ok(_), Expectation::Fails, Some(Refusal { rule, why, .. })) => {
                Err(Stop::broke(rule, format!("connecting succeeded, but it should fail, because {why}")))
            }
            (Ok(_), Expectation::Fails, None) => {
                Err(mistake("it expects connecting to fail, but no rule makes it fail, and it succeeded"))
            }
            (Err(_), Expectation::Succeeds, Some(Refusal { rule, why, .. })) => {
                Err(mistake(format!("it expects connecting to succeed, but {why} ({rule})")))
            }
            (Err(why), Expectation::Succeeds, None) => Err(Stop::broke(
                self.rule_to_connect(context, why),
                format!("connecting failed, but it should succeed: {why}"),
            )),
            _ => Ok(answer.is_ok()),
        }
    }

    /// The rule that a sink breaks by not connecting, with this error.
    fn rule_to_connect(&self, context: &ScenarioContext, error: &str) -> &'static str {
        let setup = &self.plan.setup;
        if super::writing::bad_setting(setup).is_some() {
            return "CFG-5";
        }
        let has_timed_out = error_text::names(error, "timed out") || error_text::names(error, "timeout");
        if has_timed_out && setup.credential("commandTimeoutSeconds").is_some() && setup.cluster.is_none() {
            return "CONN-6";
        }
        if let Some(rule) = self.rule_of_handshake(context, &context.commands()) {
            return rule;
        }
        let has_tls_setting = setup.is_on("enableTls") || setup.is_on("trustServerCertificate");
        let asked_for = [
            ("CONN-9", self.server.limits(setup).is_some()),
            ("CONN-8", setup.cluster.is_some()),
            ("CONN-7", has_tls_setting || setup.trust_store.is_some()),
            ("CONN-4", setup.credential("databaseName").is_some()),
            ("CONN-2", setup.user().is_some()),
            ("CONN-5", setup.credential("clientName").is_some()),
            ("CONN-1", true),
        ];
        self.plan.focus.choose(&Vec::from_iter(asked_for.into_iter().filter(|(_, is)| *is).map(|(rule, _)| rule)))
    }

    /// The rule of the handshake at which the sink gave up, if it did. `commands` are those of its request.
    pub(super) fn rule_of_handshake(&self, context: &ScenarioContext, commands: &[Command]) -> Option<&'static str> {
        let setup = &self.plan.setup;
        if setup.is_on("enableTls") && has_mute_connection(context) {
            return Some("CONN-7");
        }
        let last = commands.last().filter(|command| command.fate == Fate::Forwarded)?;
        let error = last.error()?;
        if last.is("AUTH") || error.starts_with("NOAUTH") || error.starts_with("WRONGPASS") {
            let has_reconnected = self.is_connected == Some(true) && setup.cluster.is_none();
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
}

/// Whether a connection has carried no command, as after a TLS handshake that failed.
fn has_mute_connection(context: &ScenarioContext) -> bool {
    let opened: usize = context.servers.nodes().iter().map(|node| node.tap.watcher().connections()).sum();
    let used: HashSet<_> = context.commands().iter().map(|command| command.connection).collect();
    opened > used.len()
}
