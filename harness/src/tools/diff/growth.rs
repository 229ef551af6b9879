//! Streams that are still written to. All that a side held when `diff` began must be on the other side, and what came
//! later need not be.

use super::lane::Sequence;
use super::side::Side;
use super::track::{Level, Track};

/// How many entries each side has up to a change that both have reached.
#[derive(Clone, Copy)]
struct End {
    expected: usize,
    actual: usize,
}

fn on_time(side: &Side, sequence: &Sequence) -> usize {
    sequence.spots.partition_point(|spot| *spot < side.late_from)
}

pub(super) fn has_late_entries(track: &Track<'_>) -> bool {
    on_time(track.context.expected, &track.expected) < track.expected.len()
        || on_time(track.context.actual, &track.actual) < track.actual.len()
}

/// Ends both sides of a track at the same change, if there is one up to which they follow the rule.
pub(super) fn cut(track: &mut Track<'_>) {
    if !has_late_entries(track) {
        return;
    }
    let first = End {
        expected: on_time(track.context.expected, &track.expected),
        actual: on_time(track.context.actual, &track.actual),
    };
    let mut ends = vec![first];
    for expected in [first.expected, track.expected.len()].into_iter().filter(|length| *length > 0) {
        let mut lengths = (first.actual.max(1)..=track.actual.len()).rev();
        let actual = lengths.find(|actual| track.compare(expected - 1, actual - 1).is_same());
        ends.extend(actual.map(|actual| End { expected, actual }));
    }
    for actual in [first.actual, track.actual.len()].into_iter().filter(|length| *length > 0) {
        let mut lengths = first.expected.max(1)..=track.expected.len();
        let expected = lengths.find(|expected| track.compare(expected - 1, actual - 1).is_same());
        ends.extend(expected.map(|expected| End { expected, actual }));
    }
    let fitting = ends.into_iter().filter_map(|end| {
        let fit = track.fit(end.expected, &track.actual.hashes[..end.actual], Level::Decoded).ok()?.fit;
        Some((fit.expected_left + fit.actual_left_distinct, end))
    });
    if let Some((_, end)) = fitting.min_by_key(|(left_over, _)| *left_over) {
        track.expected.truncate(end.expected);
        track.actual.truncate(end.actual);
    }
}
