//! A second relay, which shares no logic with the reference and differs wherever the contract allows: it pops
//! one package at a time, measures lists as late as it may, keeps a turn for each worker and reverses ties.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use redis::{Cmd, FromRedisValue, cmd};
use serde_json::json;
use sinkcheck_reference::connection::{Connection, Error};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::sleep;

use crate::fault::Fault::{self, *};
use crate::file::{self, Section};

static FAULT: OnceLock<Fault> = OnceLock::new();

pub(crate) fn has(fault: Fault) -> bool {
    FAULT.get() == Some(&fault)
}

pub(crate) async fn main(fault: Option<Fault>, path: &str) -> ExitCode {
    fault.map(|fault| FAULT.set(fault));
    let root = match file::read(path) {
        Ok(root) => root,
        Err(_) if has(RefusesSilently) => return ExitCode::FAILURE,
        Err(error) => {
            println!("{error}");
            return if has(RefusesWithStatusZero) { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        }
    };
    let mut interrupt = signal(SignalKind::interrupt()).unwrap();
    let mut terminate =
        signal(if has(DiesOfSigterm) { SignalKind::hangup() } else { SignalKind::terminate() }).unwrap();
    if let Some(path) = &root.pid {
        let id = if has(WritesAnotherPid) { std::os::unix::process::parent_id() } else { std::process::id() };
        std::fs::write(path, format!("{id}\n")).unwrap();
    }
    let relay = Relay { root, ..Relay::default() };
    let stop = async {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, () = relay.keep_status() => {} }
        relay.stopping.set(true);
    };
    tokio::join!(stop, join_all((0..relay.root.children).map(|_| relay.work())));
    if let Some(path) = relay.root.pid.filter(|_| !has(LeavesThePidFile)) {
        std::fs::remove_file(path).unwrap();
    }
    ExitCode::SUCCESS
}

type Held = (Instant, Vec<u8>);

#[derive(Default)]
struct Relay {
    root: Section,
    buffer: RefCell<BTreeMap<(u128, i64), Held>>,
    arrivals: Cell<i64>,
    counts: RefCell<BTreeMap<&'static str, i64>>,
    stopping: Cell<bool>,
}

impl Relay {
    fn count(&self, name: &'static str, more: i64) {
        *self.counts.borrow_mut().entry(name).or_default() += more;
    }

    async fn keep_status(&self) {
        loop {
            let counts = if has(CountsSinceTheStart) { self.counts.borrow().clone() } else { self.counts.take() };
            let mut status = json!({"date": jiff::Timestamp::now().to_string()});
            for name in ["in", "out", "drop", "deleted"] {
                let count = counts.get(name).copied().unwrap_or(0);
                status[name] = json!(count as f64 / if has(GivesCountsAsRates) { 1.0 } else { 10.0 });
                status[format!("total_{name}")] = json!(count);
            }
            if let Some(path) = &self.root.status {
                std::fs::write(path, format!("{status:#}\n")).unwrap();
            }
            sleep(Duration::from_secs(10)).await;
        }
    }

    async fn work(&self) {
        let mut source = List::new(&self.root);
        let mut clients: Vec<_> = self.root.clients.iter().map(List::new).collect();
        let mut turn = 0;
        loop {
            let stopping = self.stopping.get();
            let pop = if has(TakesFromTheTail) { "BRPOP" } else { "BLPOP" };
            let mut leaving = Vec::new();
            if !stopping
                && let Some((_, package)) = source.call::<Option<(String, _)>>(source.command(pop).arg(0.2)).await
            {
                leaving.extend(self.admit(package));
            }
            leaving.extend(std::iter::from_fn(|| self.release(stopping && !has(ForgetsTheBufferOnSigint))));
            for package in leaving {
                let taken = self.deliver(&package, &mut clients, &mut turn).await;
                self.count(if taken { "out" } else { "drop" }, 1);
                if !taken && has(ReturnsWhatNobodyTakes) {
                    source.call::<()>(source.command("RPUSH").arg(package)).await;
                }
            }
            if stopping {
                return;
            }
        }
    }

    /// Returns the package if it does not have to wait for ordering.
    fn admit(&self, mut package: Vec<u8>) -> Option<Vec<u8>> {
        self.count("in", 1);
        if has(TrimsPackages) {
            package = package.trim_ascii().to_vec();
        } else if has(PassesBytesThroughText) {
            package = String::from_utf8_lossy(&package).into_owned().into_bytes();
        }
        let stamped = if has(FiltersBeforeOrdering) { self.root.filter(&package)? } else { package.clone() };
        let Some(timestamp) = self.root.timestamp(&stamped) else { return Some(package) };
        self.arrivals.set(self.arrivals.get() + i64::from(!has(KeepsOnePackagePerTimestamp)));
        self.buffer.borrow_mut().insert((timestamp, -self.arrivals.get()), (Instant::now(), package));
        None
    }

    fn release(&self, at_once: bool) -> Option<Vec<u8>> {
        let wait = Duration::from_secs(self.root.ordering_buffer_time?) / if has(WaitsTooBriefly) { 2 } else { 1 };
        let mut buffer = self.buffer.borrow_mut();
        buffer.first_entry().filter(|first| at_once || first.get().0.elapsed() >= wait).map(|first| first.remove().1)
    }

    async fn deliver(&self, original: &[u8], clients: &mut [List<'_>], turn: &mut usize) -> bool {
        let Some(mut package) = self.root.filter(original) else { return false };
        let (spreads, first, mut taken) = (self.root.mode == "spreader", *turn, false);
        for step in 0..clients.len() {
            let client = &mut clients[(first + step) % clients.len()];
            if spreads && !has(NeverMovesTheTurn) {
                *turn += usize::from(step == 0 || !has(MovesTheTurnOncePerPackage));
            }
            let seen = if has(ShowsClientsTheOriginal) { original } else { &package };
            let Some(copy) = client.section.filter(seen) else { continue };
            if has(LeaksReplacements) {
                package.clone_from(&copy);
            }
            if client.has_room(self).await {
                for _ in 0..if has(CopiesOncePerWorker) { self.root.children } else { 1 } {
                    client.push(&copy).await;
                }
                taken = true;
            }
            if taken && spreads {
                break;
            }
        }
        taken
    }
}

struct List<'a> {
    section: &'a Section,
    connection: Option<Connection>,
    measured: Instant,
    offered: u64,
    stopped: bool,
}

impl<'a> List<'a> {
    fn new(section: &'a Section) -> Self {
        Self { section, connection: None, measured: Instant::now(), offered: 0, stopped: false }
    }

    fn command(&self, name: &str) -> Cmd {
        cmd(name).arg(&self.section.channel).clone()
    }

    async fn attempt<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, Error> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.section.endpoint().connect().await?,
        };
        let reply = connection.call(command).await?;
        self.connection = Some(connection);
        Ok(reply)
    }

    async fn call<T: FromRedisValue>(&mut self, command: &Cmd) -> T {
        loop {
            match self.attempt(command).await {
                Ok(reply) => return reply,
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    async fn push(&mut self, package: &[u8]) {
        let command = self.command(if has(PushesToTheHead) { "LPUSH" } else { "RPUSH" }).arg(package).clone();
        match self.attempt::<()>(&command).await {
            Err(Error::Reply(_)) if has(TreatsAnErrorReplyAsSuccess) => {}
            Err(_) if !has(NeverRetriesAPush) => self.call(&command).await,
            _ => {}
        }
        if has(GivesListsAnExpiry) {
            let _ = self.attempt::<()>(self.command("EXPIRE").arg(86_400)).await;
        }
    }

    async fn has_room(&mut self, relay: &Relay) -> bool {
        let Section {
            timelimit: Some(time),
            checklimit: Some(check),
            softlimit: Some(soft),
            hardlimit: Some(hard),
            ..
        } = *self.section
        else {
            return true;
        };
        self.offered += 1;
        let is_late = self.measured.elapsed().as_secs() > time && !has(IgnoresTimelimit);
        if is_late || (self.offered > check && !has(IgnoresChecklimit)) {
            (self.measured, self.offered) = (Instant::now(), 0);
            let mut length: i64 = self.call(&self.command("LLEN")).await;
            while let Some(block) = self.section.deleteblock.filter(|_| length >= hard) {
                let kept = if has(DeletesTheNewest) { (0, -1 - block) } else { (block, -1) };
                self.call::<()>(self.command("LTRIM").arg(kept)).await;
                relay.count("deleted", block);
                length = if has(DeletesOneBlock) { 0 } else { length - block };
            }
            self.stopped = match self.stopped {
                true if has(ResumesBelowHardlimit) => length >= hard,
                true => length >= soft + i64::from(has(ResumesAtSoftlimit)),
                false => length >= hard + i64::from(has(StopsOnlyAboveHardlimit)),
            };
        }
        !self.stopped
    }
}
