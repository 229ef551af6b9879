//! A `redis-server` or `valkey-server` as a child process.

use std::io;
use std::path::{Path, PathBuf};

use sinkcheck_reference::connection::Endpoint;
use tokio::process::Command;

use super::cluster::AdvertisedPort;
use super::ownership::Marker;
use super::restart::APPEND_ONLY;
use super::{BASE_ARGS, Host, Node, Ownership, Purpose, START_LIMIT, poll_until};
use crate::system::child::Child;
use crate::tap::reserve_port;

pub(super) fn find_program() -> Result<PathBuf, String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let in_path = |name: &str| {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&path).map(|folder| folder.join(&file)).find(|program| program.is_file())
    };
    let found = in_path("redis-server").or_else(|| in_path("valkey-server"));
    found.ok_or_else(|| "neither redis-server nor valkey-server is on the PATH".into())
}

/// A server cannot be handed a bound socket, so another process may take its port first. In that case this tries
/// another port.
pub(super) async fn start(program: &Path, purpose: Purpose) -> Result<(Node, u16), String> {
    let mut attempts_left = 5;
    loop {
        attempts_left -= 1;
        match start_on_a_free_port(program, purpose).await {
            Err(cause) if attempts_left > 0 && cause.contains("in use") => {}
            started => return started,
        }
    }
}

async fn start_on_a_free_port(program: &Path, purpose: Purpose) -> Result<(Node, u16), String> {
    let (name, in_cluster) = (program.display(), purpose == Purpose::Cluster);
    let port = free_port(in_cluster).map_err(|error| format!("cannot find a port for {name}: {error}"))?;
    let folder = crate::system::files::temp_dir("redis");
    let folder = folder.map_err(|error| format!("cannot make a folder for {name}: {error}"))?;
    let mut command = Command::new(program);
    command.args(["--port", &port.to_string(), "--bind", "127.0.0.1", "--dir"]).arg(folder.path()).args(BASE_ARGS);
    let (advertised_port, cluster_args) = in_cluster.then(AdvertisedPort::reserve).transpose()?.unzip();
    command.args(cluster_args.unwrap_or_default());
    command.args(APPEND_ONLY.iter().filter(|_| purpose.can_restart()));
    let marker = Marker::new(purpose);
    command.args(marker.args());
    let mut child = Child::spawn(&mut command).map_err(|error| format!("cannot start {name}: {error}"))?;

    let endpoint = Endpoint::new("127.0.0.1", port);
    // Another server may have taken the port first. Then the child exits and logs the cause.
    let mut last_error = String::new();
    let is_ours = async || marker.prove(&endpoint).await.map_err(|error| last_error = error.to_string()).ok();
    let ready = tokio::select! {
        ready = poll_until(is_ours) => ready,
        status = child.wait() => {
            let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
            let log = child.log().lines();
            return Err(format!("{name} exited at start-up ({status}): {}", log[log.len().saturating_sub(4)..].join(" / ")));
        }
    };
    ready.ok_or_else(|| format!("{name} did not answer within {START_LIMIT:?}: {last_error}"))?;
    let node = Node::new(
        Ownership::started(endpoint, marker),
        Host::Process { child: child.into(), command: command.into(), _folder: folder },
    )
    .await;
    let mut node = node.map_err(|error| format!("{name}: {error}"))?;
    advertised_port.map(|advertised_port| advertised_port.attach(&mut node)).transpose()?;
    Ok((node, port))
}

/// A free port below the ephemeral range. A cluster node also listens on that port plus 10,000.
fn free_port(in_cluster: bool) -> io::Result<u16> {
    for port in (0..100).map(|_| fastrand::u16(12_000..22_000)) {
        match [port, port + 10_000][..1 + usize::from(in_cluster)].iter().try_for_each(|it| reserve_port(*it).map(drop))
        {
            Err(error) if matches!(error.kind(), io::ErrorKind::AddrInUse | io::ErrorKind::PermissionDenied) => {}
            reserved => return reserved.map(|()| port),
        }
    }
    Err(io::Error::other("none is free"))
}
