//! What the steps have done to the server, and whether a correct sink can connect to it.

use std::collections::HashMap;

use crate::contract::shared::access::Access;
use crate::contract::shared::changes::{ServerStep, Setup, TrustStore};
use crate::contracts::cdc::compare::Refusal;
use crate::contracts::cdc::text::is_blank;
use crate::tap::Identity;

/// How many databases a server has, unless it is configured otherwise.
const DATABASES: u32 = 16;

struct User {
    password: String,
    /// Its ACL rules.
    rules: Vec<String>,
}

/// What the steps so far have done to the server.
#[derive(Default)]
pub(crate) struct ServerState {
    identity: Option<Identity>,
    users: HashMap<String, User>,
    needs_password: bool,
    sends_no_pong: bool,
    is_down: bool,
}

impl ServerState {
    pub(crate) fn note(&mut self, step: &ServerStep, setup: &Setup) {
        match step {
            ServerStep::Access(Access::Tls(identity)) => self.identity = Some(*identity),
            ServerStep::Access(Access::User { name, password, rules, is_only }) => {
                self.users.insert(name.clone(), User { password: password.clone(), rules: rules.clone() });
                self.needs_password |= *is_only || name == "default";
            }
            ServerStep::PingReply(line) => self.sends_no_pong = line != "+PONG",
            ServerStep::Silence(_) => self.sends_no_pong = true,
            ServerStep::Down(_) => self.is_down = setup.cluster.is_none(),
            ServerStep::Up => self.is_down = false,
            _ => {}
        }
    }

    pub(super) fn is_down(&self) -> bool {
        self.is_down
    }

    /// The ACL rules of the sink's user, if they do not allow every command.
    pub(super) fn limits(&self, setup: &Setup) -> Option<&[String]> {
        let rules = &self.users.get(setup.user()?)?.rules;
        rules.iter().all(|rule| rule != "+@all" && rule != "allcommands").then_some(rules)
    }

    /// Why connecting must fail, if it must.
    pub(super) fn refusal(&self, setup: &Setup) -> Option<Refusal> {
        let host = setup.connection.iter().rfind(|(name, _)| *name == "host");
        let database = setup.credential_text("databaseName").filter(|name| !is_blank(name));
        let is_no_index = database.is_some_and(|name| !name.trim().parse().is_ok_and(|index: u32| index < DATABASES));
        let may_ping = self.limits(setup).is_none_or(|rules| {
            rules.iter().any(|rule| matches!(&*rule.to_lowercase(), "+ping" | "+@connection" | "+@fast"))
        });
        if host.is_some_and(|(_, value)| value.is_none()) {
            Some(Refusal::new("CONN-1", "there is no host"))
        } else if self.is_down || self.sends_no_pong || setup.has_unresponsive_host || !may_ping {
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
            if !self.needs_password {
                return None;
            }
            let rule = if setup.credential("password").is_some() { "CONN-3" } else { "CONN-1" };
            return Some(Refusal::new(rule, "the server needs a password, and none may be sent"));
        };
        match self.users.get(user) {
            Some(known) if setup.credential_text("password") == Some(&known.password) => None,
            None if user == "default" && !self.needs_password => {
                Some(Refusal::new("O-18", "the server has no password"))
            }
            _ => Some(Refusal::new("CONN-2", "the credentials are wrong")),
        }
    }
}
