//! The order in which the scenarios of one contract run, and how many at once.
//!
//! The simplest scenarios run first. Then the others run in up to two lanes side by side: those that need a cluster take
//! turns on it, and would otherwise hold up the rest.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::FusedFuture;

use super::engine;
use super::scenario::Verdict;
use super::stage::Stage;
use crate::contract::{Jobs, Registered};
use crate::model::deployment::TopologyKind;
use crate::server::Choice;
use crate::subject::Kind;
use crate::suite::Case;
use crate::system::open_files;

/// What a scenario with a server, a program and a few connections has open.
const FILES_OF_A_JOB: u64 = 28;
/// The same with six servers, each behind a tap.
const FILES_OF_A_TOPOLOGY_JOB: u64 = 120;

pub(super) struct Lanes {
    first: Vec<Arc<Case>>,
    main: Vec<Arc<Case>>,
    /// Empty if the cluster's scenarios are in the main lane.
    on_cluster: Vec<Arc<Case>>,
    jobs: Jobs,
    /// How many clusters to start. Zero if no scenario that can run needs one.
    clusters: usize,
}

impl Lanes {
    /// Takes those of the cases that belong to the contract.
    pub(super) fn new(stage: &Stage, contract: &Registered, cases: &[Arc<Case>]) -> Self {
        let options = stage.options();
        let mut queue: Vec<_> = cases.iter().filter(|case| case.contract.name == contract.name).cloned().collect();
        // Scenarios that wait run first, so that they overlap; with --fail-fast quick scenarios run first, since their
        // failures are easier to read. Cluster scenarios run last, so that the cluster has time to start.
        if !options.fail_fast {
            queue.sort_by_key(|case| Reverse(case.compiled.needs.wait));
        }
        queue.sort_by_key(|case| (stage.needs(case).is_cluster(), case.compiled.needs.slow == options.fail_fast));

        let need_cluster = queue.iter().filter(|case| stage.needs(case).is_cluster());
        let cluster_cases = need_cluster.filter(|case| stage.obstacle(case).is_none()).count();
        let has_cluster_lane = cluster_cases > 0 && options.fixed_jobs().is_none() && !options.fail_fast;
        let clusters =
            if has_cluster_lane { stage.servers().clusters_for(cluster_cases) } else { cluster_cases.min(1) };

        let slow_cases = queue.iter().filter(|case| case.compiled.needs.slow).count();
        let jobs = jobs(stage, contract, slow_cases);
        let mut lanes = Self { first: Vec::new(), main: Vec::new(), on_cluster: Vec::new(), jobs, clusters };
        for case in queue {
            if case.compiled.needs.goes_first {
                lanes.first.push(case);
            } else if has_cluster_lane && stage.needs(&case).is_cluster() {
                lanes.on_cluster.push(case);
            } else {
                lanes.main.push(case);
            }
        }
        lanes
    }

    /// Hands each verdict to `take`. If that breaks, the scenarios that are running are abandoned, and its value is the
    /// error.
    pub(super) async fn run<B>(
        self,
        stage: &Rc<Stage>,
        take: impl FnMut(&Case, Verdict) -> ControlFlow<B>,
    ) -> Result<(), B> {
        let take = RefCell::new(take);
        let starting_clusters = async {
            if self.clusters > 0 {
                stage.servers().prepare_clusters(self.clusters).await;
            }
            std::future::pending().await
        };
        let running = async {
            let mut first = pin!(engine::run(stage, &self.first, &self.jobs, &take).fuse());
            // A scenario that waits out a time limit has shown that the subject can be judged, so the others need not wait.
            tokio::select! {
                ended = &mut first => ended?,
                () = self.jobs.one_is_given_up() => {}
            }
            let rest_of_first = async { if first.is_terminated() { Ok(()) } else { first.await } };
            let main = engine::run(stage, &self.main, &self.jobs, &take);
            let cluster_jobs = Jobs::new(self.clusters, 0);
            let on_cluster = engine::run(stage, &self.on_cluster, &cluster_jobs, &take);
            tokio::try_join!(rest_of_first, main, on_cluster)?;
            Ok(())
        };
        tokio::select! {
            ended = running => ended,
            never = starting_clusters => never,
        }
    }
}

/// How many scenarios of the main lane run at once.
fn jobs(stage: &Stage, contract: &Registered, slow_cases: usize) -> Jobs {
    if stage.servers().is_external() {
        return Jobs::new(1, 0);
    }
    if let Some(jobs) = stage.options().fixed_jobs() {
        return Jobs::new(jobs, 0);
    }
    let limit = open_files::limit().map(|limit| limit / files_of_a_job(stage, contract));
    let affordable = limit.map_or(usize::MAX, |limit| limit.max(1) as usize);
    let jobs = wanted_jobs(stage, contract, slow_cases).min(affordable);
    // With --fail-fast the first long wait ends the run, so more scenarios would only be abandoned.
    let waiting = if stage.options().fail_fast { 0 } else { jobs.min(affordable - jobs) };
    Jobs::new(jobs, waiting)
}

fn wanted_jobs(stage: &Stage, contract: &Registered, slow_cases: usize) -> usize {
    // With no container to start, and no adapter that is slow to start, a job costs little, and more waits can overlap.
    let is_light = contract.judges_adapters() && !matches!(stage.servers().choice, Choice::Docker(_));
    let has_six_servers = contract.judges_writers() && stage.subject().deployment().topology != TopologyKind::Single;
    let starts_quickly = stage.subject().subjects().adapters.starts_quickly();
    match stage.options().subject.0 {
        Kind::Reference if is_light => 3 * contract.jobs,
        Kind::Embedded(_) if is_light => 2 * contract.jobs,
        // Starting another process pays only if it has a scenario that waits.
        Kind::Command(_) if is_light && starts_quickly => slow_cases.clamp(contract.jobs, 3 * contract.jobs),
        _ if has_six_servers => contract.jobs / 2,
        _ => contract.jobs,
    }
}

fn files_of_a_job(stage: &Stage, contract: &Registered) -> u64 {
    let deployment = stage.subject().deployment();
    if !contract.judges_writers() {
        FILES_OF_A_JOB
    } else if deployment.topology != TopologyKind::Single {
        FILES_OF_A_TOPOLOGY_JOB
    } else if deployment.has_replica {
        2 * FILES_OF_A_JOB
    } else {
        FILES_OF_A_JOB
    }
}
