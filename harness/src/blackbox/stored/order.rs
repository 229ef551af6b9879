//! Which events of a stream, a list or a channel are out of order.

use super::snapshot::{Key, Sighting};

/// Whether it is a list whose newer events are nearer to its head.
pub(super) fn grows_at_head(key: &Key) -> bool {
    let half = key.sightings.len() / 2;
    let front = &key.sightings[..half];
    let back = &key.sightings[key.sightings.len() - half..];
    key.kind == "list" && key.elements > 1 && sum_of_events(front) > sum_of_events(back)
}

fn sum_of_events(sightings: &[Sighting]) -> u64 {
    sightings.iter().map(|sighting| u64::from(sighting.event)).sum()
}

/// The fewest first copies that would have to move to put the key in order. `is_first_copy` is asked about each event,
/// oldest first.
pub(super) fn out_of_order(key: &Key, mut is_first_copy: impl FnMut(usize) -> bool) -> Vec<usize> {
    let elements = key.sightings.chunk_by(|one, next| one.position == next.position);
    let mut events: Vec<u32> = if grows_at_head(key) {
        elements.rev().flatten().map(|sighting| sighting.event).collect()
    } else {
        elements.flatten().map(|sighting| sighting.event).collect()
    };
    events.retain(|event| is_first_copy(*event as usize));
    if events.is_sorted() { Vec::new() } else { outside_longest_increasing_subsequence(&events) }
}

fn outside_longest_increasing_subsequence(numbers: &[u32]) -> Vec<usize> {
    let mut ends: Vec<u32> = Vec::new();
    let mut lengths = Vec::with_capacity(numbers.len());
    for number in numbers {
        let length = ends.partition_point(|end| end < number);
        if length == ends.len() {
            ends.push(*number);
        } else {
            ends[length] = *number;
        }
        lengths.push(length as u32 + 1);
    }
    let mut wanted = ends.len() as u32;
    let mut outside = Vec::new();
    for (number, length) in numbers.iter().zip(lengths).rev() {
        if length == wanted {
            wanted -= 1;
        } else {
            outside.push(*number as usize);
        }
    }
    outside
}
