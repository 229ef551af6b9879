//! The `streams` suite passes the simulator and a real Redis, and fails a server that breaks any one rule.

use std::collections::BTreeSet;
use std::io::{self, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::{fs, thread};

use redis::{FromRedisValue, Parser};
use rstest::rstest;
use serde_json::Value;
use sinkcheck_reference::sim::Simulator;

const BINARY: &str = env!("CARGO_BIN_EXE_sinkcheck");

/// The exit status, and the scenarios of the report.
fn check(server: &str, args: &[&str]) -> (Option<i32>, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(BINARY);
    command.args(["check", "--contract", "streams", "--server", server, "--report", "json=report.json"]).args(args);
    let output = command.current_dir(&folder).output().unwrap();
    let report = fs::read(folder.path().join("report.json"));
    let report = report.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    (output.status.code(), serde_json::from_slice::<Value>(&report).unwrap()["scenarios"].as_array().unwrap().clone())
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

#[rstest]
#[case::no_such_client("Then \"bob\" receives nil", "no client \"bob\" is waiting")]
#[case::open_bracket("Then `XLEN s` gives [1", "is a bracket left open?")]
#[case::no_code("Then `XLEN s` fails with some words", "starts with its code")]
#[case::lasting_effect("Then `config set save 1` gives OK", "would outlast the scenario")]
#[case::no_id("Given the stream \"s\" with the entries 1 two", "two is not an id")]
#[case::too_many("Given the stream \"s\" with the entries 1 to 99999999999", "1000000 at most")]
fn a_mistake_in_a_scenario_is_named_with_its_line(#[case] step: &str, #[case] cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    let features = folder.path().join("features/streams");
    fs::create_dir_all(&features).unwrap();
    fs::write(features.join("mine.feature"), format!("Feature: Mine\n  Scenario: One\n    {step}\n")).unwrap();
    let args = ["check", "--contract", "streams", "--server", "sim", "--no-builtin", "--suite"];
    let output = Command::new(BINARY).args(args).arg(folder.path()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("mine.feature:3:") && message.contains(cause), "{message}");
    assert_eq!(output.status.code(), Some(2));
}
