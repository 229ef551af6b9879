//! The steps of `cdc`: every shared group, and the checks of its own format.

use super::check::{Check, EntryCheck, ExpectedRow};
use super::life;
use crate::contract::shared::access;
use crate::contract::shared::changes::steps::{
    ABSENT, MAX_ROWS, MAX_WRITES, checks, connection, faults, input, outcomes, sizes,
};
use crate::contract::shared::changes::{Action, METADATA, Source};
use crate::contract::vocabulary::{Args, Definition, then, when};
use crate::contract::{Problem, sweep};
use crate::contracts::cdc::golden::Expected;
use crate::model::wording::unknown;

type Read = Result<Action<Check>, Problem>;

pub(crate) fn steps() -> Vec<Definition<Action<Check>>> {
    let groups = [
        input::known_settings(),
        input::entities(),
        input::existing_keys(),
        input::writes(),
        input::between_writes(),
        sizes::steps(),
        long_life(),
        access::steps(),
        connection::steps(),
        faults::of_connection_in_write(),
        faults::slow_reading(),
        faults::of_server_in_write(),
        faults::of_server(),
        faults::slot_migration(),
        sweep::steps(),
        outcomes::answers(),
        outcomes::batches(),
        last_entry(),
        checks::streams(),
        rows(),
        checks::old_entries(),
        all_streams(),
        checks::commands(),
    ];
    groups.into_iter().flatten().collect()
}

#[rustfmt::skip]
fn long_life() -> Vec<Definition<Action<Check>>> {
    vec![
        when("the source makes {int} mixed writes", "A long life: six entities whose columns and types change. Of ten writes, one loses its connection and two must fail.",
            |args| Ok(Action::Send(Source::Generated { count: args.int_in(1..=MAX_WRITES)?, generate: life::writes }))),
    ]
}

#[rustfmt::skip]
fn last_entry() -> Vec<Definition<Action<Check>>> {
    vec![
        then("the last entry's field {string} is {text}", "Compared by the column's type. Written as on a golden page, or (absent).", field),
        then("its field {string} is {text}", "The same.", field),
        then("the last entry has no field {string}", "In the flat layout.", no_field),
        then("it has no field {string}", "The same.", no_field),
        then("the last entry's fields are {strings}", "All of their names, in order.",
            |args| check(Check::FieldNames(args.strings()?))),
        then("the last entry's member {string} is {text}", "In the JSON layout: a path such as \"after.age\", and JSON text.", member),
        then("its member {string} is {text}", "The same.", member),
        then("the last entry's member {string} of the field {string} is {text}", "The same, in any field that holds JSON, such as \"_keys\".", member_of_field),
        then("its member {string} of the field {string} is {text}", "The same.", member_of_field),
        then("the last entry's {word} is {text}", "In either layout: op, snapshot, entity, key, keys, ts_ms, source_ts_ms, transaction or before.", metadata),
        then("its {word} is {text}", "The same.", metadata),
        then("that value arrives whole", "The last entry holds the whole text or bytes of the column v, in either layout.",
            |_| in_last_entry(EntryCheck::WholeValue)),
    ]
}

#[rustfmt::skip]
fn rows() -> Vec<Definition<Action<Check>>> {
    vec![
        then("the stream {string} holds the row(s) {text}", "By their key \"id\": \"1, maybe 2, truncate, 5 to 9\". After a fault, repeats are allowed as DLV-5 says.",
            |args| check(Check::Rows { stream: args.string()?, rows: read_rows(args.raw())? })),
    ]
}

#[rustfmt::skip]
fn all_streams() -> Vec<Definition<Action<Check>>> {
    vec![
        then("the streams {strings} are on different nodes", "Each stream is on its own node of the cluster.",
            |args| check(Check::DifferentNodes(args.strings()?))),
        then("the streams match the golden file", "Every stream, entry and field.",
            |_| check(Check::Golden)),
        then("the streams match the reference encoder", "The same comparison, for a scenario whose page would be too long to read. No page is stored.",
            |_| check(Check::Encoder)),
    ]
}

fn check(check: Check) -> Read {
    Ok(Action::Check(check))
}

fn in_last_entry(value: EntryCheck) -> Read {
    check(Check::LastEntry(value))
}

fn expected(written: &str, read: fn(&str) -> Result<Expected, String>) -> Result<Expected, Problem> {
    Ok(if written == ABSENT { Expected::absent() } else { read(written)? })
}

fn field(args: &mut Args<'_>) -> Read {
    in_last_entry(EntryCheck::Field { name: args.string()?, expected: expected(args.raw(), Expected::read_flat)? })
}

fn no_field(args: &mut Args<'_>) -> Read {
    in_last_entry(EntryCheck::Field { name: args.string()?, expected: Expected::absent() })
}

fn member(args: &mut Args<'_>) -> Read {
    in_last_entry(EntryCheck::Member { path: args.string()?, expected: expected(args.raw(), Expected::read_json)? })
}

fn member_of_field(args: &mut Args<'_>) -> Read {
    let path = args.string()?;
    let field = args.string()?;
    in_last_entry(EntryCheck::MemberOfField { field, path, expected: expected(args.raw(), Expected::read_json)? })
}

fn metadata(args: &mut Args<'_>) -> Read {
    let written = args.raw();
    // Only the flat layout has this one.
    let names = METADATA.into_iter().filter(|name| *name != "nulls");
    let Some(name) = names.clone().find(|name| *name == written) else {
        return Err(unknown("metadata", written, names).into());
    };
    in_last_entry(EntryCheck::Metadata { name, expected: expected(args.raw(), Expected::read_flat)? })
}

fn read_rows(written: &str) -> Result<Vec<ExpectedRow>, Problem> {
    let mut rows = Vec::new();
    for item in written.split(',').map(str::trim) {
        let is_optional = item.starts_with("maybe ");
        let item = item.strip_prefix("maybe ").unwrap_or(item);
        let (first, last) = item.split_once(" to ").unwrap_or((item, item));
        match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(first), Ok(last)) if first <= last && (last - first) as usize + rows.len() <= MAX_ROWS => {
                rows.extend((first..=last).map(|id| ExpectedRow { id: id.to_string(), is_optional }));
            }
            _ if item == "truncate" => rows.push(ExpectedRow { id: item.to_owned(), is_optional }),
            _ => return Err("expected rows such as: 1, maybe 2, truncate, 5 to 9".into()),
        }
    }
    Ok(rows)
}
