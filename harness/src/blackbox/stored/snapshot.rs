//! One read of the server: which events each key and channel holds.

use super::groups::{EntryId, StreamState};
use super::{names, order};
use crate::blackbox::token::{self, may_be_hidden_in};
use crate::model::escape::{excerpt, quote};

#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub(crate) keys: Vec<Key>,
    /// The events that were published on a primary after it had become a replica.
    pub(crate) on_old_primary: Vec<u32>,
}

impl Snapshot {
    /// `database` is where the bodies are that a channel's messages may name.
    pub(crate) fn new(mut keys: Vec<KeyBuilder>, database: u32) -> Self {
        names::resolve(&mut keys, database);
        Self { keys: keys.into_iter().map(|built| built.key).collect(), on_old_primary: Vec::new() }
    }
}

/// A key or a channel.
#[derive(Clone)]
pub(crate) struct Key {
    /// None for a channel.
    pub(crate) database: Option<u32>,
    /// What `TYPE` says, or `channel`.
    pub(crate) kind: String,
    pub(crate) name: Vec<u8>,
    /// Whether it expires within the hour.
    pub(super) expires_soon: bool,
    pub(super) elements: u32,
    /// In the order of the elements.
    pub(super) sightings: Vec<Sighting>,
    /// The fields of a hash, or of a stream's entries, where that holds one event.
    pub(super) shapes: Vec<Shape>,
    /// How many of its values may hold an event in a form that could not be read.
    pub(super) unreadable: u32,
    /// Whether an element shows some events beside bytes that may hide others, as a compressed frame does.
    pub(super) is_partly_hidden: bool,
    /// Whether each element is only a name with a token in it, as in a queue whose job ids are the events' own.
    pub(super) holds_only_names: bool,
    /// Whether it is a record under a name with its event's token, and more than a copy of that token.
    pub(super) is_named_record: bool,
    /// Whether a value holds a token, and more.
    has_body: bool,
    /// Set if it holds events by their names.
    pub(super) naming: Option<Naming>,
    /// Of a stream, if the program is a worker.
    pub(crate) stream: Option<Box<StreamState>>,
}

/// An element that holds an event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sighting {
    pub(super) position: u32,
    pub(super) event: u32,
}

/// The sorted field names of the elements from a position on. They are empty where an element holds several events.
#[derive(Clone)]
pub(super) struct Shape {
    pub(super) from: u32,
    pub(super) fields: Vec<Vec<u8>>,
}

#[derive(Clone)]
pub(super) struct Naming {
    /// The position in the snapshot of one of the keys that hold the bodies.
    pub(super) body: usize,
    /// How many different entries name one body. A stream may log several steps of a job.
    pub(super) entries: u32,
}

impl Key {
    pub(crate) fn events(&self) -> impl Iterator<Item = usize> {
        self.sightings.iter().map(|sighting| sighting.event as usize)
    }

    pub(crate) fn holds_several_events(&self) -> bool {
        self.sightings.iter().any(|sighting| sighting.event != self.sightings[0].event)
    }

    /// Whether it is of a type that consumers take events from.
    pub(super) fn is_queue(&self) -> bool {
        matches!(&self.kind[..], "stream" | "list" | "zset")
    }

    /// Of a stream: each event with the id of its entry.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, EntryId)> {
        let ids = self.stream.as_ref().map_or(&[][..], |stream| &stream.ids);
        self.sightings.iter().filter_map(|it| Some((it.event as usize, *ids.get(it.position as usize)?)))
    }

    /// Whether a job would go with it: it is a queue or an index of events, or holds more of one than a lock or a lease would.
    pub(crate) fn holds_a_job(&self) -> bool {
        !self.sightings.is_empty() && (self.has_items() || self.has_body)
    }

    pub(super) fn has_order(&self) -> bool {
        matches!(&self.kind[..], "stream" | "list" | "channel")
    }

    /// Whether each of its elements is an item of its own, so that two with one event are a repeat.
    pub(in crate::blackbox) fn has_items(&self) -> bool {
        self.is_queue() || matches!(&self.kind[..], "set" | "channel")
    }

    /// Whether only `DUMP` can read it, whose form may break a token.
    pub(super) fn is_dumped(&self) -> bool {
        !self.has_items() && !matches!(&self.kind[..], "hash" | "string" | "ReJSON-RL")
    }

    /// Whether it is a list whose newer events are nearer to its head.
    pub(in crate::blackbox) fn grows_at_head(&self) -> bool {
        order::grows_at_head(self)
    }

    pub(in crate::blackbox) fn fields_at(&self, position: u32) -> &[Vec<u8>] {
        let earlier = &self.shapes[..self.shapes.partition_point(|shape| shape.from <= position)];
        earlier.last().map_or(&[], |shape| &shape.fields)
    }

    /// Such as `the list "jobs" of database 3`.
    pub(crate) fn name_in_words(&self) -> String {
        let database = self.database.map(|index| format!(" of database {index}")).unwrap_or_default();
        format!("the {} {}{database}", self.kind, excerpt(&quote(&self.name), 80))
    }

    /// The same, with the way that a list grows.
    pub(crate) fn describe(&self) -> String {
        let end = match &self.kind[..] {
            "list" if order::grows_at_head(self) => ", newest first",
            "list" => ", oldest first",
            _ => "",
        };
        self.name_in_words() + end
    }
}

/// An entry, element, member, value or message.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    Value(Vec<u8>),
    /// Names and values in turn: a stream's entry, or one field of a hash.
    Fields(Vec<Vec<u8>>),
}

impl Element {
    pub(crate) fn parts(&self) -> &[Vec<u8>] {
        match self {
            Self::Value(value) => std::slice::from_ref(value),
            Self::Fields(fields) => fields,
        }
    }
}

/// A key that is being read, with what [`names`] needs to know of it.
#[derive(Clone)]
pub(crate) struct KeyBuilder {
    pub(super) key: Key,
    /// The name of each field of a hash, by its position.
    pub(super) fields: Vec<Vec<u8>>,
    /// The elements that hold no token, each after its position. They may hold a name.
    pub(super) others: Vec<(u32, Element)>,
    /// Whether a value holds a token, and not only the key's name.
    pub(super) is_body: bool,
}

impl KeyBuilder {
    pub(crate) fn new(database: Option<u32>, kind: &str, name: &[u8]) -> Self {
        let key = Key {
            database,
            kind: kind.to_owned(),
            name: name.to_vec(),
            expires_soon: false,
            elements: 0,
            sightings: Vec::new(),
            shapes: Vec::new(),
            unreadable: 0,
            is_partly_hidden: false,
            holds_only_names: matches!(kind, "list" | "zset"),
            is_named_record: false,
            has_body: false,
            naming: None,
            stream: None,
        };
        Self { key, fields: Vec::new(), others: Vec::new(), is_body: false }
    }

    pub(crate) fn set_time_to_live(&mut self, seconds: u64) {
        self.key.expires_soon = seconds <= 3600;
    }

    /// Adds the next element, with an event for each token that it holds.
    pub(crate) fn add(&mut self, element: Element, mut events: Vec<usize>) {
        let position = self.key.elements;
        self.key.elements += 1;
        if self.key.kind == "hash" {
            self.fields.push(element.parts()[0].clone());
        }
        if events.is_empty() {
            self.key.unreadable += u32::from(element.parts().iter().any(|part| may_be_hidden_in(part)));
            self.others.push((position, element));
            return;
        }
        self.is_body = true;
        self.key.has_body |= !matches!(&element, Element::Value(value) if value.len() == token::WIDTH);
        self.key.is_partly_hidden |= hides_some_tokens(&element);
        self.key.holds_only_names &= element.parts().iter().flatten().all(is_part_of_name);
        self.key.is_named_record |= !matches!(&element, Element::Value(value) if value.len() == token::WIDTH);
        // A string may be a log that is appended to, so there each token counts.
        if events.len() > 1 && (self.key.has_items() || self.key.kind == "hash") {
            let mut seen = std::collections::HashSet::new();
            events.retain(|event| seen.insert(*event));
        }
        if self.key.kind == "stream" {
            let fields = if events.len() == 1 { element.parts() } else { &[] };
            self.add_shape(position, fields.iter().step_by(2).collect());
        }
        self.key.sightings.extend(events.into_iter().map(|event| Sighting { position, event: event as u32 }));
    }

    fn add_shape(&mut self, from: u32, mut fields: Vec<&Vec<u8>>) {
        // A field with a number in its name is seldom part of a fixed form, and would make a shape for every entry.
        fields.retain(|field| !field.iter().any(u8::is_ascii_digit));
        fields.sort_unstable();
        if !self.key.fields_at(from).iter().eq(fields.iter().copied()) {
            self.key.shapes.push(Shape { from, fields: fields.into_iter().cloned().collect() });
        }
    }

    /// `in_name` has the events whose tokens are in the key's name.
    pub(crate) fn finish(mut self, in_name: Vec<usize>) -> Self {
        self.key.is_named_record &= !in_name.is_empty() && !self.key.has_items();
        for event in in_name {
            if !self.key.events().any(|held| held == event) {
                self.key.sightings.push(Sighting { position: 0, event: event as u32 });
                self.key.unreadable = 0;
            }
        }
        self.key.sightings.sort_by_key(|sighting| sighting.position);
        let is_record = !self.key.has_items() && !self.key.sightings.is_empty() && !self.key.holds_several_events();
        if is_record {
            // A record counts once, however many of its fields hold the token.
            self.key.sightings.truncate(1);
            self.key.unreadable = 0;
            self.others = Vec::new();
            let fields = std::mem::take(&mut self.fields);
            self.add_shape(0, fields.iter().collect());
            self.fields = fields;
        }
        self
    }
}

fn is_part_of_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_:./{}".contains(byte)
}

fn hides_some_tokens(element: &Element) -> bool {
    /// How frames of gzip, LZ4, Zstandard and Snappy begin.
    const COMPRESSED: [&[u8]; 4] = [b"\x1f\x8b", b"\x04\x22\x4d\x18", b"\x28\xb5\x2f\xfd", b"\xff\x06\x00\x00sNaPpY"];
    element.parts().iter().any(|part| {
        COMPRESSED.iter().any(|start| part.starts_with(start)) || (!token::may_start_in(part) && may_be_hidden_in(part))
    })
}
