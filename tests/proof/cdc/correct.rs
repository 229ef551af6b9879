//! The correct sinks. Together they cover every reading of every open point.

use super::switches::Habit::{self, *};

pub(super) const ALL: [(&str, &[Habit]); 15] = [
    ("plain", &[]),
    // Opens with HELLO 3, replays what was not answered, and keeps its connection after a timeout.
    (
        "lettuce",
        &[Resp3, ClientInfo, RetriesOnlyUnanswered, KeepsConnectionAfterTimeout, TopologyConnections, ShortestTimes],
    ),
    // The same client, under a connector that retries a write from its start.
    (
        "connector",
        &[
            Resp3,
            RetriesWholeWrite,
            KeepsConnectionAfterTimeout,
            AppendsWholeBatchesUpToRefusal,
            BareSentinel,
            NothingBeforeSuffix,
        ],
    ),
    (
        "validating",
        &[
            RefusesUnexercisedInput,
            ChecksOnlyUsedSettings,
            FailsOnTransientClusterErrors,
            BareDeletes,
            NoSnapshotSourceTime,
        ],
    ),
    (
        "pythonic",
        &[
            SpacedJson,
            AsciiJson,
            NumericUtcOffset,
            ClientInfo,
            TrimmedNames,
            TrimmedPrefix,
            RepeatedExpansion,
            AppendsUpToRefusal,
        ],
    ),
    (
        "sorting",
        &[SortedMembers, PositionalFloats, LowerCase, ExactOperator, EmptyKeysObject, ClockPerWrite, NamesDefaultUser],
    ),
    (
        "verbose",
        &[
            IndentedJson,
            ReversedMembers,
            SeventeenDigits,
            NineDigitTimes,
            NumericUtcOffset,
            ExtraCommands,
            SelectsZero,
            Quits,
        ],
    ),
    ("own-ids", &[OwnIds, MappingReplacesKeys, NothingAfterPrefix, ExponentFloats, UntimedDeletes, UnnamedProbe]),
    ("slow", &[SlowStart, BatchesInPieces, SlowRetry, NothingAfterPrefix, NothingBeforeSuffix, BareSentinel]),
    ("forgetful", &[ConnectionPerWrite, UnnamedProbe, RetriesWholeWrite, EmptyKeysObject, BareDeletes]),
    ("impatient", &[SingleRetry, StopsAtFirstError, RetriesOnlyUnanswered, AppendsUpToRefusal, NoSnapshotSourceTime]),
    ("subscriber", &[Resp3, Subscribes]),
    ("former-subscriber", &[SubscribesAndUnsubscribes]),
    ("explicit", &[KeepsReferences, KeysInListedOrder, ExactOperator]),
    (
        "mixed",
        &[
            Resp3,
            LowerCase,
            ExtraCommands,
            BatchesInPieces,
            StopsAtFirstError,
            OwnIds,
            TrimmedNames,
            AsciiJson,
            ShortestTimes,
            ExactOperator,
        ],
    ),
];
