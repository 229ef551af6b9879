//! One write: set its faults, send the request to the sink, and wait for the answer.

use std::time::{Duration, Instant};

use serde::Serialize;
use sinkcheck_reference::cdc::Entity;

use super::faults::{self, Controller, WriteEnded};
use super::pacing::Limits;
use crate::contract::ScenarioContext;
use crate::contract::shared::changes::{InputChange, Setup, Write, WriteResult};
use crate::contract::shared::clock::Window;
use crate::model::error::Stop;
use crate::subject::{Answer, Session};
use crate::system::runtime::now_ms;
use crate::tap;

/// A time within which a contract requires the answer.
pub(crate) struct Deadline {
    pub(crate) limit: Duration,
    /// The failure of a sink that answers later.
    pub(crate) missed: Stop,
}

pub(crate) struct AnsweredWrite {
    pub(crate) answer: Answer,
    /// It allows no repeats. A contract with rules for retries decides that.
    pub(crate) result: WriteResult,
    /// The position of the server whose tap has the write's faults.
    pub(crate) owner: usize,
    pub(crate) elapsed: Duration,
}

pub(crate) async fn send(
    session: &mut Session,
    context: &mut ScenarioContext,
    setup: &Setup,
    write: &Write,
    deadline: Option<Deadline>,
) -> Result<AnsweredWrite, Stop> {
    let owner = context.servers.owner_of(write.stream.as_bytes()).await?;
    faults::set(context, owner, write).await?;
    let began = tap::tick();
    let started = Instant::now();
    let started_ms = now_ms();

    let limits = Limits { answer: context.timeout, command_timeout: context.deadline(setup.command_timeout()) };
    let more_time = time_for_faults(setup, write) + time_for_size(context.timeout, setup, write);
    let write_ended = WriteEnded::default();
    let mut ended = began;
    let asking = async {
        let answer = within(deadline, request_write(session, &write.entity, &write.changes, more_time)).await;
        write_ended.announce();
        ended = tap::tick();
        answer
    };
    let controller = Controller::new(&mut context.servers, owner, began, &write_ended);
    let (answer, controlled) = tokio::join!(asking, controller.run(write, limits));
    controlled?;
    let answer = answer?;

    let window = Window::new(started_ms, now_ms(), context.clock_skew);
    let result = WriteResult { began, ended, window, succeeded: answer.is_ok(), may_repeat: false };
    Ok(AnsweredWrite { answer, result, owner, elapsed: started.elapsed() })
}

/// The request alone. The sink has `more_time` in addition to the run's timeout.
pub(crate) async fn request_write(
    session: &mut Session,
    entity: &Entity,
    changes: &[InputChange],
    more_time: Duration,
) -> Result<Answer, Stop> {
    #[derive(Serialize)]
    struct Members<'a> {
        entity: &'a Entity,
        changes: &'a [InputChange],
    }
    session.request_with_more_time("write", Members { entity, changes }, more_time).await
}

async fn within(
    deadline: Option<Deadline>,
    request: impl Future<Output = Result<Answer, Stop>>,
) -> Result<Answer, Stop> {
    let Some(deadline) = deadline else { return request.await };
    match tokio::time::timeout(deadline.limit, request).await {
        Ok(answer) => answer,
        Err(_) => Err(deadline.missed),
    }
}

fn time_for_faults(setup: &Setup, write: &Write) -> Duration {
    write.faults.iter().map(|fault| fault.duration(setup, write.batch_count(setup))).sum()
}

/// No rule is about speed, so a large write gets up to ten times the timeout.
fn time_for_size(timeout: Duration, setup: &Setup, write: &Write) -> Duration {
    let bytes: usize = write.changes.iter().map(InputChange::size).sum();
    timeout * (bytes / 100_000 + write.batch_count(setup) / 100).min(9) as u32
}
