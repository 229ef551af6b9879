//! Typed column values. A new type is a variant here, read in `parse` and written in `encode::format`.

mod infer;
mod parse;
mod wire;

use std::fmt;
use std::str::FromStr;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

/// A named value: a row's column, or a map's member.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// Its value, which includes its type.
    pub value: Value,
}

impl Column {
    /// A column with this name and value.
    pub fn new(name: impl Into<String>, value: Value) -> Self {
        Self { name: name.into(), value }
    }
}

/// A value of the source database.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is the protocol's type of the same name")]
pub enum Value {
    Null(ColumnType),
    String(String),
    Boolean(bool),
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    BigInteger(BigInt),
    Float(f32),
    Double(f64),
    BigDecimal(BigDecimal),
    ByteArray(Vec<u8>),
    LocalDate(Date),
    LocalTime(Time),
    LocalDateTime(DateTime),
    OffsetTime(Time, Offset),
    OffsetDateTime(DateTime, Offset),
    Array(Vec<Value>),
    Map(Vec<Column>),
    Other(String),
}

impl Value {
    /// How deep arrays and maps may nest.
    pub const MAX_DEPTH: usize = 128;
    /// How many digits a number may have once its exponent is written out. PostgreSQL's widest has 147,455.
    pub const MAX_DIGITS: u64 = 200_000;

    /// Whether it is a null of any type.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null(_))
    }

    /// The text that the source gives for it, as an adapter gets it, or None for a null. A decimal keeps its trailing
    /// zeros, and may have an exponent. Bytes are in Base64, and times in ISO 8601. An array or a map is JSON, with each
    /// scalar's text as a string.
    ///
    /// ```
    /// use sinkcheck_reference::cdc::{Column, ColumnType, Value};
    ///
    /// let price = Value::parse(ColumnType::BigDecimal, "23.50")?;
    /// assert_eq!(price.source_text().as_deref(), Some("23.50"));
    ///
    /// let null = Value::Null(ColumnType::Int);
    /// assert_eq!(null.source_text(), None);
    ///
    /// let map = Value::Map(vec![Column::new("a", Value::Array(vec![price, null]))]);
    /// assert_eq!(map.source_text().as_deref(), Some(r#"{"a":["23.50",null]}"#));
    /// # Ok::<(), sinkcheck_reference::cdc::ValueError>(())
    /// ```
    pub fn source_text(&self) -> Option<String> {
        (!self.is_null()).then(|| super::encode::source_text(self))
    }
}

macro_rules! column_types {
    ($($variant:ident $name:literal),* $(,)?) => {
        /// The `type` of a column in the adapter protocol.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ColumnType {
            $(#[doc = concat!("`", $name, "`")] $variant),*
        }

        impl ColumnType {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in the protocol.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }

            #[inline]
            fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl Value {
            /// Its type, which a null has too.
            pub fn column_type(&self) -> ColumnType {
                match self {
                    Self::Null(kind) => *kind,
                    $(Self::$variant(..) => ColumnType::$variant),*
                }
            }
        }
    };
}

column_types! {
    String "STRING",
    Boolean "BOOLEAN",
    Byte "BYTE",
    Short "SHORT",
    Int "INT",
    Long "LONG",
    BigInteger "BIG_INTEGER",
    Float "FLOAT",
    Double "DOUBLE",
    BigDecimal "BIG_DECIMAL",
    ByteArray "BYTE_ARRAY",
    LocalDate "LOCAL_DATE",
    LocalTime "LOCAL_TIME",
    LocalDateTime "LOCAL_DATE_TIME",
    OffsetTime "OFFSET_TIME",
    OffsetDateTime "OFFSET_DATE_TIME",
    Array "ARRAY",
    Map "MAP",
    Other "OTHER",
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Reads a name in any letter case.
impl FromStr for ColumnType {
    type Err = ValueError;

    #[inline]
    fn from_str(name: &str) -> Result<Self, ValueError> {
        let any_case = || Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name));
        Self::named(name).or_else(any_case).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
            ValueError(format!("{} is not a type; the types are {}", excerpt(name), names.join(", ")))
        })
    }
}

/// A text that is not a value of its type, or not a type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(pub(super) String);

/// Quotes the start of a text for a message.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}
