//! How long the steps wait.

use std::time::Duration;

use crate::contract::ScenarioContext;

/// How long a step waits to confirm that nothing happens. A busy machine cannot make such a step fail.
pub(super) const QUIET_PERIOD: Duration = Duration::from_millis(150);

/// One `next` waits no longer than this, so that a wrong event is reported without waiting for the rest.
pub(super) const MAX_POLL: Duration = Duration::from_millis(250);

/// How long to wait for an expected event or change. The rest of the timeout is for the answer that reports it.
pub(super) fn wait_limit(context: &ScenarioContext) -> Duration {
    context.timeout / 3
}
