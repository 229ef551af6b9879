//! Clients that send nonsense, too much, or nothing more. Others must not notice.

use std::io::Write;
use std::net::SocketAddr;

use proptest::prelude::*;
use sinkcheck_reference::sim::Simulator;

use super::wire::{Wire, pack, real_redis};

fn start() -> (Simulator, Wire) {
    let simulator = Simulator::start().unwrap();
    let wire = Wire::open(simulator.address());
    (simulator, wire)
}

fn answers_requests_as_redis_does(address: SocketAddr) {
    let endless = |start: &str| format!("{start}{}", "1".repeat(65_537 - start.rsplit('\n').next().unwrap().len()));
    let violations = [
        ("*junk\r\n".into(), "invalid multibulk length"),
        ("*2147483648\r\n".into(), "invalid multibulk length"),
        ("*1\r\n$-1\r\n".into(), "invalid bulk length"),
        ("*1\r\n$536870913\r\n".into(), "invalid bulk length"),
        ("*1\r\n$99999999999999999999\r\n".into(), "invalid bulk length"),
        ("*1\r\n:1\r\n".into(), "expected '$', got ':'"),
        ("*1\r\n\r\n".into(), "expected '$', got ' '"),
        ("*1\r\n".repeat(1000), "expected '$', got '*'"),
        ("ECHO \"open\r\n".into(), "unbalanced quotes in request"),
        ("ECHO 'a'b\r\n".into(), "unbalanced quotes in request"),
        (endless("ECHO "), "too big inline request"),
        (endless("*"), "too big mbulk count string"),
        (endless("*1\r\n$"), "too big bulk count string"),
    ];
    let answer = |request: &str| {
        let mut wire = Wire::open(address);
        wire.send(request);
        wire.rest()
    };
    for (request, complaint) in violations {
        assert_eq!(answer(&request), format!("-ERR Protocol error: {complaint}\r\n"), "for {request:.40?}");
    }
    assert_eq!(answer("\r\n*0\r\n*-1\r\n  ping\nQUIT\r\nPING\r\n"), "+PONG\r\n+OK\r\n");
    assert_eq!(
        answer("ECHO \"a\\x41\\n\\\"\"\r\nECHO b'c \\'d'\r\nQUIT\r\n"),
        "$4\r\naA\n\"\r\n$5\r\nbc 'd\r\n+OK\r\n"
    );
    assert_eq!(answer("POST / HTTP/1.1\r\nSET k v\r\n"), "");

    let mut owner = Wire::open(address);
    assert_eq!(owner.call("DBSIZE"), ":0");
    assert_eq!(owner.call("CONFIG SET requirepass secret"), "+OK");
    assert_eq!(answer("*11\r\n"), "-ERR Protocol error: unauthenticated multibulk length\r\n");
    assert_eq!(answer("*1\r\n$16385\r\n"), "-ERR Protocol error: unauthenticated bulk length\r\n");
}

#[test]
fn malformed_requests_get_an_error_and_are_cut_off() {
    answers_requests_as_redis_does(Simulator::start().unwrap().address());
}

#[test]
#[ignore = "needs redis-server 7.0"]
fn redis_treats_malformed_requests_the_same() {
    answers_requests_as_redis_does(real_redis().address());
}

#[test]
fn a_request_may_come_a_byte_at_a_time() {
    let (simulator, mut other) = start();
    let mut wire = Wire::open(simulator.address());
    for byte in b"*2\r\n$4\r\nECHO\r\n$4\r\na\r\nb\r\nECHO 'c d'\r\n" {
        wire.send([*byte]);
        assert_eq!(other.call("PING"), "+PONG");
    }
    assert_eq!([wire.receive().to_string(), wire.receive().to_string()], [r#""a\r\nb""#, r#""c d""#]);
}

#[test]
fn a_declared_length_reserves_nothing() {
    let (simulator, mut other) = start();
    let mut wire = Wire::open(simulator.address());
    wire.send("*2147483647\r\n$536870912\r\nabc");
    other.wait_for("CLIENT LIST", " qbuf=28 ");
}

#[test]
fn a_client_that_sends_more_than_the_limit_is_cut_off() {
    for opening in ["*2147483647\r\n", "BLPOP l 0\r\n", "MULTI\r\n"] {
        let (simulator, mut other) = start();
        other.call("CONFIG SET client-query-buffer-limit 1mb");
        let mut wire = Wire::open(simulator.address());
        wire.block(opening.trim_end());
        let word = format!("$1000\r\n{}\r\n", "x".repeat(1000));
        let piece = if opening.starts_with('*') { word } else { format!("*2\r\n$4\r\nECHO\r\n{word}") };
        // The server may close before all is written.
        let _ = wire.socket().write_all(piece.repeat(1200).as_bytes());
        other.wait_for("INFO clients", r"connected_clients:1\r\nblocked_clients:0");
    }
}

#[test]
fn a_subscriber_that_never_reads_is_dropped() {
    let (simulator, mut publisher) = start();
    let mut subscriber = Wire::open(simulator.address());
    subscriber.call("SUBSCRIBE news");
    let mut request = Vec::new();
    pack(&["PUBLISH", "news", &"x".repeat(1 << 20)], &mut request);
    let heard = (0..200).take_while(|_| {
        publisher.send(&request);
        publisher.receive().to_string() == ":1"
    });
    let megabytes = heard.count();
    assert!((32..100).contains(&megabytes), "dropped after {megabytes} MB");
    assert!(subscriber.rest().len() < megabytes << 20);
}

#[test]
fn a_client_that_does_not_read_is_paused_and_loses_nothing() {
    let (simulator, mut other) = start();
    let mut request = Vec::new();
    pack(&["SET", "big", &"x".repeat(1 << 20)], &mut request);
    other.send(request);
    other.receive();
    let mut wire = Wire::open(simulator.address());
    wire.block(&format!("{}SET done 1", "GET big\r\n".repeat(100)));
    assert_eq!(other.call("EXISTS done"), ":0");
    (0..100).for_each(|_| drop(wire.receive()));
    assert_eq!(wire.receive().to_string(), "+OK");
}

#[test]
fn a_client_that_leaves_while_blocked_takes_nothing() {
    let (simulator, mut other) = start();
    other.call("XGROUP CREATE s g $ MKSTREAM");
    for command in ["XREADGROUP GROUP g gone BLOCK 0 STREAMS s >", "BLPOP l 1000\r\nSET late 1"] {
        Wire::open(simulator.address()).block(command);
    }
    other.wait_for("INFO clients", r"connected_clients:1\r\nblocked_clients:0");
    other.call("XADD s 1 f v");
    other.call("RPUSH l a");
    assert_eq!(other.call("XPENDING s g"), "*[:0 $-1 $-1 *-1]");
    assert_eq!([other.call("LLEN l"), other.call("EXISTS late")], [":1", ":0"]);
}

#[test]
fn a_client_may_be_closed_just_as_it_is_released() {
    let (simulator, mut other) = start();
    other.call("ACL SETUSER u on nopass allkeys allcommands");
    let mut wire = Wire::open(simulator.address());
    wire.call("AUTH u any");
    wire.block("BLPOP l 0\r\nSET late 1");
    other.send("RPUSH l a\r\nACL DELUSER u\r\n");
    assert_eq!([other.receive().to_string(), other.receive().to_string()], [":1", ":1"]);
    wire.rest();
    assert_eq!(other.call("EXISTS late"), ":0");
}

#[test]
fn a_pattern_of_many_stars_ends() {
    let (_simulator, mut wire) = start();
    wire.call(&format!("SET {} v", "a".repeat(500)));
    assert_eq!(wire.call(&format!("KEYS {}b", "a*".repeat(200))), "*[]");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The filler completes whatever the noise has begun, so only a crash leaves the connection without an answer.
    #[test]
    fn noise_is_always_answered(noise in r#"(\*[0-3]\r\n|\$[0-4]\r\n|\r\n|PING|[-*$"'\\x \r\n\x00é])*"#) {
        let (_simulator, mut wire) = start();
        wire.send(format!("{noise}\r\n{}QUIT\r\n", "          \r\n".repeat(3)));
        let answer = wire.rest();
        prop_assert!(answer.ends_with("+OK\r\n") || answer.contains("Protocol error"), "{answer}");
    }
}
