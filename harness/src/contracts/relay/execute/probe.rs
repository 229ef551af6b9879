//! Whether a relay refuses a bad file. A package, the probe, waits in the source, and the relay must end without
//! touching it.

use tokio::time::sleep;

use super::process::Process;
use super::servers::{self, POLL};
use crate::contract::ScenarioContext;
use crate::contracts::relay::plan::List;
use crate::model::error::{Stop, require};
use crate::tap::Tap;

const PROBE: &[u8] = b"waiting";

pub(super) async fn push(context: &mut ScenarioContext, source: &List) -> Result<(), Stop> {
    servers::push(context, source, &[PROBE.to_vec()]).await
}

/// Waits until the relay ends. Fails as soon as it takes the probe, since such a relay will not end.
pub(super) async fn wait_for_exit(
    context: &mut ScenarioContext,
    source: &List,
    process: &mut Process,
) -> Result<(), Stop> {
    let timeout = context.timeout;
    tokio::select! {
        ended = process.wait_for_exit() => ended,
        failure = fail_when_touched(context, source) => failure,
        () = sleep(timeout) => Err(Stop::fail(format!("the relay did not end within {timeout:?}"))),
    }
}

async fn fail_when_touched(context: &mut ScenarioContext, source: &List) -> Result<(), Stop> {
    loop {
        require_untouched(context, source).await?;
        sleep(POLL).await;
    }
}

pub(super) async fn require_untouched(context: &mut ScenarioContext, source: &List) -> Result<(), Stop> {
    let packages = servers::read(context, source).await?;
    let is_there = packages.last().is_some_and(|package| package == PROBE);
    let has_pushed = context.servers.taps().any(has_seen_a_push);
    require!(is_there && !has_pushed, "the relay did not refuse the file: it took a package from the source");
    Ok(())
}

fn has_seen_a_push(tap: &Tap) -> bool {
    tap.inspect(|commands| commands.iter().any(|command| command.is("RPUSH")))
}
