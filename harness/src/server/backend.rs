//! The ways to get a server: a container, a child process, the simulator, or the one that the user has named.

use std::path::PathBuf;

use futures_util::future::try_join_all;
use sinkcheck_reference::connection::Endpoint;
use sinkcheck_reference::sim::Simulator;

use super::node::Host;
use super::ownership::Ownership;
use super::purpose::Purpose;
use super::{Node, local};

pub(super) enum Backend {
    #[cfg(feature = "docker")]
    Docker(Box<super::docker::Docker>),
    Local(PathBuf),
    Sim,
    External,
}

impl Backend {
    /// One server that stands alone.
    pub(super) async fn start(&self) -> Result<Node, String> {
        match self {
            Self::Sim => start_simulator().await,
            Self::External => Err("the external server is in use by another scenario".into()),
            _ => Ok(self.start_together(&[Purpose::Alone]).await?.remove(0)),
        }
    }

    /// Real servers, which reach each other on their [`Node::peer_port`]s.
    pub(super) async fn start_together(&self, purposes: &[Purpose]) -> Result<Vec<Node>, String> {
        match self {
            #[cfg(feature = "docker")]
            Self::Docker(docker) => docker.start(purposes).await,
            Self::Local(program) => try_join_all(purposes.iter().map(|purpose| local::start(program, *purpose))).await,
            Self::Sim | Self::External => Err("this needs real servers: use --server local or docker".into()),
        }
    }

    pub(super) async fn shut_down(&self) {
        #[cfg(feature = "docker")]
        if let Self::Docker(docker) = self {
            docker.remove_containers().await;
        }
    }
}

async fn start_simulator() -> Result<Node, String> {
    let simulator = Simulator::start().map_err(|error| format!("cannot start the simulator: {error}"))?;
    let endpoint = Endpoint::new("127.0.0.1", simulator.address().port());
    let node = Node::new(Ownership::in_process(endpoint), Host::Simulator(simulator)).await;
    node.map_err(|error| error.to_string())
}
