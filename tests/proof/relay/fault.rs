//! The ways in which the plain relay can be made wrong, each with the rule that it breaks.

macro_rules! faults {
    ($($name:ident: $rule:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Fault { $($name),* }

        pub(crate) const ALL: &[(Fault, &str)] = &[$((Fault::$name, $rule)),*];
    };
}

faults! {
    SplitsChannelsAtSpaces: "FILE-1",
    PushesToTheSourceServer: "FILE-2",
    UsesTheSourcePasswordEverywhere: "FILE-3",
    UsesTheSourceTlsEverywhere: "FILE-4",
    TreatsAnUnknownModeAsReplicant: "FILE-5",
    IgnoresIncompleteLimits: "FILE-5",
    PushesToTheHead: "MOVE-1",
    TrimsPackages: "MOVE-1",
    GivesListsAnExpiry: "MOVE-1",
    TakesFromTheTail: "MOVE-2",
    CopiesOncePerWorker: "MOVE-3",
    NeverMovesTheTurn: "MOVE-4",
    MovesTheTurnOncePerPackage: "MOVE-5",
    ReturnsWhatNobodyTakes: "MOVE-6",
    KeepsTheUntilInTheHeader: "FILT-1",
    CutsAtUntilBeforeTheLimit: "FILT-1",
    AnchorsThePattern: "FILT-2",
    ReplacesEveryMatch: "FILT-3",
    ReplacesLiterally: "FILT-3",
    DropsTheRest: "FILT-4",
    ShowsClientsTheOriginal: "FILT-5",
    LeaksReplacements: "FILT-6",
    IgnoresTimelimit: "LIM-1",
    IgnoresChecklimit: "LIM-1",
    StopsOnlyAboveHardlimit: "LIM-2",
    ResumesBelowHardlimit: "LIM-3",
    ResumesAtSoftlimit: "LIM-3",
    DeletesTheNewest: "LIM-4",
    DeletesOneBlock: "LIM-4",
    ReadsTimestampsAsFloats: "ORD-1",
    IgnoresOrderingLimit: "ORD-1",
    WaitsTooBriefly: "ORD-2",
    KeepsOnePackagePerTimestamp: "ORD-2",
    HoldsPackagesWithNoTimestamp: "ORD-3",
    FiltersBeforeOrdering: "ORD-4",
    WritesAnotherPid: "PROC-1",
    CountsSinceTheStart: "PROC-2",
    GivesCountsAsRates: "PROC-2",
    ForgetsTheBufferOnSigint: "PROC-3",
    LeavesThePidFile: "PROC-3",
    RefusesWithStatusZero: "SAFE-1",
    RefusesSilently: "SAFE-1",
    DiesOfSigterm: "SAFE-2",
    NeverRetriesAPush: "SAFE-3",
    TreatsAnErrorReplyAsSuccess: "SAFE-3",
    PassesBytesThroughText: "SAFE-4",
    DropsWhatALimitSplits: "SAFE-5",
}
