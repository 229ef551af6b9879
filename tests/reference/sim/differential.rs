//! The same commands go to a real Redis and to the simulator, and every reply must be the same, type markers included.
//!
//! Generated ids are compared too: the simulator's clock is put to the time that Redis used. Only idle and delivery
//! times may differ, by as long as the sequence took. `SINKCHECK_SEQUENCES` and `SINKCHECK_SEED` set the run, and
//! `SINKCHECK_REDIS_7_0` names the server if the one on the path is of another version.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use sinkcheck_reference::sim::Simulator;

use super::grammar::{self, Command, Step, words};
use super::wire::{Frame, Wire, pack, real_redis};
use crate::servers::Redis;

/// The connections to one server: the main one, and those for steps apart.
struct Party {
    address: SocketAddr,
    main: Wire,
    others: Vec<(Wire, String)>,
    in_use: usize,
    protocol: &'static str,
}

impl Party {
    fn new(address: SocketAddr) -> Self {
        Self { address, main: Wire::open(address), others: Vec::new(), in_use: 0, protocol: "2" }
    }

    fn begin(&mut self, protocol: &'static str) {
        (self.protocol, self.in_use) = (protocol, 0);
        let limits = "CONFIG SET stream-node-max-entries 100 stream-node-max-bytes 4096";
        self.run(&["RESET", "FLUSHALL", limits, &format!("HELLO {protocol}")].map(words));
    }

    fn run(&mut self, commands: &[Command]) -> Vec<Frame> {
        self.main.send(packed(commands));
        commands.iter().map(|_| self.main.receive()).collect()
    }

    /// Returns when the commands have run or blocked, as [`Wire::block`] does.
    fn run_apart(&mut self, commands: &[Command]) {
        if self.in_use == self.others.len() {
            let mut wire = Wire::open(self.address);
            let id = wire.call("CLIENT ID")[1..].to_owned();
            self.others.push((wire, id));
        }
        let (wire, _) = &mut self.others[self.in_use];
        self.in_use += 1;
        wire.send(packed(&[&[words(&format!("HELLO {}", self.protocol))], commands].concat()));
        wire.receive();
    }

    /// For each step apart: whether it was still blocked, and all that it received.
    fn end(&mut self) -> Vec<Frame> {
        let ends = self.others[..self.in_use].iter_mut().map(|(wire, id)| {
            self.main.send(format!("CLIENT UNBLOCK {id}\r\n"));
            let mut frames = vec![self.main.receive()];
            wire.send("PING\r\nRESET\r\n");
            while frames.last() != Some(&Frame::Line(b'+', b"RESET".to_vec())) {
                frames.push(wire.receive());
            }
            Frame::Nested(b'*', frames)
        });
        ends.collect()
    }
}

fn packed(commands: &[Command]) -> Vec<u8> {
    let mut bytes = Vec::new();
    commands.iter().for_each(|command| pack(command, &mut bytes));
    bytes
}

struct Comparison {
    real: Party,
    simulated: Party,
    simulator: Simulator,
    _redis: Redis,
}

impl Comparison {
    fn new() -> Self {
        let (redis, simulator) = (real_redis(), Simulator::start().unwrap());
        simulator.freeze_time();
        Self { real: Party::new(redis.address()), simulated: Party::new(simulator.address()), simulator, _redis: redis }
    }

    /// Gives a transcript up to the first difference, if there is one.
    fn run(&mut self, protocol: &'static str, steps: &[Step]) -> Result<(), TestCaseError> {
        if let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| self.compare(protocol, steps))) {
            return outcome.map_err(TestCaseError::fail);
        }
        // Shrinking needs servers that answer.
        *self = Self::new();
        Err(TestCaseError::fail(format!("in RESP{protocol} a server stopped answering: {steps:?}")))
    }

    fn compare(&mut self, protocol: &'static str, steps: &[Step]) -> Result<(), String> {
        let start = SystemTime::now();
        self.simulator.set_time(start);
        self.real.begin(protocol);
        self.simulated.begin(protocol);
        let (mut asked, mut real, mut simulated) = (Vec::new(), Vec::new(), Vec::new());
        for run in steps.chunk_by(|first, second| !first.apart && !second.apart && !generates_id(second)) {
            let commands: Vec<_> = run.iter().flat_map(|step| step.commands.clone()).collect();
            if run[0].apart {
                self.real.run_apart(&commands);
                self.simulated.run_apart(&commands);
                asked.push((true, commands.join(&";".to_owned())));
                real.push(Frame::Line(b'.', Vec::new()));
                simulated.push(Frame::Line(b'.', Vec::new()));
                continue;
            }
            let replies = self.real.run(&commands);
            let meanwhile = start - Duration::from_millis(1)..=SystemTime::now();
            if let Some(time) = time_of(&replies[0]).filter(|time| generates_id(&run[0]) && meanwhile.contains(time)) {
                self.simulator.set_time(time);
            }
            real.extend(replies);
            simulated.extend(self.simulated.run(&commands));
            asked.extend(commands.into_iter().map(|command| (false, command)));
        }
        asked.extend(asked.clone().into_iter().filter(|(apart, _)| *apart));
        real.extend(self.real.end());
        simulated.extend(self.simulated.end());

        let slack = start.elapsed().unwrap_or_default().as_millis() as u64 + 2;
        let Some(index) = real.iter().zip(&simulated).position(|(a, b)| !agree(a, b, slack)) else { return Ok(()) };
        let lines = asked.iter().zip(&real).take(index + 1).map(|((apart, command), reply)| {
            format!("{}{command:?}\n      redis: {reply}\n", if *apart { "apart: " } else { "" })
        });
        Err(format!("in RESP{protocol}\n{}  simulator: {}", lines.collect::<String>(), simulated[index]))
    }
}

fn generates_id(step: &Step) -> bool {
    step.commands[0][0].eq_ignore_ascii_case("XADD") && step.commands[0].iter().any(|word| word == "*")
}

/// The time in an id, if the reply is one.
fn time_of(reply: &Frame) -> Option<SystemTime> {
    let Frame::Blob(_, id) = reply else { return None };
    UNIX_EPOCH.checked_add(Duration::from_millis(str::from_utf8(id).ok()?.split_once('-')?.0.parse().ok()?))
}

fn agree(real: &Frame, simulated: &Frame, slack: u64) -> bool {
    let (Frame::Nested(marker, items), Frame::Nested(other_marker, others)) = (real, simulated) else {
        return real == simulated;
    };
    let number = |frame: &Frame| frame.to_string().strip_prefix(':')?.parse::<i64>().ok();
    let is_time = |index: usize| {
        let in_pending_row = index + 2 == items.len() && time_of(&items[0]).is_some();
        in_pending_row || (index > 0 && ["\"idle\"", "\"seen-time\""].contains(&items[index - 1].to_string().as_str()))
    };
    (marker, items.len()) == (other_marker, others.len())
        && items.iter().zip(others).enumerate().all(|(index, (a, b))| {
            agree(a, b, slack)
                || (is_time(index) && number(a).zip(number(b)).is_some_and(|(a, b)| a.abs_diff(b) <= slack))
        })
}

fn script<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<Step> {
    let step = |line: &str| {
        let commands = line.trim_start_matches("apart ").split("; ").map(words).collect();
        Step { apart: line.starts_with("apart "), commands }
    };
    lines.into_iter().map(step).collect()
}

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

#[test]
#[ignore = "needs redis-server 7.0"]
fn random_sequences_get_the_same_replies() {
    let comparison = RefCell::new(Comparison::new());
    let cases = setting("SINKCHECK_SEQUENCES", 1000);
    let rng_seed = RngSeed::Fixed(setting("SINKCHECK_SEED", 1).into());
    let config = Config { cases, rng_seed, max_shrink_iters: 2000, failure_persistence: None, ..Config::default() };
    let sequences = (any::<bool>(), prop::collection::vec(any::<u64>().no_shrink(), 1..80));
    let result = TestRunner::new(config).run(&sequences, |(resp3, seeds)| {
        let mut steps = grammar::steps(&seeds);
        steps.extend(script(["XINFO STREAM s FULL COUNT 0", "XINFO STREAM t FULL", "LRANGE l 0 -1", "LRANGE m 0 -1"]));
        comparison.borrow_mut().run(if resp3 { "3" } else { "2" }, &steps)
    });
    if let Err(TestError::Fail(transcript, _) | TestError::Abort(transcript)) = result {
        panic!("{transcript}");
    }
}

/// What short random sequences do not reach: each paragraph of `scripts.txt` is a sequence.
#[test]
#[ignore = "needs redis-server 7.0"]
fn written_sequences_get_the_same_replies() {
    let mut comparison = Comparison::new();
    let text = include_str!("scripts.txt").replace('\r', "");
    let mut differences = Vec::new();
    for paragraph in text.split("\n\n") {
        let lines = paragraph.lines().filter(|line| !line.starts_with('#')).flat_map(|line| {
            let repeated = line.split_once(" times ").map(|(count, line)| (count.parse().unwrap(), line));
            let (count, line) = repeated.unwrap_or((1, line));
            std::iter::repeat_n(line, count)
        });
        let steps = script(lines);
        differences.extend(
            ["2", "3"]
                .into_iter()
                .find_map(|protocol| comparison.run(protocol, &steps).err())
                .map(|error| error.to_string()),
        );
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

/// The leeway for times would hide a command that fails to restart one, or restarts one too many.
#[test]
#[ignore = "needs redis-server 7.0"]
fn the_same_commands_restart_idle_times() {
    let (redis, simulator) = (real_redis(), Simulator::start().unwrap());
    let restarted = |address, command: &str| {
        let mut wire = Wire::open(address);
        for line in ["FLUSHALL", "XADD s 1 f v", "XADD s 2 f v", "XGROUP CREATE s g 0"] {
            wire.call(line);
        }
        wire.call("XREADGROUP GROUP g c COUNT 1 STREAMS s >");
        wire.call("XREADGROUP GROUP g other COUNT 1 STREAMS s >");
        let before = wire.call("XINFO STREAM s FULL");
        std::thread::sleep(Duration::from_millis(3));
        command.split("; ").for_each(|line| drop(wire.call(line)));
        let after = wire.call("XINFO STREAM s FULL");
        let times = after.split([' ', ']']).filter(|word| word.starts_with(':') && word.len() > 12);
        times.map(|time| !before.contains(time)).collect::<Vec<_>>()
    };
    for command in [
        "XREADGROUP GROUP g c STREAMS s >",
        "XREADGROUP GROUP g c BLOCK 1 STREAMS s >",
        "XADD s 3 f v; XREADGROUP GROUP g c NOACK STREAMS s >",
        "XREADGROUP GROUP g c STREAMS s 0",
        "XREADGROUP GROUP g c STREAMS s 9",
        "XDEL s 1; XREADGROUP GROUP g c STREAMS s 0",
        "XCLAIM s g c 0 2 JUSTID",
        "XCLAIM s g c 3600000 2",
        "XDEL s 2; XCLAIM s g c 0 2",
        "XAUTOCLAIM s g c 0 2",
        "XAUTOCLAIM s g c 3600000 0",
        "XACK s g 1",
        "XPENDING s g - + 9 c",
        "XGROUP CREATECONSUMER s g c",
    ] {
        assert_eq!(restarted(simulator.address(), command), restarted(redis.address(), command), "{command}");
    }
}
