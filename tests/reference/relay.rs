//! What the reference relay promises beyond its contract.

use std::collections::BTreeSet;
use std::future::pending;
use std::time::Duration;

use redis::cmd;
use sinkcheck_reference::connection::{Connection, Endpoint};
use sinkcheck_reference::relay::{self, Config};
use sinkcheck_reference::sim::Simulator;
use tokio::net::TcpSocket;

const ORDERING: &str = "ordering: '(?P<ts>[0-9]+)'\nordering_buffer_time: 3600";

struct Server {
    simulator: Simulator,
    connection: Connection,
}

impl Server {
    async fn start() -> Self {
        let simulator = Simulator::start().unwrap();
        let connection = Endpoint::from_url(&simulator.url()).unwrap().connect().await.unwrap();
        Self { simulator, connection }
    }

    fn port(&self) -> u16 {
        self.simulator.address().port()
    }

    /// A relay from the list `in` to the list `out` at each port.
    fn config(&self, mode: &str, more: &str, ports: &[u16]) -> Config {
        let client = |port| format!("{{name: c, hostname: 127.0.0.1, port: {port}, password: '', channel: out}}");
        let (port, clients) = (self.port(), ports.iter().map(client).collect::<Vec<_>>().join(", "));
        let root = format!("name: test\nhostname: 127.0.0.1\nport: {port}\npassword: ''\nchannel: in\nchildren: 2");
        format!("{root}\nmode: {mode}\nclients: [{clients}]\n{more}").parse().unwrap()
    }

    async fn push(&mut self, key: &str, packages: &[String]) {
        self.connection.call::<()>(cmd("RPUSH").arg(key).arg(packages)).await.unwrap();
    }

    async fn list(&mut self, key: &str) -> Vec<String> {
        self.connection.call(cmd("LRANGE").arg((key, 0, -1))).await.unwrap()
    }

    async fn until(&mut self, key: &str, holds: impl Fn(usize) -> bool) {
        let polling = async {
            while !holds(self.connection.call(cmd("LLEN").arg(key)).await.unwrap()) {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), polling).await.expect("the list never got there");
    }
}

fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|number| number.to_string()).collect()
}

/// A port that is ours, and refuses connections while the socket lives.
fn dead_port() -> (TcpSocket, u16) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

#[tokio::test]
async fn a_relay_that_is_killed_again_and_again_loses_nothing() {
    let mut server = Server::start().await;
    let (config, packages) = (server.config("replicant", "", &[server.port()]), numbers(4000));
    server.push("in", &packages).await;
    for left in (0..4000).step_by(250).rev() {
        // Dropping the future gives the relay no more chance to tidy up than SIGKILL does.
        tokio::select! {
            result = relay::run(config.clone(), pending(), |_| {}) => panic!("it ended: {result:?}"),
            () = server.until("in", |length| length <= left) => {}
        }
    }
    relay::run(config.clone(), async {}, |_| {}).await.unwrap();
    assert_eq!(BTreeSet::from_iter(server.list("out").await), BTreeSet::from_iter(packages));
}

#[tokio::test]
async fn cuts_at_the_source_neither_lose_nor_repeat_a_package() {
    let (mut source, mut target) = (Server::start().await, Server::start().await);
    let config = source.config("replicant", "", &[target.port()]);
    // Equal packages are the hard case for a working list that is kept by value.
    let packages: Vec<_> = (0..6000).map(|number| (number % 7).to_string()).collect();
    source.push("in", &packages).await;
    let cuts = async {
        for left in (0..6000).step_by(500).rev() {
            source.until("in", |length| length <= left).await;
            source.connection.call::<()>(cmd("CLIENT").arg(("KILL", "TYPE", "normal"))).await.unwrap();
        }
        target.until("out", |length| length >= 6000).await;
    };
    relay::run(config, cuts, |_| {}).await.unwrap();
    assert!(target.list("out").await == packages);
}

#[tokio::test]
async fn what_cannot_be_delivered_at_the_end_goes_back_to_the_source_in_order() {
    let (mut server, (_socket, port)) = (Server::start().await, dead_port());
    let config = server.config("replicant", "", &[port]);
    server.push(&config.working_list(), &numbers(5)[..3]).await;
    server.push("in", &numbers(5)[3..]).await;
    relay::run(config, async {}, |_| {}).await.unwrap();
    assert_eq!(server.list("in").await, numbers(5));
}

#[tokio::test]
async fn a_spreader_goes_round_a_client_that_is_away_and_says_so_once() {
    let (mut server, (_socket, port)) = (Server::start().await, dead_port());
    let config = server.config("spreader", "", &[port, server.port()]);
    server.push("in", &numbers(50)).await;
    let (sender, lines) = std::sync::mpsc::channel();
    let log = move |line: &str| sender.send(line.to_owned()).unwrap();
    relay::run(config, server.until("out", |length| length == 50), log).await.unwrap();
    assert_eq!(BTreeSet::from_iter(server.list("out").await), BTreeSet::from_iter(numbers(50)));
    assert_eq!(lines.iter().filter(|line| line.contains("cannot connect")).count(), 1);
}

#[tokio::test]
async fn a_full_ordering_buffer_leaves_packages_in_the_source() {
    let mut server = Server::start().await;
    let config = server.config("replicant", ORDERING, &[server.port()]);
    let packages: Vec<_> = (0..12).map(|number| format!("{number} {}", "x".repeat(8 << 20))).collect();
    server.push("in", &packages).await;
    let (sender, mut lines) = tokio::sync::mpsc::unbounded_channel();
    let full = async { while !lines.recv().await.is_some_and(|line: String| line.contains("buffer is full")) {} };
    relay::run(config, full, move |line| drop(sender.send(line.to_owned()))).await.unwrap();
    assert!(server.list("out").await == packages[..8] && server.list("in").await == packages[8..]);
}
