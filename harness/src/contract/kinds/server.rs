//! The server itself. The steps are its client.

use super::{Candidate, RunningSubject, SubjectKind};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::{Kind, Subjects};

pub(crate) struct ServerKind;

impl SubjectKind for ServerKind {
    type Running = ();

    async fn start(&self, _: &Subjects, _: &mut ScenarioContext) -> Result<(), Stop> {
        Ok(())
    }

    fn accept(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        if matches!(candidate.subject.0, Kind::Profile(_)) {
            return Err(candidate.is_a_profile());
        }
        Err(format!("the contract {} judges the server: give --server, and no command", candidate.contract))
    }

    fn is_server(&self) -> bool {
        true
    }
}

impl RunningSubject for () {}
