//! The `processing` contract: whether a worker handles every event when Redis or the worker misbehaves.
//!
//! The steps drive a [`Recorder`]. The first `Then` step ends the recording, and `judge` turns the history into a verdict.
//!
//! | Modules | Job |
//! |---|---|
//! | `steps`, `plan` | The vocabulary, and the mistakes that only a whole scenario shows |
//! | `judge` | The rules and their messages, as a pure function of the history |

mod judge;
mod plan;
mod steps;

use std::rc::Rc;

use judge::{Terms, Verdict};
use plan::Plan;
use steps::{Action, RuleCheck};

use crate::blackbox::faults::{self, Fault};
use crate::blackbox::verdict::{Checks, blame_servers};
use crate::blackbox::worker::settle::settle;
use crate::blackbox::worker::{self, Patience, bad_events, forgetting, lost_messages, moments, sharing, stopping};
use crate::blackbox::{self, Recorder, Setup};
use crate::contract::kinds::WorkerKind;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::Stop;
use crate::subject::Writer;

pub(super) struct Processing {
    plan: Plan,
    /// None until the first step.
    recorder: Option<Recorder>,
    /// None until the first `Then` step.
    verdict: Option<Verdict>,
    checks: Checks,
}

impl Contract for Processing {
    const NAME: &str = "processing";
    const SUBJECT: WorkerKind = WorkerKind;
    /// Nearly all of a scenario is waiting.
    const JOBS: usize = 32;

    type Subject = WorkerKind;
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
        worker: &mut Rc<Writer>,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        let result = self.run_step(worker, context, *action).await;
        blame_servers(result, context).await
    }

    async fn finish(&mut self, _: &mut Rc<Writer>, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.checks.finish(self.recorder.as_ref(), context).await
    }
}

impl Processing {
    async fn run_step(&mut self, worker: &Writer, context: &mut ScenarioContext, action: Action) -> Result<(), Stop> {
        let terms = Terms::new(&self.plan, worker);
        let recorder = match &mut self.recorder {
            Some(recorder) => recorder,
            None => self.recorder.insert(start_recorder(worker, context, &terms).await?),
        };
        match action {
            Action::Check(check) => {
                let verdict = match &self.verdict {
                    Some(verdict) => verdict,
                    None => self.verdict.insert(reach_verdict(recorder, context, &terms).await?),
                };
                self.checks.add(verdict.finding(check))
            }
            Action::Fault(fault) => apply_fault(recorder, context, fault).await,
            Action::StartAgain { enters_handler } => stopping::start_again(recorder, context, enters_handler).await,
            Action::AnswerHandler => {
                moments::let_handler_answer(recorder);
                Ok(())
            }
            Action::Promised(_) => Ok(()),
            _ if recorder.is_stuck() => Ok(()),
            Action::Send(count) => worker::send(recorder, context, count).await,
            Action::Wait(time) => recorder.pass(time).await,
            Action::Idle(time) => recorder.idle(context, time).await,
            Action::SplitReplies => moments::split_replies(recorder, context).await,
            Action::EnterHandler => moments::enter_handler(recorder, context).await,
            Action::HoldAcknowledgement => moments::hold_acknowledgement(recorder, context).await,
            Action::Signal { is_kill } => stopping::signal(recorder, context, is_kill).await,
            Action::LoseFetchReply => lost_messages::lose_fetch_reply(recorder, context).await,
            Action::LoseAcknowledgement { is_applied } => {
                lost_messages::lose_acknowledgement(recorder, context, is_applied).await
            }
            Action::SendBadEvent(badness) => bad_events::send_bad_event(recorder, context, badness).await,
            Action::SendMalformed { is_text } => bad_events::send_malformed(recorder, context, is_text).await,
            Action::RestartEmpty => forgetting::restart_empty(recorder, context).await,
            Action::TrimPending => forgetting::trim_pending(recorder, context).await,
            Action::AddSecondWorker => sharing::add_second_worker(recorder, context, worker).await,
            Action::LongRun => faults::long_run(recorder, worker, context).await,
        }
    }
}

async fn start_recorder(worker: &Writer, context: &mut ScenarioContext, terms: &Terms) -> Result<Recorder, Stop> {
    let short_wait = worker.recovers_within.min(Setup::UNPROMISED_WAIT);
    let setup = Setup {
        has_replica: terms.plan.has_failover,
        gives_again: false,
        counts_old_primary: false,
        recovery_limit: if terms.missing_for_recovery().is_some() { short_wait } else { worker.recovers_within },
        loss_limit: worker.recovers_within,
    };
    let mut recorder = blackbox::start(worker, context, setup).await?;
    if terms.plan.needs_signals() {
        faults::check_reach(&mut recorder, context).await?;
    }
    Ok(recorder)
}

async fn apply_fault(recorder: &mut Recorder, context: &mut ScenarioContext, fault: Fault) -> Result<(), Stop> {
    let traits = recorder.lasting_fault().map_or(fault, Fault::Begin).traits();
    fault.apply(recorder, context).await?;
    let may_have_moved = traits.restarts || traits.fails_over || context.servers.has_several_addresses();
    if may_have_moved && recorder.lasting_fault().is_none() {
        worker::reconnect_sender(recorder, context).await?;
    }
    Ok(())
}

async fn reach_verdict(recorder: &mut Recorder, context: &mut ScenarioContext, terms: &Terms) -> Result<Verdict, Stop> {
    let judges_held = [RuleCheck::Redelivered, RuleCheck::Retried, RuleCheck::DoneOnce].map(|it| terms.plan.checks(it));
    let patience = Patience {
        redelivers_within: terms.redelivers_within,
        after_restart: judges_held.contains(&true).then(|| terms.redelivers_within.unwrap_or(terms.recovers_within)),
        is_brief: terms.missing_promise().is_some(),
        forbids_repeats: terms.forbids_repeats(),
        is_at_most_once: terms.at_most_once,
    };
    let verdict = settle(recorder, context, patience, |history| judge::judge(history, terms)).await?;
    context.measurement = Some(verdict.measurement.clone());
    Ok(verdict)
}
