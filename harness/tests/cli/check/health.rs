//! The harness never writes to a server that it does not own, and an unhealthy server never fails a subject.

use redis::cmd;
use rstest::rstest;
use tempfile::tempdir;

use super::*;
use crate::support::Redis;

/// The reference, with a shell command that runs just before each request of one kind.
const HOOKED: &str = r#"while IFS= read -r line; do
    case $line in *"\"cmd\":\"$1\""*) eval "$2" </dev/null >&2;; esac; printf '%s\n' "$line"
  done | "$0" reference"#;
const OTHER: &str = "cdc/nulls/null-columns-are-listed-in-the-rows-order-as-json";

fn check_with_hook(folder: &Path, server: &str, request: &str, hook: &str) -> Command {
    let mut check = command(folder);
    check.args(["check", "--server", server, "--jobs", "1", "--filter", ONE, "--filter", OTHER]);
    check.args(["--report", "json=report.json", "--", "sh", "-c", HOOKED, BINARY, request, hook]);
    check
}

fn connect(redis: &Redis) -> redis::Connection {
    redis::Client::open(redis.url.as_str()).unwrap().get_connection().unwrap()
}

/// `customers` is the stream of the first scenario.
#[rstest]
#[case::stream_before_the_sink("write", "XADD customers 1-1 theirs 1", "customers")]
#[case::string_before_the_sink("write", "SET customers theirs", "customers")]
#[case::entry_after_the_sink("close", "XADD customers '*' theirs 1", "customers")]
#[case::named_like_a_value("close", "SET Ada theirs", "Ada")]
#[case::in_another_database("write", "-n 5 SET other theirs", "other")]
#[ignore = "needs redis-server"]
fn another_clients_key_stops_the_run_and_stays(#[case] request: &str, #[case] words: &str, #[case] key: &str) {
    let (folder, redis) = (tempdir().unwrap(), Redis::start(&["--rdbcompression", "no"]));
    let hook = format!("redis-cli -p {} {words}", redis.port);
    finish(&mut check_with_hook(folder.path(), &redis.url, request, &hook))
        .expect(2, &["another client is using the server", &format!("the key \"{key}\""), "1 not run"]);
    assert_eq!(outcomes(folder.path()), ["error"]);
    let mut connection = connect(&redis);
    cmd("SELECT").arg(if key == "other" { 5 } else { 0 }).exec(&mut connection).unwrap();
    assert_eq!(cmd("KEYS").arg("*").query::<Vec<String>>(&mut connection).unwrap(), [key]);
    let held = String::from_utf8_lossy(&cmd("DUMP").arg(key).query::<Vec<u8>>(&mut connection).unwrap()).into_owned();
    assert!(held.contains("theirs") && (request == "close" || !held.contains("Ada")), "{held}");
}

/// A server with `timeout` set closes idle connections, such as the one that asks whether a key exists.
#[test]
#[ignore = "needs redis-server"]
fn another_clients_key_is_protected_after_a_connection_is_closed() {
    let (folder, redis) = (tempdir().unwrap(), Redis::start(&[]));
    let cli = format!("redis-cli -p {}", redis.port);
    let hook = format!(
        r"{cli} XADD customers 1-1 theirs 1
          {cli} CLIENT KILL ID $({cli} CLIENT LIST | sed -n 's/^id=\([0-9]*\) .*cmd=exists.*/\1/p') > killed"
    );
    finish(&mut check_with_hook(folder.path(), &redis.url, "write", &hook)).expect(2, &["another client is using"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("killed")).unwrap(), "1\n");
    assert_eq!(cmd("XLEN").arg("customers").query::<u64>(&mut connect(&redis)).unwrap(), 1);
}

#[rstest]
#[case("REPLICAOF 127.0.0.1 1", "is a replica")]
#[case("CONFIG SET maxmemory 1", "is over its maxmemory")]
#[case("CONFIG SET min-replicas-to-write 1", "fewer replicas")]
#[case("ACL SETUSER default -xadd", "NOPERM")]
#[case("SHUTDOWN NOSAVE", "")]
#[ignore = "needs redis-server"]
fn an_unhealthy_server_gives_an_error_and_no_failure(#[case] words: &str, #[case] cause: &str) {
    let (folder, redis) = (tempdir().unwrap(), Redis::start(&[]));
    let hook = format!("redis-cli -p {} {words}", redis.port);
    let during = if cause.is_empty() { "is gone" } else { cause };
    finish(&mut check_with_hook(folder.path(), &redis.url, "write", &hook))
        .expect(2, &["the external server at", during, "0 failed", "1 not run"]);
    assert_eq!(outcomes(folder.path()), ["error"]);
    let before = run(folder.path(), &["check", "--server", &redis.url, "--filter", ONE]).expect(2, &[cause]);
    assert_eq!(before.out, "");
}

#[test]
#[ignore = "needs redis-server"]
fn a_transient_refusal_is_still_the_servers_fault() {
    let (folder, redis) = (tempdir().unwrap(), Redis::start(&[]));
    let limit = r#"case $line in *'"write"'*) size=1;; *) size=0;; esac"#;
    let script = HOOKED.replace(r#"*"\"cmd\":\"$1\""*"#, "*");
    let hook = format!("{limit}; redis-cli -p {} CONFIG SET maxmemory $size", redis.port);
    let args = ["check", "--server", &redis.url, "--filter", ONE, "--", "sh", "-c", &script, BINARY, "", &hook];
    run(folder.path(), &args).expect(2, &["is over its maxmemory", "0 failed"]);
}

/// A `redis-server` that writes its process id and its port to a file.
fn recording_server(folder: &Path) -> String {
    let script = format!("#!/bin/sh\necho $$ $2 > '{}/started'\nexec redis-server \"$@\"\n", folder.display());
    // A file that this process has open for writing could not be run while another test forks.
    finish(Command::new("sh").args(["-c", r#"printf %s "$0" > server; chmod +x server"#, &script]).current_dir(folder));
    format!("local:{}/server", folder.display())
}

#[test]
#[ignore = "needs redis-server"]
fn a_killed_server_ends_the_run_and_the_next_on_its_port_is_left_alone() {
    let folder = tempdir().unwrap();
    let hook = r#"read pid port < started; kill -9 $pid
        until redis-cli -p $port set theirs 1 | grep -q OK; do
          redis-server --port $port --bind 127.0.0.1 --save '' --daemonize yes; done"#;
    let run = finish(&mut check_with_hook(folder.path(), &recording_server(folder.path()), "write", hook));
    let started = std::fs::read_to_string(folder.path().join("started")).unwrap();
    let url = format!("redis://127.0.0.1:{}", started.split_whitespace().nth(1).unwrap());
    let mut other_server = redis::Client::open(url).unwrap().get_connection().unwrap();
    let keys = cmd("KEYS").arg("*").query::<Vec<String>>(&mut other_server);
    let _ = cmd("SHUTDOWN").arg("NOSAVE").exec(&mut other_server);
    assert_eq!(keys.unwrap(), ["theirs"]);
    run.expect(2, &["is gone: its process ended (signal: 9", "0 failed", "1 not run"]);
}

#[rstest]
#[case::sim("sim")]
#[ignore = "needs redis-server"]
#[case::local("local")]
fn running_out_of_open_files_is_named(#[case] server: &str) {
    let script = r#"ulimit -n 128; exec "$0" check --server "$1" --jobs 64 --filter 'cdc/values-*'"#;
    let run = finish(Command::new("sh").args(["-c", script, BINARY, server]));
    run.expect(2, &["too many open files: the limit is 128", "--jobs", "0 failed"]);
}

#[test]
fn a_low_soft_limit_on_open_files_is_raised() {
    let script = r#"ulimit -S -n 64; exec "$0" check --server sim --jobs 64 --filter 'cdc/values-*'"#;
    finish(Command::new("sh").args(["-c", script, BINARY])).expect(0, &[]);
}

/// The engine publishes a port on its own loopback. In this namespace, every such port leads to the test's server.
#[rstest]
#[case::another_server_has_the_port(true, "is not the one that sinkcheck started")]
#[case::nothing_has_the_port(false, "")]
#[ignore = "needs Docker with the image of scripts/build-image.sh, redis-server, iproute2 and nftables"]
fn a_docker_engine_elsewhere_is_named_and_no_other_server_is_written_to(#[case] redirects: bool, #[case] cause: &str) {
    let script = r#"set -e; PATH=$PATH:/usr/sbin; ip link set lo up
        echo 20000 30000 > /proc/sys/net/ipv4/ip_local_port_range
        redis-server --port 6399 --bind 127.0.0.1 --save '' >/dev/null & trap "kill $!" EXIT
        until redis-cli -p 6399 set theirs 1 >/dev/null 2>&1; do sleep 0.05; done
        [ "$2" = false ] || nft 'add table ip t; add chain ip t out { type nat hook output priority -100; }
          add rule ip t out tcp dport 32768-65535 redirect to :6399'
        status=0; "$0" check --server docker:sinkcheck-redis:local --filter "$1" || status=$?
        echo "keys: $(redis-cli -p 6399 keys '*')."; redis-cli -p 6399 info commandstats; exit $status"#;
    let mut namespace = Command::new("unshare");
    namespace.args(["--map-root-user", "--net", "sh", "-c", script, BINARY, ONE, &redirects.to_string()]);
    let run = finish(&mut namespace).expect(2, &["in another network namespace", cause, "keys: theirs."]);
    assert!(!run.out.contains("flushall") && !run.out.contains("xadd"), "{}", run.out);
}
