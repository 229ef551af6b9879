//! Properties of the comparison, on seeded changes: it never accuses a correct sink, and it finds any one fault.

use std::sync::Arc;

use fastrand::Rng;
use serde_json::json;
use sinkcheck_reference::cdc::{Change, Column, ColumnType, Entity, KeyMapping, Op, Settings, Value, encode};

use super::align::{ACTUAL, Alignment, EXPECTED};
use super::ledger::Ledger;
use super::record::{Place, Record, Recorder};
use super::source::Transcriber;
use crate::tools::generate::Workload;
use crate::tools::streams::Id;

type Changes = Vec<(Entity, Change)>;
type Entry = Vec<(String, String)>;

/// More cases are run with `SINKCHECK_DIFF_CASES=300`. Past that, they meet the limits in `docs/diff.md`.
fn seeds() -> impl Iterator<Item = (u64, Rng)> {
    let cases = std::env::var("SINKCHECK_DIFF_CASES").map_or(40, |cases| cases.parse().unwrap());
    (0..cases).map(|seed| (seed, Rng::with_seed(seed)))
}

/// The shop of `generate`: every type, transactions and a snapshot.
fn shop(seed: u64, count: u64) -> Changes {
    let (mut workload, mut all) = (Workload::new(seed, count), Vec::new());
    while let Some((entity, changes)) = workload.next_write() {
        all.extend(changes.into_iter().map(|change| (entity.clone(), change)));
    }
    all
}

/// Few rows, few values and no transactions, so that equal changes are common. One table has no key, one a mapping.
fn toggles(rng: &mut Rng, count: usize) -> Changes {
    let mut tables =
        [Entity::new("keyed", ["id", "on"]), Entity::new("keyless", [""; 0]), Entity::new("mapped", ["id"])];
    let mut mapping = KeyMapping::default();
    (mapping.prefix, mapping.suffix, mapping.separator) = (Some("P".into()), Some("S".into()), Some("-".into()));
    tables[2].key_mapping = Some(mapping);
    let row = |rng: &mut Rng| {
        let value = [Value::Double(1e7), Value::Null(ColumnType::Double)][rng.usize(..2)].clone();
        let columns = [("id", Value::Int(rng.i32(0..2))), ("on", Value::Boolean(true)), ("v", value)];
        Some(Vec::from(columns.map(|(name, value)| Column::new(name, value))))
    };
    let change = |rng: &mut Rng| match rng.u8(..12) {
        0 => Change::new(Op::Truncate, None, None),
        1..3 => Change::new(Op::Delete, row(rng), None),
        3..6 => Change::new(Op::Insert, None, row(rng)),
        _ => Change::new(Op::Update, row(rng), row(rng)),
    };
    let mut table = 0;
    let changes = (0..count).map(|_| {
        table = if rng.u8(..6) == 0 { rng.usize(..3) } else { table };
        (tables[table].clone(), change(rng))
    });
    changes.collect()
}

fn settings(rng: &mut Rng) -> serde_json::Map<String, serde_json::Value> {
    let settings = json!({
        "streamKeyTemplate": "all",
        "payloadLayout": (["FLAT", "JSON"][rng.usize(..2)]),
        "metadataFieldPrefix": (["_", "cdc."][rng.usize(..2)]),
        "nullValueMode": (["OMIT_AND_LIST", "SENTINEL"][rng.usize(..2)]),
        "binaryEncoding": (["HEX", "BASE64"][rng.usize(..2)]),
        "includeBeforeImage": rng.bool(),
    });
    settings.as_object().unwrap().clone()
}

/// A correct sink, which takes the other reading of each open point whose number is a set bit of `readings`.
struct Sink {
    settings: Settings,
    readings: u32,
}

impl Sink {
    fn new(mut settings: serde_json::Map<String, serde_json::Value>, readings: u32) -> Self {
        settings.extend((readings & 1 << 1 != 0).then(|| ("nullSentinel".into(), "NULL".into())));
        Self { settings: Settings::from_json(&settings).unwrap(), readings }
    }

    fn reads(&self, point: u32) -> bool {
        self.readings & 1 << point != 0
    }

    /// A number is put between `@@`, which `entry` removes together with its quotes.
    fn respell(&self, value: &mut Value) {
        match value {
            Value::Double(number) if number.is_finite() && self.reads(2) => {
                *value = Value::Other(format!("@@{number:e}@@"))
            }
            Value::Float(number) if number.is_finite() && self.reads(2) => {
                *value = Value::Other(format!("@@{:e}@@", f64::from(*number)));
            }
            Value::LocalTime(time) if self.reads(3) => *value = Value::Other(format!("{time:.9}")),
            Value::LocalDateTime(time) if self.reads(3) => *value = Value::Other(format!("{time:.9}")),
            Value::Array(elements) => elements.iter_mut().for_each(|element| self.respell(element)),
            Value::Map(members) => {
                members.iter_mut().for_each(|member| self.respell(&mut member.value));
                let turn = usize::from(self.reads(4) && !members.is_empty());
                members.rotate_left(turn);
            }
            _ => {}
        }
    }

    fn entry(&self, entity: &Entity, change: &Change, now_ms: u64) -> Entry {
        let mut change = change.clone();
        let columns = change.before.iter_mut().chain(&mut change.after).flatten();
        columns.for_each(|column| self.respell(&mut column.value));
        change.snapshot_transaction.iter_mut().for_each(|own| own.ts_ms = own.ts_ms.filter(|_| !self.reads(15)));
        if change.op == Op::Delete {
            change.transaction.take_if(|_| self.reads(20));
            change.before.iter_mut().filter(|_| self.reads(25)).for_each(|row| row.reverse());
        }
        let keys = |row: &Option<Vec<Column>>| {
            let Some(Value::Int(id)) = row.as_ref()?.first().map(|column| &column.value) else { return None };
            (change.op == Op::Update && entity.table == "mapped").then(|| format!(r#"{{"id":{id}}}"#))
        };
        let old_keys = keys(&change.after).zip(keys(&change.before)).filter(|_| self.reads(11));
        let entry = encode(&self.settings, entity, &change, now_ms).unwrap().unwrap();
        let fields = entry.fields().map(|(name, value)| {
            let mut value = value.replace("\"@@", "").replace("@@\"", "").replace("@@", "");
            if let Some((new, old)) = &old_keys {
                value = value.replacen(new, old, 1);
            }
            for (point, reference, other) in
                [(5, r#""keys":null"#, r#""keys":{}"#), (8, "-S", "S"), (4, r#"{"op":"#, r#" { "op" : "#)]
            {
                if self.reads(point) && (point != 8 || entity.table == "mapped") {
                    value = value.replacen(reference, other, 1);
                }
            }
            (name.to_owned(), value)
        });
        fields.collect()
    }

    fn write(&self, changes: &Changes, order: &[usize]) -> Vec<Entry> {
        (1..).zip(order).map(|(now_ms, index)| self.entry(&changes[*index].0, &changes[*index].1, now_ms)).collect()
    }
}

/// The order in which the changes reach a stream under DLV-5. With `is_wild`, a write's one fault may also be a batch
/// that fails in part, or a connection that timed out and is still read while the retry is.
fn delivered(changes: &Changes, rng: &mut Rng, is_wild: bool) -> Vec<usize> {
    let (mut order, mut start) = (Vec::new(), 0);
    for write in
        changes.chunk_by(|one, other| one.0 == other.0 && one.1.op != Op::Truncate && other.1.op != Op::Truncate)
    {
        let (mut next, end, written) = (start, start + write.len(), order.len());
        while rng.u8(..5) == 0 {
            let cut = rng.usize(next..=end);
            let again = rng.usize(start..=cut);
            match rng.u8(..3) {
                0 if is_wild && order.len() == written => {
                    order.extend((next..end).filter(|index| *index < cut || *index > cut && rng.bool()));
                    next = again;
                    break;
                }
                1 if is_wild && order.len() == written => {
                    order.extend(next..cut);
                    let mut connections = [cut..end, again..end];
                    while connections.iter().any(|rest| !rest.is_empty()) {
                        order.extend(connections[rng.usize(..2)].next());
                    }
                    next = end;
                    break;
                }
                _ => order.extend(next..cut),
            }
            next = again;
        }
        order.extend(next..end);
        start = end;
    }
    order
}

fn records(entries: &[Entry], settings: Option<&Settings>) -> Vec<Record> {
    let mut recorder = Recorder::new(settings);
    let records = (1..).zip(entries).map(|(ms, entry)| {
        let fields: Vec<_> = entry.iter().map(|(name, value)| (name.as_bytes(), value.as_bytes())).collect();
        recorder.record(&fields, Place::Entry(Id { ms, sequence: 0 }))
    });
    records.collect()
}

/// The expected side, and how many entries were trimmed from it.
enum Expected<'a> {
    File(&'a Changes),
    Stream(&'a [Entry], usize),
}

/// Feeds the records as `Comparison` does.
fn diff(expected: Expected<'_>, actual: &[Entry], trimmed: usize, settings: &Settings) -> Ledger {
    let (is_file, expected, cut) = match expected {
        Expected::Stream(entries, cut) => (false, records(&entries[cut..], Some(settings)), cut),
        Expected::File(changes) => {
            let mut transcriber = Transcriber::new(settings);
            let record = |(entity, change): &_| transcriber.record(entity, change, &Default::default()).unwrap();
            (true, changes.iter().filter_map(record).collect(), 0)
        }
    };
    let later = if !is_file && expected.len() < actual.len() - trimmed { EXPECTED } else { ACTUAL };
    let ledger = Ledger::new(Some(Arc::new(settings.clone())), is_file, [cut as u64, trimmed as u64]);
    let (mut alignment, mut actual) =
        (Alignment::new(ledger, later), records(&actual[trimmed..], Some(settings)).into_iter());
    for record in expected {
        alignment.push(EXPECTED, record);
        while alignment.lead() > 0 {
            let Some(record) = actual.next() else {
                alignment.pause(ACTUAL);
                break;
            };
            alignment.push(ACTUAL, record);
        }
    }
    alignment.end(EXPECTED);
    actual.for_each(|record| alignment.push(ACTUAL, record));
    alignment.finish()
}

fn counts(ledger: &Ledger) -> [u64; 4] {
    ledger.tallies().map(|(_, tally)| tally.count)
}

fn examples(ledger: &Ledger) -> String {
    let tallies = ledger.tallies().into_iter().chain([("undecided", &ledger.undecided)]);
    let all = tallies.flat_map(|(kind, tally)| tally.first.iter().map(move |(_, own)| (kind, own)));
    all.map(|(kind, example)| format!("\n{kind}: {}", Vec::from_iter(example.lines()).join("; "))).collect()
}

#[test]
fn a_correct_sink_is_never_accused() {
    let (mut failures, mut undecided) = (Vec::new(), 0);
    // In these, a retry on one server has more than one reading, or the old one has an entry early.
    let hard = [1566, 1609, 1663, 1784, 2400, 3267, 3577, 4085, 4397, 5000, 5253, 5567, 10150, 10194, 10911, 11350];
    // These are undecided in spite of their transactions: retries of both servers meet, or a retry meets equal changes.
    let tangled = [8250, 11278, 12736];
    let chosen = hard.into_iter().chain(tangled).map(|seed| (seed, Rng::with_seed(seed)));
    let cases = seeds().count();
    for (index, (seed, mut rng)) in seeds().chain(chosen).enumerate() {
        let (is_shop, count) = (seed % 2 == 0, if seed % 50 < 2 { 1500 } else { 80 });
        let changes = if is_shop { shop(seed, count as u64) } else { toggles(&mut rng, count) };
        let given = settings(&mut rng);
        let settings = Settings::from_json(&given).unwrap();
        let wild = rng.usize(..2);
        let [(old, old_cut), (new, new_cut)] = [0, 1].map(|side| {
            let order =
                if rng.u8(..4) > 0 { delivered(&changes, &mut rng, side == wild) } else { (0..count).collect() };
            let trimmed = if rng.bool() { rng.usize(..order.len()) } else { 0 };
            (Sink::new(given.clone(), rng.u32(..)).write(&changes, &order), trimmed)
        });
        let file = diff(Expected::File(&changes), &new, new_cut, &settings);
        let servers = diff(Expected::Stream(&old, old_cut), &new, new_cut, &settings);
        for (mode, ledger) in [("file", &file), ("servers", &servers)] {
            // An entry may be left undecided only where equal changes are common, or the old sink wrote one early.
            let is_plain = is_shop && (mode == "file" || wild == ACTUAL) && !tangled.contains(&seed);
            undecided += usize::from(index < cases && ledger.undecided.count > 0);
            if counts(ledger) != [0; 4] || is_plain && ledger.undecided.count > 0 {
                failures.push(format!("seed {seed}, {mode}, trimmed {old_cut} and {new_cut}: {}", examples(ledger)));
            }
        }
        if counts(&file) == [0; 4] && file.undecided.count == 0 {
            assert_eq!(
                file.same + file.not_verified[EXPECTED],
                count as u64,
                "seed {seed}: each change is accounted for"
            );
            assert!(
                file.not_verified[EXPECTED] <= new_cut as u64,
                "seed {seed}: only what was trimmed is not verified"
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{undecided} comparisons have undecided entries");
    let comparisons = 2 * cases;
    assert!(undecided * 10 <= comparisons, "more than a tenth of {comparisons} comparisons are undecided");
}

/// Drops, changes, adds or swaps the change at `at`, by the index of the kind. None if it cannot be done there.
fn damaged(changes: &Changes, at: usize, kind: usize, rng: &mut Rng) -> Option<Changes> {
    let mut changes = changes.clone();
    let alter = |(entity, change): &mut (Entity, Change), rng: &mut Rng| {
        let columns = &mut change.after.as_mut()?[entity.keys.len()..];
        columns[rng.usize(..columns.len())].value = Value::String("damaged".into());
        Some(())
    };
    match kind {
        0 => drop(changes.remove(at)),
        1 => {
            let mut added = changes[rng.usize(..changes.len())].clone();
            alter(&mut added, rng)?;
            added.1.after.as_mut()?[0].value = Value::Long(-1);
            changes.insert(at, added);
        }
        2 => alter(&mut changes[at], rng)?,
        _ => {
            let next = (at + 1..changes.len()).find(|other| changes[*other].0 == changes[at].0)?;
            // Two changes may differ in a part that no entry shows.
            let shown = |change: &Change| (change.op, format!("{:?}", change.after));
            (shown(&changes[at].1) != shown(&changes[next].1)).then(|| changes.swap(at, next))?;
        }
    }
    Some(changes)
}

#[test]
fn any_one_fault_is_found_and_named() {
    let mut failures = Vec::new();
    for (seed, mut rng) in seeds() {
        let (changes, given) = (shop(seed, 60), settings(&mut rng));
        let settings = Settings::from_json(&given).unwrap();
        let old = Sink::new(given.clone(), rng.u32(..)).write(&changes, &delivered(&changes, &mut rng, false));
        for kind in 0..4 {
            let at = [0, changes.len() - 1, rng.usize(..changes.len())][rng.usize(..8).min(2)];
            let Some(written) = damaged(&changes, at, kind, &mut rng) else { continue };
            // Two markers in a row are one marker and its retry, to all but a file.
            let is_marker = |index: Option<usize>| index.is_some_and(|index| changes[index].1.op == Op::Truncate);
            let of_entity = |index: &usize| changes[*index].0 == changes[at].0;
            let neighbours = [(0..at).rev().find(of_entity), (at + 1..changes.len()).find(of_entity)];
            if neighbours.into_iter().chain([Some(at)]).filter(|index| is_marker(*index)).count() > 1 {
                continue;
            }
            let order = delivered(&written, &mut rng, false);
            let new = Sink::new(given.clone(), rng.u32(..)).write(&written, &order);
            // No retry reaches into the trimmed part, so its size shows where the stream must start.
            let plain = order.windows(2).filter(|pair| pair[1] <= pair[0]).map(|pair| pair[1]).min().unwrap_or(at);
            let trimmed = if rng.bool() { rng.usize(..=at.min(plain).min(new.len() - 1)) } else { 0 };
            for (mode, expected) in [("file", Expected::File(&changes)), ("servers", Expected::Stream(&old, 0))] {
                let ledger = diff(expected, &new, trimmed, &settings);
                // Where the old stream has A B A B, a new one with B A may as well have lost a change.
                let is_ambiguous = mode == "servers" && kind == 3 && counts(&ledger) == [1, 0, 0, 0];
                if counts(&ledger) != [0, 1, 2, 3].map(|own| u64::from(own == kind)) && !is_ambiguous {
                    failures.push(format!(
                        "seed {seed}, {mode}, kind {kind} at {at}, trimmed {trimmed}: {}",
                        examples(&ledger)
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn any_one_fault_is_found_among_changes_that_are_alike() {
    for (seed, mut rng) in seeds() {
        let (changes, given) = (toggles(&mut rng, 40), settings(&mut rng));
        for kind in 0..4 {
            let at = rng.usize(..changes.len());
            let Some(written) = damaged(&changes, at, kind, &mut rng) else { continue };
            let new = Sink::new(given.clone(), rng.u32(..)).write(&written, &Vec::from_iter(0..written.len()));
            let ledger = diff(Expected::File(&changes), &new, 0, &Settings::from_json(&given).unwrap());
            // Here a dropped or swapped change can look like a retry. A value that never occurred cannot.
            let is_undecided = ledger.undecided.count > 0 && [0, 3].contains(&kind);
            assert!(counts(&ledger) != [0; 4] || is_undecided, "seed {seed}, kind {kind} at {at}");
        }
    }
}

/// A letter is an update of one row to that value, with no transaction.
fn letters(text: &str) -> Changes {
    let row = |letter: char| vec![Column::new("id", Value::Int(1)), Column::new("v", Value::String(letter.into()))];
    text.chars().map(|letter| (Entity::new("t", ["id"]), Change::new(Op::Update, None, Some(row(letter))))).collect()
}

/// The counts are of missing, extra, changed and out of order. A dot in the stream is an entry that was trimmed away.
#[rstest::rstest]
#[case::a_retry("ABCD", "ABCBCD", [0, 0, 0, 0])]
#[case::a_retry_that_was_cut("ABCD", "ABCABBCDD", [0, 0, 0, 0])]
#[case::a_batch_that_failed_in_part("ABC", "ACBC", [0, 0, 0, 0])]
#[case::two_connections_at_once("ABCDE", "ABCADBECDE", [0, 0, 0, 0])]
#[case::a_value_that_returns("ABAC", "ABABAC", [0, 0, 0, 0])]
#[case::a_change_twice_and_one_dropped("AAB", "AB", [1, 0, 0, 0])]
#[case::the_return_dropped("ABAC", "ABC", [1, 0, 0, 0])]
#[case::the_middle_dropped("ABAC", "AAC", [1, 0, 0, 0])]
#[case::the_middle_dropped_at_the_end("ABA", "AA", [1, 0, 0, 0])]
#[case::what_looks_like_a_retry_dropped("ABABC", "ABC", [2, 0, 0, 0])]
#[case::a_stale_copy("ABCD", "ABCAD", [0, 1, 0, 0])]
#[case::a_stale_copy_at_the_end("ABC", "ABCB", [0, 1, 0, 0])]
#[case::a_retry_of_a_changed_entry("ABCD", "ABxBxD", [0, 0, 1, 0])]
#[case::moved_far("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "BCDEFGHIJKLMNOPQRSTUVWXYAZ", [0, 0, 0, 1])]
#[case::reversed("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ZYXWVUTSRQPONMLKJIHGFEDCBA", [0, 0, 0, 25])]
#[case::trimmed_inside_a_retry("ABCDE", "...DBCDE", [0, 0, 0, 0])]
#[case::trimmed_where_it_repeats("ABXABC", "...ABC", [0, 0, 0, 0])]
#[case::more_gone_than_was_trimmed("ABCDE", "..DE", [1, 0, 0, 0])]
#[case::trimmed_and_behind("ABCDE", "..C", [2, 0, 0, 0])]
fn sequences(#[case] file: &str, #[case] stream: &str, #[case] expected: [u64; 4]) {
    let sink = Sink::new(Default::default(), 0);
    let entries = sink.write(&letters(stream), &Vec::from_iter(0..stream.len()));
    let ledger = diff(Expected::File(&letters(file)), &entries, stream.matches('.').count(), &sink.settings);
    assert_eq!(counts(&ledger), expected, "{}", examples(&ledger));
}
