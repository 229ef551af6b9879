//! A client behind the adapter protocol. The steps send it requests.

use futures_util::future::LocalBoxFuture;

use super::{Candidate, RunningSubject, SubjectKind};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::{BoxedAdapter, Kind, Session, Subject, Subjects};
use crate::tap::Tap;

pub(crate) struct AdapterKind {
    pub(crate) reference: fn() -> BoxedAdapter,
}

impl SubjectKind for AdapterKind {
    type Running = Session;

    async fn start(&self, subjects: &Subjects, context: &mut ScenarioContext) -> Result<Session, Stop> {
        let session = subjects.adapters.take().await.map_err(Stop::Error)?;
        context.log = session.log.clone();
        Ok(session)
    }

    fn accept(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        if matches!(candidate.subject.0, Kind::Profile(_)) {
            return Err(candidate.is_a_profile());
        }
        if !candidate.declares(candidate.protocol) {
            return Err(candidate.lacks(candidate.protocol));
        }
        Ok(())
    }

    fn needs_hello(&self, subject: &Subject) -> Result<bool, String> {
        Ok(!matches!(subject.0, Kind::Profile(_)))
    }

    fn reference_adapter(&self) -> Option<fn() -> BoxedAdapter> {
        Some(self.reference)
    }
}

impl RunningSubject for Session {
    fn close(&mut self) -> LocalBoxFuture<'_, Result<(), Stop>> {
        Box::pin(Session::close(self))
    }

    fn has_hung(&self) -> bool {
        Session::has_hung(self)
    }

    fn advice_on_connecting(&self, tap: &Tap) -> Option<String> {
        let which = if self.is_process() {
            "of the `open` request; from a container, that takes --network host or --tap-host"
        } else {
            "that it is opened with"
        };
        Some(format!(
            "The subject never connected to the tap, at {}:{}. It must use the host and port {which}.",
            tap.host(),
            tap.address().port()
        ))
    }

    fn give_back(self: Box<Self>, subjects: &Subjects) {
        subjects.adapters.give_back(*self);
    }
}
