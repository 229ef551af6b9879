//! The kinds of subject that a contract can judge.
//!
//! A contract names its kind, and its steps get that kind's [`SubjectKind::Running`]. The runner asks the kind which
//! subjects it accepts, and has it start one for each scenario.

mod adapter;
mod program;
mod server;
mod worker;
mod writer;

use std::ffi::OsString;

use futures_util::future::LocalBoxFuture;

pub(crate) use adapter::AdapterKind;
pub(crate) use program::{Program, ProgramKind, enable_reference_programs};
pub(crate) use server::ServerKind;
pub(crate) use worker::WorkerKind;
pub(crate) use writer::WriterKind;

use super::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::{BoxedAdapter, Role, Subject, Subjects};
use crate::tap::Tap;

/// A subject that the user asks to have judged by a contract.
pub(crate) struct Candidate<'a> {
    pub(crate) subject: &'a Subject,
    /// The contracts that its answer to `hello` declares.
    pub(crate) declared: &'a [String],
    pub(crate) contract: &'a str,
    /// The name by which an adapter declares that contract.
    pub(crate) protocol: &'a str,
}

impl Candidate<'_> {
    fn declares(&self, protocol: &str) -> bool {
        self.declared.iter().any(|name| name == protocol)
    }

    /// The message for a subject that does not declare what is wanted.
    pub(crate) fn lacks(&self, wanted: &str) -> String {
        format!("the subject declares the contracts {:?}, and not {wanted}", self.declared)
    }

    fn is_a_profile(&self) -> String {
        format!("a profile is not for the contract {}; leave --contract out", self.contract)
    }
}

pub(crate) trait SubjectKind: Send + Sync + 'static {
    /// What the steps of one scenario get.
    type Running: RunningSubject + 'static
    where
        Self: Sized;

    async fn start(&self, subjects: &Subjects, context: &mut ScenarioContext) -> Result<Self::Running, Stop>
    where
        Self: Sized;

    /// Says why this subject is not of the kind. The reference is never asked about.
    fn accept(&self, candidate: &Candidate<'_>) -> Result<(), String>;

    /// Whether this subject must answer `hello` before the run.
    fn needs_hello(&self, _subject: &Subject) -> Result<bool, String> {
        Ok(false)
    }

    /// Makes the reference's adapter, for a kind whose every subject is an adapter.
    fn reference_adapter(&self) -> Option<fn() -> BoxedAdapter> {
        None
    }

    /// Whether this executable's arguments ask it to be the contract's reference.
    fn is_reference_command(&self, _args: &[OsString]) -> bool {
        false
    }

    /// For a kind that watches a program from outside: what it takes the program for.
    fn role(&self) -> Option<Role> {
        None
    }

    /// For a kind that takes drivers and profiles: the contract whose adapters it takes too.
    fn writer_protocol(&self) -> Option<&'static str> {
        None
    }

    /// Whether the server itself is judged.
    fn is_server(&self) -> bool {
        false
    }
}

/// What the runner does with a scenario's subject after the last step.
pub(crate) trait RunningSubject {
    fn close(&mut self) -> LocalBoxFuture<'_, Result<(), Stop>> {
        Box::pin(async { Ok(()) })
    }

    /// Whether it has left a request unanswered.
    fn has_hung(&self) -> bool {
        false
    }

    /// What to add to a failure when the subject has not connected in the whole run.
    fn advice_on_connecting(&self, _tap: &Tap) -> Option<String> {
        None
    }

    /// Keeps it for a later scenario, if it can serve one.
    fn give_back(self: Box<Self>, _subjects: &Subjects) {}
}
