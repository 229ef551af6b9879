//! `sinkcheck serve`: the simulator or a real server, with a clock and faults that a test steers.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use sinkcheck_reference::connection::Endpoint;
use sinkcheck_reference::sim::{REDIS_VERSION, Simulator};

use super::{note, print};
use crate::system::runtime::{self, SignalGuard};
use crate::tap;
use crate::tools::controls::Controls;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 6379)]
    port: u16,
    /// The IP address to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Pass commands on to this server, with the credentials of the URL, instead of simulating one
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
}

pub(super) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    // As a container's first process, it would ignore signals that it has no handler for.
    let guard = SignalGuard::new();
    let upstream = args.upstream.as_deref().map(Endpoint::from_url).transpose().context("bad --upstream")?;
    let address = SocketAddr::new(args.bind, args.port);
    let listener = TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    if !args.bind.is_loopback() {
        note("warning: there is no password, and other machines may be able to connect");
    }
    let controls = Arc::new(Controls::new(upstream.is_none()));
    let Some(upstream) = upstream else {
        let simulator = Simulator::with_interceptor(listener, controls)?;
        print(&format!("Simulating Redis {REDIS_VERSION} at {}\n", simulator.url()))?;
        runtime::block_on(|| guard.interrupted());
        return Ok(ExitCode::SUCCESS);
    };
    runtime::block_on(async || {
        tokio::select! {
            checked = check_upstream(&upstream, listener.local_addr()?) => {
                checked.with_context(|| format!("cannot use the upstream {upstream}"))?;
            }
            () = guard.interrupted() => return Ok(ExitCode::SUCCESS),
        }
        print(&format!("Passing commands on to {upstream} from redis://{}\n", listener.local_addr()?))?;
        listener.set_nonblocking(true)?;
        tokio::select! {
            () = tap::proxy(tokio::net::TcpListener::from_std(listener)?, upstream, controls) => {}
            () = guard.interrupted() => {}
        }
        Ok(ExitCode::SUCCESS)
    })
}

/// Call it before anything is accepted, so that an upstream that leads back here by a detour fails and does not loop.
async fn check_upstream(upstream: &Endpoint, own: SocketAddr) -> anyhow::Result<()> {
    ensure!(!is_own_listener(upstream, own).await, "it is this server itself; choose another --port");
    upstream.connect().await?.call::<()>(&redis::cmd("PING")).await?;
    Ok(())
}

/// A host has many spellings, so this connects and looks at where the connection went.
async fn is_own_listener(upstream: &Endpoint, own: SocketAddr) -> bool {
    if upstream.port != own.port() {
        return false;
    }
    let connecting = tokio::net::TcpStream::connect((upstream.host.as_str(), upstream.port));
    // A connection to this machine is made at once.
    let Ok(Ok(stream)) = tokio::time::timeout(Duration::from_secs(5), connecting).await else { return false };
    let (Ok(from), Ok(to)) = (stream.local_addr(), stream.peer_addr()) else { return false };
    let reached = to.ip().to_canonical();
    if !own.ip().is_unspecified() {
        return reached == own.ip().to_canonical();
    }
    let is_this_machine = reached.is_loopback() || reached == from.ip().to_canonical();
    is_this_machine && (own.is_ipv6() || reached.is_ipv4())
}
