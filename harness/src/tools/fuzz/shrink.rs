//! Simpler cases to try in place of one that fails.
//!
//! proptest shrinks the draws that made a case, each once, so it cannot drop a column after the rows that were drawn
//! for it, or lift a value out of an array. These edits work on the case itself, and repeat until none helps.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sinkcheck_reference::cdc::{ColumnType, Entity, Op};

use super::trial::{Change, Datum, Trial, Write};

/// The passes that remove most come first, so that the later passes have little left to try.
pub(super) const PASSES: [fn(&Trial) -> Vec<Trial>; 9] =
    [writes, environment, sizes, changes, details, columns, entities, values, names];

fn edited(trial: &Trial, edit: impl FnOnce(&mut Trial)) -> Trial {
    let mut trial = trial.clone();
    edit(&mut trial);
    trial
}

/// Lists of one item, and then lists with one item removed.
fn fewer<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let positions = 0..if items.len() > 1 { items.len() } else { 0 };
    let without = positions.clone().map(|at| [&items[..at], &items[at + 1..]].concat());
    positions.map(|at| vec![items[at].clone()]).chain(without).collect()
}

fn writes(trial: &Trial) -> Vec<Trial> {
    fewer(&trial.writes).into_iter().map(|writes| edited(trial, |trial| trial.writes = writes)).collect()
}

fn environment(trial: &Trial) -> Vec<Trial> {
    let edits: [fn(&mut Trial); 7] = [
        |trial| trial.writes.iter_mut().for_each(|write| write.fault = None),
        |trial| trial.key_holds_string = false,
        |trial| trial.splits_replies = false,
        |trial| trial.database = None,
        |trial| trial.sign_in = None,
        |trial| trial.uses_tls = false,
        |trial| trial.settings.clear(),
    ];
    let mut found = Vec::from(edits.map(|edit| edited(trial, edit)));
    for (at, write) in trial.writes.iter().enumerate() {
        let faults = write.fault.into_iter().flat_map(|(fault, _)| [None, Some((fault, 1))]);
        found.extend(faults.map(|fault| edited(trial, |trial| trial.writes[at].fault = fault)));
    }
    found.extend(trial.settings.keys().map(|name| edited(trial, |trial| drop(trial.settings.remove(name)))));
    for name in ["payloadLayout", "nullValueMode", "binaryEncoding", "trimStrategy"] {
        let choice = trial.settings.get(name).and_then(|choice| choice.as_str());
        found.extend(choice.map(|choice| edited(trial, |trial| trial.settings[name] = choice.to_uppercase().into())));
    }
    found
}

/// A size less by a half, by a quarter and so on, which ends at the smallest that fails.
fn sizes(trial: &Trial) -> Vec<Trial> {
    let sized = trial.writes.iter().enumerate().filter_map(|(at, write)| Some((at, write.size?)));
    let smaller = sized.flat_map(|(at, (size, count))| cuts(count).map(move |cut| (at, (size, count - cut))));
    smaller.map(|(at, size)| edited(trial, |trial| trial.writes[at].size = Some(size))).collect()
}

fn cuts(length: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(length / 2), |cut| Some(cut / 2)).take_while(|cut| *cut > 0)
}

fn changes(trial: &Trial) -> Vec<Trial> {
    let of = |(at, write): (usize, &Write)| {
        fewer(&write.changes).into_iter().map(move |changes| edited(trial, |trial| trial.writes[at].changes = changes))
    };
    trial.writes.iter().enumerate().flat_map(of).collect()
}

fn details(trial: &Trial) -> Vec<Trial> {
    let edits: [fn(&mut Change); 6] = [
        |change| (change.op, change.old) = (Op::Insert, None),
        |change| {
            if let Some(old) = change.old.take() {
                (change.op, change.row) = (Op::Insert, old);
            }
        },
        |change| change.old = None,
        |change| change.snapshot = false,
        |change| change.snapshot_transaction = None,
        |change| change.transaction = None,
    ];
    let count = trial.writes.iter().map(|write| write.changes.len()).sum();
    let of = |at| edits.map(|edit| edited(trial, |trial| trial.changes_mut().nth(at).into_iter().for_each(edit)));
    (0..count).flat_map(of).collect()
}

fn column_names(trial: &Trial) -> Vec<&str> {
    let mut names: Vec<_> = trial.cells().map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// An entity keeps a key column, since one with none is partly an open point (O-12).
fn columns(trial: &Trial) -> Vec<Trial> {
    let keeping = |kept: Vec<&str>| {
        edited(trial, |trial| {
            for Write { entity, changes, .. } in &mut trial.writes {
                if entity.keys.iter().any(|key| kept.contains(&key.as_str())) {
                    entity.keys.retain(|key| kept.contains(&key.as_str()));
                }
                let is_kept = |name: &String| kept.contains(&name.as_str()) || entity.keys.contains(name);
                if let Some(mapping) = &mut entity.key_mapping {
                    mapping.keys.iter_mut().for_each(|keys| keys.retain(is_kept));
                    mapping.keys.take_if(|keys| keys.is_empty());
                }
                changes.iter_mut().flat_map(Change::rows_mut).for_each(|row| row.retain(|(name, _)| is_kept(name)));
            }
        })
    };
    [Vec::new()].into_iter().chain(fewer(&column_names(trial))).map(keeping).collect()
}

/// An edit applies to all writes, so that one name never refers to two different entities.
fn entities(trial: &Trial) -> Vec<Trial> {
    let edits: [fn(&mut Entity); 8] = [
        |entity| entity.key_mapping = None,
        |entity| entity.schema = None,
        |entity| entity.stream_key = None,
        |entity| entity.pipeline_batch_size = None,
        |entity| entity.key_mapping.iter_mut().for_each(|mapping| mapping.keys = None),
        |entity| entity.key_mapping.iter_mut().for_each(|mapping| mapping.suffix = None),
        |entity| entity.key_mapping.iter_mut().for_each(|mapping| mapping.separator = None),
        |entity| entity.key_mapping.iter_mut().for_each(|mapping| mapping.prefix = None),
    ];
    let to_all = |edit: fn(&mut Entity)| {
        edited(trial, |trial| trial.writes.iter_mut().for_each(|write| edit(&mut write.entity)))
    };
    let mut found = Vec::from(edits.map(to_all));
    if trial.writes.iter().any(|write| write.entity.keys != ["id"]) {
        found.push(edited(trial, give_plain_keys));
    }
    found
}

/// Keys every entity by a new column `id`, so that its old key columns can be removed.
fn give_plain_keys(trial: &mut Trial) {
    trial.rename("id", "old_id");
    trial.writes.iter_mut().for_each(|write| write.entity.keys = vec!["id".into()]);
    for (number, change) in (1..).zip(trial.changes_mut().filter(|change| change.op != Op::Truncate)) {
        change
            .rows_mut()
            .for_each(|row| row.insert(0, ("id".into(), Datum::Scalar(ColumnType::Int, format!("{number}")))));
    }
}

/// Equal cells change together, so that an update keeps its key.
fn values(trial: &Trial) -> Vec<Trial> {
    let replacing = |cell: &(String, Datum), new: Datum| {
        edited(trial, |trial| {
            let cells = trial.changes_mut().flat_map(Change::rows_mut).flatten();
            cells.filter(|own| *own == cell).for_each(|own| own.1 = new.clone());
        })
    };
    trial.cells().flat_map(|cell| simpler(&cell.1).into_iter().map(move |new| replacing(cell, new))).collect()
}

fn simpler(datum: &Datum) -> Vec<Datum> {
    let mut found = vec![Datum::one()];
    add_descendants(datum, &mut found);
    match datum {
        _ if *datum == Datum::one() => found.clear(),
        Datum::Null(_) => found.push(Datum::Null(ColumnType::Int)),
        Datum::Scalar(kind, text) => {
            found.extend(simpler_texts(*kind, text).into_iter().map(|text| Datum::Scalar(*kind, text)));
        }
        Datum::Array(elements) => {
            found.extend(fewer(elements).into_iter().map(Datum::Array));
            for (at, element) in elements.iter().enumerate() {
                found.extend(simpler(element).into_iter().map(|new| Datum::Array(replaced(elements, at, new))));
            }
        }
        Datum::Map(members) => {
            found.extend(fewer(members).into_iter().map(Datum::Map));
            found.push(Datum::Array(members.iter().map(|(_, member)| member.clone()).collect()));
            for (at, (name, member)) in members.iter().enumerate() {
                let renamed = (members.len() == 1).then(|| ("a".to_owned(), member.clone()));
                let others = simpler(member).into_iter().map(|new| (name.clone(), new));
                found.extend(renamed.into_iter().chain(others).map(|new| Datum::Map(replaced(members, at, new))));
            }
        }
    }
    found
}

/// Every value nested in this one, the deepest first.
fn add_descendants(datum: &Datum, found: &mut Vec<Datum>) {
    let children = match datum {
        Datum::Array(elements) => elements.iter().collect(),
        Datum::Map(members) => members.iter().map(|(_, member)| member).collect(),
        _ => Vec::new(),
    };
    for child in children {
        add_descendants(child, found);
        found.push(child.clone());
    }
}

fn replaced<T: Clone>(items: &[T], at: usize, new: T) -> Vec<T> {
    [&items[..at], &[new], &items[at + 1..]].concat()
}

/// The type's simplest value, and then parts of a text or of bytes.
fn simpler_texts(kind: ColumnType, text: &str) -> Vec<String> {
    let simplest = match kind {
        ColumnType::String | ColumnType::Other => "a",
        ColumnType::Boolean => "true",
        ColumnType::ByteArray => "AQ==",
        ColumnType::LocalDate => "2001-02-03",
        ColumnType::LocalTime => "04:05:06",
        ColumnType::LocalDateTime => "2001-02-03T04:05:06",
        ColumnType::OffsetTime => "04:05:06Z",
        ColumnType::OffsetDateTime => "2001-02-03T04:05:06Z",
        _ => "1",
    };
    let mut found = vec![simplest.to_owned()];
    match kind {
        ColumnType::String | ColumnType::Other => {
            found.extend(parts(&Vec::from_iter(text.chars())).into_iter().map(String::from_iter));
        }
        ColumnType::ByteArray => {
            found.extend(
                parts(&STANDARD.decode(text).unwrap_or_default()).into_iter().map(|part| STANDARD.encode(part)),
            );
        }
        _ => {}
    }
    found
}

/// The items with a half removed from either end, then a quarter, and so on.
fn parts<T>(items: &[T]) -> Vec<&[T]> {
    cuts(items.len()).flat_map(|cut| [&items[..items.len() - cut], &items[cut..]]).collect()
}

fn names(trial: &Trial) -> Vec<Trial> {
    let columns = column_names(trial).into_iter().filter(|name| *name != "id").collect();
    let columns =
        simpler_names(columns, ["a", "b", "c"]).map(|(old, new)| edited(trial, |trial| trial.rename(old, new)));
    let tables = trial.writes.iter().map(|write| write.entity.table.as_str()).collect();
    let tables = simpler_names(tables, ["t", "u", "v"]).map(|(old, new)| {
        edited(trial, |trial| {
            let named = trial.writes.iter_mut().filter(|write| write.entity.table == old);
            named.for_each(|write| write.entity.table = new.into());
        })
    });
    columns.chain(tables).collect()
}

/// Renames to try: each used name to the first free name of `plain`, unless it already comes earlier in `plain`.
fn simpler_names<'a>(used: Vec<&'a str>, plain: [&'a str; 3]) -> impl Iterator<Item = (&'a str, &'a str)> {
    let free = plain.iter().position(|name| !used.contains(name));
    used.into_iter()
        .filter_map(move |old| free.filter(|free| !plain[..*free].contains(&old)).map(|free| (old, plain[free])))
}
