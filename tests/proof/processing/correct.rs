//! Workers that break no rule, and differ in all that the contract allows.

/// A worker that must pass every scenario that can judge it.
pub(crate) struct Correct {
    /// `worker/choices.py` says what each switch does.
    pub(crate) habits: &'static str,
    pub(crate) promises: &'static str,
}

const fn passes(habits: &'static str, promises: &'static str) -> Correct {
    Correct { habits, promises }
}

const EVERY_PROMISE: &str = "retries survives-crash detects-silence follows-failover";

pub(crate) const ALL: &[Correct] = &[
    passes("group timeout", EVERY_PROMISE),
    passes("group xpending hour starts-at-end", "retries follows-failover"),
    passes("group own-pending exits-on-error", "follows-failover"),
    passes("group xpending dead-letters deletes threads timeout", EVERY_PROMISE),
    passes("group one-request prefork", "retries follows-failover"),
    passes("group noack at-most-once", "follows-failover"),
    passes("cursor timeout", "detects-silence follows-failover"),
    passes("leases timeout", EVERY_PROMISE),
    passes("leases hour full-batches one-request", "retries follows-failover"),
    passes("heartbeats timeout", EVERY_PROMISE),
    passes("heartbeats brpoplpush hour posts-anything", "retries follows-failover"),
    passes("pop blocks-for-ever at-most-once", "survives-crash follows-failover"),
    passes("pop prefetches timeout at-most-once", "survives-crash detects-silence follows-failover"),
    passes("jobs timeout", EVERY_PROMISE),
    passes("jobs parks-stalled fork-per-event exits-on-error", "retries survives-crash follows-failover"),
];

/// Workers for Sentinel or a cluster.
pub(crate) const ON_TOPOLOGIES: &[Correct] = &[
    passes("sentinel group timeout", EVERY_PROMISE),
    passes("sentinel jobs timeout", EVERY_PROMISE),
    passes("cluster tls group timeout", EVERY_PROMISE),
    passes("cluster heartbeats timeout", EVERY_PROMISE),
];
