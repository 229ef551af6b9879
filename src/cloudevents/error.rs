//! Why a call failed.

use crate::connection;

/// An attribute, option or setting that cannot be used. The message starts with its name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} {problem}")]
pub struct Invalid {
    name: String,
    problem: String,
}

impl Invalid {
    pub(super) fn new(name: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { name: name.into(), problem: problem.into() }
    }

    /// The attribute, option or setting.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Why a call failed. No message holds a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The call cannot be made as asked, and nothing was sent.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// Redis could not be reached, or refused.
    #[error(transparent)]
    Redis(#[from] connection::Error),
    /// The connection failed before Redis answered for this event, which may have been published or not.
    #[error("the event was not confirmed: {0}")]
    Unconfirmed(String),
}
