//! Opening the sink.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::request::{BadPorts, OpenRequest};
use crate::contract::ScenarioContext;
use crate::contract::shared::changes::{Expectation, Plan};
use crate::model::error::Stop;
use crate::subject::{Answer, Session};

/// How long a sink may take to recover from one fault, in addition to its command timeout (O-17).
pub(crate) const RECOVERY: Duration = Duration::from_secs(10);

/// Whether a scenario's sink has connected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Connection {
    NotOpened,
    Open,
    /// Connecting failed, as the scenario allows. Its writes are left out.
    Failed,
}

impl Connection {
    pub(crate) fn after(answer: &Answer) -> Self {
        if answer.is_ok() { Self::Open } else { Self::Failed }
    }
}

/// Returns the sink's answer. `reworded` replaces some of the plan's settings.
pub(crate) async fn open(
    session: &mut Session,
    context: &ScenarioContext,
    plan: &Plan,
    reworded: &[(&str, Option<Value>)],
) -> Result<Answer, Stop> {
    let mut bad_ports = BadPorts::default();
    let mut request = OpenRequest::new(context, &plan.setup, &mut bad_ports)?;
    for (name, value) in reworded {
        request.set(name, value.clone());
    }
    let timeout = plan.setup.command_timeout();
    if plan.setup.has_platform_certificate {
        require_platform_trust(session, &request, timeout).await?;
    }
    // After a fault connecting may fail. A sink that says it has connected must be ready, and a new one must be too.
    if plan.sweeps_connecting {
        context.start_schedule();
        let answer = session.request("open", &request).await?;
        for tap in context.servers.taps() {
            tap.heal();
        }
        if answer.is_ok() {
            return Ok(answer);
        }
        session.close().await?;
    }
    let mut answer = match plan.connecting {
        Expectation::Fails => open_within_timeout(session, context, &request, timeout).await,
        Expectation::Succeeds => open_with_retries(session, &request, timeout).await,
        Expectation::Either | Expectation::EitherEvenIfStrict => session.request("open", &request).await,
    };
    if let Err(Stop::Fail(failure)) = &mut answer
        && session.has_hung()
    {
        failure.rule = Some("CONN-6");
    }
    answer
}

/// A sink that cannot connect must say so in time.
async fn open_within_timeout(
    session: &mut Session,
    context: &ScenarioContext,
    request: &OpenRequest,
    timeout: Duration,
) -> Result<Answer, Stop> {
    let limit = timeout + RECOVERY;
    let Ok(answer) = tokio::time::timeout(context.deadline(limit), session.request("open", request)).await else {
        let seconds = timeout.as_secs();
        let message = format!("connecting had not failed after {limit:?}, though commandTimeoutSeconds is {seconds}");
        return Err(Stop::broke("CONN-6", message));
    };
    answer
}

/// A refusal of the platform's authority proves something only if the sink accepts it when it has no trust store.
async fn require_platform_trust(session: &mut Session, request: &OpenRequest, timeout: Duration) -> Result<(), Stop> {
    let answer = open_with_retries(session, &request.clone().without_trust_store(), timeout).await?;
    session.close().await?;
    if answer.is_err() {
        return Err(Stop::Unsupported("the sink does not take the platform's authorities from SSL_CERT_FILE".into()));
    }
    Ok(())
}

/// A cold JVM on a busy machine can exceed a scenario's short timeout, and is then right to fail. So `open` is retried.
async fn open_with_retries(session: &mut Session, request: &OpenRequest, timeout: Duration) -> Result<Answer, Stop> {
    let mut attempts_left = 3;
    loop {
        let started = Instant::now();
        let answer = session.request("open", request).await?;
        attempts_left -= 1;
        if answer.is_ok() || started.elapsed() < timeout || attempts_left == 0 {
            return Ok(answer);
        }
        session.close().await?;
    }
}
