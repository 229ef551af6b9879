//! The content of an entry, in either layout.

use std::borrow::Cow;

use crate::cdc::settings::Binary;
use crate::cdc::value::excerpt;
use crate::cdc::{Change, Column, ColumnType, Op, Transaction, Value, ValueError};
use crate::json::{Json, Kind, Tape};

/// The content of an entry. It borrows the entry's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded<'a> {
    /// What happened.
    pub op: Op,
    /// Whether it is part of a snapshot.
    pub snapshot: bool,
    /// The entity's full name.
    pub entity: Cow<'a, str>,
    /// The document id. Two rows can share one, so identify a row by `keys`.
    pub id: Option<Cow<'a, str>>,
    /// The sink's clock when it built the entry, in epoch milliseconds.
    pub ts_ms: u64,
    /// The time of the source's transaction, in epoch milliseconds.
    pub source_ts_ms: Option<u64>,
    /// The id of the source's transaction.
    pub transaction: Option<Cow<'a, str>>,
    /// The key columns.
    pub keys: Vec<Field<'a>>,
    /// The row of an insert or update. The columns that a flat entry lists as null come last.
    pub after: Option<Vec<Field<'a>>>,
    /// The before image.
    pub before: Option<Vec<Field<'a>>>,
    /// A flat field that was read as a column, but is named like metadata that this entry does not have (O-13).
    pub doubtful: Option<&'a str>,
    pub(super) binary: Option<Binary>,
}

/// A column as an entry shows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field<'a> {
    /// Its name.
    pub name: Cow<'a, str>,
    /// Its value.
    pub value: Datum<'a>,
}

/// A value as an entry shows it, without a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum<'a> {
    /// A null, in whichever way the layout writes it.
    Null,
    /// A flat field, or a JSON string.
    Text(Cow<'a, str>),
    /// A JSON number, boolean, array or object, as it was written: no digit is lost.
    Json(&'a str),
}

impl Datum<'_> {
    /// Its text, unless it is null.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Null => None,
            Self::Text(text) => Some(text),
            Self::Json(text) => Some(text),
        }
    }
}

impl<'a> Field<'a> {
    /// The members of a JSON object.
    #[doc(hidden)]
    pub fn list(object: Json<'_, 'a>) -> Vec<Self> {
        let datum = |value: Json<'_, 'a>| match value.kind() {
            Kind::Null => Datum::Null,
            Kind::String => Datum::Text(value.text()),
            _ => Datum::Json(value.raw()),
        };
        let mut fields = Vec::with_capacity(object.members().count());
        fields.extend(object.members().map(|(name, value)| Self { name: name.text(), value: datum(value) }));
        fields
    }

    pub(super) fn find<'f>(fields: &'f [Self], name: &str) -> Option<&'f Datum<'a>> {
        fields.iter().find(|field| field.name == name).map(|field| &field.value)
    }
}

impl<'a> Decoded<'a> {
    pub(super) fn new(op: Op) -> Self {
        Self {
            op,
            snapshot: false,
            entity: Cow::Borrowed(""),
            id: None,
            ts_ms: 0,
            source_ts_ms: None,
            transaction: None,
            keys: Vec::new(),
            after: None,
            before: None,
            doubtful: None,
            binary: None,
        }
    }

    /// A column of the row: of the after image, or else of the before image, or else of the keys.
    pub fn column(&self, name: &str) -> Option<&Datum<'a>> {
        Field::find(self.after.as_ref().or(self.before.as_ref()).unwrap_or(&self.keys), name)
    }

    /// The change with typed values. An entry holds no types, so `type_of` gives each column's. Where it gives none,
    /// and inside arrays and maps, text is a `STRING` and other JSON takes the simplest type that loses nothing.
    /// A delete that shows no before image uses its key columns as its row.
    pub fn to_change(&self, type_of: impl Fn(&str) -> Option<ColumnType>) -> Result<Change, ValueError> {
        let column = |field: &Field<'_>| match self.typed(&field.value, type_of(&field.name)) {
            Ok(value) => Ok(Column::new(field.name.clone(), value)),
            Err(cause) => Err(ValueError(format!("column {}: {cause}", excerpt(&field.name)))),
        };
        let row = |fields: Option<&Vec<_>>| fields.map(|fields| fields.iter().map(column).collect()).transpose();
        let before = self.before.as_ref().or((self.op == Op::Delete).then_some(&self.keys));
        let mut change = Change::new(self.op, row(before)?, row(self.after.as_ref())?);
        change.snapshot = self.snapshot;
        change.transaction = (self.transaction.is_some() || self.source_ts_ms.is_some()).then(|| Transaction {
            id: self.transaction.as_deref().unwrap_or_default().to_owned(),
            ts_ms: self.source_ts_ms.and_then(|ms| ms.try_into().ok()),
        });
        Ok(change)
    }

    fn typed(&self, datum: &Datum<'_>, kind: Option<ColumnType>) -> Result<Value, ValueError> {
        let Some(text) = datum.text() else { return Ok(Value::Null(kind.unwrap_or(ColumnType::String))) };
        let invalid = |what: &str| ValueError(format!("{} is not {what}", excerpt(text)));
        let inferred = || Value::infer(Tape::default().read(text).map_err(|_| invalid("JSON"))?);
        match (kind, self.binary) {
            (None, _) if matches!(datum, Datum::Json(_)) => inferred(),
            (Some(kind @ (ColumnType::Array | ColumnType::Map)), _) => match inferred()? {
                value if value.column_type() == kind && !value.is_null() => Ok(value),
                _ => Err(invalid(&format!("a valid {kind}"))),
            },
            (Some(ColumnType::ByteArray), Some(Binary::Hex)) => hex(text).ok_or_else(|| invalid("hexadecimal")),
            (Some(ColumnType::ByteArray), None) => {
                Err(ValueError("an entry does not show its binaryEncoding: make the decoder from the settings".into()))
            }
            _ => Value::parse(kind.unwrap_or(ColumnType::String), text),
        }
    }
}

fn hex(text: &str) -> Option<Value> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let bytes = text.as_bytes().chunks(2).map(|pair| Some((digit(&pair[0])? * 16 + digit(pair.get(1)?)?) as u8));
    bytes.collect::<Option<_>>().map(Value::ByteArray)
}
