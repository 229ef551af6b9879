//! Whether a server was healthy. A scenario's result, pass or fail, counts only on a healthy server.

use std::time::Duration;

use redis::{Value, cmd};
use sinkcheck_reference::connection::Error;

use super::node::Host;
use super::{Node, commands, info_field};
use crate::tap::{Command, Fate};

/// The prefixes of error replies that the server's own state causes, each with a description of that state.
const UNHEALTHY_STATES: [(&str, &str); 9] = [
    ("OOM ", "is over its maxmemory"),
    ("READONLY ", "is a replica"),
    ("MASTERDOWN ", "is a replica"),
    ("NOREPLICAS ", "has fewer replicas than min-replicas-to-write"),
    ("MISCONF ", "cannot write to its disk"),
    ("LOADING ", "is loading its data"),
    ("BUSY ", "is busy with a script"),
    ("CLUSTERDOWN ", "is in a cluster that is down"),
    ("ERR max number of clients", "has reached maxclients"),
];
const ANSWER_LIMIT: Duration = Duration::from_secs(10);

fn state_in(reply: &str) -> Option<String> {
    let (_, state) = UNHEALTHY_STATES.iter().find(|(start, _)| reply.starts_with(start))?;
    Some(format!("{state} (it answered: {})", reply.trim_end()))
}

fn state_of(error: &Error) -> Option<String> {
    let Error::Reply(reply) = error else { return None };
    state_in(&format!("{} {}", reply.code(), reply.details().unwrap_or_default()))
}

/// What must not change on the user's server during a run.
#[derive(Default)]
pub(super) struct Baseline {
    run_id: Option<String>,
    evicted_keys: Option<String>,
}

impl Node {
    /// The error is a sentence that names the server and the cause.
    pub(crate) async fn check_health(&mut self) -> Result<(), String> {
        if self.is_stopped() || self.was_changed_by_subject() {
            return Ok(());
        }
        self.check_alive().await?;
        let refusal = self.server_errors().iter().find_map(|reply| state_in(reply));
        if let Some(state) = refusal.filter(|_| !self.is_configured()) {
            return Err(self.describe(&state));
        }
        if let Some(error) = self.tap.error() {
            return Err(error);
        }
        let owner = self.owner.clone();
        let Some(keys) = owner.user_keys() else { return Ok(()) };
        self.check_user_server().await?;
        let foreign = keys.lock().await.find_foreign(&self.tap).await;
        foreign.map_err(|error| self.describe(&format!("cannot be checked: {error}")))?.map_or(Ok(()), Err)
    }

    /// A permission that the user's account lacks. Clients try optional commands, so this is used only to explain a
    /// failure.
    pub(crate) fn missing_permission(&self) -> Option<String> {
        self.owner.user_keys()?;
        let refusal = self.server_errors().into_iter().rfind(|reply| reply.starts_with("NOPERM "))?;
        Some(self.describe(&format!("does not allow what the subject sent (it answered: {refusal})")))
    }

    /// Whether the subject ran an administrative command. If so, the subject is responsible for the server's state, and
    /// the server is not used again.
    pub(super) fn was_changed_by_subject(&self) -> bool {
        let changes = |command: &Command| {
            command.fate == Fate::Forwarded
                && command.error().is_none()
                && commands::is_one_of(&command.args, commands::ADMINISTRATIVE)
        };
        self.tap.inspect(|commands| commands.iter().any(changes))
    }

    fn server_errors(&self) -> Vec<String> {
        let errors = |commands: &[Command]| {
            commands.iter().filter(|command| command.fate == Fate::Forwarded).filter_map(Command::error).collect()
        };
        self.tap.inspect(errors)
    }

    pub(super) async fn check_alive(&mut self) -> Result<(), String> {
        let ping = async {
            match self.call_unchecked::<Value>(&cmd("PING")).await {
                // An idle connection may have been closed.
                Err(Error::Lost(_)) => self.call_unchecked(&cmd("PING")).await,
                reply => reply,
            }
        };
        let error = match tokio::time::timeout(ANSWER_LIMIT, ping).await {
            Ok(Ok(_) | Err(Error::Reply(_))) => return Ok(()),
            Ok(Err(error)) => error,
            Err(_) => Error::Timeout(ANSWER_LIMIT),
        };
        let mut cause = error.to_string();
        if let Host::Process { child, .. } = &mut self.host
            && let Ok(Ok(status)) = tokio::time::timeout(Duration::from_secs(1), child.wait()).await
        {
            cause = format!("its process ended ({status}): {}", child.log().lines().pop().unwrap_or_default());
        }
        Err(self.describe(&format!("is gone: {cause}")))
    }

    /// Whether the user's server takes writes, and has kept all of them since this was first called.
    pub(super) async fn check_user_server(&mut self) -> Result<(), String> {
        // Redis checks its state first, and then refuses this id, so nothing is ever written.
        let probe =
            self.call_unchecked::<Value>(cmd("XADD").arg(&["sinkcheck-probe", "0-0", "field", "value"])).await.err();
        if let Some(state) = probe.as_ref().and_then(state_of) {
            return Err(self.describe(&state));
        }
        if let Some(error) = probe.filter(|error| error.code() == Some("NOPERM")) {
            return Err(self.describe(&format!("does not let this user write to any key: {error}")));
        }
        // A Redis-compatible server may not have INFO.
        let info: String = self.call_unchecked(&cmd("INFO")).await.unwrap_or_default();
        let field = |name| info_field(&info, name).map(str::to_owned);
        let first =
            self.baseline.get_or_insert(Baseline { run_id: field("run_id"), evicted_keys: field("evicted_keys") });
        let state = if field("role").as_deref() == Some("slave") {
            "is a replica"
        } else if first.run_id != field("run_id") {
            "was restarted during the run"
        } else if first.evicted_keys != field("evicted_keys") {
            "has evicted keys to stay under its maxmemory"
        } else {
            return Ok(());
        };
        Err(self.describe(state))
    }

    fn describe(&self, state: &str) -> String {
        let whose = if self.is_managed() { "the server that sinkcheck started" } else { "the external server" };
        format!("{whose} at {} {state}", self.owner.endpoint)
    }
}
