//! Whether an open point explains two document ids that differ (O-6, O-8 to O-12).

use sinkcheck_reference::cdc::{Decoded, Op};

use super::source::Source;
use crate::tools::audit::{after_entity, has_open_key, may_change_key};

/// Against a file, which gives the key mapping and the types. `expected` has the reference's id.
pub(super) fn is_allowed(source: &Source<'_>, expected: &Decoded<'_>, actual: &Decoded<'_>) -> bool {
    let (Some(reference), Some(id)) = (expected.id.as_deref(), actual.id.as_deref()) else {
        return expected.id.is_none() && expected.op != Op::Truncate;
    };
    let mapping = &source.table.mapping;
    let separator = mapping.separator.as_deref().unwrap_or("::");
    let [prefix, suffix] = [&mapping.prefix, &mapping.suffix].map(|part| part.as_deref().unwrap_or_default());
    // O-8: the separator after the prefix, and the one before the suffix, may each be left out.
    let [lead, trail] = [prefix, suffix].map(|part| if part.is_empty() { "" } else { separator });
    let values = reference.get(prefix.len() + lead.len()..reference.len().saturating_sub(suffix.len() + trail.len()));
    let is_joined_with =
        |(lead, trail)| values.is_some_and(|values| id == [prefix, lead, values, trail, suffix].concat());
    source.has_open_id || [("", trail), (lead, ""), ("", "")].into_iter().any(is_joined_with)
}

/// Between two servers, where neither is known.
pub(super) fn may_be_allowed(expected: &Decoded<'_>, actual: &Decoded<'_>) -> bool {
    let (Some(one), Some(other)) = (expected.id.as_deref(), actual.id.as_deref()) else {
        return expected.keys.is_empty() && expected.op != Op::Truncate;
    };
    let is_open = expected.keys.is_empty() || has_open_key(expected) || may_change_key(expected);
    let is_padded = expected.entity != actual.entity;
    match (after_entity(one, &expected.entity), after_entity(other, &actual.entity)) {
        _ if is_padded || expected.keys.is_empty() => true,
        (Some(one), Some(other)) => is_open || sorted(one.split("::")) == sorted(other.split("::")),
        (None, None) => is_open || letters(one) == letters(other),
        _ => false,
    }
}

/// Whether the id, which both have, is not the default one for the keys of both.
pub(super) fn is_mapped(expected: &Decoded<'_>, actual: &Decoded<'_>) -> bool {
    let is_default = |entry: &Decoded<'_>| {
        let keys = entry.keys.iter().map(|key| key.value.text().unwrap_or_default());
        let values = entry.id.as_deref().and_then(|id| after_entity(id, &entry.entity));
        values.is_some_and(|values| sorted(values.split("::")) == sorted(keys))
    };
    let has_keys = !expected.keys.is_empty() && !actual.keys.is_empty();
    has_keys && !(is_default(expected) && is_default(actual))
}

fn letters(id: &str) -> Vec<char> {
    sorted(id.chars().filter(|character| character.is_alphanumeric()))
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}
