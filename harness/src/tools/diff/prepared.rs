//! The parsing of an entry's JSON, which another thread can do before the entry is added to its side.

use std::sync::Arc;

use sinkcheck_reference::cdc::Decoder;
use sinkcheck_reference::json::Tape;

use super::debezium;
use super::other::{self, CanonicalField};
use super::side::{Options, Side};
use super::skim::Skim;
use crate::tools::streams::Fields;

/// The format that a stream's next entries most likely have. A wrong guess only wastes time.
pub(super) enum Guess {
    Json(Decoder),
    Events,
    Other(Arc<Options>),
}

/// What is known of an entry, if it has the format that was guessed.
#[derive(Default)]
pub(super) struct Prepared<'a> {
    /// With the decoder that it was made by.
    pub(super) skim: Option<(Skim<'a>, &'a Decoder)>,
    /// Holds the value of Debezium's record.
    pub(super) event: Option<Tape>,
    pub(super) canonical: Option<Vec<CanonicalField<'a>>>,
}

impl Guess {
    /// None if there is little to parse.
    pub(super) fn of(side: &mut Side, stream: &[u8], has_changes: bool) -> Option<Self> {
        if side.held(stream).has_events {
            Some(Self::Events)
        } else if has_changes {
            let decoder = side.last_decoder()?;
            let (is_json, _) = decoder.layout();
            is_json.then(|| Self::Json(decoder.clone()))
        } else {
            // An entry that is never compared must not count as a match for `--ignore`.
            (!side.options.ignored.has_unmatched()).then(|| Self::Other(side.options.clone()))
        }
    }

    pub(super) fn prepare<'a>(&'a self, fields: &Fields<'a>, tape: &mut Tape) -> Prepared<'a> {
        let mut prepared = Prepared::default();
        match self {
            Self::Json(decoder) => prepared.skim = Skim::of(fields, decoder, tape).map(|skim| (skim, decoder)),
            Self::Events => prepared.event = debezium::parse(fields),
            Self::Other(options) => prepared.canonical = Some(other::canonical(fields, &options.ignored, tape)),
        }
        prepared
    }
}
