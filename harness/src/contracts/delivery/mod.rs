//! The `delivery` contract: what becomes of a program's events when Redis misbehaves, whatever their format.
//!
//! The steps drive a [`Recorder`]. The first `Then` step ends the recording, and `judge` turns the history into a verdict.
//!
//! | Modules | Job |
//! |---|---|
//! | `steps`, `plan` | The vocabulary, and the mistakes that only a whole scenario shows |
//! | `volume` | The steps that send many events |
//! | `judge` | The rules and their messages, as a pure function of the history |

mod judge;
mod plan;
mod steps;
mod volume;

use std::rc::Rc;

use judge::{Terms, Verdict};
use plan::Plan;
use steps::Action;

use crate::blackbox::verdict::{Checks, blame_servers};
use crate::blackbox::{self, Recorder, Setup, faults, settle};
use crate::contract::kinds::WriterKind;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::Stop;
use crate::subject::Promise;
use crate::subject::Writer;

pub(super) struct Delivery {
    plan: Plan,
    /// None until the first step that needs the program.
    recorder: Option<Recorder>,
    /// None until the first `Then` step.
    verdict: Option<Verdict>,
    checks: Checks,
}

impl Contract for Delivery {
    const NAME: &str = "delivery";
    const SUBJECT: WriterKind = WriterKind { protocol: "cdc" };
    /// Nearly all of a scenario is waiting.
    const JOBS: usize = 32;

    type Subject = WriterKind;
    type Action = Action;
    type Plan = Plan;

    fn steps() -> Vec<Definition<Action>> {
        steps::all()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Plan, Problem> {
        Plan::new(actions, validation)
    }

    fn start(plan: &Plan) -> Self {
        Self { plan: plan.clone(), recorder: None, verdict: None, checks: Checks::default() }
    }

    async fn execute(
        &mut self,
        writer: &mut Rc<Writer>,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        let result = self.run_step(writer, context, *action).await;
        blame_servers(result, context).await
    }

    async fn finish(&mut self, _: &mut Rc<Writer>, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.checks.finish(self.recorder.as_ref(), context).await
    }
}

impl Delivery {
    async fn run_step(&mut self, writer: &Writer, context: &mut ScenarioContext, action: Action) -> Result<(), Stop> {
        if matches!(action, Action::Promised(_) | Action::GiveAgain) {
            return Ok(());
        }
        let terms = Terms { plan: self.plan.clone(), promises: writer.promises.clone() };
        let recorder = match &mut self.recorder {
            Some(recorder) => recorder,
            None => self.recorder.insert(start_recorder(writer, context, &terms).await?),
        };
        match action {
            Action::Check(check) => {
                let verdict = match &self.verdict {
                    Some(verdict) => verdict,
                    None => self.verdict.insert(reach_verdict(recorder, context, &terms).await?),
                };
                self.checks.add(verdict.finding(check))
            }
            Action::Fault(fault) => fault.apply(recorder, context).await,
            Action::StartAgain => faults::start_again(recorder, context).await,
            Action::EndInto(fault) => faults::end_outage_into(recorder, context, fault).await,
            _ if recorder.is_stuck() => Ok(()),
            Action::Idle(time) => recorder.idle(context, time).await,
            Action::SplitReplies => faults::split_replies(recorder, context).await,
            Action::Send(count) => recorder.send(count).await,
            Action::SendFast(count) => volume::send_fast(recorder, context, count).await,
            Action::Offer { count, time } => volume::offer(recorder, context, count, time).await,
            Action::Wait(time) => recorder.pass(time).await,
            Action::Signal(signal) => faults::signal(recorder, context, signal).await,
            Action::LongRun => faults::long_run(recorder, writer, context).await,
            Action::Promised(_) | Action::GiveAgain => Ok(()),
        }
    }
}

async fn reach_verdict(recorder: &mut Recorder, context: &mut ScenarioContext, terms: &Terms) -> Result<Verdict, Stop> {
    let verdict = settle::settle(recorder, context, |history| judge::judge(history, terms)).await?;
    context.measurement = Some(verdict.measurement.clone());
    context.warnings.extend_from_slice(&verdict.notes);
    Ok(verdict)
}

async fn start_recorder(writer: &Writer, context: &mut ScenarioContext, terms: &Terms) -> Result<Recorder, Stop> {
    let recovers_within = writer.recovers_within;
    let short_wait = recovers_within.min(Setup::UNPROMISED_WAIT);
    let setup = Setup {
        has_replica: terms.plan.has_failover,
        gives_again: terms.plan.gives_again,
        counts_old_primary: !terms.promises.contains(&Promise::FollowsFailover),
        recovery_limit: if terms.missing_for_recovery().is_some() { short_wait } else { recovers_within },
        loss_limit: if terms.may_lose_events() { short_wait } else { recovers_within },
    };
    let mut recorder = blackbox::start(writer, context, setup).await?;
    if terms.plan.signal.is_some() {
        faults::check_reach(&mut recorder, context).await?;
    }
    Ok(recorder)
}
