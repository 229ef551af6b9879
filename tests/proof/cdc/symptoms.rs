//! What a bug's failure must say, when it does not name the rule that the bug is listed under.
//!
//! The harness names no rule when a write or a connection simply has the wrong outcome. It names another rule when the
//! bug shows up there: a wrong default for `binaryEncoding` (CFG-1) gives wrong bytes (VAL-8).

use super::faults::Bug::{self, *};

/// A rule that the failure names, or a part of its message; and the bugs that cause it.
#[rustfmt::skip]
const SYMPTOMS: &[(&str, &[Bug])] = &[
    // The sink accepts what it must refuse.
    ("the write succeeded, but should fail", &[
        UnknownNameTakesTheDefault, NamesMatchByTheirStart, SettingsAreNotChecked, OnlyEmptyJsonFieldIsRefused,
        EmptyJsonFieldIsAccepted, EmptySentinelIsAccepted, TrimNumberHasADefault, ZeroIsAccepted, NegativeIsAccepted,
        BadSettingsDropChangesSilently, BlankKeyIsUsed, WhiteSpaceKeyIsUsed, BlankExpansionFallsBack,
        RefusedChangeIsSkipped, MissingMappedColumnIsEmpty, MappedColumnsMatchInAnyCase, CollisionIsAppended,
        CollisionOverwritesMetadata, CollisionDropsTheColumn, CollisionsUseTheDefaultPrefix,
        NullsFieldCollidesOnlyWithNulls, BeforeFieldNeverCollides, TransactionFieldNeverCollides,
        SourceTimeFieldNeverCollides, EmptyPrefixNeverCollides, RefusedDatabaseIsIgnored, LateRepliesMatchNewCommands,
    ]),
    ("connecting succeeded, but it should fail", &[
        AnyCertificateIsTrustedByDefault, AnyPingReplyIsAccepted, PingErrorIsIgnored, HostDefaultsToLoopback,
        RefusedSignInIsIgnored, NegativeDatabaseIsZero, NonNumericDatabaseIsZero, DatabaseIsItsLeadingDigits,
        CertificateIsNotVerified, RefusedCertificateIsAcceptedNextTime, TlsFallsBackToPlain, PlatformIsTrustedToo,
        ExpiredCertificateIsAccepted,
    ]),
    ("though an XADD was answered with", &[
        RepliesAreNotAwaited, LastReplyIsNotAwaited, OnlyTheFirstReplyIsChecked, OnlyTheLastReplyIsChecked,
        OnlyTheEndsAreChecked, LateRepliesMatchNewCommands,
    ]),

    // The sink fails where it must succeed, and the message quotes the sink's own error.
    ("must be one of", &[NamesMatchOnlyInUpperCase, NamesDoNotMatchInMixedCase]),
    ("nullSentinel is empty", &[SentinelOfOneSpaceIsRefused]),
    ("a number is not above zero", &[OneIsRefused]),
    ("a negative number", &[UnusedTrimNumberIsChecked]),
    ("an unknown setting", &[UnusedSettingsAreRefused]),
    ("a bad setting", &[BadNameFailsTheConnection, BadValueFailsTheConnection]),
    ("no stream key", &[WhiteSpaceOwnKeyIsUsed, EmptyOwnKeyIsUsed, BlankTemplateIsUsed, BlankCollectionAlwaysFails]),
    ("the change lacks", &[MarkerNeedsTheMappedColumns, NullKeyCountsAsMissing]),
    ("an empty pipeline", &[EmptyWriteFails]),
    ("is named like metadata", &[CollisionsUseBothPrefixes, CollisionsMatchInAnyCase, AnyPrefixedColumnCollides]),
    ("a reserved name", &[JsonRefusesCollisions]),
    ("not a JSON number", &[NonFiniteFailsTheWrite]),
    ("The ID specified in XADD", &[EntryIdIsTheSourceTime]),
    ("Protocol error", &[LengthsCountCharacters]),
    ("value is not an integer", &[LengthPassesThroughAFloat, OperatorIsJoinedToTheNumber, AbsentOperatorIsEmpty]),
    ("Invalid stream ID", &[ThresholdGoesNegative]),
    ("the sink has failed", &[FailureIsPermanent]),
    ("should succeed: WRONGTYPE", &[RepliesAfterAnErrorStayUnread, FailedWriteStaysBuffered]),
    ("no PONG", &[AuthIsOffByDefault]),
    ("the sign-in was refused", &[
        EmptyUsernameIsSent, UsernameIsIgnored, WhiteSpaceUsernameIsSent, PasswordIsTrimmed, PasswordPassesThroughAUrl,
        PasswordIsSentInline, DisableAuthIsIgnored, UsernameIsUrlDecoded,
    ]),
    ("the name was refused", &[NamePrecedesSigningIn, RefusedNameIsFatal]),
    ("is not a database", &[EmptyDatabaseFails, WhiteSpaceDatabaseFails]),
    ("the database was refused", &[CredentialsAreForgotten, DatabaseZeroMustBeSelected, DatabaseIsSelectedInACluster]),
    ("SETINFO was refused", &[RefusedClientInfoIsFatal]),
    ("DBSIZE gave NOPERM", &[ProbeNeedsMorePrivileges]),
    ("should succeed: timed out", &[TimeoutIsTakenAsMillis, SilentSeedIsFatal]),
    ("Redis is short of memory", &[MemoryEstimateOnlyGrows]),
    ("no retries are left", &[RetriesRunOut]),
    ("no such file", &[NullStorePathIsOpened]),
    ("cannot open the PKCS#12 trust store", &[StorePasswordIsIgnored]),
    ("invalid peer certificate", &[TrustFlagIsIgnored, TrustStoreIsIgnored, OnlyTheLastAuthorityIsKept]),
    ("TLS failed", &[TrustFlagTurnsTlsOn, TrustStoreTurnsTlsOn]),
    ("unexpected reply from Redis", &[TlsIsIgnored]),
    ("CLUSTER gave ERR", &[EmptySeedListSelectsCluster]),
    ("the connection is closed", &[OnlyTheMainSeedIsTried, MainHostIsNoSeed, OnlyTwoSeedsAreTried, EverySeedMustBeLive]),
    ("a seed has no port", &[SeedNeedsAPort]),
    ("redirected", &[MovedFailsTheWrite, AskFailsTheWrite]),

    // The sink's answer is incomplete, or never comes.
    ("does not name", &[MessageListsNoNames, MessageOmitsTheLastName]),
    ("the adapter timed out", &[EmptyWriteNeverEnds, NoTimeout, HandshakeHasNoTimeout]),

    // The wrong streams or entries are stored.
    ("holds the rows 1, 2, 1, 2", &[DefaultTimeoutIsFiveSeconds]),
    ("6900 XADDs, but the sink waited for a reply after 6284", &[OldestChangesAreDroppedFromAFullQueue]),
    ("of the stream \"a:b.c\" should not be there", &[EntitiesAreCachedByTheirFullName]),
    ("the stream \"t1\" is missing", &[EntityCacheWrapsAround]),
    ("key is \"t::1::v2", &[ManyKeyColumnsAreCut]),
    ("is missing the member \"\"", &[BlankColumnNamesAreDropped]),
    ("is 1, but should be 1.0", &[ValuesAreCachedByTheirText]),
    ("wrote to the key \"cdc:", &[DefaultKeyPrefixIsNotEmpty]),
    ("the unexpected stream", &[OwnKeyIsIgnored, TemplateIsIgnored, KeyPrefixIsIgnored]),
    ("is missing the stream", &[OwnKeyIsIgnored, OwnKeySticks, KeyIsCachedByCollection, KeyIsCachedForAll]),
    ("should not be there; it has", &[BadSettingsAreReportedAfterAppending, MarkerIgnoresItsSwitch]),
    ("\"sink:streams\"", &[StreamIsIndexed]),
    ("\"dead-letters\"", &[FailedBatchIsDeadLettered]),
    ("has 0 entries", &[StreamIsNotCreated, NoOpUpdateIsSkipped]),
    ("has 2 entries, not 1", &[KeyChangeIsADeleteAndAnInsert]),
    ("entries, not 2", &[DefaultTimeoutIsOneSecond]),
    ("has no entry", &[MarkerIsSkipped]),
    ("holds no row", &[StreamIsNotCreated, FailedBatchIsRolledBack]),
    ("holds the rows truncate", &[MarkersCoalesce, StreamIsDeleted, StreamIsEmptied, MarkerDropsEarlierChanges]),
    ("but should hold truncate", &[StreamIsNotCreated]),
    ("but should hold 1, truncate", &[MarkersAreOffByDefault, SnapshotMarkerIsCalledDelete]),
    ("holds the rows 1, 3, 4, 5", &[BatchesGoOnAfterAnError]),
    ("the field _key is t::4", &[ChangesAfterARefusalAreAppended]),

    // An entry has the wrong fields or members.
    ("fields in the wrong order", &[
        ColumnsAreSorted, KeyColumnsComeFirst, NumericNamesComeFirst, ColumnOrderIsThatOfTheFirstRow,
        NullsPrecedeTheRow, RowPrecedesMetadata, TransactionPrecedesSourceTime, BeforeFollowsTheRow,
    ]),
    ("is missing the field", &[
        DefaultJsonFieldIsData, ColumnNamesAreLowerCased, FalseSnapshotIsLeftOut, NullsFieldKeepsItsUnderscore,
        BeforeFieldKeepsItsUnderscore, TransactionFieldKeepsItsUnderscore, SourceTimeFieldKeepsItsUnderscore,
        EmptyMetadataPrefixTakesTheDefault, MetadataPrefixIsTrimmed, MetadataPrefixReplacesEveryUnderscore,
        DeleteShowsNoColumns, AfterOmitsKeys, LayoutIsIgnored, JsonFieldNameIsIgnored,
    ]),
    ("the unexpected field", &[DeleteShowsTheWholeRow, EmptyNullListIsShown, PayloadHasAnOpBesideIt]),
    ("op is missing", &[DefaultLayoutIsJson, DefaultMetadataPrefixIsDoubled, MembersTakeACustomPrefix]),
    ("\" padded \" is missing", &[ColumnNamesAreTrimmed]),
    ("is missing; it should be __NULL__", &[TheDefaultSentinelIsNull]),
    ("the field v is missing", &[NonFiniteIsNull]),
    ("_before should not be there", &[BeforeImagesAreOnByDefault, MarkerShowsAStrayBefore]),
    ("_transaction should not be there", &[MarkerShowsItsTransaction, MarkerShowsTheSnapshotTransaction]),
    ("_loaded_at should not be there", &[TechnicalFieldsAreAdded]),
    ("_retry should not be there", &[RetryIsMarked]),
    ("should not be there; it holds \"\"", &[AbsentFieldsAreEmpty]),
    ("should not be there; it holds {}", &[AbsentKeysAreAnEmptyObject]),
    ("FLAT-4", &[AfterHoldsOnlyChanges, AfterIsFilledFromBefore, DeleteShowsAStrayAfter]),

    // A field or member has the wrong value.
    ("is not JSON", &[
        IdIsNotEscapedInJson, NamesAreNotEscaped, BackslashIsNotEscaped, RareControlsAreNotEscaped, NonFiniteIsBare,
        OnlyNanIsQuoted,
    ]),
    ("is {}, but should be null", &[AbsentAfterIsEmpty, AbsentBeforeIsEmpty]),
    ("the member after is", &[DeleteHasKeysAsAfter, ImagesAreQuoted]),
    ("the member before.", &[BeforeRepeatsAfter]),
    ("the member key is", &[MarkerHasAnId]),
    ("the field _op is", &[OpIsUpperCase]),
    ("snapshot is", &[SnapshotIsADigit, SnapshotIsQuoted]),
    ("is \\~", &[SentinelLookalikeIsEscaped]),
    ("but should be \"\"", &[EmptyTextIsNull]),
    ("the field list[", &[ArraysAreSorted]),
    ("v[0] is 1, but should be 3", &[ArraysAreSorted]),
    ("JSON-1", &[NameIsCheckedInAnyCaseButUsedExactly]),
    ("FLAT-5", &[DefaultNullModeIsSentinel]),
    ("FLAT-6", &[DefaultSentinelIsLowerCase, NameIsCheckedInAnyCaseButUsedExactly]),
    ("ID-1", &[IdTakesTheKeyPrefix, IdStartsWithTheStreamKey, MappingSticks]),
    ("ID-2", &[NullKeyIsTheTextNull]),
    ("META-1", &[EntityIsTheStreamKey, EntityTakesTheKeyPrefix, ClockHasAFraction, ClockIsQuoted]),
    ("META-2", &[
        SnapshotTransactionIsAlwaysTaken, SnapshotTransactionBeatsOwn, SourceTimeIsQuoted, AbsentSourceTimeIsZero,
    ]),
    ("META-3", &[NumericTransactionIsANumber, AbsentTransactionIsEmpty]),
    ("VAL-2", &[ScalarsAreQuoted]),
    ("VAL-3", &[ScalarsAreQuoted]),
    ("VAL-8", &[DefaultEncodingIsBase64, NameIsCheckedInAnyCaseButUsedExactly]),

    // The commands are wrong.
    ("TRIM-1", &[DefaultStrategyIsMaxlen, LengthAloneTrims, AgeAloneTrims, SourceRetentionTrims]),
    ("TRIM-2", &[AgeBeatsLength, NameIsCheckedInAnyCaseButUsedExactly]),
    ("TRIM-3", &[LengthBeatsAge, NegativeThresholdDropsTheClause]),
    ("TRIM-5", &[TrimmingIsExactByDefault]),
    ("the sink sent XTRIM", &[StreamIsEmptied]),
    ("the sink sent MULTI", &[BatchIsATransaction]),
    ("the sink sent DEL", &[WrongKeyIsDeleted]),
    ("DLV-2", &[
        DefaultBatchIsSmaller, DefaultBatchIsLarger, EntityBatchSizeIsIgnored, EntityBatchSizeOfOneIsIgnored,
        SmallerBatchSizeWins, LargerBatchSizeWins, ZeroEntityBatchSizeIsUsed, NegativeEntityBatchSizeIsUsed,
        UnsetEntityBatchSizeIsTheDefault, EntityBatchSizeSticks,
    ]),
    ("DLV-4", &[RetrySkipsTheBatch, RetrySkipsOneChange, RetryEndsTheWrite]),
];

pub(super) fn of(bug: Bug) -> impl Iterator<Item = &'static str> {
    SYMPTOMS.iter().filter(move |(_, bugs)| bugs.contains(&bug)).map(|(symptom, _)| *symptom)
}
