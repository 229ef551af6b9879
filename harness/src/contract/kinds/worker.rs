//! A worker: a program that fetches events from Redis and handles them. The steps start it themselves.

use std::rc::Rc;

use super::program::require_reference_programs;
use super::{Candidate, SubjectKind};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::{Kind, Role, Subjects, Writer};

pub(crate) struct WorkerKind;

impl SubjectKind for WorkerKind {
    type Running = Rc<Writer>;

    async fn start(&self, subjects: &Subjects, _: &mut ScenarioContext) -> Result<Rc<Writer>, Stop> {
        if subjects.subject.is_reference() {
            require_reference_programs()?;
        }
        subjects.writers.of(Role::Worker).cloned().ok_or_else(|| Stop::error("the subject is not a worker"))
    }

    fn accept(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        if matches!(candidate.subject.0, Kind::Command(_) | Kind::Profile(_)) {
            return Ok(());
        }
        Err(format!("the contract {} judges a program, given as a command or a profile", candidate.contract))
    }

    fn role(&self) -> Option<Role> {
        Some(Role::Worker)
    }
}
