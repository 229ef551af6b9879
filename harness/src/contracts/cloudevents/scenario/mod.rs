//! A scenario's steps, as typed actions.

mod arguments;
mod lint;
mod plan;
mod steps;

use std::time::Duration;

use serde_json::Value;
use sinkcheck_reference::json::Ordered;

pub(super) use self::plan::{ADDRESS, AUTHORITY, IDENTITY, OTHER_AUTHORITY, Plan};
pub(super) use self::steps::steps;
use super::event::Members;
use crate::contract::shared::access::Access;
use crate::contract::sweep::Stage;
use crate::tap::Effect;

pub(super) type Fields = Vec<(Vec<u8>, Vec<u8>)>;
/// A field with no value must be absent.
pub(super) type ExpectedFields = Vec<(String, Option<Vec<u8>>)>;

/// An event or entry, as a step names it.
#[derive(Clone, Debug)]
pub(crate) struct EventName {
    pub(super) text: String,
    /// `A@1000-0`: the id to add it with.
    pub(super) entry_id: Option<String>,
    /// `A?`: an open point lets a subscription skip it.
    pub(super) is_optional: bool,
}

pub(crate) enum Action {
    /// With no value the setting is left out.
    Setting(&'static str, Option<Value>),
    /// Changes or removes members of an event that is not published yet.
    Define(String, Vec<(String, Option<Ordered>)>),
    Access(Access),
    Fault {
        command: String,
        nth: usize,
        effect: Effect,
        repeats: bool,
        is_optional: bool,
    },
    Sweep(Stage),
    SlowCommand(String),
    CutAll,
    External(ExternalClientStep),
    Client(ClientStep),
    Subscriber(String, SubscriberStep),
    Check(EventCheck),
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

/// What other producers and consumers do, connected directly to the server, not through the tap.
pub(crate) enum ExternalClientStep {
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
        consumer: String,
        group: String,
        count: usize,
        stream: String,
    },
    ReadAsAdded {
        consumer: String,
        group: String,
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
    SubscribeMany { count: usize, source: String, options: Members, at_once: bool },
    Restart,
    IsRefused,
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
    FallBehind { kept: usize, is_exact: bool, published: usize, channel: String },
    Acknowledge { events: Vec<EventName>, must_succeed: bool },
    HasNothingPending,
    HasLostNothing,
    Leave(Exit),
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
    Length {
        stream: String,
        length: usize,
    },
    NobodyListens(String),
    Pending {
        group: String,
        events: Vec<EventName>,
    },
    NotPending {
        group: String,
        events: Vec<EventName>,
    },
    DifferentOwners {
        events: [EventName; 2],
        group: String,
    },
    Consumers {
        group: String,
        count: usize,
        stream: String,
    },
    /// A row for each stream; none when the lag is refused.
    Lag(Option<Vec<Members>>),
    Golden,
}
