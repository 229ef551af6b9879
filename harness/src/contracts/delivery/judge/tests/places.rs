//! Where an event must be: places, names, wholeness, and what cannot be read.

use rstest::rstest;

use super::layouts::{ALL, RQ};
use super::*;
use crate::blackbox::stored::KeyPattern;
use crate::tap::Command;

#[test]
fn an_event_that_only_its_first_write_stored_is_lost() {
    for layout in ALL {
        let mut scene = Scene::after_start(layout.both);
        scene.deliver(1, layout.first);
        let verdict = scene.recovered(layout.both);
        assert_eq!((result(&verdict.stored), verdict.counts().lost), ("STORE-4", 1), "{}", layout.name);
        assert!(message(&verdict.stored).contains("A copy is in"), "{}", layout.name);
    }
}

#[test]
fn repeats_are_judged_where_a_consumer_reads() {
    for layout in ALL {
        let mut scene = Scene::after_start(layout.both).promising(Promise::ExactlyOnce);
        scene.write(7, layout.first);
        assert_eq!(result(&scene.recovered(layout.both).promises), "holds", "{}", layout.name);
        // A sorted set cannot hold a member twice.
        if !["arq", "an index"].contains(&layout.name) {
            scene.write(7, layout.second);
            assert_eq!(result(&scene.verdict().promises), "ONCE-1", "{}", layout.name);
        }
    }
}

#[test]
fn an_id_without_its_body_is_lost() {
    let mut scene = Scene::after_start(RQ.both);
    scene.deliver(1, RQ.second);
    assert_eq!(scene.recovered(RQ.both).counts().lost, 1);
}

#[test]
fn a_body_that_lacks_a_field_is_not_whole() {
    let mut scene = Scene::after_start(RQ.both);
    let body = scene.keys.iter_mut().find(|((_, kind, _), _)| *kind == "hash").unwrap().1;
    body.pop();
    let verdict = scene.recovered(RQ.both);
    assert_eq!(result(&verdict.stored), "STORE-4");
    assert!(message(&verdict.stored).contains(r#"without the field "status""#), "{:?}", verdict.stored);
}

#[rstest]
#[case::as_with_no_fault(0, "holds")]
#[case::only_after_the_start(START_EVENTS, "STORE-4")]
fn a_key_that_is_about_to_expire_is_not_whole(#[case] first_expiring: usize, #[case] expected: &str) {
    let write: Write = |scene, number, token| scene.add("string", &format!("event:{number}"), token);
    let mut scene = Scene::after_start(write);
    scene.expiring = (first_expiring..=START_EVENTS).map(|number| format!("event:{number}")).collect();
    scene.start.snapshot = scene.snapshot();
    scene.deliver(1, write);
    assert_eq!(result(&scene.recovered(write).stored), expected);
}

#[rstest]
#[case(["audit", "events"])]
#[case(["events:1", "events:2"])]
fn each_of_two_streams_binds(#[case] names: [&str; 2]) {
    let mut scene = Scene::after_start(to_stream);
    let entries = std::mem::take(&mut scene.keys).into_values().next().unwrap();
    for name in names {
        scene.elements("stream", name).clone_from(&entries);
    }
    scene.start.snapshot = scene.snapshot();
    scene.elements("stream", names[1]).remove(10);
    let verdict = scene.verdict();
    assert_eq!((result(&verdict.stored), verdict.counts().lost), ("STORE-4", 1));
}

#[test]
fn a_stream_that_drops_some_events_from_the_start_binds() {
    let write: Write = |scene, number, token| {
        scene.add("set", "seen", token);
        if number % 10 != 4 {
            to_stream(scene, number, token);
        }
    };
    assert_eq!(Scene::after_start(write).verdict().counts().lost, 3);
}

#[test]
fn a_sample_and_a_gap_in_a_set_are_notes() {
    let write: Write = |scene, number, token| {
        to_stream(scene, number, token);
        if number % 2 == 0 {
            scene.add("list", "sample", token);
        }
        if number != START_EVENTS {
            scene.add("set", "seen", token);
        }
    };
    let verdict = Scene::after_start(write).recovered(write);
    assert_eq!(result(&verdict.stored), "holds");
    let [gap, sample] = &verdict.notes[..] else { panic!("{:?}", verdict.notes) };
    assert!(gap.contains(r#"the set "seen""#) && sample.contains(r#"the list "sample""#), "{gap} {sample}");
}

#[test]
fn a_list_of_failed_events_does_not_count() {
    let mut scene = Scene::after_start(to_stream);
    scene.deliver(1, |scene, _, token| scene.add_fields("stream", "events:dead", &["text", token]));
    let verdict = scene.recovered(to_stream);
    assert!(message(&verdict.stored).contains(r#"A copy is in the stream "events:dead""#), "{:?}", verdict.stored);
}

#[test]
fn with_no_queue_every_place_binds() {
    let write: Write = |scene, number, token| {
        scene.add("string", &format!("event:{number}"), token);
        if number != START_EVENTS {
            scene.add("channel", "news", token);
        }
    };
    assert_eq!(result(&Scene::after_start(write).recovered(write).stored), "STORE-4");
}

#[rstest]
#[case("{app}:seen[1]", "STORE-4")]
#[case("{app}:s*", "STORE-4")]
#[case("events", "holds")]
fn a_key_or_a_glob_names_the_place(#[case] glob: &str, #[case] expected: &str) {
    let write: Write = |scene, number, token| {
        to_stream(scene, number, token);
        if number != START_EVENTS {
            scene.add("set", "{app}:seen[1]", token);
        }
    };
    let mut scene = Scene::after_start(write);
    scene.start.named = vec![KeyPattern::new(glob)];
    assert_eq!(result(&scene.recovered(write).stored), expected);
}

#[rstest]
#[case::compressed(b"\x1f\x8b\x08\x00 some compressed bytes", "undecided")]
#[case::a_heartbeat(b"still alive, and no event here", "STORE-1")]
fn a_value_that_cannot_be_read_is_no_evidence(#[case] value: &[u8], #[case] expected: &str) {
    let write: Write = |scene, _, token| scene.add("list", "events", token);
    let mut scene = Scene::after_start(write);
    scene.skip(Answer::Acknowledged);
    scene.add("list", "events", value);
    assert_eq!(result(&scene.recovered(write).stored), expected);
}

#[rstest]
#[case(true, "undecided")]
#[case(false, "STORE-1")]
fn a_dump_may_hide_only_what_redis_accepted(#[case] is_accepted: bool, #[case] expected: &str) {
    let write: Write = |scene, _, token| scene.add("array", "events", token);
    let mut scene = Scene::after_start(write);
    let number = scene.skip(Answer::Acknowledged);
    if is_accepted {
        scene.write(number, |_, _, _| {});
    }
    assert_eq!(result(&scene.recovered(write).stored), expected);
}

#[rstest]
#[case::retention(1000, true, "holds")]
#[case::too_short(50, true, "STORE-1")]
#[case::not_by_trimming(1000, false, "STORE-1")]
fn only_a_long_cap_excuses_old_events(#[case] cap: usize, #[case] trims: bool, #[case] expected: &str) {
    let mut scene = Scene::after_start(to_stream);
    if trims {
        scene.trimming.observe(&Command::new(1, ["XTRIM", "events", "MAXLEN"].map(Into::into).into()));
    }
    scene.deliver(cap + 10, to_stream);
    scene.elements("stream", "events").drain(..START_EVENTS + 10);
    assert_eq!(result(&scene.verdict().stored), expected);
}

#[rstest]
#[case(true, "holds")]
#[case(false, "RECOVER-4")]
fn a_message_on_the_old_primary_counts_only_without_the_promise(#[case] counts: bool, #[case] expected: &str) {
    let write: Write = |scene, _, token| scene.add("channel", "events", token);
    let mut scene = Scene::after_start(write);
    scene.start.counts_old_primary = counts;
    scene.deliver(1, |scene, number, _| scene.on_old_primary.push(number as u32));
    let verdict = scene.recovered(write);
    assert_eq!((result(&verdict.stored), verdict.notes.len()), (expected, usize::from(counts)));
}

#[rstest]
#[case::a_repeated_pipeline("stream", &[0, 1, 2, 1, 2, 3], 0)]
#[case::one_late_event("stream", &[0, 2, 3, 4, 1, 5], 1)]
#[case::a_list_that_grows_at_its_head("list", &[5, 4, 3, 2, 1, 0], 0)]
#[case::a_swap_at_the_head("list", &[5, 4, 3, 1, 2, 0], 1)]
fn only_first_copies_have_an_order(#[case] kind: &'static str, #[case] events: &[usize], #[case] late: usize) {
    let mut scene = Scene::after_start(|_, _, _| {});
    for event in events {
        scene.add(kind, "events", scene.tokens.of(*event));
    }
    scene.start.snapshot = scene.snapshot();
    assert_eq!(scene.verdict().counts().reordered, Some(late));
}

#[test]
fn an_order_that_cannot_be_judged_leaves_the_other_rules_judged() {
    let write: Write = |scene, _, token| scene.add_fields("hash", "events", &[token, "1"]);
    let mut scene = Scene::after_start(write).promising(Promise::Order);
    let verdict = scene.recovered(write);
    assert_eq!((result(&verdict.promises), verdict.measurement.not_judged.len()), ("holds", 1));
    scene.terms.plan.given_promises.push(Promise::Order);
    assert_eq!(result(&scene.verdict().promises), "undecided");
}

#[rstest]
#[case::a_job("hash", "STORE-4")]
#[case::a_copy_of_the_token("string", "holds")]
fn a_body_binds_when_its_id_is_the_token(#[case] kind: &str, #[case] expected: &str) {
    let push: Write = |scene, _, token| scene.add("list", "queue", token);
    let write: Write = if kind == "hash" {
        |scene, _, token| {
            scene.add_fields("hash", &format!("job:{token}"), &["data", token]);
            scene.add("list", "queue", token);
        }
    } else {
        |scene, _, token| {
            scene.add("string", &format!("cache:{token}"), token);
            scene.add("list", "queue", token);
        }
    };
    let mut scene = Scene::after_start(write);
    scene.deliver(1, push);
    assert_eq!(result(&scene.recovered(write).stored), expected);
}

#[test]
fn a_queue_that_cannot_be_read_is_not_judged_by_the_set_beside_it() {
    let write: Write = |scene, _, token| {
        scene.add("set", "seen", token);
        scene.add("list", "queue", *b"\x78\x9c some compressed bytes");
    };
    let not_judged = Scene::after_start(write).recovered(write).measurement.not_judged;
    assert!(matches!(&not_judged[..], [cause] if cause.contains(r#"the list "queue""#)), "{not_judged:?}");
}

#[test]
fn a_frame_that_shows_only_its_first_event_is_no_evidence() {
    let write: Write = |scene, number, token| {
        if number % 5 == 0 {
            scene.add("list", "events", [b"\x04\x22\x4d\x18", token.as_bytes()].concat());
        }
    };
    let verdict = Scene::after_start(write).recovered(write);
    assert_eq!([result(&verdict.stored), result(&verdict.recovers)], ["undecided"; 2]);
}

#[test]
fn repeats_in_the_start_are_not_the_norm() {
    let write: Write = |scene, number, token| {
        for copy in 0..if number % 10 == 0 { 2 } else { 1 } {
            scene.add("string", &format!("event:{number}-{copy}"), token);
        }
    };
    assert_eq!(Scene::after_start(write).verdict().counts().repeated, 3);
}
