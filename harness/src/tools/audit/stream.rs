//! Judging one stream's entries, in order and in bounded memory.

use std::collections::BTreeMap;

use sinkcheck_reference::cdc::{DecodeError, Decoded, Decoder};

use super::findings::Findings;
use super::ids::DocumentIds;
use super::repeats::{RecentEntries, Replay};
use super::tally::Tally;
use crate::model::escape::excerpt;
use crate::model::wording::count;
use crate::tools::streams::{Fields, Id, Page};

/// A stream that the user did not name is skipped if none of its first entries, up to this number, is a cdc entry.
const PROBE_ENTRIES: u64 = 1000;
const MAX_ENTITIES: usize = 10_000;

#[derive(Default)]
struct EntityState {
    entries: u64,
    ids: DocumentIds,
    replay: Replay,
}

pub(super) struct StreamJudge {
    decoder: Decoder,
    /// Whether `decoder` comes from settings, and whether any entry has looked like one of this contract.
    given: bool,
    recognised: bool,
    /// The previous entry, if only it had another layout. The next entry shows whether the settings changed.
    outlier: Option<(Id, Decoder)>,
    /// Boxed, because a `BTreeMap` node has room for eleven values, and most streams have one entity.
    entities: BTreeMap<String, Box<EntityState>>,
    doubtful: Tally,
    errors: Vec<DecodeError>,
    findings: Findings,
}

/// Called for each broken rule as soon as it is found.
pub(super) type OnBrokenRule<'a> = &'a mut dyn FnMut(Id, &DecodeError);

impl StreamJudge {
    pub(super) fn new(given: Option<&Decoder>) -> Self {
        Self {
            decoder: given.cloned().unwrap_or_else(|| Decoder::new(&Default::default())),
            given: given.is_some(),
            recognised: false,
            outlier: None,
            entities: BTreeMap::new(),
            doubtful: Tally::default(),
            errors: Vec::new(),
            findings: Findings::default(),
        }
    }

    pub(super) fn is_recognised(&self) -> bool {
        self.recognised
    }

    pub(super) fn is_foreign(&self) -> bool {
        !self.recognised && self.findings.entries >= PROBE_ENTRIES
    }

    /// Finds the layout before the page is judged, so that a damaged first entry is judged by the right layout.
    pub(super) fn recognise(&mut self, page: &Page) {
        if self.recognised {
            return;
        }
        let mut found = None;
        page.for_each(|_, fields| found = found.take().or_else(|| Decoder::infer(fields)));
        self.recognised = found.is_some();
        if let Some(decoder) = found.filter(|_| !self.given) {
            self.decoder = decoder;
        }
    }

    pub(super) fn page(
        &mut self,
        stream: &[u8],
        page: &Page,
        recent: &mut RecentEntries,
        on_broken_rule: OnBrokenRule,
    ) {
        let (is_json, _) = self.decoder.layout();
        if !is_json {
            return page.for_each(|id, fields| self.entry(stream, id, fields, None, recent, on_broken_rule));
        }
        let decoder = self.decoder.clone();
        page.entries().for_each_prepared(
            |fields, _| decoder.decode(fields).ok(),
            |id, fields, correct| {
                // The layout may have changed within the page.
                let correct = correct.flatten().filter(|_| decoder == self.decoder);
                self.entry(stream, id, fields, correct, recent, on_broken_rule);
            },
        );
    }

    /// `correct` is the entry if it has been decoded already, and breaks no rule of a single entry.
    fn entry<'a>(
        &mut self,
        stream: &[u8],
        id: Id,
        fields: &'a Fields<'_>,
        correct: Option<Decoded<'a>>,
        recent: &mut RecentEntries,
        on_broken_rule: OnBrokenRule,
    ) {
        self.findings.entries += 1;
        self.findings.span.get_or_insert((id, id)).1 = id;
        let mut decoded = correct.or_else(|| self.decoder.inspect(fields, &mut self.errors));
        let other = if self.errors.is_empty() { None } else { Decoder::infer(fields) };
        let other = other.filter(|other| !other.has_layout_of(&self.decoder));
        if let Some(other) = &other {
            self.errors.clear();
            decoded = other.inspect(fields, &mut self.errors);
            self.errors.extend(self.given.then(|| self.decoder.layout_error(other)));
        }
        if !self.given && (other.is_some() || self.outlier.is_some()) {
            self.follow_layout(id, other, on_broken_rule);
        }
        if let Some(decoded) = decoded {
            self.errors.extend(wrong_unit(decoded.ts_ms, id));
            self.summarise(stream, id, &decoded, recent);
        }
        if !self.errors.is_empty() {
            let errors = std::mem::take(&mut self.errors);
            self.record_errors(id, errors, on_broken_rule);
        }
    }

    /// Settings may change in the life of a stream, but not for one entry and then back.
    fn follow_layout(&mut self, id: Id, other: Option<Decoder>, on_broken_rule: OnBrokenRule) {
        match (self.outlier.take(), other) {
            (Some((since, outlier)), Some(other)) if outlier.has_layout_of(&other) => self.change_layout(since, other),
            (Some((at, outlier)), None) => {
                self.record_errors(at, vec![self.decoder.layout_error(&outlier)], on_broken_rule)
            }
            (earlier, other) => {
                earlier.into_iter().for_each(|(since, outlier)| self.change_layout(since, outlier));
                self.outlier = other.map(|other| (id, other));
            }
        }
    }

    fn change_layout(&mut self, since: Id, decoder: Decoder) {
        if self.findings.notes.len() < 5 {
            let change =
                format!("the entries have {decoder} from entry {since} on, but earlier ones have {}", self.decoder);
            self.findings.notes.push(format!("{change}: this is correct only if the settings were changed then"));
        }
        self.decoder = decoder;
    }

    fn record_errors(&mut self, id: Id, mut errors: Vec<DecodeError>, on_broken_rule: OnBrokenRule) {
        self.findings.faulty += 1;
        errors.sort_by_key(|error| error.rule);
        errors.dedup_by_key(|error| error.rule);
        for error in errors {
            on_broken_rule(id, &error);
            self.findings.broken.entry(error.rule).or_default().add(id, || error.problem);
        }
    }

    fn summarise(&mut self, stream: &[u8], id: Id, decoded: &Decoded<'_>, recent: &mut RecentEntries) {
        self.findings.operations[decoded.op as usize] += 1;
        self.findings.snapshot += u64::from(decoded.snapshot);
        if let Some(name) = decoded.doubtful {
            self.doubtful.add(id, || excerpt(name, 80));
        }
        let has_room = self.entities.len() < MAX_ENTITIES;
        let entity = match self.entities.get_mut(&*decoded.entity) {
            Some(entity) => entity,
            None if has_room => self.entities.entry(decoded.entity.to_string()).or_default(),
            None => return,
        };
        entity.entries += 1;
        self.findings.repeats += recent.repeats(stream, decoded, &mut entity.replay);
        if self.errors.is_empty() {
            entity.ids.add(id, decoded);
        }
    }

    pub(super) fn finish(mut self) -> Findings {
        self.findings.layout = self.decoder.to_string();
        self.outlier.take().into_iter().for_each(|(since, outlier)| self.change_layout(since, outlier));
        let mut findings = self.findings;
        if self.entities.len() == MAX_ENTITIES {
            findings.notes.push(format!("ids and repeats were checked for the first {MAX_ENTITIES} entities only"));
        }
        let (mut mapped, mut renamed) = (0, Tally::default());
        for (name, entity) in self.entities {
            let verdict = entity.ids.finish();
            mapped += verdict.mapped;
            renamed.merge(verdict.renamed);
            for (rule, tally) in [("ID-1", verdict.wrong_ids), ("META-4", verdict.missing_keys)] {
                if tally.count > 0 {
                    findings.faulty += tally.count;
                    findings.broken.entry(rule).or_default().merge(tally);
                }
            }
            findings.entities.insert(name, entity.entries);
        }
        if mapped > 0 {
            let ids = count(mapped as usize, "document id is", "document ids are");
            findings
                .notes
                .push(format!("{ids} not in the default form (ID-1): this is correct only with a key mapping"));
        }
        if let Some((first, _)) = renamed.first.first() {
            let updates = count(renamed.count as usize, "update has", "updates have");
            findings.notes.push(format!(
                "{updates} the id of another key, first {first}: this is correct only with a key mapping, or if \
                 the key was changed (O-11)"
            ));
        }
        if let Some((first, name)) = self.doubtful.first.first() {
            let entries = count(self.doubtful.count as usize, "entry has", "entries have");
            findings.notes.push(format!(
                "{entries} a metadata name among the columns, first \"{name}\" in {first}: this is correct only if \
                 the table has such a column (O-13)"
            ));
        }
        findings
    }
}

/// META-1. Clocks differ and streams get copied, so a time is wrong only if it matches the entry's id in another unit.
fn wrong_unit(ts_ms: u64, id: Id) -> Option<DecodeError> {
    const DAY: u64 = 86_400_000;
    if id.ms < 10_000 * DAY || ts_ms.abs_diff(id.ms) < DAY {
        return None;
    }
    let readings =
        [("seconds", ts_ms.saturating_mul(1000)), ("microseconds", ts_ms / 1000), ("nanoseconds", ts_ms / 1_000_000)];
    let (unit, _) = readings.into_iter().find(|(_, ms)| ms.abs_diff(id.ms) < 1000 * DAY)?;
    Some(DecodeError { rule: "META-1", problem: format!("ts_ms is {ts_ms}, which is in {unit}, not milliseconds") })
}
