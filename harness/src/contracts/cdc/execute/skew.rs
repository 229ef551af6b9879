//! Distinguishing clock skew from a sink that writes wrong times.

use std::time::Duration;

use serde_json::json;
use sinkcheck_reference::cdc::Entity;

use super::xadd::XaddArguments;
use super::{Cdc, connect, pacing};
use crate::contract::ScenarioContext;
use crate::contract::shared::clock::{Skew, Window};
use crate::contracts::cdc::compare::json;
use crate::contracts::cdc::scenario::{InputChange, Setup};
use crate::model::error::Stop;
use crate::subject::Session;
use crate::system::runtime::now_ms;
use crate::tap::{self, Command};

const PROBES: usize = 4;
/// Longer than a coarse clock's lag, so that a clock that has stopped cannot give the same offset twice.
const PAUSE: Duration = Duration::from_millis(50);

impl Cdc {
    /// Keeps a failure, unless the scenario's times are all off by one amount and further writes confirm it.
    pub(super) async fn unless_skewed(
        &self,
        session: &mut Session,
        context: &mut ScenarioContext,
        checked: Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Err(Stop::Fail(_)) = checked else { return checked };
        let commands = context.commands();
        let readings = self.write_results.iter().filter(|written| written.succeeded).flat_map(|written| {
            let own = pacing::xadds(&commands, written.began).take_while(|xadd| xadd.arrived < written.ended);
            own.filter_map(|xadd| Some(written.window.skew(time_in(xadd, &self.plan.setup)?)))
        });
        let Some(skew) = readings.reduce(Skew::and).filter(|skew| skew.is_suspected()) else { return checked };
        let confirmed = self.probe(session, context, skew).await;
        let _ = session.close().await;
        confirmed.map_or(checked, |skew| Err(skew.abort("sink")))
    }

    /// Reads the clock of a new sink, through plain inserts. None if the clock does not show the suspected skew.
    async fn probe(&self, session: &mut Session, context: &mut ScenarioContext, mut skew: Skew) -> Option<Skew> {
        session.close().await.ok()?;
        connect::open(session, context, &self.plan, &self.reworded).await.ok()?.ok()?;
        let entity = Entity::new("sinkcheck-clock-probe", ["id"]);
        for id in 1..=PROBES {
            tokio::time::sleep(PAUSE).await;
            let (began, started_ms) = (tap::tick(), now_ms());
            let request = json!({"entity": entity, "changes": [InputChange::numbered(id, None)]});
            session.request("write", request).await.ok()?.ok()?;
            let window = Window::new(started_ms, now_ms(), context.clock_skew);
            let ms = time_in(pacing::xadds(&context.commands(), began).last()?, &self.plan.setup)?;
            skew = Some(skew.and(window.skew(ms))).filter(|skew| skew.is_suspected())?;
        }
        Some(skew)
    }
}

/// The `ts_ms` of the entry that an `XADD` carries.
fn time_in(xadd: &Command, setup: &Setup) -> Option<u64> {
    let arguments = XaddArguments::of(xadd);
    let text = match setup.is_json() {
        true => json::member(arguments.field(setup.text("jsonFieldName", "payload"))?, "ts_ms"),
        false => arguments.field(&[setup.metadata_prefix(), "ts_ms"].concat()),
    };
    text?.parse().ok()
}
