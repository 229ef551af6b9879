//! What a scenario must know of a fault before it runs.

use std::time::Duration;

use crate::model::deployment::TopologyKind;
use crate::subject::Promise;

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    /// For the timeline.
    pub(crate) name: &'static str,
    /// The simulator cannot bring it about.
    pub(crate) needs_real_server: bool,
    /// It changes users or settings, which is never done to an external server.
    pub(crate) needs_managed_server: bool,
    /// The topologies on which it makes no sense.
    pub(crate) not_on: &'static [TopologyKind],
    pub(crate) needs_tls: bool,
    /// It takes one of the program's addresses away.
    pub(crate) needs_all_addresses: bool,
    pub(crate) needs_failing_disk: bool,
    pub(crate) restarts: bool,
    /// On one server, it needs a replica, and makes that the primary.
    pub(crate) fails_over: bool,
    /// How long it waits, beyond the program's own pace.
    pub(crate) wait: Duration,
    /// A program that retries may still take it for permanent.
    pub(crate) may_seem_permanent: bool,
    /// The promise without which the program need not recover from it.
    pub(crate) recovery_promise: Option<Promise>,
}

impl Traits {
    /// A scenario with a longer wait starts before the others.
    pub(crate) const LONG_WAIT: Duration = Duration::from_secs(3);

    /// A fault that the tap brings about, on any server.
    pub(super) fn of_tap(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub(super) fn of_real_server(name: &'static str) -> Self {
        Self { name, needs_real_server: true, ..Self::default() }
    }
}
