//! Files of changes in shapes that the other benchmarks do not have, and that no command was tuned to.

use serde_json::{Map, Value, json};

pub(super) struct Shape {
    pub(super) name: &'static str,
    /// How many changes the large file has.
    pub(super) large: usize,
    /// The change with this number, in a file of so many.
    pub(super) change: fn(usize, usize) -> Value,
}

pub(super) const SHAPES: [Shape; 5] = [
    Shape { name: "Debezium with schemas", large: 200_000, change: debezium },
    Shape { name: "wal2json", large: 500_000, change: wal2json },
    Shape { name: "a table for every ten", large: 200_000, change: many_tables },
    Shape { name: "500 columns", large: 10_000, change: wide_row },
    Shape { name: "values of 100 kB", large: 2_000, change: large_value },
];

fn debezium(number: usize, _: usize) -> Value {
    let columns = json!([
        {"field": "id", "type": "int64", "optional": false},
        {"field": "email", "type": "string", "optional": true},
        {"field": "seen", "type": "int64", "optional": true, "name": "io.debezium.time.MicroTimestamp"},
        {"field": "born", "type": "int32", "optional": true, "name": "io.debezium.time.Date"},
    ]);
    let schema = json!({"type": "struct", "name": "shop.public.customers.Envelope", "fields": [
        {"field": "before", "type": "struct", "optional": true, "fields": columns},
        {"field": "after", "type": "struct", "optional": true, "fields": columns},
    ]});
    let seen = 1_700_000_000_000_000 + number as u64;
    let row = json!({"id": number, "email": format!("{number}@example.com"), "seen": seen, "born": number % 20_000});
    let source = json!({"schema": "public", "table": "customers", "txId": number / 7, "lsn": 1000 + 8 * number, "ts_ms": seen / 1000});
    json!({"schema": schema, "payload": {"op": "c", "before": null, "after": row, "source": source}})
}

/// A few rows that are updated again and again.
fn wal2json(number: usize, _: usize) -> Value {
    let key = json!({"name": "id", "type": "integer", "value": number % 50});
    let balance = json!({"name": "balance", "type": "numeric(12,2)", "value": format!("{number}.50")});
    let tags = json!({"name": "tags", "type": "text[]", "value": "{new,\"two words\"}"});
    json!({
        "action": "U", "xid": 700 + number, "timestamp": "2024-05-01 10:00:00.123456+02", "schema": "public", "table": "accounts",
        "columns": [key, balance, tags], "identity": [key], "pk": [{"name": "id", "type": "integer"}],
    })
}

fn many_tables(number: usize, count: usize) -> Value {
    insert(&format!("tenant_{}", number % count.div_ceil(10)), json!({"id": number, "state": "open"}))
}

fn wide_row(number: usize, _: usize) -> Value {
    let mut row = Map::from_iter([("id".to_owned(), json!(number))]);
    for column in 1..500 {
        let value = if (number + column).is_multiple_of(5) { Value::Null } else { json!(number * column) };
        row.insert(format!("measure_{column}"), value);
    }
    insert("readings", row.into())
}

fn large_value(number: usize, _: usize) -> Value {
    let line = format!("{number:08} \"quoted\", größer\n");
    insert("documents", json!({"id": number, "body": line.repeat(100_000 / line.len())}))
}

fn insert(table: &str, row: Value) -> Value {
    json!({"table": table, "keys": ["id"], "op": "insert", "after": row})
}
