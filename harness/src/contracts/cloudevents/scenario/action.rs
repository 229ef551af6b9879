//! A scenario's steps, as typed actions.

use std::time::Duration;

use serde_json::Value;
use sinkcheck_reference::json::Ordered;

use crate::contract::shared::access::Access;
use crate::contract::sweep::Stage;
use crate::contracts::cloudevents::event::Members;
use crate::tap::Effect;

pub(crate) type Fields = Vec<(Vec<u8>, Vec<u8>)>;
/// A field with no value must be absent.
pub(crate) type ExpectedFields = Vec<(String, Option<Vec<u8>>)>;

/// An event or entry, as a step names it.
#[derive(Clone, Debug)]
pub(crate) struct EventName {
    pub(crate) text: String,
    /// `A@1000-0`: the id to add it with.
    pub(crate) entry_id: Option<String>,
    /// `A?`: an open point lets a subscription skip it.
    pub(crate) is_optional: bool,
}

pub(crate) enum Action {
    /// With no value the setting is left out.
    Setting(&'static str, Option<Value>),
    /// Changes or removes members of an event that is not published yet.
    Define(String, Vec<(String, Option<Ordered>)>),
    Access(Access),
    Fault(Fault),
    Sweep(Stage),
    SlowCommand(String),
    CutAll,
    OtherClient(OtherClientStep),
    Client(ClientStep),
    Subscriber(String, SubscriberStep),
    Check(EventCheck),
}

impl Action {
    pub(super) fn is_restart(&self) -> bool {
        matches!(self, Self::Client(ClientStep::Restart))
    }
}

impl From<Access> for Action {
    fn from(access: Access) -> Self {
        Self::Access(access)
    }
}

impl From<Stage> for Action {
    fn from(stage: Stage) -> Self {
        Self::Sweep(stage)
    }
}

/// What the tap does to the `nth` command of this name.
pub(crate) struct Fault {
    pub(crate) command: String,
    pub(crate) nth: usize,
    pub(crate) effect: Effect,
    /// Whether it also hits every later command of this name.
    pub(crate) repeats: bool,
    /// Whether a correct client may never send the command.
    pub(crate) is_optional: bool,
}

/// A member of a group that is not a subscription of the client.
pub(crate) struct Consumer {
    pub(crate) name: String,
    pub(crate) group: String,
}

/// What other producers and consumers do, connected directly to the server, not through the tap.
pub(crate) enum OtherClientStep {
    AddEvents {
        stream: String,
        events: Vec<EventName>,
    },
    AddEntry {
        stream: String,
        name: EventName,
        fields: Fields,
        is_malformed: bool,
    },
    Send {
        channel: String,
        name: EventName,
        payload: Vec<u8>,
    },
    Listen {
        channel: String,
        count: usize,
    },
    HoldString(String),
    CreateGroup {
        group: String,
        id: String,
        stream: String,
    },
    Read {
        consumer: Consumer,
        count: usize,
        stream: String,
    },
    ReadAsAdded {
        consumer: Consumer,
        name: EventName,
        stream: String,
    },
    Age {
        name: EventName,
        group: String,
        idle_ms: u64,
    },
    Acknowledge {
        group: String,
        events: Vec<EventName>,
    },
    Delete(Vec<EventName>),
    Trim {
        stream: String,
        length: usize,
    },
    /// With no group the whole stream goes.
    Destroy {
        stream: String,
        group: Option<String>,
    },
}

pub(crate) enum ClientStep {
    Publish { events: Vec<EventName>, destination: Option<String>, must_succeed: bool },
    AskLag { group: String, streams: Vec<String> },
    SubscribeMany(ManySubscriptions),
    Restart,
    IsRefused,
}

/// Subscriptions that each receive one new event and leave.
pub(crate) struct ManySubscriptions {
    pub(crate) count: usize,
    pub(crate) source: String,
    pub(crate) options: Members,
    /// False if each leaves before the next subscribes.
    pub(crate) at_once: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExpectedOutcome {
    Success,
    Refusal,
    Either,
    /// A refusal after a fault is followed by another try.
    Eventually,
}

pub(crate) enum SubscriberStep {
    Subscribe { sources: Vec<String>, options: Members, resume: Option<Resume>, expect: ExpectedOutcome },
    Receive(Vec<EventName>, Arrival),
    ReceiveTheRest(Vec<EventName>),
    ReceiveOrReport(Vec<EventName>),
    ReceiveFromEach(Vec<String>),
    ReceiveNothing,
    Outlive { sources: Vec<String>, faults: usize },
    WaitThroughOutage,
    StayBusy(Duration),
    TakeUntil { event: EventName, busy: Option<String> },
    Take(usize),
    TryToTake,
    Share { with: String, events: Vec<EventName> },
    ReceiveAlone { rival: String, events: Vec<EventName> },
    FallBehind(Backlog),
    Acknowledge { events: Vec<EventName>, must_succeed: bool },
    HasNothingPending,
    HasLostNothing,
    Leave(Exit),
}

/// The messages that are published while a subscriber takes none.
pub(crate) struct Backlog {
    pub(crate) channel: String,
    pub(crate) published: usize,
    /// How many of the newest messages the subscriber must keep.
    pub(crate) kept: usize,
    /// Whether it must lose the others.
    pub(crate) is_exact: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exit {
    Clean,
    /// Clean, unless a fault makes it fail.
    Attempted,
    Abrupt,
}

/// Whose token a subscription resumes with.
pub(crate) enum Resume {
    Event(EventName),
    LastDelivery,
}

/// How events reach a subscription, which decides their order and their `redisredelivered` mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arrival {
    /// In order, and not marked as redelivered.
    New,
    /// In any order, and marked.
    Claimed,
    /// In order; marked or not (CEO-14).
    Returned,
    /// In any order; marked or not.
    Unordered,
}

pub(crate) enum EventCheck {
    Published {
        events: Vec<EventName>,
        expect: ExpectedOutcome,
    },
    Receivers(EventName, u64),
    ErrorNames(Vec<String>),
    Entry(EventName, ExpectedFields),
    TrimClause(String),
    ReadCount(usize),
    CameWith(EventName, Vec<(String, Option<Value>)>),
    Token(EventName, String),
    Server(ServerCheck),
    /// A row for each stream; none when the lag is refused.
    Lag(Option<Vec<Members>>),
    Golden,
}

/// A check of what the server holds.
pub(crate) enum ServerCheck {
    Length { stream: String, length: usize },
    NobodyListens(String),
    Pending { group: String, events: Vec<EventName> },
    NotPending { group: String, events: Vec<EventName> },
    DifferentOwners { events: [EventName; 2], group: String },
    Consumers { group: String, count: usize, stream: String },
}
