//! The servers of one run. Each scenario gets clean servers that no other scenario is using.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::{join_all, select_all};
use sinkcheck_reference::connection::Error;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::backend::Backend;
use super::node::Host;
use super::{
    Choice, Layout, Migration, NEEDS_MANAGED_SERVER, Needs, Node, ServerInfo, Topology, external, info_field, local,
    version_in,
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

/// A cluster that scenarios use in turn, since it takes seconds to form.
enum Cluster {
    /// No scenario has needed it yet, or one has it now.
    Absent,
    Idle(Topology),
    /// A failure to start is remembered, so that later scenarios do not wait again.
    Failed(String),
}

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
        if !in_ci {
            order.push(Choice::Sim);
        }
        let pull = if preference.never_pull {
            Pull::Never
        } else if in_ci {
            Pull::Patiently
        } else {
            Pull::WhileItMoves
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
            Choice::Url(..) => ("url", Backend::External),
            Choice::Sim | Choice::Auto => ("sim", Backend::Sim),
        };
        let first = match choice {
            Choice::Url(endpoint, _) => external::adopt(endpoint).await,
            _ => backend.start().await.map(|node| (node, 16)),
        };
        if first.is_err() {
            backend.shut_down().await;
        }
        let (mut node, databases) = first?;
        let about: String = node.info("server").await.unwrap_or_default();
        let redis_version = info_field(&about, "redis_version");
        Ok(Self {
            backend,
            choice: choice.clone(),
            info: ServerInfo { kind: kind.to_owned(), version: version_in(&about) },
            skipped: Vec::new(),
            version: redis_version.and_then(|version| version.parse().ok()),
            databases,
            idle: RefCell::new(vec![node]),
            clusters: std::array::from_fn(|_| Mutex::new(Cluster::Absent).into()),
            clusters_in_use: 1.into(),
        })
    }

    /// Whether there is only the one server that the user has named.
    pub(crate) fn is_external(&self) -> bool {
        matches!(self.backend, Backend::External)
    }

    /// Whether `auto` found no real server, and took the simulator.
    pub(crate) fn is_fallback(&self) -> bool {
        matches!(self.backend, Backend::Sim) && !self.skipped.is_empty()
    }

    /// Why a scenario cannot run here.
    pub(crate) fn lacks(&self, needs: &Needs) -> Option<String> {
        // A server that reports no version is treated as 7.0, the version that the contracts describe.
        let version = self.version.or_else(|| "7.0".parse().ok())?;
        if needs.is_cluster() && matches!(self.backend, Backend::Sim | Backend::External) {
            Some("it needs a real cluster: use --server local or docker".into())
        } else if needs.real_server && matches!(self.backend, Backend::Sim) {
            Some("it needs a state that only a real server has: use --server local or docker".into())
        } else if (needs.managed_server || needs.real_server) && self.is_external() {
            Some(NEEDS_MANAGED_SERVER.into())
        } else if needs.layout.members().len() > 1 && self.is_external() {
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
        let clusters = self.clusters[..count].iter();
        join_all(clusters.map(async |cluster| self.start_if_absent(&mut *cluster.lock().await).await)).await;
    }

    async fn start_if_absent(&self, cluster: &mut Cluster) {
        if matches!(cluster, Cluster::Absent) {
            *cluster = match Topology::start(&self.backend, Layout::Cluster).await {
                Ok(started) => Cluster::Idle(started),
                Err(cause) => Cluster::Failed(cause),
            };
        }
    }

    /// Clean servers for one scenario.
    pub(crate) async fn acquire(self: &Rc<Self>, layout: Layout) -> Result<Lease, Stop> {
        let mut lease = Lease { pool: self.clone(), topology: Topology::empty(layout), cluster: None };
        if layout == Layout::Cluster {
            self.lend_cluster(&mut lease).await?;
        } else if layout.is_standalone() {
            while lease.nodes().len() < layout.members().len() {
                self.lend_server(&mut lease).await?;
            }
        } else {
            lease.topology = Topology::start(&self.backend, layout).await.map_err(Stop::Error)?;
        }
        Ok(lease)
    }

    async fn lend_cluster(&self, lease: &mut Lease) -> Result<(), Stop> {
        let clusters = &self.clusters[..self.clusters_in_use.get()];
        let (mut cluster, ..) = select_all(clusters.iter().map(|cluster| Box::pin(cluster.clone().lock_owned()))).await;
        self.start_if_absent(&mut cluster).await;
        if let Cluster::Failed(cause) = &*cluster {
            return Err(Stop::error(cause));
        }
        if let Cluster::Idle(idle) = std::mem::replace(&mut *cluster, Cluster::Absent) {
            lease.topology = idle;
        }
        lease.cluster = Some(cluster);
        if lease.nodes().iter().any(Node::was_changed_by_subject) || reset_cluster(lease).await.is_err() {
            for node in lease.nodes_mut().iter_mut().filter(|node| !node.was_changed_by_subject()) {
                node.check_alive().await.map_err(Stop::Abort)?;
            }
            lease.topology = Topology::start(&self.backend, Layout::Cluster).await.map_err(Stop::Error)?;
        }
        Ok(())
    }

    /// Adds a server to the lease, or finds that an idle one cannot be used again. A server is cleaned inside the lease, so
    /// that it comes back to the pool if the run is interrupted.
    async fn lend_server(&self, lease: &mut Lease) -> Result<(), Stop> {
        let idle = self.idle.borrow_mut().pop();
        let Some(idle) = idle else {
            lease.add(self.backend.start().await.map_err(Stop::Abort)?);
            return Ok(());
        };
        if idle.is_used_up || idle.was_changed_by_subject() {
            return Ok(());
        }
        let node = lease.add(idle);
        let Err(error) = node.reset().await else { return Ok(()) };
        node.check_health().await.map_err(Stop::Abort)?;
        if self.is_external() {
            return Err(Stop::Abort(format!("cannot clean the external server: {error}")));
        }
        // The users that a scenario added have locked the harness out.
        lease.remove_last();
        Ok(())
    }

    /// Removes the run's keys from the user's server, and stops every other server. Drop every lease first.
    pub(crate) async fn shut_down(&self) -> Result<(), String> {
        let mut nodes = self.idle.take();
        for cluster in &self.clusters {
            if let Cluster::Idle(cluster) = std::mem::replace(&mut *cluster.lock().await, Cluster::Absent) {
                nodes.extend(cluster.into_nodes());
            }
        }
        let mut cleaned = Ok(());
        for mut node in nodes {
            match &mut node.host {
                Host::External(_) => cleaned = node.reset().await,
                Host::Process { child, .. } => child.kill().await,
                Host::Container { .. } | Host::Simulator(_) => {}
            }
        }
        self.backend.shut_down().await;
        cleaned.map_err(|error| match error {
            Error::Setting(foreign) => foreign,
            error => format!("the run's keys may be left on the external server: {error}"),
        })
    }
}

async fn reset_cluster(cluster: &mut Topology) -> Result<(), Error> {
    for node in cluster.nodes_mut() {
        node.reset().await?;
    }
    Migration::undo_all(cluster).await
}

/// A scenario's servers. When it is dropped, they go back to the pool or are stopped.
pub(crate) struct Lease {
    pool: Rc<Pool>,
    topology: Topology,
    cluster: Option<OwnedMutexGuard<Cluster>>,
}

impl Deref for Lease {
    type Target = Topology;

    fn deref(&self) -> &Topology {
        &self.topology
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Topology {
        &mut self.topology
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let topology = std::mem::take(&mut self.topology);
        if let Some(cluster) = &mut self.cluster {
            **cluster = Cluster::Idle(topology);
        } else if topology.layout().is_standalone() {
            self.pool.idle.borrow_mut().extend(topology.into_nodes());
        }
    }
}
