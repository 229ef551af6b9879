//! Drivers with one bug each.

/// A driver with a bug, and where the suite must catch it.
pub(crate) struct Faulty {
    pub(crate) rule: &'static str,
    pub(crate) bug: &'static str,
    /// The switches that it shares with the correct driver.
    pub(crate) habits: &'static str,
    /// The last part of each scenario's id.
    pub(crate) scenarios: &'static str,
    /// The kind of symptom that each scenario must report.
    pub(crate) symptom: &'static str,
    /// Most events with that symptom must have one of these causes. `unknown` stands for none.
    pub(crate) causes: &'static str,
}

impl Faulty {
    const fn shows(self, symptom: &'static str, causes: &'static str) -> Self {
        Self { symptom, causes, ..self }
    }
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
    Faulty { rule, bug, habits, scenarios, symptom: "", causes: "" }
}

/// `driver/switches.py` says what each switch does. Those that take longest come first.
pub(crate) const ALL: &[Faulty] = &[
    breaks("STORE-1", "drops-after-a-minute", "", "an-outage-of-70-s").shows("loses", "never-written"),
    breaks("STORE-1", "drops-when-full", "buffers", "an-outage-of-12-s-under-load").shows("loses", "never-written"),
    breaks("STORE-1", "drops-after-five-seconds", "", "out-of-memory-for-12-s").shows("loses", "gives-up"),
    breaks("STORE-2", "forgets-select-when-idle", "", "closed-after-a-long-idle-spell")
        .shows("misplaces", "no-select-again"),
    breaks("STOP-1", "flushes-for-two-seconds", "buffers", "sigterm-during-a-long-outage")
        .shows("loses", "stops-during-fault"),
    breaks("STOP-1", "ignores-errors-at-exit", "buffers", "sigterm-while-the-server-refuses")
        .shows("loses", "stops-during-fault"),
    breaks("STOP-2", "spools-only-when-up", "spools", "sigkill-during-an-outage").shows("loses", "buffers-in-memory"),
    breaks("STORE-1", "trusts-large-batches", "", "a-cut-in-a-backlog a-refusal-in-a-backlog")
        .shows("loses", "never-resent ignores-error"),
    breaks("STORE-1", "reads-once", "", "replies-in-pieces").shows("loses", "ignores-error"),
    breaks("STORE-1", "keeps-connection-after-timeout", "timeout no-retries", "a-late-reply-then-a-refusal")
        .shows("loses", "ignores-error"),
    breaks("STORE-1", "stays-on-replica no-flush-at-end", "buffers", "a-failover-that-keeps-connections-loses-nothing")
        .shows("loses", "gives-up"),
    breaks("STORE-1", "ignores-errors", "silent exits-after-sixty", "out-of-memory-for-3-s")
        .shows("loses", "ignores-error"),
    breaks("STORE-1", "swallows-loading", "", "a-restart-with-slow-loading").shows("loses", "ignores-error"),
    breaks("STORE-1", "knows-only-oom", "", "the-server-cannot-save busy-with-a-script")
        .shows("loses", "ignores-error"),
    breaks("STORE-1", "drops-if-connect-fails", "", "too-many-clients").shows("loses", "never-written never-resent"),
    breaks("STORE-1", "drops-after-three-tries", "", "a-cut-then-three-at-the-retries")
        .shows("loses", "gives-up never-resent"),
    breaks(
        "STORE-1",
        "remembers-too-early",
        "remembers no-retries",
        "again-after-a-refusal again-after-a-wrong-type again-after-a-cut",
    )
    .shows("loses", "skips-second-try"),
    breaks("STORE-1", "ignores-errors", "file rpush", "a-read-only-replica").shows("loses", "ignores-error"),
    breaks("STORE-1", "checks-last-reply", "asks-length", "out-of-memory-for-one-write")
        .shows("loses", "ignores-error"),
    breaks("STORE-1", "ignores-errors-in-exec", "rpush multi", "a-wrong-type-at-the-key")
        .shows("loses", "ignores-error-in-exec"),
    breaks("STORE-1", "ignores-execabort", "lpush multi", "out-of-memory-for-a-moment").shows("loses", "ignores-error"),
    breaks("STORE-1", "knows-only-oom", "", "too-few-replicas a-permission-withdrawn").shows("loses", "ignores-error"),
    breaks("STORE-1", "swallows-noscript", "script", "scripts-flushed").shows("loses", "ignores-error"),
    breaks("STORE-1", "marks-before-write", "script deduplicates", "a-wrong-type-at-the-key")
        .shows("loses", "retry-stores-nothing"),
    breaks("STORE-1", "acks-before-reply", "publish", "a-cut-before-a-write a-reset closed-while-idle")
        .shows("loses", "never-written never-resent"),
    breaks("STORE-1", "assumes-applied", "timeout", "silent-for-good a-hung-connection-loses-nothing")
        .shows("loses", "never-resent"),
    breaks("STORE-1", "drops-after-three-tries", "http", "out-of-memory-for-3-s an-outage-of-3-s")
        .shows("loses", "gives-up ignores-error never-written"),
    breaks("STORE-1", "does-not-check-retry", "base64", "a-cut-then-a-refusal")
        .shows("loses", "gives-up ignores-error"),
    breaks("STORE-1", "drops-if-connect-fails", "key-per-event", "a-cut-then-one-in-the-handshake")
        .shows("loses", "never-written never-resent"),
    breaks("STORE-1", "sheds-load", "silent", "slow-replies").shows("loses", "never-written"),
    breaks("STORE-1", "deletes-on-reconnect", "", "a-cut-after-a-write a-restart").shows("loses", "deletes"),
    breaks("STORE-1", "no-flush-at-end", "silent one-behind", "slow-replies").shows("loses", "no-flush-at-end"),
    breaks("STORE-2", "never-selects", "", "no-fault").shows("misplaces", "never-selects"),
    breaks("STORE-2", "selects-once", "rpush", "a-cut-before-a-write a-failover").shows("misplaces", "no-select-again"),
    breaks("STORE-2", "skips-cut-select", "", "a-cut-then-one-at-select").shows("misplaces", "no-select-again"),
    breaks("STORE-2", "ignores-select-error", "", "a-cut-while-the-server-is-busy")
        .shows("misplaces", "ignores-select-error"),
    breaks("STORE-3", "runs-out-of-slots", "", "20000-events-with-no-fault").shows("does-not-recover", "unknown"),
    breaks("STORE-3", "no-flush-at-end", "buffers one-behind", "no-fault").shows("loses", "no-flush-at-end"),
    breaks("STORE-3", "writes-twice", "", "no-fault").shows("repeats", "resends-accepted"),
    breaks("STORE-3", "refuses-some", "", "no-fault").shows("refuses", "unknown"),
    breaks("STORE-4", "swallows-last-error", "job-queue", "out-of-memory-for-one-write a-wrong-type-at-the-key")
        .shows("loses", "half-written"),
    breaks("STORE-4", "swallows-second-error", "job-queue two-part-body", "out-of-memory-for-one-write")
        .shows("loses", "half-written"),
    breaks("STORE-4", "swallows-first-error", "indexed-sets", "out-of-memory-for-one-write")
        .shows("loses", "half-written"),
    breaks("STORE-4", "drops-one-in-ten", "seen-set", "no-fault").shows("loses", "unknown"),
    breaks("STORE-1", "swallows-first-error", "job-queue", "out-of-memory-for-one-write")
        .shows("loses", "ignores-error"),
    breaks("RECOVER-1", "fails-after-a-cut", "no-retries", "a-cut-before-a-write").shows("does-not-recover", "unknown"),
    breaks("RECOVER-1", "keeps-first-failure", "no-retries", "away-when-the-program-starts")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "locks-until-exit", "", "a-start-after-sigkill").shows("does-not-recover", "keeps-exiting"),
    breaks("RECOVER-1", "never-reconnects", "no-retries", "closed-while-idle")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "authenticates-once", "no-retries", "a-reset").shows("does-not-recover", "no-auth-again"),
    breaks("RECOVER-1", "five-connections-for-life", "no-retries", "eight-cuts-in-one-life")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "stops-if-connect-fails", "no-retries", "a-restart")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "never-reloads-script", "script no-retries", "scripts-flushed")
        .shows("does-not-recover", "no-script-reload"),
    breaks("RECOVER-1", "breaker-stays-open", "no-retries", "out-of-memory-for-a-moment")
        .shows("does-not-recover", "went-quiet"),
    breaks("RECOVER-1", "breaker-opens-again", "no-retries", "too-few-replicas").shows("does-not-recover", "unknown"),
    breaks("RECOVER-1", "sleeps-a-minute", "file", "a-cut-before-a-write")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-2", "forgets-in-flight", "", "a-cut-before-a-write").shows("leaves-unanswered", "forgets"),
    breaks("RECOVER-2", "forgets-refused", "", "out-of-memory-for-one-write").shows("leaves-unanswered", "forgets"),
    breaks("RECOVER-3", "timeout-only-to-connect", "timeout", "silent-for-good")
        .shows("does-not-recover", "keeps-silent-connection"),
    breaks("RECOVER-3", "no-timeout-in-handshake", "timeout", "a-cut-then-silence-in-the-handshake")
        .shows("does-not-recover", "keeps-silent-connection"),
    breaks("RECOVER-4", "stays-on-replica", "", "a-failover-that-keeps-connections")
        .shows("does-not-recover", "stays-on-replica"),
    breaks("RECOVER-4", "does-not-count", "publish multi counts", "a-failover-that-keeps-connections")
        .shows("loses", "publishes-on-replica"),
    breaks("STOP-1", "no-flush-on-sigterm", "buffers lingers", "sigterm").shows("loses", "no-flush-at-signal"),
    breaks("STOP-1", "one-try-on-sigterm", "buffers", "sigterm-during-an-outage").shows("loses", "stops-during-fault"),
    breaks("STOP-1", "ignores-spool", "spools", "sigterm-during-an-outage").shows("loses", "stops-during-fault"),
    breaks("STOP-1", "saves-position-early", "file", "sigterm-during-an-outage").shows("loses", "stops-during-fault"),
    breaks("STOP-2", "spools-at-exit", "spools lingers", "sigkill").shows("loses", "buffers-in-memory"),
    breaks("STOP-2", "buffers", "by-timer", "sigkill").shows("loses", "buffers-in-memory"),
    breaks("ORDER-1", "requeues-at-back", "rpush multi one-behind", "order-after-a-refusal-and-a-cut")
        .shows("reorders", "retries-late unknown"),
    breaks("ORDER-1", "newest-first", "lpush multi", "order-after-an-outage").shows("reorders", "retries-late unknown"),
    breaks("RETRY-1", "refuses-after-three-tries", "", "retries-through-a-cut-and-an-outage")
        .shows("refuses", "unknown"),
    breaks("RETRY-1", "exits-if-connect-fails", "", "retries-through-a-cut-and-an-outage").shows("exits", "unknown"),
    breaks("ONCE-1", "new-id-for-retry", "script deduplicates", "exactly-once-after-lost-replies")
        .shows("repeats", "resends-unanswered"),
    breaks("ONCE-1", "pushes-id-again", "hash-of-bodies", "exactly-once-after-lost-replies")
        .shows("repeats", "resends-unanswered"),
    breaks("STORE-5", "never-waits", "waits", BEHIND).shows("loses", "no-wait"),
    breaks("STORE-5", "ignores-wait-count", "waits", BEHIND).shows("loses", "ignores-wait"),
    breaks("STORE-1", "creates-stream-once", "", "eviction-of-any-key").shows("loses", "unknown"),
    breaks("RECOVER-1", "takes-lease-once", "leases no-retries", "eviction-of-keys-that-expire")
        .shows("does-not-recover", "unknown"),
    breaks("RECOVER-1", "keeps-failed-handshake", "tls no-retries", "a-disconnect-in-the-handshake")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "pins-certificate", "tls no-retries", "a-new-certificate").shows("does-not-recover", "unknown"),
    breaks("TLS-1", "does-not-verify", "tls", "a-certificate-from-another-authority")
        .shows("trusts-any-server", "does-not-verify"),
    breaks("TLS-1", "verifies-if-it-can", "tls", "a-certificate-from-another-authority")
        .shows("trusts-any-server", "does-not-verify"),
];

const BEHIND: &str = "a-failover-to-a-replica-that-is-behind";
const FIRST_IS_DOWN: &str = "the-first-address-is-down-at-the-start";

/// Drivers for Sentinel or a cluster.
pub(crate) const ON_TOPOLOGIES: &[Faulty] = &[
    breaks("RECOVER-3", "timeout-only-to-connect", "sentinel timeout", "the-primary-freezes")
        .shows("does-not-recover", "keeps-silent-connection"),
    breaks("RECOVER-1", "follows-one-failover", "sentinel no-retries", "two-failovers-in-a-row")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "caches-the-primary", "sentinel no-retries", "the-primary-is-killed")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "keeps-its-sentinel", "sentinel no-retries", "the-sentinel-in-use-is-killed")
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "asks-only-the-first", "sentinel no-retries", FIRST_IS_DOWN)
        .shows("does-not-recover", "no-new-connection"),
    breaks(
        "RECOVER-1",
        "prefers-the-first-primary",
        "sentinel no-retries connection-per-event",
        "the-old-primary-comes-back",
    )
    .shows("does-not-recover", "stays-on-replica"),
    breaks("STORE-1", "swallows-readonly prefers-the-first-primary", "sentinel", "a-planned-failover")
        .shows("loses", "ignores-error"),
    breaks("STORE-5", "ignores-wait-count", "sentinel waits", BEHIND).shows("loses", "ignores-wait"),
    breaks("RECOVER-1", "asks-only-the-first", "cluster no-retries", FIRST_IS_DOWN)
        .shows("does-not-recover", "no-new-connection"),
    breaks("RECOVER-1", "ignores-moved", "cluster no-retries", "a-slot-migrates")
        .shows("does-not-recover", "ignores-redirection"),
    breaks("STORE-1", "swallows-moved", "cluster", "a-planned-failover").shows("loses", "ignores-error"),
    breaks("STORE-1", "swallows-ask", "cluster", "a-slot-migrates").shows("loses", "ignores-error"),
    breaks("RETRY-1", "takes-ask-for-moved", "cluster no-retries", "a-slot-migrates").shows("refuses", "unknown"),
    breaks("STORE-1", "swallows-clusterdown", "cluster", "the-cluster-is-down").shows("loses", "ignores-error"),
    breaks("STORE-5", "never-waits", "cluster waits", BEHIND).shows("loses", "no-wait"),
];
