//! Why there is no verdict, and why a scenario stops.

use std::any::Any;
use std::fmt;

use sinkcheck_reference::connection;

use crate::model::diff::Diff;

/// Why a subject could not be judged. The command line exits with 2.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options contradict each other, or select nothing.
    #[error("{0}")]
    Usage(String),
    /// A feature file, golden page or known-failures list is wrong. Each line starts with `file:line`.
    #[error("{}", .0.join("\n"))]
    Suite(Vec<String>),
    /// No server could be started or reached.
    #[error("{0}")]
    Server(String),
    /// The subject does not start, or does not answer `hello`.
    #[error("{0}")]
    Subject(String),
    /// A report could not be written.
    #[error("cannot write the report {}", path.display())]
    #[non_exhaustive]
    Report {
        /// The file.
        path: std::path::PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A signal ended the run.
    #[error("interrupted")]
    Interrupted,
}

/// Why a scenario stops early.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The subject is wrong.
    Fail(Box<Failure>),
    /// The harness or the server went wrong, not the subject.
    Error(String),
    /// The scenario expects what no rule requires. It is an error, but a list of known failures may excuse it.
    Mistake(String),
    /// An error that would affect every later scenario too, so the run ends here.
    Abort(String),
    /// The subject or the server cannot offer what the scenario needs.
    Unsupported(String),
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) message: String,
    /// The rule that was broken, if the failing check knows it.
    pub(crate) rule: Option<&'static str>,
    pub(crate) diff: Option<Diff>,
}

impl Stop {
    pub(crate) fn fail(message: impl Into<String>) -> Self {
        Self::Fail(Box::new(Failure { message: message.into(), rule: None, diff: None }))
    }

    pub(crate) fn broke(rule: &'static str, message: impl Into<String>) -> Self {
        Self::Fail(Box::new(Failure { message: message.into(), rule: Some(rule), diff: None }))
    }

    pub(crate) fn error(cause: impl fmt::Display) -> Self {
        Self::Error(cause.to_string())
    }

    pub(crate) fn with_diff(mut self, expected: impl Into<String>, actual: impl Into<String>) -> Self {
        if let Self::Fail(failure) = &mut self {
            failure.diff = Some(Diff { expected: expected.into(), actual: actual.into() });
        }
        self
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fail(failure) => f.write_str(&failure.message),
            Self::Error(message) | Self::Mistake(message) | Self::Abort(message) | Self::Unsupported(message) => {
                f.write_str(message)
            }
        }
    }
}

/// An error on one of the harness's own connections is not the subject's fault.
impl From<connection::Error> for Stop {
    fn from(error: connection::Error) -> Self {
        Self::Error(format!("the harness's own command failed: {error}"))
    }
}

/// Fails the scenario, with a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::model::error::Stop::fail(format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub(crate) fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    text.unwrap_or("no message")
}
