//! The steps that send many events: as fast as the program takes them, and into an outage.

use std::time::{Duration, Instant};

use crate::blackbox::{Pace, Recorder};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;

/// A program that writes fewer events in its best second would need minutes for thousands.
const FAST: usize = 200;
/// How long a program has to show that it is fast.
const TRIAL_TIME: Duration = Duration::from_secs(10);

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
