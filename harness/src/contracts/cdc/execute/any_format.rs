//! The steps as a suite's own contract runs them. None of `cdc`'s rules applies, so these failures name none.

use super::{Cdc, WriteResult, connect, write};
use crate::contract::ScenarioContext;
use crate::contract::shared::clock::Window;
use crate::contracts::cdc::scenario::{Action, Assertion, Expectation, Setup, Write};
use crate::model::error::Stop;
use crate::subject::Session;
use crate::system::runtime::now_ms;
use crate::tap;

impl Cdc {
    /// Does what the step says, and checks nothing else. It skips checks of stored data.
    pub(crate) async fn execute_for_any_format(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        if matches!(action, Action::Connect | Action::Send(_)) && self.is_connected.is_none() {
            self.is_connected = Some(self.open_in_any_format(session, context).await?);
        }
        match action {
            Action::Server(step) => self.change_server(context, step).await?,
            Action::Send(_) if self.is_connected == Some(true) => {
                for write in self.due(&self.plan.clone()) {
                    self.write_results.push(write_in_any_format(session, context, write).await?);
                }
            }
            Action::Assertion(Assertion::Wire(check)) => self.check_commands(&context.commands(), check)?,
            _ => {}
        }
        Ok(())
    }

    async fn open_in_any_format(&self, session: &mut Session, context: &mut ScenarioContext) -> Result<bool, Stop> {
        match (connect::open(session, context, &self.plan, &[]).await?, self.plan.connecting) {
            (Ok(_), Expectation::Fails) => Err(Stop::fail("connecting succeeded, but it should fail")),
            (Err(why), Expectation::Succeeds) => {
                Err(Stop::fail(format!("connecting failed, but it should succeed: {why}")))
            }
            (answer, _) => Ok(answer.is_ok()),
        }
    }
}

/// A write with no fault, of which only the answer is judged. The sink may send any commands.
async fn write_in_any_format(
    session: &mut Session,
    context: &mut ScenarioContext,
    write: &Write,
) -> Result<WriteResult, Stop> {
    let began = tap::tick();
    let started_ms = now_ms();
    let request = write::request(write);
    let more = write::more_time_for_size(context.timeout, &Setup::default(), write);
    let answer = session.request_with_more_time("write", request, more).await?;
    let ended = tap::tick();
    let window = Window::new(started_ms, now_ms(), context.clock_skew);
    match (&answer, write.expectation) {
        (Ok(_), Expectation::Fails) => return Err(Stop::fail("the write succeeded, but should fail")),
        (Err(why), Expectation::Fails) => {
            if let Some(missing) = super::blame::missing_word(write, why) {
                return Err(Stop::fail(missing.message));
            }
        }
        (Err(why), Expectation::Succeeds) => {
            return Err(Stop::fail(format!("the write failed, but should succeed: {why}")));
        }
        _ => {}
    }
    Ok(WriteResult { began, ended, window, succeeded: answer.is_ok(), may_repeat: false, unreached: None })
}
