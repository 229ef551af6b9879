//! On an external server, a run removes what it wrote and nothing else.

use redis::{Connection, cmd};

use super::*;
use crate::support::Redis;

const WRONG_TYPE: &str = "delivery/*/*wrong-type*";
const XADD: &str = r#"redis XADD events '*' event "$event""#;
const RPUSH: &str = r#"redis RPUSH events "$event""#;
const SCRIPT: &str = r#"redis EVAL "return redis.call('XADD', KEYS[1], '*', 'event', ARGV[1])" 1 events "$event""#;
/// It builds its own values, and keys that it does not declare.
const BUSY_SCRIPT: &str = r#"redis EVAL "local id = redis.call('INCR', 'ids') \
    return redis.call('RPUSH', 'events', cjson.encode({id = id, event = ARGV[1]}))" 0 "$event""#;

/// A driver that runs `$2` for each event, and once, after the third, `$3`. `other` is another client.
const DRIVER: &str = r#"exec 4<>"/dev/tcp/127.0.0.1/$1"
redis() {
    local word request="*$#"$'\r\n'
    for word; do request+="\$${#word}"$'\r\n'"$word"$'\r\n'; done
    printf %s "$request" >&4
    read -r reply <&4 || exit 1
    if [[ $reply == \$[0-9]* ]]; then read -r _ <&4; fi
}
other() { redis-cli -p "$SERVER_PORT" "$@" >> other.log; }
while read -r event; do
    eval "$2"
    if [[ $reply == -* ]]; then echo "nack $event $reply"; else echo "ack $event"; fi
    if (( ++count == 3 )) && [[ ! -e other.log ]]; then eval "$3"; fi
done"#;

#[derive(Clone, Copy)]
enum Monitor {
    Allowed,
    Denied,
}

fn server(monitor: Monitor) -> Redis {
    let redis = Redis::start(&["--rdbcompression", "no"]);
    if matches!(monitor, Monitor::Denied) {
        cmd("ACL").arg(&["SETUSER", "default", "-monitor"]).exec(&mut connect(&redis)).unwrap();
    }
    redis
}

fn connect(redis: &Redis) -> Connection {
    redis::Client::open(redis.url.as_str()).unwrap().get_connection().unwrap()
}

fn keys(redis: &Redis) -> Vec<String> {
    cmd("KEYS").arg("*").query(&mut connect(redis)).unwrap()
}

fn dump(redis: &Redis, key: &str) -> String {
    String::from_utf8_lossy(&cmd("DUMP").arg(key).query::<Vec<u8>>(&mut connect(redis)).unwrap()).into_owned()
}

fn check(redis: &Redis, scenario: &str, write: &str, once: &str) -> Run {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("driver.sh"), DRIVER).unwrap();
    let mut check = command(folder.path());
    check.args(["check", "--server", &redis.url, "--filter", scenario, "--timeout", "10", "--recovers-within", "10"]);
    finish(check.args(["--", "bash", "driver.sh", "{port}", write, once]).env("SERVER_PORT", redis.port.to_string()))
}

#[rstest]
#[case::script(Monitor::Allowed, NO_FAULT, BUSY_SCRIPT)]
#[case::script_and_rename(Monitor::Allowed, WRONG_TYPE, SCRIPT)]
#[case::unlisted_command(Monitor::Allowed, NO_FAULT, &format!("redis SADD s a; redis SORT s ALPHA STORE sorted; {XADD}"))]
#[case::rename(Monitor::Denied, WRONG_TYPE, XADD)]
#[case::counters(Monitor::Denied, NO_FAULT, &format!("redis INCR n; redis HINCRBY h n 2; redis ZADD z NX 1.50 a; {RPUSH}"))]
#[ignore = "needs redis-server"]
fn alone_a_driver_passes_and_leaves_nothing(#[case] monitor: Monitor, #[case] scenario: &str, #[case] write: &str) {
    let redis = server(monitor);
    // Reading does no harm.
    check(&redis, scenario, write, "other TYPE events").expect(0, &[]);
    assert_eq!(keys(&redis), [""; 0]);
}

#[rstest]
#[case::script(NO_FAULT, SCRIPT, "other XADD events '*' event theirs", "events")]
#[case::rename(WRONG_TYPE, XADD, "other XADD events '*' event theirs", "events")]
#[case::their_script(
    NO_FAULT,
    SCRIPT,
    r#"other EVAL "redis.call('XADD', 'events', '*', 'event', 'theirs')" 0"#,
    "events"
)]
#[case::counter(NO_FAULT, &format!("redis HINCRBY h n 1; {XADD}"), "other HSET h theirs 1", "h")]
#[case::appended(NO_FAULT, &format!("redis APPEND log x; {XADD}"), "other APPEND log theirs", "log")]
#[case::group(NO_FAULT, XADD, "other XGROUP CREATE events theirs 0", "events")]
#[ignore = "needs redis-server"]
fn another_clients_write_stays(
    #[values(Monitor::Allowed, Monitor::Denied)] monitor: Monitor,
    #[case] scenario: &str,
    #[case] write: &str,
    #[case] other: &str,
    #[case] key: &str,
) {
    let redis = server(monitor);
    check(&redis, scenario, write, other).expect(2, &["another client is using the server"]);
    assert_eq!(keys(&redis), [key]);
    assert!(dump(&redis, key).contains("theirs"));
}

#[rstest]
#[case::list(RPUSH, r#"other RPUSH events "$event""#)]
#[case::stream(XADD, r#"redis XADD events 0-1 event "$event"; other XADD events '*' event "$event""#)]
#[ignore = "needs redis-server"]
fn a_copy_of_our_entry_stays(
    #[values(Monitor::Allowed, Monitor::Denied)] monitor: Monitor,
    #[case] write: &str,
    #[case] other: &str,
) {
    let redis = server(monitor);
    check(&redis, NO_FAULT, write, other).expect(2, &["another client is using the server"]);
    assert_eq!(keys(&redis), ["events"]);
}

#[rstest]
#[ignore = "needs redis-server"]
fn an_entry_that_was_set_aside_gets_its_name_back(#[values(Monitor::Allowed, Monitor::Denied)] monitor: Monitor) {
    let redis = server(monitor);
    let others =
        "other XADD 'sinkcheck:set-aside:{events}events' '*' event theirs; other XADD events '*' event refused";
    let write = format!("{XADD}; if [[ $reply == -WRONGTYPE* && ! -e other.log ]]; then {others}; fi");
    check(&redis, WRONG_TYPE, &write, "").expect(2, &["another client is using the server"]);
    assert_eq!(keys(&redis), ["events"]);
    assert!(dump(&redis, "events").contains("theirs"));
}

#[test]
#[ignore = "needs redis-server"]
fn without_monitor_the_key_of_a_script_is_left() {
    let redis = server(Monitor::Denied);
    check(&redis, NO_FAULT, SCRIPT, "").expect(2, &["cannot prove to be its own", "MONITOR", "NOPERM"]);
    assert_eq!(keys(&redis), ["events"]);
}

#[test]
#[ignore = "needs redis-server"]
fn a_write_after_the_last_scenario_gives_status_2() {
    let redis = server(Monitor::Allowed);
    let adapter = format!("\"$0\" reference; redis-cli -p {} XADD customers '*' theirs 1 >&2", redis.port);
    run(
        tempdir().unwrap().path(),
        &["check", "--server", &redis.url, "--filter", CDC, "--", "sh", "-c", &adapter, BINARY],
    )
    .expect(2, &["another client is using the server"]);
    assert!(dump(&redis, "customers").contains("theirs"));
}
