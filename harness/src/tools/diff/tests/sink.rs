//! Correct sinks: their settings, their readings of the open points, and the orders in which their retries arrive.

use fastrand::Rng;
use serde_json::json;
use sinkcheck_reference::cdc::{Change, Column, Entity, Op, Settings, Value, encode};

use super::{Changes, Entry};

pub(super) fn settings(rng: &mut Rng) -> serde_json::Map<String, serde_json::Value> {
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
pub(super) struct Sink {
    pub(super) settings: Settings,
    readings: u32,
}

impl Sink {
    pub(super) fn new(mut settings: serde_json::Map<String, serde_json::Value>, readings: u32) -> Self {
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

    pub(super) fn entry(&self, entity: &Entity, change: &Change, now_ms: u64) -> Entry {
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

    pub(super) fn write(&self, changes: &Changes, order: &[usize]) -> Vec<Entry> {
        (1..).zip(order).map(|(now_ms, index)| self.entry(&changes[*index].0, &changes[*index].1, now_ms)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Retries {
    Never,
    /// The sink goes back to an earlier change and runs on from there, after a lost connection or a crash.
    Plain,
    /// A batch may also fail in part, and a connection that timed out may still be read while its retry is.
    Wild,
}

/// The order in which `count` changes reach a stream under DLV-5.
pub(super) fn delivered(count: usize, retries: Retries, rng: &mut Rng) -> Vec<usize> {
    let mut order = Vec::new();
    let mut start = 0;
    while start < count {
        let longest = [4, count][rng.usize(..2)];
        let end = count.min(start + rng.usize(1..=longest));
        let mut next = start;
        while retries != Retries::Never && rng.u8(..3) == 0 {
            let cut = rng.usize(next..=end);
            let again = rng.usize(start..=cut);
            order.extend(next..cut);
            next = again;
            match rng.u8(..3) {
                0 if retries == Retries::Wild => order.extend((cut..end).filter(|_| rng.bool())),
                1 if retries == Retries::Wild => {
                    let mut connections = [cut..end, again..end];
                    while connections.iter().any(|rest| !rest.is_empty()) {
                        order.extend(connections[rng.usize(..2)].next());
                    }
                    next = end;
                }
                _ => {}
            }
        }
        order.extend(next..end);
        start = end;
    }
    order
}
