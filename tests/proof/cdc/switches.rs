//! What makes one sink differ from the plain one: a bug, the conditions (corners) in which it is active, and
//! allowed differences in behaviour (habits).

use std::cell::Cell;

pub(super) use super::faults::Bug;

/// A condition to which a bug can be limited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Corner {
    // The setting that is being read.
    LayoutSetting,
    NullSetting,
    BinarySetting,
    TrimSetting,
    BatchSetting,
    // The sink's settings.
    Flat,
    Json,
    Sentinel,
    WithBefore,
    Untrimmed,
    Maxlen,
    Minid,
    // The entity.
    Override,
    Template,
    Mapping,
    SecondEntity,
    // The change.
    Insert,
    Update,
    Delete,
    Marker,
    Snapshot,
    Live,
    // Where the value is.
    Row,
    Before,
    Keys,
    Id,
    FirstKey,
    LaterKey,
    InArray,
    InMap,
    Deep,
    // Its type.
    Narrow,
    LocalDate,
    LocalTime,
    LocalDateTime,
    OffsetTime,
    OffsetDateTime,
    // The moment.
    Connecting,
    LaterChange,
    LaterBatch,
    LaterWrite,
    Reconnected,
    /// In any write after one that timed out, or that failed.
    AfterTimeout,
    AfterFailure,
    /// The write has been retried once or more, or twice or more.
    Retry,
    SecondRetry,
    Asking,
    /// Past a write's 1,024th entry.
    LongWrite,
    Closing,
    // The connection.
    AclUser,
    Tls,
    TrustStore,
    Cluster,
    /// Always holds. It only says that the simulator cannot show the bug.
    RealServer,
    // The error reply that is being handled.
    Oom,
    ReadOnly,
    NoPerm,
    WrongType,
    Loading,
}

/// A behaviour that differs from the plain sink's, and that the contract allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Habit {
    // O-1 to O-5.
    BareSentinel,
    PositionalFloats,
    ExponentFloats,
    SeventeenDigits,
    ShortestTimes,
    NineDigitTimes,
    NumericUtcOffset,
    SpacedJson,
    IndentedJson,
    AsciiJson,
    SortedMembers,
    ReversedMembers,
    EmptyKeysObject,
    // O-6 to O-12.
    TrimmedNames,
    TrimmedPrefix,
    RepeatedExpansion,
    NothingAfterPrefix,
    NothingBeforeSuffix,
    MappingReplacesKeys,
    OwnIds,
    // O-13 to O-25.
    AppendsUpToRefusal,
    AppendsWholeBatchesUpToRefusal,
    NoSnapshotSourceTime,
    ChecksOnlyUsedSettings,
    SingleRetry,
    SlowRetry,
    BareDeletes,
    UntimedDeletes,
    FailsOnTransientClusterErrors,
    KeysInListedOrder,
    /// Fails at whatever the contract calls not exercised.
    RefusesUnexercisedInput,
    // On the wire.
    Resp3,
    ClientInfo,
    NamesDefaultUser,
    SelectsZero,
    ExtraCommands,
    /// Stays subscribed to a channel, which RESP3 allows on a connection that carries other commands.
    Subscribes,
    SubscribesAndUnsubscribes,
    /// Sends the default option `KEEPREF` to a server that knows it.
    KeepsReferences,
    LowerCase,
    ExactOperator,
    SlowStart,
    BatchesInPieces,
    ConnectionPerWrite,
    UnnamedProbe,
    TopologyConnections,
    Quits,
    ClockPerWrite,
    RetriesWholeWrite,
    RetriesOnlyUnanswered,
    KeepsConnectionAfterTimeout,
    StopsAtFirstError,
}

/// The switches of one sink, and the corners that it is in at this moment.
pub(super) struct Switches {
    bug: Option<(Bug, &'static [Corner])>,
    habits: &'static [Habit],
    corners: Cell<u64>,
}

impl Switches {
    pub(super) fn new(bug: Option<(Bug, &'static [Corner])>, habits: &'static [Habit]) -> Self {
        Self { bug, habits, corners: Cell::new(1 << Corner::RealServer as u8) }
    }

    /// Whether this bug is active at this point.
    pub(super) fn has(&self, bug: Bug) -> bool {
        self.bug.is_some_and(|(own, corners)| own == bug && corners.iter().all(|corner| self.is_in(*corner)))
    }

    /// The bug that is active at this point, for a `match`.
    pub(super) fn bug(&self) -> Option<Bug> {
        self.bug.map(|(bug, _)| bug).filter(|bug| self.has(*bug))
    }

    pub(super) fn has_habit(&self, habit: Habit) -> bool {
        self.habits.contains(&habit)
    }

    /// Marks input that the default check must not send. A sink with `RefusesUnexercisedInput` fails on it.
    pub(super) fn unexercised(&self, is_reached: bool, point: &str) -> Result<(), String> {
        refuse_if(
            is_reached && self.has_habit(Habit::RefusesUnexercisedInput),
            &format!("this is not exercised: {point}"),
        )
    }

    pub(super) fn is_in(&self, corner: Corner) -> bool {
        self.corners.get() >> corner as u8 & 1 == 1
    }

    pub(super) fn set(&self, corner: Corner, is_in: bool) {
        self.corners.set(self.corners.get() & !(1 << corner as u8) | u64::from(is_in) << corner as u8);
    }

    pub(super) fn within<T>(&self, corner: Corner, work: impl FnOnce() -> T) -> T {
        let outside = self.corners.get();
        self.set(corner, true);
        let result = work();
        self.corners.set(outside);
        result
    }
}

pub(super) fn refuse_if(is_wrong: bool, why: &str) -> Result<(), String> {
    if is_wrong { Err(why.to_owned()) } else { Ok(()) }
}
