//! Workers with one bug each.

/// A worker with a bug, and where the suite must catch it.
pub(crate) struct Faulty {
    pub(crate) rule: &'static str,
    pub(crate) bug: &'static str,
    /// The switches that it shares with the correct worker.
    pub(crate) habits: &'static str,
    /// The last part of each scenario's id.
    pub(crate) scenarios: &'static str,
}

const fn breaks(rule: &'static str, bug: &'static str, habits: &'static str, scenarios: &'static str) -> Faulty {
    Faulty { rule, bug, habits, scenarios }
}

pub(crate) const KILL: &str = "sigkill-inside-a-handler";
pub(crate) const LOST_FETCH: &str = "a-lost-reply-to-a-fetch";
const STOP: &str = "the-stop-signal-inside-a-handler";
pub(crate) const ALWAYS_FAILS: &str = "a-handler-that-always-fails";
const FAILS_ONCE: &str = "a-handler-that-fails-once";
const MALFORMED: &str = "a-malformed-entry-inside-a-batch";
const KILLER: &str = "an-event-that-kills-its-worker";
pub(crate) const EMPTY: &str = "an-empty-restart";
pub(crate) const SECOND: &str = "a-second-worker";
const FIRST_IS_DOWN: &str = "the-first-address-is-down-at-the-start";

/// `worker/choices.py` says what each switch does. Those that take longest come first.
pub(crate) const ALL: &[Faulty] = &[
    breaks("RESUME-1", "ends-after-five-seconds", "group", "an-outage-of-12-s"),
    breaks("WORK-1", "ends-when-idle", "heartbeats", "an-idle-spell"),
    breaks("WORK-1", "never-acks", "group", "an-idle-spell"),
    breaks("WORK-2", "own-list-expires", "heartbeats", "sigkill-and-no-worker-for-11-s"),
    breaks("WORK-2", "pops", "heartbeats timeout", "a-reply-after-6-s"),
    breaks("WORK-2", "noack", "group impatient", "slow-replies"),
    breaks("WORK-1", "inclusive-cursor", "cursor", "no-fault"),
    breaks("WORK-1", "skips-last-of-batch", "leases", "no-fault"),
    breaks("WORK-2", "acks-first", "group", KILL),
    breaks("WORK-2", "acks-first", "jobs", KILL),
    breaks("WORK-2", "acks-first", "cursor", KILL),
    breaks("WORK-2", "deletes-dead-lists", "heartbeats", KILL),
    breaks("WORK-2", "noack", "group", LOST_FETCH),
    breaks("WORK-2", "pops", "jobs", LOST_FETCH),
    breaks("WORK-2", "pops-then-leases", "leases", LOST_FETCH),
    breaks("WORK-2", "acks-claimed-first", "group", "sigkill-twice"),
    breaks("WORK-2", "cursor-in-memory", "cursor", "sigkill-while-idle"),
    breaks("WORK-2", "deletes-consumer", "group", "a-lost-reply-to-an-acknowledgement a-disconnect-during-a-handler"),
    breaks("WORK-2", "resets-group", "group timeout", "a-hung-connection-loses-nothing"),
    breaks("WORK-2", "resets-group", "group", "a-failover-that-keeps-connections-loses-nothing"),
    // It declares at_most_once, and repeats events, or loses more than it had in its hands.
    breaks("WORK-2", "at-most-once", "group", "a-lost-acknowledgement"),
    breaks("WORK-2", "at-most-once", "heartbeats", "sigkill-before-an-acknowledgement"),
    breaks("WORK-2", "resets-group", "group noack at-most-once", "sigkill-while-idle"),
    breaks("WORK-3", "never-claims", "group", KILL),
    breaks("WORK-3", "new-name-each-life", "group own-pending", "sigkill-before-an-acknowledgement"),
    breaks("WORK-3", "reads-pending-once", "group own-pending", "a-lost-acknowledgement an-outage-during-a-handler"),
    breaks("WORK-3", "trusts-clean-stop", "group own-pending", "the-stop-signal-during-an-outage"),
    breaks("WORK-3", "claims-only-oldest", "group xpending", "sigkill-after-a-bad-event"),
    breaks("WORK-3", "lease-in-seconds", "leases", KILL),
    breaks("WORK-3", "heartbeat-never-expires", "heartbeats", KILL),
    breaks("WORK-3", "never-requeues-own", "heartbeats", LOST_FETCH),
    breaks("WORK-3", "never-sweeps", "jobs", KILL),
    breaks("RESUME-1", "never-reconnects", "group", "a-disconnect-while-idle a-tcp-reset a-failover"),
    breaks("RESUME-1", "never-reconnects", "group", "several-disconnects-in-a-row"),
    breaks("RESUME-1", "never-reconnects", "pop at-most-once", "a-failover-to-a-replica-that-is-behind"),
    breaks("RESUME-1", "five-connections-for-life", "group", "many-disconnects-in-one-life"),
    breaks("RESUME-1", "selects-once", "group", "a-disconnect-before-a-command a-disconnect-after-a-command"),
    breaks("RESUME-1", "skips-cut-select", "heartbeats", "a-disconnect-then-another-during-select"),
    breaks("RESUME-1", "timeout-only-to-connect", "group timeout", "the-connection-hangs"),
    breaks("RESUME-1", "timeout-only-to-connect", "jobs timeout", "the-connection-hangs a-new-connection-hangs"),
    breaks("RESUME-1", "reads-once", "group", "replies-arrive-in-pieces"),
    breaks("RESUME-1", "ends-at-refusal", "heartbeats", "out-of-memory a-wrong-type-at-the-key"),
    breaks("RESUME-1", "ends-at-refusal", "heartbeats", "a-brief-refusal-and-one-after-a-disconnect"),
    breaks("RESUME-1", "ends-at-refusal", "group", "a-read-only-replica too-few-replicas-during-a-handler"),
    breaks("RESUME-1", "ends-at-refusal", "leases", "the-permission-to-write-is-removed busy-with-a-script"),
    breaks("RESUME-1", "ends-at-refusal", "jobs", "the-server-cannot-save a-restart-with-slow-loading"),
    breaks("RESUME-1", "stops-if-connect-fails", "group", "too-many-clients"),
    breaks("RESUME-1", "never-reloads-script", "leases", "scripts-flushed a-restart"),
    breaks("RESUME-1", "stays-on-replica", "group", "a-failover-that-keeps-connections"),
    breaks("RESUME-1", "stays-on-replica", "leases", "a-failover-that-keeps-connections"),
    breaks("RESUME-1", "keeps-first-failure", "group", "redis-is-down-when-the-worker-starts"),
    breaks("RESUME-1", "leaves-pid-file", "leases", "sigkill-while-idle"),
    breaks("RESUME-1", "trips-on-trimmed", "group own-pending", "a-pending-entry-is-trimmed-away"),
    breaks("RESUME-1", "only-renews-lock", "cursor", "eviction-of-keys-that-expire"),
    breaks("RESUME-1", "keeps-failed-handshake", "tls group", "a-disconnect-in-the-handshake"),
    breaks("RESUME-1", "keeps-failed-handshake", "tls leases", "a-certificate-from-another-authority"),
    breaks("RESUME-1", "pins-certificate", "tls group", "a-new-certificate"),
    breaks("DRAIN-1", "dies-at-stop-signal", "pop at-most-once", STOP),
    breaks("DRAIN-1", "drops-batch-at-stop", "group noack at-most-once", STOP),
    breaks("DRAIN-1", "drops-batch-at-stop", "group deletes-consumer-at-stop", STOP),
    breaks("DRAIN-1", "resets-group", "group", "the-stop-signal-while-idle"),
    // With at_most_once, the outage would excuse what it has in its hands.
    breaks("DRAIN-1", "pushes-back-once", "pop prefetches", "the-stop-signal-during-an-outage"),
    breaks("POISON-1", "retries-for-ever", "heartbeats", ALWAYS_FAILS),
    breaks("POISON-1", "gives-up-the-batch", "leases", ALWAYS_FAILS),
    breaks("POISON-1", "drops-failed-request", "group one-request", ALWAYS_FAILS),
    breaks("POISON-1", "trips-on-malformed", "group own-pending", MALFORMED),
    breaks("POISON-1", "drops-malformed-batch", "leases", MALFORMED),
    breaks("POISON-1", "trips-on-malformed", "cursor", "an-entry-that-is-not-text"),
    breaks("POISON-1", "drains-pending-first", "group own-pending", "a-restart-after-bad-events"),
    breaks("GROUP-1", "group-at-end", "group", EMPTY),
    breaks("GROUP-1", "cursor-from-end", "cursor", EMPTY),
    breaks("GROUP-1", "creates-group-once", "group", "an-empty-restart eviction-of-any-key"),
    breaks("SHARE-1", "short-lease", "group", SECOND),
    breaks("SHARE-1", "short-lease", "leases", SECOND),
    breaks("SHARE-1", "shared-name", "group own-pending", SECOND),
    breaks("SHARE-1", "no-lock", "cursor", SECOND),
    breaks("SHARE-1", "peeks", "heartbeats", SECOND),
    breaks("SHARE-1", "heartbeat-ends-at-error", "heartbeats", "a-second-worker-after-a-disconnect"),
    breaks("RETRY-2", "retries-in-memory", "leases", "sigkill-before-a-retry"),
    breaks("RETRY-2", "acks-failed", "group", FAILS_ONCE),
    breaks("RETRY-2", "acks-failed", "jobs", FAILS_ONCE),
    breaks("RETRY-2", "never-requeues-own", "heartbeats", FAILS_ONCE),
    breaks("POISON-2", "own-pending", "group", KILLER),
    breaks("POISON-2", "claims-in-batches", "group", KILLER),
];

/// Workers for Sentinel or a cluster.
pub(crate) const ON_TOPOLOGIES: &[Faulty] = &[
    breaks("RESUME-1", "timeout-only-to-connect", "sentinel group timeout", "the-primary-freezes"),
    breaks("RESUME-1", "follows-one-failover", "sentinel group", "two-failovers-in-a-row"),
    breaks("RESUME-1", "caches-the-primary", "sentinel leases", "the-primary-is-killed"),
    breaks("RESUME-1", "keeps-its-sentinel", "sentinel group", "the-sentinel-in-use-is-killed"),
    breaks("RESUME-1", "prefers-the-first-primary", "sentinel group", "a-planned-failover"),
    breaks("RESUME-1", "prefers-the-first-primary", "sentinel leases", "the-old-primary-comes-back"),
    breaks("WORK-2", "deletes-consumer", "cluster group", "the-primary-is-killed-during-a-handler"),
    breaks("RESUME-1", "asks-only-the-first", "cluster group", FIRST_IS_DOWN),
    breaks("RESUME-1", "ignores-moved", "cluster group", "a-slot-migrates"),
    breaks("RESUME-1", "ends-at-refusal", "cluster leases", "the-cluster-is-down"),
];
