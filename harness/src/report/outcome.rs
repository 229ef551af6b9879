//! The ways in which a scenario can end.

use serde::{Deserialize, Serialize};

/// How a scenario ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// The subject did what the contract says.
    Passed,
    /// The subject broke the contract.
    Failed,
    /// The subject or the server lacks what the scenario needs, so it was not judged.
    Unsupported,
    /// The scenario failed, and is on the list of known failures.
    KnownFailure,
    /// The scenario passed, but is on the list of known failures. This fails the run.
    UnexpectedPass,
    /// The harness or the server went wrong. The list of known failures does not apply to errors.
    Error,
}

impl Outcome {
    pub(super) const WORST_FIRST: [Self; 6] =
        [Self::Failed, Self::Error, Self::UnexpectedPass, Self::KnownFailure, Self::Unsupported, Self::Passed];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unsupported => "unsupported",
            Self::KnownFailure => "known failure",
            Self::UnexpectedPass => "unexpected pass",
            Self::Error => "error",
        }
    }

    /// Whether the subject broke the contract, whether or not that was expected.
    pub(super) fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::KnownFailure)
    }

    pub(crate) fn fails_the_run(self) -> bool {
        matches!(self, Self::Failed | Self::UnexpectedPass | Self::Error)
    }
}
