//! `sinkcheck serve`, and unmodified clients on it.

mod like_redis;

use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use redis::{Commands, Value};
use rstest::rstest;
use sinkcheck_reference::sim::Simulator;

use crate::support::{ServerProcess, finish, free_ports, sinkcheck};

struct Served {
    _process: ServerProcess,
    port: String,
}

impl Served {
    fn start() -> Self {
        Self::with(&[])
    }

    fn with(args: &[&str]) -> Self {
        let mut process = ServerProcess::spawn(sinkcheck(&["serve", "--port", "0"]).args(args));
        let first_line = process.wait_for_line("").expect("it starts");
        let (_, port) = first_line.trim().rsplit_once("redis://127.0.0.1:").expect("it listens on loopback");
        Self { _process: process, port: port.to_owned() }
    }

    fn connect(&self) -> redis::Connection {
        redis::Client::open(format!("redis://127.0.0.1:{}", self.port)).unwrap().get_connection().unwrap()
    }

    /// Runs a client with `-p PORT` before its arguments, and gives what it printed.
    fn run(&self, program: &[&str], args: &str, input: &str) -> String {
        let mut command = Command::new(program[0]);
        command.args(&program[1..]).args(["-p", &self.port]).args(args.split_whitespace());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let run = finish(&mut sinkcheck(&["serve", "--port", &address.port().to_string()])).expect(2, &[]);
    assert!(run.err.contains(&format!("cannot listen on {address}")));
}

#[rstest]
fn the_redis_crate_works(#[values("resp2", "resp3")] protocol: &str) {
    let served = Served::start();
    let client = redis::Client::open(format!("redis://127.0.0.1:{}/3?protocol={protocol}", served.port)).unwrap();
    let (mut connection, mut listener) = (client.get_connection().unwrap(), client.get_connection().unwrap());
    let mut listener = listener.as_pubsub();
    listener.psubscribe("n*").unwrap();

    let mut transaction = redis::pipe();
    transaction.atomic().cmd("XADD").arg(&["s", "1", "f", "v"]).rpush("l", &["a", "b"]).publish("news", "hello");
    assert_eq!(transaction.query(&mut connection), Ok(("1-0".to_owned(), 2, 1)));
    assert_eq!(listener.get_message().unwrap().get_payload(), Ok("hello".to_owned()));
    assert_eq!(connection.blpop("l", 1.0), Ok(("l".to_owned(), "a".to_owned())));
    let read: Value = redis::cmd("XREAD").arg(&["STREAMS", "s", "0"]).query(&mut connection).unwrap();
    assert_eq!(matches!(read, Value::Map(_)), protocol == "resp3");
}

fn call<T: redis::FromRedisValue>(connection: &mut redis::Connection, line: &str) -> redis::RedisResult<T> {
    let words = Vec::from_iter(line.split(' '));
    redis::cmd(words[0]).arg(&words[1..]).query(connection)
}

#[rstest]
fn faults_are_set_with_a_command(#[values(false, true)] has_upstream: bool) {
    let upstream = Simulator::start().unwrap();
    let served = if has_upstream { Served::with(&["--upstream", &upstream.url()]) } else { Served::start() };
    let control = &mut served.connect();
    let length = |control: &mut _| call::<usize>(control, "XLEN s").unwrap();
    for (fault, stored) in [("CUT-BEFORE xadd 2", 1), ("cut-after XADD 2", 3), ("ERROR XADD 2 OOM no room", 4)] {
        let client = &mut served.connect();
        call::<()>(control, &format!("SINKCHECK FAULT {fault}")).unwrap();
        call::<String>(client, "XADD s * f v").unwrap();
        let error = call::<String>(client, "XADD s * f v").unwrap_err();
        assert_eq!(error.code(), fault.starts_with("ERROR").then_some("OOM"));
        assert_eq!((error.is_io_error(), length(control)), (fault.to_uppercase().starts_with("CUT"), stored));
    }

    let mut client = served.connect();
    call::<()>(control, "SINKCHECK FAULT STALL XADD").unwrap();
    call::<()>(control, "SINKCHECK FAULT CUT-BEFORE XTRIM").unwrap();
    let stalled = std::thread::spawn(move || call::<String>(&mut client, "XADD s * f stalled"));
    while !call::<Vec<String>>(control, "SINKCHECK LOG").unwrap().iter().any(|line| line.ends_with("stalled -- STALL"))
    {
    }
    assert_eq!(length(control), 4);
    call::<()>(control, "SINKCHECK HEAL").unwrap();
    stalled.join().unwrap().unwrap();
    assert_eq!(call::<usize>(control, "XTRIM s MAXLEN 0"), Ok(5));

    assert!(call::<()>(control, "AUTH app hunter2").is_err());
    let log = call::<Vec<String>>(control, "SINKCHECK LOG").unwrap().join("\n");
    assert!(log.contains("XADD s * f v -- CUT-AFTER") && log.ends_with("#1 AUTH app (hidden)"), "{log}");
    let advanced = call::<()>(control, "SINKCHECK CLOCK ADVANCE 1").map_err(|error| error.to_string());
    assert_eq!(advanced.is_err_and(|error| error.contains("only the simulator")), has_upstream);
    let unknown = call::<()>(control, "HSET h f v").unwrap_err().to_string();
    assert_eq!(unknown.contains("--upstream"), !has_upstream, "{unknown}");
}

#[test]
fn the_clock_moves_between_two_commands_of_a_pipeline() {
    let served = Served::start();
    let (control, mut reader) = (&mut served.connect(), served.connect());
    let blocked = std::thread::spawn(move || call::<Value>(&mut reader, "XREAD BLOCK 3600000 STREAMS other $"));
    while !call::<Vec<String>>(control, "SINKCHECK LOG").unwrap().concat().contains("XREAD") {}
    call::<()>(control, "SINKCHECK CLOCK FREEZE").unwrap();
    let mut pipeline = redis::pipe();
    pipeline.cmd("XADD").arg(&["s", "*", "f", "v"]).cmd("SINKCHECK").arg(&["CLOCK", "ADVANCE", "3600000"]).ignore();
    let (first, second): (String, String) = pipeline.cmd("XADD").arg(&["s", "*", "f", "v"]).query(control).unwrap();
    let ms = |id: &str| id.split_once('-').unwrap().0.parse::<u64>().unwrap();
    assert_eq!(ms(&second) - ms(&first), 3_600_000);
    assert_eq!(blocked.join().unwrap(), Ok(Value::Nil));
    assert_eq!(call::<String>(control, "XADD s * f v").unwrap(), format!("{}-1", ms(&second)));
    call::<()>(control, "SINKCHECK CLOCK RESUME").unwrap();
    assert_eq!(call::<Value>(control, "XREAD BLOCK 1 STREAMS other $"), Ok(Value::Nil));
}

#[test]
fn a_bad_control_names_its_cause() {
    let served = Served::start();
    for (line, cause) in [
        ("SINKCHECK", "Try SINKCHECK HELP"),
        ("SINKCHECK FAULT CUT XADD", "not understood"),
        ("SINKCHECK FAULT ERROR XADD 1", "not understood"),
        ("SINKCHECK FAULT STALL XADD 0", "n is a whole number from 1"),
        ("SINKCHECK FAULT STALL 2", "the name of a Redis command"),
        ("SINKCHECK CLOCK ADVANCE -1", "ms is a whole number from 0"),
        ("SINKCHECK CLOCK ADVANCE 18446744073709551615", "ms is a whole number from 0"),
    ] {
        let error = call::<()>(&mut served.connect(), line).unwrap_err().to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
    let [closed] = free_ports();
    let upstream = format!("redis://:hunter2@127.0.0.1:{closed}");
    let said = finish(&mut sinkcheck(&["serve", "--port", "0", "--upstream", &upstream])).expect(2, &[]).err;
    assert!(said.contains("cannot use the upstream") && !said.contains("hunter2"), "{said}");
}

#[test]
#[ignore = "needs redis-cli"]
fn redis_cli_works() {
    let served = Served::start();
    let cli = |args: &str, input: &str| served.run(&["redis-cli"], args, input);
    assert_eq!(cli("", "XADD s 1 f v\nXRANGE s - +\n"), "1-0\n1-0\nf\nv\n");
    assert!(cli("-3 --no-raw XINFO STREAM s", "").contains("1# \"length\" => (integer) 1"));
    assert!(cli("--pipe", &"XADD t * f v\r\n".repeat(500)).contains("errors: 0, replies: 500"));
    assert_eq!(cli("--scan", ""), "s\nt\n");
}

#[test]
#[ignore = "needs redis-benchmark"]
fn redis_benchmark_works() {
    let served = Served::start();
    let table = served.run(&["redis-benchmark"], "--csv -n 400 -t ping,set,get,lpush,rpush,lpop,rpop", "");
    assert_eq!(table.lines().count(), 9, "{table}");
    served.run(&["redis-benchmark"], "-q -n 2000 -c 1 -P 100 XADD s * f v", "");
    assert_eq!(served.run(&["redis-cli"], "XLEN s", ""), "2000\n");
}

#[rstest]
#[ignore = "needs python3 with redis"]
fn redis_py_works(#[values("2", "3")] protocol: &str) {
    let script = r#"
import sys, redis
r = redis.Redis("127.0.0.1", int(sys.argv[2]), protocol=int(sys.argv[3]), client_name="me", decode_responses=True)
r.xgroup_create("s", "g", mkstream=True)
first, second = r.pipeline().xadd("s", {"n": 1}).xadd("s", {"n": 2}, maxlen=5).execute()
r.xreadgroup("g", "alice", {"s": ">"}, count=1, block=10)
print(r.xautoclaim("s", "g", "bob", 0)[1] == [(first, {"n": "1"})], r.xpending("s", "g")["consumers"])
print(r.xinfo_groups("s")[0]["lag"], r.xinfo_stream("s")["length"], r.xinfo_stream("s", full=True)["length"])
print(r.info()["db0"]["keys"], r.client_info()["name"], len(r.client_list()), r.config_get("databases"))
listener = r.pubsub(ignore_subscribe_messages=False)
listener.subscribe("news")
listener.get_message(timeout=60)
print(r.publish("news", "hello"), listener.get_message(timeout=60)["data"])
"#;
    let printed = Served::start().run(&["python3", "-c", script], protocol, "");
    assert_eq!(printed, "True [{'name': 'bob', 'pending': 1}]\n1 2 2\n1 me 1 {'databases': '16'}\n1 hello\n");
}
