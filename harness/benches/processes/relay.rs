//! The reference relay compared with RedisMultiplexer, each emptying the same backlog on the same server.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use redis::{Commands, Connection, ConnectionAddr};

use crate::measure::{config, sinkcheck};
use crate::servers::Redis;

const BASELINE: &str = "redismultiplexer";
const PACKAGES: usize = 5_000;
const RUNS: usize = 3;
const LIMITS: &str = "timelimit: 5, checklimit: 100, softlimit: 9000000, hardlimit: 9000001, filter: order";

pub(crate) fn compare() {
    if Command::new(BASELINE).arg("--version").output().is_err() {
        println!("Not run: {BASELINE} is not on the PATH.");
        return;
    }
    let redis = Redis::start(&[]);
    let client = redis::Client::open(redis.url.as_str()).expect("a valid URL");
    let ConnectionAddr::Tcp(host, port) = client.get_connection_info().addr() else { panic!("the server is on TCP") };
    let place = format!("hostname: {host}, port: {port}, password: ''");
    let mut server = client.get_connection().expect("the server is up");

    println!(
        "| File | Workers | RedisMultiplexer, packages/s | Reference, packages/s | Ratio |\n|---|---|---|---|---|"
    );
    let files = [("replicant", "", 2), ("spreader", "", 1), ("replicant", LIMITS, 2)];
    for ((mode, more, copies), workers) in files.into_iter().flat_map(|file| [(file, 1), (file, 8)]) {
        let clients = ["a", "b"].map(|name| format!("{{name: {name}, {place}, channel: {name}, {more}}}")).join(", ");
        let (_file, path) = config(&format!(
            "{{name: s, {place}, channel: in, children: {workers}, mode: {mode}, clients: [{clients}]}}"
        ));
        let mut best = [0.0_f64; 2];
        for _ in 0..RUNS {
            best[0] = best[0].max(rate(&mut server, Command::new(BASELINE).arg(&path), copies));
            best[1] = best[1].max(rate(&mut server, &mut sinkcheck(&["reference", "relay", &path]), copies));
        }
        let ([theirs, ours], more) = (best, if more.is_empty() { "" } else { ", with filters and limits" });
        println!("| {mode}{more} | {workers} | {theirs:.0} | {ours:.0} | {:.1}x |", ours / theirs);
    }
}

/// Packages a second, from the start of the process until 99% are delivered. With several workers RedisMultiplexer
/// holds the last few for a second, which is latency and not throughput.
fn rate(server: &mut Connection, relay: &mut Command, copies: usize) -> f64 {
    let packages: Vec<_> = (0..PACKAGES).map(|number| format!("order {number:094}")).collect();
    redis::pipe().flushdb().rpush("in", packages).exec(server).expect("the backlog is stored");
    let start = Instant::now();
    let mut child = relay.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the relay starts");
    let mut delivered = 0;
    while delivered < PACKAGES * 99 / 100 && start.elapsed() < Duration::from_secs(120) {
        std::thread::sleep(Duration::from_millis(1));
        delivered =
            ["a", "b"].iter().map(|key| server.llen::<_, usize>(key).expect("a length")).sum::<usize>() / copies;
    }
    let seconds = start.elapsed().as_secs_f64();
    child.kill().and_then(|()| child.wait()).expect("the relay can be ended");
    assert!(delivered >= PACKAGES * 99 / 100, "{relay:?} delivered only {delivered} packages");
    delivered as f64 / seconds
}
