//! A long run: many events, under faults that a seed chooses.

use std::time::Duration;

use super::BriefFault::*;
use super::Fault::{self, Begin, End, Inject};
use super::LastingFault::*;
use super::states::ServerState::*;
use crate::blackbox::{Pace, Recorder};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::Writer;

const FAULTS: usize = 20;
/// Every rule and promise binds under each of these.
const CHOICES: [Fault; 12] = [
    Begin(State(OutOfMemory)),
    Begin(State(ReadOnly)),
    Begin(State(TooFewReplicas)),
    Begin(Outage),
    Begin(SlowReplies(Duration::from_millis(100))),
    Inject(OneWriteRefused),
    Inject(CutAndRefusal),
    Inject(CutBefore),
    Inject(CutAfter),
    Inject(Reset),
    Inject(CutAtFirstCommand),
    Inject(CutAtSelect),
];

pub(crate) async fn long_run(
    recorder: &mut Recorder,
    writer: &Writer,
    context: &mut ScenarioContext,
) -> Result<(), Stop> {
    let run = writer.long_run.ok_or_else(|| Stop::Unsupported("it needs --long-run".into()))?;
    recorder.learn(context).await?;
    let mut random = fastrand::Rng::with_seed(run.seed);
    let mut choices = CHOICES.to_vec();
    if !context.servers.primary().is_real() {
        choices.retain(|choice| !choice.traits().needs_real_server);
    }
    choices.retain(|choice| !choice.traits().not_on.contains(&writer.deployment.topology));
    for part in 1..=FAULTS + 1 {
        recorder.set_pace(Pace::Fast { until: run.events });
        recorder.send((run.events * part / (FAULTS + 1)).saturating_sub(recorder.given())).await?;
        let fault = choices[random.usize(..choices.len())];
        if recorder.is_stuck() || part > FAULTS {
            break;
        }
        fault.apply(recorder, context).await?;
        if matches!(fault, Begin(_)) {
            // A program that refuses at once would use up the run's events during one fault.
            recorder.set_pace(Pace::Normal);
            recorder.pass(Duration::from_millis(random.u64(50..500))).await?;
            End.apply(recorder, context).await?;
        }
    }
    Ok(())
}
