//! The encoder and the decoder alone, in both layouts, on rows of two widths: `cargo bench --bench encoder`.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use serde_json::json;
use sinkcheck_reference::cdc::{Change, Column, ColumnType, Decoder, Encoder, Entity, Settings, Transaction, Value};

const COLUMNS: [(&str, ColumnType, Option<&str>); 8] = [
    ("id", ColumnType::Long, Some("100042")),
    ("full_name", ColumnType::String, Some("Zoë O'Neill")),
    ("email", ColumnType::String, Some("customer100042@example.com")),
    ("born", ColumnType::LocalDate, None),
    ("newsletter", ColumnType::Boolean, Some("true")),
    ("balance", ColumnType::BigDecimal, Some("1234.50")),
    ("score", ColumnType::Double, Some("0.875")),
    ("updated_at", ColumnType::OffsetDateTime, Some("2025-01-06T08:00:00.191Z")),
];

fn insert(width: usize) -> Change {
    let columns = COLUMNS.iter().cycle().take(width).enumerate().map(|(index, &(name, kind, text))| {
        let name = if index < COLUMNS.len() { name.to_owned() } else { format!("{name}_{index}") };
        Column::new(name, text.map_or(Ok(Value::Null(kind)), |text| Value::parse(kind, text)).expect("a valid value"))
    });
    let mut change = Change::insert(columns.collect());
    change.transaction = Some(Transaction { id: "tx-1042".into(), ts_ms: Some(1_736_150_400_191) });
    change
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for layout in ["FLAT", "JSON"] {
        let configuration = [("payloadLayout".to_owned(), json!(layout))].into_iter().collect();
        let settings = Settings::from_json(&configuration).expect("valid settings");
        let encoder = Encoder::new(&settings, &Entity::new("customers", ["id"])).expect("a stream key");
        let (decoder, mut group) = (Decoder::new(&settings), criterion.benchmark_group(layout));
        for width in [8, 80] {
            let change = insert(width);
            let encode = || encoder.encode(black_box(&change), black_box(1_700_000_000_000)).expect("a valid change");
            let entry = encode().expect("an insert has an entry");
            let fields: Vec<_> = entry.fields().collect();
            group.throughput(Throughput::Elements(width as u64));
            group.bench_function(BenchmarkId::new("encode", width), |bencher| bencher.iter(encode));
            group.bench_function(BenchmarkId::new("decode", width), |bencher| {
                bencher.iter(|| decoder.decode(black_box(&fields)).expect("the reference's entry"));
            });
        }
    }
    criterion.final_summary();
}
