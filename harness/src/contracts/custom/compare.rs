//! Comparing what is stored with a page: fields in order, JSON by value, and the rest byte for byte.

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

use super::clock::Clock;
use super::page::{Item, Key, Page, STREAM};
use super::pattern::{Pattern, Piece};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, show_word};
use crate::model::wording::count;

type Bytes = Vec<u8>;

pub(super) fn page(expected: &Page, stored: &Page<Bytes>, clock: &Clock) -> Result<(), Stop> {
    if let Some(number) = only_in(&expected.refused, &stored.refused) {
        return Err(Stop::fail(format!("write {number} succeeded, but the page says that it is refused")));
    }
    if let Some(number) = only_in(&stored.refused, &expected.refused) {
        return Err(Stop::fail(format!("write {number} was refused, but the page says that it succeeds")));
    }
    let Unpaired { missing, extra } = unpaired(&expected.keys, &stored.keys, |wanted, found| {
        matches(&wanted.name, &found.name, clock) && key(wanted, found, clock).is_ok()
    });
    let Some(wanted) = missing.first() else {
        let Some(found) = extra.first().map(|found| shown(None, found, clock)) else { return Ok(()) };
        return Err(Stop::fail(format!("{} should not be there", found.title())).with_diff("", found.to_string()));
    };
    let namesake = extra.iter().find(|found| matches(&wanted.name, &found.name, clock));
    let found = namesake.or(extra.first()).map(|found| shown(Some(wanted), found, clock));
    let message = match (namesake.and_then(|found| key(wanted, found, clock).err()), &found) {
        (Some(difference), _) => difference,
        (None, Some(found)) => format!("{} is missing, and {} is there instead", wanted.title(), found.title()),
        (None, None) => format!("{} is missing", wanted.title()),
    };
    Err(Stop::fail(message).with_diff(wanted.to_string(), found.map(|found| found.to_string()).unwrap_or_default()))
}

fn only_in(numbers: &[usize], others: &[usize]) -> Option<usize> {
    numbers.iter().copied().find(|number| !others.contains(number))
}

struct Unpaired<'a, A, B> {
    missing: Vec<&'a A>,
    extra: Vec<&'a B>,
}

/// Pairs as many as possible, in any order, and returns what is left on each side. With placeholders one thing may fit
/// several, so an earlier pair is changed when that makes room.
fn unpaired<'a, A, B>(wanted: &'a [A], found: &'a [B], fits: impl Fn(&A, &B) -> bool) -> Unpaired<'a, A, B> {
    fn place(at: usize, owners: &mut [Option<usize>], seen: &mut [bool], fits: &dyn Fn(usize, usize) -> bool) -> bool {
        let free = (0..owners.len()).find(|other| owners[*other].is_none() && fits(at, *other));
        let chosen = free.or_else(|| {
            (0..owners.len()).find(|&other| {
                let Some(owner) = owners[other].filter(|_| !seen[other] && fits(at, other)) else { return false };
                seen[other] = true;
                place(owner, owners, seen, fits)
            })
        });
        chosen.map(|other| owners[other] = Some(at)).is_some()
    }
    let mut owners = vec![None; found.len()];
    let mut missing = Vec::new();
    for (at, one) in wanted.iter().enumerate() {
        if !place(at, &mut owners, &mut vec![false; found.len()], &|a, b| fits(&wanted[a], &found[b])) {
            missing.push(one);
        }
    }
    let extra = found.iter().zip(owners).filter(|(_, owner)| owner.is_none()).map(|(one, _)| one).collect();
    Unpaired { missing, extra }
}

fn key(wanted: &Key, found: &Key<Bytes>, clock: &Clock) -> Result<(), String> {
    let title = wanted.title();
    let (one, many) = wanted.item_nouns();
    if wanted.kind != found.kind {
        return Err(format!("{title} is a {}", found.kind));
    } else if wanted.database != found.database {
        return Err(format!("{title} is in database {}", found.database));
    } else if wanted.expires != found.expires {
        return Err(format!("{title} {}", if found.expires { "should not expire" } else { "has no expiry" }));
    } else if wanted.items.len() != found.items.len() {
        return Err(format!("{title} has {}, not {}", count(found.items.len(), one, many), wanted.items.len()));
    }
    if wanted.is_ordered() {
        return (1..).zip(wanted.items.iter().zip(&found.items)).try_for_each(|(number, (wanted, found))| {
            item(wanted, found, clock).map_err(|difference| format!("{one} {number} of {title}: {difference}"))
        });
    }
    let Unpaired { missing, extra } =
        unpaired(&wanted.items, &found.items, |wanted, found| item(wanted, found, clock).is_ok());
    let Some(wanted) = missing.first() else { return Ok(()) };
    let namesake = extra.iter().find(|found| value(&wanted.fields[0].0, &found.fields[0].0, clock).is_ok());
    item(wanted, namesake.unwrap_or(&extra[0]), clock).map_err(|difference| format!("{title}: {difference}"))
}

fn item(wanted: &Item, found: &Item<Bytes>, clock: &Clock) -> Result<(), String> {
    if let Some(id) = &wanted.id {
        let own = found.id.as_ref().ok_or_else(|| format!("Redis chose the id, but it should be {}", id.word()))?;
        value(id, own, clock).map_err(|difference| format!("the id{difference}"))?;
    }
    let Unpaired { missing, extra } =
        unpaired(&wanted.fields, &found.fields, |(name, _), (own, _)| matches(name, own, clock));
    if let Some((name, _)) = missing.first() {
        return Err(format!("the field {} is missing", excerpt(&name.word(), 80)));
    } else if let Some((name, _)) = extra.first() {
        return Err(format!("the field {} should not be there", excerpt(&show_word(name), 80)));
    }
    wanted.fields.iter().zip(&found.fields).try_for_each(|((name, pattern), (own, bytes))| {
        let word = excerpt(&name.word(), 80);
        if !matches(name, own, clock) {
            return Err(format!("the fields are in the wrong order: {} comes before {word}", show_word(own)));
        }
        value(pattern, bytes, clock).map_err(|difference| format!("the field {word}{difference}"))
    })
}

/// An error continues a sentence that names the value, as in ` is 2, not 1` or `, at after.id, is 2, not 1`.
pub(super) fn value(wanted: &Pattern, bytes: &[u8], clock: &Clock) -> Result<(), String> {
    let found = if matches!(wanted, Pattern::Text(_)) { Pattern::text(bytes) } else { Pattern::of(bytes) };
    json(wanted, &found, "", clock)
}

fn matches(wanted: &Pattern, bytes: &[u8], clock: &Clock) -> bool {
    value(wanted, bytes, clock).is_ok()
}

fn differs(path: &str, what: String) -> Result<(), String> {
    if path.is_empty() { Err(format!(" {what}")) } else { Err(format!(", at {}, {what}", excerpt(path, 100))) }
}

/// The path of a member or an element, inside the value at `path`.
pub(super) fn inner_path(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

/// `found` has no placeholders.
pub(super) fn json(wanted: &Pattern, found: &Pattern, path: &str, clock: &Clock) -> Result<(), String> {
    let is_same = match (wanted, found) {
        (Pattern::Literal(Piece::Any), _) => true,
        (Pattern::Literal(Piece::Exact(own)), Pattern::Literal(Piece::Exact(other))) => same_literal(own, other),
        (Pattern::Literal(piece), Pattern::Literal(Piece::Exact(bytes))) => {
            text(std::slice::from_ref(piece), bytes, clock)
        }
        (Pattern::Text(pieces), Pattern::Text(own)) => {
            matches!(&own[..], [Piece::Exact(bytes)] if text(pieces, bytes, clock))
        }
        (Pattern::Array(wanted), Pattern::Array(found)) if wanted.len() == found.len() => {
            let mut pairs = wanted.iter().zip(found).enumerate();
            return pairs.try_for_each(|(index, (wanted, found))| {
                json(wanted, found, &inner_path(path, &index.to_string()), clock)
            });
        }
        (Pattern::Object(wanted), Pattern::Object(found)) => {
            for (name, wanted) in wanted {
                let Some(found) = member(found, name) else {
                    return differs(&inner_path(path, name), "has no member".into());
                };
                json(wanted, found, &inner_path(path, name), clock)?;
            }
            let extra = found.iter().find(|(name, _)| member(wanted, name).is_none());
            return match extra {
                Some((name, _)) => differs(&inner_path(path, name), "has a member that should not be there".into()),
                None => Ok(()),
            };
        }
        _ => false,
    };
    if is_same {
        return Ok(());
    }
    let forms: Vec<_> = wanted.clone().forms().filter_map(|form| form.map(|form| form.name())).collect();
    let forms = if forms.is_empty() { String::new() } else { format!(" (the time now, as {})", forms.join(", ")) };
    differs(path, format!("is {}, not {}{forms}", excerpt(&found.quoted(), 80), excerpt(&wanted.quoted(), 80)))
}

pub(super) fn member<'a>(members: &'a [(String, Pattern)], name: &str) -> Option<&'a Pattern> {
    members.iter().find(|(own, _)| own == name).map(|(_, value)| value)
}

/// Numbers are compared by value, with every digit.
pub(super) fn same_literal(own: &[u8], other: &[u8]) -> bool {
    own == other || number(own).is_some_and(|own| Some(own) == number(other))
}

fn number(bytes: &[u8]) -> Option<(BigInt, i64)> {
    Some(BigDecimal::parse_bytes(bytes, 10)?.normalized().into_bigint_and_exponent())
}

fn text(pieces: &[Piece], bytes: &[u8], clock: &Clock) -> bool {
    // Each place where the pieces so far may end, in order.
    let mut ends = vec![0];
    for piece in pieces {
        let Some(&first) = ends.first() else { return false };
        ends = match piece {
            Piece::Exact(own) => {
                ends.iter().filter(|at| bytes[**at..].starts_with(own)).map(|at| at + own.len()).collect()
            }
            Piece::Any => (first..=bytes.len()).collect(),
            Piece::Now(form) => {
                let fitting = clock.find(bytes).into_iter().filter(|time| form.is_none_or(|form| form == time.form));
                fitting.filter(|time| ends.binary_search(&time.at.start).is_ok()).map(|time| time.at.end).collect()
            }
        };
    }
    ends.last() == Some(&bytes.len())
}

/// A stored key for a diff. What matches is written as the page writes it, so that only real differences show.
fn shown(wanted: Option<&Key>, found: &Key<Bytes>, clock: &Clock) -> Key {
    let wanted_items = wanted.map_or(&[][..], |wanted| &wanted.items);
    let mut items = Vec::new();
    for (index, stored) in found.items.iter().enumerate() {
        let in_place = wanted_items.get(index);
        let fitting = in_place.into_iter().chain(wanted_items).find(|wanted| item(wanted, stored, clock).is_ok());
        let mut shown = shown_item(fitting.or(in_place), stored, clock);
        if found.kind != STREAM {
            shown.id = None;
        }
        items.push(shown);
    }
    let name = shown_value(wanted.map(|wanted| &wanted.name), &found.name, Pattern::text, clock);
    Key { kind: found.kind, name, database: found.database, expires: found.expires, items }
}

fn shown_item(wanted: Option<&Item>, found: &Item<Bytes>, clock: &Clock) -> Item {
    let wanted_fields = wanted.map_or(&[][..], |wanted| &wanted.fields);
    let mut fields = Vec::new();
    for (name, bytes) in &found.fields {
        let field = wanted_fields.iter().find(|(wanted, _)| matches(wanted, name, clock));
        let name = shown_value(field.map(|(name, _)| name), name, Pattern::text, clock);
        fields.push((name, shown_value(field.map(|(_, value)| value), bytes, Pattern::of, clock)));
    }
    let id = found.id.as_ref().filter(|_| wanted.is_none_or(|wanted| wanted.id.is_some()));
    let id = id.map(|id| shown_value(wanted.and_then(|wanted| wanted.id.as_ref()), id, Pattern::text, clock));
    Item { id, fields }
}

fn shown_value(wanted: Option<&Pattern>, bytes: &[u8], read: fn(&[u8]) -> Pattern, clock: &Clock) -> Pattern {
    match wanted {
        Some(wanted @ Pattern::Text(_)) => overlay(wanted, Pattern::text(bytes), clock),
        Some(wanted) => overlay(wanted, read(bytes), clock),
        None => read(bytes),
    }
}

fn overlay(wanted: &Pattern, found: Pattern, clock: &Clock) -> Pattern {
    match (wanted, found) {
        (_, found) if json(wanted, &found, "", clock).is_ok() => wanted.clone(),
        (Pattern::Object(wanted), Pattern::Object(mut found)) => {
            found.sort_by_key(|(name, _)| wanted.iter().position(|(own, _)| own == name).unwrap_or(usize::MAX));
            let each = found.into_iter().map(|(name, found)| match member(wanted, &name) {
                Some(wanted) => (name, overlay(wanted, found, clock)),
                None => (name, found),
            });
            Pattern::Object(each.collect())
        }
        (Pattern::Array(wanted), Pattern::Array(found)) if wanted.len() == found.len() => {
            Pattern::Array(wanted.iter().zip(found).map(|(wanted, found)| overlay(wanted, found, clock)).collect())
        }
        (_, found) => found,
    }
}
