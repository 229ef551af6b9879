//! The `streams` suite passes the simulator and a real Redis, and fails a server that breaks any one rule.

mod steps;

use std::collections::BTreeSet;
use std::io::{self, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;

use redis::{FromRedisValue, Parser};
use serde_json::Value;
use sinkcheck_reference::sim::Simulator;

use crate::support::{report, run};

/// The exit status, and the scenarios of the report.
fn check(server: &str, args: &[&str]) -> (Option<i32>, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let start = ["check", "--contract", "streams", "--server", server, "--report", "json=report.json"];
    let run = run(folder.path(), &[&start, args].concat());
    assert!(folder.path().join("report.json").exists(), "{}", run.err);
    (run.status, report(folder.path())["scenarios"].as_array().unwrap().clone())
}

fn passes_with_every_rule(server: &str) {
    let (status, scenarios) = check(server, &["--strict"]);
    let (passed, others): (Vec<_>, Vec<_>) = scenarios.iter().partition(|scenario| scenario["outcome"] == "passed");
    assert_eq!(status, Some(0), "{others:#?}");
    let shown: BTreeSet<_> =
        passed.iter().flat_map(|scenario| scenario["rules"].as_array().unwrap()).filter_map(Value::as_str).collect();
    assert_eq!(shown, rules());
}

fn rules() -> BTreeSet<&'static str> {
    let page = sinkcheck_reference::suite::rules("streams").unwrap();
    page.lines().filter_map(|line| Some(line.strip_prefix("- **")?.split_once("**")?.0)).collect()
}

#[test]
#[ignore = "slow"]
fn the_simulator_passes() {
    passes_with_every_rule("sim");
}

#[test]
#[ignore = "needs redis-server 7 or later"]
fn redis_passes() {
    passes_with_every_rule("local");
}

#[test]
#[ignore = "slow"]
fn a_server_named_by_url_passes_and_is_left_empty() {
    let simulator = Simulator::start().unwrap();
    passes_with_every_rule(&simulator.url());
    let mut connection = redis::Client::open(simulator.url()).unwrap().get_connection().unwrap();
    assert_eq!(redis::cmd("DBSIZE").query(&mut connection), Ok(0));
}

/// For each rule, a bug that a Redis-compatible server might have: a pattern in a command, and its replacement.
const BUGS: &[(&str, &str, &str)] = &[
    ("XID-1", "9007199254740993 ", "9007199254740992 "),
    ("XID-2", r"XADD s \* item", "XADD s 1700000000 item"),
    ("XID-3", "XDEL s 5-0", "DEL s"),
    ("XID-4", "18446744073709551616", "18446744073709551615"),
    ("XADD-1", "tag red (size big) tag blue", "tag blue $1"),
    ("XADD-2", " NOMKSTREAM", ""),
    ("XADD-3", "MAXLEN = ", "MAXLEN ~ "),
    ("XADD-4", " ~", ""),
    ("XADD-5", r" LIMIT \d+", ""),
    ("XREAD-1", r"XREVRANGE s (\S+) (\S+)", "XRANGE s $2 $1"),
    ("XREAD-2", r"^(XRANGE s \S+ \d+)$", "$1-0"),
    ("XREAD-3", "XLEN", "EXISTS"),
    ("XREAD-4", r"\$$", "0"),
    ("XREAD-5", "BLOCK 300", "BLOCK 1"),
    ("XREAD-6", "^(MULTI|EXEC)$", "PING"),
    ("XREM-1", r"(XDEL s \S+) .*", "$1"),
    ("XREM-2", "XTRIM s MINID", "XTRIM s MAXLEN"),
    ("XREM-3", "XDEL s 1 2", "XGROUP DESTROY s g"),
    ("XREM-4", " ENTRIESADDED 7", ""),
    ("XGRP-1", r"(XGROUP CREATE \S+ \S+) \$", "$1 0"),
    ("XGRP-2", "DELCONSUMER", "CREATECONSUMER"),
    ("XGRP-3", " NOACK", ""),
    ("XGRP-4", "(XREADGROUP .*) 1-0$", "$1 0"),
    ("XGRP-5", "XACK s g", "XDEL s"),
    ("XGRP-6", r"(XPENDING s g) IDLE \d+", "$1"),
    ("XGRP-7", r"(XCLAIM s g \w+) \d+", "$1 0"),
    ("XGRP-8", r"(XAUTOCLAIM .*) COUNT \d+", "$1"),
    ("XGRP-9", "(XCLAIM .* JUSTID)", "$1 RETRYCOUNT 2"),
    ("XGRP-10", "XDEL s", "XACK s g"),
    ("XGRP-11", "BLOCK 200 ", ""),
    ("XINFO-1", "XTRIM s MAXLEN 4", "XDEL s 1"),
    ("XINFO-2", "FULL$", "FULL COUNT 0"),
    ("XINFO-3", r"(XGROUP CREATE s h) \$", "$1 0"),
    ("XINFO-4", r" ENTRIESREAD \d+", ""),
    ("XINFO-5", "XGROUP CREATECONSUMER s g bob", "XACK s g 1"),
];

/// Proxies one connection to the simulator, and rewrites its commands.
fn proxy_with_bug(
    client: TcpStream,
    server: SocketAddr,
    bug: &regex::bytes::Regex,
    replacement: &str,
) -> io::Result<()> {
    let server = TcpStream::connect(server)?;
    [&client, &server].into_iter().try_for_each(|socket| socket.set_nodelay(true))?;
    thread::scope(|scope| {
        scope.spawn(|| io::copy(&mut &server, &mut &client).and_then(|_| client.shutdown(Shutdown::Both)));
        let (mut parser, mut input) = (Parser::new(), BufReader::new(&client));
        while let Ok(command) = parser.parse_value(&mut input) {
            let line = Vec::<Vec<u8>>::from_redis_value(command).unwrap().join(&b' ');
            let line = bug.replace(&line, replacement.as_bytes());
            let words: Vec<_> = line.split(|&byte| byte == b' ').map(Vec::from).collect();
            if (&server).write_all(&redis::pack_command(&words)).is_err() {
                break;
            }
        }
        server.shutdown(Shutdown::Both)
    })
}

fn check_with_bug(rule: &str, bug: &str, replacement: &'static str) -> Option<i32> {
    let (simulator, listener) = (Simulator::start().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (url, server) = (format!("redis://{}", listener.local_addr().unwrap()), simulator.address());
    let bug = regex::bytes::Regex::new(bug).unwrap();
    thread::spawn(move || {
        for (client, bug) in listener.incoming().flatten().zip(std::iter::repeat(bug)) {
            thread::spawn(move || proxy_with_bug(client, server, &bug, replacement));
        }
    });
    check(&url, &["--tags", &format!("@{rule}"), "--fail-fast"]).0
}

#[test]
#[ignore = "slow"]
fn a_bug_against_any_rule_is_caught() {
    assert_eq!(BUGS.iter().map(|(rule, ..)| *rule).collect::<BTreeSet<_>>(), rules());
    assert_eq!(check_with_bug("XADD-1", "nothing like this", ""), Some(0), "the proxy alone does no harm");
    for (rule, bug, replacement) in BUGS {
        assert_eq!(check_with_bug(rule, bug, replacement), Some(1), "{rule}");
    }
}
