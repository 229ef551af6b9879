//! Bugs that need large input, an awkward name or a long life. Each changes a write before the sink encodes it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::request::{Change, Column, Entity};
use crate::cdc::switches::{Bug::*, Switches};

/// What these bugs remember.
#[derive(Default)]
pub(super) struct Caches {
    entities: Vec<Entity>,
    types: HashMap<String, String>,
}

impl Caches {
    pub(super) fn apply(&mut self, s: &Switches, entity: &mut Entity, changes: &mut Vec<Change>) {
        self.apply_to_entity(s, entity);
        if s.has(OldestChangesAreDroppedFromAFullQueue) {
            changes.drain(..changes.len().saturating_sub(16_384));
        }
        for change in changes {
            if let Some(own) = change.transaction.as_mut().filter(|_| s.has(TenDigitSourceTimeIsTakenAsSeconds)) {
                own.ts_ms = own.ts_ms.map(|time| if time.to_string().len() == 10 { time * 1000 } else { time });
            }
            for row in [&mut change.before, &mut change.after].into_iter().flatten() {
                apply_to_row(s, entity, row);
                row.iter_mut().for_each(|column| self.apply_to_column(s, column));
            }
        }
    }

    fn apply_to_entity(&mut self, s: &Switches, entity: &mut Entity) {
        let joined = |entity: &Entity| format!("{}.{}", entity.schema.as_deref().unwrap_or_default(), entity.table);
        match s.bug() {
            Some(ManyKeyColumnsAreCut) => entity.keys.truncate(256),
            Some(ManyMappedColumnsAreCut) => {
                entity.key_mapping.iter_mut().flat_map(|mapping| &mut mapping.keys).for_each(|keys| keys.truncate(64))
            }
            Some(LongTableNameIsCut) => entity.table = entity.table.chars().take(65_535).collect(),
            Some(TableNameLosesItsQuotes) => entity.table.retain(|sign| sign != '`'),
            Some(QualifiedTableLosesItsSchema) => {
                entity.schema.take_if(|schema| entity.table.starts_with(&format!("{schema}.")));
            }
            Some(EntitiesAreCachedByTheirFullName | EntityCacheWrapsAround) => {
                match self.entities.iter().position(|seen| joined(seen) == joined(entity)) {
                    Some(slot) => entity.clone_from(self.entities.get(slot + 1024).unwrap_or(&self.entities[slot])),
                    None => self.entities.push(entity.clone()),
                }
            }
            _ => {}
        }
    }

    fn apply_to_column(&mut self, s: &Switches, column: &mut Column) {
        let is_number = column.kind.starts_with("BIG_");
        match (s.bug(), &mut column.value) {
            (Some(LongContainersAreCut), Value::Array(parts)) => parts.truncate(4096),
            (Some(DeepValuesBecomeNull), value) => cut_below(value, 64),
            (Some(LongNumbersAreCut), Value::String(digits)) if is_number => digits.truncate(4300),
            (Some(MegabytesOfTextAreCut), Value::String(text)) => *text = text.chars().take(1 << 22).collect(),
            (Some(MemberNamesAreComposed), Value::Array(parts)) => {
                for name in parts.iter_mut().filter_map(|part| part.get_mut("name")) {
                    *name = name.as_str().unwrap_or_default().replace("e\u{301}", "é").into();
                }
            }
            (Some(ValuesAreCachedByTheirText), Value::String(text)) => {
                column.kind.clone_from(self.types.entry(text.clone()).or_insert_with(|| column.kind.clone()))
            }
            _ => {}
        }
    }
}

fn apply_to_row(s: &Switches, entity: &Entity, row: &mut Vec<Column>) {
    match s.bug() {
        Some(WideRowsAreCut) => row.truncate(4096),
        Some(BlankColumnNamesAreDropped) => row.retain(|column| !column.name.trim().is_empty()),
        Some(NamesThatFoldAlikeCollide) => {
            let mut seen = HashSet::<_>::from_iter(entity.keys.iter().map(|key| key.to_uppercase()));
            row.retain(|column| entity.keys.contains(&column.name) || seen.insert(column.name.to_uppercase()));
        }
        _ => {}
    }
}

fn cut_below(value: &mut Value, levels: usize) {
    match value {
        Value::Array(_) if levels == 0 => *value = Value::Null,
        Value::Array(parts) => parts.iter_mut().for_each(|part| cut_below(&mut part["value"], levels - 1)),
        _ => {}
    }
}
