//! What a scenario needs of its servers and of the run.

use super::whole::Plan;
use crate::contract::shared::changes::{Action, Declaration, Expectation, ServerStep, Source, WriteFault};
use crate::server::{Layout, Needs};

pub(crate) fn declare_needs<C>(plan: &Plan, actions: &[Action<C>], needs: &mut Needs) {
    if plan.setup.cluster.is_some() {
        needs.layout = Layout::Cluster;
    }
    needs.environment_to_pass = plan.setup.has_platform_certificate;
    needs.loopback = plan.setup.has_unresponsive_host || plan.setup.credential("host").is_some();
    needs.tls = plan.setup.is_on("enableTls");
    needs.database = if plan.connecting == Expectation::Succeeds { plan.setup.database() } else { 0 };
    for action in actions {
        match action {
            Action::Server(ServerStep::Access(access)) => access.add_needs(needs),
            Action::Server(ServerStep::MemoryLimit(_)) => needs.real_server = true,
            Action::Send(Source::Generated { .. })
            | Action::Server(ServerStep::Silence(_) | ServerStep::Wait(_) | ServerStep::Down(_))
            | Action::Declare(Declaration::Batches(_) | Declaration::UnresponsiveHost)
            | Action::Declare(Declaration::Fault(
                WriteFault::Stall { .. }
                | WriteFault::Delay { .. }
                | WriteFault::SlowReplies(_)
                | WriteFault::EveryAttempt { .. }
                | WriteFault::Outage(_)
                | WriteFault::UntrustedServer(_),
            )) => {
                needs.slow = true;
            }
            _ => {}
        }
    }
}
