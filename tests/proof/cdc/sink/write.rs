//! One write: from changes to commands, with the bugs that reorder changes or remember too much.

use super::content::Content;
use super::layout::Fields;
use super::limits::Caches;
use super::link::Address;
use super::names::Names;
use super::request::{Change, Entity, is_blank};
use super::settings::Settings;
use super::value::ValueFormatter;
use super::{Sink, now};
use crate::cdc::switches::{Bug::*, Corner::*, Habit, Switches, refuse_if};

/// State from earlier writes, which only the bugs need.
#[derive(Default)]
pub(super) struct History {
    opened_at: i64,
    first_write_at: Option<i64>,
    entities: Vec<Entity>,
    changes: Vec<Change>,
    pub(super) unsent: Vec<Entry>,
    pub(super) last_write: Vec<Entry>,
    pub(super) has_failed: bool,
    pub(super) retries: usize,
    pub(super) bytes: usize,
    pub(super) asked: Option<Address>,
    caches: Caches,
}

impl History {
    pub(super) fn new() -> Self {
        Self { opened_at: now(), ..Self::default() }
    }
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) stream: String,
    pub(super) fields: Fields,
    pub(super) change: Change,
}

impl Sink {
    pub(super) async fn write(&mut self, mut entity: Entity, mut changes: Vec<Change>) -> Result<(), String> {
        let s = &*self.s.clone();
        s.unexercised(changes.is_empty(), "an empty write")?;
        s.set(LaterWrite, self.history.first_write_at.is_some());
        s.set(LaterBatch, false);
        self.history.caches.apply(s, &mut entity, &mut changes);
        let is_same = |first: &Entity| (&first.schema, &first.table) == (&entity.schema, &entity.table);
        s.set(SecondEntity, !self.history.entities.first().is_none_or(is_same));
        self.history.first_write_at.get_or_insert_with(now);
        self.history.entities.push(entity.clone());

        let settings = Settings::read(s, &self.configuration, entity.pipeline_batch_size);
        s.set(Override, entity.stream_key.as_deref().is_some_and(|key| !is_blank(key)));
        s.set(Template, !is_blank(&settings.template));
        s.set(Mapping, entity.key_mapping.is_some());
        self.leak_earlier_entities(&mut entity);
        rearrange(s, &entity, &settings, &mut changes);
        let size = batch_size(s, &settings, &entity);

        let (started, mut entries, mut refusal) = (now(), Vec::new(), None);
        for (index, mut change) in changes.into_iter().enumerate() {
            enter(s, &change, index);
            s.set(LaterBatch, index >= size);
            if !self.leak_earlier_changes(&mut change, index) || is_skipped(s, &settings, &change) {
                continue;
            }
            match self.entry(&settings, &entity, change, started) {
                Ok(entry) => entries.push(entry),
                Err(_) if s.has(RefusedChangeIsSkipped) || s.has(BadSettingsDropChangesSilently) => {}
                Err(why) if s.has(ChangesAfterARefusalAreAppended) => refusal = Some(why),
                Err(why) => {
                    refusal = Some(why);
                    break;
                }
            }
        }
        if s.has(BadSettingsAreReportedAfterAppending) {
            refusal = settings.bad_name.clone().or(settings.bad_value.clone()).or(refusal);
        } else if refusal.is_some()
            && !s.has_habit(Habit::AppendsUpToRefusal)
            && !s.has(ChangesAfterARefusalAreAppended)
        {
            let kept = if s.has_habit(Habit::AppendsWholeBatchesUpToRefusal) { entries.len() / size * size } else { 0 };
            entries.truncate(kept);
        }
        if entries.is_empty() && refusal.is_none() {
            refuse_if(s.has(EmptyWriteFails), "an empty pipeline")?;
            if s.has(EmptyWriteNeverEnds) {
                std::future::pending::<()>().await;
            }
        }
        self.deliver(&settings, entries, size).await?;
        refusal.map_or(Ok(()), Err)
    }

    fn entry(&self, settings: &Settings, entity: &Entity, change: Change, started: i64) -> Result<Entry, String> {
        let s = &*self.s;
        if let Some(why) = settings.bad_name.as_ref().or(settings.bad_value.as_ref()) {
            refuse_if(!s.has(SettingsAreNotChecked) && !s.has(BadSettingsAreReportedAfterAppending), why)?;
        }
        let clock = match s.bug() {
            Some(ClockStopsAtConnecting) => self.history.opened_at,
            Some(ClockStopsAtTheFirstWrite) => self.history.first_write_at.unwrap_or(started),
            _ if s.has_habit(Habit::ClockPerWrite) => started,
            _ => now(),
        };
        let names = Names { s, settings, entity };
        let cached = match s.bug() {
            Some(KeyIsCachedForAll) => self.history.entities.first(),
            Some(KeyIsCachedByCollection) => self.history.entities.iter().find(|seen| seen.table == entity.table),
            _ => None,
        };
        let stream = Names { entity: cached.unwrap_or(entity), ..names }.stream_key()?;
        let fields = ValueFormatter { s, settings }.fields(&Content::of(&names, &change, clock)?, &change)?;
        Ok(Entry { stream, fields, change })
    }

    /// The `XADD` of an entry, as it is sent now.
    pub(super) fn xadd(&self, settings: &Settings, entry: &Entry, is_last: bool) -> Vec<String> {
        let (s, source_time) = (&*self.s, entry.change.source_time().filter(|time| *time > 0));
        let clock = match s.bug() {
            Some(ThresholdStopsAtConnecting) => self.history.opened_at,
            Some(ThresholdStopsAtTheFirstWrite) => self.history.first_write_at.unwrap_or_else(now),
            Some(ThresholdFollowsTheSourceTime) => source_time.unwrap_or_else(now),
            _ => now(),
        };
        let id = match (s.bug(), source_time) {
            (Some(EntryIdIsTheSourceTime), Some(time)) => format!("{time}-*"),
            (Some(EntryIdIsTheClock), _) => format!("{}-*", now()),
            _ => "*".into(),
        };
        let mut command = vec!["XADD".into(), entry.stream.clone()];
        command.extend(s.has(StreamIsNotCreated).then(|| "NOMKSTREAM".into()));
        command.extend(self.servers.knows_keepref.then(|| "KEEPREF".into()));
        if !s.has(TrimmingIsAnXtrim) && (is_last || !s.has(OnlyTheLastOfABatchTrims)) {
            command.extend(settings.trim_clause(s, clock));
        }
        command.push(id);
        command.extend(entry.fields.iter().flat_map(|(name, value)| [name.clone(), value.clone()]));
        command
    }

    fn leak_earlier_entities(&self, entity: &mut Entity) {
        let seen = &self.history.entities;
        match self.s.bug() {
            Some(MappingSticks) => entity.key_mapping = seen.iter().rev().find_map(|seen| seen.key_mapping.clone()),
            Some(OwnKeySticks) => entity.stream_key = seen.iter().rev().find_map(|seen| seen.stream_key.clone()),
            Some(EntityBatchSizeSticks) => {
                entity.pipeline_batch_size = seen.iter().rev().find_map(|seen| seen.pipeline_batch_size)
            }
            Some(KeyColumnsAreCachedForAll) => entity.keys = seen[0].keys.clone(),
            _ => {}
        }
    }

    /// Lets earlier changes leak into this one. False drops it.
    fn leak_earlier_changes(&mut self, change: &mut Change, index: usize) -> bool {
        let seen = &self.history.changes;
        let (earlier, this_write) = seen.split_at(seen.len() - index);
        let (first, previous) = (this_write.first(), seen.last());
        let position = |name: &str| first.and_then(|first| first.row().iter().position(|column| column.name == name));
        let mut is_kept = true;
        match (self.s.bug(), first, previous) {
            (Some(SnapshotFlagIsThatOfTheFirstChange), Some(first), _) => change.snapshot = first.snapshot,
            (Some(TransactionIsThatOfTheFirstChange), Some(first), _) => change.transaction = first.transaction.clone(),
            (Some(TransactionSticks), _, Some(previous)) if change.transaction.is_none() => {
                change.transaction = previous.transaction.clone()
            }
            (Some(ColumnsAreThoseOfTheFirstRow), Some(_), _) => {
                change.after.iter_mut().for_each(|row| row.retain(|column| position(&column.name).is_some()))
            }
            (Some(ColumnOrderIsThatOfTheFirstRow), Some(_), _) => change
                .after
                .iter_mut()
                .for_each(|row| row.sort_by_key(|column| position(&column.name).unwrap_or(usize::MAX))),
            (Some(NullsStick), _, Some(previous)) => {
                let was_null = |name: &str| previous.row().iter().any(|old| old.name == name && old.is_null());
                change
                    .after
                    .iter_mut()
                    .flatten()
                    .filter(|column| was_null(&column.name))
                    .for_each(|column| column.value = ().into());
            }
            (Some(RepeatsInAWriteAreDropped), ..) => is_kept = !this_write.contains(change),
            (Some(RepeatsOfEarlierWritesAreDropped), ..) => is_kept = !earlier.contains(change),
            (Some(KnownTransactionsAreDropped), ..) => {
                is_kept =
                    change.transaction.is_none() || earlier.iter().all(|old| old.transaction != change.transaction)
            }
            (Some(MarkersCoalesce), _, Some(previous)) => {
                is_kept = previous.op != "truncate" || change.op != "truncate"
            }
            _ => {}
        }
        self.history.changes.push(change.clone());
        is_kept
    }
}

/// Sets the corners of the change at this place of a write.
pub(super) fn enter(s: &Switches, change: &Change, index: usize) {
    for (corner, op) in [(Insert, "insert"), (Update, "update"), (Delete, "delete"), (Marker, "truncate")] {
        s.set(corner, change.op == op);
    }
    s.set(Snapshot, change.snapshot);
    s.set(Live, !change.snapshot);
    s.set(LaterChange, index > 0);
}

fn is_skipped(s: &Switches, settings: &Settings, change: &Change) -> bool {
    match change.op.as_str() {
        "truncate" => !settings.markers && !s.has(MarkerIgnoresItsSwitch) || s.has(MarkerIsSkipped),
        "delete" => !settings.markers && s.has(MarkerSwitchDropsDeletes),
        "update" => change.before == change.after && s.has(NoOpUpdateIsSkipped),
        _ => false,
    }
}

fn rearrange(s: &Switches, entity: &Entity, settings: &Settings, changes: &mut Vec<Change>) {
    let key = |change: &Change| Vec::from_iter(change.row().iter().filter(|c| entity.keys.contains(&c.name)).cloned());
    let first_marker = changes.iter().position(|change| change.op == "truncate");
    let with_op = |change: &Change, op: &str| Change { op: op.into(), ..change.clone() };
    let expand = |changes: &[Change], each: &dyn Fn(&Change) -> Vec<Change>| changes.iter().flat_map(each).collect();
    match (s.bug(), first_marker) {
        (Some(DeletesGoFirst), _) => changes.sort_by_key(|change| change.op != "delete"),
        (Some(DeletesGoLast), _) => changes.sort_by_key(|change| change.op == "delete"),
        (Some(InsertsGoFirst), _) => changes.sort_by_key(|change| change.op != "insert"),
        (Some(MarkersGoFirst), _) => changes.sort_by_key(|change| change.op != "truncate"),
        (Some(SnapshotRowsGoFirst), _) => changes.sort_by_key(|change| !change.snapshot),
        (Some(ChangesAreSortedByTime), _) => changes.sort_by_key(Change::source_time),
        (Some(ChangesAreSortedByKey), _) => {
            changes.sort_by_key(|change| key(change).first().map(|key| key.text().parse::<i64>().ok()))
        }
        (Some(OnlyTheLastChangeOfARowIsKept), _) => {
            let mut later = changes.clone();
            changes.retain(|change| {
                later.remove(0);
                later.iter().all(|other| key(other) != key(change))
            });
        }
        (Some(MarkerDropsEarlierChanges), Some(marker)) => drop(changes.drain(..marker)),
        (Some(SkippedMarkerEndsTheWrite), Some(marker)) if !settings.markers => changes.truncate(marker + 1),
        (Some(TombstoneFollowsADelete), _) => {
            let tombstone = |change: &Change| Change { before: Some(key(change)), ..with_op(change, "delete") };
            *changes = expand(changes, &|change| {
                [change.clone()].into_iter().chain((change.op == "delete").then(|| tombstone(change))).collect()
            });
        }
        (Some(KeyChangeIsADeleteAndAnInsert), _) => {
            *changes = expand(changes, &|change| match [with_op(change, "delete"), with_op(change, "insert")] {
                [old, new] if change.op == "update" && change.before.is_some() && key(&old) != key(&new) => {
                    vec![old, new]
                }
                _ => vec![change.clone()],
            });
        }
        _ => {}
    }
}

fn batch_size(s: &Switches, settings: &Settings, entity: &Entity) -> usize {
    let agent = settings.batch_size;
    let size = match (entity.pipeline_batch_size, s.bug()) {
        (None, _) | (_, Some(EntityBatchSizeIsIgnored)) | (Some(1), Some(EntityBatchSizeOfOneIsIgnored)) => agent,
        (Some(own @ 1..), Some(SmallerBatchSizeWins)) => own.min(agent),
        (Some(own @ 1..), Some(LargerBatchSizeWins)) => own.max(agent),
        (Some(own @ 1..), _) => own,
        (Some(0), Some(ZeroEntityBatchSizeIsUsed)) | (Some(..0), Some(NegativeEntityBatchSizeIsUsed)) => 1,
        (Some(_), Some(UnsetEntityBatchSizeIsTheDefault)) => 1000,
        (Some(_), _) => agent,
    };
    let size = match s.bug() {
        Some(BatchIsOneTooLarge) => size + 1,
        Some(BatchIsHalved) => size / 2,
        Some(LargeBatchIsHalved) => (size / 2).max(100).min(size),
        Some(BatchIsOneTooSmall) => size - 1,
        Some(BatchIsCappedAtTheDefault) => size.min(1000),
        Some(BatchIsCappedAtTenThousand) => size.min(10_000),
        Some(WriteIsOneBatch) => i64::MAX / 2,
        _ => size,
    };
    size.max(1) as usize
}
