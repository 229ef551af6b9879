//! The servers that scenarios run on: choosing a kind, and giving each scenario a clean server. This module knows no
//! contract.

mod backend;
mod choice;
mod command_table;
mod commands;
#[cfg(feature = "docker")]
mod docker;
mod external;
mod health;
pub(crate) mod keyspace;
mod local;
mod needs;
mod node;
mod ownership;
mod pool;
mod purpose;
mod restart;
mod topology;
mod user_keys;

use std::fmt;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(crate) use choice::Choice;
pub(crate) use command_table::CommandTable;
#[cfg(all(feature = "docker", unix))]
pub(crate) use docker::use_dockers_engine;
pub(crate) use keyspace::StoredEntry;
pub(crate) use local::check_peer_address;
pub(crate) use needs::Needs;
pub(crate) use node::Node;
pub(crate) use pool::{Lease, Pool, Preference};
pub(crate) use topology::{Layout, Migration, SERVICE, Topology};

const START_LIMIT: Duration = Duration::from_secs(30);
const NEEDS_MANAGED_SERVER: &str =
    "it adds users, changes settings or sends a command that could, which is never done to an external server";

const UNKNOWN_VERSION: &str = "unknown";
/// Follows the version of a Valkey server.
const VALKEY_SUFFIX: &str = " (Valkey)";

/// The kind and version of a server, for a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ServerInfo {
    pub(crate) kind: String,
    pub(crate) version: String,
}

/// Such as `Redis 8.8.0`, `Valkey 9.0.0` or `the simulator`.
impl fmt::Display for ServerInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind == "sim" {
            f.write_str("the simulator")
        } else if self.version == UNKNOWN_VERSION {
            f.write_str("a server of unknown version")
        } else if let Some(version) = self.version.strip_suffix(VALKEY_SUFFIX) {
            write!(f, "Valkey {version}")
        } else {
            write!(f, "Redis {}", self.version)
        }
    }
}

#[cfg(not(all(feature = "docker", unix)))]
pub(crate) fn use_dockers_engine() {}

/// Polls until `ask` returns a value, for changes that a server does not announce. None after [`START_LIMIT`].
pub(crate) async fn poll_until<T>(mut ask: impl AsyncFnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    let asking = async {
        loop {
            if let Some(answer) = ask().await {
                return answer;
            }
            // Many scenarios may be waiting for seconds, and their questions would slow the servers down.
            tokio::time::sleep((began.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(100))).await;
        }
    };
    tokio::time::timeout(START_LIMIT, asking).await.ok()
}

/// One `name:value` line of `INFO`.
pub(crate) fn info_field<'a>(info: &'a str, name: &str) -> Option<&'a str> {
    info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
}

/// The version that an `INFO server` names, for a report.
pub(crate) fn version_in(about: &str) -> String {
    let valkey = info_field(about, "valkey_version").map(|version| format!("{version}{VALKEY_SUFFIX}"));
    crate::model::escape::printable(valkey.as_deref().or(info_field(about, "redis_version")).unwrap_or(UNKNOWN_VERSION))
        .into_owned()
}
