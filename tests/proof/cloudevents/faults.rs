//! The ways in which the test client can be wrong, each with the rule that it breaks. Some name the scenarios that must
//! catch them.

macro_rules! faults {
    ($($rule:literal: $($fault:ident $(in $scenarios:literal)?),+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Fault { $($($fault,)+)+ }

        pub(super) const FAULTS: &[(Fault, &str, &str)] =
            &[$($((Fault::$fault, $rule, concat!("cloudevents/", $($scenarios,)? "*")),)+)+];
    };
}

faults! {
    "CES-1": StreamsByDefault;
    "CES-2": UnknownModeIsPubSub;
    "CES-3": DefaultBeatsTheCall;
    "CES-4": DeletesWhatItAcknowledges;
    "CES-5":
        TrimsSources in "names/names-that-are-nearly",
        LowersTheGroup in "names/the-name-of-a-stream",
        CutsLongConsumerNames in "names/the-name-of-a-stream",
        SplitsSourcesAtCommas in "names/the-name-of-a-channel",
        JoinsGroupAndConsumer in "names/a-group-and-a-consumer",
        LagIgnoresCase in "names/the-lag-is";
    "CEC-1": IgnoresTheDatabase,
        ReconnectsToDatabaseZero in "recovery/a-lost-connection";
    "CEC-2": IgnoresTheUsername,
        ReconnectsWithoutSigningIn in "recovery/redis-is-down";
    "CEC-3": TrustsAnyAuthority, IgnoresTheTlsFlag, TrustsOnlyTheFirstFile;
    "CEC-4": NeverChecksTheHost, HostSwitchTrustsAll;
    "CEC-5": ShowsNoCertificate, TrustingAllDropsTheCertificate;
    "CEC-6":
        IgnoresARefusedSubscribe in "sweeps/a-subscriber-of-channels",
        IgnoresARefusedSelect in "sweeps/a-reader-of-streams",
        StopsClaimingAfterARefusedClaim in "sweeps/a-member-that-claims",
        SilentAfterAFailedHandshake in "sweeps/a-second-fault-while-a-subscription",
        SilentAfterAFailedAcknowledgement in "sweeps/a-second-fault-while-a-subscription-recovers/a-group",
        SwallowsTheError in "recovery/a-lost-connection/at-most-once",
        ReportsOnceThenSilent in "recovery/a-lost-connection/at-least-once",
        DeafAfterACut in "recovery/a-lost-connection/channels",
        ForgetsPatternsAfterACut in "recovery/a-lost-connection/channels",
        SilentAfterNoGroup in "recovery/what-a-subscription-reads",
        RetriesARefusalForEver in "recovery/a-refusal-that-lasts",
        SilentAfterTenFaults in "recovery/a-long-life",
        SilentAfterAnOutage in "recovery/redis-is-down",
        StopsClaimingAfterAFailure in "recovery/a-member-keeps-claiming";
    "CEV-1": AllowsEmptyAttributes;
    "CEV-2": AllowsUpperCaseNames, AllowsALineBreakAfterAName;
    "CEV-3": RefusesALowerCaseTime, MakesUpATimeWithNoOffset;
    "CEV-4": AllowsBothKindsOfData;
    "CEV-5": ErrorsNameNothing;
    "CEV-6": ErrorReplyIsSuccess,
        FailedResendIsSuccess in "sweeps/a-second-fault-while-a-publisher";
    "CEV-7": IntegersPassThroughAFloat, BytesPassThroughText, ParsesAnyDataAsJson,
        ReadsAMebibyte in "sizes/a-large-event",
        Keeps255Fields in "sizes/many-attributes",
        DropsAttributesNamedRedis in "names/the-names-of-attributes";
    "CEP-1": NoReceiverIsFailure, CountsOneReceiver;
    "CEP-2": AnswersBeforeSubscribed, NeverUnsubscribes,
        DropsARepeatedMessage in "pubsub/equal",
        Takes128Channels in "sizes/many-channels",
        SubscribesTwiceAfterACut in "recovery/a-lost-connection",
        Allows16Subscriptions in "sizes/many-subscriptions",
        Allows50SubscriptionsInAll in "sizes/many-subscriptions";
    "CEP-3": OnlyStarIsAPattern, EverythingIsAPattern,
        PatternsStopAtALineBreak in "names/a-pattern-means",
        SharesOnePatternListener in "pubsub/leaving-a-pattern";
    "CEP-4": IgnoresStreamOptions;
    "CEP-5": DropsTheNewest;
    "CEA-1": ReportsTheEventId;
    "CEA-2": StoresBase64, DropsFalseAttributes, AnyTypeWithJsonInItIsJson;
    "CEA-3": AlwaysTrimsExactly, TrimsToZero;
    "CER-1": ReadsFromDollar, NowIsTheClock,
        ReplaysWhenTheLookupFails in "recovery/a-failed-lookup";
    "CER-2": EarliestSkipsTheLowestId;
    "CER-3": TimestampIsRoundedToSeconds;
    "CER-4": IdIsExclusive, IdGoesBackAMillisecond;
    "CER-5": OneLastIdForAllStreams,
        RestartsFromNowAfterACut in "recovery/a-lost-connection",
        RestartsFromTheStartAfterACut in "recovery/a-lost-connection",
        Takes128Streams in "sizes/many-streams",
        QueuesAThousandEntries in "sizes/many-entries",
        DrainsTheFirstStreamFirst in "reading/a-busy-stream",
        DropsARepeatedEntry in "reading/equal";
    "CER-6": AllowsAtLeastOnceAlone;
    "CER-7": IgnoresPrefetch;
    "CEG-1": CreatesNoStream, GroupStartsAtZero;
    "CEG-2": MovesAnExistingGroup, FailsOnAnExistingGroup;
    "CEG-3": RereadsForEachMember;
    "CEG-4": NeverAcknowledges, AcknowledgesAfterTheLastFetched;
    "CEG-5": AcknowledgesOnDelivery, AcknowledgesInEveryStream, HidesAFailedAcknowledgement;
    "CEG-6": ClaimsAtOnce, ClaimsOnlyOnJoining, ClaimsInOneStream, NamedConsumersNeverClaim,
        ClaimsOnlyWhenQuiet in "claims/a-member-claims-while",
        Claims200Entries in "sizes/a-long-pending-list-is-claimed";
    "CEG-7": NeverMarks, AlwaysMarks;
    "CEG-8": LeavesDeletedEntriesPending, DeliversDeletedEntries;
    "CEG-9": AlwaysRemovesItsConsumer, NeverRemovesItsConsumer, SharesOneConsumer, FailedLookupMeansNothingPending,
        LostLookupMeansNothingPending in "sweeps/a-member-that-acknowledges",
        CleansUp64Streams in "sizes/many-streams-in-a-group";
    "CEG-10": ReadsOnePageOfPending,
        SkipsItsPendingEntriesAfterAFailure in "sweeps/a-returning-consumer",
        ReturnsNothingWithClaimsOff in "claims/a-returning-consumer-gets-its-pending-entries-with",
        ReturnsAThousandEntries in "sizes/a-long-pending-list-comes-back";
    "CEG-11": KeepsANameForAllGroups;
    "CEG-12": ClaimsItsOwnBuffer;
    "CEF-1": TypesForeignFields, GivesForeignEntriesOneId,
        LowersForeignNames in "names/the-names-of-another",
        ReturnsEntriesWithTheDefaultField in "claims/returned-and-claimed";
    "CEF-2": WrapsBareData;
    "CEF-3": DiesOnAMalformedEntry,
        DiesOnDeepJson in "sizes/wide-and-deep";
    "CET-1": StartBeatsTheToken, TimestampBeatsTheToken;
    "CET-2": TokenHoldsOneStream, TokenRunsAhead;
    "CEL-1": LagOfTheFirstGroup, UnknownLagIsZero,
        RefusedLagIsZero in "lag/a-lag-that-redis-refuses";
}

/// Which client this is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Variant {
    /// It makes the reference's choices, but fetches in the background.
    Eager,
    /// It also reads every open point in another way.
    Contrary,
    /// It refuses every event that CloudEvents 1.0 forbids, by checks of its own.
    Pedantic,
    /// As the described extension does, it checks no attribute's value, does not wait for an at-most-once
    /// acknowledgement, lets subscriptions share a name, and knows certificates by their ids in a store.
    Lenient,
    /// It gets past faults without a word, and claims even while entries are waiting in it.
    Resilient,
    /// It reports a lost pub/sub connection, and subscribes again only when it is next asked for an event.
    SubscribesAtTheNextRead,
    Faulty(Fault),
}

impl Variant {
    pub(super) fn has(self, fault: Fault) -> bool {
        self == Self::Faulty(fault)
    }

    /// The other clients end a subscription at its first error.
    pub(super) fn recovers(self) -> bool {
        let Self::Faulty(fault) = self else { return self == Self::Resilient };
        !matches!(fault, Fault::ReportsOnceThenSilent | Fault::DiesOnAMalformedEntry | Fault::DiesOnDeepJson)
    }

    pub(super) fn is_contrary(self) -> bool {
        self == Self::Contrary
    }
}
