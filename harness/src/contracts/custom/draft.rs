//! Making a page from two runs of a sink. A clock reading becomes `<now>`, and whatever else differs becomes `<any>`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::clock::Clock;
use super::compare::{member, same_literal};
use super::page::{Item, Key, Page};
use super::pattern::{Pattern, Piece};
use crate::model::escape::excerpt;
use crate::model::wording::count;

/// One run, with its clock readings replaced.
pub(super) fn of_run(stored: &Page<Vec<u8>>, clock: &Clock) -> Page {
    let name = |bytes: &Vec<u8>| with_clocks(Pattern::text(bytes), clock);
    let item = |item: &Item<Vec<u8>>| Item {
        id: item.id.as_ref().map(name),
        fields: item.fields.iter().map(|(own, value)| (name(own), with_clocks(Pattern::of(value), clock))).collect(),
    };
    let key = |key: &Key<Vec<u8>>| {
        let items = key.items.iter().map(item).collect();
        Key { kind: key.kind, name: name(&key.name), database: key.database, expires: key.expires, items }
    };
    Page { refused: stored.refused.clone(), keys: stored.keys.iter().map(key).collect() }
}

fn with_clocks(mut pattern: Pattern, clock: &Clock) -> Pattern {
    let split = |bytes: &[u8]| {
        let (mut pieces, mut done) = (Vec::new(), 0);
        let mut times = clock.find(bytes);
        times.dedup_by_key(|time| time.at.start);
        for time in times.into_iter().filter(|time| !clock.is_constant(time)) {
            pieces.extend([Piece::Exact(bytes[done..time.at.start].to_vec()), Piece::Now(Some(time.form))]);
            done = time.at.end;
        }
        Pattern::joined(pieces.into_iter().chain([Piece::Exact(bytes[done..].to_vec())]))
    };
    for leaf in pattern.leaves() {
        match &*leaf {
            Pattern::Text(pieces) => {
                if let [Piece::Exact(bytes)] = &pieces[..] {
                    *leaf = split(bytes);
                }
            }
            Pattern::Literal(Piece::Exact(bytes)) => {
                if let Pattern::Text(pieces) = split(bytes)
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
        let is_same = |one: &Item, other: &Item| match first.kind {
            "hash" => one.fields[0].0 == other.fields[0].0,
            _ => first.is_ordered() || one.fields == other.fields,
        };
        let pairs = pair(&first.items, &second.items, is_same).into_iter();
        let items = pairs.map(|(one, other)| self.items(first, one, other)).collect::<Result<_, _>>()?;
        let name = self.values(&first.name, &second.name, &format!("the name of a {}", first.kind), "")?;
        Ok(Key { name, items, kind: first.kind, database: first.database, expires: first.expires })
    }

    fn items(&mut self, key: &Key, first: &Item, second: &Item) -> Result<Item, String> {
        let names = |item: &Item| item.fields.iter().map(|(name, _)| name.word()).collect::<Vec<_>>().join(", ");
        if key.kind == super::page::STREAM && names(first) != names(second) {
            let (one, other) = (excerpt(&names(first), 100), excerpt(&names(second), 100));
            return Err(format!("an entry of {} has the fields {one} in one, and {other} in the other", key.title()));
        }
        let ids = first.id.as_ref().zip(second.id.as_ref());
        let id = ids.map(|(one, other)| self.values(one, other, "the id of an entry", "")).transpose()?;
        let fields = first.fields.iter().zip(&second.fields).map(|(one, other)| {
            let name = self.values(&one.0, &other.0, &format!("a field's name or a score in a {}", key.kind), "")?;
            let value = self.values(&one.1, &other.1, &format!("the field {}", excerpt(&name.word(), 80)), "")?;
            Ok((name, value))
        });
        Ok(Item { id, fields: fields.collect::<Result<_, String>>()? })
    }

    fn values(&mut self, first: &Pattern, second: &Pattern, holder: &str, path: &str) -> Result<Pattern, String> {
        let place = || if path.is_empty() { holder.to_owned() } else { format!("{} in {holder}", excerpt(path, 100)) };
        let inner = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let merged = match (first, second) {
            _ if first == second => return Ok(first.clone()),
            (Pattern::Literal(Piece::Exact(one)), Pattern::Literal(Piece::Exact(other)))
                if same_literal(one, other) =>
            {
                return Ok(first.clone());
            }
            (Pattern::Array(one), Pattern::Array(other)) => {
                same_count(&place(), one.len(), other.len(), ("element", "elements"))?;
                let each = one.iter().zip(other).map(|(one, other)| self.values(one, other, holder, &inner("*")));
                return each.collect::<Result<_, _>>().map(Pattern::Array);
            }
            (Pattern::Object(one), Pattern::Object(other)) => {
                let lone = |name: &str| format!("only one of them has {} in {holder}", excerpt(&inner(name), 100));
                if let Some((name, _)) = other.iter().find(|(name, _)| member(one, name).is_none()) {
                    return Err(lone(name));
                }
                let each = one.iter().map(|(name, value)| {
                    let other = member(other, name).ok_or_else(|| lone(name))?;
                    Ok((name.clone(), self.values(value, other, holder, &inner(name))?))
                });
                return each.collect::<Result<_, _>>().map(Pattern::Object);
            }
            (Pattern::Text(one), Pattern::Text(other)) => texts(one, other),
            (Pattern::Text(_) | Pattern::Literal(_), Pattern::Text(_) | Pattern::Literal(_)) => {
                Pattern::Literal(Piece::Any)
            }
            _ => {
                let (one, other) = (excerpt(&first.quoted(), 60), excerpt(&second.quoted(), 60));
                return Err(format!("{} is {one} in one, and {other} in the other", place()));
            }
        };
        self.hidden.insert(place());
        Ok(merged)
    }
}

fn same_count(holder: &str, first: usize, second: usize, (one, many): (&str, &str)) -> Result<(), String> {
    match first == second {
        true => Ok(()),
        false => Err(format!("{holder} has {} in one, and {second} in the other", count(first, one, many))),
    }
}

/// Pairs two lists of one length: first the things that are the same, and then the rest in their order.
fn pair<'a, T>(first: &'a [T], second: &'a [T], is_same: impl Fn(&T, &T) -> bool) -> Vec<(&'a T, &'a T)> {
    let mut left: std::collections::VecDeque<_> = second.iter().collect();
    let mut take = |one| left.iter().position(|other| is_same(one, other)).and_then(|at| left.remove(at));
    let found: Vec<_> = first.iter().map(&mut take).collect();
    first.iter().zip(found).filter_map(|(one, other)| Some((one, other.or_else(|| left.pop_front())?))).collect()
}

/// Hides whole words, because two random words often share a letter by chance.
fn texts(first: &[Piece], second: &[Piece]) -> Pattern {
    let (first, second) = (words(first), words(second));
    let is_word = |piece: &Piece| !matches!(piece, Piece::Exact(bytes) if !bytes[0].is_ascii_alphanumeric());
    let pairs = || first.iter().zip(&second);
    if first.len() == second.len() && pairs().all(|(one, other)| one == other || (is_word(one) && is_word(other))) {
        return Pattern::joined(pairs().map(|(one, other)| if one == other { one.clone() } else { Piece::Any }));
    }
    let start = pairs().take_while(|(one, other)| one == other).count();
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
    let split = |piece: &Piece| match piece {
        Piece::Exact(bytes) => WORD.find_iter(bytes).map(|word| Piece::Exact(word.as_bytes().to_vec())).collect(),
        placeholder => vec![placeholder.clone()],
    };
    pieces.iter().flat_map(split).collect()
}
