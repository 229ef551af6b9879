//! Anything that writes events: a driver, a profile's program, or an adapter. The steps start it themselves.

use std::rc::Rc;

use super::{Candidate, RunningSubject, SubjectKind};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::{Kind, Profile, Role, Subject, Subjects, Writer};

pub(crate) struct WriterKind {
    /// The contract whose adapters can be given events.
    pub(crate) protocol: &'static str,
}

impl SubjectKind for WriterKind {
    type Running = Rc<Writer>;

    async fn start(&self, subjects: &Subjects, _: &mut ScenarioContext) -> Result<Rc<Writer>, Stop> {
        subjects.writers.of(Role::Writer).cloned().ok_or_else(|| Stop::error("the subject is not a writer of events"))
    }

    fn accept(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        if candidate.subject.is_plain_writer() || candidate.declares(self.protocol) {
            return Ok(());
        }
        Err(candidate.lacks(self.protocol))
    }

    fn needs_hello(&self, subject: &Subject) -> Result<bool, String> {
        if let Kind::Command(words) = &subject.0 {
            Profile::check_spelling(words)?;
        }
        Ok(!subject.is_plain_writer())
    }

    fn role(&self) -> Option<Role> {
        Some(Role::Writer)
    }

    fn writer_protocol(&self) -> Option<&'static str> {
        Some(self.protocol)
    }
}

impl RunningSubject for Rc<Writer> {}
