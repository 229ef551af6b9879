//! The two properties between Debezium Servers, whose events have a position in the log.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{Column, Op, Settings, Value};

use super::properties::{any_retries, seeds, trimmed};
use super::sink::delivered;
use super::{Changes, Entry, Expected, Stream, diff, differences, examples, traffic};

fn object<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Json {
    let members = columns.into_iter().map(|column| {
        let value = match column.value {
            Value::Int(number) => json!(number),
            Value::Double(number) => json!(number),
            Value::Boolean(flag) => json!(flag),
            _ => Json::Null,
        };
        (column.name.clone(), value)
    });
    Json::Object(members.collect())
}

/// The position of a change is its index.
fn write(changes: &Changes, order: &[usize], is_compact: bool) -> Vec<Entry> {
    let entries = order.iter().enumerate().map(|(clock, index)| {
        let (entity, change) = &changes[*index];
        let op = match change.op {
            Op::Insert => "c",
            Op::Update => "u",
            Op::Delete => "d",
            Op::Truncate => "t",
        };
        let transaction = change.transaction.as_ref().map(|transaction| &transaction.id);
        let source = json!({"table": entity.table, "gtid": transaction, "pos": index, "row": 0});
        let [before, after] = [&change.before, &change.after].map(|row| row.as_ref().map(object));
        let value = json!({"before": before, "after": after, "source": source, "op": op, "ts_ms": clock}).to_string();
        let row = change.after.as_ref().or(change.before.as_ref()).filter(|_| !entity.keys.is_empty());
        let key = row.map(|row| object(row.iter().filter(|column| entity.keys.contains(&column.name))));
        let key = key.map_or("default".into(), |key| key.to_string());
        if is_compact { vec![(key, value)] } else { vec![("key".into(), key), ("value".into(), value)] }
    });
    entries.collect()
}

#[test]
fn positions_decide_on_every_retry_and_every_loss() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let count = rng.usize(3..40);
        let changes = traffic::hot_rows(rng, count);
        let old = write(&changes, &delivered(count, any_retries(rng), rng), rng.bool());
        let old = Expected::Server(Stream { entries: &old, trimmed: 0 });
        let mut order = delivered(count, any_retries(rng), rng);

        let new = write(&changes, &order, rng.bool());
        let found = diff(old, Stream { entries: &new, trimmed: trimmed(new.len(), rng) }, &Settings::default());
        assert!(differences(&found) == [0; 4] && found.undecided == 0, "seed {seed}: {}", examples(&found));

        let lost = rng.usize(..count);
        order.retain(|index| *index != lost);
        let new = write(&changes, &order, rng.bool());
        let found = diff(old, Stream { entries: &new, trimmed: 0 }, &Settings::default());
        assert_eq!(differences(&found), [1, 0, 0, 0], "seed {seed}: {}", examples(&found));
    }
}
