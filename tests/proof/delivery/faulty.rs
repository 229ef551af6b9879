//! Drivers with one bug each.

/// A driver with a bug, and where the suite must catch it.
pub(crate) struct Faulty {
    pub(crate) rule: &'static str,
    pub(crate) bug: &'static str,
    /// The switches that it shares with the correct driver.
    pub(crate) habits: &'static str,
    /// The last part of each scenario's id.
    pub(crate) scenarios: &'static str,
}

/// The promise that makes a rule bind.
pub(crate) const PROMISES: [(&str, &str); 7] = [
    ("ORDER-1", "order"),
    ("RETRY-1", "retries"),
    ("ONCE-1", "exactly-once"),
    ("RECOVER-3", "detects-silence"),
    ("RECOVER-4", "follows-failover"),
    ("STOP-2", "survives-kill"),
    ("STORE-5", "survives-failover"),
];

const fn breaks(rule: &'static str, bug: &'static str, habits: &'static str, scenarios: &'static str) -> Faulty {
    Faulty { rule, bug, habits, scenarios }
}

/// `driver/switches.py` says what each switch does. Those that take longest come first.
pub(crate) const ALL: &[Faulty] = &[
    breaks("STORE-1", "drops-after-a-minute", "", "an-outage-of-70-s"),
    breaks("STORE-1", "drops-when-full", "buffers", "an-outage-of-12-s-under-load"),
    breaks("STORE-1", "drops-after-five-seconds", "", "out-of-memory-for-12-s"),
    breaks("STORE-2", "forgets-select-when-idle", "", "closed-after-a-long-idle-spell"),
    breaks("STOP-1", "flushes-for-two-seconds", "buffers", "sigterm-during-a-long-outage"),
    breaks("STOP-1", "ignores-errors-at-exit", "buffers", "sigterm-while-the-server-refuses"),
    breaks("STOP-2", "spools-only-when-up", "spools", "sigkill-during-an-outage"),
    breaks("STORE-1", "trusts-large-batches", "", "a-cut-in-a-backlog a-refusal-in-a-backlog"),
    breaks("STORE-1", "reads-once", "", "replies-in-pieces"),
    breaks("STORE-1", "keeps-connection-after-timeout", "timeout no-retries", "a-late-reply-then-a-refusal"),
    breaks("STORE-1", "stays-on-replica no-flush-at-end", "buffers", "a-failover-that-keeps-connections-loses-nothing"),
    breaks("STORE-1", "ignores-errors", "silent exits-after-sixty", "out-of-memory-for-3-s"),
    breaks("STORE-1", "swallows-loading", "", "a-restart-with-slow-loading"),
    breaks("STORE-1", "knows-only-oom", "", "the-server-cannot-save busy-with-a-script"),
    breaks("STORE-1", "drops-if-connect-fails", "", "too-many-clients"),
    breaks("STORE-1", "drops-after-three-tries", "", "a-cut-then-three-at-the-retries"),
    breaks(
        "STORE-1",
        "remembers-too-early",
        "remembers no-retries",
        "again-after-a-refusal again-after-a-wrong-type again-after-a-cut",
    ),
    breaks("STORE-1", "ignores-errors", "file rpush", "a-read-only-replica"),
    breaks("STORE-1", "checks-last-reply", "asks-length", "out-of-memory-for-one-write"),
    breaks("STORE-1", "ignores-errors-in-exec", "rpush multi", "a-wrong-type-at-the-key"),
    breaks("STORE-1", "ignores-execabort", "lpush multi", "out-of-memory-for-a-moment"),
    breaks("STORE-1", "knows-only-oom", "", "too-few-replicas a-permission-withdrawn"),
    breaks("STORE-1", "swallows-noscript", "script", "scripts-flushed"),
    breaks("STORE-1", "marks-before-write", "script deduplicates", "a-wrong-type-at-the-key"),
    breaks("STORE-1", "acks-before-reply", "publish", "a-cut-before-a-write a-reset closed-while-idle"),
    breaks("STORE-1", "assumes-applied", "timeout", "silent-for-good a-hung-connection-loses-nothing"),
    breaks("STORE-1", "drops-after-three-tries", "http", "out-of-memory-for-3-s an-outage-of-3-s"),
    breaks("STORE-1", "does-not-check-retry", "base64", "a-cut-then-a-refusal"),
    breaks("STORE-1", "drops-if-connect-fails", "key-per-event", "a-cut-then-one-in-the-handshake"),
    breaks("STORE-1", "sheds-load", "silent", "slow-replies"),
    breaks("STORE-1", "deletes-on-reconnect", "", "a-cut-after-a-write a-restart"),
    breaks("STORE-1", "no-flush-at-end", "silent one-behind", "slow-replies"),
    breaks("STORE-2", "never-selects", "", "no-fault"),
    breaks("STORE-2", "selects-once", "rpush", "a-cut-before-a-write a-failover"),
    breaks("STORE-2", "skips-cut-select", "", "a-cut-then-one-at-select"),
    breaks("STORE-2", "ignores-select-error", "", "a-cut-while-the-server-is-busy"),
    breaks("STORE-3", "runs-out-of-slots", "", "20000-events-with-no-fault"),
    breaks("STORE-3", "no-flush-at-end", "buffers one-behind", "no-fault"),
    breaks("STORE-3", "writes-twice", "", "no-fault"),
    breaks("STORE-3", "refuses-some", "", "no-fault"),
    breaks("STORE-4", "swallows-last-error", "job-queue", "out-of-memory-for-one-write a-wrong-type-at-the-key"),
    breaks("STORE-4", "swallows-second-error", "job-queue two-part-body", "out-of-memory-for-one-write"),
    breaks("STORE-4", "swallows-first-error", "indexed-sets", "out-of-memory-for-one-write"),
    breaks("STORE-4", "drops-one-in-ten", "seen-set", "no-fault"),
    breaks("STORE-1", "swallows-first-error", "job-queue", "out-of-memory-for-one-write"),
    breaks("RECOVER-1", "fails-after-a-cut", "no-retries", "a-cut-before-a-write"),
    breaks("RECOVER-1", "keeps-first-failure", "no-retries", "away-when-the-program-starts"),
    breaks("RECOVER-1", "locks-until-exit", "", "a-start-after-sigkill"),
    breaks("RECOVER-1", "never-reconnects", "no-retries", "closed-while-idle"),
    breaks("RECOVER-1", "authenticates-once", "no-retries", "a-reset"),
    breaks("RECOVER-1", "five-connections-for-life", "no-retries", "eight-cuts-in-one-life"),
    breaks("RECOVER-1", "stops-if-connect-fails", "no-retries", "a-restart"),
    breaks("RECOVER-1", "never-reloads-script", "script no-retries", "scripts-flushed"),
    breaks("RECOVER-1", "breaker-stays-open", "no-retries", "out-of-memory-for-a-moment"),
    breaks("RECOVER-1", "breaker-opens-again", "no-retries", "too-few-replicas"),
    breaks("RECOVER-1", "sleeps-a-minute", "file", "a-cut-before-a-write"),
    breaks("RECOVER-2", "forgets-in-flight", "", "a-cut-before-a-write"),
    breaks("RECOVER-2", "forgets-refused", "", "out-of-memory-for-one-write"),
    breaks("RECOVER-3", "timeout-only-to-connect", "timeout", "silent-for-good"),
    breaks("RECOVER-3", "no-timeout-in-handshake", "timeout", "a-cut-then-silence-in-the-handshake"),
    breaks("RECOVER-4", "stays-on-replica", "", "a-failover-that-keeps-connections"),
    breaks("RECOVER-4", "does-not-count", "publish multi counts", "a-failover-that-keeps-connections"),
    breaks("STOP-1", "no-flush-on-sigterm", "buffers lingers", "sigterm"),
    breaks("STOP-1", "one-try-on-sigterm", "buffers", "sigterm-during-an-outage"),
    breaks("STOP-1", "ignores-spool", "spools", "sigterm-during-an-outage"),
    breaks("STOP-1", "saves-position-early", "file", "sigterm-during-an-outage"),
    breaks("STOP-2", "spools-at-exit", "spools lingers", "sigkill"),
    breaks("STOP-2", "buffers", "by-timer", "sigkill"),
    breaks("ORDER-1", "requeues-at-back", "rpush multi one-behind", "order-after-a-refusal-and-a-cut"),
    breaks("ORDER-1", "newest-first", "lpush multi", "order-after-an-outage"),
    breaks("RETRY-1", "refuses-after-three-tries", "", "retries-through-a-cut-and-an-outage"),
    breaks("RETRY-1", "exits-if-connect-fails", "", "retries-through-a-cut-and-an-outage"),
    breaks("ONCE-1", "new-id-for-retry", "script deduplicates", "exactly-once-after-lost-replies"),
    breaks("ONCE-1", "pushes-id-again", "hash-of-bodies", "exactly-once-after-lost-replies"),
    breaks("STORE-5", "never-waits", "waits", BEHIND),
    breaks("STORE-5", "ignores-wait-count", "waits", BEHIND),
    breaks("STORE-1", "creates-stream-once", "", "eviction-of-any-key"),
    breaks("RECOVER-1", "takes-lease-once", "leases no-retries", "eviction-of-keys-that-expire"),
    breaks("RECOVER-1", "keeps-failed-handshake", "tls no-retries", "a-disconnect-in-the-handshake"),
    breaks("RECOVER-1", "pins-certificate", "tls no-retries", "a-new-certificate"),
    breaks("TLS-1", "does-not-verify", "tls", "a-certificate-from-another-authority"),
    breaks("TLS-1", "verifies-if-it-can", "tls", "a-certificate-from-another-authority"),
];

const BEHIND: &str = "a-failover-to-a-replica-that-is-behind";
const FIRST_IS_DOWN: &str = "the-first-address-is-down-at-the-start";

/// Drivers for Sentinel or a cluster.
pub(crate) const ON_TOPOLOGIES: &[Faulty] = &[
    breaks("RECOVER-3", "timeout-only-to-connect", "sentinel timeout", "the-primary-freezes"),
    breaks("RECOVER-1", "follows-one-failover", "sentinel no-retries", "two-failovers-in-a-row"),
    breaks("RECOVER-1", "caches-the-primary", "sentinel no-retries", "the-primary-is-killed"),
    breaks("RECOVER-1", "keeps-its-sentinel", "sentinel no-retries", "the-sentinel-in-use-is-killed"),
    breaks("RECOVER-1", "asks-only-the-first", "sentinel no-retries", FIRST_IS_DOWN),
    breaks(
        "RECOVER-1",
        "prefers-the-first-primary",
        "sentinel no-retries connection-per-event",
        "the-old-primary-comes-back",
    ),
    breaks("STORE-1", "swallows-readonly prefers-the-first-primary", "sentinel", "a-planned-failover"),
    breaks("STORE-5", "ignores-wait-count", "sentinel waits", BEHIND),
    breaks("RECOVER-1", "asks-only-the-first", "cluster no-retries", FIRST_IS_DOWN),
    breaks("RECOVER-1", "ignores-moved", "cluster no-retries", "a-slot-migrates"),
    breaks("STORE-1", "swallows-moved", "cluster", "a-planned-failover"),
    breaks("STORE-1", "swallows-ask", "cluster", "a-slot-migrates"),
    breaks("RETRY-1", "takes-ask-for-moved", "cluster no-retries", "a-slot-migrates"),
    breaks("STORE-1", "swallows-clusterdown", "cluster", "the-cluster-is-down"),
    breaks("STORE-5", "never-waits", "cluster waits", BEHIND),
];
