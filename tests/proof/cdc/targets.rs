//! The faulty sinks that one particular scenario must catch, which shows what that scenario is there for.

use super::faults::Bug::{self, *};
use super::faults::Fault;
use super::switches::Corner::{self, *};

/// A bug, its corners, and a filter for the scenario.
#[rustfmt::skip]
const TARGETS: &[(Bug, &[Corner], &str)] = &[
    (ErrorIsIgnored, &[Retry], "sweeps/a-second-fault-*/cut-after-error"),
    (CutCountsAsSuccess, &[Retry], "sweeps/a-second-fault-*/cut-after-cut-before"),
    (RetrySkipsOneChange, &[Retry], "sweeps/a-second-fault-*/two-cuts-in-one-batch"),
    (DatabaseIsForgotten, &[SecondRetry], "sweeps/a-second-fault-*/cut-before-cut-before"),
    (CredentialsAreForgotten, &[SecondRetry], "sweeps/a-second-fault-*/cut-before-cut-after"),
    (TrimClauseIsMissing, &[Maxlen, SecondRetry], "sweeps/a-second-fault-*/cut-after-cut-after"),
    (RefusedDatabaseIsIgnored, &[Retry], "sweeps/a-second-fault-*/cut-before-error"),
    (RefusedSignInIsIgnored, &[LaterWrite], "sweeps/a-fault-meets-each-command-of-a-later-write"),
    (RefusedDatabaseIsIgnored, &[Connecting], "sweeps/a-fault-meets-each-command-of-connecting"),
    (TimeoutCountsAsSuccess, &[Retry], "sweeps/a-stall-meets-*"),
    (ConnectionIsNotNamed, &[Tls, SecondRetry], "sweeps/*-under-tls"),
    (ConnectionIsNotNamed, &[Cluster, SecondRetry], "sweeps/*-recovery-in-a-cluster/from-a-cut"),
    (CutCountsAsSuccess, &[Cluster, Asking], "sweeps/*-recovery-in-a-cluster/from-ask"),
    (GivingUpCountsAsSuccess, &[], "sweeps/a-fault-that-outlasts-*"),
    (SilentConnectionIsKept, &[], SILENT_FOR_GOOD),
    (DefaultTimeoutIsFiveSeconds, &[], "retries/the-default-timeout-is-longer-*"),
    (RetryIsMarked, &[], "retries/a-retry-sends-the-same-*"),
    (LateRepliesMatchNewCommands, &[], "retries/late-replies-*"),
    (FailedBatchIsDeadLettered, &[], "errors/one-error-reply-*/the-middle-one"),
    (OneDeadlineForAllBatches, &[], "retries/each-batch-has-*"),

    (OldestChangesAreDroppedFromAFullQueue, &[], "sizes/a-write-of-many-changes"),
    (BatchIsCappedAtTenThousand, &[], "sizes/a-write-of-many-changes"),
    (LateBatchesAreDropped, &[], "sizes/a-write-of-many-batches"),
    (RetrySkipsTheBatch, &[LongWrite], "sizes/a-cut-late-*"),
    (ErrorIsIgnored, &[LongWrite], "sizes/an-error-late-*"),
    (BatchEndsAtEightMegabytes, &[], "sizes/a-batch-of-many-megabytes-*"),
    (WideRowsAreCut, &[], "sizes/a-row-of-many-columns"),
    (ManyKeyColumnsAreCut, &[], "sizes/a-key-of-many-columns"),
    (ManyMappedColumnsAreCut, &[], "sizes/a-mapping-of-many-columns"),
    (EntityCacheWrapsAround, &[], "sizes/many-entities"),
    (MegabytesOfTextAreCut, &[], "sizes/a-large-value/a-text"),
    (LongContainersAreCut, &[], "sizes/a-large-value/a-map-in-json"),
    (DeepValuesBecomeNull, &[], "sizes/a-large-value/nested-110-*"),
    (LongNumbersAreCut, &[], "sizes/a-number-of-many-digits"),
    (LongTableNameIsCut, &[], "sizes/every-name-is-long/flat"),
    (TenDigitSourceTimeIsTakenAsSeconds, &[], "sizes/a-source-time-*"),
    (LongTemplateIsCut, &[], "sizes/a-template-*"),
    (LongClientNameIsCut, &[], "sizes/long-credentials-*"),

    (RetriesRunOut, &[], "long-life/entities-whose-*"),
    (ValuesAreCachedByTheirText, &[Json], "long-life/the-same-under-*/json"),
    (ValuesAreCachedByTheirText, &[Cluster], "long-life/the-same-in-a-cluster"),
    (MemoryEstimateOnlyGrows, &[RealServer], "long-life/more-is-written-*"),
    (DecimalsKeepTrailingZeros, &[Before, Snapshot], "fuzz/case-{10,12,44}"),

    (TableNameLosesItsQuotes, &[], "names/every-name-in-the-flat-layout"),
    (MemberNamesAreComposed, &[], "names/every-name-in-the-json-layout"),
    (IdIsNotEscapedInJson, &[], "names/every-name-in-the-json-layout"),
    (NamesAreNotEscaped, &[Row, Json], "names/every-name-in-the-json-layout"),
    (MetadataPrefixIsEscaped, &[], "names/every-name-with-a-sentinel-*"),
    (NamesThatFoldAlikeCollide, &[], "names/names-that-are-nearly-*"),
    (BlankColumnNamesAreDropped, &[], "names/a-column-or-a-member-*"),
    (EntitiesAreCachedByTheirFullName, &[], "names/entities-whose-names-*"),
    (QualifiedTableLosesItsSchema, &[], "names/a-name-that-already-*"),
    (UsernameIsUrlDecoded, &[], "names/the-names-of-a-connection-*"),

    (BatchIsHalved, &[AfterTimeout], "after-a-fault/*/after-a-timeout"),
    (BatchIsHalved, &[AfterFailure], "after-a-fault/*/after-an-error-reply"),
    (BatchIsHalved, &[Cluster, Reconnected], "cluster/a-redirection-and-a-cut-*"),
    (LargeBatchIsHalved, &[AfterTimeout], "after-a-fault/a-timeout-leaves-*"),
    (TimeoutIsHalved, &[AfterTimeout], "after-a-fault/*/after-a-timeout"),
    (LocalTimesPassThroughTheMachinesZone, &[], "time-zones/*/skipped-in-india"),
    (LocalTimesPassThroughAFixedZone, &[Flat], "time-zones/no-zone-*/flat"),
    (LocalTimesPassThroughAFixedZone, &[Json], "time-zones/no-zone-*/json"),
    (ThresholdIsInTheFuture, &[], "trimming/exact-minid-removes-*"),

    (HostIsNotVerified, &[Connecting], "tls/a-certificate-for-another-host-is-refused"),
    (HostIsNotVerified, &[Reconnected], "tls/the-host-is-verified-again-*"),
    (HostIsNotVerified, &[Cluster], "cluster/a-certificate-for-another-host-*"),
    (PlatformIsTrustedToo, &[], "tls/a-trust-store-replaces-*"),
    (ExpiredCertificateIsAccepted, &[], "tls/a-certificate-is-refused-outside-*"),
    (OnlyTheLastAuthorityIsKept, &[], "tls/every-authority-*"),
    (AskingIsSentOncePerBatch, &[Cluster], "cluster/a-slot-stays-in-migration-*"),
    (BatchIsATransaction, &[Cluster], "cluster/entities-on-different-nodes-*"),
    (AskIsRemembered, &[Cluster], "cluster/while-a-slot-moves-*"),
    (RetrySkipsOneChange, &[Cluster, Flat], "cluster/a-write-that-is-redirected-*"),
    (SilentSeedIsFatal, &[Cluster], "cluster/a-seed-that-never-answers-*"),
    (AnyPingReplyIsAccepted, &[Cluster], "cluster/connecting-to-a-cluster-fails-*"),
    (DisableAuthIsIgnored, &[Cluster], "cluster/with-disableauth-*"),
    (CertificateIsNotVerified, &[Cluster, Insert], "cluster/the-certificate-of-a-node-*"),
    (TrustFlagIsIgnored, &[Cluster, Flat], "cluster/a-node-that-is-no-seed-*"),
];

/// The one target that needs `--strict`.
pub(super) const SILENT_FOR_GOOD: &str = "sweeps/a-connection-that-is-silent-*";

/// The filter of each target.
pub(super) fn filters() -> impl Iterator<Item = &'static str> {
    TARGETS.iter().map(|(.., filter)| *filter)
}

pub(super) fn of(fault: &Fault) -> Option<&'static str> {
    let found = TARGETS.iter().find(|(bug, corners, _)| *bug == fault.bug && *corners == fault.corners);
    found.map(|(.., filter)| *filter)
}

#[test]
fn every_target_is_a_faulty_sink() {
    assert_eq!(super::faults::all().iter().filter_map(of).count(), TARGETS.len());
}
