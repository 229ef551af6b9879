//! Reading the lists until they are as a step says.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use redis::{Cmd, FromRedisValue, cmd};
use tokio::time::sleep;

use super::Package;
use super::expect::{ExpectedLists, Mismatch, lines};
use super::plan::{List, Plan, SOURCE};
use crate::contract::ScenarioContext;
use crate::model::error::{Stop, require};
use crate::model::escape::{quote, show};
use crate::model::wording::count;
use crate::tap::Command;

pub(super) const POLL: Duration = Duration::from_millis(20);
/// A list that grows without limit is not read to its end. No step adds this many packages.
const MAX_READ: usize = 250_000;
/// Larger lists are not shown as a diff.
const MAX_DIFF_BYTES: usize = 64 << 10;

pub(super) async fn read(context: &mut ScenarioContext, list: &List) -> Result<Vec<Package>, Stop> {
    ask(context, list, cmd("LRANGE").arg((list.key(), 0, MAX_READ))).await
}

async fn length(context: &mut ScenarioContext, list: &List) -> Result<usize, Stop> {
    ask(context, list, cmd("LLEN").arg(list.key())).await
}

async fn ask<T: FromRedisValue>(context: &mut ScenarioContext, list: &List, command: &Cmd) -> Result<T, Stop> {
    match context.servers.node_mut(list.server).call(command).await {
        Err(error) if error.code() == Some("WRONGTYPE") => {
            Err(Stop::fail(format!("{} is not a list", quote(&list.name))))
        }
        other => Ok(other?),
    }
}

/// The commands show an expiry on a list that has since been emptied, and the server shows one that a script has set.
/// The simulator has neither scripts nor `PTTL`.
pub(super) async fn require_no_expiry(context: &mut ScenarioContext, plan: &Plan) -> Result<(), Stop> {
    for list in &plan.lists {
        let node = context.servers.node_mut(list.server);
        let is_on_list = |sent: &Command| sent.sets_expiry() && sent.args.get(1).is_some_and(|key| key == list.key());
        if node.tap.inspect(|sent| sent.iter().any(is_on_list))
            || (node.is_real() && node.call::<i64>(cmd("PTTL").arg(list.key())).await? >= 0)
        {
            let message = format!("the relay gave {} an expiry, which would delete its packages", quote(&list.name));
            return Err(Stop::broke("MOVE-1", message));
        }
    }
    Ok(())
}

/// What a step expects of some lists, and the data needed to check that.
pub(super) struct ListCheck<'a> {
    pub(super) plan: &'a Plan,
    pub(super) names: &'a [String],
    pub(super) expect: &'a ExpectedLists,
    pub(super) arrived: &'a [Package],
    /// A relay that has ended will change nothing more, and may leave packages in the source.
    pub(super) is_running: bool,
}

impl ListCheck<'_> {
    /// Waits until the check passes and the source is empty. With an empty source, the lists may stay unchanged for
    /// `idle_limit`.
    pub(super) async fn wait(&self, context: &mut ScenarioContext, idle_limit: Duration) -> Result<(), Stop> {
        let lists: Vec<_> = self.names.iter().map(|name| self.plan.list(name)).collect();
        let source = self.plan.list(SOURCE);
        let workers = source.number("children").unwrap_or(1) as usize;
        let may_shrink = lists.iter().any(|list| list.key() == source.key() || list.number("deleteblock").is_some());
        let (start, mut moved, mut before) = (Instant::now(), Instant::now(), (0, Vec::new()));
        loop {
            let waiting = if self.is_running { length(context, source).await? } else { 0 };
            let mut held = Vec::new();
            for list in &lists {
                held.push(read(context, list).await?);
            }
            if (waiting, &held) != (before.0, &before.1) {
                moved = Instant::now();
            }
            // A slow relay is still correct, so the limit is on time without progress. A total limit ends an endless
            // loop.
            let limit = context.timeout.max(idle_limit);
            let is_late =
                moved.elapsed() >= if waiting > 0 { limit } else { idle_limit } || start.elapsed() >= limit * 5;
            match self.expect.judge(&held, self.arrived, workers) {
                Ok(()) if waiting == 0 => return Ok(()),
                Err(mismatch) if mismatch.is_final && !may_shrink => return Err(self.failure(mismatch, &held[0], "")),
                Err(mismatch) if is_late => {
                    let left = count(waiting, "package", "packages");
                    let note = format!(" (after {:.1?}, with {left} left in the source)", start.elapsed());
                    return Err(self.failure(mismatch, &held[0], &note));
                }
                _ => require!(!is_late, "the source still holds {}", count(waiting, "package", "packages")),
            }
            before = (waiting, held);
            sleep(if waiting > 10 { POLL * 5 } else { POLL }).await;
        }
    }

    fn failure(&self, mismatch: Mismatch, held: &[Package], note: &str) -> Stop {
        let names = self.names.iter().map(quote).collect::<Vec<_>>().join(" and ");
        let stop = Stop::fail(format!("{names} {}{note}", mismatch.message));
        let is_small = |packages: &[Package]| packages.iter().map(Vec::len).sum::<usize>() <= MAX_DIFF_BYTES;
        match mismatch.expected.filter(|expected| is_small(expected) && is_small(held)) {
            Some(expected) => stop.with_diff(lines(&expected), lines(held)),
            None => stop,
        }
    }
}

/// The body of a golden page: each list once, from head to tail.
pub(super) async fn page(context: &mut ScenarioContext, plan: &Plan) -> Result<String, Stop> {
    let (mut page, mut seen) = (String::new(), HashSet::new());
    for list in plan.lists.iter().filter(|list| seen.insert((list.server, list.key()))) {
        let packages = read(context, list).await?;
        let server = if list.server == 0 { String::new() } else { format!(" on server {}", list.server + 1) };
        let length = count(packages.len(), "package", "packages");
        page += &format!("{}{server}: {length}\n{}", show(list.key()), lines(&packages));
    }
    Ok(page)
}
