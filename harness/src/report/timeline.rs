//! The timeline of one scenario on the HTML page: a mark for each event, and a band for each fault. Positions are
//! percentages of the scenario's length.

use std::time::Duration;

use minijinja::{Value, context};

use crate::model::measurement::{EventFate, Timeline};

/// In seconds. See [`spread`].
const WIDEST_BURST: f64 = 0.1;

struct Mark {
    fate: EventFate,
    seconds: f64,
}

pub(super) fn draw(timeline: &Timeline) -> Value {
    let last_event = timeline.marks.last().map(|(sent, _)| *sent);
    let last_fault = timeline.faults.iter().map(|(_, end, _)| *end).max();
    let length = last_event.max(last_fault).unwrap_or_default().as_secs_f64() + WIDEST_BURST;

    let mut marks = spread(&timeline.marks);
    // The more important marks are drawn last, on top.
    marks.sort_by_key(|mark| mark.fate);
    let mut groups = Vec::new();
    for same in marks.chunk_by(|one, next| one.fate == next.fate) {
        let path = String::from_iter(same.iter().map(|mark| format!("M{} 0v1", percent(mark.seconds, length))));
        groups.push(context!(fate => same[0].fate.name(), path));
    }
    let mut bands = Vec::new();
    for (start, end, name) in &timeline.faults {
        let width = percent(end.saturating_sub(*start).as_secs_f64(), length);
        bands.push(context!(name => *name, start => percent(start.as_secs_f64(), length), width));
    }
    context!(groups => Value::from_iter(groups), bands => Value::from_iter(bands), seconds => format!("{length:.1}"))
}

/// Events that were sent together are spread over the time until the next ones, so that each has a mark of its own.
fn spread(events: &[(Duration, EventFate)]) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut bursts = events.chunk_by(|(sent, _), (next_sent, _)| sent == next_sent).peekable();
    while let Some(burst) = bursts.next() {
        let start = burst[0].0.as_secs_f64();
        let span = match bursts.peek() {
            Some(next) => WIDEST_BURST.min(next[0].0.as_secs_f64() - start),
            None => WIDEST_BURST,
        };
        for (position, (_, fate)) in burst.iter().enumerate() {
            marks.push(Mark { fate: *fate, seconds: start + span * position as f64 / burst.len() as f64 });
        }
    }
    marks
}

fn percent(seconds: f64, length: f64) -> String {
    format!("{:.2}", 100.0 * seconds / length)
}
