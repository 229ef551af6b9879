//! Reading the JSON layout (JSON rules).

use super::{BrokenRules, Decoded, Field, rules};
use crate::cdc::value::excerpt;
use crate::cdc::{Op, Settings};
use crate::json::{Json, Kind, Tape};

const MEMBERS: [&str; 10] =
    ["op", "snapshot", "entity", "key", "ts_ms", "source_ts_ms", "transaction", "keys", "after", "before"];

pub(super) fn read<'a>(
    fields: &[(&'a str, &'a str)],
    field: &str,
    settings: Option<&Settings>,
    broken: &mut BrokenRules,
) -> Option<Decoded<'a>> {
    let Some((_, payload)) = fields.iter().find(|(name, _)| *name == field) else {
        broken.add("JSON-1", format!("the entry has no field {}", excerpt(field)));
        return None;
    };
    if fields.len() > 1 {
        broken.add("JSON-1", format!("the entry has {} fields, not one", fields.len()));
    }
    let mut tape = Tape::default();
    let object = rules::object(&mut tape, field, payload, "JSON-1", broken)?;
    let [op, snapshot, entity, id, ts_ms, source_ts_ms, transaction, keys, after, before] = members(object, broken);

    let mut all_readable = true;
    let mut typed = |name: &str, value: Option<Json<'_, 'a>>, kind: Kind, what: &str| {
        let fits =
            value.is_some_and(|value| value.kind() == kind || value.kind() == Kind::Null && what.ends_with("null"));
        if let Some(value) = value.filter(|_| !fits) {
            broken.add("JSON-2", format!("{name} is {}, not {what}", value.describe()));
        }
        all_readable &= fits;
        value.is_some_and(|value| value.kind() == kind)
    };
    let op = op.filter(|_| typed("op", op, Kind::String, "a string"));
    let snapshot = snapshot.filter(|_| typed("snapshot", snapshot, Kind::Boolean, "a boolean"));
    let entity = entity.filter(|_| typed("entity", entity, Kind::String, "a string"));
    let id = id.filter(|_| typed("key", id, Kind::String, "a string or null"));
    let ts_ms = ts_ms.filter(|_| typed("ts_ms", ts_ms, Kind::Number, "a number"));
    let source_ts_ms = source_ts_ms.filter(|_| typed("source_ts_ms", source_ts_ms, Kind::Number, "a number or null"));
    let transaction = transaction.filter(|_| typed("transaction", transaction, Kind::String, "a string or null"));
    let keys = keys.filter(|_| typed("keys", keys, Kind::Object, "an object or null"));
    let after = after.filter(|_| typed("after", after, Kind::Object, "an object or null"));
    let before = before.filter(|_| typed("before", before, Kind::Object, "an object or null"));

    let ts_ms = ts_ms.and_then(|ms| time("ts_ms", ms, 0, "META-1", broken));
    let decoded = Decoded {
        snapshot: snapshot.is_some_and(|flag| flag.raw() == "true"),
        entity: entity.map(Json::text).unwrap_or_default(),
        id: id.map(Json::text),
        ts_ms: ts_ms.unwrap_or_default(),
        source_ts_ms: source_ts_ms.and_then(|ms| time("source_ts_ms", ms, 1, "META-2", broken)),
        transaction: transaction.map(Json::text),
        keys: keys.map(Field::list).unwrap_or_default(),
        after: after.map(Field::list),
        before: before.map(Field::list),
        ..Decoded::new(rules::op(&op?.text(), "JSON-2", broken)?)
    };
    // A member that could not be read would be reported a second time, as missing.
    if all_readable {
        relations(&decoded, settings, broken);
    }
    Some(decoded)
}

fn relations(decoded: &Decoded<'_>, settings: Option<&Settings>, broken: &mut BrokenRules) {
    match (decoded.op, &decoded.after) {
        (Op::Insert, None) => broken.add("OP-2", "an insert has no after image"),
        (Op::Update, None) => broken.add("OP-3", "an update has no after image"),
        (Op::Delete | Op::Truncate, Some(_)) => {
            broken.add("JSON-3", format!("a {} has an after image", decoded.op.name()));
        }
        (_, Some(after)) => rules::keys_in_row(decoded, after, rules::same_json, broken),
        (_, None) => {}
    }
    rules::either_layout(decoded, settings, broken);
}

/// The ten members, in any order.
fn members<'t, 'a>(object: Json<'t, 'a>, broken: &mut BrokenRules) -> [Option<Json<'t, 'a>>; 10] {
    let (mut found, mut latest, mut out_of_order) = ([None; 10], None, None);
    for (index, (name, value)) in object.members().enumerate() {
        let name = name.text();
        let expected = Some(index).filter(|_| MEMBERS.get(index) == Some(&&*name));
        let Some(rank) = expected.or_else(|| MEMBERS.iter().position(|known| *known == name)) else {
            broken.add(
                "JSON-2",
                format!("the member {} is not one of the ten members of the JSON layout", excerpt(&name)),
            );
            continue;
        };
        if found[rank].is_none() {
            found[rank] = Some(value);
            out_of_order = out_of_order.or(latest.filter(|latest| *latest > rank).map(|latest| (rank, latest)));
            latest = Some(rank);
        }
    }
    if found.iter().any(Option::is_none) {
        let missing: Vec<_> =
            MEMBERS.iter().zip(found).filter(|(_, value)| value.is_none()).map(|(name, _)| *name).collect();
        broken.add("JSON-2", format!("the object lacks {}", missing.join(", ")));
    }
    if let Some((late, early)) = out_of_order {
        broken.add("JSON-2", format!("{} comes after {}", MEMBERS[late], MEMBERS[early]));
    }
    found
}

/// JSON is judged by value (O-4), so `1.7E12` is a time too.
fn time(name: &str, number: Json<'_, '_>, least: u64, rule: &'static str, broken: &mut BrokenRules) -> Option<u64> {
    let whole = |ms: &f64| ms.fract() == 0.0 && (0.0..u64::MAX as f64).contains(ms);
    let ms = number.raw().parse().ok().or_else(|| number.raw().parse().ok().filter(whole).map(|ms| ms as u64));
    let ms = ms.filter(|ms| *ms >= least);
    if ms.is_none() {
        broken.add(rule, format!("{name} is {}, not a whole number of milliseconds above zero", number.describe()));
    }
    ms
}
