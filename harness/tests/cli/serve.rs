//! `sinkcheck serve`, and unmodified clients on it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use redis::{Commands, Value};
use rstest::rstest;

const BINARY: &str = env!("CARGO_BIN_EXE_sinkcheck");

struct Served {
    child: Child,
    port: String,
}

impl Served {
    fn start() -> Self {
        let child = Command::new(BINARY).args(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let (mut served, mut line) = (Self { child, port: String::new() }, String::new());
        BufReader::new(served.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        served.port = line.trim().split_once("redis://127.0.0.1:").expect("it listens on loopback").1.to_owned();
        served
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

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let output = Command::new(BINARY).args(["serve", "--port", &address.port().to_string()]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("cannot listen on {address}")));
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
