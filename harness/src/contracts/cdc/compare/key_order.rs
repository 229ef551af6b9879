//! O-25: a flat delete may show its key columns in any order. Pages need no note for it, since the change shows that it is a delete.

use super::origin::Origin;
use crate::contracts::cdc::golden::{Expected, Reading};

/// Whether two lists of field names differ at most in the order of a flat delete's key columns.
pub(super) fn is_same_but_for_key_order(origin: Origin<'_>, wanted: &[&[u8]], found: &[&[u8]]) -> bool {
    let keys: Vec<&[u8]> = origin.entity.keys.iter().map(String::as_bytes).collect();
    origin.is_flat_delete()
        && wanted.iter().zip(found).all(|(one, other)| one == other || (keys.contains(one) && keys.contains(other)))
        && sorted(wanted.to_vec()) == sorted(found.to_vec())
}

/// Whether this is a flat delete's nulls field, with the expected names in another order.
pub(super) fn has_reordered_nulls(origin: Origin<'_>, name: &[u8], expected: &Expected, actual: Option<&[u8]>) -> bool {
    if !origin.is_flat_delete() || origin.setup.metadata(name) != Some("nulls") {
        return false;
    }
    let Expected::One(Reading::Text(wanted)) = expected else { return false };
    let Some(wanted) = names_in(wanted) else { return false };
    let Some(actual) = actual.and_then(names_in) else { return false };
    wanted != actual && sorted(wanted) == sorted(actual)
}

fn names_in(list: &[u8]) -> Option<Vec<String>> {
    serde_json::from_slice(list).ok()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}
