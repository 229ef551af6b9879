//! Strategies for whole cases. What the default check must not test is generated only under `--strict`.
//!
//! A case has settings, one to three entities, and one to four writes of up to six changes. A write may meet a refusal, a
//! fault or a sweep, and the connection may have a database, a user or TLS. In 4% of cases a setting is invalid, and in 4%
//! one more write is large.

use std::collections::HashMap;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use proptest::{bool, option};
use serde_json::{Map, Value as Json, json};
use sinkcheck_reference::cdc::{ColumnType, Entity, KeyMapping, Op, Transaction};

use super::trial::{Change, Datum, Fault, Row, Size, Trial, Write};
use super::values::{self, COLUMN_NAMES, distinct, one_of};
use crate::contract::shared::changes::{METADATA, Setup};

pub(super) struct Generator(BoxedStrategy<Trial>);

/// An entity and its columns.
type Table = (Entity, Vec<(String, ColumnType)>);
type Values = HashMap<ColumnType, BoxedStrategy<Datum>>;

impl Generator {
    pub(super) fn new(strict: bool) -> Self {
        #[allow(clippy::arc_with_non_send_sync, reason = "proptest shares its closures through Arc too")]
        let values = Arc::new(values::by_type());
        let writes = vec(table(strict), 1..=3).prop_flat_map(move |tables| {
            // Shrinking renames an entity by its name, so no two share one.
            let tables = distinct(tables.into_iter().map(|table| (table.0.table.trim().to_owned(), table)).collect());
            vec(Union::new(tables.into_iter().map(|(_, table)| write(table, &values))), 1..=4)
        });
        let sign_in =
            (select(&["", "app", "svc@Corp%41", "naïve"][..]), select(&["s3cret", "p@ss:/?# \"é", "007"][..]));
        let connection = (option::weighted(0.15, 1..=15u8), option::weighted(0.12, sign_in), bool::weighted(0.06));
        let environment = (connection, bool::weighted(0.03), bool::weighted(0.02));
        let additions = (option::weighted(0.12, any::<[Index; 3]>()), option::weighted(0.04, large_write()));
        let trial = (settings(strict), environment, writes, additions);
        let assemble = move |(settings, environment, writes, (damage, large))| {
            let ((database, sign_in, uses_tls), splits_replies, key_holds_string) = environment;
            let mut trial = Trial { settings, database, sign_in, uses_tls, splits_replies, key_holds_string, writes };
            let setup = Setup { configuration: trial.settings.clone(), ..Setup::default() };
            if !strict {
                avoid_open_points(&mut trial, &setup);
            }
            if let Some(choices) = damage {
                make_one_change_invalid(&mut trial, &setup, choices, strict);
            }
            // A byte at a time, the replies to a large write would take minutes.
            trial.writes.extend(Option::filter(large, |_| !splits_replies));
            trial
        };
        Self(trial.prop_map(assemble).boxed())
    }

    /// The candidates for one case number of one seed. The first that the linter accepts is used.
    pub(super) fn draws(&self, seed: u64, number: usize) -> impl Iterator<Item = Trial> {
        let key = [seed, number as u64, 0, 0].map(u64::to_le_bytes).concat();
        let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &key));
        std::iter::repeat_with(move || self.0.new_tree(&mut runner).expect("no strategy rejects").current())
    }
}

/// One of the texts, or under `--strict` sometimes one that reaches an open point.
fn text(judged: &'static [&'static str], open: &'static [&'static str], strict: bool) -> BoxedStrategy<String> {
    if strict { prop_oneof![3 => one_of(judged), 1 => one_of(open)].boxed() } else { one_of(judged).boxed() }
}

#[rustfmt::skip]
fn settings(strict: bool) -> impl Strategy<Value = Map<String, Json>> {
    let templates = json!([
        "{prefix}:{scope}:{collection}", "{entity}", "{{entity}}", "{collection}-{collection}", "{tenant}/{collection}",
        "{Scope}.{collection}", "{prefix}{entity}:{", "{scope}", "all changes", "", " "
    ]);
    let with_open_points = |judged: Json, open: Json| if strict { [list(judged), list(open)].concat().into() } else { judged };
    // Each setting's chance of being there, and its values.
    let good = [
        ("streamKeyPrefix", 0.3, with_open_points(json!(["cdc", "app:v1", "{tag}", "ü $1\\", ""]), json!([" p ", "{scope}"]))),
        ("streamKeyTemplate", 0.25, templates),
        ("payloadLayout", 0.6, json!(["JSON", "JSON", "json", "Json", "FLAT", "flat"])),
        ("jsonFieldName", 0.25, json!(["data", "_op", "the \"body\"", "données", "payload"])),
        ("metadataFieldPrefix", 0.3, json!(["", "__", "meta.", " ", "m ", "§", "_"])),
        ("nullValueMode", 0.45, json!(["SENTINEL", "SENTINEL", "sentinel", "OMIT_AND_LIST", "omit_and_list"])),
        ("nullSentinel", 0.5, json!(["NULL", "\\N", " ", "null", "∅", "<nil>"])),
        ("binaryEncoding", 0.6, json!(["BASE64", "BASE64", "base64", "Base64", "HEX", "hex"])),
        ("includeBeforeImage", 0.6, json!([true, true, true, false])),
        ("emitMarkerEvents", 0.3, json!([false, false, true])),
        ("trimApproximate", 0.3, json!([false, false, true])),
        ("pipelineBatchSize", 0.4, json!([1, 2, 3, 5, 1000, i32::MAX])),
        ("sourceChangeRetention", 0.03, json!([0, 7])),
        ("trimMaxLen", 0.05, json!([-1, 0, 1])),
        ("trimMinIdRetentionSeconds", 0.05, json!([-1, 0, 1])),
    ];
    let good = good.map(|(name, chance, values)| option::weighted(chance, (Just(name.to_owned()), select(list(values)))));
    let lengths = select(list(with_open_points(json!([1, 2, 3, 1000, i32::MAX]), json!([1u64 << 40]))));
    // No run lasts long enough for these to trim, so a slow machine cannot change the result.
    let ages = select(list(with_open_points(json!([3600, 86_400, 2_592_000, i32::MAX]), json!([i64::MAX]))));
    let trim = prop_oneof![
        6 => Just(json!({})),
        1 => one_of(&["NONE", "none"]).prop_map(|name| json!({"trimStrategy": name})),
        2 => (one_of(&["MAXLEN", "MaxLen"]), lengths).prop_map(|(name, n)| json!({"trimStrategy": name, "trimMaxLen": n})),
        2 => (one_of(&["MINID", "minid"]), ages).prop_map(|(name, n)| json!({"trimStrategy": name, "trimMinIdRetentionSeconds": n})),
    ];
    let bad = with_open_points(
        json!([
            {"payloadLayout": "XML"}, {"binaryEncoding": "BASE32"}, {"trimStrategy": "MAX_LEN"}, {"pipelineBatchSize": 0},
            {"pipelineBatchSize": -1}, {"payloadLayout": "JSON", "jsonFieldName": " "},
            {"payloadLayout": "FLAT", "nullValueMode": "OMIT"},
            {"payloadLayout": "FLAT", "nullValueMode": "SENTINEL", "nullSentinel": ""},
            {"trimStrategy": "MAXLEN", "trimMaxLen": 0}, {"trimStrategy": "MINID", "trimMinIdRetentionSeconds": -1}
        ]),
        json!([{"jsonFieldName": ""}, {"nullValueMode": "OMIT"}]),
    );
    (good, trim, option::weighted(0.04, select(list(bad)))).prop_map(|(good, trim, bad)| {
        let groups = [trim].into_iter().chain(bad).filter_map(|group| group.as_object().cloned());
        good.into_iter().flatten().chain(groups.flatten()).collect()
    })
}

fn list(array: Json) -> Vec<Json> {
    array.as_array().cloned().unwrap_or_default()
}

#[rustfmt::skip]
fn table(strict: bool) -> impl Strategy<Value = Table> {
    use ColumnType::{Array, BigInteger, Int, Long, Map, String};
    const TABLES: &[&str] = &["customers", "orders", "t", "Order Items", "naïve", "表", "a.b", "a::b", "$1", "a\\b", "%s", "{x}", "say \"hi\""];
    let names = (
        prop_oneof![60 => text(TABLES, &[" t ", "{prefix}"], strict), 1 => Just("".to_owned())],
        option::weighted(0.5, text(&["shop", "dbo", "Ünï.code", "$0", "", " "], &[" shop\t", "{collection}"], strict)),
        option::weighted(0.15, one_of(&["own", " own key ", "{entity}", "{a}:ü\n", "", " "])),
        option::weighted(0.2, select(&[1, 2, 4, 0, -1][..])),
    );
    let mapping = option::weighted(0.2, (
        option::weighted(0.7, text(&["ADR", "ü:", "$1"], &[""], strict)),
        option::weighted(0.4, text(&["END", ".v1"], &[""], strict)),
        option::weighted(0.5, one_of(&["-", "|", "::", ".", "\\"])),
        bool::weighted(0.4),
    ));
    // A column's name, its type, whether it is a key, and whether a mapping names it.
    let key = prop_oneof![5 => select(&[Int, Long, String, BigInteger][..]), 1 => select(ColumnType::ALL)];
    let other = prop_oneof![3 => select(ColumnType::ALL), 1 => select(&[Array, Map, String][..])];
    let column = |kind: BoxedStrategy<ColumnType>, is_key| (one_of(COLUMN_NAMES), (kind, Just(is_key), bool::weighted(0.4)));
    let keys = prop_oneof![1 => Just(0), 16 => Just(1), 6 => Just(2), 2 => Just(3)];
    let columns = (vec(column(key.boxed(), true), 3), keys, vec(column(other.boxed(), false), 0..=6));
    let columns = columns.prop_map(|(keys, count, others)| distinct([&keys[..count], &others].concat())).prop_shuffle();

    (names, mapping, columns).prop_map(move |((name, schema, stream_key, batch_size), mapping, columns)| {
        let named = |is: fn(&(ColumnType, bool, bool)) -> bool| {
            columns.iter().filter(move |(_, column)| is(column)).map(|(name, _)| name.clone())
        };
        let mut entity = Entity::new(name, named(|column| column.1));
        (entity.schema, entity.stream_key, entity.pipeline_batch_size) = (schema, stream_key, batch_size);
        entity.key_mapping = mapping.map(|(prefix, suffix, separator, has_keys)| {
            let mut mapping = KeyMapping::default();
            // O-9.
            mapping.separator = separator.filter(|_| strict || prefix.is_some());
            mapping.keys = Some(Vec::from_iter(named(|column| column.2))).filter(|keys| has_keys && !keys.is_empty());
            (mapping.prefix, mapping.suffix) = (prefix, suffix);
            mapping
        });
        (entity, columns.into_iter().map(|(name, (kind, ..))| (name, kind)).collect())
    })
}

fn write(table: Table, values: &Values) -> BoxedStrategy<Write> {
    const ERRORS: &[&str] = &[
        "OOM command not allowed when used memory > 'maxmemory'.",
        "READONLY You can't write against a read only replica.",
        "NOPERM this user has no permissions to run the 'xadd' command",
        "ERR the stream is unwell",
    ];
    // Those that wait on a clock are rare, or a run would do little else.
    let fault = prop_oneof![
        90 => select(&[Fault::CutBefore, Fault::CutAfter][..]),
        40 => select(ERRORS).prop_map(Fault::Error),
        25 => Just(Fault::CloseIdle),
        6 => Just(Fault::Delay),
        12 => Just(Fault::CheckBatches),
        6 => (select(&["cut-before", "cut-after"][..]), select(&["cut-before", "cut-after", "error"][..]))
            .prop_map(|(first, second)| Fault::Pair(first, second)),
        2 => select(&[Fault::StallBefore, Fault::StallAfter][..]),
    ];
    let parts = (vec(change(&table, values), 1..=6), option::weighted(0.18, (fault, any::<Index>())));
    let assemble = move |(changes, fault): (Vec<Change>, Option<(Fault, Index)>)| Write {
        entity: table.0.clone(),
        fault: fault.map(|(fault, at)| (fault, 1 + at.index(changes.len()))),
        changes,
        size: None,
    };
    parts.prop_map(assemble).boxed()
}

/// A write whose size is at a power of two or ten, or next to one, up to what `check` exercises.
fn large_write() -> impl Strategy<Value = Write> {
    const LARGEST: [(Size, usize); 7] = [
        (Size::Rows, 17_000),
        (Size::Columns, 4_200),
        (Size::Characters, 2_200_000),
        (Size::Bytes, 1_100_000),
        (Size::Elements, 66_000),
        (Size::Members, 11_000),
        (Size::Levels, 28),
    ];
    (select(&LARGEST[..]), any::<Index>(), 0..3usize).prop_map(|((size, largest), choice, offset)| {
        let powers = |base: usize| (1..).map(move |exponent| base.pow(exponent)).take_while(|power| *power < largest);
        let count = choice.get(&Vec::from_iter(powers(2).skip(2).chain(powers(10)))) + offset - 1;
        let key = if size == Size::Columns { "c1" } else { "id" };
        let row = vec![(key.to_owned(), Datum::one())];
        let change =
            Change { op: Op::Insert, snapshot: false, transaction: None, snapshot_transaction: None, row, old: None };
        Write { entity: Entity::new("large", [key]), changes: vec![change], fault: None, size: Some((size, count)) }
    })
}

fn change((entity, columns): &Table, values: &Values) -> BoxedStrategy<Change> {
    let row: Vec<_> = columns.iter().map(|(name, kind)| (Just(name.clone()), values[kind].clone())).collect();
    let mapped = entity.key_mapping.iter().flat_map(|mapping| mapping.keys.iter().flatten());
    let keys: Vec<String> = entity.keys.iter().chain(mapped).cloned().collect();
    let op = prop_oneof![4 => Just(Op::Insert), 3 => Just(Op::Update), 2 => Just(Op::Delete), 1 => Just(Op::Truncate)];
    let transaction = |chance| {
        let time = prop_oneof![select(&[0, -1, 1, (1 << 53) - 1][..]), 1_000_000_000_000..2_000_000_000_000i64];
        let id = one_of(&["tx-41", "007", "1e3", "null", "0/16B3748", "9007199254740993", "a \"b\" \\ü"]);
        option::weighted(chance, (id, option::weighted(0.7, time)).prop_map(|(id, ts_ms)| Transaction { id, ts_ms }))
    };
    let source = (op, bool::weighted(0.25), transaction(0.4), transaction(0.25));
    let parts = (source, row.clone(), row, bool::weighted(0.15), bool::weighted(0.15));
    let assemble = move |(source, mut row, mut old, is_unusual, is_narrow): (_, Row, Row, bool, bool)| {
        let (op, snapshot, transaction, snapshot_transaction) = source;
        // An update keeps its key (O-11).
        old.iter_mut().zip(&row).filter(|(old, _)| keys.contains(&old.0)).for_each(|(old, new)| old.clone_from(new));
        if op == Op::Truncate && !is_unusual {
            row.clear();
        } else if is_narrow {
            row.retain(|(name, _)| keys.contains(name));
        }
        // A change may lack its before image, or carry one that its entry must not show.
        let has_old = op != Op::Delete && (op == Op::Update) != is_unusual;
        Change { op, snapshot, transaction, snapshot_transaction, row, old: has_old.then_some(old) }
    };
    parts.prop_map(assemble).boxed()
}

/// Avoids the open points that depend on both the settings and the changes.
fn avoid_open_points(trial: &mut Trial, setup: &Setup) {
    // O-13. `make_one_change_invalid` makes the collisions that are judged.
    for name in COLUMN_NAMES.iter().filter(|name| !setup.is_json() && setup.metadata(name.as_bytes()).is_some()) {
        trial.rename(name, &format!("{name}_"));
    }
    for change in trial.changes_mut() {
        // O-19.
        if change.op == Op::Update && setup.flag("includeBeforeImage", false) {
            change.old.get_or_insert_with(|| change.row.clone());
        }
        // O-15 does not say whether the snapshot's time is used when the change's own transaction has no time.
        if let (Some(own), Some(snapshot)) = (&change.transaction, &mut change.snapshot_transaction)
            && own.ts_ms <= Some(0)
        {
            snapshot.ts_ms = None;
        }
    }
}

/// Makes one change lack a mapped column (ID-3), or gives it one named like metadata (FLAT-8).
fn make_one_change_invalid(trial: &mut Trial, setup: &Setup, [write, change, way]: [Index; 3], strict: bool) {
    let Write { entity, changes, .. } = write.get_mut(&mut trial.writes);
    let change = change.get_mut(changes);
    let mapped = entity.key_mapping.as_ref().and_then(|mapping| mapping.keys.as_ref());
    // O-12.
    let own = Some(&entity.keys).filter(|keys| strict && !keys.is_empty() && way.index(3) == 0);
    if let Some(name) = mapped.or(own).map(|keys| way.get(keys)) {
        change.rows_mut().for_each(|row| row.retain(|(own, _)| own != name));
        return;
    }
    let is_certain = |name: &&str| match *name {
        "source_ts_ms" => change.transaction.as_ref().is_some_and(|own| own.ts_ms > Some(0)),
        "transaction" => change.transaction.is_some(),
        "before" => change.op == Op::Update && setup.flag("includeBeforeImage", false),
        "nulls" => !setup.is("nullValueMode", "SENTINEL"),
        _ => true,
    };
    let names: Vec<_> = METADATA.into_iter().filter(|name| strict || is_certain(name)).collect();
    let name = [setup.metadata_prefix(), names[way.index(names.len())]].concat();
    if change.row.iter().all(|(own, _)| *own != name) {
        change.row.push((name, Datum::one()));
    }
}
