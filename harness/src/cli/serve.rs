//! `sinkcheck serve`: the simulator or a real server, with a clock and faults that a test steers.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use sinkcheck_reference::connection::Endpoint;
use sinkcheck_reference::sim::{REDIS_VERSION, Simulator};

use super::{note, print};
use crate::system::runtime::{self, SignalGuard};
use crate::tap;
use crate::tools::controls::Controls;

#[derive(clap::Args)]
#[command(
    after_help = "Send it SINKCHECK HELP, as a Redis command, to see how a test moves the clock and sets faults."
)]
pub(super) struct Args {
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 6379)]
    port: u16,
    /// The IP address to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Pass commands on to this server, signed in as the URL says, instead of simulating one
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
        // Before anything is accepted, so that an upstream that is this very listener fails and does not loop.
        let pinged = async { upstream.connect().await?.call::<()>(&redis::cmd("PING")).await };
        tokio::select! {
            pinged = pinged => pinged.with_context(|| format!("cannot use the upstream {upstream}"))?,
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
