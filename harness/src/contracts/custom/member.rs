//! Finding a member of an entry, whose fields may hold several JSON values.

use super::compare;
use super::page::Item;
use super::pattern::Pattern;
use crate::model::escape::quote;

/// The value at a dotted path. With no `field` it is taken from the first field that has it, and a path that none has
/// may start with a field's name. An error means that there is nowhere to look.
pub(super) fn find(entry: &Item<Vec<u8>>, field: Option<&str>, path: &str) -> Result<Option<Pattern>, String> {
    let fields = entry.fields.iter().filter(|(name, _)| field.is_none_or(|field| name == field.as_bytes()));
    let values = fields.map(|(name, bytes)| (name, Pattern::of(bytes)));
    let documents: Vec<_> = values.filter(|(_, value)| !matches!(value, Pattern::Text(_))).collect();
    if documents.is_empty() {
        return Err(match field {
            Some(field) => format!("the last entry has no field {} that holds JSON", quote(field)),
            None => "no field of the last entry holds JSON".into(),
        });
    }
    let mut found = documents.iter().find_map(|(_, document)| at(document, path));
    if found.is_none() && field.is_none() {
        found = documents.iter().find_map(|(name, document)| {
            at(document, path.strip_prefix(str::from_utf8(name).ok()?)?.strip_prefix('.')?)
        });
    }
    Ok(found.cloned())
}

fn at<'a>(document: &'a Pattern, path: &str) -> Option<&'a Pattern> {
    path.split('.').try_fold(document, |value, name| match value {
        Pattern::Object(members) => compare::member(members, name),
        Pattern::Array(elements) => elements.get(name.parse::<usize>().ok()?),
        _ => None,
    })
}
