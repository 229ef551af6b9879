//! What a stored scenario does not say. One that did not run names no faults, and neither does a report of the first
//! release, which has no symptoms either. Ids never change, so they tell the faults, and the counts tell the symptoms.

use super::stored::StoredScenario;
use crate::model::fault_kind::FaultKind::{self, *};
use crate::model::measurement::EventCounts;
use crate::model::symptom::{Symptom, SymptomKind};
use crate::report::findings::Occasion;

/// The start of an id after `delivery/`, and the faults of such scenarios. The first that matches counts.
const FAULTS: &[(&str, &[FaultKind])] = &[
    ("basics/", &[]),
    ("cluster/a-slot-migrates", &[SlotMigration]),
    ("cluster/", &[Outage]),
    ("connection/a-cut-after-a-write", &[LostReply]),
    ("connection/a-hung-connection", &[Hang]),
    ("connection/replies-in-pieces", &[Refusal]),
    ("connection/silent-for-good", &[Hang]),
    ("connection/slow-replies", &[Slow]),
    ("connection/", &[Disconnect]),
    ("failover/the-first-address", &[Outage]),
    ("failover/the-old-primary", &[Disconnect, Failover]),
    ("failover/the-primary-freezes", &[Hang]),
    ("failover/", &[Failover]),
    ("long-run/", &[Refusal, Disconnect, LostReply, Outage]),
    ("losses/", &[DataLoss]),
    ("promises/exactly-once", &[LostReply]),
    ("promises/order-after-a-refusal", &[Refusal, Disconnect]),
    ("promises/order-after-an-outage", &[Outage]),
    ("promises/retries", &[Disconnect, Outage]),
    ("refusals/", &[Refusal]),
    ("resending/again-after-a-cut", &[Disconnect, LostReply]),
    ("resending/", &[Refusal]),
    ("sentinel/", &[Failover]),
    ("server/a-failover-that-keeps", &[KeptConnections]),
    ("server/a-failover", &[Failover]),
    ("server/", &[Outage]),
    ("stop/sigkill-during", &[Outage, Kill]),
    ("stop/sigterm-during", &[Outage, Stop]),
    ("stop/sigterm-while", &[Refusal, Stop]),
    ("stop/sigterm", &[Stop]),
    ("stop/", &[Kill]),
    ("tls/a-disconnect", &[Disconnect]),
    ("tls/", &[Certificate]),
    ("twice/a-cut-then-a-refusal", &[Refusal, Disconnect]),
    ("twice/a-cut-then-silence", &[Disconnect, Hang]),
    ("twice/a-cut-while", &[Refusal, Disconnect]),
    ("twice/a-late-reply", &[Refusal, Slow]),
    ("twice/eight-cuts", &[Disconnect, LostReply]),
    ("twice/", &[Disconnect]),
    ("volume/20000-events", &[]),
    ("volume/a-cut", &[Disconnect, Outage]),
    ("volume/a-refusal", &[Refusal, Outage]),
    ("volume/", &[Outage]),
];

/// None for a scenario that is not in the table, such as a user's own.
pub(super) fn occasion(id: &str) -> Option<Occasion> {
    let rest = id.strip_prefix("delivery/")?;
    let (_, kinds) = FAULTS.iter().find(|(start, _)| rest.starts_with(start))?;
    Some(kinds.iter().copied().collect())
}

pub(super) fn symptoms(scenario: &StoredScenario) -> Vec<Symptom> {
    let Some(EventCounts::Delivery(counts)) = &scenario.events else { return Vec::new() };
    let occasion = occasion(&scenario.id).unwrap_or_default();
    // What a signal leaves unanswered counts as refused, which says nothing about the program.
    let refused = if occasion.contains(&Stop) || occasion.contains(&Kill) { 0 } else { counts.refused };
    let counted = [
        (SymptomKind::Loses, counts.lost),
        (SymptomKind::Repeats, counts.repeated),
        (SymptomKind::Reorders, counts.reordered.unwrap_or(0)),
        (SymptomKind::Refuses, refused),
        (SymptomKind::LostByRedis, counts.lost_by_redis),
    ];
    let mut symptoms = Vec::new();
    for (kind, events) in counted.into_iter().filter(|(_, events)| *events > 0) {
        symptoms.push(Symptom { kind, events, cause: None });
    }
    // A program that loses events has no 20 in a row either.
    let has_stalled = scenario.recovery_seconds.is_none() && !occasion.is_empty() && counts.lost == 0;
    let uncounted = match scenario.broken_rule.as_deref() {
        Some("STORE-2") => Some(SymptomKind::Misplaces),
        Some("TLS-1") => Some(SymptomKind::TrustsAnyServer),
        Some("RECOVER-2" | "RECOVER-3" | "RECOVER-4") if scenario.recovery_seconds.is_some() && counts.lost == 0 => {
            Some(SymptomKind::LeavesUnanswered)
        }
        Some("RECOVER-1") => Some(SymptomKind::DoesNotRecover),
        _ => has_stalled.then_some(SymptomKind::DoesNotRecover),
    };
    if uncounted == Some(SymptomKind::DoesNotRecover) {
        symptoms.retain(|symptom| symptom.kind != SymptomKind::Refuses);
    }
    symptoms.extend(uncounted.map(|kind| Symptom { kind, events: 0, cause: None }));
    symptoms
}
