//! What a `cdc` scenario says: its steps as actions, and the plan that is built from them.

mod cell;
mod changes;
mod faults;
mod focus;
mod life;
mod open_points;
mod plan;
mod reader;
mod setup;
mod sizes;
mod steps;

use std::time::Duration;

use serde_json::Value;
use sinkcheck_reference::cdc::{self, Entity};
use sinkcheck_reference::json::Ordered;

pub(crate) use changes::CONTROLS;
pub(super) use changes::InputChange;
pub(super) use focus::Focus;
pub(super) use open_points::{is_blank, is_padded};
pub(super) use plan::{Plan, Write};
pub(super) use setup::{CHOICES, Trim, configuration_names};
pub(crate) use setup::{METADATA, Setup};
pub(super) use steps::steps;

use super::golden::Expected;
use super::own::LastEntry;
use crate::contract::shared::access::Access;
use crate::contract::sweep::Stage;
use crate::tap::Identity;

/// A cell or value that means "left out".
pub(super) const ABSENT: &str = "(absent)";

/// Members by name, each with its value or with none when it is left out.
pub(super) type NamedValues = Vec<(&'static str, Option<Value>)>;

pub(crate) enum Action {
    /// Declarations are read into the plan, and do nothing when their step runs.
    Declare(Declaration),
    Server(ServerStep),
    Connect,
    Send(Source),
    Assertion(Assertion),
}

pub(crate) enum Declaration {
    Settings(NamedValues),
    /// Settings of any name, in a suite's own contract.
    OwnSettings(Vec<(String, Option<Ordered>)>),
    Connection(NamedValues),
    TrustStore(TrustStore),
    UnresponsiveHost,
    Cluster(Seeds),
    Entity(Entity),
    /// Members of the protocol's `entity`.
    EntityMembers(NamedValues),
    /// For the next write.
    Fault(WriteFault),
    /// For the next write, or for connecting if a step does that first.
    Sweep(Stage),
    Connecting(Expectation),
    /// This and the next two apply to the last write.
    Outcome(Expectation),
    /// Words that the error message must contain.
    ErrorWords(Vec<String>),
    Batches(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TrustStore {
    OneAuthority,
    ManyAuthorities,
    Missing,
    /// The files hold only this text.
    Broken(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Seed {
    Live,
    /// It refuses connections.
    Dead,
    /// It accepts connections and never answers.
    Silent,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Seeds {
    AllLive,
    /// The first is the main host. One is live.
    Listed(Vec<Seed>),
    MainLive,
    /// The main host is dead, and the live seed has no port of its own.
    Portless,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Expectation {
    #[default]
    Succeeds,
    Fails,
    /// An open point. Under `--strict` a write must succeed.
    Either,
    EitherEvenIfStrict,
}

impl Expectation {
    pub(crate) fn is_either(self) -> bool {
        matches!(self, Self::Either | Self::EitherEvenIfStrict)
    }
}

/// Something done to the server or its tap, at once.
pub(crate) enum ServerStep {
    Access(Access),
    PingReply(String),
    /// The server stops answering at the first command with this name; `*` matches any.
    Silence(&'static str),
    SplitReplies,
    SetString(String),
    Remove(String),
    AddOldEntry {
        stream: String,
        id: String,
    },
    CloseIdle,
    /// The node of a stream, or the only server.
    Down(Option<String>),
    Up,
    MoveSlot(String),
    /// Only this stream goes to the slot's next owner, until `FinishMove`.
    StartMove(String),
    FinishMove,
    /// Sets `maxmemory` this many megabytes above what is in use.
    MemoryLimit(usize),
    PauseReading(Duration),
    Wait(Duration),
}

/// A fault during a write. Each number is of an `XADD` in it, from 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WriteFault {
    Cut {
        at: usize,
        applied: bool,
    },
    Stall {
        at: usize,
        applied: bool,
    },
    Error {
        at: usize,
        text: String,
    },
    /// The reply is only slow, so the sink may not repeat entries.
    Delay {
        at: usize,
        time: Duration,
    },
    /// With `answers_ask`, the old owner answers `ASK` for a while.
    SlotMove {
        at: usize,
        answers_ask: bool,
    },
    Outage(Duration),
    UntrustedServer(Impostor),
    /// Each batch's replies are this slow, so the sink may not repeat entries.
    SlowReplies(Duration),
    /// Every attempt is cut, or stalls, for this long.
    EveryAttempt {
        stalls: bool,
        time: Duration,
    },
    CloseIdle,
    /// The schedule of this run. Some of the sweep's faults may be silent ones.
    Sweep {
        waits: bool,
    },
}

/// A server whose certificate must be refused. It takes the place of the real one for some time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impostor {
    pub(crate) identity: Identity,
    pub(crate) time: Duration,
}

pub(crate) enum Source {
    Changes(Vec<InputChange>),
    /// This many inserts. Each `id` is the number of its change in the scenario.
    Rows(usize),
    /// Such inserts, with a value that is too large for a table in their column `v`.
    Large {
        value: cdc::Value,
        rows: usize,
        is_one_write: bool,
    },
    /// An insert, an update and a delete of a row with this many columns.
    Wide(usize),
    /// A write for each of this many entities, and another for the first few.
    Entities(usize),
    /// This many writes of a long life.
    Life(usize),
}

pub(crate) enum Assertion {
    /// Of the last entry, by the field's own name.
    Field(String, Expected),
    Fields(Vec<String>),
    /// The last entry's column `v` is as it was sent.
    WholeValue,
    /// Of the last entry in the JSON layout, by a dotted path, with JSON text.
    Member(String, Expected),
    /// The same, in a field of either layout that holds JSON.
    MemberOfField {
        field: String,
        path: String,
        expected: Expected,
    },
    /// One of the metadata names, in either layout, with flat text.
    Metadata(&'static str, Expected),
    Streams(Vec<String>),
    NothingAppended,
    Length {
        stream: String,
        count: usize,
    },
    /// Each row's `id` or `truncate`, and whether it may be missing.
    Rows {
        stream: String,
        rows: Vec<(String, bool)>,
    },
    OldEntry {
        stream: String,
        id: String,
        is_kept: bool,
    },
    DifferentNodes(Vec<String>),
    Golden,
    /// As `Golden`, with a page that is drafted for this run and not stored.
    Encoder,
    /// In a suite's own contract.
    Own(LastEntry),
    Wire(CommandAssertion),
}

pub(crate) enum CommandAssertion {
    Trim(Option<Trim>),
    Pinged,
    NoCredentials,
    User(String),
    Name(Option<String>),
    Database(u32),
}

impl From<Access> for Action {
    fn from(access: Access) -> Self {
        Self::Server(ServerStep::Access(access))
    }
}

impl From<Stage> for Action {
    fn from(stage: Stage) -> Self {
        Self::Declare(Declaration::Sweep(stage))
    }
}
