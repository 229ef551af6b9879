//! What the library offers beyond Redis: starting, stopping and the clock.

use std::net::TcpListener;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sinkcheck_reference::sim::Simulator;

use super::wire::Wire;

fn frozen_at(millis: u64) -> (Simulator, Wire) {
    let simulator = Simulator::start().unwrap();
    simulator.freeze_time();
    simulator.set_time(UNIX_EPOCH + Duration::from_millis(millis));
    let wire = Wire::open(simulator.address());
    (simulator, wire)
}

#[test]
fn ids_keep_rising_when_the_clock_goes_back() {
    let (simulator, mut wire) = frozen_at(5000);
    assert_eq!(wire.call("XADD s * f v"), r#""5000-0""#);
    simulator.set_time(UNIX_EPOCH + Duration::from_millis(1500));
    assert_eq!(wire.call("TIME"), r#"*["1" "500000"]"#);
    assert_eq!(wire.call("XADD s * f v"), r#""5000-1""#);
    simulator.advance_time(Duration::from_secs(4));
    assert_eq!(wire.call("XADD s * f v"), r#""5500-0""#);
}

#[test]
fn an_entry_can_be_claimed_from_the_very_millisecond() {
    let (simulator, mut wire) = frozen_at(1000);
    for command in ["XADD s 1 f v", "XGROUP CREATE s g 0", "XREADGROUP GROUP g alice STREAMS s >"] {
        wire.call(command);
    }
    simulator.advance_time(Duration::from_millis(59_999));
    assert_eq!(wire.call("XPENDING s g - + 1"), r#"*[*["1-0" "alice" :59999 :1]]"#);
    assert_eq!(wire.call("XCLAIM s g bob 60000 1 JUSTID"), "*[]");
    simulator.advance_time(Duration::from_millis(1));
    assert_eq!(wire.call("XCLAIM s g bob 60000 1 JUSTID"), r#"*["1-0"]"#);
}

#[test]
fn timeouts_and_expiry_follow_the_clock() {
    let (simulator, mut wire) = frozen_at(1000);
    let mut reader = Wire::open(simulator.address());
    reader.block("XREAD BLOCK 3600000 STREAMS s $\r\nECHO next");
    wire.call("SET k v EX 3599");
    simulator.advance_time(Duration::from_millis(3_599_999));
    assert!(wire.call("INFO clients").contains("blocked_clients:1"));
    assert_eq!(wire.call("GET k"), "$-1");
    simulator.advance_time(Duration::from_millis(1));
    assert_eq!([reader.receive().to_string(), reader.receive().to_string()], ["*-1", r#""next""#]);
}

#[test]
fn a_resumed_clock_runs_on_from_where_it_stood() {
    let (simulator, mut wire) = frozen_at(1000);
    wire.block("BLPOP l 0.02");
    simulator.resume_time();
    assert_eq!(wire.receive().to_string(), "*-1");
    let shown = simulator.time().duration_since(UNIX_EPOCH).unwrap();
    assert!((Duration::from_millis(1020)..Duration::from_secs(3600)).contains(&shown), "{shown:?}");
}

#[test]
fn an_untouched_clock_shows_the_system_time() {
    let simulator = Simulator::start().unwrap();
    let (before, shown, after) = (SystemTime::now(), simulator.time(), SystemTime::now());
    assert!((before..=after).contains(&shown));
}

#[test]
fn the_clock_stops_at_the_year_9999() {
    let (simulator, mut wire) = frozen_at(0);
    simulator.advance_time(Duration::MAX);
    assert_eq!(wire.call("XADD s * f v"), r#""253402300799000-0""#);
}

#[tokio::test]
async fn it_starts_and_stops_inside_a_runtime() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let simulator = Simulator::with_listener(listener).unwrap();
    let mut blocked = Wire::open(address);
    blocked.block("BLPOP l 0");
    drop(simulator);
    assert_eq!(blocked.rest(), "");
}
