//! A field that is not as expected, and how fields are shown in a diff.

use crate::contracts::cdc::golden;
use crate::model::error::Stop;
use crate::model::escape::{printable, show};

/// A stored field's name and value.
pub(super) type Field = (Vec<u8>, Vec<u8>);

/// A field or member that is not as expected.
pub(super) struct Mismatch {
    pub(super) rule: &'static str,
    pub(super) message: String,
    /// Inside the field, such as `.list[2]`.
    pub(super) path: String,
    /// The field's name and that path, for the diff.
    pub(super) label: String,
    /// The value on each side of the diff, if that side has one.
    pub(super) expected: Option<String>,
    pub(super) actual: Option<String>,
}

impl Mismatch {
    pub(super) fn into_stop(self) -> Stop {
        let expected = self.line(self.expected.as_deref());
        let actual = self.line(self.actual.as_deref());
        Stop::broke(self.rule, self.message).with_diff(expected, actual)
    }

    fn line(&self, value: Option<&str>) -> String {
        value.map(|value| format!("{}  {value}\n", self.label)).unwrap_or_default()
    }
}

/// The value of the first field with this name.
pub(super) fn value_of<'a>(fields: &'a [Field], name: &[u8]) -> Option<&'a [u8]> {
    fields.iter().find(|(field, _)| field == name).map(|(_, value)| &value[..])
}

pub(super) fn show_stored(value: &[u8], is_json: bool) -> String {
    if is_json { printable(&String::from_utf8_lossy(value)).into_owned() } else { show(value) }
}

/// A stored entry as a page would show it.
pub(super) fn show_fields(fields: &[Field]) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, value)| (golden::show_name(name), show(value))).collect();
    golden::aligned(&fields, golden::name_width(&fields)).map(|line| line + "\n").collect()
}
