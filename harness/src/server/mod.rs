//! The servers that scenarios run on: choosing a kind, and giving each scenario a clean server. This module knows no
//! contract.

mod choice;
pub(crate) mod cluster;
mod commands;
#[cfg(feature = "docker")]
mod docker;
mod health;
mod local;
mod needs;
mod node;
mod ownership;
mod pool;
pub(crate) mod replication;
mod restart;
mod user;
mod user_keys;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::{BoxFuture, try_join_all};
use redis::{Cmd, cmd};
use serde::Serialize;
use sinkcheck_reference::connection::{Endpoint, Error};
use sinkcheck_reference::sim::Simulator;

pub(crate) use choice::Choice;
#[cfg(all(feature = "docker", unix))]
pub(crate) use docker::use_dockers_engine;
pub(crate) use needs::Needs;
pub(crate) use node::{Node, StoredEntry};
use ownership::Ownership;
pub(crate) use pool::{Lease, Pool, Preference};

use crate::system::child::Child;
use crate::system::files::TempDir;

const START_LIMIT: Duration = Duration::from_secs(30);
const BASE_ARGS: [&str; 4] = ["--save", "", "--appendonly", "no"];
const CLUSTER_ARGS: [&str; 4] = ["--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1"];
const NEEDS_STARTED_SERVER: &str =
    "it adds users, changes settings or sends a command that could, which is never done to your own server";

/// The kind and version of a server, for a report.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ServerInfo {
    pub(crate) kind: String,
    pub(crate) version: String,
}

impl fmt::Display for ServerInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.version)
    }
}

/// What keeps a node's server running, or reserved for this run.
#[allow(dead_code, reason = "most are held only to be dropped")]
enum Host {
    Process {
        child: Box<Child>,
        command: Box<tokio::process::Command>,
        _folder: TempDir,
    },
    /// With a way to start the server again with more arguments, unless it is the container's main process.
    Container(Option<StartAgain>),
    Simulator(Simulator),
    User(user::Lock),
}

type StartAgain = Box<dyn Fn(&[&str]) -> BoxFuture<'static, Result<(), String>>>;

/// What a server is started for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Alone,
    Cluster,
    Restart,
    /// It can be restarted too, and every snapshot that it tries to save fails.
    FailingDisk,
}

impl Purpose {
    fn can_restart(self) -> bool {
        matches!(self, Self::Restart | Self::FailingDisk)
    }
}

/// A way to get servers.
enum Backend {
    #[cfg(feature = "docker")]
    Docker(Box<docker::Docker>),
    Local(PathBuf),
    Sim,
    User,
}

impl Backend {
    async fn start(&self) -> Result<Node, String> {
        match self {
            #[cfg(feature = "docker")]
            Self::Docker(docker) => Ok(docker.start(&[Purpose::Alone]).await?.remove(0).0),
            Self::Local(program) => Ok(local::start(program, Purpose::Alone).await?.0),
            Self::Sim => {
                let simulator = Simulator::start().map_err(|error| format!("cannot start the simulator: {error}"))?;
                let endpoint = Endpoint::new("127.0.0.1", simulator.address().port());
                let node = Node::new(Ownership::in_process(endpoint), Host::Simulator(simulator));
                node.await.map_err(|error| error.to_string())
            }
            Self::User => Err("your server is in use by another scenario".into()),
        }
    }

    /// A server that can be restarted, and a second that can reach it.
    async fn start_pair(&self, has_failing_disk: bool) -> Result<Vec<Node>, String> {
        let first = if has_failing_disk { Purpose::FailingDisk } else { Purpose::Restart };
        let members = self.start_real(&[Purpose::Alone, first], "this server cannot be restarted").await?;
        let prepare = |(mut node, port): (Node, u16)| {
            (node.neighbour_port, node.is_used_up) = (port, true);
            node
        };
        Ok(members.into_iter().rev().map(prepare).collect())
    }

    async fn start_cluster(&self) -> Result<Vec<Node>, String> {
        let purposes = [Purpose::Cluster; cluster::SIZE as usize];
        let members = self.start_real(&purposes, "this server cannot make a cluster").await?;
        cluster::form(members).await.map_err(|error| format!("the cluster did not form: {error}"))
    }

    /// Real servers, each with the port that the others reach it on. A backend that has none fails with `refusal`.
    async fn start_real(&self, purposes: &[Purpose], refusal: &str) -> Result<Vec<(Node, u16)>, String> {
        match self {
            #[cfg(feature = "docker")]
            Self::Docker(docker) => docker.start(purposes).await,
            Self::Local(program) => try_join_all(purposes.iter().map(|purpose| local::start(program, *purpose))).await,
            Self::Sim | Self::User => Err(refusal.into()),
        }
    }

    async fn shut_down(&self) {
        #[cfg(feature = "docker")]
        if let Self::Docker(docker) = self {
            docker.remove_containers().await;
        }
    }
}

#[cfg(not(all(feature = "docker", unix)))]
pub(crate) fn use_dockers_engine() {}

/// Polls until `ask` returns a value, for changes that a server does not announce. None after [`START_LIMIT`].
pub(crate) async fn poll_until<T>(mut ask: impl AsyncFnMut() -> Option<T>) -> Option<T> {
    let asking = async {
        loop {
            if let Some(answer) = ask().await {
                return answer;
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(START_LIMIT, asking).await.ok()
}

/// Every key of the database that `ask` sends its commands to.
pub(crate) async fn scan(
    mut ask: impl AsyncFnMut(Cmd) -> Result<(u64, Vec<Vec<u8>>), Error>,
) -> Result<BTreeSet<Vec<u8>>, Error> {
    let (mut keys, mut cursor) = (BTreeSet::new(), 0);
    loop {
        let (next, page) = ask(cmd("SCAN").arg(cursor).arg("COUNT").arg(1000).clone()).await?;
        keys.extend(page);
        cursor = next;
        if cursor == 0 {
            return Ok(keys);
        }
    }
}

/// One `name:value` line of `INFO`.
pub(crate) fn info_field<'a>(info: &'a str, name: &str) -> Option<&'a str> {
    info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
}

/// The databases that hold keys, by `INFO keyspace`.
pub(crate) fn databases_in(info: &str) -> BTreeSet<u32> {
    let listed = info.lines().filter_map(|line| line.strip_prefix("db")?.split_once(':'));
    listed.filter(|(_, counts)| !counts.starts_with("keys=0,")).filter_map(|(index, _)| index.parse().ok()).collect()
}

/// The version that an `INFO server` names, for a report.
pub(crate) fn version_in(about: &str) -> String {
    let valkey = info_field(about, "valkey_version").map(|version| format!("{version} (Valkey)"));
    crate::model::escape::printable(valkey.as_deref().or(info_field(about, "redis_version")).unwrap_or("unknown"))
        .into_owned()
}
