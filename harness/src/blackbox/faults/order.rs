//! Which fault may follow which, and what the faults of a scenario need together.

use super::{BriefFault, Fault, LastingFault, TopologyFault, Traits};
use crate::model::deployment::TopologyKind;
use crate::server::{Layout, Needs};

const NO_FURTHER_FAILOVER: &str = "no failover can follow a frozen primary, or a first address that is down";

/// Where a scenario stands after its faults so far.
#[derive(Default)]
pub(crate) struct FaultOrder {
    pub(crate) lasting: Option<LastingFault>,
    pub(crate) has_failed_over: bool,
    pub(crate) has_had_impostor: bool,
    has_had_cluster_down: bool,
    has_failing_disk: bool,
    topology_faults: Vec<TopologyFault>,
}

impl FaultOrder {
    pub(crate) fn is_down(&self) -> bool {
        matches!(self.lasting, Some(LastingFault::Outage | LastingFault::OutageAtStart))
    }

    /// Takes the next fault, and adds what it needs. The error says why it cannot come here.
    pub(crate) fn follow(&mut self, fault: Fault, needs: &mut Needs) -> Result<(), &'static str> {
        let traits = fault.traits();
        match fault {
            Fault::End if self.lasting.is_none() => return Err("no fault is going on"),
            Fault::End => self.lasting = None,
            Fault::Inject(BriefFault::CutBefore | BriefFault::CutAfter | BriefFault::Reset | BriefFault::Closed)
                if !self.is_down() && self.lasting != Some(LastingFault::Impostor) => {}
            _ if self.lasting.is_some() => return Err("another fault is still going on; add \"the fault ends\" first"),
            _ if self.has_failed_over && (traits.fails_over || traits.restarts) => {
                return Err("no restart or failover can follow a failover");
            }
            Fault::Disturb(fault) => self.follow_topology(fault)?,
            Fault::Begin(LastingFault::ClusterDown) if self.has_lost_a_server() => return Err(NO_FURTHER_FAILOVER),
            Fault::Begin(fault) => {
                self.has_had_cluster_down |= fault == LastingFault::ClusterDown;
                self.has_had_impostor |= fault == LastingFault::Impostor;
                self.lasting = Some(fault);
            }
            Fault::Inject(_) => {}
        }
        self.has_failed_over |= traits.fails_over;
        self.add_needs(traits, needs)
    }

    fn add_needs(&mut self, traits: Traits, needs: &mut Needs) -> Result<(), &'static str> {
        needs.managed_server |= traits.needs_managed_server;
        needs.real_server |= traits.needs_real_server;
        needs.not_on.extend(traits.not_on);
        needs.only_with_tls |= traits.needs_tls;
        needs.all_addresses |= traits.needs_all_addresses;
        // A recovery that must be promised is one that many programs never make.
        needs.slow |= traits.wait > Traits::LONG_WAIT || traits.recovery_promise.is_some();
        self.has_failing_disk |= traits.needs_failing_disk;
        if traits.fails_over || traits.restarts || self.has_failing_disk {
            needs.layout = Layout::Replicated { has_failing_disk: self.has_failing_disk };
        }
        if self.has_failed_over && self.has_failing_disk {
            return Err("a server that cannot save cannot have a replica");
        }
        if TopologyKind::ALL.iter().all(|topology| needs.not_on.contains(topology)) {
            return Err("no topology has both this fault and the earlier ones");
        }
        Ok(())
    }

    fn has_lost_a_server(&self) -> bool {
        use TopologyFault::*;
        self.topology_faults.iter().any(|fault| matches!(fault, PrimaryFrozen | FirstAddressDown))
    }

    fn follow_topology(&mut self, fault: TopologyFault) -> Result<(), &'static str> {
        use TopologyFault::*;
        let earlier = &self.topology_faults;
        let mut kills =
            earlier.iter().filter(|fault| matches!(fault, PrimaryKilled | ReplicaBehind | OldPrimaryReturns));
        match fault {
            SlotMigrates => {}
            _ if self.has_lost_a_server() => return Err(NO_FURTHER_FAILOVER),
            OldPrimaryReturns if kills.next_back().is_none_or(|last| *last == OldPrimaryReturns) => {
                return Err("no primary has been killed");
            }
            SentinelKilled if earlier.contains(&SentinelKilled) => {
                return Err("a failover needs two of the three Sentinels");
            }
            FirstAddressDown if !earlier.is_empty() || self.has_had_cluster_down => {
                return Err("this step comes before any failover");
            }
            _ => {}
        }
        self.topology_faults.push(fault);
        Ok(())
    }
}
