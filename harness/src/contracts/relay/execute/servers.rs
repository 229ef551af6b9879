//! The harness's own commands to the scenario's servers.

use std::collections::HashSet;
use std::time::Duration;

use redis::{Cmd, FromRedisValue, cmd};

use crate::contract::ScenarioContext;
use crate::contract::shared::access::Access;
use crate::contracts::relay::package::{Package, count_packages, lines};
use crate::contracts::relay::plan::{List, Lists, SOURCE_SERVER};
use crate::model::error::Stop;
use crate::model::escape::{quote, show};
use crate::tap::{Command, Identity};

/// How often a step that waits looks again.
pub(super) const POLL: Duration = Duration::from_millis(20);
/// A list that grows without limit is not read to its end. No step adds this many packages.
const MAX_READ: usize = 250_000;

/// Makes each server ask for the password and the TLS that the scenario gives it.
pub(super) async fn restrict_access(context: &mut ScenarioContext, lists: &Lists) -> Result<(), Stop> {
    for (position, server) in lists.servers().iter().enumerate() {
        if let Some(password) = &server.password {
            Access::password(password.clone()).apply_to(context, position).await?;
        }
        if server.tls {
            Access::Tls(Identity::Trusted).apply_to(context, position).await?;
        }
    }
    Ok(())
}

pub(super) async fn push(context: &mut ScenarioContext, list: &List, packages: &[Package]) -> Result<(), Stop> {
    let node = context.servers.node_mut(list.server());
    Ok(node.call(cmd("RPUSH").arg(list.key()).arg(packages)).await?)
}

pub(super) async fn remove_from_head(context: &mut ScenarioContext, list: &List, count: usize) -> Result<(), Stop> {
    let node = context.servers.node_mut(list.server());
    Ok(node.call(cmd("LTRIM").arg(list.key()).arg(count).arg(-1)).await?)
}

pub(super) async fn read(context: &mut ScenarioContext, list: &List) -> Result<Vec<Package>, Stop> {
    query(context, list, cmd("LRANGE").arg(list.key()).arg(0).arg(MAX_READ)).await
}

pub(super) async fn length(context: &mut ScenarioContext, list: &List) -> Result<usize, Stop> {
    query(context, list, cmd("LLEN").arg(list.key())).await
}

/// If the key has another type, the relay has failed, and not the harness.
async fn query<T: FromRedisValue>(context: &mut ScenarioContext, list: &List, command: &Cmd) -> Result<T, Stop> {
    match context.servers.node_mut(list.server()).call(command).await {
        Err(error) if error.code() == Some("WRONGTYPE") => {
            Err(Stop::fail(format!("{} is not a list", quote(list.name()))))
        }
        other => Ok(other?),
    }
}

/// The body of a golden page: each list once, from head to tail.
pub(super) async fn read_page(context: &mut ScenarioContext, lists: &Lists) -> Result<String, Stop> {
    let mut page = String::new();
    let mut seen = HashSet::new();
    for list in lists.all() {
        if !seen.insert((list.server(), list.key())) {
            continue;
        }
        let packages = read(context, list).await?;
        page += &show(list.key());
        if list.server() != SOURCE_SERVER {
            page += &format!(" on server {}", list.server() + 1);
        }
        page += &format!(": {}\n{}", count_packages(packages.len()), lines(&packages));
    }
    Ok(page)
}

/// The tap shows an expiry on a list that has since been emptied, and the server shows one that a script has set. The
/// simulator has neither scripts nor `PTTL`.
pub(super) async fn require_no_expiry(context: &mut ScenarioContext, list: &List) -> Result<(), Stop> {
    let node = context.servers.node_mut(list.server());
    let mut has_expiry = node.tap.inspect(|commands| commands.iter().any(|command| sets_expiry(command, list)));
    if !has_expiry && node.is_real() {
        has_expiry = node.call::<i64>(cmd("PTTL").arg(list.key())).await? >= 0;
    }
    if has_expiry {
        let message = format!("the relay gave {} an expiry, which would delete its packages", quote(list.name()));
        return Err(Stop::broke("MOVE-1", message));
    }
    Ok(())
}

fn sets_expiry(command: &Command, list: &List) -> bool {
    command.sets_expiry() && command.args.get(1).is_some_and(|key| key == list.key())
}
