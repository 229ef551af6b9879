//! The steps of a scenario, with their arguments read. A step names a list by a client's name, or as [`SOURCE`].

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use super::package::Package;
use crate::system::processes::Signal;
use crate::tap::Effect;

/// What steps call the list that the relay takes packages from.
pub(super) const SOURCE: &str = "source";

/// Keys of the relay's file, with their values.
pub(super) type Keys = BTreeMap<String, String>;

pub(crate) enum Action {
    Given(Setup),
    When(Event),
    Then(RelayCheck),
}

/// A part of the relay's file, or of its servers.
pub(crate) enum Setup {
    Clients {
        names: Vec<String>,
        keys: Keys,
    },
    Keys {
        list: String,
        keys: Keys,
    },
    /// This list is on a server that has no other list.
    SeparateServer(String),
    Password {
        list: String,
        password: String,
    },
    /// The server of this list accepts only TLS.
    Tls(String),
    PidFile,
    StatusFile,
    /// The whole file. With None, there is no file.
    Text(Option<String>),
}

pub(crate) enum Event {
    Start,
    /// Starts the relay on a file that it should refuse, and waits until it ends.
    Try,
    Arrive(Arrival),
    /// Waits until the source is empty.
    Taken,
    /// Another program pushes packages.
    Fill {
        list: String,
        count: usize,
    },
    /// Another program takes packages.
    Consume {
        list: String,
        count: usize,
    },
    Pause {
        seconds: usize,
    },
    /// Waits until the longest `timelimit` has passed.
    TimeLimit,
    Signal(Signal),
    NextPush {
        list: String,
        fault: PushFault,
    },
}

/// What is pushed to the source.
pub(crate) enum Arrival {
    Packages(Vec<Package>),
    Numbered { count: usize },
    Large { bytes: usize },
}

#[derive(Clone)]
pub(crate) enum PushFault {
    Tap(Effect),
    /// The push is lost, and the server is down for a moment.
    Restart,
    /// The same, and the relay is killed.
    Kill,
}

pub(crate) enum RelayCheck {
    Lists(ListCheck),
    FirstPackage { list: String, seconds: RangeInclusive<usize> },
    Golden,
    Refused,
    PrintedError,
    ExitedWithZero,
    PidFileHolds,
    PidFileGone,
    Status(StatusCounts),
}

#[derive(Clone)]
pub(crate) struct ListCheck {
    pub(super) names: Vec<String>,
    pub(super) expected: Expected,
}

/// What lists should hold. Only `Every` can be about several lists.
#[derive(Clone)]
pub(super) enum Expected {
    Exactly(Vec<Package>),
    Length(usize),
    EndsWith(Vec<Package>),
    /// All the packages that have arrived.
    Every(Order),
    /// The first packages that arrived. Their number is in this range.
    First(RangeInclusive<usize>),
    /// The same for the last ones.
    Last(RangeInclusive<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Kept,
    Any,
    /// Any order, and the lists have about the same length.
    Even,
    KeptWithRepeats,
    AnyWithRepeats,
}

/// The numbers of packages in the status file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct StatusCounts {
    pub(super) incoming: u64,
    pub(super) outgoing: u64,
    pub(super) dropped: u64,
    pub(super) deleted: u64,
}

impl StatusCounts {
    pub(super) fn add(&mut self, more: Self) {
        self.incoming = self.incoming.saturating_add(more.incoming);
        self.outgoing = self.outgoing.saturating_add(more.outgoing);
        self.dropped = self.dropped.saturating_add(more.dropped);
        self.deleted = self.deleted.saturating_add(more.deleted);
    }

    /// Whether any count is above the other's.
    pub(super) fn exceeds(self, other: Self) -> bool {
        self.incoming > other.incoming
            || self.outgoing > other.outgoing
            || self.dropped > other.dropped
            || self.deleted > other.deleted
    }
}

impl fmt::Display for StatusCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { incoming, outgoing, dropped, deleted } = self;
        write!(f, "{incoming} in, {outgoing} out, {dropped} dropped and {deleted} deleted")
    }
}
