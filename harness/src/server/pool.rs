//! The servers of one run. Each scenario gets clean servers that no other scenario is using.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::{join_all, select_all};
use redis::cmd;
use sinkcheck_reference::connection::Error;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{
    Backend, Choice, Host, NEEDS_STARTED_SERVER, Needs, Node, ServerInfo, cluster, info_field, local, user, version_in,
};
use crate::model::error::Stop;
use crate::model::escape::printable;
use crate::model::version::Version;

/// How `auto` chooses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Preference {
    /// A container for each test's process would be slow.
    pub(crate) local_first: bool,
    pub(crate) never_pull: bool,
}

/// What to do about an image that is not there.
#[derive(Clone, Copy)]
pub(super) enum Pull {
    Never,
    /// Another kind of server will do, so a pull that stands still is given up.
    WhileItMoves,
    Patiently,
}

/// Empty until a scenario needs it. A failure to start is remembered, so that later scenarios do not wait again.
type Cluster = Result<Vec<Node>, String>;

pub(crate) struct Pool {
    backend: Backend,
    /// The kind of server in use, with `auto` resolved.
    pub(crate) choice: Choice,
    pub(crate) info: ServerInfo,
    /// The kinds that `auto` skipped, each with its reason.
    pub(crate) skipped: Vec<String>,
    /// The Redis version that the server reports, if any.
    version: Option<Version>,
    databases: u32,
    /// Idle nodes are cleaned just before their next use, so that an abandoned scenario needs no async drop.
    idle: RefCell<Vec<Node>>,
    clusters: [Arc<Mutex<Cluster>>; 2],
    clusters_in_use: Cell<usize>,
}

impl Pool {
    /// A named server that is not available is an error, never a fallback.
    pub(crate) async fn open(choice: &Choice, preference: Preference) -> Result<Self, String> {
        if !matches!(choice, Choice::Auto) {
            return Self::open_named(choice, Pull::Patiently).await;
        }
        let mut order = vec![Choice::Docker(None), Choice::Local(None)];
        if preference.local_first {
            order.reverse();
        }
        let in_ci = crate::system::in_ci();
        order.extend((!in_ci).then_some(Choice::Sim));
        let pull = match () {
            () if preference.never_pull => Pull::Never,
            () if in_ci => Pull::Patiently,
            () => Pull::WhileItMoves,
        };
        let mut skipped = Vec::new();
        for choice in order {
            match Self::open_named(&choice, pull).await {
                Ok(pool) => return Ok(Self { skipped, ..pool }),
                Err(cause) => skipped.push(format!("not {choice}: {}", printable(&cause))),
            }
        }
        let hint = if in_ci { "; with CI set the simulator runs only when named: --server sim" } else { "" };
        Err(format!("no server is available ({}){hint}", skipped.join("; ")))
    }

    #[cfg_attr(not(feature = "docker"), allow(unused_variables, reason = "only Docker pulls"))]
    async fn open_named(choice: &Choice, pull: Pull) -> Result<Self, String> {
        let (kind, backend) = match choice {
            #[cfg(feature = "docker")]
            Choice::Docker(image) => {
                ("docker", Backend::Docker(super::docker::Docker::find(image.as_deref(), pull).await?.into()))
            }
            #[cfg(not(feature = "docker"))]
            Choice::Docker(_) => return Err("this build lacks the feature `docker`".into()),
            Choice::Local(Some(program)) => ("local", Backend::Local(program.clone())),
            Choice::Local(None) => ("local", Backend::Local(local::find_program()?)),
            Choice::Url(..) => ("url", Backend::User),
            Choice::Sim | Choice::Auto => ("sim", Backend::Sim),
        };
        let first = match choice {
            Choice::Url(endpoint, _) => user::adopt(endpoint).await,
            _ => backend.start().await.map(|node| (node, 16)),
        };
        if first.is_err() {
            backend.shut_down().await;
        }
        let (mut node, databases) = first?;
        let about: String = node.call_unchecked(cmd("INFO").arg("server")).await.unwrap_or_default();
        let redis_version = info_field(&about, "redis_version");
        Ok(Self {
            backend,
            choice: choice.clone(),
            info: ServerInfo { kind: kind.to_owned(), version: version_in(&about) },
            skipped: Vec::new(),
            version: redis_version.and_then(|version| version.parse().ok()),
            databases,
            idle: RefCell::new(vec![node]),
            clusters: std::array::from_fn(|_| Mutex::new(Ok(Vec::new())).into()),
            clusters_in_use: 1.into(),
        })
    }

    /// Whether there is only the one server, the user's.
    pub(crate) fn is_single(&self) -> bool {
        matches!(self.backend, Backend::User)
    }

    /// Whether `auto` found no real server, and took the simulator.
    pub(crate) fn is_fallback(&self) -> bool {
        matches!(self.backend, Backend::Sim) && !self.skipped.is_empty()
    }

    /// Why a scenario cannot run here.
    pub(crate) fn lacks(&self, needs: &Needs) -> Option<String> {
        // A server that reports no version is treated as 7.0, the version that the contracts describe.
        let version = self.version.or_else(|| "7.0".parse().ok())?;
        if needs.cluster && matches!(self.backend, Backend::Sim | Backend::User) {
            Some("it needs a real cluster: use --server local or docker".into())
        } else if needs.real_server && matches!(self.backend, Backend::Sim) {
            Some("it needs a state that only a real server has: use --server local or docker".into())
        } else if (needs.own_server || needs.real_server) && self.is_single() {
            Some(NEEDS_STARTED_SERVER.into())
        } else if needs.extra_servers > 0 && self.is_single() {
            Some("it needs more than one server".into())
        } else if needs.database >= self.databases {
            Some(format!("the server has no database {}", needs.database))
        } else if let Some(since) = needs.since.filter(|since| version < *since) {
            Some(format!("it needs Redis {since} or later"))
        } else {
            needs
                .before
                .filter(|before| version >= *before)
                .map(|before| format!("it needs a Redis older than {before}"))
        }
    }

    /// How many clusters this many scenarios get. A second one pays only where it is cheap, and has work.
    pub(crate) fn clusters_for(&self, scenarios: usize) -> usize {
        if scenarios > 20 && matches!(self.backend, Backend::Local(_)) { self.clusters.len() } else { 1 }
    }

    /// Starts the clusters ahead of their use, since that takes seconds.
    pub(crate) async fn prepare_clusters(&self, count: usize) {
        self.clusters_in_use.set(count);
        let prepare = async |cluster: &Arc<Mutex<_>>| drop(self.started(cluster.clone().lock_owned().await).await);
        join_all(self.clusters[..count].iter().map(prepare)).await;
    }

    async fn started(&self, mut cluster: OwnedMutexGuard<Cluster>) -> OwnedMutexGuard<Cluster> {
        if cluster.as_ref().is_ok_and(Vec::is_empty) {
            *cluster = self.backend.start_cluster().await;
        }
        cluster
    }

    pub(crate) async fn acquire(self: &Rc<Self>, needs: &Needs) -> Result<Lease, Stop> {
        let mut lease = Lease { pool: self.clone(), nodes: Vec::new(), cluster: None };
        if needs.cluster {
            let clusters = &self.clusters[..self.clusters_in_use.get()];
            let free = select_all(clusters.iter().map(|cluster| Box::pin(cluster.clone().lock_owned()))).await.0;
            let mut cluster = self.started(free).await;
            lease.nodes = std::mem::take(cluster.as_mut().map_err(Stop::error)?);
            lease.cluster = Some(cluster);
            if lease.iter().any(Node::was_changed_by_subject) || cluster::reset(&mut lease.nodes).await.is_err() {
                for node in lease.iter_mut().filter(|node| !node.was_changed_by_subject()) {
                    node.check_alive().await.map_err(Stop::Abort)?;
                }
                lease.nodes = self.backend.start_cluster().await.map_err(Stop::Error)?;
            }
        }
        if needs.spare_server {
            lease.nodes = self.backend.start_pair(needs.failing_disk).await.map_err(Stop::Abort)?;
        }
        while lease.nodes.len() <= needs.extra_servers {
            let idle = self.idle.borrow_mut().pop();
            match idle {
                None => lease.nodes.push(self.backend.start().await.map_err(Stop::Abort)?),
                Some(node) if node.is_used_up || node.was_changed_by_subject() => {}
                Some(node) => {
                    lease.nodes.push(node);
                    let node = lease.nodes.last_mut().expect("just pushed");
                    let Err(error) = node.reset().await else { continue };
                    node.check_health().await.map_err(Stop::Abort)?;
                    if self.is_single() {
                        return Err(Stop::Abort(format!("cannot clean your server: {error}")));
                    }
                    // A scenario's own users have locked the harness out.
                    lease.nodes.pop();
                }
            }
        }
        Ok(lease)
    }

    /// Removes the run's keys from the user's server, and stops every other server. Drop every lease first.
    pub(crate) async fn shut_down(&self) -> Result<(), String> {
        let mut nodes = self.idle.take();
        for cluster in &self.clusters {
            nodes.extend(std::mem::replace(&mut *cluster.lock().await, Ok(Vec::new())).unwrap_or_default());
        }
        let mut cleaned = Ok(());
        for mut node in nodes {
            match &mut node.host {
                Host::User(_) => cleaned = node.reset().await,
                Host::Process { child, .. } => child.kill().await,
                Host::Container(_) | Host::Simulator(_) => {}
            }
        }
        self.backend.shut_down().await;
        cleaned.map_err(|error| match error {
            Error::Setting(foreign) => foreign,
            error => format!("the run's keys may be left on your server: {error}"),
        })
    }
}

/// A scenario's nodes, which go back to the pool when it is dropped.
pub(crate) struct Lease {
    pool: Rc<Pool>,
    nodes: Vec<Node>,
    cluster: Option<OwnedMutexGuard<Cluster>>,
}

impl Deref for Lease {
    type Target = [Node];

    fn deref(&self) -> &[Node] {
        &self.nodes
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut [Node] {
        &mut self.nodes
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let nodes = std::mem::take(&mut self.nodes);
        match &mut self.cluster {
            Some(cluster) => **cluster = Ok(nodes),
            None => self.pool.idle.borrow_mut().extend(nodes),
        }
    }
}
