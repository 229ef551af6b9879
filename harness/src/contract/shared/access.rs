//! Steps that any client's contract can offer: the server's users, passwords and TLS.

use crate::contract::vocabulary::{Definition, given};
use crate::contract::{Problem, ScenarioContext};
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::server::Needs;
use crate::tap::Identity;

pub(crate) enum Access {
    /// A user, its password and its ACL rules. `is_only` turns the default user off.
    User {
        name: String,
        password: String,
        rules: Vec<String>,
        is_only: bool,
    },
    Tls(Identity),
}

#[rustfmt::skip]
pub(crate) fn steps<A: From<Access>>() -> Vec<Definition<A>> {
    vec![
        given("the server requires the password {string}", "For the default user.",
            |args| Ok(Access::password(args.string()?).into())),
        given("the server has the user {string} with the password {string}", "An ACL user with all permissions. The default user stays on.",
            |args| user(args.string()?, args.string()?, all_permissions(), false)),
        given("the server has only the user {string} with the password {string}", "The same, with the default user off.",
            |args| user(args.string()?, args.string()?, all_permissions(), true)),
        given("the server has only the user {string} with the password {string} and the rules {strings}", "With ACL rules such as \"+xadd\" and \"~*\".",
            |args| user(args.string()?, args.string()?, args.strings()?, true)),
        given("the server uses TLS with a certificate from the known authority", "That authority is in the trust store.",
            |_| Ok(Access::Tls(Identity::Trusted).into())),
        given("the server uses TLS with a certificate from an unknown authority", "That authority is in no trust store.",
            |_| Ok(Access::Tls(Identity::Untrusted).into())),
        given("the server uses TLS with a certificate for another host", "The known authority has signed it.",
            |_| Ok(Access::Tls(Identity::WrongHost).into())),
    ]
}

fn user<A: From<Access>>(name: String, password: String, rules: Vec<String>, is_only: bool) -> Result<A, Problem> {
    Ok(Access::User { name, password, rules, is_only }.into())
}

fn all_permissions() -> Vec<String> {
    vec!["~*".into(), "&*".into(), "+@all".into()]
}

impl Access {
    /// A password for the default user.
    pub(crate) fn password(password: String) -> Self {
        Self::User { name: "default".into(), password, rules: all_permissions(), is_only: false }
    }

    /// What the step sets, as pairs of a name for messages and a value. Two steps that give one name different
    /// values contradict each other, unless the subject acts between them. A value may hold a password.
    pub(crate) fn effects(&self) -> Vec<(String, String)> {
        let user = |name: &str, value: String| (format!("the user {}", quote(name)), value);
        match self {
            Self::User { name, password, rules, is_only } => {
                let default = (*is_only && name != "default").then(|| user("default", "off".into()));
                [user(name, format!("{password:?} {rules:?}"))].into_iter().chain(default).collect()
            }
            Self::Tls(identity) => vec![("the server's certificate".into(), format!("{identity:?}"))],
        }
    }

    /// The contract sets `needs.tls` itself, because the subject's own settings decide whether it uses TLS.
    pub(crate) fn add_needs(&self, needs: &mut Needs) {
        needs.managed_server |= matches!(self, Self::User { .. });
    }

    pub(crate) async fn apply(&self, context: &mut ScenarioContext) -> Result<(), Stop> {
        for node in 0..context.servers.nodes().len() {
            self.apply_to(context, node).await?;
        }
        Ok(())
    }

    /// Changes only the node with this index.
    pub(crate) async fn apply_to(&self, context: &mut ScenarioContext, node: usize) -> Result<(), Stop> {
        match self {
            Self::User { name, password, rules, is_only } => {
                let password = format!(">{password}");
                let rules: Vec<_> =
                    ["reset", "on", &password].into_iter().chain(rules.iter().map(String::as_str)).collect();
                context.servers.node_mut(node).add_user(name, &rules).await?;
                if *is_only && name != "default" {
                    context.servers.node_mut(node).add_user("default", &["off"]).await?;
                }
            }
            Self::Tls(identity) => {
                let acceptor = context.certificates()?.acceptor(*identity).map_err(Stop::error)?;
                context.servers.node(node).tap.require_tls(acceptor);
            }
        }
        Ok(())
    }
}
