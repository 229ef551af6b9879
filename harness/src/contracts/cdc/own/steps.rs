//! `cdc`'s steps, without those that depend on its format or its rules. Settings and values are read in another way.

use serde_json::Value;
use sinkcheck_reference::json::Ordered;

use super::pattern::Pattern;
use crate::contract::Problem;
use crate::contract::vocabulary::{Args, Definition, given, then};
use crate::contracts::cdc::scenario::{self, ABSENT, Action, Assertion, Declaration};
use crate::model::unescape::read_text;

/// What a step expects of the last entry. None means that there is no such field or member.
pub(crate) enum LastEntry {
    Field(String, Option<Pattern>),
    Member { field: Option<String>, path: String, wanted: Option<Pattern> },
}

/// Words of the steps that a suite's own contract lacks, and what to do instead.
const LEFT_OUT: [(&[&str], &str); 2] = [
    (
        &["XADD {int}", "of the write", "in batches", "each batch", "in turn", "mixed writes", "to move", "has moved"],
        "it depends on cdc's rules for retries and batches. To try faults, run the same adapter with --contract delivery",
    ),
    (
        &[
            "last entry's {word}",
            "its {word}",
            "arrives whole",
            "holds the row",
            "on different nodes",
            "reference encoder",
        ],
        "it depends on cdc's format. Check a field, a member or the golden page instead",
    ),
];

fn why_left_out(pattern: &str) -> Option<&'static str> {
    LEFT_OUT.iter().find(|(words, _)| words.iter().any(|word| pattern.contains(word))).map(|(_, why)| *why)
}

pub(super) fn explain_unknown(step: &str) -> Option<String> {
    let all = scenario::steps();
    let why = why_left_out(all.iter().find(|definition| definition.phrase.matches(step))?.phrase.pattern)?;
    Some(format!("only the contract cdc has this step: {why}"))
}

pub(super) fn steps() -> Vec<Definition<Action>> {
    let mut own = replacements();
    let kept = scenario::steps().into_iter().filter(|definition| why_left_out(definition.phrase.pattern).is_none());
    let replace = |definition: Definition<Action>| {
        let at = own.iter().position(|own| own.phrase.pattern == definition.phrase.pattern);
        at.map_or(definition, |at| own.remove(at))
    };
    kept.map(replace).collect()
}

#[rustfmt::skip]
fn replacements() -> Vec<Definition<Action>> {
    vec![
        given("the settings", "A table of any names and values. A value is JSON if it reads as JSON, and otherwise text.", |args| {
            let read = |(line, name, value)| setting(name, value).map_err(|cause| Problem::at(line, cause));
            Ok(Action::Declare(Declaration::OwnSettings(args.pairs()?.into_iter().map(read).collect::<Result<_, _>>()?)))
        }),
        given("the setting {word} is {text}", "One member of the configuration, of any name.",
            |args| Ok(Action::Declare(Declaration::OwnSettings(vec![setting(args.raw(), args.raw())?])))),
        then("the last entry's field {string} is {text}", "Written as on a golden page, or (absent).", field),
        then("its field {string} is {text}", "The same.", field),
        then("the last entry has no field {string}", "In the stream that was written last.", no_field),
        then("it has no field {string}", "The same.", no_field),
        then("the last entry's member {string} is {text}", "In the first JSON field that has it: a path such as \"row.age\", and JSON text or (absent).", member),
        then("its member {string} is {text}", "The same.", member),
        then("the last entry's member {string} of the field {string} is {text}", "The same, in this field alone.", member_of_field),
        then("its member {string} of the field {string} is {text}", "The same.", member_of_field),
        then("the streams match the golden file", "Every key of any type, and every published message.",
            |_| Ok(Action::Assertion(Assertion::Golden))),
    ]
}

/// A number that JSON would write in another way, such as `1.50`, stays text, so that no digit is lost.
fn setting(name: &str, written: &str) -> Result<(String, Option<Ordered>), String> {
    let value = match Ordered::parse(written) {
        _ if written == ABSENT => None,
        _ if written.is_empty() => return Err(format!("{name} has no value; write \"\" for empty text, or {ABSENT}")),
        Ok(Ordered::Plain(Value::Number(number))) if number.to_string() != written => Some(written.into()),
        Ok(value) => Some(value),
        Err(_) => Some(read_text(written)?.into()),
    };
    Ok((read_text(name)?, value))
}

fn expect(check: LastEntry) -> Result<Action, Problem> {
    Ok(Action::Assertion(Assertion::Own(check)))
}

fn expected(written: &str, read: fn(&str) -> Result<Pattern, String>) -> Result<Option<Pattern>, String> {
    (written != ABSENT).then(|| read(written)).transpose()
}

fn field(args: &mut Args<'_>) -> Result<Action, Problem> {
    expect(LastEntry::Field(args.string()?, expected(args.raw(), Pattern::read)?))
}

fn no_field(args: &mut Args<'_>) -> Result<Action, Problem> {
    expect(LastEntry::Field(args.string()?, None))
}

fn member(args: &mut Args<'_>) -> Result<Action, Problem> {
    expect(LastEntry::Member { field: None, path: args.string()?, wanted: expected(args.raw(), Pattern::read_json)? })
}

fn member_of_field(args: &mut Args<'_>) -> Result<Action, Problem> {
    let path = args.string()?;
    let field = Some(args.string()?);
    expect(LastEntry::Member { field, path, wanted: expected(args.raw(), Pattern::read_json)? })
}
