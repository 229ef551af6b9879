//! Whether a run can have the topology, TLS and the replica that it asks for.
//!
//! If it cannot, nothing runs. Otherwise the scenarios that need them would be `unsupported`, and the subject would
//! conform on the rest.

use super::options::Options;
use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::error::Error;
use crate::server::{Choice, Needs, Pool, check_peer_address};
use crate::subject::{Launch, Unsupported, Writer};

/// The first release that has the settings with which a topology announces its taps and fails over quickly.
const OLDEST_RELEASE: &str = "7.0";

pub(super) fn check_subject(options: &Options, writer: &Writer, unsupported: &Unsupported) -> Result<(), Error> {
    let Deployment { topology, tls, .. } = writer.deployment;
    let cause = if topology == TopologyKind::Sentinel && matches!(writer.launch, Launch::Adapter(..)) {
        "the topology sentinel needs a driver or a profile, because an adapter, a Rust sink and the reference cannot be \
         told about Sentinels: write a driver that takes {nodes} and {service}, or choose another --topology"
            .to_owned()
    } else if topology == TopologyKind::Cluster && unsupported.cluster {
        "the subject declares cluster unsupported: choose another --topology, or remove that declaration".to_owned()
    } else if tls && unsupported.tls {
        "the subject declares tls unsupported: leave --tls out, or remove that declaration".to_owned()
    } else if topology != TopologyKind::Single && options.tap.is_some() {
        format!(
            "the topology {topology} does not work with --tap-host, because its servers announce addresses on this \
             machine's loopback: let the program share this machine's network, and leave --tap-host out"
        )
    } else {
        return Ok(());
    };
    Err(Error::Usage(cause))
}

/// For the server that the user has named, before anything connects to it.
pub(super) fn check_choice(deployment: Deployment, server: &Choice) -> Result<(), Error> {
    let Some(need) = need_for_servers(deployment) else { return Ok(()) };
    let cause = match server {
        Choice::Sim => "the simulator has no replicas",
        Choice::Url(..) => "an external server is never reconfigured or stopped",
        _ => return Ok(()),
    };
    Err(Error::Usage(format!("{need}, and {cause}: use --server local or docker")))
}

/// For the servers that were found.
pub(super) fn check_servers(deployment: Deployment, servers: &Pool) -> Result<(), Error> {
    let Some(need) = need_for_servers(deployment) else { return Ok(()) };
    if servers.is_fallback() {
        let skipped = servers.skipped.join("; ");
        return Err(Error::Server(format!(
            "{need}, and `auto` found only the simulator ({skipped}): install redis-server or start Docker"
        )));
    }
    let topology = deployment.topology;
    if topology == TopologyKind::Single {
        return Ok(());
    }
    let recent_release = Needs { since: OLDEST_RELEASE.parse().ok(), ..Needs::default() };
    if servers.lacks(&recent_release).is_some() {
        return Err(Error::Server(format!(
            "the topology {topology} needs Redis {OLDEST_RELEASE} or later, and the server is {}: name a later one with \
             --server local:PATH or docker:IMAGE",
            servers.info
        )));
    }
    if matches!(servers.choice, Choice::Local(_)) {
        check_peer_address()
            .map_err(|cause| Error::Server(format!("the topology {topology} cannot be set up: {cause}")))?;
    }
    Ok(())
}

/// The start of a sentence, if one server is not enough.
fn need_for_servers(deployment: Deployment) -> Option<String> {
    if deployment.topology != TopologyKind::Single {
        Some(format!("the topology {} needs real servers that sinkcheck starts", deployment.topology))
    } else if deployment.has_replica {
        Some("the promise survives-failover needs a real primary and a replica that sinkcheck starts".into())
    } else {
        None
    }
}
