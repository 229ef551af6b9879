//! Drivers that break no rule, and differ in all that the contract allows.

/// A driver that must pass every scenario that can judge it.
pub(crate) struct Correct {
    /// `driver/switches.py` says what each switch does.
    pub(crate) habits: &'static str,
    pub(crate) promises: &'static str,
}

const fn passes(habits: &'static str, promises: &'static str) -> Correct {
    Correct { habits, promises }
}

/// Those that take longest come first.
pub(crate) const ALL: &[Correct] = &[
    passes("long-back-off base64 lpush", ""),
    passes("slow", ""),
    passes("slow buffers rpush", ""),
    passes(
        "script deduplicates spools timeout",
        "order retries exactly-once detects-silence follows-failover survives-kill",
    ),
    passes("rpush multi by-count", "order retries follows-failover"),
    passes("publish", ""),
    passes("three-connections no-retries hash-and-list", ""),
    passes("connection-per-event key-per-event", ""),
    passes("exits-on-error script", "survives-kill"),
    passes("silent by-timer lpush multi", "order"),
    passes("file", "survives-kill"),
    passes("http rpush", ""),
    passes("job-queue no-retries", "order"),
    passes("side-keys sharded", ""),
    passes("envelope", "order"),
    passes("capped", ""),
];
