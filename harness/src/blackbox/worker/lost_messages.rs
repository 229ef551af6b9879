//! Losing the reply to a fetch, or an acknowledgement. The connection is cut each time.

use super::moments::{await_work, set_before_batch};
use super::workload;
use crate::blackbox::Recorder;
use crate::blackbox::faults::{await_rule, fire_at_step, note_fault};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::tap::{Command, Effect, Rule};

/// The rule looks at replies and not at commands, since a fetch may be blocked already, or come back empty.
pub(crate) async fn lose_fetch_reply(recorder: &mut Recorder, context: &ScenarioContext) -> Result<(), Stop> {
    let fetches = workload(recorder).steps.fetches.clone();
    if fetches.is_empty() {
        return Err(Stop::error("no reply shows an event or its name, so it is not known which command fetches them"));
    }
    let tap = context.servers.tap();
    for fetch in fetches {
        if !await_work(recorder).await? {
            break;
        }
        let tokens = recorder.ledger.tokens.clone();
        let first = recorder.given();
        let test = move |command: &Command| fetch.has_fetched(command, &tokens, first);
        let fired = set_before_batch(recorder, || tap.inject_and_watch(Rule::lose_reply(test).optional())).await?;
        if await_rule(recorder, tap, fired).await? {
            note_fault(recorder, recorder.ledger.now(), "lost reply to a fetch");
        }
    }
    Ok(())
}

/// Meets each write that is no fetch, before or after Redis has applied it. A worker that has none cannot be hurt.
pub(crate) async fn lose_acknowledgement(
    recorder: &mut Recorder,
    context: &ScenarioContext,
    is_applied: bool,
) -> Result<(), Stop> {
    let effect = if is_applied { Effect::CutAfterTransaction } else { Effect::CutBefore };
    let steps = &workload(recorder).steps;
    let first = steps.fetches.len();
    for step in first..first + steps.others.len() {
        if !fire_at_step(recorder, &context.servers, step, effect.clone()).await? {
            break;
        }
        note_fault(recorder, recorder.ledger.now(), "lost acknowledgement");
    }
    Ok(())
}
