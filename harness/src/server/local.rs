//! A `redis-server` or `valkey-server` as a child process.

use std::path::{Path, PathBuf};

use sinkcheck_reference::connection::Endpoint;
use tokio::process::Command;

use super::node::{Host, Node};
use super::purpose::{Member, Purpose};
use super::topology::cluster::BUS_OFFSET;
use super::{START_LIMIT, poll_until};
use crate::system::child::Child;
use crate::system::{files, ports};
use crate::tap::PEER_ADDRESS;

const ATTEMPTS: usize = 5;

pub(super) fn find_program() -> Result<PathBuf, String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    for name in ["redis-server", "valkey-server"] {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        let mut programs = std::env::split_paths(&path).map(|folder| folder.join(&file));
        if let Some(program) = programs.find(|program| program.is_file()) {
            return Ok(program);
        }
    }
    Err("neither redis-server nor valkey-server is on the PATH".into())
}

/// Whether local servers can connect from the address by which a tap tells them from the program.
pub(crate) fn check_peer_address() -> Result<(), String> {
    match ports::reserve_address((PEER_ADDRESS, 0).into()) {
        Ok(_) => Ok(()),
        Err(error) => Err(format!(
            "local servers reach each other from {PEER_ADDRESS}, which this machine lacks ({error}). Use --server docker, or \
             on macOS add it: sudo ifconfig lo0 alias {PEER_ADDRESS}"
        )),
    }
}

enum StartError {
    /// A server cannot be handed a bound socket, so another process may take its port first.
    PortTaken(String),
    Other(String),
}

pub(super) async fn start(program: &Path, purpose: Purpose) -> Result<Node, String> {
    let mut attempts = 0;
    loop {
        attempts += 1;
        match start_on_a_free_port(program, purpose).await {
            Ok(node) => return Ok(node),
            Err(StartError::PortTaken(_)) if attempts < ATTEMPTS => {}
            Err(StartError::PortTaken(cause) | StartError::Other(cause)) => return Err(cause),
        }
    }
}

async fn start_on_a_free_port(program: &Path, purpose: Purpose) -> Result<Node, StartError> {
    use StartError::Other;
    let name = program.display();
    let offsets: &[u16] = if purpose.is_in_cluster() { &[BUS_OFFSET] } else { &[] };
    let port = ports::free_port(offsets).map_err(|error| Other(format!("cannot find a port for {name}: {error}")))?;
    let folder =
        files::temp_dir("redis").map_err(|error| Other(format!("cannot make a folder for {name}: {error}")))?;
    let member = Member::new(purpose, port).map_err(|error| Other(error.to_string()))?;
    let mut command = Command::new(program);
    if purpose == Purpose::Sentinel {
        // A Sentinel must have a file in which to keep its state.
        let file = folder.path().join("sentinel.conf");
        std::fs::write(&file, "").map_err(|error| Other(format!("cannot make a file for a Sentinel: {error}")))?;
        command.arg(file);
    }
    if purpose.uses_taps_of_peers() {
        command.arg("--bind-source-addr").arg(PEER_ADDRESS.to_string());
    }
    command.args(&member.args).args(["--bind", "127.0.0.1", "--dir"]).arg(folder.path());
    let mut child = Child::spawn(&mut command).map_err(|error| Other(format!("cannot start {name}: {error}")))?;

    let endpoint = Endpoint::new("127.0.0.1", port);
    let mut last_error = String::new();
    let answering = poll_until(async || {
        let proof = member.marker.prove(&endpoint).await;
        proof.map_err(|error| last_error = error.to_string()).ok()
    });
    let answer = tokio::select! {
        answer = answering => answer,
        status = child.wait() => {
            let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
            let log = child.log().lines();
            let last_lines = log[log.len().saturating_sub(4)..].join(" / ");
            let cause = format!("{name} exited at start-up ({status}): {last_lines}");
            return Err(if last_lines.contains("in use") { StartError::PortTaken(cause) } else { Other(cause) });
        }
    };
    if answer.is_none() {
        return Err(Other(format!("{name} did not answer within {START_LIMIT:?}: {last_error}")));
    }
    let host = Host::Process { child: child.into(), command: command.into(), _folder: folder };
    member.into_node(port, host).await.map_err(|error| Other(format!("{name}: {error}")))
}
