//! `serve` gives the same bytes as Redis, also where commands and replies do not pair one to one.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use rstest::rstest;
use sinkcheck_reference::sim::Simulator;

use super::{Served, call};
use crate::support::{Redis, finish, free_ports, sinkcheck};

const OOM: &str = "OOM command not allowed when used memory > 'maxmemory'.";

/// Sends inline commands, which have `|` between them, in one piece.
fn send(port: &str, commands: &str) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    stream.write_all(format!("{}\r\n", commands.replace('|', "\r\n")).as_bytes()).unwrap();
    BufReader::new(stream)
}

/// The lines that the server sends up to its reply to `QUIT`, without those of `MONITOR`.
fn replies(port: &str, commands: &str) -> Vec<String> {
    let mut text = String::new();
    send(port, &format!("{commands}|QUIT")).read_to_string(&mut text).expect("every reply comes");
    text.lines().filter(|line| !line.contains(" [0 127.0.0.1:")).map(String::from).collect()
}

#[rstest]
fn an_error_aborts_its_transaction(#[values(false, true)] has_upstream: bool) {
    let upstream = Simulator::start().unwrap();
    let served = if has_upstream { Served::with(&["--upstream", &upstream.url()]) } else { Served::start() };
    let earlier = "-EXECABORT Transaction discarded because of previous errors.";
    for (fault, expected) in [
        ("XADD 1 OOM", ["-OOM", "+QUEUED", earlier]),
        ("RPUSH 1 OOM", ["+QUEUED", "-OOM", earlier]),
        ("EXEC 1 OOM", ["+QUEUED", "+QUEUED", "-EXECABORT Transaction discarded because of: OOM"]),
        ("EXEC 1 EXECABORT no", ["+QUEUED", "+QUEUED", "-EXECABORT no"]),
        ("EXEC 1 MOVED 1 a:1", ["+QUEUED", "+QUEUED", "-MOVED 1 a:1"]),
    ] {
        let commands =
            format!("SINKCHECK FAULT ERROR {fault}|MULTI|XADD s * f v|RPUSH l a|EXEC|DBSIZE|MULTI|PING|EXEC");
        let after = [":0", "+OK", "+QUEUED", "*1", "+PONG", "+OK"];
        assert_eq!(replies(&served.port, &commands), [&["+OK", "+OK"][..], &expected, &after].concat());
    }
}

#[rstest]
#[ignore = "needs redis-server"]
fn an_invented_error_acts_as_one_of_redis(#[values(false, true)] has_upstream: bool) {
    let full = Redis::start(&["--maxmemory", "1"]);
    let upstream = Redis::start(&[]);
    let served = if has_upstream { Served::with(&["--upstream", &upstream.url]) } else { Served::start() };
    let fault = format!("SINKCHECK FAULT ERROR XADD 1 {OOM}");
    for commands in
        ["MULTI|XADD s * f v|EXEC|DBSIZE", "MULTI|XADD s * f v|DISCARD|EXEC", "MULTI|XADD s * f v|RESET|PING"]
    {
        call::<()>(&mut served.connect(), &fault).unwrap();
        assert_eq!(replies(&served.port, commands), replies(&full.port.to_string(), commands));
    }

    // Redis refuses an `EXEC` when its memory has filled since the commands were queued.
    let mut direct = send(&upstream.port.to_string(), "MULTI|XADD s * f v");
    let mut expected = String::new();
    while !expected.contains("QUEUED") {
        direct.read_line(&mut expected).unwrap();
    }
    replies(&upstream.port.to_string(), "CONFIG SET maxmemory 1");
    direct.get_mut().write_all(b"EXEC\r\nDBSIZE\r\nQUIT\r\n").unwrap();
    direct.read_to_string(&mut expected).unwrap();
    replies(&upstream.port.to_string(), "CONFIG SET maxmemory 0");
    call::<()>(&mut served.connect(), &fault.replace("XADD", "EXEC")).unwrap();
    assert_eq!(replies(&served.port, "MULTI|XADD s * f v|EXEC|DBSIZE"), Vec::from_iter(expected.lines()));
}

/// The proxy's own reply comes in the right place only if it knows which commands the server has answered.
#[test]
#[ignore = "needs redis-server"]
fn the_proxy_knows_which_commands_get_no_reply() {
    let redis = Redis::start(&[]);
    let direct = redis.port.to_string();
    replies(&direct, "ACL SETUSER app on nopass ~* &* +@all -client -monitor -replconf");
    let served = Served::with(&["--upstream", &redis.url]);
    for commands in [
        "CLIENT REPLY SKIP|RESET",
        "CLIENT REPLY SKIP|CLIENT REPLY SKIP|PING",
        "CLIENT REPLY SKIP|CLIENT REPLY ON",
        "CLIENT REPLY SKIP|CLIENT REPLY OFF|PING|CLIENT REPLY ON",
        "CLIENT REPLY OFF|CLIENT REPLY SKIP|RESET",
        "CLIENT REPLY OFF|CLIENT REPLY SKIP|PING|PING|CLIENT REPLY ON",
        "CLIENT REPLY OFF|MULTI|CLIENT REPLY ON|DISCARD|CLIENT REPLY ON",
        "CLIENT REPLY OFF now|CLIENT REPLY SKIP now",
        "CLIENT REPLY SKIP|RESET now",
        "MULTI|CLIENT REPLY OFF|REPLCONF ACK 0|DISCARD",
        "SUBSCRIBE a|CLIENT REPLY OFF|MONITOR|REPLCONF ACK 0|UNSUBSCRIBE",
        "AUTH app any|CLIENT REPLY OFF|CLIENT REPLY SKIP|MONITOR|MONITOR|REPLCONF ACK 0",
        "MONITOR|MONITOR",
        "MONITOR|MONITOR|RESET|MONITOR|PING",
        "CLIENT REPLY SKIP|MONITOR|MONITOR|PING",
        "REPLCONF ACK 0",
        "REPLCONF GETACK *|NONSENSE",
        "REPLCONF listening-port 1 ack 0|REPLCONF listening-port 1|REPLCONF ACK",
        "CLIENT REPLY SKIP|REPLCONF ACK 0",
        "HELLO 3 SETNAME|REPLCONF ACK 0|REPLCONF ACK 0",
    ] {
        let expected = replies(&direct, &format!("{commands}|ECHO a|SELECT 0|ECHO b"));
        assert_eq!(replies(&served.port, &format!("{commands}|ECHO a|SINKCHECK HEAL|ECHO b")), expected, "{commands}");
    }
    let skipped = "SINKCHECK FAULT ERROR PING 1 OOM|CLIENT REPLY SKIP|PING|PING";
    assert_eq!(replies(&served.port, skipped), ["+OK", "+PONG", "+OK"]);
}

#[rstest]
#[ignore = "needs redis-server"]
fn inline_commands_are_read_as_redis_reads_them(#[values(false, true)] has_upstream: bool) {
    let redis = Redis::start(&[]);
    let served = if has_upstream { Served::with(&["--upstream", &redis.url]) } else { Served::start() };
    for commands in [
        r#""ECHO" "a b\x41\n""#,
        r"'ECHO' 'it\'s'",
        r#"EC"HO" """#,
        "\x0b\tECHO 'a'\x0b| |\x0b",
        r#"PING|ECHO "open"#,
        r#"PING|ECHO "a"b"#,
    ] {
        assert_eq!(replies(&served.port, commands), replies(&redis.port.to_string(), commands), "{commands}");
    }
    let unknown = replies(&served.port, r#"123|$4|""|"SINKCHECK" 'HEAL'"#);
    assert!(unknown[..3].iter().all(|line| line.starts_with("-ERR unknown command")), "{unknown:?}");
    assert_eq!(unknown[3..], ["+OK", "+OK"]);
}

#[test]
fn reset_keeps_the_sign_in_and_the_database_of_the_upstream() {
    let upstream = Simulator::start().unwrap();
    let port = upstream.address().port().to_string();
    replies(&port, "SELECT 3|SET k v|ACL SETUSER app on >hunter2 ~* +@all|CONFIG SET requirepass other");
    let served = Served::with(&["--upstream", &format!("redis://app:hunter2@127.0.0.1:{port}/3")]);
    let expected = ["+OK", "+OK", "+RESET", "$3", "app", ":1", "+OK"];
    assert_eq!(replies(&served.port, "SELECT 1|MULTI|RESET|ACL WHOAMI|EXISTS k"), expected);
}

#[rstest]
fn an_upstream_that_is_the_server_itself_is_refused(#[values("127.0.0.1", "localhost")] host: &str) {
    // Another test may take the port first.
    for _ in 0..5 {
        let [port] = free_ports();
        let upstream = format!("redis://:hunter2@{host}:{port}");
        let run = finish(&mut sinkcheck(&["serve", "--port", &port.to_string(), "--upstream", &upstream]));
        let said = run.err;
        if !said.contains("cannot listen") {
            assert_eq!(run.status, Some(2));
            assert!(said.contains("it is this server itself") && !said.contains("hunter2"), "{said}");
            return;
        }
    }
    panic!("no port was free");
}
