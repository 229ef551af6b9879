//! Waits until the lists are as a step says.
//!
//! A relay never says that it is done. So the lists are read until they are correct, and again a moment later. A slow
//! relay is still correct, so the time limit counts from the last change of a list.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::servers::{self, POLL};
use crate::contract::ScenarioContext;
use crate::contract::shared::golden;
use crate::contracts::relay::action::ListCheck;
use crate::contracts::relay::compare::{Mismatch, compare};
use crate::contracts::relay::package::{Package, count_packages, lines};
use crate::contracts::relay::plan::{List, MAX_BUFFER_TIME, Plan};
use crate::model::error::{Stop, require};
use crate::model::escape::quote;

/// How long the lists must stay correct before the next step. A later mistake of the relay is not seen.
const QUIET: Duration = Duration::from_millis(200);
/// Larger lists are not shown as a diff.
const MAX_DIFF_BYTES: usize = 64 << 10;

/// What decides how long a check waits.
#[derive(Clone, Copy)]
pub(super) struct RelayState {
    /// A relay that has ended will change nothing more, and may leave packages in the source.
    pub(super) is_running: bool,
    /// A relay may pause before it tries a push again.
    pub(super) has_had_fault: bool,
}

pub(super) struct ListWatch {
    plan: Arc<Plan>,
    /// Every package that has arrived in the source.
    arrived: Vec<Package>,
    /// The checks that have passed, and have not been repeated yet.
    passed: Vec<ListCheck>,
}

/// One reading of the lists.
#[derive(Default, PartialEq)]
struct Snapshot {
    /// The number of packages that the relay has yet to take.
    in_source: usize,
    lists: Vec<Vec<Package>>,
}

impl ListWatch {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self { plan, arrived: Vec::new(), passed: Vec::new() }
    }

    pub(super) fn add_arrived(&mut self, packages: Vec<Package>) {
        self.arrived.extend(packages);
    }

    /// Waits until the check passes, and keeps it for [`ListWatch::recheck`].
    pub(super) async fn check(
        &mut self,
        context: &mut ScenarioContext,
        check: &ListCheck,
        relay: RelayState,
    ) -> Result<(), Stop> {
        self.wait_for(context, check, relay).await?;
        self.passed.push(check.clone());
        Ok(())
    }

    pub(super) fn needs_recheck(&self) -> bool {
        !self.passed.is_empty()
    }

    /// Repeats the passed checks after a pause, to catch a package too many.
    pub(super) async fn recheck(&mut self, context: &mut ScenarioContext, relay: RelayState) -> Result<(), Stop> {
        sleep(QUIET).await;
        for check in std::mem::take(&mut self.passed) {
            self.wait_for(context, &check, relay).await?;
        }
        Ok(())
    }

    /// Waits until the check passes and the source is empty.
    pub(super) async fn wait_for(
        &self,
        context: &mut ScenarioContext,
        check: &ListCheck,
        relay: RelayState,
    ) -> Result<(), Stop> {
        let lists: Vec<_> = check.names.iter().map(|name| self.plan.lists().get(name)).collect();
        let workers = self.source().number("children").unwrap_or(1) as usize;
        let may_shrink = lists.iter().any(|list| self.may_shrink(list));
        let idle_limit = if relay.is_running { self.idle_limit(context, relay) } else { QUIET };
        let busy_limit = context.timeout.max(idle_limit);
        // This ends the wait for a relay that never stops pushing.
        let total_limit = busy_limit * 5;

        let start = Instant::now();
        let mut changed_at = start;
        let mut previous = Snapshot::default();
        loop {
            let current = self.read(context, &lists, relay).await?;
            if current != previous {
                changed_at = Instant::now();
            }
            let limit = if current.in_source > 0 { busy_limit } else { idle_limit };
            let is_late = changed_at.elapsed() >= limit || start.elapsed() >= total_limit;
            match compare(&check.expected, &current.lists, &self.arrived, workers) {
                Ok(()) if current.in_source == 0 => return Ok(()),
                Err(mismatch) if mismatch.is_final && !may_shrink => {
                    return Err(failure(check, mismatch, &current, ""));
                }
                Err(mismatch) if is_late => {
                    let left = count_packages(current.in_source);
                    let note = format!(" (after {:.1?}, with {left} left in the source)", start.elapsed());
                    return Err(failure(check, mismatch, &current, &note));
                }
                _ => require!(!is_late, "the source still holds {}", count_packages(current.in_source)),
            }
            sleep(if current.in_source > 10 { POLL * 5 } else { POLL }).await;
            previous = current;
        }
    }

    pub(super) async fn wait_for_golden(&self, context: &mut ScenarioContext, relay: RelayState) -> Result<(), Stop> {
        let start = Instant::now();
        loop {
            let actual = servers::read_page(context, self.plan.lists()).await?;
            let page = context.golden(|| Ok(actual.clone()))?;
            let outcome = golden::compare("lists", &page, &page.body, &actual);
            if outcome.is_ok() || start.elapsed() >= self.idle_limit(context, relay) {
                return outcome;
            }
            sleep(POLL).await;
        }
    }

    fn source(&self) -> &List {
        self.plan.lists().source()
    }

    /// Whether the relay itself may remove packages from the list.
    fn may_shrink(&self, list: &List) -> bool {
        list.key() == self.source().key() || list.number("deleteblock").is_some()
    }

    /// How long a relay that has emptied its source may do nothing, before a package counts as lost.
    fn idle_limit(&self, context: &ScenarioContext, relay: RelayState) -> Duration {
        let buffer_time = self.source().number("ordering_buffer_time").filter(|seconds| *seconds <= MAX_BUFFER_TIME);
        let allowance = if relay.has_had_fault { context.timeout / 2 } else { context.timeout / 3 };
        Duration::from_secs(buffer_time.unwrap_or(0)) + allowance
    }

    async fn read(&self, context: &mut ScenarioContext, lists: &[&List], relay: RelayState) -> Result<Snapshot, Stop> {
        let mut snapshot = Snapshot::default();
        if relay.is_running {
            snapshot.in_source = servers::length(context, self.source()).await?;
        }
        for list in lists {
            snapshot.lists.push(servers::read(context, list).await?);
        }
        Ok(snapshot)
    }
}

fn failure(check: &ListCheck, mismatch: Mismatch, snapshot: &Snapshot, note: &str) -> Stop {
    let names = check.names.iter().map(quote).collect::<Vec<_>>().join(" and ");
    let stop = Stop::fail(format!("{names} {}{note}", mismatch.message));
    let actual = &snapshot.lists[0];
    match mismatch.expected {
        Some(expected) if fits_in_diff(&expected) && fits_in_diff(actual) => {
            stop.with_diff(lines(&expected), lines(actual))
        }
        _ => stop,
    }
}

fn fits_in_diff(packages: &[Package]) -> bool {
    packages.iter().map(Vec::len).sum::<usize>() <= MAX_DIFF_BYTES
}
