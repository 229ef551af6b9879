//! Following a job queue's ids to the bodies.
//!
//! An event's name is the key, the changing part of the key, or the hash field under which its token is stored. An
//! element with no token holds an event if it holds that name.
//!
//! A name as short as `17` turns up by chance, as a count or a priority. So for each family of keys only one [`Slot`]
//! is taken: the one in which the most different names stand.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::family::{Families, Family};
use super::snapshot::{Element, KeyBuilder, Naming, Sighting};

/// A name of this length does not turn up by chance, so it counts wherever it stands in an element.
const LONG_NAME: usize = 16;

/// Where the tokens of one name are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Body {
    key: usize,
    /// The position of a hash's field. None for the whole key.
    field: Option<u32>,
}

/// A name, within one database and one family of bodies. Its body is None if several have the name.
struct Meaning {
    database: Option<u32>,
    family: usize,
    body: Option<Body>,
}

/// Where in an element a name stands, and which family it names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot<'a> {
    family: usize,
    /// Whether the name is that of a hash's field, and not of a key.
    names_a_field: bool,
    /// None for a long name, wherever it stands.
    context: Option<Context<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Context<'a> {
    field: &'a [u8],
    /// None if the name is the whole value.
    word_before: Option<&'a [u8]>,
}

/// An element that holds a name.
#[derive(Clone, Copy)]
struct Mention<'a> {
    key: usize,
    position: u32,
    element: Option<&'a Element>,
    body: Body,
}

/// What names add to one key.
struct Found {
    sightings: Vec<Sighting>,
    naming: Naming,
}

/// Adds a sighting for each element that holds the name of an event.
pub(super) fn resolve(keys: &mut [KeyBuilder], database: u32) {
    if keys.iter().all(|built| built.others.is_empty()) {
        return;
    }
    for (position, found) in find(keys, database) {
        let key = &mut keys[position].key;
        // What holds tokens itself does not depend on the bodies.
        if key.sightings.is_empty() {
            key.naming = Some(found.naming);
            key.unreadable = 0;
        }
        key.sightings.extend(found.sightings);
        key.sightings.sort_by_key(|sighting| sighting.position);
    }
}

fn find(keys: &[KeyBuilder], database: u32) -> HashMap<usize, Found> {
    let families = Families::learn(keys.iter().map(|built| &built.key));
    let mut members = BTreeMap::<Family, Vec<usize>>::new();
    for (position, built) in keys.iter().enumerate() {
        members.entry(families.of(&built.key)).or_default().push(position);
    }
    let mut names = Names::default();
    for (family, positions) in members.values().enumerate() {
        names.add_family(family, positions, keys, &families);
    }
    let mut found = HashMap::new();
    if names.0.is_empty() {
        return found;
    }
    for (family, positions) in members.values().enumerate() {
        let mut slots = BTreeMap::<Slot<'_>, Vec<Mention<'_>>>::new();
        for position in positions {
            names.find_mentions(*position, keys, &families, database, &mut slots);
        }
        slots.retain(|slot, _| slot.family != family);
        let best = slots.into_values().max_by_key(|mentions| count_bodies(mentions));
        for mentions in best.unwrap_or_default().chunk_by(|one, next| one.key == next.key) {
            found.insert(mentions[0].key, follow(mentions, keys));
        }
    }
    found
}

fn count_bodies(mentions: &[Mention<'_>]) -> usize {
    mentions.iter().map(|mention| mention.body).collect::<HashSet<_>>().len()
}

/// The events of the bodies that the elements of one key name.
fn follow(mentions: &[Mention<'_>], keys: &[KeyBuilder]) -> Found {
    let mut sightings = Vec::new();
    let mut seen = HashSet::new();
    let mut entries = HashMap::<Body, HashSet<_>>::new();
    for mention in mentions {
        let all = &keys[mention.body.key].key.sightings;
        let held = match mention.body.field {
            Some(field) => {
                &all[all.partition_point(|it| it.position < field)..all.partition_point(|it| it.position <= field)]
            }
            None => all,
        };
        for Sighting { event, .. } in held {
            if seen.insert((mention.position, *event)) {
                sightings.push(Sighting { position: mention.position, event: *event });
            }
        }
        if keys[mention.key].key.kind == "stream" {
            entries.entry(mention.body).or_default().insert(mention.element);
        }
    }
    let entries = entries.values().map(HashSet::len).max().unwrap_or(1) as u32;
    Found { sightings, naming: Naming { body: mentions[0].body.key, entries } }
}

#[derive(Default)]
struct Names<'a>(HashMap<&'a [u8], Vec<Meaning>>);

impl<'a> Names<'a> {
    fn add_family(&mut self, family: usize, positions: &[usize], keys: &'a [KeyBuilder], families: &Families<'a>) {
        for position in positions {
            let KeyBuilder { key, fields, is_body, .. } = &keys[*position];
            // A queue is no body, although an index may list it.
            if !is_body || key.database.is_none() || (key.has_items() && key.holds_several_events()) {
                continue;
            }
            if positions.len() > 1 {
                let whole = Body { key: *position, field: None };
                for name in families.ids_in(key).into_iter().chain([&key.name[..]]) {
                    self.add(name, Meaning { database: key.database, family, body: Some(whole) });
                }
            }
            for sighting in &key.sightings {
                let Some(field) = fields.get(sighting.position as usize) else { continue };
                let body = Body { key: *position, field: Some(sighting.position) };
                self.add(field, Meaning { database: key.database, family, body: Some(body) });
            }
        }
    }

    fn add(&mut self, name: &'a [u8], new: Meaning) {
        let meanings = self.0.entry(name).or_default();
        match meanings.iter_mut().find(|old| old.database == new.database && old.family == new.family) {
            Some(old) if old.body != new.body => old.body = None,
            Some(_) => {}
            None => meanings.push(new),
        }
    }

    fn find_mentions(
        &self,
        position: usize,
        keys: &'a [KeyBuilder],
        families: &Families<'a>,
        database: u32,
        slots: &mut BTreeMap<Slot<'a>, Vec<Mention<'a>>>,
    ) {
        let built = &keys[position];
        let database = built.key.database.or(Some(database));
        for word in words_of(built, families) {
            let is_long = word.text.len() >= LONG_NAME;
            if built.is_body && !is_long {
                continue;
            }
            for meaning in self.0.get(word.text).into_iter().flatten().filter(|it| it.database == database) {
                let Some(body) = meaning.body else { continue };
                let mention = Mention { key: position, position: word.position, element: word.element, body };
                let slot =
                    Slot { family: meaning.family, names_a_field: body.field.is_some(), context: Some(word.context) };
                slots.entry(slot).or_default().push(mention);
                if is_long {
                    slots.entry(Slot { context: None, ..slot }).or_default().push(mention);
                }
            }
        }
    }
}

/// A part of an element or of a key's name, which may be a name.
struct Word<'a> {
    text: &'a [u8],
    position: u32,
    element: Option<&'a Element>,
    context: Context<'a>,
}

fn words_of<'a>(built: &'a KeyBuilder, families: &Families<'a>) -> Vec<Word<'a>> {
    let mut words = Vec::new();
    if built.key.sightings.is_empty() && !built.key.has_items() {
        for text in families.ids_in(&built.key) {
            words.push(Word {
                text,
                position: 0,
                element: None,
                context: Context { field: b"(key)", word_before: None },
            });
        }
    }
    for (position, element) in &built.others {
        let parts = element.parts();
        for (index, part) in parts.iter().enumerate() {
            let is_value_of_entry = built.key.kind == "stream" && index % 2 == 1;
            let field = if is_value_of_entry { &parts[index - 1][..] } else { &[] };
            let context = Context { field, word_before: None };
            let whole = Word { text: part, position: *position, element: Some(element), context };
            for signs in [&b"-_"[..], b"-_:./|"] {
                let mut before = &b""[..];
                for text in part.split(|byte| !byte.is_ascii_alphanumeric() && !signs.contains(byte)) {
                    if text.is_empty() || text.len() == part.len() {
                        continue;
                    }
                    words.push(Word { text, context: Context { field, word_before: Some(before) }, ..whole });
                    // A number before the name, such as a time, differs from element to element.
                    before = if text.iter().any(u8::is_ascii_digit) { b"*" } else { text };
                }
            }
            words.push(whole);
        }
    }
    words
}
