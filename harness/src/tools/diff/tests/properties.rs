//! A correct sink is never called different, and a sink with one fault is never called the same.
//!
//! `SINKCHECK_DIFF_CASES` sets how many seeds each property runs.

use fastrand::Rng;
use serde_json::{Map, Value as Json};
use sinkcheck_reference::cdc::{Change, Entity, Settings, Value};

use super::sink::{Retries, Sink, delivered, settings};
use super::{Changes, Entry, Expected, Stream, diff, differences, examples, traffic};

pub(super) fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SINKCHECK_DIFF_CASES").map_or(500, |cases| cases.parse().unwrap())
}

/// In half of the cases, none.
pub(super) fn trimmed(length: usize, rng: &mut Rng) -> usize {
    if rng.bool() { rng.usize(..length) } else { 0 }
}

pub(super) fn any_retries(rng: &mut Rng) -> Retries {
    [Retries::Never, Retries::Plain, Retries::Wild][rng.usize(..3)]
}

#[test]
fn a_correct_sink_is_never_called_different() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let changes = traffic::any(rng);
        let given = settings(rng);
        let settings = Settings::from_json(&given).unwrap();
        let old_retries = any_retries(rng);
        let old = Sink::new(given.clone(), rng.u32(..)).write(&changes, &delivered(changes.len(), old_retries, rng));
        let old = Stream { entries: &old, trimmed: trimmed(old.len(), rng) };
        let new = Sink::new(given, rng.u32(..)).write(&changes, &delivered(changes.len(), any_retries(rng), rng));
        let new = Stream { entries: &new, trimmed: trimmed(new.len(), rng) };

        let found = diff(Expected::File(&changes), new, &settings);
        assert!(differences(&found) == [0; 4] && found.undecided == 0, "seed {seed}, file: {}", examples(&found));
        assert_eq!(found.same + found.not_verified, changes.len() as u64, "seed {seed}: each change is counted");
        assert!(found.not_verified <= new.trimmed as u64, "seed {seed}: only what was trimmed is not verified");

        let found = diff(Expected::Server(old), new, &settings);
        assert_eq!(differences(&found), [0; 4], "seed {seed}, servers: {}", examples(&found));
        // A stream that has each change once tells as much as a file.
        let is_whole = old_retries == Retries::Never && old.trimmed == 0;
        assert!(!is_whole || found.undecided == 0, "seed {seed}, servers: {}", examples(&found));
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Drop,
    Add,
    Change,
    Swap,
}

const FAULTS: [Fault; 4] = [Fault::Drop, Fault::Add, Fault::Change, Fault::Swap];

/// What the entries of every correct sink show of a change.
struct View(Sink);

impl View {
    fn new(given: Map<String, Json>) -> Self {
        // O-15 and O-20 leave parts out.
        Self(Sink::new(given, 1 << 15 | 1 << 20))
    }

    fn of(&self, (entity, change): &(Entity, Change)) -> Entry {
        self.0.entry(entity, change, 1)
    }

    /// Whether the two differ in an entity's changes, counted from the end as far as both go.
    fn differ_where_both_go(&self, one: &[(Entity, Change)], other: &[(Entity, Change)]) -> bool {
        one.iter().any(|(entity, _)| {
            let [one, other] = [one, other].map(|all| all.iter().rev().filter(|own| own.0 == *entity));
            one.zip(other).any(|(one, other)| self.of(one) != self.of(other))
        })
    }
}

/// Gives a column the value that another change has, or one that none has.
fn alter(changes: &Changes, at: usize, rng: &mut Rng) -> Option<(Entity, Change)> {
    let (entity, mut change) = changes[at].clone();
    let column = change.after.as_mut()?.last_mut()?;
    let mut all = changes.iter().filter(|own| own.0 == entity).filter_map(|own| own.1.after.as_ref()?.last());
    let known = all.find(|own| format!("{:?}", own.value) != format!("{:?}", column.value)).filter(|_| rng.bool());
    column.value = known.map_or(Value::String("damaged".into()), |own| own.value.clone());
    Some((entity, change))
}

/// The changes with one fault. None if the fault that was drawn is none.
fn damaged(changes: &Changes, fault: Fault, view: &View, rng: &mut Rng) -> Option<Changes> {
    let mut written = changes.clone();
    let at = rng.usize(..changes.len());
    match fault {
        Fault::Drop => drop(written.remove(at)),
        Fault::Change => written[at] = alter(changes, at, rng)?,
        Fault::Swap => {
            let others: Vec<_> = (at + 1..changes.len()).filter(|other| changes[*other].0 == changes[at].0).collect();
            let other = if rng.bool() { others.first() } else { rng.choice(&others) };
            written.swap(at, *other?);
        }
        Fault::Add => {
            let added = if rng.bool() { alter(changes, at, rng)? } else { changes[at].clone() };
            let place = rng.usize(..=changes.len());
            // A copy of the change before it, or of one that is still to come, is what DLV-5 calls a retry.
            let previous = changes[..place].iter().rfind(|own| own.0 == added.0);
            if previous.into_iter().chain(&changes[place..]).any(|own| view.of(own) == view.of(&added)) {
                return None;
            }
            written.insert(place, added);
        }
    }
    Some(written)
}

#[test]
fn a_sink_with_one_fault_and_no_retry_is_never_called_the_same() {
    let mut judged = [0; FAULTS.len()];
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let changes = traffic::any(rng);
        let given = settings(rng);
        let settings = Settings::from_json(&given).unwrap();
        let view = View::new(given.clone());
        let kind = rng.usize(..FAULTS.len());
        let Some(written) = (0..20).find_map(|_| damaged(&changes, FAULTS[kind], &view, rng)) else { continue };
        let new = Sink::new(given.clone(), rng.u32(..)).write(&written, &Vec::from_iter(0..written.len()));
        let new = Stream { entries: &new, trimmed: trimmed(new.len(), rng) };

        // The old sink retries where it likes. If it also trims, its retries end before its first entry: a later one
        // could make its stream the same, byte for byte, as that of a sink which lost a change.
        let first = trimmed(changes.len(), rng);
        let mut order = delivered(
            if first > 0 { first } else { changes.len() },
            [Retries::Never, Retries::Plain][rng.usize(..2)],
            rng,
        );
        let old_trimmed = if first > 0 { order.len() } else { 0 };
        order.extend(order.last().unwrap() + 1..changes.len());
        let old = Sink::new(given, rng.u32(..)).write(&changes, &order);
        let old = Stream { entries: &old, trimmed: old_trimmed };

        for (expected, first) in [(Expected::File(&changes), 0), (Expected::Server(old), first)] {
            // A fault that was trimmed away cannot be seen, except for a loss in the number of entries.
            let shows_in_number =
                first == 0 && (FAULTS[kind] == Fault::Drop || FAULTS[kind] == Fault::Add && new.trimmed == 0);
            if shows_in_number || view.differ_where_both_go(&changes[first..], &written[new.trimmed..]) {
                let found = diff(expected, new, &settings);
                let is_file = matches!(expected, Expected::File(_));
                let is_noticed = differences(&found) != [0; 4] || !is_file && found.undecided > 0;
                assert!(is_noticed, "seed {seed}: {:?}, against a file: {is_file}", FAULTS[kind]);
                judged[kind] += 1;
            }
        }
    }
    println!("comparisons for each of {FAULTS:?}: {judged:?}");
    assert!(!judged.contains(&0));
}

#[test]
fn one_fault_among_distinct_changes_is_named_in_spite_of_retries() {
    for seed in seeds().step_by(5) {
        let rng = &mut Rng::with_seed(seed);
        let mut changes = traffic::shop(seed, 30);
        changes.retain(|(_, change)| change.after.is_some());
        let given = settings(rng);
        let settings = Settings::from_json(&given).unwrap();
        let mut written = changes.clone();
        let at = rng.usize(..changes.len());
        let mut altered = changes[at].clone();
        altered.1.after.as_mut().unwrap().last_mut().unwrap().value = Value::String("damaged".into());
        let kind = rng.usize(..3);
        match FAULTS[kind] {
            Fault::Drop => drop(written.remove(at)),
            Fault::Add => written.insert(at, altered),
            _ => written[at] = altered,
        }
        let new = Sink::new(given, rng.u32(..)).write(&written, &delivered(written.len(), Retries::Plain, rng));
        let found = diff(Expected::File(&changes), Stream { entries: &new, trimmed: 0 }, &settings);
        assert_eq!(
            differences(&found),
            [0, 1, 2, 3].map(|own| u64::from(own == kind)),
            "seed {seed}: {}",
            examples(&found)
        );
    }
}
