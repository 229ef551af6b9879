//! The type that each SQL type has in a change. Change files are read by it, and a table's heading is corrected by it.

use sinkcheck_reference::cdc::ColumnType;

/// For each type its OID, the OID of its array, and its names without their modifiers. Any other type is `OTHER`.
pub(crate) const POSTGRES_TYPES: &[(u32, u32, &[&str], ColumnType)] = &[
    (23, 1007, &["integer", "int4"], ColumnType::Int),
    (25, 1009, &["text"], ColumnType::String),
    (20, 1016, &["bigint", "int8"], ColumnType::Long),
    (1043, 1015, &["character varying", "varchar"], ColumnType::String),
    (1700, 1231, &["numeric"], ColumnType::BigDecimal),
    (16, 1000, &["boolean", "bool"], ColumnType::Boolean),
    (1184, 1185, &["timestamp with time zone", "timestamptz"], ColumnType::OffsetDateTime),
    (1114, 1115, &["timestamp without time zone", "timestamp"], ColumnType::LocalDateTime),
    (1082, 1182, &["date"], ColumnType::LocalDate),
    (1083, 1183, &["time without time zone", "time"], ColumnType::LocalTime),
    (1266, 1270, &["time with time zone", "timetz"], ColumnType::OffsetTime),
    (21, 1005, &["smallint", "int2"], ColumnType::Short),
    (26, 1028, &["oid"], ColumnType::Long),
    (700, 1021, &["real", "float4"], ColumnType::Float),
    (701, 1022, &["double precision", "float8"], ColumnType::Double),
    (17, 1001, &["bytea"], ColumnType::ByteArray),
    (1042, 1014, &["character", "bpchar"], ColumnType::String),
    (114, 199, &["json"], ColumnType::String),
    (3802, 3807, &["jsonb"], ColumnType::String),
    (2950, 2951, &["uuid"], ColumnType::Other),
];

/// What standard SQL, other databases and Kafka Connect call some of those types.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("text", &["char", "nchar", "nvarchar", "varchar2", "nvarchar2", "clob", "tinytext", "mediumtext", "longtext"]),
    ("smallint", &["smallserial", "tinyint", "int16"]),
    ("integer", &["int", "serial", "mediumint", "int32"]),
    ("bigint", &["bigserial", "int64"]),
    ("real", &["float32"]),
    ("double precision", &["float64"]),
    ("numeric", &["decimal", "number"]),
    ("bytea", &["bytes", "binary", "varbinary", "blob", "longblob"]),
    ("timestamp", &["datetime", "datetime2"]),
    ("timestamptz", &["datetimeoffset"]),
];

/// The type of a name as PostgreSQL writes it, such as `timestamp(3) with time zone`.
pub(crate) fn postgres_type(name: &str) -> Option<ColumnType> {
    let head = name.split('(').next().unwrap_or(name);
    let tail = name.split_once(')').map_or("", |(_, tail)| tail);
    let found =
        POSTGRES_TYPES.iter().find(|(_, _, names, _)| names.iter().any(|own| own.strip_prefix(head) == Some(tail)));
    found.map(|(.., kind)| *kind)
}

/// The type of a name as a person writes it, such as `VARCHAR(20)`, `Decimal (10, 2)` or `text[]`.
pub(super) fn sql_type(written: &str) -> Option<ColumnType> {
    if written.ends_with("[]") {
        return Some(ColumnType::Array);
    }
    let name = written.to_lowercase().replace(" (", "(");
    let head = name.split('(').next().unwrap_or(&name);
    let synonym = SYNONYMS.iter().find(|(_, others)| others.contains(&head));
    postgres_type(synonym.map_or(&name, |(own, _)| *own))
}
