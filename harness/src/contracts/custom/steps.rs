//! The steps of a custom contract: the shared groups that need no rules for retries, settings of any name, and checks that
//! read any format.

use serde_json::Value;
use sinkcheck_reference::json::Ordered;

use super::pattern::Pattern;
use crate::contract::shared::access;
use crate::contract::shared::changes::steps::members::has_no_value;
use crate::contract::shared::changes::steps::{ABSENT, checks, connection, faults, input, outcomes, sizes};
use crate::contract::shared::changes::{Action, Declaration};
use crate::contract::vocabulary::{Args, Definition, given, then, when};
use crate::contract::{Problem, sweep};
use crate::model::unescape::read_text;

type Read = Result<Action<Check>, Problem>;

pub(crate) enum Check {
    LastEntry(EntryCheck),
    Golden,
}

/// A `wanted` of None means that there is no such field or member.
pub(crate) enum EntryCheck {
    FieldNames(Vec<String>),
    Field { name: String, wanted: Option<Pattern> },
    Member { field: Option<String>, path: String, wanted: Option<Pattern> },
}

pub(super) fn steps() -> Vec<Definition<Action<Check>>> {
    let groups = [
        any_settings(),
        input::entities(),
        input::existing_keys(),
        input::writes(),
        input::between_writes(),
        sizes::steps(),
        access::steps(),
        connection::steps(),
        faults::slow_reading(),
        faults::of_server(),
        outcomes::answers(),
        last_entry(),
        checks::streams(),
        checks::old_entries(),
        golden(),
        checks::commands(),
    ];
    groups.into_iter().flatten().collect()
}

/// Says what to do instead, if this is a step that only `cdc` has.
pub(super) fn explain_unknown(step: &str) -> Option<String> {
    let why = if needing_retry_rules().iter().any(|definition| definition.phrase.matches(step)) {
        "it depends on cdc's rules for retries and batches. To try faults, run the same adapter with --contract delivery"
    } else if needing_cdc_format().iter().any(|definition| definition.phrase.matches(step)) {
        "it depends on cdc's format. Check a field, a member or the golden page instead"
    } else {
        return None;
    };
    Some(format!("only the contract cdc has this step: {why}"))
}

fn needing_retry_rules() -> Vec<Definition<Action<Check>>> {
    let groups = [
        faults::of_connection_in_write(),
        faults::of_server_in_write(),
        faults::slot_migration(),
        sweep::steps(),
        outcomes::batches(),
        vec![when("the source makes {int} mixed writes", "", not_offered)],
    ];
    groups.into_iter().flatten().collect()
}

fn needing_cdc_format() -> Vec<Definition<Action<Check>>> {
    let patterns = [
        "the last entry's {word} is {text}",
        "its {word} is {text}",
        "that value arrives whole",
        "the stream {string} holds the row(s) {text}",
        "the streams {strings} are on different nodes",
        "the streams match the reference encoder",
    ];
    patterns.into_iter().map(|pattern| then(pattern, "", not_offered)).collect()
}

/// For a definition that is only matched, to explain why the step is missing.
fn not_offered(_: &mut Args<'_>) -> Read {
    Err("only the contract cdc has this step".into())
}

#[rustfmt::skip]
fn any_settings() -> Vec<Definition<Action<Check>>> {
    vec![
        given("the settings", "A table of any names and values. A value is JSON if it reads as JSON, and otherwise text.", settings),
        given("the setting {word} is {text}", "One member of the configuration, of any name.",
            |args| Ok(Action::Declare(Declaration::Settings(vec![setting(args.raw(), args.raw())?])))),
    ]
}

#[rustfmt::skip]
fn last_entry() -> Vec<Definition<Action<Check>>> {
    vec![
        then("the last entry's field {string} is {text}", "Written as on a golden page, or (absent).", field),
        then("its field {string} is {text}", "The same.", field),
        then("the last entry has no field {string}", "In the stream that was written last.", no_field),
        then("it has no field {string}", "The same.", no_field),
        then("the last entry's fields are {strings}", "All of their names, in order.",
            |args| expect(EntryCheck::FieldNames(args.strings()?))),
        then("the last entry's member {string} is {text}", "In the first JSON field that has it: a path such as \"row.age\", and JSON text or (absent).", member),
        then("its member {string} is {text}", "The same.", member),
        then("the last entry's member {string} of the field {string} is {text}", "The same, in this field alone.", member_of_field),
        then("its member {string} of the field {string} is {text}", "The same.", member_of_field),
    ]
}

#[rustfmt::skip]
fn golden() -> Vec<Definition<Action<Check>>> {
    vec![
        then("the streams match the golden file", "Every key of any type, and every published message.",
            |_| Ok(Action::Check(Check::Golden))),
    ]
}

fn settings(args: &mut Args<'_>) -> Read {
    let mut settings = Vec::new();
    for (line, name, written) in args.pairs()? {
        settings.push(setting(name, written).map_err(|cause| Problem::at(line, cause))?);
    }
    Ok(Action::Declare(Declaration::Settings(settings)))
}

/// A number that JSON would write in another way, such as `1.50`, stays text, so that no digit is lost.
fn setting(name: &str, written: &str) -> Result<(String, Option<Ordered>), String> {
    let value = match Ordered::parse(written) {
        _ if written == ABSENT => None,
        _ if written.is_empty() => return Err(has_no_value(name)),
        Ok(Ordered::Plain(Value::Number(number))) if number.to_string() != written => Some(written.into()),
        Ok(value) => Some(value),
        Err(_) => Some(read_text(written)?.into()),
    };
    Ok((read_text(name)?, value))
}

fn expect(check: EntryCheck) -> Read {
    Ok(Action::Check(Check::LastEntry(check)))
}

fn expected(written: &str, read: fn(&str) -> Result<Pattern, String>) -> Result<Option<Pattern>, String> {
    if written == ABSENT {
        return Ok(None);
    }
    Ok(Some(read(written)?))
}

fn field(args: &mut Args<'_>) -> Read {
    expect(EntryCheck::Field { name: args.string()?, wanted: expected(args.raw(), Pattern::read)? })
}

fn no_field(args: &mut Args<'_>) -> Read {
    expect(EntryCheck::Field { name: args.string()?, wanted: None })
}

fn member(args: &mut Args<'_>) -> Read {
    expect(EntryCheck::Member { field: None, path: args.string()?, wanted: expected(args.raw(), Pattern::read_json)? })
}

fn member_of_field(args: &mut Args<'_>) -> Read {
    let path = args.string()?;
    let field = Some(args.string()?);
    expect(EntryCheck::Member { field, path, wanted: expected(args.raw(), Pattern::read_json)? })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_step_of_cdc_is_offered_or_explained() {
        let mut patterns = Vec::new();
        for group in [steps(), needing_retry_rules(), needing_cdc_format()] {
            patterns.extend(group.iter().map(|definition| definition.phrase.pattern));
        }
        patterns.sort();
        let registry = crate::contracts::builtin();
        let of_cdc = BTreeSet::from_iter(registry.named("cdc").unwrap().phrases().iter().map(|phrase| phrase.pattern));
        assert_eq!(patterns, Vec::from_iter(of_cdc));
    }
}
