//! Making the data look as if a time had passed, so that a long timeout need not be awaited. No worker may be running.

use std::time::Duration;

use redis::{Cmd, cmd};
use sinkcheck_reference::connection::{Connection, Error};

use crate::blackbox::stored::{Key, Snapshot};
use crate::model::error::Stop;
use crate::server::Topology;
use crate::server::keyspace::{self, StoredItem, StoredKey};
use crate::system::runtime::now_ms;

/// A number this close to the present is taken for a Unix time.
const NEAR: Duration = Duration::from_secs(30 * 24 * 3600);
/// Seconds, milliseconds, microseconds and nanoseconds.
const UNITS_IN_A_SECOND: [f64; 4] = [1.0, 1e3, 1e6, 1e9];

/// `must_stay` says which keys must not expire.
pub(super) async fn age(
    servers: &mut Topology,
    snapshot: &Snapshot,
    age: Duration,
    must_stay: impl Fn(&Key) -> bool,
) -> Result<(), Stop> {
    for primary in servers.primaries() {
        let mut connection = servers.node(primary).connect().await?;
        for key in &snapshot.keys {
            let Some(database) = key.database else { continue };
            if servers.owner_of(&key.name).await? == primary {
                connection.call::<()>(cmd("SELECT").arg(database)).await?;
                age_key(&mut connection, key, age, !must_stay(key)).await?;
            }
        }
    }
    Ok(())
}

async fn age_key(connection: &mut Connection, key: &Key, age: Duration, may_expire: bool) -> Result<(), Error> {
    let Some(mut stored) = keyspace::read(connection, std::slice::from_ref(&key.name)).await?.pop() else {
        return Ok(());
    };
    while stored.kind == "zset" && stored.read_more(connection).await? {}
    let mut commands = older_pending_entries(key, age);
    commands.extend(stored.items.iter().filter_map(|item| older_item(&stored, item, age)));
    if let Some(seconds) = stored.time_to_live.filter(|_| may_expire) {
        // Redis deletes a key whose time is not above zero.
        commands.push(cmd("EXPIRE").arg(&key.name).arg(seconds.saturating_sub(age.as_secs())).clone());
    }
    for command in commands {
        match connection.call::<redis::Value>(&command).await {
            // The simulator lacks some of these.
            Ok(_) | Err(Error::Reply(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn older_pending_entries(key: &Key, age: Duration) -> Vec<Cmd> {
    let mut commands = Vec::new();
    let Some(stream) = &key.stream else { return commands };
    for group in &stream.groups {
        // A claim would drop an entry that has been trimmed away, which is for the worker to deal with.
        for (id, pending) in group.pending.iter().filter(|(id, _)| stream.ids.binary_search(id).is_ok()) {
            let mut claim = cmd("XCLAIM");
            claim.arg(&key.name).arg(&group.name).arg(&pending.consumer).arg(0).arg(id.to_string());
            claim.arg("IDLE").arg(pending.idle_milliseconds + age.as_millis() as u64);
            claim.arg("RETRYCOUNT").arg(pending.deliveries).arg("JUSTID");
            commands.push(claim);
        }
    }
    commands
}

fn older_item(key: &StoredKey, item: &StoredItem, age: Duration) -> Option<Cmd> {
    let mut command = Cmd::new();
    match item {
        StoredItem::Member { score, value } => command.arg("ZADD").arg(&key.name).arg(earlier(*score, age)?).arg(value),
        StoredItem::Field { name, value } => {
            command.arg("HSET").arg(&key.name).arg(name).arg(earlier_text(value, age)?)
        }
        StoredItem::Value(value) if key.kind == "string" => {
            command.arg("SET").arg(&key.name).arg(earlier_text(value, age)?).arg("KEEPTTL")
        }
        StoredItem::Value(_) | StoredItem::Entry(_) => return None,
    };
    Some(command)
}

/// None if the number is no Unix time. A whole number stays whole.
fn earlier(number: f64, age: Duration) -> Option<f64> {
    let now = now_ms() as f64 / 1e3;
    let units = UNITS_IN_A_SECOND.into_iter().find(|units| (number / units - now).abs() < NEAR.as_secs_f64())?;
    Some(number - (age.as_secs_f64() * units).ceil())
}

fn earlier_text(value: &[u8], age: Duration) -> Option<String> {
    Some(earlier(str::from_utf8(value).ok()?.parse().ok()?, age)?.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unix_times_are_moved_and_keep_their_unit() {
        let hour = Duration::from_secs(3600);
        let now = now_ms();
        assert_eq!(earlier_text(now.to_string().as_bytes(), hour), Some((now - 3_600_000).to_string()));
        assert_eq!(
            earlier_text(format!("{}.5", now / 1000).as_bytes(), hour),
            Some(format!("{}.5", now / 1000 - 3600))
        );
        for other in ["17", "inf", "NaN", "", &format!("{now}-0"), &(now / 100).to_string()] {
            assert_eq!(earlier_text(other.as_bytes(), hour), None, "{other}");
        }
    }
}
