//! The few bugs whose failure names another rule than the one that they are listed under, each with the reason.

use super::faults::Bug::{self, *};

const SYMPTOMS: &[(Bug, &str)] = &[
    // The harness holds the replies to count each batch, so it meets the short last batch before it reads the stream.
    (OldestChangesAreDroppedFromAFullQueue, "DLV-2"),
    // Its last retry goes to a write that may fail. So the first wrong result is that it cannot write after that.
    (RetriesRunOut, "DLV-7"),
    // It takes a late success for the answer to a refused entry, and so looks like a sink that ignores the error.
    (LateRepliesMatchNewCommands, "DLV-6"),
    // These report success for entries that Redis never accepted, and so look like a sink that takes a cut for success.
    (RetrySkipsTheBatch, "DLV-4"),
    (RetrySkipsOneChange, "DLV-4"),
    (RetryEndsTheWrite, "DLV-4"),
];

/// The other rule that this bug's failure may name.
pub(super) fn of(bug: Bug) -> Option<&'static str> {
    SYMPTOMS.iter().find(|(own, _)| *own == bug).map(|(_, rule)| *rule)
}
