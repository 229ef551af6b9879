//! Reading the arguments of steps.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use sinkcheck_reference::json::Ordered;

use super::action::{EventName, ExpectedFields, Fields, Resume};
use crate::contract::Problem;
use crate::contract::vocabulary::Args;
use crate::contracts::cloudevents::event::Members;
use crate::model::escape::excerpt;
use crate::model::unescape::{into_text, read_bytes, read_quoted, read_text};
use crate::model::wording::unknown;

const ABSENT: &str = "(absent)";
pub(super) const MAX_EVENTS: usize = 20_000;

const MAX_NAMES: usize = 2_000;
const MAX_VALUE_BYTES: usize = 16 << 20;

const OPTIONS: [&str; 8] = ["from", "from_timestamp", "from_id", "resume", "group", "consumer", "delivery", "prefetch"];
const LAG_COLUMNS: [&str; 5] = ["stream", "lag", "pending", "consumers", "last_delivered_id"];

/// JSON, or else bare text.
pub(super) fn value(written: &str) -> Result<Option<Value>, String> {
    Ok(ordered_value(written)?.map(Ordered::into_value))
}

fn ordered_value(written: &str) -> Result<Option<Ordered>, String> {
    if let Some(bytes) = repeated(written)? {
        return Ok(Some(into_text(bytes)?.into()));
    }
    match Ordered::parse(written) {
        _ if written == ABSENT => Ok(None),
        Ok(json) => Ok(Some(json)),
        Err(error) if written.starts_with(['{', '[']) => Err(format!("{} is not JSON: {error}", excerpt(written, 40))),
        Err(_) => Ok(Some(read_text(written)?.into())),
    }
}

/// `"ab" * 3` means `"ababab"`. None for anything that is not written like this.
fn repeated(written: &str) -> Result<Option<Vec<u8>>, String> {
    let Ok((bytes, rest)) = read_quoted(written) else { return Ok(None) };
    let Some(times) = rest.strip_prefix(" * ") else { return Ok(None) };
    match times.parse::<usize>() {
        Ok(times) if times.saturating_mul(bytes.len()) <= MAX_VALUE_BYTES => Ok(Some(bytes.repeat(times))),
        _ => Err(format!("a repeated text is written like \"ab\" * 3, and has at most {} MiB", MAX_VALUE_BYTES >> 20)),
    }
}

fn bytes(written: &str) -> Result<Vec<u8>, String> {
    match repeated(written)? {
        Some(bytes) => Ok(bytes),
        None => read_bytes(written),
    }
}

/// `shop{1..3}` means shop1, shop2 and shop3. Any other name means itself.
fn numbered(name: &str) -> Result<Vec<String>, String> {
    static RANGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?s)(.*)\{([0-9]{1,9})\.\.([0-9]{1,9})\}(.*)$").expect("a valid pattern"));
    let Some((_, [before, first, last, after])) = RANGE.captures(name).map(|parts| parts.extract()) else {
        return Ok(vec![name.to_owned()]);
    };
    match first.parse::<usize>().ok().zip(last.parse().ok()) {
        Some((first, last)) if first <= last && last - first < MAX_NAMES => {
            Ok((first..=last).map(|number| format!("{before}{number}{after}")).collect())
        }
        _ => Err(format!("a range is written like \"shop{{1..9}}\", and has at most {MAX_NAMES} names")),
    }
}

/// Channels, patterns or streams.
pub(super) fn sources(args: &mut Args<'_>) -> Result<Vec<String>, Problem> {
    Ok(args.strings()?.iter().map(|name| numbered(name)).collect::<Result<Vec<_>, _>>()?.concat())
}

/// Reads each row of a table of names and values. A mistake gets its row's line.
fn rows<T>(args: &mut Args<'_>, read: fn(&str, &str) -> Result<T, String>) -> Result<Vec<T>, Problem> {
    let mut all = Vec::new();
    for (line, name, value) in args.pairs()? {
        let row = numbered(name).and_then(|names| {
            if names.len() > 1 && bytes(value).is_ok_and(|value| value.len() * names.len() > MAX_VALUE_BYTES) {
                return Err(format!("the values of a row have at most {} MiB in all", MAX_VALUE_BYTES >> 20));
            }
            names.iter().map(|name| read(name, value)).collect::<Result<Vec<_>, _>>()
        });
        all.extend(row.map_err(|cause| Problem::at(line, cause))?);
    }
    Ok(all)
}

pub(super) fn members(args: &mut Args<'_>) -> Result<Vec<(String, Option<Value>)>, Problem> {
    rows(args, |name, written| Ok((read_text(name)?, value(written)?)))
}

pub(super) fn ordered_members(args: &mut Args<'_>) -> Result<Vec<(String, Option<Ordered>)>, Problem> {
    rows(args, |name, written| Ok((read_text(name)?, ordered_value(written)?)))
}

pub(super) fn fields(args: &mut Args<'_>) -> Result<Fields, Problem> {
    rows(args, |name, value| Ok((read_bytes(name)?, bytes(value)?)))
}

pub(super) fn fields_or_absent(args: &mut Args<'_>) -> Result<ExpectedFields, Problem> {
    rows(args, |name, value| {
        let value = if value == ABSENT { None } else { Some(bytes(value)?) };
        Ok((read_text(name)?, value))
    })
}

pub(super) fn name(args: &mut Args<'_>) -> Result<EventName, Problem> {
    read_name(&args.string()?)
}

/// `"E1..E3"` means E1, E2 and E3.
pub(super) fn names(args: &mut Args<'_>) -> Result<Vec<EventName>, Problem> {
    let mut names = Vec::new();
    for written in args.strings()? {
        let Some((first, last)) = written.split_once("..") else {
            names.push(read_name(&written)?);
            continue;
        };
        let stem = first.trim_end_matches(|character: char| character.is_ascii_digit());
        match number_after(stem, first).zip(number_after(stem, last)) {
            Some((first, last)) if first <= last && last - first < MAX_EVENTS.saturating_sub(names.len()) => {
                for number in first..=last {
                    names.push(read_name(&format!("{stem}{number}"))?);
                }
            }
            _ => return Err(format!("a range is written like \"E1..E9\", and has at most {MAX_EVENTS} events").into()),
        }
    }
    Ok(names)
}

fn number_after(stem: &str, name: &str) -> Option<usize> {
    name.strip_prefix(stem)?.parse().ok()
}

fn read_name(written: &str) -> Result<EventName, Problem> {
    let is_optional = written.ends_with('?');
    let rest = written.strip_suffix('?').unwrap_or(written);
    match rest.split_once('@') {
        Some((text, id)) => Ok(EventName { text: bare_name(text)?, entry_id: Some(entry_id(id)?), is_optional }),
        None => Ok(EventName { text: bare_name(rest)?, entry_id: None, is_optional }),
    }
}

pub(super) fn bare_name(text: &str) -> Result<String, Problem> {
    if text.is_empty() || !text.chars().all(char::is_alphanumeric) {
        return Err(
            format!("an event's name must have only letters and digits, but it is \"{}\"", excerpt(text, 40)).into()
        );
    }
    Ok(text.to_owned())
}

pub(super) fn words(args: &mut Args<'_>) -> Result<Vec<String>, Problem> {
    let words = args.strings()?;
    if words.iter().any(|word| word.trim().is_empty()) {
        Err("a word that the error must name cannot be empty".into())
    } else {
        Ok(words)
    }
}

pub(super) fn entry_id(written: &str) -> Result<String, Problem> {
    if let Some((millis, sequence)) = written.split_once('-')
        && let Ok(millis) = millis.parse::<u64>()
        && let Ok(sequence) = sequence.parse::<u64>()
    {
        return Ok(format!("{millis}-{sequence}"));
    }
    Err(format!("{} is not an entry id, such as 1000-0", excerpt(written, 40)).into())
}

pub(super) fn command(args: &mut Args<'_>) -> Result<String, Problem> {
    const COMMANDS: [&str; 12] = [
        "PUBLISH",
        "SUBSCRIBE",
        "PSUBSCRIBE",
        "XADD",
        "XREAD",
        "XREADGROUP",
        "XACK",
        "XAUTOCLAIM",
        "XGROUP",
        "XINFO",
        "XPENDING",
        "XREVRANGE",
    ];
    let written = args.raw();
    if COMMANDS.contains(&written) { Ok(written.to_owned()) } else { Err(unknown("command", written, COMMANDS).into()) }
}

/// A command that must be done before subscribing is answered. A read may come at any time.
pub(super) fn subscribing_command(args: &mut Args<'_>) -> Result<String, Problem> {
    const COMMANDS: [&str; 5] = ["SUBSCRIBE", "PSUBSCRIBE", "XGROUP", "XINFO", "XREVRANGE"];
    let command = command(args)?;
    if !COMMANDS.contains(&command.as_str()) {
        return Err(format!("subscribing does not wait for {command}, only for {}", COMMANDS.join(", ")).into());
    }
    Ok(command)
}

pub(super) fn error_reply(args: &mut Args<'_>) -> Result<String, Problem> {
    let text = args.string()?;
    if text.contains(['\r', '\n']) { Err("an error reply is one line".into()) } else { Ok(format!("-{text}")) }
}

/// The options of a subscription.
#[derive(Default)]
pub(super) struct Options {
    pub(super) members: Members,
    /// A token that is known only when the scenario runs.
    pub(super) resume: Option<Resume>,
}

/// `group=billing, from=earliest`. Values are not judged here, since scenarios give bad ones for the client to refuse.
pub(super) fn options(written: &str) -> Result<Options, Problem> {
    let mut options = Options::default();
    let mut seen = Vec::new();
    for option in written.split(',') {
        let (name, value) = option.split_once('=').ok_or("options are written like: group=billing, from=earliest")?;
        let name = name.trim();
        let value = value.trim();
        if !OPTIONS.contains(&name) {
            return Err(unknown("option", name, OPTIONS).into());
        } else if seen.contains(&name) {
            return Err(format!("the option {name} is given twice").into());
        }
        seen.push(name);
        let value = match name {
            "resume" if !value.contains(':') => {
                let resume = if value == "(last)" { Resume::LastDelivery } else { Resume::Event(read_name(value)?) };
                options.resume = Some(resume);
                continue;
            }
            "from_timestamp" | "prefetch" => value.parse::<u64>().map_err(|_| format!("{name} takes a number"))?.into(),
            _ => read_text(value)?.into(),
        };
        options.members.insert(name.to_owned(), value);
    }
    Ok(options)
}

pub(super) fn lag_rows(args: &mut Args<'_>) -> Result<Vec<Members>, Problem> {
    let table = args.table()?;
    if table[0].cells != LAG_COLUMNS || table.len() < 2 {
        return Err(format!("this table has the headings {}, and a row for each stream", LAG_COLUMNS.join(", ")).into());
    }
    let mut rows: Vec<Members> = Vec::new();
    for one in &table[1..] {
        let row = lag_row(&one.cells).map_err(|cause| Problem::at(one.line, cause))?;
        if rows.iter().any(|earlier| earlier["stream"] == row["stream"]) {
            return Err(Problem::at(one.line, format!("the stream {} is given twice", excerpt(&one.cells[0], 40))));
        }
        rows.push(row);
    }
    Ok(rows)
}

fn lag_row(cells: &[String]) -> Result<Members, String> {
    let mut row = Members::new();
    for (column, written) in LAG_COLUMNS.into_iter().zip(cells) {
        let value = match column {
            "stream" | "last_delivered_id" => read_text(written)?.into(),
            _ if written == "null" => Value::Null,
            _ => written.parse::<u64>().map_err(|_| format!("{column} is a number or null"))?.into(),
        };
        row.insert(column.to_owned(), value);
    }
    Ok(row)
}
