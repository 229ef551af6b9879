//! Distinguishing clock skew from a sink that writes wrong times.

use std::time::Duration;

use sinkcheck_reference::cdc::Entity;

use crate::contract::ScenarioContext;
use crate::contract::shared::changes::execute::{open, request_write};
use crate::contract::shared::changes::wire::{XaddArguments, xadds_since};
use crate::contract::shared::changes::{History, InputChange, NamedValues, Plan, Setup};
use crate::contract::shared::clock::{Skew, Window};
use crate::contracts::cdc::json;
use crate::subject::Session;
use crate::system::runtime::now_ms;
use crate::tap::{self, Command};

const PROBES: usize = 4;
/// Longer than a coarse clock's lag, so that a clock that has stopped cannot give the same offset twice.
const PAUSE: Duration = Duration::from_millis(50);

/// The skew of the sink's clock, if the scenario's times are all off by one amount and further writes confirm it.
pub(super) async fn find(
    session: &mut Session,
    context: &ScenarioContext,
    history: &History,
    reworded: &NamedValues,
) -> Option<Skew> {
    let suspected = suspect(&context.commands(), history)?;
    let confirmed = confirm(session, context, history.plan(), reworded, suspected).await;
    let _ = session.close().await;
    confirmed
}

fn suspect(commands: &[Command], history: &History) -> Option<Skew> {
    let mut readings = Vec::new();
    for result in history.results().iter().filter(|result| result.succeeded) {
        for xadd in xadds_since(commands, result.began).take_while(|xadd| xadd.arrived < result.ended) {
            if let Some(ms) = time_in(xadd, history.setup()) {
                readings.push(result.window.skew(ms));
            }
        }
    }
    readings.into_iter().reduce(Skew::and).filter(|skew| skew.is_suspected())
}

/// Reads the clock of a new sink, through plain inserts. None if the clock does not show the suspected skew.
async fn confirm(
    session: &mut Session,
    context: &ScenarioContext,
    plan: &Plan,
    reworded: &NamedValues,
    mut skew: Skew,
) -> Option<Skew> {
    session.close().await.ok()?;
    open(session, context, plan, reworded).await.ok()?.ok()?;
    let entity = Entity::new("sinkcheck-clock-probe", ["id"]);
    for id in 1..=PROBES {
        tokio::time::sleep(PAUSE).await;
        let began = tap::tick();
        let started_ms = now_ms();
        request_write(session, &entity, &[InputChange::numbered(id, None)], Duration::ZERO).await.ok()?.ok()?;
        let window = Window::new(started_ms, now_ms(), context.clock_skew);
        let ms = time_in(xadds_since(&context.commands(), began).last()?, &plan.setup)?;
        skew = skew.and(window.skew(ms));
        if !skew.is_suspected() {
            return None;
        }
    }
    Some(skew)
}

/// The `ts_ms` of the entry that an `XADD` carries.
fn time_in(xadd: &Command, setup: &Setup) -> Option<u64> {
    let arguments = XaddArguments::of(xadd);
    let text = if setup.is_json() {
        json::member(arguments.field(setup.text("jsonFieldName", "payload"))?, "ts_ms")
    } else {
        arguments.field(&[setup.metadata_prefix(), "ts_ms"].concat())
    };
    text?.parse().ok()
}
