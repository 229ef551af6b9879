//! Recognising an entry's layout, even when the entry breaks rules.

use super::Shape;
use crate::json::Tape;

pub(super) fn shape(fields: &[(&str, &str)]) -> Option<Shape> {
    // The first prefix that fits is the metadata's, since the columns come later.
    let prefixes = fields.iter().filter_map(|(name, _)| name.strip_suffix("entity").or(name.strip_suffix("snapshot")));
    let is_flat = |prefix: &&str| {
        has_cdc_names(|wanted| fields.iter().any(|(name, _)| name.strip_prefix(prefix) == Some(wanted)))
    };
    if let Some(prefix) = prefixes.take(32).find(is_flat) {
        return Some(Shape::Flat { prefix: prefix.into() });
    }
    let mut tape = Tape::default();
    let (field, _) =
        fields.iter().filter(|(_, value)| may_be_cdc(value)).find(|(_, value)| match tape.read(value) {
            Ok(json) => has_cdc_names(|wanted| json.members().any(|(name, _)| name.text() == wanted)),
            Err(_) => value.starts_with('{') && has_cdc_names(|wanted| value.contains(&format!("\"{wanted}\""))),
        })?;
    Some(Shape::Json { field: (*field).into() })
}

/// This spares most values of other formats the parser. A name can also be written with escapes.
fn may_be_cdc(value: &str) -> bool {
    value.trim_start().starts_with('{') && ["entity", "snapshot", "\\u"].iter().any(|part| value.contains(part))
}

/// Other formats have `op`, `key` and `ts_ms` too. `entity` and `snapshot` identify this format.
fn has_cdc_names(has: impl Fn(&str) -> bool) -> bool {
    let count = |names: &[&str]| names.iter().filter(|name| has(name)).count();
    let others = count(&["op", "key", "keys", "ts_ms", "source_ts_ms", "transaction"]);
    matches!((count(&["entity", "snapshot"]), others), (2, 1..) | (1, 4..))
}
