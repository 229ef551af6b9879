//! The steps that send many events: as fast as the program takes them, into an outage, and under random faults.

use std::time::{Duration, Instant};

use super::steps::Action::{self, Begin, Inject};
use crate::blackbox::faults::BriefFault::*;
use crate::blackbox::faults::LastingFault::*;
use crate::blackbox::faults::ServerState::*;
use crate::blackbox::{Pace, Recorder, faults};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::Writer;

/// A program that writes fewer events in its best second would need minutes for thousands.
const FAST: usize = 200;
/// How long a program has to show that it is fast.
const TRIAL_TIME: Duration = Duration::from_secs(10);

const LONG_RUN_FAULTS: usize = 20;
/// Every rule and promise binds under each of these.
const LONG_RUN_CHOICES: [Action; 12] = [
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

fn is_fast(recorder: &Recorder) -> bool {
    recorder.speed().is_some_and(|speed| speed >= FAST)
}

fn warn_of_fewer_events(recorder: &Recorder, context: &mut ScenarioContext) {
    let cause = match recorder.speed() {
        Some(_) => format!("the program wrote fewer than {FAST} events a second"),
        None => "the decode command runs once for each value".into(),
    };
    context
        .warnings
        .push(format!("{cause}, so the scenarios with thousands of events sent fewer; --long-run sends any number"));
}

pub(super) async fn send_fast(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    count: usize,
) -> Result<(), Stop> {
    recorder.learn(context).await?;
    let first = recorder.given();
    let until = first + count;
    let began = Instant::now();
    if recorder.speed().is_some() {
        recorder.set_pace(Pace::Fast { until });
        recorder.send_while(|it| it.given() < until && (is_fast(it) || began.elapsed() < TRIAL_TIME)).await?;
        recorder.end_rush(first).await?;
    }
    if recorder.given() < until && !recorder.is_stuck() {
        warn_of_fewer_events(recorder, context);
    }
    Ok(())
}

/// The events are offered whether the program writes them or not. It need not take them.
pub(super) async fn offer(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    count: usize,
    time: Duration,
) -> Result<(), Stop> {
    if is_fast(recorder) {
        // They are all there some time before the end.
        let rate = (1.25 * count as f64 / time.as_secs_f64()).ceil() as usize;
        recorder.set_pace(Pace::Steady { rate, until: recorder.given() + count });
    } else {
        warn_of_fewer_events(recorder, context);
    }
    recorder.pass(time).await?;
    recorder.set_pace(Pace::Normal);
    Ok(())
}

pub(super) async fn long_run(
    recorder: &mut Recorder,
    writer: &Writer,
    context: &mut ScenarioContext,
) -> Result<(), Stop> {
    let run = writer.long_run.ok_or_else(|| Stop::Unsupported("it needs --long-run".into()))?;
    recorder.learn(context).await?;
    let mut random = fastrand::Rng::with_seed(run.seed);
    let mut choices = LONG_RUN_CHOICES.to_vec();
    if !context.servers.primary().is_real() {
        choices.retain(|choice| choice.traits().is_none_or(|traits| !traits.needs_real_server));
    }
    choices.retain(|choice| choice.traits().is_none_or(|traits| !traits.not_on.contains(&writer.deployment.topology)));
    for part in 1..=LONG_RUN_FAULTS + 1 {
        recorder.set_pace(Pace::Fast { until: run.events });
        recorder.send((run.events * part / (LONG_RUN_FAULTS + 1)).saturating_sub(recorder.given())).await?;
        match choices[random.usize(..choices.len())] {
            _ if recorder.is_stuck() || part > LONG_RUN_FAULTS => break,
            Begin(fault) => {
                faults::begin(recorder, context, fault).await?;
                // A program that refuses at once would use up the run's events during one fault.
                recorder.set_pace(Pace::Normal);
                recorder.pass(Duration::from_millis(random.u64(50..500))).await?;
                faults::end(recorder, context).await?;
            }
            Inject(fault) => faults::inject(recorder, context, fault).await?,
            _ => {}
        }
    }
    Ok(())
}
