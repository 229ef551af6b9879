//! All that one side holds: its streams, the entries of each entity as a sequence of hashes, and the spool behind them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use sinkcheck_reference::cdc::{Decoder, Settings};
use sinkcheck_reference::json::Tape;

use super::canonical::hash;
use super::ignore::Ignored;
use super::lane::{Lane, unpadded};
use super::other;
use super::record::{self, Format, Place, Record};
use super::skim::Skim;
use super::source::Table;
use super::spool::{Spool, Spot};
use super::transcriber::Captured;
use crate::tools::input::Tool;
use crate::tools::streams::{Fields, Id};

pub(super) type Key = Vec<u8>;

/// What both sides know of the options.
#[derive(Default)]
pub(super) struct Options {
    /// Those of `--config`, which describe the sink of the actual server.
    pub(super) settings: Option<Settings>,
    pub(super) ignored: Ignored,
    /// The streams that the user named. Then no other is compared.
    pub(super) named: BTreeSet<Key>,
}

pub(super) struct Side {
    pub(super) options: Arc<Options>,
    pub(super) streams: BTreeMap<Key, Held>,
    pub(super) tables: Vec<Table>,
    pub(super) is_file: bool,
    /// For a file: whether the server that it is compared with holds Debezium Server's entries.
    pub(super) is_against_events: bool,
    /// For a file: whether its format cannot show a truncate.
    pub(super) lacks_truncates: bool,
    /// The entries from this spot on were appended after `diff` began. The other side need not have them yet.
    pub(super) late_from: Spot,
    spool: Spool,
    formats: Vec<Format>,
    /// The format of the last cdc entry.
    last_format: Option<usize>,
    first_position: Option<u64>,
    has_two_positions: bool,
    tape: Tape,
}

/// What was read of one stream.
#[derive(Default)]
pub(super) struct Held {
    pub(super) exists: bool,
    /// Whether it was left unread, because its ends hold no changes and nothing is expected of it.
    pub(super) is_unread: bool,
    pub(super) trimmed: Trimmed,
    /// Whether its server does not say how many entries were trimmed, as Redis 6.
    pub(super) hides_trimming: bool,
    /// Why it could not be read.
    pub(super) error: Option<String>,
    pub(super) lanes: Vec<Lane>,
    /// Each entity's lane, by its name as it is written and without padding (O-6).
    by_name: HashMap<Vec<u8>, usize, foldhash::fast::RandomState>,
    /// Whether it has entries of Debezium Server.
    pub(super) has_events: bool,
    /// How many of those hold no change, such as tombstones.
    pub(super) controls: u64,
    /// The first of those that cannot be read, and why.
    pub(super) refusal: Option<String>,
    /// The format of its first entry that is of another format, if that has a name.
    pub(super) foreign: Option<String>,
}

/// How many entries were trimmed from a stream's start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Trimmed {
    pub(super) at_most: u64,
    /// Redis 6 does not say how many. Then `at_most` follows from the settings.
    pub(super) is_guessed: bool,
}

/// What belongs to the entry that the reference makes of a change.
pub(super) struct Transcript<'a> {
    pub(super) captured: Captured<'a>,
    pub(super) table: usize,
    pub(super) settings: &'a Settings,
    pub(super) source: &'a [u8],
}

impl Held {
    fn lane(&mut self, entity: &[u8]) -> &mut Lane {
        if let Some(index) = self.by_name.get(entity) {
            return &mut self.lanes[*index];
        }
        let name = unpadded(entity);
        let index = *self.by_name.entry(name.clone()).or_insert(self.lanes.len());
        if index == self.lanes.len() {
            self.lanes.push(Lane { name, ..Lane::default() });
        }
        self.by_name.insert(entity.to_vec(), index);
        &mut self.lanes[index]
    }

    pub(super) fn find(&self, name: &[u8]) -> Option<&Lane> {
        self.lanes.get(*self.by_name.get(name)?)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lanes.iter().all(|lane| lane.entries.is_empty())
    }

    pub(super) fn has_changes(&self) -> bool {
        self.lanes.iter().any(|lane| !lane.name.is_empty() && !lane.entries.is_empty())
    }

    /// Whether it has entries, and all are of a format that is neither cdc nor Debezium Server's.
    pub(super) fn is_of_other_format(&self) -> bool {
        self.is_unread || !self.has_changes() && !self.is_empty()
    }
}

impl Side {
    pub(super) fn new(options: Arc<Options>, is_file: bool) -> Self {
        let given = options.settings.as_ref();
        let formats =
            Vec::from_iter(given.map(|own| Format { decoder: Decoder::new(own), settings: Some(own.clone()) }));
        Self {
            last_format: given.map(|_| 0),
            options,
            streams: BTreeMap::new(),
            tables: Vec::new(),
            is_file,
            is_against_events: false,
            lacks_truncates: false,
            late_from: Spot::MAX,
            spool: Spool::default(),
            formats,
            first_position: None,
            has_two_positions: false,
            tape: Tape::default(),
        }
    }

    pub(super) fn held(&mut self, stream: &[u8]) -> &mut Held {
        if !self.streams.contains_key(stream) {
            self.streams.insert(stream.to_vec(), Held { exists: self.is_file, ..Held::default() });
        }
        self.streams.get_mut(stream).expect("it has just been added")
    }

    pub(super) fn record(&self, spot: Spot) -> Record<'_> {
        Record::read(self.spool.read(spot), &self.formats, &self.tables)
    }

    /// An error means that records were lost, and so that no result is valid.
    pub(super) fn check(&self) -> Result<(), String> {
        self.spool.check()
    }

    /// All that is added from now on is late.
    pub(super) fn begin_late(&mut self) {
        self.late_from = self.spool.end();
    }

    /// A position that never moves, as in events that were made by hand, does not tell two changes apart.
    pub(super) fn has_real_positions(&self) -> bool {
        self.has_two_positions
    }

    /// The decoder of the last cdc entry.
    pub(super) fn last_decoder(&self) -> Option<&Decoder> {
        Some(&self.formats[self.last_format?].decoder)
    }

    /// Adds an entry if it is a cdc entry, and returns whether it is.
    pub(super) fn add_cdc<'a>(
        &mut self,
        stream: &[u8],
        id: Id,
        fields: &Fields<'a>,
        prepared: Option<(Skim<'a>, &Decoder)>,
    ) -> bool {
        let known = prepared.filter(|(_, decoder)| self.last_decoder() == Some(decoder)).map(|(skim, _)| skim);
        let mut skim = known.or_else(|| Skim::of(fields, &self.formats[self.last_format?].decoder, &mut self.tape));
        if skim.is_none() {
            let Some(decoder) = Decoder::infer(fields) else { return false };
            skim = Skim::of(fields, &decoder, &mut self.tape);
            let known = self.formats.iter().position(|format| format.decoder.has_layout_of(&decoder));
            self.last_format = Some(known.unwrap_or(self.formats.len()));
            self.formats.extend(known.is_none().then_some(Format { decoder, settings: None }));
        }
        let spot = self.keep(Place::Entry(id), self.last_format, &[], fields);
        match skim {
            Some(skim) => self.held(stream).lane(&skim.entity).add(&skim, skim.content ^ skim.before, spot),
            // It is too broken to name its entity.
            None => self.held(stream).lane(b"").entries.push(hash(fields), spot),
        }
        true
    }

    /// Adds an entry of any other format.
    pub(super) fn add_other<'a>(
        &mut self,
        stream: &[u8],
        id: Id,
        fields: &Fields<'a>,
        prepared: Option<Vec<other::CanonicalField<'a>>>,
    ) {
        let canonical = prepared.unwrap_or_else(|| other::canonical(fields, &self.options.ignored, &mut self.tape));
        let fields: Vec<_> = canonical.iter().map(|field| (field.name, &*field.value)).collect();
        let spot = self.keep(Place::Entry(id), None, &[], &fields);
        self.held(stream).lane(b"").entries.push(hash(&fields), spot);
    }

    pub(super) fn add_transcript(&mut self, stream: &[u8], fields: &Fields<'_>, transcript: Transcript<'_>) {
        let Transcript { captured, table, settings, source } = transcript;
        let format = self.formats.iter().position(|format| format.settings.as_ref() == Some(settings));
        let format = format.unwrap_or_else(|| {
            self.formats.push(Format { decoder: Decoder::new(settings), settings: Some(settings.clone()) });
            self.formats.len() - 1
        });
        let skim = Skim::of(fields, &self.formats[format].decoder, &mut self.tape);
        let skim = skim.expect("the reference writes the layout of its settings");
        let spot = self.keep(captured.place, Some(format), source, fields);

        let origin = captured.origin;
        self.first_position = self.first_position.or(origin.position);
        self.has_two_positions |= origin.position.is_some() && origin.position != self.first_position;
        let mut content = skim.content;
        // Of two events of Debezium, the position tells a repeat from an equal change.
        if origin.tool == Tool::Debezium && (self.is_against_events || !self.is_file) {
            content = hash((content, origin.position, captured.has_wrong_key));
        }
        // A file has its old rows, whether or not the sink writes them.
        let is_before_open = self.is_file && self.options.settings.is_none();
        let lane = self.held(stream).lane(&skim.entity);
        lane.add(&skim, content ^ skim.before, spot);
        lane.without_before.extend(is_before_open.then_some(content));
        lane.add_source(table, &captured);
    }

    fn keep(&mut self, place: Place, format: Option<usize>, source: &[u8], fields: &Fields<'_>) -> Spot {
        if let Some(format) = format.filter(|_| self.options.ignored.has_unmatched())
            && let Some(mut decoded) = self.formats[format].decoder.inspect(fields, &mut Vec::new())
        {
            self.options.ignored.apply(&mut decoded, &self.formats[format].decoder);
        }
        self.spool.append(|out| record::write(out, place, format, source, fields))
    }

    /// Forgets the entries of a stream that come before this id, or all of them.
    pub(super) fn forget_before(&mut self, stream: &[u8], first: Option<Id>) {
        let mut lanes = std::mem::take(&mut self.held(stream).lanes);
        for lane in &mut lanes {
            let spots = &lane.entries.spots;
            let gone = spots.partition_point(|spot| first.is_none_or(|id| self.record(*spot).place < Place::Entry(id)));
            lane.entries.retain(|index| index >= gone);
        }
        self.held(stream).lanes = lanes;
    }
}
