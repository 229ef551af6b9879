//! The kinds of fault, in words for a reader who does not know the scenarios.

/// In the order in which reports show them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FaultKind {
    Refusal,
    Disconnect,
    LostReply,
    LostFetch,
    LostAcknowledgement,
    Slow,
    Hang,
    Outage,
    EmptyRestart,
    Failover,
    KeptConnections,
    SlotMigration,
    Certificate,
    DataLoss,
    Stop,
    Kill,
    HandlerFails,
    BadEvent,
    SecondWorker,
    Other,
}

impl FaultKind {
    /// The kind of the fault that has this name in a timeline.
    pub(crate) fn of(name: &str) -> Self {
        match name {
            "one refusal" | "cut and refusal" | "out of memory" | "read-only" | "too few replicas" | "wrong type"
            | "no permission" | "cannot save" | "busy" | "too many clients" | "scripts flushed" => Self::Refusal,
            "cut" | "two cuts" | "reset" | "closed while idle" => Self::Disconnect,
            "lost reply" => Self::LostReply,
            "lost reply to a fetch" => Self::LostFetch,
            "lost acknowledgement" => Self::LostAcknowledgement,
            "late reply" | "slow replies" | "replies in pieces" => Self::Slow,
            "silence" | "frozen primary" => Self::Hang,
            "outage" | "restart" | "loading" | "cluster down" | "first address down" => Self::Outage,
            "empty restart" => Self::EmptyRestart,
            "failover" | "old primary back" | "Sentinel killed" => Self::Failover,
            "failover that keeps connections" => Self::KeptConnections,
            "slot migrates" => Self::SlotMigration,
            "new certificate" | "untrusted certificate" => Self::Certificate,
            "eviction" | "replica behind" | "trimmed entry" => Self::DataLoss,
            "SIGTERM" | "stop signal" => Self::Stop,
            "SIGKILL" => Self::Kill,
            "handler failed once" => Self::HandlerFails,
            "failing handler" | "crashing event" | "malformed entry" => Self::BadEvent,
            "second worker" => Self::SecondWorker,
            _ => Self::Other,
        }
    }

    /// What follows "when".
    pub(crate) fn clause(self) -> &'static str {
        match self {
            Self::Refusal => "Redis refuses a write",
            Self::Disconnect => "the connection breaks",
            Self::LostReply => "a reply is lost",
            Self::LostFetch => "the reply to a fetch is lost",
            Self::LostAcknowledgement => "an acknowledgement is lost",
            Self::Slow => "Redis answers slowly",
            Self::Hang => "the connection hangs",
            Self::Outage => "Redis is down for a while",
            Self::EmptyRestart => "Redis restarts with no data",
            Self::Failover => "Redis fails over",
            Self::KeptConnections => "a failover leaves old connections open",
            Self::SlotMigration => "the key moves to another node of the cluster",
            Self::Certificate => "the server's certificate changes",
            Self::DataLoss => "Redis drops data",
            Self::Stop => "the program is asked to stop",
            Self::Kill => "the program is killed",
            Self::HandlerFails => "a handler fails once",
            Self::BadEvent => "one event cannot be handled",
            Self::SecondWorker => "two workers run",
            Self::Other => "it meets another fault",
        }
    }

    /// For a row or a column of a table.
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Self::Refusal => "Write refused",
            Self::Disconnect => "Connection breaks",
            Self::LostReply => "Reply lost",
            Self::LostFetch => "Fetch's reply lost",
            Self::LostAcknowledgement => "Ack lost",
            Self::Slow => "Slow replies",
            Self::Hang => "Connection hangs",
            Self::Outage => "Redis down",
            Self::EmptyRestart => "Empty restart",
            Self::Failover => "Failover",
            Self::KeptConnections => "Failover, still connected",
            Self::SlotMigration => "Slot moves",
            Self::Certificate => "New certificate",
            Self::DataLoss => "Redis drops data",
            Self::Stop => "Asked to stop",
            Self::Kill => "Killed",
            Self::HandlerFails => "Handler fails once",
            Self::BadEvent => "Bad event",
            Self::SecondWorker => "Two workers",
            Self::Other => "Other faults",
        }
    }

    /// Whether a program needs a new connection after it.
    pub(crate) fn closes_connections(self) -> bool {
        matches!(
            self,
            Self::Disconnect
                | Self::LostReply
                | Self::LostFetch
                | Self::LostAcknowledgement
                | Self::Outage
                | Self::EmptyRestart
                | Self::Failover
        )
    }
}

/// What tells the fault with this name from others of its kind. None if the kind's clause says enough.
pub(crate) fn detail_of(name: &'static str) -> Option<&'static str> {
    match (name, FaultKind::of(name)) {
        ("one refusal" | "cut and refusal", _) => Some("out of memory"),
        ("replica behind", _) => Some("a failover to a replica that is behind"),
        ("failing handler", _) => Some("its handler always fails"),
        ("crashing event", _) => Some("it crashes the worker"),
        ("malformed entry", _) => Some("it is malformed"),
        (_, FaultKind::Refusal | FaultKind::DataLoss | FaultKind::Certificate | FaultKind::Other) => Some(name),
        ("SIGTERM" | "SIGKILL" | "replies in pieces", _) => Some(name),
        _ => None,
    }
}
