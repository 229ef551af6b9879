//! One run of a scenario's steps, with the contract's types erased.

use std::sync::Arc;

use futures_util::future::LocalBoxFuture;

use super::kinds::{RunningSubject, SubjectKind};
use super::{Contract, Running, ScenarioContext};
use crate::model::error::Stop;
use crate::subject::Subjects;

type StopOr<'a, T> = LocalBoxFuture<'a, Result<T, Stop>>;

/// A scenario's steps and their state, before the subject has started.
pub(crate) trait Script {
    fn start<'a>(
        self: Box<Self>,
        subjects: &'a Subjects,
        context: &'a mut ScenarioContext,
    ) -> StopOr<'a, Box<dyn Execution>>;
}

/// The same, with the subject.
pub(crate) trait Execution {
    fn step<'a>(&'a mut self, context: &'a mut ScenarioContext, position: usize) -> StopOr<'a, ()>;

    /// See [`Contract::finish`].
    fn finish<'a>(&'a mut self, context: &'a mut ScenarioContext) -> StopOr<'a, ()>;

    fn subject(&mut self) -> &mut dyn RunningSubject;

    /// Drops the state of the steps, which ends the processes that they have started.
    fn into_subject(self: Box<Self>) -> Box<dyn RunningSubject>;
}

pub(super) fn script<C: Contract>(state: C, actions: Arc<[C::Action]>) -> Box<dyn Script> {
    Box::new(Steps { state, actions })
}

struct Steps<C: Contract> {
    state: C,
    actions: Arc<[C::Action]>,
}

impl<C: Contract> Script for Steps<C> {
    fn start<'a>(
        self: Box<Self>,
        subjects: &'a Subjects,
        context: &'a mut ScenarioContext,
    ) -> StopOr<'a, Box<dyn Execution>> {
        Box::pin(async {
            let subject = C::SUBJECT.start(subjects, context).await?;
            let execution: Box<dyn Execution> = Box::new(Started { steps: *self, subject });
            Ok(execution)
        })
    }
}

struct Started<C: Contract> {
    steps: Steps<C>,
    subject: Running<C>,
}

impl<C: Contract> Execution for Started<C> {
    fn step<'a>(&'a mut self, context: &'a mut ScenarioContext, position: usize) -> StopOr<'a, ()> {
        Box::pin(self.steps.state.execute(&mut self.subject, context, &self.steps.actions[position]))
    }

    fn finish<'a>(&'a mut self, context: &'a mut ScenarioContext) -> StopOr<'a, ()> {
        Box::pin(self.steps.state.finish(&mut self.subject, context))
    }

    fn subject(&mut self) -> &mut dyn RunningSubject {
        &mut self.subject
    }

    fn into_subject(self: Box<Self>) -> Box<dyn RunningSubject> {
        Box::new(self.subject)
    }
}
