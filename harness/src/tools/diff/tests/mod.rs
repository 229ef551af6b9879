//! The comparison with no server: its two properties on seeded traffic, and small cases that show each verdict.

mod events;
mod properties;
mod sequences;
mod sink;
mod traffic;

use std::sync::Arc;

use sinkcheck_reference::cdc::{Change, Entity, Settings};

use super::debezium::{self, Events};
use super::record::Place;
use super::results::example_lines;
use super::side::{Options, Side, Trimmed};
use super::transcriber::{Captured, Transcriber};
use super::{judge_all, server};
use crate::report::StreamComparison;
use crate::tools::input::{Gaps, Keys, Origin};
use crate::tools::streams::Id;

type Changes = Vec<(Entity, Change)>;
type Entry = Vec<(String, String)>;

/// All that a sink wrote, of which the first entries were trimmed away.
#[derive(Clone, Copy)]
struct Stream<'a> {
    entries: &'a [Entry],
    trimmed: usize,
}

#[derive(Clone, Copy)]
enum Expected<'a> {
    File(&'a Changes),
    Server(Stream<'a>),
}

/// The settings must put every entity into the stream `all`.
fn diff(expected: Expected<'_>, actual: Stream<'_>, settings: &Settings) -> StreamComparison {
    let options = Arc::new(Options { settings: Some(settings.clone()), ..Options::default() });
    let expected = match expected {
        Expected::File(changes) => file_side(changes, settings, options.clone()),
        Expected::Server(stream) => server_side(stream, options.clone()),
    };
    let results = judge_all(expected, server_side(actual, options)).unwrap();
    results.comparisons.into_iter().next().expect("the stream can be compared")
}

fn file_side(changes: &Changes, settings: &Settings, options: Arc<Options>) -> Side {
    let mut side = Side::new(options, true);
    let mut transcriber = Transcriber::new(settings);
    for (number, (entity, change)) in (1..).zip(changes) {
        let gaps = &Gaps::default();
        let place = Place::Change(number);
        let captured = Captured { entity, change, gaps, origin: Origin::default(), place, has_wrong_key: false };
        transcriber.add(&mut side, None, captured).unwrap();
    }
    side
}

fn server_side(stream: Stream<'_>, options: Arc<Options>) -> Side {
    let mut side = Side::new(options, false);
    let settings = debezium::settings(None);
    let mut events = Events::new(&settings, Keys::default());
    side.held(b"all").exists = true;
    side.held(b"all").trimmed = Trimmed { at_most: stream.trimmed as u64, is_guessed: false };
    for (ms, entry) in (1..).zip(stream.entries).skip(stream.trimmed) {
        let fields: Vec<_> = entry.iter().map(|(name, value)| (name.as_bytes(), value.as_bytes())).collect();
        server::add(&mut side, &mut events, b"all", Id { ms, sequence: 0 }, &fields, Default::default());
    }
    side
}

/// Missing, extra, changed and out of order.
fn differences(found: &StreamComparison) -> [u64; 4] {
    [found.missing, found.extra, found.changed, found.out_of_order]
}

fn examples(found: &StreamComparison) -> String {
    let all = found.examples.iter();
    all.map(|example| format!("\n{}: {}", example.kind, example_lines(example).join("; "))).collect()
}
