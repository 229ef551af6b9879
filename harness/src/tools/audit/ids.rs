//! Judging document ids without knowing the entity's key mapping (ID rules).
//!
//! A mapping can make almost any id, so a single entry cannot show that its id is wrong. But if most of an entity's ids
//! have the default form, the entity has no mapping and its other ids are wrong. Ids at the start or the end of the
//! stream are an exception, because a mapping may have been added or removed there.

use sinkcheck_reference::cdc::{Datum, Decoded, Field, Op};

use super::tally::Tally;
use crate::model::escape::excerpt;
use crate::tools::streams::Id;

/// The document ids seen so far for one entity.
#[derive(Default)]
pub(super) struct DocumentIds {
    default_ids: u64,
    /// The non-default ids since the last default id, and whether a mapping could have made any of them.
    run: Tally,
    run_may_be_mapped: bool,
    /// Whether an id of `run` may be the entity's name and the values of other columns.
    run_of_columns: bool,
    /// Non-default ids that no mapping explains.
    unexplained: Tally,
    mapped: u64,
    /// Whether a mapping that changes only the columns has been seen.
    uses_other_columns: bool,
    /// Entries whose id is made of their columns, though they name no key.
    keyless: Tally,
    renamed: Tally,
}

pub(super) struct IdVerdict {
    pub(super) wrong_ids: Tally,
    pub(super) missing_keys: Tally,
    /// How many ids were not judged, because a mapping may have made them.
    pub(super) mapped: u64,
    /// Updates whose id is right if they changed a key (O-11).
    pub(super) renamed: Tally,
}

impl DocumentIds {
    pub(super) fn add(&mut self, at: Id, entry: &Decoded<'_>) {
        let Some(id) = entry.id.as_deref() else { return };
        let row = entry.after.as_deref().or(entry.before.as_deref());
        let values = after_entity(id, &entry.entity);
        let of_columns = || values.zip(row).is_some_and(|(values, row)| is_joined(values, row, 0, false, &mut 1000));
        if entry.keys.is_empty() {
            if of_columns() {
                self.keyless.add(at, || format!("the entry has the id \"{}\", but no key columns", excerpt(id, 80)));
            }
        } else if values.is_some_and(|values| is_joined(values, &entry.keys, 0, true, &mut 1000)) {
            if self.run.count > 0 {
                // A mapping of other columns makes default ids too, but only in rows where those columns equal the key.
                self.uses_other_columns |=
                    self.run_of_columns && row.is_some_and(|row| has_copy_of_key(&entry.keys, row));
                let is_explained = self.run_of_columns && (self.uses_other_columns || row.is_none());
                self.close_run(self.default_ids == 0 || is_explained);
            }
            self.default_ids += 1;
        } else if values.is_some() && has_open_key(entry) {
            // Not judged.
        } else if values.is_some() && may_change_key(entry) {
            self.renamed.add(at, String::new);
        } else {
            self.run_of_columns = self.run_of_columns || values.is_some() && row.is_none() || of_columns();
            self.run_may_be_mapped =
                self.run_may_be_mapped || self.run_of_columns || may_be_mapped(id, &entry.keys, row);
            self.run.add(at, || {
                let keys: Vec<_> = entry.keys.iter().map(|key| key.value.text().unwrap_or_default()).collect();
                let (id, keys) = (excerpt(id, 80), excerpt(&keys.join("::"), 80));
                format!(
                    "the id \"{id}\" is not made of the entity and its key \"{keys}\", unlike the entity's other ids"
                )
            });
        }
    }

    fn close_run(&mut self, may_be_explained: bool) {
        self.run_of_columns = false;
        let run = std::mem::take(&mut self.run);
        if std::mem::take(&mut self.run_may_be_mapped) && may_be_explained {
            self.mapped += run.count;
        } else {
            self.unexplained.merge(run);
        }
    }

    pub(super) fn finish(mut self) -> IdVerdict {
        self.close_run(true);
        let minority = |tally: &Tally| tally.count < self.default_ids;
        let mapped = self.mapped + if minority(&self.unexplained) { 0 } else { self.unexplained.count };
        let [wrong_ids, missing_keys] =
            [self.unexplained, self.keyless].map(|tally| Some(tally).filter(minority).unwrap_or_default());
        IdVerdict { wrong_ids, missing_keys, mapped, renamed: self.renamed }
    }
}

/// What follows `scope::collection::`. Any dot in the entity's name may separate scope and collection, or none may.
pub(crate) fn after_entity<'a>(id: &'a str, entity: &str) -> Option<&'a str> {
    let shared = id.bytes().zip(entity.bytes()).take_while(|(a, b)| a == b).count();
    let rest = match entity.get(shared..)? {
        "" => id.get(shared..)?,
        collection => id.get(shared..)?.strip_prefix("::")?.strip_prefix(collection.strip_prefix('.')?)?,
    };
    rest.strip_prefix("::")
}

/// Whether a text is values of these columns joined by `::`, in any order (O-11); with `all`, every column must appear
/// once. `used` has a bit for each column that is taken. The search stops when `budget` runs out.
fn is_joined(text: &str, columns: &[Field<'_>], used: u64, all: bool, budget: &mut u32) -> bool {
    columns.iter().enumerate().any(|(index, column)| {
        let bit = 1u64.checked_shl(index as u32).unwrap_or(0);
        let rest =
            text.strip_prefix(column.value.text().unwrap_or_default()).filter(|_| used & bit == 0 && *budget > 0);
        let Some(rest) = rest else { return false };
        *budget -= 1;
        match rest.strip_prefix("::") {
            Some(rest) => is_joined(rest, columns, used | bit, all, budget),
            None => rest.is_empty() && (!all || (used | bit).count_ones() as usize == columns.len()),
        }
    })
}

/// Whether a key may be neither a string nor an integer. The contract leaves the id of such a key open (O-11).
pub(crate) fn has_open_key(entry: &Decoded<'_>) -> bool {
    let is_plain = |key: &Field<'_>| match &key.value {
        Datum::Null => true,
        Datum::Json(number) => number.parse::<i64>().is_ok(),
        Datum::Text(text) => {
            let may_be_decimal_or_time = text.bytes().all(|byte| b"0123456789.:+-TZ".contains(&byte));
            !may_be_decimal_or_time && text.trim() == text && !matches!(&**text, "NaN" | "Infinity" | "-Infinity")
        }
    };
    !entry.keys.iter().all(is_plain)
}

pub(crate) fn may_change_key(entry: &Decoded<'_>) -> bool {
    let kept = |key| entry.before.as_ref().is_some_and(|before| before.contains(key));
    entry.op == Op::Update && !entry.keys.iter().all(kept)
}

/// Whether a column that is not a key has the same value as a key.
fn has_copy_of_key(keys: &[Field<'_>], row: &[Field<'_>]) -> bool {
    let is_key = |column: &&Field<'_>| keys.iter().any(|key| key.name == column.name);
    row.iter()
        .filter(|column| !is_key(column))
        .any(|column| keys.iter().any(|key| key.value.text() == column.value.text()))
}

/// Whether the id holds its key or another column, as every mapped id does.
fn may_be_mapped(id: &str, keys: &[Field<'_>], row: Option<&[Field<'_>]>) -> bool {
    let is_word = |text: &str| id.split(|character: char| !character.is_alphanumeric()).any(|word| word == text);
    let is_in_id = |text: &str| !text.is_empty() && if text.len() < 4 { is_word(text) } else { id.contains(text) };
    keys.iter().all(|key| id.contains(key.value.text().unwrap_or_default()))
        || row.is_none_or(|row| row.iter().filter_map(|column| column.value.text()).any(is_in_id))
}
