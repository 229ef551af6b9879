//! Making a page from two runs of a sink. A clock reading becomes `<now>`, and whatever else differs becomes `<any>`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::clock::Clock;
use super::compare::{inner_path, member, same_literal};
use super::page::{Item, Key, Page, STREAM};
use super::pattern::{Pattern, Piece};
use crate::model::escape::excerpt;
use crate::model::wording::count;

/// One run, with its clock readings replaced.
pub(super) fn of_run(stored: &Page<Vec<u8>>, clock: &Clock) -> Page {
    Page { refused: stored.refused.clone(), keys: stored.keys.iter().map(|key| of_key(key, clock)).collect() }
}

fn of_key(key: &Key<Vec<u8>>, clock: &Clock) -> Key {
    let mut items = Vec::new();
    for item in &key.items {
        let mut fields = Vec::new();
        for (name, value) in &item.fields {
            fields.push((split_at_clocks(name, clock), with_clocks(Pattern::of(value), clock)));
        }
        items.push(Item { id: item.id.as_ref().map(|id| split_at_clocks(id, clock)), fields });
    }
    Key { kind: key.kind, name: split_at_clocks(&key.name, clock), database: key.database, expires: key.expires, items }
}

/// A text in which each reading of the clock is `<now>`.
fn split_at_clocks(bytes: &[u8], clock: &Clock) -> Pattern {
    let mut pieces = Vec::new();
    let mut done = 0;
    let mut times = clock.find(bytes);
    times.dedup_by_key(|time| time.at.start);
    for time in times.into_iter().filter(|time| !clock.is_constant(time)) {
        pieces.extend([Piece::Exact(bytes[done..time.at.start].to_vec()), Piece::Now(Some(time.form))]);
        done = time.at.end;
    }
    Pattern::joined(pieces.into_iter().chain([Piece::Exact(bytes[done..].to_vec())]))
}

fn with_clocks(mut pattern: Pattern, clock: &Clock) -> Pattern {
    for leaf in pattern.leaves() {
        match &*leaf {
            Pattern::Text(pieces) => {
                if let [Piece::Exact(bytes)] = &pieces[..] {
                    *leaf = split_at_clocks(bytes, clock);
                }
            }
            Pattern::Literal(Piece::Exact(bytes)) => {
                if let Pattern::Text(pieces) = split_at_clocks(bytes, clock)
                    && let [now @ Piece::Now(_)] = &pieces[..]
                {
                    *leaf = Pattern::Literal(now.clone());
                }
            }
            _ => {}
        }
    }
    pattern
}

/// The page that two runs have in common.
#[derive(Default)]
pub(super) struct Merger {
    /// Each place that became `<any>`.
    pub(super) hidden: BTreeSet<String>,
}

impl Merger {
    /// An error says how the runs differ in shape.
    pub(super) fn pages(&mut self, first: &Page, second: &Page) -> Result<Page, String> {
        if first.refused != second.refused {
            return Err("a write was refused in only one of them".into());
        }
        same_count("the server", first.keys.len(), second.keys.len(), ("key", "keys"))?;
        let pairs = pair(&first.keys, &second.keys, |one, other| (one.kind, &one.name) == (other.kind, &other.name));
        let keys = pairs.into_iter().map(|(one, other)| self.keys(one, other)).collect::<Result<_, _>>()?;
        Ok(Page { refused: first.refused.clone(), keys })
    }

    fn keys(&mut self, first: &Key, second: &Key) -> Result<Key, String> {
        if (first.kind, first.database, first.expires) != (second.kind, second.database, second.expires) {
            return Err(format!("one has {}, and the other {}", first.title(), second.title()));
        }
        same_count(&first.title(), first.items.len(), second.items.len(), first.item_nouns())?;
        let pairs = pair(&first.items, &second.items, |one, other| is_same_item(first, one, other)).into_iter();
        let items = pairs.map(|(one, other)| self.items(first, one, other)).collect::<Result<_, _>>()?;
        let name = self.values(&first.name, &second.name, &format!("the name of a {}", first.kind), "")?;
        Ok(Key { name, items, kind: first.kind, database: first.database, expires: first.expires })
    }

    fn items(&mut self, key: &Key, first: &Item, second: &Item) -> Result<Item, String> {
        if key.kind == STREAM && field_names(first) != field_names(second) {
            let one = excerpt(&field_names(first), 100);
            let other = excerpt(&field_names(second), 100);
            return Err(format!("an entry of {} has the fields {one} in one, and {other} in the other", key.title()));
        }
        let id = match (&first.id, &second.id) {
            (Some(one), Some(other)) => Some(self.values(one, other, "the id of an entry", "")?),
            _ => None,
        };
        let mut fields = Vec::new();
        for ((name, value), (other_name, other_value)) in first.fields.iter().zip(&second.fields) {
            let name = self.values(name, other_name, &format!("a field's name or a score in a {}", key.kind), "")?;
            let value = self.values(value, other_value, &format!("the field {}", excerpt(&name.word(), 80)), "")?;
            fields.push((name, value));
        }
        Ok(Item { id, fields })
    }

    fn values(&mut self, first: &Pattern, second: &Pattern, holder: &str, path: &str) -> Result<Pattern, String> {
        let merged = match (first, second) {
            _ if first == second => return Ok(first.clone()),
            (Pattern::Literal(Piece::Exact(one)), Pattern::Literal(Piece::Exact(other)))
                if same_literal(one, other) =>
            {
                return Ok(first.clone());
            }
            (Pattern::Array(one), Pattern::Array(other)) => {
                same_count(&place(holder, path), one.len(), other.len(), ("element", "elements"))?;
                let each =
                    one.iter().zip(other).map(|(one, other)| self.values(one, other, holder, &inner_path(path, "*")));
                return each.collect::<Result<_, _>>().map(Pattern::Array);
            }
            (Pattern::Object(one), Pattern::Object(other)) => {
                if let Some((name, _)) = other.iter().find(|(name, _)| member(one, name).is_none()) {
                    return Err(only_in_one(holder, &inner_path(path, name)));
                }
                let each = one.iter().map(|(name, value)| {
                    let other = member(other, name).ok_or_else(|| only_in_one(holder, &inner_path(path, name)))?;
                    Ok((name.clone(), self.values(value, other, holder, &inner_path(path, name))?))
                });
                return each.collect::<Result<_, _>>().map(Pattern::Object);
            }
            (Pattern::Text(one), Pattern::Text(other)) => texts(one, other),
            (Pattern::Text(_) | Pattern::Literal(_), Pattern::Text(_) | Pattern::Literal(_)) => {
                Pattern::Literal(Piece::Any)
            }
            _ => {
                let one = excerpt(&first.quoted(), 60);
                let other = excerpt(&second.quoted(), 60);
                return Err(format!("{} is {one} in one, and {other} in the other", place(holder, path)));
            }
        };
        self.hidden.insert(place(holder, path));
        Ok(merged)
    }
}

fn same_count(holder: &str, first: usize, second: usize, (one, many): (&str, &str)) -> Result<(), String> {
    if first != second {
        return Err(format!("{holder} has {} in one, and {second} in the other", count(first, one, many)));
    }
    Ok(())
}

/// Whether two runs' items of this key belong together. The items of an ordered key are paired in their order.
fn is_same_item(key: &Key, one: &Item, other: &Item) -> bool {
    match key.kind {
        "hash" => one.fields[0].0 == other.fields[0].0,
        _ => key.is_ordered() || one.fields == other.fields,
    }
}

fn field_names(item: &Item) -> String {
    item.fields.iter().map(|(name, _)| name.word()).collect::<Vec<_>>().join(", ")
}

fn place(holder: &str, path: &str) -> String {
    if path.is_empty() { holder.to_owned() } else { format!("{} in {holder}", excerpt(path, 100)) }
}

fn only_in_one(holder: &str, path: &str) -> String {
    format!("only one of them has {} in {holder}", excerpt(path, 100))
}

/// Pairs two lists of one length: first the things that are the same, and then the rest in their order.
fn pair<'a, T>(first: &'a [T], second: &'a [T], is_same: impl Fn(&T, &T) -> bool) -> Vec<(&'a T, &'a T)> {
    let mut left: std::collections::VecDeque<_> = second.iter().collect();
    let mut found = Vec::new();
    for one in first {
        let position = left.iter().position(|other| is_same(one, other));
        found.push(position.and_then(|at| left.remove(at)));
    }
    first.iter().zip(found).filter_map(|(one, other)| Some((one, other.or_else(|| left.pop_front())?))).collect()
}

/// Hides whole words, because two random words often share a letter by chance.
fn texts(first: &[Piece], second: &[Piece]) -> Pattern {
    let first = words(first);
    let second = words(second);
    let pairs = first.iter().zip(&second);
    if first.len() == second.len() && pairs.clone().all(|(one, other)| one == other || (is_word(one) && is_word(other)))
    {
        return Pattern::joined(pairs.map(|(one, other)| if one == other { one.clone() } else { Piece::Any }));
    }
    let start = pairs.take_while(|(one, other)| one == other).count();
    let ends = first[start..].iter().rev().zip(second[start..].iter().rev());
    let end = first.len() - ends.take_while(|(one, other)| one == other).count();
    Pattern::joined([&first[..start], &[Piece::Any], &first[end..]].concat())
}

/// A UUID, a time of day and a number with a fraction are one word each.
fn words(pieces: &[Piece]) -> Vec<Piece> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
        let pattern = format!(r"(?s-u:{uuid}|\d\d:\d\d:\d\d(?:\.\d+)?|\d+\.\d+|[[:alnum:]]+)|(?s:.)|(?s-u:.)");
        Regex::new(&pattern).expect("a valid pattern")
    });
    let mut words = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Exact(bytes) => {
                words.extend(WORD.find_iter(bytes).map(|word| Piece::Exact(word.as_bytes().to_vec())))
            }
            placeholder => words.push(placeholder.clone()),
        }
    }
    words
}

fn is_word(piece: &Piece) -> bool {
    match piece {
        Piece::Exact(bytes) => bytes[0].is_ascii_alphanumeric(),
        Piece::Now(_) | Piece::Any => true,
    }
}
