//! `sinkcheck serve` compared with `redis-server`: the same pipelines, on short streams and on one of a million
//! entries.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::measure::sinkcheck;
use crate::servers::{Redis, ServerProcess, free_ports};

const SIZES: [usize; 2] = [10_000, 1_000_000];
const PIPELINE: usize = 1000;
/// The phases are repeated on a short stream until this many entries have been timed.
const LEAST_TIMED: usize = 200_000;
const END: &[u8] = b"$3\r\nend\r\n";

struct Server {
    process_id: u32,
    socket: TcpStream,
}

impl Server {
    fn connect(process: &ServerProcess, port: u16) -> Self {
        let socket = TcpStream::connect(("127.0.0.1", port)).expect("the server listens");
        socket.set_nodelay(true).expect("a TCP socket");
        Self { process_id: process.id(), socket }
    }

    /// The time that its threads have run, which other work on the machine hardly changes. Known on Linux only.
    fn processor_time(&self) -> Option<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process_id)).ok()?;
        let times = threads.map(|thread| {
            let statistics = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            statistics.split(' ').next()?.parse().ok().map(Duration::from_nanos)
        });
        times.sum::<Option<Duration>>().filter(|time| !time.is_zero())
    }

    /// Sends each pipeline and waits for its replies. Returns the server's processor time, or else the time waited.
    fn time(&mut self, pipelines: &[Vec<u8>]) -> Duration {
        let (mut replies, mut buffer, mut spent) = (Vec::new(), vec![0; 1 << 16], Duration::ZERO);
        let before = self.processor_time();
        for pipeline in pipelines {
            replies.clear();
            let start = Instant::now();
            self.socket.write_all(pipeline).expect("the server reads");
            while !replies.ends_with(END) {
                let count = self.socket.read(&mut buffer).expect("the server answers");
                assert!(count > 0, "the server closed the connection");
                replies.extend_from_slice(&buffer[..count]);
            }
            spent += start.elapsed();
            // An error, a nil or a zero would mean that the work was not done.
            let idle = [&b"\n-"[..], b"\n*-1", b"\n*0\r", b"\n:0\r"].map(|sign| memchr::memmem::find(&replies, sign));
            assert_eq!(idle, [None; 4], "{}", String::from_utf8_lossy(&replies[..replies.len().min(200)]));
        }
        self.processor_time().zip(before).map_or(spent, |(after, before)| after.saturating_sub(before))
    }
}

fn pipelines(count: usize, per_pipeline: usize, line: impl Fn(usize) -> String) -> Vec<Vec<u8>> {
    let pack = |line: String| redis::pack_command(&line.split(' ').map(Vec::from).collect::<Vec<_>>());
    let starts = (0..count).step_by(per_pipeline);
    let lines = |start: usize| (start..count.min(start + per_pipeline)).map(&line).chain(["ECHO end".into()]);
    starts.map(|start| lines(start).flat_map(pack).collect()).collect()
}

/// The life of a stream of `size` entries. A phase with a name touches each entry once, and is timed.
fn phases(size: usize) -> Vec<(Option<&'static str>, Vec<Vec<u8>>)> {
    let once = |line: &str| (None, pipelines(1, 1, |_| line.to_owned()));
    let each = |name, line: &dyn Fn(usize) -> String| (Some(name), pipelines(size, PIPELINE, line));
    // A prime stride visits every entry, out of order.
    let scattered = |index: usize| index * 7919 % size + 1;
    let fields = "customer Ada item tea quantity 2";
    vec![
        each("XADD *", &|_| format!("XADD s * {fields}")),
        once("FLUSHALL"),
        (None, pipelines(size, PIPELINE, |index| format!("XADD s {} {fields}", index + 1))),
        once("XGROUP CREATE s g 0"),
        each("XRANGE of one entry, scattered", &|index| format!("XRANGE s {} + COUNT 1", scattered(index))),
        (
            Some("XREADGROUP COUNT 100"),
            pipelines(size / 100, 10, |_| "XREADGROUP GROUP g c COUNT 100 STREAMS s >".into()),
        ),
        each("XACK, scattered", &|index| format!("XACK s g {}", scattered(index))),
        each("XTRIM of one entry", &|index| format!("XTRIM s MAXLEN {}", size - index - 1)),
        once("FLUSHALL"),
    ]
}

pub(crate) fn compare() {
    let [port] = free_ports();
    let mut simulator = ServerProcess::spawn(&mut sinkcheck(&["serve", "--port", &port.to_string()]));
    simulator.wait_for_line("redis://").expect("the simulator starts");
    let redis = Redis::start(&[]);
    let mut servers = [Server::connect(&simulator, port), Server::connect(&redis.process, redis.port)];
    // For each size and timed phase: the nanoseconds per entry on each server.
    let [short, long] = SIZES.map(|size| {
        let phases = phases(size);
        let (mut costs, rounds) = (vec![[0.0; 2]; phases.len()], LEAST_TIMED.div_ceil(size));
        for _ in 0..rounds {
            for ((_, pipelines), costs) in phases.iter().zip(&mut costs) {
                for (server, cost) in servers.iter_mut().zip(costs) {
                    *cost += server.time(pipelines).as_nanos() as f64 / (size * rounds) as f64;
                }
            }
        }
        phases.iter().zip(costs).filter_map(|((name, _), costs)| Some(((*name)?, costs))).collect::<Vec<_>>()
    });
    println!(
        "| Per entry, at a million | Simulator | Redis | Simulator's speed | Its growth from 10,000 | Redis's growth |"
    );
    println!("|---|---|---|---|---|---|");
    for ((name, [ours, theirs]), (_, [our_short, their_short])) in long.into_iter().zip(short) {
        let (speed, growth, their_growth) = (theirs / ours, ours / our_short, theirs / their_short);
        println!("| {name} | {ours:.0} ns | {theirs:.0} ns | {speed:.2}x | {growth:.2}x | {their_growth:.2}x |");
    }
}
