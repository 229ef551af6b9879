//! Running a scenario's steps against the relay's process.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use redis::cmd;
use tokio::time::sleep;

use super::expect::ExpectedLists;
use super::first_package::{CLOCK_TOLERANCE, FirstPackage};
use super::plan::{List, Plan, SOURCE};
use super::process::{CONFIG_FILE, PID_FILE, Process, STATUS_FILE, Signal};
use super::reservations::Reservations;
use super::status::StatusFile;
use super::steps::{self, Action, Event, PushFault, RelayCheck};
use super::watch::{self, ListCheck, POLL};
use super::{CONFIG, Package};
use crate::contract::kinds::ProgramKind;
use crate::contract::shared::access::Access;
use crate::contract::shared::golden;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::{Stop, require};
use crate::model::escape::quote;
use crate::system::files::{TempDir, temp_dir};
use crate::tap::{Effect, Identity, Rule};
use std::ffi::OsString;

/// How long the lists must stay correct before the next step. A later mistake of the relay is not seen.
const QUIET: Duration = Duration::from_millis(200);
const RESTART: Duration = Duration::from_secs(1);
/// The commands that can push to a list on another server.
const PUSHES: [&str; 4] = ["RPUSH", "EVAL", "EVALSHA", "FCALL"];
const PROBE: &[u8] = b"waiting";

pub(crate) struct Relay {
    /// Declared first, so that the process is dropped before its files are removed.
    process: Option<Process>,
    reservations: Reservations,
    folder: Option<TempDir>,
    state: ScenarioState,
}

/// Everything except the process, so that a step can borrow this state while the process is watched.
struct ScenarioState {
    plan: Arc<Plan>,
    arrived: Vec<Package>,
    first_arrival: Option<Instant>,
    first_packages: HashMap<String, FirstPackage>,
    numbered: usize,
    filled: usize,
    /// The checks on lists that have passed since the last `When` step.
    passed_checks: Vec<(Vec<String>, ExpectedLists)>,
    /// Faults that wait for the next packages to arrive.
    faults: Vec<PendingFault>,
    has_had_fault: bool,
    status: StatusFile,
}

struct PendingFault {
    list: String,
    server: usize,
    push_fault: PushFault,
    /// The tap's count of fired faults, once this fault has fired.
    fired_count: usize,
}

impl PendingFault {
    fn has_fired(&self, context: &ScenarioContext) -> bool {
        context.servers.node(self.server).tap.faults_fired() >= self.fired_count
    }
}

impl Contract for Relay {
    const NAME: &str = "relay";
    const SUBJECT: ProgramKind = ProgramKind { reference_args: &["reference", "relay", CONFIG] };
    /// Nearly all of a scenario is waiting.
    const JOBS: usize = 12;

    type Subject = ProgramKind;
    type Action = Action;
    type Plan = Arc<Plan>;

    fn steps() -> Vec<Definition<Action>> {
        steps::all()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Arc<Plan>, Problem> {
        Plan::new(actions, validation).map(Arc::new)
    }

    fn start(plan: &Arc<Plan>) -> Self {
        let state = ScenarioState {
            plan: plan.clone(),
            arrived: Vec::new(),
            first_arrival: None,
            first_packages: HashMap::new(),
            numbered: 0,
            filled: 0,
            passed_checks: Vec::new(),
            faults: Vec::new(),
            has_had_fault: false,
            status: StatusFile::default(),
        };
        Self { process: None, reservations: Reservations::default(), folder: None, state }
    }

    async fn execute(
        &mut self,
        words: &mut Vec<OsString>,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        match action {
            Action::Given(_) => Ok(()),
            Action::When(event) => {
                self.recheck(context).await?;
                self.apply_event(words, context, event).await
            }
            Action::Then(check) => self.check(context, check).await,
        }
    }

    async fn finish(&mut self, _: &mut Vec<OsString>, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.recheck(context).await?;
        watch::require_no_expiry(context, &self.state.plan).await?;
        match self.state.faults.iter().find(|fault| !fault.has_fired(context)) {
            Some(fault) => {
                Err(Stop::error(format!("no push to {} triggered the fault that was set", quote(&fault.list))))
            }
            None => Ok(()),
        }
    }
}

impl Relay {
    /// Repeats the passed checks after a pause, and fails if the relay has ended.
    async fn recheck(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let (passed_checks, is_running) = (std::mem::take(&mut self.state.passed_checks), self.is_running());
        if passed_checks.is_empty() {
            return Ok(());
        }
        let rechecking = async {
            sleep(QUIET).await;
            for (names, expect) in &passed_checks {
                self.state.wait_for(context, names, expect, is_running).await?;
            }
            Ok(())
        };
        while_running(&mut self.process, rechecking).await
    }

    fn is_running(&self) -> bool {
        self.process.as_ref().is_some_and(|process| process.status.is_none())
    }

    fn process(&mut self) -> &mut Process {
        self.process.as_mut().expect("the linter has checked that the relay was started")
    }

    async fn spawn(&mut self, words: &[OsString], context: &mut ScenarioContext) -> Result<(), Stop> {
        let plan = &self.state.plan;
        if self.folder.is_none() {
            // These watchers connect before a password is set.
            for list in plan.timed.iter().map(|name| plan.list(name)) {
                let watch = FirstPackage::watch(context.servers.node(list.server).connect().await?, list.key());
                self.state.first_packages.insert(list.name.clone(), watch);
            }
            for (index, server) in plan.servers.iter().enumerate() {
                if let Some(password) = &server.password {
                    Access::password(password.clone()).apply_to(context, index).await?;
                }
                if server.tls {
                    Access::Tls(Identity::Trusted).apply_to(context, index).await?;
                }
            }
            let folder = temp_dir("relay").map_err(Stop::error)?;
            let taps: Vec<_> = context.servers.nodes().iter().map(|node| node.tap.address()).collect();
            // Written once only: after the relay has run, the path could be a link to anything.
            if let Some(text) = plan.file(&taps, folder.path()) {
                self.reservations = Reservations::reserve(&text, &taps)?;
                std::fs::write(folder.path().join(CONFIG_FILE), text).map_err(Stop::error)?;
            }
            self.folder = Some(folder);
        }
        self.process =
            self.folder.as_ref().map(|folder| Process::spawn(words, context, plan, folder.path())).transpose()?;
        Ok(())
    }

    async fn apply_event(
        &mut self,
        words: &[OsString],
        context: &mut ScenarioContext,
        event: &Event,
    ) -> Result<(), Stop> {
        let plan = self.state.plan.clone();
        match event {
            Event::Start => {
                let earlier = context.servers.tap().inspect(<[_]>::len);
                self.spawn(words, context).await?;
                let heard = context.servers.tap().until(|commands| commands.len() > earlier);
                while_running(&mut self.process, context.within("the relay to connect to its source", heard)).await
            }
            Event::Try => {
                push(context, plan.list(SOURCE), &[PROBE.to_vec()]).await?;
                self.spawn(words, context).await?;
                let timeout = context.timeout;
                let guarding = async {
                    loop {
                        require_probe_untouched(context, &plan).await?;
                        sleep(POLL).await;
                    }
                };
                tokio::select! {
                    ended = self.process().end() => ended,
                    taken = guarding => taken,
                    () = sleep(timeout) => Err(Stop::fail(format!("the relay did not end within {timeout:?}"))),
                }
            }
            Event::Signal(signal) => self.stop(context, *signal).await,
            Event::Arrive(packages) => self.arrive(context, packages.clone()).await,
            Event::ArriveNumbered(count) => {
                let packages = numbered("p", &mut self.state.numbered, *count);
                self.arrive(context, packages).await
            }
            Event::ArriveLarge(length) => {
                self.arrive(context, vec![(b'a'..=b'w').cycle().take(*length).collect()]).await
            }
            Event::Taken => {
                let nothing = ExpectedLists::Exactly(Vec::new());
                while_running(&mut self.process, self.state.wait_for(context, &[SOURCE.into()], &nothing, true)).await
            }
            Event::Fill(name, count) => {
                push(context, plan.list(name), &numbered("old-", &mut self.state.filled, *count)).await
            }
            Event::Consume(name, count) => {
                let list = plan.list(name);
                Ok(context.servers.node_mut(list.server).call(cmd("LTRIM").arg((list.key(), count, -1))).await?)
            }
            Event::Pause(seconds) => self.pause(Duration::from_secs(*seconds as u64)).await,
            Event::TimeLimit => {
                self.pause(Duration::from_secs(plan.longest_time_limit().unwrap_or(0) + 1) + CLOCK_TOLERANCE * 3).await
            }
            Event::NextPush(name, push_fault) => {
                let server = plan.list(name).server;
                let effect = if let PushFault::Tap(effect) = push_fault { effect.clone() } else { Effect::Pause };
                let earlier =
                    self.state.faults.iter().filter(|fault| fault.server == server).map(|fault| fault.fired_count);
                let fired_count = earlier.fold(context.servers.node(server).tap.faults_fired(), usize::max) + 1;
                for command in PUSHES {
                    context.servers.node(server).tap.inject(Rule::at(1, command, effect.clone()).optional());
                }
                self.state.faults.push(PendingFault {
                    list: name.clone(),
                    server,
                    push_fault: push_fault.clone(),
                    fired_count,
                });
                self.state.has_had_fault = true;
                Ok(())
            }
        }
    }

    async fn pause(&mut self, time: Duration) -> Result<(), Stop> {
        while_running(&mut self.process, async {
            sleep(time).await;
            Ok(())
        })
        .await
    }

    async fn stop(&mut self, context: &ScenarioContext, signal: Signal) -> Result<(), Stop> {
        self.process().signal(signal).await?;
        context.within("the relay to end after the signal", self.process().end()).await?
    }

    async fn arrive(&mut self, context: &mut ScenarioContext, packages: Vec<Package>) -> Result<(), Stop> {
        self.state.first_arrival.get_or_insert_with(Instant::now);
        push(context, self.state.plan.list(SOURCE), &packages).await?;
        self.state.arrived.extend(packages);
        // A restart or a kill is the last fault. It is handled first, since the relay may push nothing else until then.
        while self.is_running()
            && let Some(fault) = self.state.faults.pop()
        {
            self.await_fault(context, fault).await?;
        }
        Ok(())
    }

    async fn await_fault(&mut self, context: &ScenarioContext, fault: PendingFault) -> Result<(), Stop> {
        let tap = &context.servers.node(fault.server).tap;
        let fired = async {
            while !fault.has_fired(context) {
                sleep(POLL).await;
            }
            Ok(())
        };
        while_running(&mut self.process, async { context.within("the relay to push", fired).await? }).await?;
        if matches!(fault.push_fault, PushFault::Kill) {
            self.stop(context, Signal::Kill).await?;
        }
        if !matches!(fault.push_fault, PushFault::Tap(_)) {
            tap.go_down().await.map_err(Stop::error)?;
            self.pause(RESTART).await?;
        }
        // The fault was also set for the kinds of push that the relay has not used.
        tap.heal();
        tap.come_up().map_err(Stop::error)
    }

    async fn check(&mut self, context: &mut ScenarioContext, check: &RelayCheck) -> Result<(), Stop> {
        let is_running = self.is_running();
        match check {
            RelayCheck::Lists(names, expect) => {
                while_running(&mut self.process, self.state.wait_for(context, names, expect, is_running)).await?;
                self.state.passed_checks.push((names.clone(), expect.clone()));
            }
            RelayCheck::FirstAfter(name, seconds) => {
                while_running(&mut self.process, self.state.time(name, seconds)).await?
            }
            RelayCheck::Golden => {
                self.recheck(context).await?;
                while_running(&mut self.process, self.state.match_golden(context)).await?;
            }
            RelayCheck::Refused => require_probe_untouched(context, &self.state.plan).await?,
            RelayCheck::PrintedError => self.process().check_printed_error()?,
            RelayCheck::ExitedWithZero => {
                let status = self.process().status.unwrap_or_default();
                require!(status.success(), "the relay did not exit with 0 ({status})");
            }
            RelayCheck::PidFileHolds => drop(self.process().pid_from_file()?),
            RelayCheck::PidFileGone => require!(!self.process().path(PID_FILE).exists(), "the pid file is still there"),
            RelayCheck::Status(counts) => {
                let path = self.process().path(STATUS_FILE);
                while_running(&mut self.process, self.state.status.expect(&path, *counts)).await?;
            }
        }
        Ok(())
    }
}

impl ScenarioState {
    /// How long a relay that has emptied its source may do nothing, before a package counts as lost.
    fn idle_limit(&self, context: &ScenarioContext) -> Duration {
        let wait = self.plan.list(SOURCE).number("ordering_buffer_time").filter(|seconds| *seconds <= 60);
        Duration::from_secs(wait.unwrap_or(0))
            + if self.has_had_fault { context.timeout / 2 } else { context.timeout / 3 }
    }

    async fn wait_for(
        &self,
        context: &mut ScenarioContext,
        names: &[String],
        expect: &ExpectedLists,
        is_running: bool,
    ) -> Result<(), Stop> {
        let idle_limit = if is_running { self.idle_limit(context) } else { QUIET };
        ListCheck { plan: &self.plan, names, expect, arrived: &self.arrived, is_running }
            .wait(context, idle_limit)
            .await
    }

    async fn time(&self, name: &str, seconds: &RangeInclusive<usize>) -> Result<(), Stop> {
        let start = self.first_arrival.expect("the linter has checked that a package has arrived");
        self.first_packages[name].expect(name, start, seconds).await
    }

    async fn match_golden(&self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let start = Instant::now();
        loop {
            let actual = watch::page(context, &self.plan).await?;
            let page = context.golden(|| Ok(actual.clone()))?;
            let outcome = golden::compare("lists", &page, &page.body, &actual);
            if outcome.is_ok() || start.elapsed() >= self.idle_limit(context) {
                return outcome;
            }
            sleep(POLL).await;
        }
    }
}

/// Runs `work`, and fails if the relay ends meanwhile.
async fn while_running(
    process: &mut Option<Process>,
    work: impl Future<Output = Result<(), Stop>>,
) -> Result<(), Stop> {
    let Some(process) = process else { return work.await };
    tokio::select! {
        biased;
        failure = process.failure() => Err(failure),
        outcome = work => outcome,
    }
}

async fn push(context: &mut ScenarioContext, list: &List, packages: &[Package]) -> Result<(), Stop> {
    Ok(context.servers.node_mut(list.server).call(cmd("RPUSH").arg(list.key()).arg(packages)).await?)
}

async fn require_probe_untouched(context: &mut ScenarioContext, plan: &Plan) -> Result<(), Stop> {
    let is_there = watch::read(context, plan.list(SOURCE)).await?.last().is_some_and(|package| package == PROBE);
    let has_pushed =
        context.servers.nodes().iter().any(|node| node.tap.inspect(|sent| sent.iter().any(|one| one.is("RPUSH"))));
    require!(is_there && !has_pushed, "the relay did not refuse the file: it took a package from the source");
    Ok(())
}

fn numbered(prefix: &str, last: &mut usize, count: usize) -> Vec<Package> {
    *last += count;
    (*last - count + 1..=*last).map(|number| format!("{prefix}{number}").into_bytes()).collect()
}
