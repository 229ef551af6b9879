//! What a scenario requires.

use std::time::Duration;

use super::Layout;
use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::version::Version;

/// What a scenario requires of the subject and the server. If either lacks it, the scenario is unsupported.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    /// The subject must speak TLS.
    pub(crate) tls: bool,
    pub(crate) layout: Layout,
    /// The values of `--topology` under which the scenario is left out, because it makes no sense there.
    pub(crate) not_on: Vec<TopologyKind>,
    /// The scenario is left out without `--tls`.
    pub(crate) only_with_tls: bool,
    /// The scenario takes away the first address, so the program must have been given all of them.
    pub(crate) all_addresses: bool,
    /// The scenario gives the subject a loopback address of its own choosing.
    pub(crate) loopback: bool,
    /// The scenario adds users or changes the configuration, which is never done to an external server.
    pub(crate) managed_server: bool,
    /// The scenario puts the server in a state that the simulator does not have.
    pub(crate) real_server: bool,
    /// The scenario sends the subject a signal, so the subject needs a process of its own.
    pub(crate) signals: bool,
    /// The promises without which the scenario does not run.
    pub(crate) promises: Vec<&'static str>,
    /// The promises without which it runs and may fail, but cannot pass.
    pub(crate) promises_to_pass: Vec<&'static str>,
    /// It passes only if the subject reads a variable that is set for the subject's own process.
    pub(crate) environment_to_pass: bool,
    /// The scenario runs before the others of its contract, since they are pointless if it cannot be judged.
    pub(crate) goes_first: bool,
    /// The highest database index that the scenario uses.
    pub(crate) database: u32,
    /// The scenario waits for time to pass, so it starts early and overlaps with other scenarios.
    pub(crate) slow: bool,
    /// About how long it waits, if its contract knows that. The longest start first.
    pub(crate) wait: Duration,
    /// From the tag `@since-7.0`.
    pub(crate) since: Option<Version>,
    /// From the tag `@before-7.0`.
    pub(crate) before: Option<Version>,
}

impl Needs {
    /// Whether a run with these servers selects the scenario.
    pub(crate) fn applies_to(&self, deployment: Deployment) -> bool {
        !self.not_on.contains(&deployment.topology) && (deployment.tls || !self.only_with_tls)
    }

    /// What the scenario of a writer needs when it runs on these servers.
    pub(crate) fn on(&self, deployment: Deployment) -> Self {
        let mut needs = self.clone();
        needs.tls |= deployment.tls;
        needs.layout = match deployment.topology {
            TopologyKind::Sentinel => Layout::Sentinel,
            TopologyKind::Cluster => Layout::ReplicatedCluster,
            TopologyKind::Single if deployment.has_replica && self.layout == Layout::Single => {
                Layout::Replicated { has_failing_disk: false }
            }
            TopologyKind::Single => self.layout,
        };
        needs.real_server |= needs.layout != Layout::Single;
        needs
    }

    pub(crate) fn is_cluster(&self) -> bool {
        self.layout == Layout::Cluster
    }
}
