//! Decodes a stream entry back into its change, and records each rule that the entry breaks.

mod decoded;
mod flat;
mod infer;
mod json;
mod rules;

use std::fmt;

use super::Settings;
use super::settings::Layout;
pub use decoded::{Datum, Decoded, Field};

/// A rule that an entry breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rule}: {problem}")]
pub struct DecodeError {
    /// The rule's id in the contract, such as `FLAT-2`.
    pub rule: &'static str,
    /// What the entry holds instead.
    pub problem: String,
}

/// Reads entries. It accepts every choice that the contract leaves open, so it reads the entries of any correct sink.
///
/// ```
/// use sinkcheck_reference::cdc::{Datum, Decoder, Op, Settings};
///
/// let fields = [("_op", "insert"), ("_snapshot", "false"), ("_entity", "shop.customers"), ("_ts_ms", "1700000000000"),
///               ("name", "Ada"), ("_nulls", r#"["age"]"#)];
/// let change = Decoder::new(&Settings::default()).decode(&fields)?;
/// assert_eq!((change.op, &*change.entity), (Op::Insert, "shop.customers"));
/// assert_eq!(change.column("name").and_then(Datum::text), Some("Ada"));
/// assert_eq!(change.column("age"), Some(&Datum::Null));
/// # Ok::<(), sinkcheck_reference::cdc::DecodeError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoder {
    shape: Shape,
    /// None when the shape was inferred: then rules that depend on other settings are not checked.
    settings: Option<Settings>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Shape {
    Flat { prefix: String },
    Json { field: String },
}

impl Decoder {
    /// A decoder for entries that were written under these settings.
    pub fn new(settings: &Settings) -> Self {
        let shape = match &settings.layout {
            Layout::Flat { prefix, .. } => Shape::Flat { prefix: prefix.clone() },
            Layout::Json { field } => Shape::Json { field: field.clone() },
        };
        Self { shape, settings: Some(settings.clone()) }
    }

    /// A decoder for the layout of this entry, and its prefix or field name; `None` if it is not a cdc entry.
    /// An entry does not show which text is the sentinel or how bytes are encoded, so the decoder reads both as text.
    pub fn infer<N: AsRef<[u8]>, V: AsRef<[u8]>>(fields: &[(N, V)]) -> Option<Self> {
        infer::shape(&as_text(fields, &mut BrokenRules(&mut Vec::new()))).map(|shape| Self { shape, settings: None })
    }

    /// Whether the layout is JSON, and its field name; or else the flat layout's prefix.
    #[doc(hidden)]
    pub fn layout(&self) -> (bool, &str) {
        match &self.shape {
            Shape::Flat { prefix } => (false, prefix),
            Shape::Json { field } => (true, field),
        }
    }

    /// Whether both read the same layout, with the same prefix or field name.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        self.shape == other.shape
    }

    /// The rule that an entry breaks if it has the layout, prefix or field name of `found` instead of this decoder's.
    pub fn layout_error(&self, found: &Self) -> DecodeError {
        let rule = match (&self.shape, &found.shape) {
            (Shape::Flat { .. }, Shape::Flat { .. }) => "FLAT-3",
            (Shape::Flat { .. }, Shape::Json { .. }) => "FLAT-1",
            (Shape::Json { .. }, _) => "JSON-1",
        };
        DecodeError { rule, problem: format!("the entry has {found}, not {self}") }
    }

    /// Reads the names and values of one entry, in their order. Fails with the first rule that it breaks.
    pub fn decode<'a, N: AsRef<[u8]>, V: AsRef<[u8]>>(&self, fields: &'a [(N, V)]) -> Result<Decoded<'a>, DecodeError> {
        let mut errors = Vec::new();
        match self.inspect(fields, &mut errors) {
            Some(decoded) if errors.is_empty() => Ok(decoded),
            _ => Err(errors.swap_remove(0)),
        }
    }

    /// Reads as much as can be read, and adds every broken rule to `errors`. Returns `None` only after adding an error.
    pub fn inspect<'a, N: AsRef<[u8]>, V: AsRef<[u8]>>(
        &self,
        fields: &'a [(N, V)],
        errors: &mut Vec<DecodeError>,
    ) -> Option<Decoded<'a>> {
        let broken = &mut BrokenRules(errors);
        let fields = as_text(fields, broken);
        let settings = self.settings.as_ref();
        let decoded = match &self.shape {
            Shape::Flat { prefix } => flat::read(&fields, prefix, settings, broken),
            Shape::Json { field } => json::read(&fields, field, settings, broken),
        };
        decoded.map(|decoded| Decoded { binary: settings.map(|settings| settings.binary), ..decoded })
    }
}

/// The layout in words, such as `the FLAT layout with the prefix "_"`.
impl fmt::Display for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.shape {
            Shape::Flat { prefix } => write!(f, "the FLAT layout with the prefix {}", super::value::excerpt(prefix)),
            Shape::Json { field } => write!(f, "the JSON layout in the field {}", super::value::excerpt(field)),
        }
    }
}

struct BrokenRules<'a>(&'a mut Vec<DecodeError>);

impl BrokenRules<'_> {
    #[cold]
    fn add(&mut self, rule: &'static str, problem: impl Into<String>) {
        self.0.push(DecodeError { rule, problem: problem.into() });
    }
}

fn as_text<'a, N: AsRef<[u8]>, V: AsRef<[u8]>>(
    fields: &'a [(N, V)],
    broken: &mut BrokenRules,
) -> Vec<(&'a str, &'a str)> {
    let mut text = |name: &[u8], bytes: &'a [u8]| {
        str::from_utf8(bytes).unwrap_or_else(|_| {
            let name = super::value::excerpt(&String::from_utf8_lossy(name));
            broken.add("VAL-1", format!("the field {name} is not UTF-8: neither text nor encoded bytes (VAL-8)"));
            "\u{fffd}"
        })
    };
    let pairs = fields.iter().map(|(name, value)| (name.as_ref(), value.as_ref()));
    pairs.map(|(name, value)| (text(name, name), text(name, value))).collect()
}
