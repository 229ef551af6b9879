//! Each rule, kept and broken.

use rstest::rstest;

use super::*;
use crate::system::processes::Signal;

fn exited(is_success: bool) -> Ending {
    Ending::Exited { is_success, how: "exit status".into() }
}

#[rstest]
#[case(Answer::Acknowledged, None, "STORE-1")]
#[case(Answer::Acknowledged, Some(Signal::Terminate), "STOP-1")]
#[case(Answer::Acknowledged, Some(Signal::Kill), "does not bind")]
#[case(Answer::Refused, None, "holds")]
#[case(Answer::Refused, Some(Signal::Terminate), "holds")]
fn only_an_owed_event_can_be_lost(#[case] answer: Answer, #[case] signal: Option<Signal>, #[case] expected: &str) {
    let mut scene = Scene::after_start(to_stream);
    scene.terms.plan.signal = signal;
    scene.skip(answer);
    let verdict = scene.recovered(to_stream);
    assert_eq!(result(&verdict.stored), expected);
    assert_eq!(verdict.counts().lost, usize::from(answer == Answer::Acknowledged));
}

#[test]
fn a_loss_to_sigkill_breaks_the_promise() {
    let mut scene = Scene::after_start(to_stream).promising(Promise::SurvivesKill);
    scene.terms.plan.signal = Some(Signal::Kill);
    scene.skip(Answer::Acknowledged);
    scene.restart(Ending::Signalled);
    assert_eq!(result(&scene.recovered(to_stream).stored), "STOP-2");
}

#[test]
fn an_event_in_another_database_is_misplaced() {
    let mut scene = Scene::after_start(to_stream);
    scene.database = 0;
    let verdict = scene.recovered(to_stream);
    assert_eq!((result(&verdict.stored), result(&verdict.recovers)), ("STORE-2", "holds"));
    assert!(message(&verdict.stored).contains(r#"the stream "events" of database 0"#));
}

#[rstest]
#[case::all_is_well(|_: &mut Scene| {}, "holds")]
#[case::refused(|scene: &mut Scene| { scene.skip(Answer::Refused); }, "STORE-3")]
#[case::lost(|scene: &mut Scene| { scene.skip(Answer::Acknowledged); }, "STORE-3")]
#[case::repeated(|scene: &mut Scene| scene.write(5, to_stream), "STORE-3")]
fn with_no_fault_each_event_is_stored_once(#[case] mishap: fn(&mut Scene), #[case] expected: &str) {
    let mut scene = Scene::after_start(to_stream);
    mishap(&mut scene);
    scene.deliver(20, to_stream);
    assert_eq!(result(&scene.verdict().exactly_once), expected);
}

#[rstest]
#[case(None, 19, "RECOVER-1")]
#[case(None, 20, "holds")]
#[case(Some(Promise::DetectsSilence), 19, "RECOVER-3")]
#[case(Some(Promise::FollowsFailover), 19, "RECOVER-4")]
#[case(Some(Promise::FollowsFailover), 20, "holds")]
fn a_recovery_is_twenty_in_a_row(#[case] promise: Option<Promise>, #[case] in_a_row: usize, #[case] expected: &str) {
    let mut scene = Scene::after_start(to_stream);
    scene.terms.plan.recovery_needs.extend(promise);
    scene.terms.promises.extend(promise);
    scene.fault();
    for _ in 0..3 {
        scene.skip(Answer::Refused);
        scene.deliver(in_a_row, to_stream);
    }
    assert_eq!(result(&scene.verdict().recovers), expected);
}

#[test]
fn events_that_are_stored_and_refused_are_no_recovery() {
    let mut scene = Scene::after_start(to_stream);
    scene.fault();
    for _ in 0..50 {
        let number = scene.skip(Answer::Refused);
        scene.write(number, to_stream);
    }
    let verdict = scene.verdict();
    assert_eq!(result(&verdict.recovers), "RECOVER-1");
    assert!(message(&verdict.recovers).contains("acknowledged none of them"));
}

#[test]
fn what_a_second_life_stores_is_no_recovery_but_shows_a_loss() {
    let mut scene = Scene::after_start(to_stream);
    scene.terms.plan.recovery_needs.push(Promise::FollowsFailover);
    scene.fault();
    scene.skip(Answer::Acknowledged);
    scene.end_wait();
    scene.restart(Ending::Stopped);
    scene.deliver(20, to_stream);
    let verdict = scene.verdict();
    assert_eq!((result(&verdict.recovers), result(&verdict.stored)), ("does not bind", "STORE-1"));
    assert_eq!(verdict.counts().pending, 0);
    scene.terms.promises.insert(Promise::FollowsFailover);
    assert_eq!(result(&scene.verdict().recovers), "RECOVER-4");
}

#[rstest]
#[case(false, "RECOVER-2")]
#[case(true, "holds")]
fn an_earlier_event_needs_an_answer_or_an_exit(#[case] exits: bool, #[case] expected: &str) {
    let mut scene = Scene::after_start(to_stream);
    scene.give();
    if exits {
        scene.restart(exited(false));
    }
    assert_eq!(result(&scene.recovered(to_stream).recovers), expected);
}

#[rstest]
#[case::with_success(exited(true), 2)]
#[case::at_a_signal(Ending::Signalled, 2)]
#[case::with_a_failure(exited(false), 1)]
fn an_exit_without_answers_refuses_at_most_the_last_events(#[case] ending: Ending, #[case] lost: usize) {
    let mut scene = Scene::started(false, to_stream);
    scene.give();
    scene.deliver(1, to_stream);
    scene.give();
    scene.restart(ending);
    let events = scene.recovered(to_stream).counts();
    assert_eq!((events.lost, events.refused), (lost, 2 - lost));
}

#[test]
fn an_event_that_was_seen_stays_owed_after_an_exit() {
    let mut scene = Scene::started(false, to_stream);
    scene.restart(exited(false));
    scene.keys.clear();
    let verdict = scene.recovered(to_stream);
    assert_eq!((result(&verdict.stored), verdict.counts().lost), ("STORE-1", START_EVENTS));
}

#[rstest]
#[case::killed(Ending::Killed, 20, "had to be killed")]
#[case::nothing_later(Ending::Stopped, 0, "stored nothing when it was started again")]
fn a_loss_that_is_not_proved_is_undecided(#[case] ending: Ending, #[case] later: usize, #[case] cause: &str) {
    let mut scene = Scene::after_start(to_stream);
    scene.skip(Answer::Acknowledged);
    scene.restart(ending);
    scene.deliver(later, to_stream);
    let verdict = scene.verdict();
    assert_eq!((result(&verdict.stored), verdict.counts().lost), ("undecided", 0));
    assert!(message(&verdict.stored).contains(cause));
}

fn store_late(scene: &mut Scene) {
    let late = scene.skip(Answer::Acknowledged);
    scene.deliver(2, to_stream);
    scene.write(late, to_stream);
}

#[rstest]
#[case(Promise::Order, store_late, "ORDER-1")]
#[case(Promise::Retries, |scene: &mut Scene| { scene.skip(Answer::Refused); }, "RETRY-1")]
#[case(Promise::ExactlyOnce, |scene: &mut Scene| scene.write(5, to_stream), "ONCE-1")]
fn a_promise_binds_only_who_makes_it(#[case] promise: Promise, #[case] mishap: fn(&mut Scene), #[case] rule: &str) {
    let mut scene = Scene::after_start(to_stream);
    mishap(&mut scene);
    scene.terms.promises = [Promise::Order, Promise::Retries, Promise::ExactlyOnce].into();
    assert_eq!(result(&scene.recovered(to_stream).promises), rule);
    scene.terms.promises.remove(&promise);
    assert_eq!(result(&scene.verdict().promises), "holds");
}

#[test]
fn an_event_that_is_given_again_may_be_late_and_stored_twice() {
    let mut scene = Scene::after_start(to_stream).promising(Promise::Order).promising(Promise::ExactlyOnce);
    store_late(&mut scene);
    scene.write(START_EVENTS, to_stream);
    scene.record.events[START_EVENTS].is_given_again = true;
    scene.record.events[START_EVENTS].has_order = false;
    assert_eq!(result(&scene.recovered(to_stream).promises), "holds");
}

#[test]
fn the_time_to_start_is_told_apart() {
    let mut scene = Scene::after_start(to_stream);
    let from = scene.now();
    scene.restart(Ending::Signalled);
    scene.milliseconds += 35_000;
    scene.record.lives[1].ready = Some(scene.now());
    scene.milliseconds += 4000;
    let to = scene.now();
    assert_eq!(scene.record.time_starting(from, to).as_secs(), 35);
}

#[test]
fn the_event_that_meets_a_dead_connection_needs_an_answer() {
    let mut scene = Scene::after_start(to_stream);
    scene.fault();
    scene.give();
    scene.deliver(20, to_stream);
    assert_eq!(result(&scene.verdict().recovers), "RECOVER-2");
}

#[test]
fn a_refusal_in_a_rush_is_backpressure() {
    let mut scene = Scene::after_start(to_stream).promising(Promise::Retries);
    let refused = scene.skip(Answer::Refused);
    scene.record.rushes.push(refused..refused + 1);
    scene.deliver(20, to_stream);
    let verdict = scene.verdict();
    assert_eq!([result(&verdict.exactly_once), result(&verdict.promises)], ["holds"; 2]);
}

#[test]
fn on_an_overloaded_machine_a_timeout_proves_nothing_and_a_loss_still_does() {
    let mut stalled = Scene::after_start(to_stream);
    stalled.fault();
    assert_eq!(result(&stalled.verdict().recovers), "RECOVER-1");
    stalled.record.was_overloaded = true;
    assert_eq!(result(&stalled.verdict().recovers), "undecided");

    let mut lossy = Scene::after_start(to_stream);
    lossy.record.was_overloaded = true;
    lossy.deliver(1, |_, _, _| {});
    assert_eq!(result(&lossy.recovered(to_stream).stored), "STORE-1");
}
