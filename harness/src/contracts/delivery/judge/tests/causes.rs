//! Each cause, from the commands that show it; and no cause where nothing shows one.

use bytes::Bytes;
use rstest::rstest;

use super::*;
use crate::blackbox::history::RedisLoss;
use crate::model::symptom::SymptomKind::{self, *};
use crate::tap::Fate;

/// Plays commands, each as `CONNECTION WORDS > REPLY`. `@` stands for the event's token. A reply of `none` says that the command
/// never reached Redis, and one in brackets was not passed on to the program.
fn send(scene: &mut Scene, event: usize, script: &str) {
    for line in script.split(';').map(str::trim).filter(|line| !line.is_empty()) {
        let line = line.replace('@', &scene.tokens.of(event));
        let (words, reply) = line.split_once(" > ").unwrap();
        let (connection, words) = words.split_once(' ').unwrap();
        let args = words.split(' ').map(|word| Bytes::from(word.to_owned())).collect();
        let mut command = Command::new(connection.parse().unwrap(), args);
        scene.milliseconds += 1;
        command.time = scene.record.origin.unwrap() + Duration::from_millis(scene.milliseconds);
        if reply != "none" {
            command.fate = Fate::Forwarded;
            command.reply = Some(format!("{}\r\n", reply.trim_matches(['[', ']']).replace('|', "\r\n")).into());
            command.answered = (!reply.starts_with('[')).then_some(command.arrived);
        }
        scene.commands.push(command);
    }
}

fn started(write: Write) -> Scene {
    let mut scene = Scene::after_start(write);
    send(&mut scene, 0, "1 XADD events * text @ > +1-1");
    scene
}

fn fault(scene: &mut Scene, name: &'static str) {
    scene.fault();
    scene.faults.last_mut().unwrap().name = name;
}

/// The cause of the verdict's only symptom, which must be of this kind. Empty if it has no cause.
fn cause(verdict: &Verdict, kind: SymptomKind) -> &'static str {
    let [symptom] = &verdict.measurement.symptoms[..] else { panic!("{:?}", verdict.measurement.symptoms) };
    assert_eq!(symptom.kind, kind);
    symptom.cause.map_or("", |cause| cause.id)
}

#[test]
fn a_correct_program_has_no_symptom() {
    assert_eq!(started(to_stream).recovered(to_stream).measurement.symptoms, []);
}

#[rstest]
#[case("1 XADD events * text @ > -OOM", "ignores-error")]
#[case("1 MULTI > +OK; 1 XADD events * text @ > +QUEUED; 1 EXEC > -EXECABORT", "ignores-error")]
#[case("1 MULTI > +OK; 1 XADD events * text @ > +QUEUED; 1 EXEC > *1|-WRONGTYPE", "ignores-error-in-exec")]
#[case("1 MULTI > +OK; 1 XADD events * text @ > +QUEUED; 2 EXEC > *0", "never-resent")]
#[case("1 XADD events * text @ > none", "never-resent")]
#[case("1 XADD events * text @ > [-OOM]", "never-resent")]
#[case("1 XADD events * text @ > none; 2 XADD events * text @ > -OOM", "ignores-error")]
#[case("1 XADD events * text @ > -OOM; 1 XADD events * text @ > -OOM", "gives-up")]
#[case("1 EVAL script 0 @ > -WRONGTYPE; 1 EVAL script 0 @ > :0", "retry-stores-nothing")]
#[case("1 XADD events * text @ > +1-2; 2 DEL events > :1", "deletes")]
#[case("", "never-written")]
#[case::accepted_and_gone("1 XADD events * text @ > +1-2; 2 DEL other > :1", "")]
fn why_an_event_is_lost(#[case] commands: &str, #[case] expected: &str) {
    let mut scene = started(to_stream);
    let event = scene.skip(Answer::Acknowledged);
    send(&mut scene, event, commands);
    assert_eq!(cause(&scene.recovered(to_stream), Loses), expected);
}

#[test]
fn a_loss_has_no_cause_if_the_commands_do_not_show_events() {
    let mut scene = Scene::after_start(to_stream);
    scene.skip(Answer::Acknowledged);
    assert_eq!(cause(&scene.recovered(to_stream), Loses), "");
}

/// With no fault, an event takes two writes here.
#[rstest]
#[case::retried(3, false, "gives-up")]
#[case::each_write_once(2, false, "")]
#[case::one_was_accepted(3, true, "")]
fn forgotten_commands_still_show_a_retry(#[case] times: u8, #[case] is_accepted: bool, #[case] expected: &str) {
    let mut scene = Scene::after_start(to_stream);
    scene.record.events[0].times_written = 2;
    let event = scene.skip(Answer::Acknowledged);
    scene.record.events[event].times_written = times;
    scene.record.events[event].accepted = is_accepted.then(|| scene.now());
    assert_eq!(cause(&scene.recovered(to_stream), Loses), expected);
}

#[test]
fn an_event_that_is_given_again_has_causes_of_its_own() {
    let mut scene = started(to_stream);
    let event = scene.skip(Answer::Acknowledged);
    scene.record.events[event].is_given_again = true;
    send(&mut scene, event, "1 XADD events * text @ > -OOM");
    scene.write(5, to_stream);
    scene.record.events[5].is_given_again = true;
    send(&mut scene, 5, "1 XADD events * text @ > [+1-2]; 2 XADD events * text @ > +1-3");
    let symptoms = scene.recovered(to_stream).measurement.symptoms;
    let causes = Vec::from_iter(symptoms.iter().filter_map(|symptom| Some(symptom.cause?.id)));
    assert_eq!(causes, ["skips-second-try", "caller-resends"]);
}

#[test]
fn a_program_that_refuses_some_events_has_not_stopped_working() {
    let mut scene = started(to_stream);
    scene.fault();
    for _ in 0..3 {
        scene.milliseconds += 9000;
        scene.skip(Answer::Refused);
        scene.deliver(9, to_stream);
    }
    assert_eq!(cause(&scene.verdict(), Refuses), "");
}

#[test]
fn a_job_whose_id_was_refused_is_half_written() {
    let mut scene = started(layouts::RQ.both);
    let event = scene.skip(Answer::Acknowledged);
    scene.write(event, layouts::RQ.first);
    send(&mut scene, event, "1 HSET rq:job:1 description @ > :1; 1 RPUSH rq:queue:default 1 > -OOM");
    assert_eq!(cause(&scene.recovered(layouts::RQ.both), Loses), "half-written");
}

#[rstest]
#[case(Ending::Signalled, &["SIGTERM"], "no-flush-at-signal")]
#[case(Ending::Signalled, &["SIGTERM", "outage"], "stops-during-fault")]
#[case(Ending::Signalled, &["SIGKILL"], "buffers-in-memory")]
#[case(Ending::Stopped, &[], "no-flush-at-end")]
fn the_end_of_a_life_takes_only_its_last_events(
    #[case] ending: Ending,
    #[case] faults: &[&'static str],
    #[case] expected: &str,
    #[values(false, true)] stores_a_later_one: bool,
) {
    let mut scene = started(to_stream);
    let began = scene.now();
    scene.skip(Answer::Acknowledged);
    scene.deliver(usize::from(stores_a_later_one), to_stream);
    scene.restart(ending);
    let ended = scene.now();
    scene.faults.extend(faults.iter().map(|name| FaultSpan { began, ended, name }));
    let expected = if stores_a_later_one { "never-written" } else { expected };
    assert_eq!(cause(&scene.recovered(to_stream), Loses), expected);
}

#[rstest]
#[case(RedisLoss::Failover, true, "", Loses, "no-wait")]
#[case(RedisLoss::Failover, true, "1 WAIT 1 100 > :0", Loses, "ignores-wait")]
#[case(RedisLoss::Failover, false, "", LostByRedis, "not-replicated")]
#[case(RedisLoss::Eviction, true, "", LostByRedis, "evicted")]
fn why_redis_dropped_an_event(
    #[case] loss: RedisLoss,
    #[case] survives_failover: bool,
    #[case] commands: &str,
    #[case] kind: SymptomKind,
    #[case] expected: &str,
) {
    let mut scene = started(to_stream);
    scene.record.survives_failover = survives_failover;
    let event = scene.skip(Answer::Acknowledged);
    scene.record.events[event].dropped_by = Some(loss);
    send(&mut scene, event, commands);
    assert_eq!(cause(&scene.recovered(to_stream), kind), expected);
}

#[rstest]
#[case("", "never-selects")]
#[case("1 SELECT 3 > +OK", "no-select-again")]
#[case("1 SELECT 3 > +OK; 2 SELECT 3 > -BUSY", "ignores-select-error")]
#[case("2 SELECT 0 > +OK", "")]
fn why_an_event_is_in_another_database(#[case] commands: &str, #[case] expected: &str) {
    let mut scene = started(to_stream);
    scene.database = 0;
    scene.deliver(1, to_stream);
    scene.database = DATABASE;
    send(&mut scene, START_EVENTS, &format!("{commands}; 2 XADD events * text @ > +1-1"));
    assert_eq!(cause(&scene.recovered(to_stream), Misplaces), expected);
}

#[rstest]
#[case("cut", "", "no-new-connection")]
#[case("closed while idle", "1 PING > none", "no-new-connection")]
#[case("silence", "1 PING > none", "keeps-silent-connection")]
#[case("out of memory", "", "went-quiet")]
#[case("failover that keeps connections", "1 XADD events * a b > -READONLY", "stays-on-replica")]
#[case("cut", "2 XADD events * a b > -NOAUTH", "no-auth-again")]
#[case("scripts flushed", "1 EVALSHA abc 0 > -NOSCRIPT", "no-script-reload")]
#[case("slot migrates", "1 XADD events * a b > -MOVED 1 127.0.0.1:1", "ignores-redirection")]
#[case::it_has_moved_on("failover that keeps connections", "1 XADD events * a b > -READONLY; 2 PING > +PONG", "")]
#[case::it_keeps_coming_back(
    "failover",
    "2 SET a b > -READONLY; 3 SET a b > -READONLY; 4 SET a b > -READONLY; 5 PING > +PONG",
    "stays-on-replica"
)]
#[case::it_has_connected("cut", "2 PING > +PONG", "")]
#[case::it_has_reloaded("scripts flushed", "1 EVALSHA abc 0 > -NOSCRIPT; 1 SCRIPT LOAD x > +abc", "")]
fn why_a_program_does_not_recover(#[case] name: &'static str, #[case] commands: &str, #[case] expected: &str) {
    let mut scene = started(to_stream);
    fault(&mut scene, name);
    send(&mut scene, 0, commands);
    scene.end_wait();
    // What a later start sends says nothing about it.
    send(&mut scene, 0, "9 PING > +PONG");
    assert_eq!(cause(&scene.verdict(), DoesNotRecover), expected);
    scene.record.was_overloaded = true;
    assert_eq!(scene.verdict().measurement.symptoms, []);
}

#[test]
fn a_program_that_exits_at_each_start_does_not_recover() {
    let mut scene = started(to_stream);
    fault(&mut scene, "SIGKILL");
    for _ in 0..4 {
        scene.restart(Ending::Exited { is_success: false, how: "status 1".into() });
    }
    let symptoms = scene.verdict().measurement.symptoms;
    let seen = Vec::from_iter(symptoms.iter().map(|it| (it.kind, it.events, it.cause.map(|cause| cause.id))));
    assert_eq!(seen, [(DoesNotRecover, 0, Some("keeps-exiting")), (Exits, 4, None)]);
}

#[rstest]
#[case("1 XADD events * text @ > [+1-2]; 2 XADD events * text @ > +1-3", "resends-unanswered")]
#[case("1 XADD events * text @ > +1-2; 1 XADD events * text @ > +1-3", "resends-accepted")]
#[case::two_steps("1 SADD seen @ > :1; 1 XADD events * text @ > +1-3", "")]
fn why_an_event_is_repeated(#[case] commands: &str, #[case] expected: &str) {
    let mut scene = started(to_stream);
    scene.write(5, to_stream);
    send(&mut scene, 5, commands);
    assert_eq!(cause(&scene.recovered(to_stream), Repeats), expected);
}

#[rstest]
#[case("1 XADD events * text @ > -OOM; 1 XADD events * text @ > +1-3", "retries-late")]
#[case("1 XADD events * text @ > +1-3", "")]
fn why_an_event_is_late(#[case] commands: &str, #[case] expected: &str) {
    let mut scene = started(to_stream);
    let late = scene.skip(Answer::Acknowledged);
    scene.deliver(2, to_stream);
    scene.write(late, to_stream);
    send(&mut scene, late, commands);
    assert_eq!(cause(&scene.recovered(to_stream), Reorders), expected);
}

#[rstest]
#[case("1 XADD events * text @ > none", "forgets")]
#[case("", "")]
fn why_an_event_has_no_answer(#[case] commands: &str, #[case] expected: &str) {
    let mut scene = started(to_stream);
    let event = scene.give();
    send(&mut scene, event, commands);
    let verdict = scene.recovered(to_stream);
    assert_eq!(cause(&verdict, LeavesUnanswered), expected);
    assert_eq!(verdict.counts().pending, 1);
}

#[test]
fn an_event_that_is_refused_and_stored_counts_once() {
    let mut scene = started(to_stream);
    scene.skip(Answer::Refused);
    let stored = scene.skip(Answer::Refused);
    scene.write(stored, to_stream);
    let verdict = scene.recovered(to_stream);
    assert_eq!(cause(&verdict, Refuses), "");
    assert_eq!([verdict.counts().refused, verdict.counts().only_refused], [2, 1]);
}

#[test]
fn a_failure_turns_on_the_first_command_of_its_event() {
    let mut scene = started(to_stream);
    send(&mut scene, 0, "1 XADD events * text @ > -OOM");
    let event = scene.skip(Answer::Acknowledged);
    send(&mut scene, event, "1 XADD events * text @ > -OOM; 1 PING > +PONG");
    assert_eq!(scene.recovered(to_stream).measurement.turning_point, Some(scene.commands[2].arrived));
}
