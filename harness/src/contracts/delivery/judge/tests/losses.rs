//! What Redis itself loses is the program's failure only after a failover, and only under its promise.

use rstest::rstest;

use super::*;
use crate::blackbox::history::RedisLoss;

/// Redis drops the last two events of the start.
fn after_loss(loss: RedisLoss, survives_failover: bool) -> Scene {
    let mut scene = Scene::after_start(to_stream);
    scene.record.survives_failover = survives_failover;
    for entries in scene.keys.values_mut() {
        entries.truncate(START_EVENTS - 2);
    }
    for event in &mut scene.record.events[START_EVENTS - 2..] {
        event.dropped_by = Some(loss);
    }
    scene
}

#[rstest]
#[case::failover(RedisLoss::Failover, false, "holds", [0, 2])]
#[case::failover_under_the_promise(RedisLoss::Failover, true, "STORE-5", [2, 0])]
#[case::eviction_under_the_promise(RedisLoss::Eviction, true, "holds", [0, 2])]
fn a_dropped_event_is_lost_by_redis_or_by_the_program(
    #[case] loss: RedisLoss,
    #[case] survives_failover: bool,
    #[case] expected: &str,
    #[case] counts: [usize; 2],
) {
    let verdict = after_loss(loss, survives_failover).recovered(to_stream);
    assert_eq!(result(&verdict.stored), expected);
    assert_eq!([verdict.counts().lost, verdict.counts().lost_by_redis], counts);
}

#[test]
fn a_loss_of_redis_does_not_hide_one_of_the_program() {
    let mut scene = after_loss(RedisLoss::Failover, false);
    scene.deliver(1, |_, _, _| {});
    let verdict = scene.recovered(to_stream);
    assert_eq!(result(&verdict.stored), "STORE-1");
    assert_eq!([verdict.counts().lost, verdict.counts().lost_by_redis], [1, 2]);
}

#[test]
fn a_dropped_event_that_is_written_again_is_stored() {
    let mut scene = after_loss(RedisLoss::Failover, true);
    for number in START_EVENTS - 2..START_EVENTS {
        let token = scene.tokens.of(number);
        to_stream(&mut scene, number, &token);
    }
    let verdict = scene.recovered(to_stream);
    assert_eq!(result(&verdict.stored), "holds");
    assert_eq!(verdict.counts().lost_by_redis, 0);
}
