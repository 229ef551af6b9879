//! Every faulty sink: a bug, under the rule that it breaks.
//!
//! `Bug in A B | C` is two sinks: one has the bug only where both A and B hold, the other only where C does.
//! `=> "RULE"` names another rule for one of them. To see what a bug does, search for its name in `sink`.

use super::switches::Corner::{self, *};

/// One faulty sink.
pub(super) struct Fault {
    pub(super) rule: &'static str,
    pub(super) bug: Bug,
    pub(super) corners: &'static [Corner],
}

macro_rules! faults {
    ($($rule:literal: $($bug:ident $(in $($($corner:ident)+ $(=> $other:literal)?)|+)?),+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Bug {
            $($($bug,)+)+
        }

        pub(super) fn all() -> Vec<Fault> {
            let mut all = Vec::new();
            $($(add(&mut all, $rule, Bug::$bug, &[$($((&[$($corner),+], &[$($other)?])),+)?]);)+)+
            all
        }
    };
}

fn add(all: &mut Vec<Fault>, rule: &'static str, bug: Bug, places: &[(&'static [Corner], &[&'static str])]) {
    let places = if places.is_empty() { &[(&[][..], &[][..])] } else { places };
    all.extend(places.iter().map(|(corners, other)| Fault { rule: other.first().unwrap_or(&rule), bug, corners }));
}

faults! {
    "CFG-1": DefaultLayoutIsJson, DefaultNullModeIsSentinel, DefaultEncodingIsBase64, DefaultStrategyIsMaxlen,
        DefaultSentinelIsLowerCase, DefaultKeyPrefixIsNotEmpty, DefaultJsonFieldIsData, DefaultMetadataPrefixIsDoubled,
        BeforeImagesAreOnByDefault, MarkersAreOffByDefault, TrimmingIsExactByDefault, DefaultBatchIsSmaller,
        DefaultBatchIsLarger, AuthIsOffByDefault, AnyCertificateIsTrustedByDefault, EmptyUsernameIsSent,
        NullStorePathIsOpened;
    "CFG-2": NamesMatchOnlyInUpperCase in LayoutSetting | NullSetting | BinarySetting | TrimSetting,
        NamesDoNotMatchInMixedCase in LayoutSetting | NullSetting | BinarySetting | TrimSetting,
        NameIsCheckedInAnyCaseButUsedExactly in LayoutSetting | NullSetting | BinarySetting | TrimSetting;
    "CFG-3": UnknownNameTakesTheDefault in LayoutSetting | NullSetting | BinarySetting | TrimSetting,
        MessageListsNoNames in LayoutSetting | NullSetting | BinarySetting | TrimSetting,
        MessageOmitsTheLastName in TrimSetting, NamesMatchByTheirStart,
        SettingsAreNotChecked in Marker | LaterWrite | Delete => "CFG-4" | Json => "CFG-4";
    "CFG-4": OnlyEmptyJsonFieldIsRefused, EmptyJsonFieldIsAccepted, EmptySentinelIsAccepted,
        SentinelOfOneSpaceIsRefused, TrimNumberHasADefault,
        ZeroIsAccepted in TrimSetting Maxlen | TrimSetting Minid | BatchSetting,
        NegativeIsAccepted in TrimSetting Maxlen | TrimSetting Minid | BatchSetting,
        OneIsRefused in TrimSetting Maxlen | TrimSetting Minid | BatchSetting;
    "CFG-5": BadNameFailsTheConnection, BadValueFailsTheConnection, BadSettingsAreReportedAfterAppending,
        BadSettingsDropChangesSilently;
    "CFG-6": UnusedTrimNumberIsChecked in Untrimmed | Maxlen | Minid, LengthAloneTrims, AgeAloneTrims, LengthBeatsAge,
        AgeBeatsLength, SourceRetentionTrims, TechnicalFieldsAreAdded, UnusedSettingsAreRefused;

    "KEY-1": OwnKeyIsIgnored in Marker | Delete | Json | SecondEntity, TemplateBeatsOwnKey, WhiteSpaceOwnKeyIsUsed,
        EmptyOwnKeyIsUsed, OwnKeyIsTrimmed, OwnKeyIsPrefixed, OwnKeyIsExpanded, OwnKeyIsLowerCased, OwnKeySticks;
    "KEY-2": LongTemplateIsCut,
        TemplateIsIgnored in Marker | Json | SecondEntity, BlankTemplateIsUsed, ExpansionIsPrefixed,
        ExpansionLosesSpareColons, AbsentScopeIsTheTextNull, EntityPlaceholderOmitsTheScope,
        EntityPlaceholderAlwaysHasADot, ScopePlaceholderIsNotTrimmed, CollectionPlaceholderIsNotTrimmed,
        PlaceholdersMatchInAnyCase, PlaceholderIsReplacedOnce, ReplacementIsReadAsAPattern, UnknownPlaceholderIsDropped,
        DoubledBraceIsAnEscape;
    "KEY-3": EntityCacheWrapsAround, LongTableNameIsCut, TableNameLosesItsQuotes, EntitiesAreCachedByTheirFullName,
        QualifiedTableLosesItsSchema, KeyPrefixIsIgnored in Marker | Json, KeyPrefixLosesItsColon,
        WhiteSpacePrefixIsKept, WhiteSpaceScopeIsKept,
        WhiteSpaceCollectionIsKept, KeyHoldsTheFullName, KeyIsLowerCased, KeyIsSanitised, KeyIsCachedByCollection,
        KeyIsCachedForAll, BlankCollectionAlwaysFails;
    "KEY-4": BlankKeyIsUsed in Insert | Template | Marker, WhiteSpaceKeyIsUsed, BlankExpansionFallsBack;
    "KEY-5": EntityIsTheStreamKey in Override Flat | Override Json | Override Marker | Template,
        EntityTakesTheKeyPrefix, IdStartsWithTheStreamKey in Override | Template, IdTakesTheKeyPrefix;

    "ID-1": ManyKeyColumnsAreCut,
        IdOmitsTheScope in Flat | Json | Delete, IdKeepsABlankScope, IdStartsWithTheFullName,
        IdTakesOnlyTheFirstKey in Insert | Delete, IdSortsKeysByName, IdTakesTheLeadingColumns, IdEscapesSeparators,
        IdQuotesStrings, IdDropsEmptyStrings, IdIsLowerCased, IdIsLeftOut in Delete | Update | Snapshot,
        KeyColumnsAreCachedForAll, MappingSticks;
    "ID-2": ManyMappedColumnsAreCut,
        MappingIsIgnored in Update | Delete | Json | Snapshot, MappedPrefixIsIgnored, MappedSuffixIsIgnored,
        MappedSuffixNeedsAPrefix, MappedColumnsAreIgnored, MappedColumnsNeedAPrefix, MappedColumnsMustBeKeys,
        MappedSeparatorIsOneCharacter, MappedSeparatorMissesTheValues, MappingHasAnotherDefaultSeparator,
        MappedPrefixPrecedesTheCollection;
    "ID-3": MissingMappedColumnIsEmpty in Insert | Update | Delete | Json | FirstKey | LaterKey | LaterChange,
        RefusedChangeIsSkipped in Mapping | Template => "KEY-4" | Flat => "FLAT-8", MarkerNeedsTheMappedColumns,
        MappedColumnsMatchInAnyCase, ChangesAfterARefusalAreAppended;
    "ID-4": NullKeyIsTheTextNull in FirstKey | LaterKey | Mapping | Json | Delete, NullKeyIsTheSentinel,
        NullKeyIsDropped in FirstKey | LaterKey, NullKeyCountsAsMissing in Mapping;

    "OP-1": EntryIdIsTheSourceTime, EntryIdIsTheClock in Insert | Marker,
        StreamIsNotCreated in Marker | Delete | Update, NoOpUpdateIsSkipped, KeyChangeIsADeleteAndAnInsert;
    "OP-2": InsertShowsAStrayBefore in Flat | Json, InsertIsCalledCreate;
    "OP-3": BeforeIgnoresItsSwitch in Update Flat | Update Json | Delete Flat => "OP-4" | Delete Json => "OP-4",
        BeforeIsNeverShown in Update Flat | Update Json | Update Snapshot | Delete Flat => "OP-4"
            | Delete Json => "OP-4", AfterHoldsOnlyChanges in Flat => "FLAT-4" | Json, BeforeHoldsOnlyChanges,
        BeforeRepeatsAfter;
    "OP-4": BeforeHoldsOnlyKeys in Delete Flat | Delete Json, DeleteShowsAStrayAfter in Flat => "FLAT-4" | Json,
        TombstoneFollowsADelete, DeleteHasKeysAsAfter;
    "OP-5": StreamIsDeleted in Marker Live | Marker Snapshot => "OP-6", StreamIsEmptied in Marker | Delete => "OP-4",
        MarkerShowsItsTransaction in Flat | Json | Snapshot => "OP-6", MarkerShowsItsSourceTime in Flat | Json,
        MarkerHasAnId in Flat | Json, MarkerShowsAStrayRow in Flat | Json, MarkerShowsAStrayBefore in Flat | Json,
        SnapshotFlagIsAlwaysSet in Marker, MarkersCoalesce;
    "OP-6": MarkerIsSkipped in Snapshot, SnapshotMarkerIsCalledDelete, MarkerShowsTheSnapshotTransaction in Flat | Json;
    "OP-7": MarkerIgnoresItsSwitch in Live | Snapshot | Json | LaterChange, EmptyWriteNeverEnds, EmptyWriteFails,
        SkippedMarkerEndsTheWrite, MarkerSwitchDropsDeletes;
    "OP-8": SnapshotRowIsCalledRead, SnapshotRowIsAlwaysAnInsert in Update | Delete,
        SnapshotFlagIsLost in Update | Delete | Insert Json | Marker Flat => "OP-6" | Marker Json => "OP-6",
        SnapshotFlagIsThatOfTheFirstChange, SnapshotFlagFollowsItsTransaction;

    "META-1": EntityOmitsTheScope in Flat | Json | Marker, EntityKeepsABlankScope, EntityIsLowerCased,
        ClockIsInSeconds in Json | Marker, ClockIsRoundedToSeconds, ClockIsLocal,
        ClockIsTheSourceTime in Flat | Json | Marker, ClockStopsAtConnecting, ClockStopsAtTheFirstWrite;
    "META-2": TenDigitSourceTimeIsTakenAsSeconds,
        ZeroSourceTimeIsShown in Flat | Json | Snapshot, NegativeSourceTimeIsShown in Flat | Json,
        SourceTimeDefaultsToNow, SourceTimeWrapsAt32Bits, SmallSourceTimeIsTakenAsSeconds,
        SourceTimeIsDropped in Update | Json | Snapshot, SnapshotTimeBeatsOwn,
        SnapshotTimeIsAlwaysTaken in Live | Delete;
    "META-3": TransactionIsDropped in Update | Json, TransactionNeedsATime, TransactionIsTrimmed,
        TransactionIsParsed in Flat | Json, SnapshotTransactionIsIgnored in Insert | Update | Json,
        SnapshotTransactionIsAlwaysTaken in Delete Snapshot | Insert Live | Update Live | Json,
        SnapshotTransactionBeatsOwn in Insert | Update, TransactionSticks, TransactionIsThatOfTheFirstChange;
    "META-4": KeysHoldOnlyTheFirst in Flat | Json | Delete, KeysHoldTheWholeRow in Delete Json,
        KeysMatchInAnyCase;

    "FLAT-1": ColumnsAreSorted in Insert | Update, KeyColumnsComeFirst, NumericNamesComeFirst,
        SentinelsComeLast, ColumnOrderIsThatOfTheFirstRow, NullsPrecedeTheRow, RowPrecedesMetadata, BeforeFollowsTheRow,
        TransactionPrecedesSourceTime, RetryIsMarked, ColumnNamesAreLowerCased;
    "FLAT-2": AbsentFieldsAreEmpty in Marker | Insert, AbsentKeysAreAnEmptyObject in Marker | Insert,
        FalseSnapshotIsLeftOut, SnapshotIsADigit, OpIsUpperCase in Marker | Delete, ClockHasAFraction;
    "FLAT-3": MetadataPrefixIsEscaped,
        MetadataPrefixIsIgnored in Marker | Delete, NullsFieldKeepsItsUnderscore, BeforeFieldKeepsItsUnderscore,
        TransactionFieldKeepsItsUnderscore, SourceTimeFieldKeepsItsUnderscore, EmptyMetadataPrefixTakesTheDefault,
        MetadataPrefixIsTrimmed, MetadataPrefixReplacesEveryUnderscore;
    "FLAT-4": WideRowsAreCut, BlankColumnNamesAreDropped, NamesThatFoldAlikeCollide,
        DeleteShowsTheWholeRow in Live | WithBefore, DeleteShowsNoColumns in Live | WithBefore,
        AfterOmitsKeys in Insert | Update, ColumnsAreThoseOfTheFirstRow, ColumnNamesAreTrimmed, AfterIsFilledFromBefore;
    "FLAT-5": EmptyTextIsNull, WhiteSpaceIsNull, TheTextNullIsNull, TheDefaultSentinelIsNull, EmptyBytesAreNull,
        ZeroAndFalseAreNull, EmptyContainerIsNull, NullIsAnEmptyField, NullsAreNotListed in Update | Delete,
        EmptyNullListIsShown in Insert | Marker, NullListIsJoinedByCommas, NullListIsNotEscaped, NullListIsSorted,
        NullListHoldsOnlyTheFirst, NullListCoversBefore in Update | Delete, NullsStick;
    "FLAT-6": SentinelsAreListedToo, NullModeIsIgnored in Update | Delete, SentinelIsOnlyForStrings,
        CustomSentinelIsIgnored, SentinelIsTrimmed;
    "FLAT-7": SentinelLeaksIntoJson in Keys Flat | Before Flat | InArray Flat => "VAL-10" | InMap Flat => "VAL-10"
            | Row Json => "JSON-4" | Before Json => "JSON-4" | Keys Json => "JSON-4",
        NullsAreDropped in Keys Flat | Before Flat | InArray => "VAL-10" | InMap => "VAL-10" | Deep => "VAL-10"
            | Row Json => "JSON-4" | Before Json => "JSON-4" | Keys Json => "JSON-4";
    "FLAT-8": CollisionIsAppended in Insert | Update | Delete | Sentinel | LaterChange, CollisionOverwritesMetadata,
        CollisionDropsTheColumn, CollisionsUseTheDefaultPrefix, CollisionsUseBothPrefixes, CollisionsMatchInAnyCase,
        AnyPrefixedColumnCollides, NullsFieldCollidesOnlyWithNulls, BeforeFieldNeverCollides,
        TransactionFieldNeverCollides, SourceTimeFieldNeverCollides, EmptyPrefixNeverCollides;

    "JSON-1": LayoutIsIgnored in Marker | Delete, JsonFieldNameIsIgnored in Insert | Marker, PayloadIsEncodedTwice,
        PayloadHasAnOpBesideIt, IdIsNotEscapedInJson;
    "JSON-2": AbsentMembersAreLeftOut in Insert | Marker, MembersAreSorted in Insert | Marker, MembersAreInFlatOrder,
        BeforePrecedesAfter, JsonListsNulls, SnapshotIsQuoted, ClockIsQuoted, SourceTimeIsQuoted,
        NumericTransactionIsANumber, AbsentSourceTimeIsZero, AbsentTransactionIsEmpty;
    "JSON-3": AbsentAfterIsEmpty in Delete | Marker,
        AbsentBeforeIsEmpty in Insert | Update | Marker, ImagesAreQuoted;
    "JSON-4": NullIsQuoted in Json, MembersTakeACustomPrefix, JsonRefusesCollisions;

    "VAL-1": ValuesAreCachedByTheirText in Json | Cluster, MegabytesOfTextAreCut,
        TextIsTrimmed in Row Flat | Row Json | Keys | Before | InArray | InMap,
        TextPassesThroughAscii in Row Flat | Row Json | Id => "ID-1", AstralCharactersAreLost in Flat | Json,
        TextEndsAtNul in Flat | Json, LineEndsAreNormalised, AccentsAreComposed, ByteOrderMarkIsDropped, LongTextIsCut,
        HugeTextIsCut in Flat | Json,
        TextIsEmbeddedWhenJson in Row Json | Before Flat, TextIsANumberWhenItCanBe in Row Json | Keys | InArray,
        EmptyTextIsJsonNull in Json, FlatTextIsEscaped, BackslashIsNotEscaped in Row Json | Keys Flat | Before Flat,
        RareControlsAreNotEscaped, AstralEscapeIsNotAPair,
        NamesAreNotEscaped in Row Json => "JSON-1" | Keys => "META-4" | InMap => "VAL-10", LengthsCountCharacters,
        SentinelLookalikeIsEscaped;
    "VAL-2": BooleansAreDigits in Row Flat | Row Json | Keys | InArray, BooleansAreCapitalised in Row Flat,
        BooleansAreQuoted in Row Json | Before Flat | InMap, FalseIsReadAsTrue;
    "VAL-3": IntegersPassThroughADouble in Row Flat | Row Json | Id => "ID-1" | Keys Flat | Keys Json | Before Flat
            | Before Json | InArray | InMap | Deep, IntegersGetAFraction in Row Json | InArray,
        LargeIntegersAreQuoted in Row Json | Keys | InMap, LongsWrapAt32Bits, BytesAreUnsigned in Flat | Json,
        ShortsFallBackToText in Json | InArray, ScalarsAreQuoted in Keys Flat | Keys Json | Keys Delete | Before Flat |
        InArray | InMap;
    "VAL-4": FloatsHaveSixPlaces in Row Flat | Row Json | Keys | Before | InArray | InMap | Narrow,
        FloatsLoseTheirLastDigits in Flat | Json | Narrow, FloatsLoseOneDigit in Flat | Narrow,
        DoublesAreNarrowed in Json | InArray, FloatsAreQuoted in Row Json | Narrow, FloatsHaveADecimalComma in Flat,
        NegativeZeroLosesItsSign in Flat | Json | Narrow | InArray, WholeFloatsPassThroughALong in Flat | Json,
        TinyFloatsBecomeZero in Flat | Narrow;
    "VAL-5": NonFiniteIsNull in Row Flat | Row Json | Keys | Before | InArray | InMap | Narrow,
        NonFiniteIsBare in Row Json | Before Flat | InArray | Narrow Json, OnlyNanIsQuoted in Json | Narrow,
        InfinityIsWrittenInf, InfinityGetsAPlus, InfinityLosesItsSign in Narrow, NonFiniteFailsTheWrite in Json;
    "VAL-6": DecimalsKeepTrailingZeros in Row Flat | Row Json | Keys | Before | InArray | InMap | Deep
            | Before Snapshot,
        RoundDecimalsGetAnExponent in Flat | Json | InArray, TinyDecimalsGetAnExponent in Flat | Json,
        DecimalsAreNumbers in Row Json | Keys Flat | Before Flat | InArray | InMap,
        DecimalsPassThroughADouble in Flat | Json, DecimalsKeep34Digits, DecimalZeroKeepsItsSign,
        DecimalZeroKeepsItsScale, WholeDecimalsLoseTheirZeros, DecimalsKeepABarePoint, DecimalsBelowOneLoseTheirSign;
    "VAL-7": BigIntegersAreNumbers in Row Json | Keys | Before | InArray | InMap, SmallBigIntegersAreNumbers,
        BigIntegersPassThroughADouble in Row Flat | Id => "ID-1", BigIntegersSaturateAt128Bits,
        BigIntegersLoseTheirSign, LongNumbersAreCut;
    "VAL-8": BytesPassThroughText in Flat | Json,
        BytesAreAlwaysHex in Row Flat | Row Json | Keys Flat | Keys Json | Before Flat | Before Json | InArray | InMap
            | Deep, BytesAreAlwaysBase64 in Row Json | Keys | Before | InArray | InMap, Base64IsUrlSafe,
        Base64IsUnpadded, Base64HasLineBreaks in Flat | Json, Base64IsPaddedInChunks in Flat | Json,
        HexIsUpperCase, HexBytesAreUnpadded, HexLosesLeadingZeros,
        HexIsSignExtended;
    "VAL-9": LocalTimesAreShifted in LocalDate | LocalTime | LocalDateTime | Json | Keys | Before | InArray,
        TimesKeepOnlyMillis in Json | Keys | InMap,
        TimesKeepOnlyMicros in LocalTime | LocalDateTime | OffsetTime | OffsetDateTime,
        OffsetsBecomeUtc in OffsetTime | OffsetDateTime | Json | InArray, OffsetsAreDropped in OffsetTime,
        OffsetsLoseTheirMinutes in OffsetTime | OffsetDateTime, SmallOffsetsLoseTheirSign, OffsetsLackTheirColon,
        LocalTimesAreCalledUtc in LocalDateTime, OldDatesAreJulian, YearIsThatOfTheWeek in LocalDate | LocalDateTime,
        YearIsUnpadded in LocalDate | LocalDateTime | OffsetDateTime, DatesGetAMidnight, SpaceReplacesT,
        ClockHasTwelveHours, FractionLosesLeadingZeros in LocalTime | OffsetDateTime,
        LocalTimesPassThroughTheMachinesZone, LocalTimesPassThroughAFixedZone in Flat | Json;
    "VAL-10": ContainersAreQuoted in Row Json | Before Flat | Keys | InArray | InMap, ArraysAreNotJson in Flat,
        EmptyContainerIsJsonNull in Json | InArray, EmptyMapIsAnArray in Flat | Json, LoneElementIsUnwrapped,
        ArraysAreSorted, ArraysLoseRepeats, LongContainersAreCut, DeepValuesBecomeNull, MemberNamesAreComposed;
    "VAL-11": OtherIsUpperCased, OtherIsLowerCased, OtherIsEmbeddedWhenJson, OtherIsNull in Row Json | Keys | InArray;

    "TRIM-1": NoTrimmingIsAHugeLength in Insert | Marker, NoTrimmingIsTheLowestId;
    "TRIM-2": TrimClauseIsMissing in Maxlen Marker | Maxlen Marker Snapshot | Maxlen Update | Maxlen Delete
            | Maxlen Json | Maxlen Insert Snapshot | Maxlen LaterBatch | Maxlen LaterWrite | Maxlen SecondEntity
            | Maxlen Reconnected | Maxlen SecondRetry | Maxlen Cluster | Minid Marker => "TRIM-3" | Minid Delete =>
        "TRIM-3"
            | Minid Json => "TRIM-3" | Minid LaterBatch => "TRIM-3" | Minid Reconnected => "TRIM-3",
        OnlyTheLastOfABatchTrims in Maxlen | Minid => "TRIM-3", LengthIsOffByOne, LengthPassesThroughAFloat,
        TrimmingIsAnXtrim;
    "TRIM-3": ThresholdStopsAtConnecting, ThresholdStopsAtTheFirstWrite, ThresholdFollowsTheSourceTime,
        RetentionIsTakenAsMillis, RetentionOverflows32Bits, ThresholdIsInSeconds, ThresholdIsRoundedToSeconds,
        ThresholdLacksItsSequence, ThresholdIsInTheFuture, NegativeThresholdDropsTheClause;
    "TRIM-4": ThresholdGoesNegative, ThresholdWrapsAround, ThresholdLosesItsSign;
    "TRIM-5": TrimmingIsAlwaysApproximate in Maxlen | Minid | Marker, TrimmingIsAlwaysExact in Maxlen | Minid | Marker,
        OperatorIsJoinedToTheNumber, AbsentOperatorIsEmpty;
    "TRIM-6": XtrimFollowsToo in Maxlen | Minid, StreamGetsAnExpiry in Untrimmed | Minid,
        GroupIsCreated, CheckpointIsKept in LaterWrite | Closing, StreamIsIndexed, WriteIsPublished, ScriptIsRun,
        ProbeWritesAKey, ProbeWritesAndDeletes, BatchIsATransaction in Insert | Cluster, FailedBatchIsDeadLettered;

    "DLV-1": DeletesGoFirst, DeletesGoLast, InsertsGoFirst, MarkersGoFirst, SnapshotRowsGoFirst, ChangesAreSortedByTime,
        ChangesAreSortedByKey, OnlyTheLastChangeOfARowIsKept, RepeatsInAWriteAreDropped,
        RepeatsOfEarlierWritesAreDropped, KnownTransactionsAreDropped, BufferIsNotCleared, PartialLastBatchIsDropped,
        BatchesOverlap, BatchesLeaveAGap, OldestChangesAreDroppedFromAFullQueue, LateBatchesAreDropped,
        MemoryEstimateOnlyGrows in RealServer, MarkerDropsEarlierChanges;
    "DLV-2": EachReplyIsAwaited in Flat | Json | LaterBatch | Maxlen | Tls | Cluster, WriteIsOneBatch,
        BatchIsOneTooLarge, BatchIsOneTooSmall, BatchIsCappedAtTheDefault, PartialLastBatchJoinsThePrevious,
        NextBatchLeavesEarly, BatchesChangeConnection, BatchIsCappedAtTenThousand, BatchEndsAtEightMegabytes,
        BatchIsHalved in AfterTimeout | AfterFailure | Cluster Reconnected, LargeBatchIsHalved in AfterTimeout;
    "DLV-3": EntityBatchSizeIsIgnored, EntityBatchSizeOfOneIsIgnored, SmallerBatchSizeWins, LargerBatchSizeWins,
        ZeroEntityBatchSizeIsUsed, NegativeEntityBatchSizeIsUsed, UnsetEntityBatchSizeIsTheDefault,
        EntityBatchSizeSticks;
    "DLV-4": RepliesAreNotAwaited in Insert | Marker, LastBatchIsNotAwaited in LaterBatch, LastReplyIsNotAwaited,
        CutCountsAsSuccess in Insert | Retry | Cluster Asking, TimeoutCountsAsSuccess in Insert | Retry,
        GivingUpCountsAsSuccess;
    "DLV-5": CutIsNotRetried in Insert | Marker | LaterBatch | LaterWrite | Reconnected | Tls | Cluster,
        TimeoutIsNotRetried in Insert | LaterBatch, RetrySkipsTheBatch in Insert | LaterWrite | Cluster | LongWrite,
        RetrySkipsOneChange in Insert | Cluster | Retry | Cluster Flat,
        RetryIsReversed in Insert | Cluster, RetryGoesLast in Insert | Cluster,
        RetryRepeatsThePreviousWrite, RetryEndsTheWrite, SuccessfulRetryStillFails,
        RetriesRunOut, SilentConnectionIsKept, AskingIsSentOncePerBatch in Cluster, MovedFailsTheWrite in Cluster |
        Cluster LaterWrite, AskFailsTheWrite in Cluster;
    "DLV-6": ErrorIsIgnored in Oom | ReadOnly | NoPerm | WrongType | Loading | LaterBatch | Marker | Reconnected
            | Retry | LongWrite | Cluster, ErrorIsRetried in Oom | ReadOnly | NoPerm | WrongType | Loading | Cluster,
        BatchesGoOnAfterAnError, FailedBatchIsRolledBack, WrongKeyIsDeleted, OnlyTheFirstReplyIsChecked,
        OnlyTheLastReplyIsChecked, OnlyTheEndsAreChecked;
    "DLV-7": RepliesAfterAnErrorStayUnread, FailureIsPermanent, FailedWriteStaysBuffered, LateRepliesMatchNewCommands;

    "CONN-1": PingIsNotSent in Connecting | Cluster, PingErrorIsIgnored, AnyPingReplyIsAccepted in Connecting | Cluster,
        ConnectingIsDeferred, HostDefaultsToLoopback;
    "CONN-2": UsernameIsIgnored in Connecting | Reconnected => "CONN-4" | Cluster, WhiteSpaceUsernameIsSent,
        RefusedSignInIsIgnored in AclUser | LaterWrite => "CONN-4", UsernameIsUrlDecoded,
        PasswordIsTrimmed, PasswordPassesThroughAUrl, PasswordIsSentInline,
        NamePrecedesSigningIn in AclUser | Reconnected => "CONN-5";
    "CONN-3": DisableAuthIsIgnored in Connecting | AclUser | Reconnected | Cluster;
    "CONN-4": DatabaseIsForgotten in Connecting | Reconnected | Tls | SecondRetry,
        CredentialsAreForgotten in Reconnected | Tls => "CONN-2" | SecondRetry,
        EmptyDatabaseFails, WhiteSpaceDatabaseFails,
        NonNumericDatabaseIsZero, NegativeDatabaseIsZero, DatabaseIsItsLeadingDigits, DatabaseIsOneDigit,
        RefusedDatabaseIsIgnored in Connecting | Retry;
    "CONN-5": ConnectionIsNotNamed in Connecting | Reconnected | Tls | Cluster | Tls SecondRetry | Cluster SecondRetry,
        DefaultNameIsAnother, LongClientNameIsCut,
        ClientNameIsIgnored in Connecting | Reconnected, BlankNameTakesTheDefault, NameGetsANumber, OnlyTheProbeIsNamed;
    "CONN-6": NoTimeout in Connecting | Insert, HandshakeHasNoTimeout in Tls, TimeoutIsTakenAsMillis,
        DefaultTimeoutIsOneSecond, DefaultTimeoutIsFiveSeconds, OneDeadlineForAllBatches, TimeoutIsHalved in
        AfterTimeout;
    "CONN-7": CertificateIsNotVerified in Connecting | TrustStore | Reconnected | Cluster | Cluster Insert,
        TrustFlagIsIgnored in Connecting | TrustStore | Reconnected | Cluster Flat,
        HostIsNotVerified in Connecting | Reconnected | Cluster,
        PlatformIsTrustedToo, ExpiredCertificateIsAccepted, OnlyTheLastAuthorityIsKept,
        TrustStoreIsIgnored in Connecting | Reconnected,
        StorePasswordIsIgnored, TlsIsIgnored in Connecting | Reconnected | Cluster,
        RefusedCertificateIsAcceptedNextTime, TlsFallsBackToPlain, TrustFlagTurnsTlsOn, TrustStoreTurnsTlsOn;
    "CONN-8": EmptySeedListSelectsCluster, OnlyTheMainSeedIsTried in Cluster, MainHostIsNoSeed in Cluster,
        OnlyTwoSeedsAreTried in Cluster, SeedNeedsAPort in Cluster, EverySeedMustBeLive in Cluster,
        DatabaseIsSelectedInACluster in Cluster, AskIsRemembered in Cluster, SilentSeedIsFatal in Cluster;
    "CONN-9": RefusedNameIsFatal in Connecting | Reconnected, RefusedClientInfoIsFatal, DatabaseZeroMustBeSelected,
        ProbeNeedsMorePrivileges;
    "CONN-10": ClosingFails;
}
