//! A step with its arguments read.

use std::time::Duration;

use serde_json::Value;
use sinkcheck_reference::cdc::{self, Entity};
use sinkcheck_reference::json::Ordered;

use super::change::InputChange;
use super::fault::WriteFault;
use super::setup::{Seeds, Setup, Trim, TrustStore};
use crate::contract::Problem;
use crate::contract::shared::access::Access;
use crate::contract::sweep::Stage;

/// Members by name, each with its value or with none when it is left out.
pub(crate) type NamedValues = Vec<(&'static str, Option<Value>)>;

/// `C` is a check that depends on the format of the entries, which each contract defines.
pub(crate) enum Action<C> {
    /// Declarations are read into the plan, and do nothing when their step runs.
    Declare(Declaration),
    Server(ServerStep),
    Connect,
    Send(Source),
    CheckCommands(CommandCheck),
    CheckStreams(StreamCheck),
    Check(C),
}

pub(crate) enum Declaration {
    /// Members of the protocol's `configuration`.
    Settings(Vec<(String, Option<Ordered>)>),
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
    AddOldEntry(OldEntry),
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

/// An entry that the harness adds to a stream, for the sink to keep or to trim.
#[derive(Clone, PartialEq)]
pub(crate) struct OldEntry {
    pub(crate) stream: String,
    pub(crate) id: String,
}

/// The changes that a step sends.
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
    /// This many writes, which a contract makes to suit the settings.
    Generated {
        count: usize,
        generate: fn(usize, &Setup) -> Result<Vec<GeneratedWrite>, Problem>,
    },
}

pub(crate) struct GeneratedWrite {
    pub(crate) entity: Entity,
    pub(crate) changes: Vec<InputChange>,
    pub(crate) faults: Vec<WriteFault>,
    pub(crate) expectation: Expectation,
}

/// A check of which streams there are, which means the same in any format.
pub(crate) enum StreamCheck {
    OnlyStreams(Vec<String>),
    NothingAppended,
    Length { stream: String, count: usize },
    OldEntry { entry: OldEntry, is_kept: bool },
}

/// A check of the commands that the tap recorded.
pub(crate) enum CommandCheck {
    Trim(Option<Trim>),
    Pinged,
    NoCredentials,
    User(String),
    Name(Option<String>),
    Database(u32),
}

impl<C> From<Access> for Action<C> {
    fn from(access: Access) -> Self {
        Self::Server(ServerStep::Access(access))
    }
}

impl<C> From<Stage> for Action<C> {
    fn from(stage: Stage) -> Self {
        Self::Declare(Declaration::Sweep(stage))
    }
}
