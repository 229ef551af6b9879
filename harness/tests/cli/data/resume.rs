//! However `--to` ends early, it says how many changes are stored.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use rstest::rstest;
use rustix::process::Signal;

use super::{command, finish, run, scripted, send};

const CHANGE: &str = r#"{"table":"t","keys":["id"],"op":"insert","after":{"id":7}}"#;
const PONG: &str = "+PONG\r\n";
const ID: &str = "$3\r\n1-0\r\n";
const LOADING: &str = "-LOADING Redis is loading the dataset in memory\r\n";

/// A server that takes every entry, and a message for each.
fn counting() -> (String, Receiver<()>) {
    let (stored, entries) = channel();
    let url = scripted(move |words| match words[0].as_str() {
        "XADD" => stored.send(()).ok().map(|()| ID.into()),
        _ => Some(PONG.into()),
    });
    (url, entries)
}

#[rstest]
fn a_signal_gives_the_exact_count(#[values(Signal::INT, Signal::TERM, Signal::HUP)] signal: Signal) {
    crate::support::stop_ignoring_hang_up();
    let (url, entries) = counting();
    let child = command(&["generate", "--count", "1000000000", "--to", &url]).spawn().unwrap();
    entries.recv().unwrap();
    send(&child, signal);
    let (run, stored) = (finish(child), 1 + entries.try_iter().count());
    run.ends(128 + signal.as_raw(), &format!(" stored; resume with --skip {stored}\n"));
}

#[rstest]
fn a_signal_is_handled_while_the_input_is_idle_or_ends_with_it(#[values(false, true)] input_ends: bool) {
    let (url, entries) = counting();
    let mut child = command(&["encode", "--skip", "1", "--to", &url]).spawn().unwrap();
    let mut input = child.stdin.take();
    input.as_mut().unwrap().write_all(CHANGE.repeat(3).as_bytes()).unwrap();
    entries.iter().take(2).for_each(drop);
    send(&child, Signal::INT);
    input.take_if(|_| input_ends);
    finish(child).ends(130, "2 changes were stored; resume with --skip 3\n");
}

#[cfg(target_os = "linux")]
#[test]
fn under_nohup_a_hang_up_stops_nothing() {
    let (url, entries) = counting();
    let mut nohup = Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_sinkcheck"), "encode", "--to", &url]);
    let mut child = nohup.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for _ in 0..2 {
        writeln!(child.stdin.as_mut().unwrap(), "{CHANGE}").unwrap();
        entries.recv().unwrap();
        send(&child, Signal::HUP);
    }
    finish(child).ends(0, "2 changes were stored at");
}

#[test]
fn a_signal_ends_the_wait_for_a_server_that_is_loading() {
    let url = scripted(|_| Some(LOADING.into()));
    let mut child = command(&["generate", "--skip", "5", "--to", &url]).spawn().unwrap();
    let line = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.starts_with("waiting for 127.0.0.1:"), "{line}");
    send(&child, Signal::INT);
    finish(child).ends(130, "0 changes were stored; resume with --skip 5");
}

#[rstest]
fn a_server_that_is_loading_is_waited_for(#[values(false, true)] restarts: bool) {
    let (mut cuts, mut refusals, (stored, entries)) = (restarts, if restarts { 0 } else { 3 }, channel());
    let url = scripted(move |words| match words[0].as_str() {
        _ if refusals > 0 => {
            refusals -= 1;
            Some(LOADING.into())
        }
        "XADD" if cuts => {
            (cuts, refusals) = (false, 3);
            None
        }
        "XADD" => stored.send(words.last().unwrap().clone()).ok().map(|()| ID.into()),
        _ => Some(PONG.into()),
    });
    let ids = ["1", "2", "3", "4", "5"];
    run(&["encode", "--to", &url], ids.map(|id| CHANGE.replace('7', id)).concat()).ends(0, "5 changes were stored");
    assert_eq!(Vec::from_iter(entries.try_iter()), ids);
}

#[test]
fn generate_resumes_after_a_refusal() {
    let mut room = 0..7;
    let url = scripted(move |words| match words[0].as_str() {
        "XADD" => Some(room.next().map_or("-OOM no room\r\n", |_| ID).into()),
        _ => Some(PONG.into()),
    });
    run(&["generate", "--skip", "3", "--to", &url], "").ends(2, "change 11: Redis answered OOM").ends(2, "--skip 10");

    let entries = |skip| {
        let changes = run(&["generate", "--count", "100", "--skip", skip], "").ends(0, "").out;
        run(&["encode", "--format", "json"], changes).entries()
    };
    assert_eq!(entries("10"), entries("0")[10..]);
}
