//! The rules and the causes, on histories that are written by hand. No process is started.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use rstest::rstest;

use super::{Plan, RuleCheck, Terms, Verdict, judge};
use crate::blackbox::Tokens;
use crate::blackbox::history::{Answer, Event, FaultSpan, Record, RedisLoss, Time};
use crate::blackbox::stored::{Fate, Location, Start};
use crate::blackbox::verdict::{Finding, worst};
use crate::blackbox::worker::history::{
    BadEvent, Badness, Call, CallEnd, NEW_EVENTS, Restart, STOP_SIGNAL, Wait, WorkHistory, WorkRecord,
};
use crate::model::measurement::EventCounts;
use crate::model::symptom::SymptomKind;
use crate::subject::Promise;
use crate::tap::{Command, Fate as CommandFate};

const READ: &str = "XREADGROUP GROUP g c STREAMS events >";

/// A scenario that is played by hand. Each thing that happens takes 10 ms.
struct Scene {
    tokens: Tokens,
    origin: Instant,
    elapsed: Duration,
    record: Record,
    work: WorkRecord,
    faults: Vec<FaultSpan>,
    commands: Vec<Command>,
    wait: Wait,
    terms: Terms,
}

impl Scene {
    fn new() -> Self {
        let start = Time::after(Duration::ZERO);
        let checks = vec![RuleCheck::Recovers, RuleCheck::NoLoss, RuleCheck::Redelivered];
        let wait = Wait {
            began: start,
            limit: Duration::from_secs(30),
            first_new: 0,
            recovered: None,
            end: 0,
            locations: BTreeMap::new(),
            overdue: BTreeSet::new(),
            restart: None,
            was_killed: false,
        };
        let mut scene = Self {
            tokens: Tokens::new(),
            origin: Instant::now(),
            elapsed: Duration::ZERO,
            record: Record::default(),
            work: WorkRecord::default(),
            faults: Vec::new(),
            commands: Vec::new(),
            wait,
            terms: Terms { plan: Plan { checks, ..Plan::default() }, ..Terms::default() },
        };
        scene.work_on(3);
        scene
    }

    fn now(&mut self) -> Time {
        self.elapsed += Duration::from_millis(10);
        Time::after(self.elapsed)
    }

    fn send(&mut self) -> usize {
        let event = Event { answer: Answer::Acknowledged, ..Event::new(self.now(), 0) };
        self.record.events.push(event);
        self.record.events.len() - 1
    }

    fn command(&mut self, words: &str, reply: &str) -> &mut Command {
        self.now();
        let command = Command::new(1, words.split(' ').map(|word| word.to_owned().into()).collect());
        let time = self.origin + self.elapsed;
        let reply = Some(reply.to_owned().into());
        self.commands.push(Command { time, reply, fate: CommandFate::Forwarded, answered: Some(1), ..command });
        self.commands.last_mut().unwrap()
    }

    fn fetch(&mut self, words: &str, event: usize) -> &mut Command {
        self.command(words, &format!("*2\r\n$15\r\n1700000000000-{event}\r\n$18\r\n{}\r\n", self.tokens.of(event)))
    }

    fn acknowledge(&mut self, event: usize) {
        self.command(&format!("XACK events g 1700000000000-{event}"), ":1\r\n");
    }

    fn begin_call(&mut self, event: usize, worker: u8) -> usize {
        let began = self.now();
        self.work.calls.push(Call { event: event as u32, worker, began, end: None });
        self.work.calls.len() - 1
    }

    fn end_call(&mut self, call: usize, how: CallEnd) {
        let now = self.now();
        self.work.end_call(call, now, how);
    }

    fn call(&mut self, event: usize, how: CallEnd) {
        let call = self.begin_call(event, 0);
        self.end_call(call, how);
    }

    fn work_on(&mut self, count: usize) {
        for _ in 0..count {
            let event = self.send();
            self.fetch(READ, event);
            self.call(event, CallEnd::Done);
            self.acknowledge(event);
        }
    }

    fn fault(&mut self, name: &'static str) {
        let span = FaultSpan { began: self.now(), ended: self.now(), name };
        self.faults.push(span);
        self.wait.began = span.ended;
        self.wait.first_new = self.record.events.len();
    }

    fn leave(&mut self, event: usize, fate: Fate) {
        self.wait.locations.insert(event, Location { fate, place: "somewhere".into(), ..Location::default() });
    }

    /// The worker recovers, and is then stopped and started again.
    fn recovered(mut self) -> Verdict {
        self.work_on(NEW_EVENTS);
        self.wait.recovered = Some(self.now());
        self.verdict()
    }

    fn verdict(mut self) -> Verdict {
        self.wait.end = self.record.events.len();
        self.wait.restart = Some(Restart { stopped: self.now(), age: None, held: BTreeSet::new(), has_worked: true });
        let history = WorkHistory {
            tokens: &self.tokens,
            record: &self.record,
            work: &self.work,
            faults: &self.faults,
            commands: &Vec::from_iter(&self.commands),
            fetches_show_events: true,
            origin: self.origin,
            start: &Start::default(),
            wait: &self.wait,
        };
        let verdict = judge(&history, &self.terms);
        let EventCounts::Processing(it) = &verdict.measurement.events else { panic!("the counts of a writer") };
        assert_eq!(it.done + it.waiting + it.held + it.parked + it.skipped + it.gone + it.lost_by_redis, it.sent);
        verdict
    }
}

fn finding(verdict: &Verdict) -> Finding {
    worst(verdict.findings.iter().map(|(_, finding)| finding.clone()))
}

/// The rule that is broken, or else `holds`, `undecided` or `does not bind`.
fn result(verdict: &Verdict) -> &'static str {
    match finding(verdict) {
        Finding::Holds => "holds",
        Finding::DoesNotBind(_) => "does not bind",
        Finding::Undecided(_) => "undecided",
        Finding::Broken { rule, .. } => rule,
    }
}

fn causes(verdict: &Verdict) -> Vec<&'static str> {
    verdict.measurement.symptoms.iter().filter_map(|symptom| Some(symptom.cause?.id)).collect()
}

/// One event is in the handler when the worker is killed, and ends with this fate.
fn killed_with(fate: Fate) -> Scene {
    let mut scene = Scene::new();
    let event = scene.send();
    scene.fetch(READ, event);
    scene.call(event, CallEnd::Abandoned);
    scene.fault("SIGKILL");
    scene.leave(event, fate);
    scene
}

#[rstest]
#[case(Fate::Gone, None, "WORK-2")]
#[case(Fate::Skipped, None, "WORK-2")]
#[case(Fate::Parked, None, "holds")]
#[case(Fate::Waiting, None, "RESUME-1")]
#[case(Fate::Held, None, "undecided")]
#[case(Fate::Held, Some(5), "WORK-3")]
fn each_fate_has_its_rule(#[case] fate: Fate, #[case] redelivers_within: Option<u64>, #[case] expected: &str) {
    let mut scene = killed_with(fate);
    scene.terms.redelivers_within = redelivers_within.map(Duration::from_secs);
    assert_eq!(result(&scene.recovered()), expected);
}

#[test]
fn a_loss_is_not_proved_if_the_worker_had_to_be_killed() {
    let mut scene = killed_with(Fate::Gone);
    scene.wait.was_killed = true;
    assert_eq!(result(&scene.recovered()), "undecided");
}

#[test]
fn what_redis_has_dropped_is_not_the_workers_loss() {
    let mut scene = killed_with(Fate::Gone);
    scene.record.events[3].dropped_by = Some(RedisLoss::EmptyRestart);
    assert_eq!(result(&scene.recovered()), "holds");
}

#[test]
fn an_event_that_only_a_restart_brought_back_is_still_overdue() {
    let mut scene = killed_with(Fate::Held);
    scene.terms.redelivers_within = Some(Duration::from_secs(5));
    scene.wait.overdue.insert(3);
    scene.call(3, CallEnd::Done);
    assert_eq!(result(&scene.recovered()), "WORK-3");
}

#[rstest]
#[case::in_its_hands("SIGKILL", true, "holds")]
#[case::fetched_later("SIGKILL", false, "WORK-2")]
#[case::at_the_stop_signal(STOP_SIGNAL, true, "DRAIN-1")]
fn at_most_once_excuses_only_what_a_fault_finds_in_the_workers_hands(
    #[case] fault: &'static str,
    #[case] is_fetched_before: bool,
    #[case] expected: &str,
) {
    let mut scene = Scene::new();
    scene.terms.at_most_once = true;
    scene.terms.plan.has_stop_signal = fault == STOP_SIGNAL;
    let event = scene.send();
    if is_fetched_before {
        scene.fetch("BLPOP jobs 1", event);
    }
    scene.fault(fault);
    if !is_fetched_before {
        scene.fetch("BLPOP jobs 1", event);
    }
    scene.leave(event, Fate::Gone);
    let verdict = scene.recovered();
    assert_eq!((result(&verdict), causes(&verdict)), (expected, vec!["fetch-removes-event"]));
}

#[test]
fn at_most_once_does_not_excuse_an_event_that_was_dropped_long_before_the_fault() {
    let mut scene = Scene::new();
    scene.terms.at_most_once = true;
    let event = scene.send();
    scene.fetch("BLPOP jobs 1", event);
    scene.work_on(100);
    scene.fault("cut");
    scene.leave(event, Fate::Gone);
    assert_eq!(result(&scene.recovered()), "WORK-2");
}

#[rstest]
#[case::at_once(0, "WORK-2")]
#[case::after_its_own_timeout(3000, "holds")]
fn a_worker_may_give_up_on_a_handler_that_is_held_for_long(#[case] milliseconds: u64, #[case] expected: &str) {
    let mut scene = Scene::new();
    let event = scene.send();
    let call = scene.begin_call(event, 0);
    scene.fault("failover");
    scene.elapsed += Duration::from_millis(milliseconds);
    scene.end_call(call, CallEnd::Abandoned);
    scene.leave(event, Fate::Skipped);
    assert_eq!(result(&scene.recovered()), expected);
}

#[rstest]
#[case(false, false, "holds")]
#[case(true, false, "WORK-2")]
#[case(true, true, "holds")]
fn a_repeat_fails_only_under_at_most_once(#[case] declares: bool, #[case] undoes_writes: bool, #[case] expected: &str) {
    let mut scene = Scene::new();
    scene.terms.at_most_once = declares;
    scene.terms.plan.undoes_writes = undoes_writes;
    scene.fault("cut");
    scene.call(0, CallEnd::Done);
    assert_eq!(result(&scene.recovered()), expected);
}

#[rstest]
#[case(None, "does not bind")]
#[case(Some(Promise::Retries), "RETRY-2")]
fn an_event_that_failed_once_is_owed_only_under_retries(#[case] promise: Option<Promise>, #[case] expected: &str) {
    let mut scene = Scene::new();
    scene.terms.promises.extend(promise);
    scene.terms.plan.checks.push(RuleCheck::Retried);
    let event = scene.send();
    scene.work.bad_event = Some(BadEvent { number: event, badness: Badness::FailsOnce, calls: 1 });
    scene.fetch(READ, event);
    scene.call(event, CallEnd::Failed);
    scene.acknowledge(event);
    scene.fault("handler failed once");
    scene.leave(event, Fate::Skipped);
    let verdict = scene.recovered();
    assert_eq!((result(&verdict), causes(&verdict)), (expected, vec!["acknowledged-after-failure"]));
}

#[test]
fn a_failure_follows_the_event_from_its_fetch_to_where_it_is() {
    let mut scene = Scene::new();
    let event = scene.send();
    scene.fetch(READ, event);
    scene.acknowledge(event);
    scene.call(event, CallEnd::Abandoned);
    scene.fault("SIGKILL");
    scene.leave(event, Fate::Skipped);
    let verdict = scene.recovered();
    assert_eq!(causes(&verdict), ["acknowledged-before-handler"]);
    let Finding::Broken { message, .. } = finding(&verdict) else { panic!("no failure") };
    let parts = [
        "fetched it: XREADGROUP",
        "sent: XACK events g 1700000000000-3 -> 1",
        "called the handler",
        "SIGKILL",
        "Now it is",
    ];
    let positions = parts.map(|part| message.find(part).expect(part));
    assert!(positions.is_sorted() && message.matches("XACK").count() == 1, "{message}");
}

#[test]
fn a_group_that_is_created_at_the_end_is_named_as_the_cause() {
    let mut scene = Scene::new();
    scene.terms.plan.own_rule = Some("GROUP-1");
    scene.fault("empty restart");
    let event = scene.send();
    scene.command("XGROUP CREATE events g $ MKSTREAM", "+OK\r\n");
    scene.leave(event, Fate::Skipped);
    let verdict = scene.recovered();
    assert_eq!((result(&verdict), causes(&verdict)), ("GROUP-1", vec!["group-created-at-end"]));
}

#[rstest]
#[case(None, vec!["never-claims"])]
#[case(Some("XREADGROUP GROUP g other STREAMS events 0"), vec!["reads-only-own-pending"])]
#[case(Some("XAUTOCLAIM events g c 3600000 0"), vec![])]
fn why_an_entry_stays_pending(#[case] command: Option<&str>, #[case] expected: Vec<&str>) {
    let mut scene = killed_with(Fate::Held);
    if let Some(command) = command {
        scene.command(command, "*0\r\n");
    }
    assert_eq!(causes(&scene.recovered()), expected);
}

#[rstest]
#[case::taken_at_once(0, "SHARE-1")]
#[case::kept_too_long_by_a_busy_machine(2000, "holds")]
fn two_workers_must_not_run_one_event(#[case] delay: u64, #[case] expected: &str) {
    let mut scene = Scene::new();
    scene.terms.plan.checks.push(RuleCheck::NotShared);
    let event = scene.send();
    scene.work.slow.insert(event);
    let first = scene.begin_call(event, 0);
    scene.elapsed += Duration::from_millis(delay);
    let second = scene.begin_call(event, 1);
    scene.end_call(first, CallEnd::Done);
    scene.end_call(second, CallEnd::Done);
    scene.fault("second worker");
    assert_eq!(result(&scene.recovered()), expected);
}

#[rstest]
#[case(None, "does not bind")]
#[case(Some(Promise::DetectsSilence), "RESUME-1")]
fn a_recovery_from_silence_must_be_promised(#[case] promise: Option<Promise>, #[case] expected: &str) {
    let mut scene = Scene::new();
    scene.terms.promises.extend(promise);
    scene.terms.plan.recovery_needs.push(Promise::DetectsSilence);
    scene.fault("silence");
    let event = scene.send();
    scene.leave(event, Fate::Waiting);
    assert_eq!(result(&scene.verdict()), expected);
}

#[rstest]
#[case(Fate::Gone, &[SymptomKind::DropsFailed])]
#[case(Fate::Held, &[])]
fn dropping_an_event_that_always_fails_is_shown_and_allowed(#[case] fate: Fate, #[case] expected: &[SymptomKind]) {
    let mut scene = Scene::new();
    let event = scene.send();
    scene.work.bad_event = Some(BadEvent { number: event, badness: Badness::AlwaysFails, calls: 1 });
    scene.fetch(READ, event);
    scene.call(event, CallEnd::Failed);
    scene.leave(event, fate);
    scene.fault("failing handler");
    let verdict = scene.recovered();
    assert_eq!(result(&verdict), "holds");
    assert_eq!(Vec::from_iter(verdict.measurement.symptoms.iter().map(|symptom| symptom.kind)), expected);
}

#[rstest]
#[case::refused("-OOM\r\n", None, &["saved-after-fetch"])]
#[case::aborted("+QUEUED\r\n", Some("-EXECABORT\r\n"), &["saved-after-fetch"])]
#[case::cut_before_exec("+QUEUED\r\n", None, &["saved-after-fetch"])]
#[case::saved("+QUEUED\r\n", Some("*1\r\n:1\r\n"), &[])]
fn a_copy_that_is_saved_after_a_pop_may_fail(#[case] reply: &str, #[case] exec: Option<&str>, #[case] ids: &[&str]) {
    let mut scene = Scene::new();
    let event = scene.send();
    scene.fetch("BRPOP jobs 1", event);
    scene.command(&format!("HSET unacked tag {}", scene.tokens.of(event)), reply);
    if let Some(reply) = exec {
        scene.command("EXEC", reply);
    }
    scene.fault("one refusal");
    scene.leave(event, Fate::Gone);
    assert_eq!(causes(&scene.recovered()), ids);
}

#[test]
fn the_trace_of_a_stall_is_at_the_last_fault() {
    let mut scene = Scene::new();
    scene.fault("cut");
    scene.command("PING", "+PONG\r\n").arrived = 7;
    scene.fault("cut");
    scene.command("PING", "+PONG\r\n").arrived = 9;
    assert_eq!(scene.verdict().measurement.turning_point, Some(7));
}
