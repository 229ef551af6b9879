//! `--ignore`: the parts of an entry that are not compared.
//!
//! A path is a field's name, and then the names of members of its JSON, joined by dots. It passes through arrays. For
//! a change it may also name a part as both layouts have it: `transaction`, a column, or `after.` and a column.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

use sinkcheck_reference::cdc::{Datum, Decoded, Decoder, Field};
use sinkcheck_reference::json::Tape;

use super::other;
use super::values::MAX_DEPTH;

#[derive(Default)]
pub(super) struct Ignored {
    paths: Vec<Path>,
}

struct Path {
    text: String,
    is_matched: AtomicBool,
}

/// What is left of a path, below the names that it has passed.
#[derive(Clone, Copy)]
pub(super) struct Rest<'a> {
    path: &'a Path,
    text: &'a str,
}

impl<'a> Rest<'a> {
    /// What is left below this name, unless the path goes elsewhere or ends there.
    pub(super) fn below(self, name: &str) -> Option<Self> {
        Some(Self { text: self.text.strip_prefix(name)?.strip_prefix('.')?, ..self })
    }

    /// Whether the path ends with this name, which the caller has found in an entry.
    pub(super) fn ends_at(self, name: &str) -> bool {
        let ends = self.text == name;
        if ends {
            self.path.is_matched.store(true, Ordering::Relaxed);
        }
        ends
    }

    /// Without the names that a layout, or Debezium's envelope, puts around the parts of a change.
    fn unwrapped(self, decoder: &Decoder) -> Self {
        let (is_json, name) = decoder.layout();
        let bare =
            if is_json { self.below(name) } else { self.text.strip_prefix(name).map(|text| Self { text, ..self }) };
        let mut rest = bare.or(self.below("value")).unwrap_or(self);
        rest = rest.below("payload").unwrap_or(rest);
        rest.text = match rest.text {
            "source.ts_ms" => "source_ts_ms",
            "source.txId" | "source.gtid" => "transaction",
            text => text,
        };
        rest
    }
}

/// Whether any of the paths ends with this name. Each that does has then matched.
pub(super) fn any_ends_at(paths: &[Rest<'_>], name: &str) -> bool {
    paths.iter().filter(|rest| rest.ends_at(name)).count() > 0
}

pub(super) fn all_below<'a>(paths: &[Rest<'a>], name: &str) -> Vec<Rest<'a>> {
    paths.iter().filter_map(|rest| rest.below(name)).collect()
}

impl Ignored {
    pub(super) fn new(paths: &[String]) -> Self {
        let paths = paths.iter().map(|text| Path { text: text.clone(), is_matched: AtomicBool::new(false) });
        Self { paths: paths.collect() }
    }

    pub(super) fn paths(&self) -> Vec<Rest<'_>> {
        self.paths.iter().map(|path| Rest { path, text: &path.text }).collect()
    }

    /// The paths that no entry has had so far.
    pub(super) fn unmatched(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().filter(|path| !path.is_matched.load(Ordering::Relaxed)).map(|path| &*path.text)
    }

    pub(super) fn has_unmatched(&self) -> bool {
        self.unmatched().next().is_some()
    }

    /// Takes the ignored parts out of a change. Returns whether its before image is ignored.
    pub(super) fn apply(&self, entry: &mut Decoded<'_>, decoder: &Decoder) -> bool {
        if self.paths.is_empty() {
            return false;
        }
        let given = self.paths();
        let parts: Vec<_> = given.iter().map(|rest| rest.unwrapped(decoder)).collect();
        // The sink's clock is never compared.
        any_ends_at(&parts, "ts_ms");
        entry.transaction.take_if(|_| any_ends_at(&parts, "transaction"));
        entry.source_ts_ms.take_if(|_| any_ends_at(&parts, "source_ts_ms"));
        entry.id.take_if(|_| any_ends_at(&parts, "key"));
        entry.before.take_if(|_| any_ends_at(&parts, "before"));
        entry.snapshot &= !any_ends_at(&parts, "snapshot");

        let columns = [given, all_below(&parts, "after")].concat();
        if let Some(row) = &mut entry.after {
            remove_columns(row, &columns);
        }
        if let Some(row) = &mut entry.before {
            remove_columns(row, &[columns.clone(), all_below(&parts, "before")].concat());
        }
        let keys = entry.keys.len();
        remove_columns(&mut entry.keys, &columns);
        // The id is made of the keys.
        entry.id.take_if(|_| entry.keys.len() < keys);
        parts.iter().any(|rest| rest.text == "before")
    }
}

fn remove_columns(row: &mut Vec<Field<'_>>, paths: &[Rest<'_>]) {
    row.retain(|column| !any_ends_at(paths, &column.name));
    for column in row {
        let inner = all_below(paths, &column.name);
        let Some(text) = column.value.text().filter(|_| !inner.is_empty()) else { continue };
        let mut tape = Tape::default();
        if let Some(json) = other::container(&mut tape, text, MAX_DEPTH) {
            let mut rest = String::new();
            other::write(&mut rest, json, &inner, other::Numbers::AsWritten);
            column.value = Datum::Text(Cow::Owned(rest));
        }
    }
}
