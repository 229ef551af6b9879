//! The states in which a real server refuses commands: entering one, and leaving it.

use std::time::Duration;

use redis::{Value, cmd};
use sinkcheck_reference::connection::Connection;

use super::Traits;
use crate::blackbox::stored::{Key, set_aside_name};
use crate::model::deployment::TopologyKind::{Cluster, Sentinel};
use crate::model::error::Stop;
use crate::server::{Node, Topology, info_field, poll_until};

const WRONG_VALUE: &str = "sinkcheck put this here to give the key the wrong type";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ServerState {
    OutOfMemory,
    ReadOnly,
    TooFewReplicas,
    WrongType,
    NoPermission,
    /// `MISCONF`.
    CannotSave,
    Busy,
    TooManyClients,
}

impl ServerState {
    pub(super) fn traits(self) -> Traits {
        match self {
            Self::OutOfMemory => Traits::of_real_server("out of memory"),
            Self::ReadOnly => Traits { not_on: &[Sentinel, Cluster], ..Traits::of_real_server("read-only") },
            Self::TooFewReplicas => Traits::of_real_server("too few replicas"),
            Self::WrongType => Traits { name: "wrong type", may_seem_permanent: true, ..Traits::default() },
            Self::NoPermission => Traits {
                name: "no permission",
                may_seem_permanent: true,
                needs_managed_server: true,
                ..Traits::default()
            },
            Self::CannotSave => Traits {
                needs_failing_disk: true,
                not_on: &[Sentinel, Cluster],
                ..Traits::of_real_server("cannot save")
            },
            Self::Busy => Traits::of_real_server("busy"),
            Self::TooManyClients => Traits::of_real_server("too many clients"),
        }
    }
}

/// A key that gets the wrong type.
#[derive(Clone)]
pub(super) struct KeyName {
    database: u32,
    name: Vec<u8>,
}

/// Those of these keys that the program adds event after event to.
pub(super) fn collections<'a>(keys: impl Iterator<Item = &'a Key>) -> Vec<KeyName> {
    let collections = keys.filter(|key| key.kind != "string" && key.holds_several_events());
    collections.filter_map(|key| Some(KeyName { database: key.database?, name: key.name.clone() })).collect()
}

/// How to leave the state that the primaries are in, each by its position.
pub(super) struct Undo(Vec<(usize, Way)>);

enum Way {
    Command(String),
    PutBack(Vec<KeyName>),
    /// With the connection that runs the script.
    KillScript(Connection),
}

/// The program's commands must be held meanwhile. `keys` are those that a wrong type is for.
pub(super) async fn enter(servers: &mut Topology, state: ServerState, keys: &[KeyName]) -> Result<Undo, Stop> {
    let mut ways = Vec::new();
    for primary in servers.primaries() {
        let mut its_keys = Vec::new();
        for key in keys.iter().filter(|_| state == ServerState::WrongType) {
            if servers.owner_of(&key.name).await? == primary {
                its_keys.push(key.clone());
            }
        }
        ways.push((primary, enter_one(servers.node_mut(primary), state, &its_keys).await?));
    }
    Ok(Undo(ways))
}

async fn enter_one(node: &mut Node, state: ServerState, keys: &[KeyName]) -> Result<Way, Stop> {
    let undo = match state {
        ServerState::OutOfMemory => {
            run(node, "CONFIG SET maxmemory 1").await?;
            "CONFIG SET maxmemory 0".into()
        }
        ServerState::ReadOnly => {
            // Nothing can listen on port 0, so the replica keeps its data and reaches no other server.
            run(node, "REPLICAOF 127.0.0.1 0").await?;
            "REPLICAOF NO ONE".into()
        }
        ServerState::TooFewReplicas => {
            run(node, "CONFIG SET min-replicas-to-write 9").await?;
            "CONFIG SET min-replicas-to-write 0".into()
        }
        ServerState::NoPermission => {
            run(node, "ACL SETUSER default -@write -@pubsub -@scripting").await?;
            "ACL SETUSER default +@all".into()
        }
        ServerState::TooManyClients => {
            let [_, usual]: [String; 2] = node.call(cmd("CONFIG").arg("GET").arg("maxclients")).await?;
            run(node, "CONFIG SET maxclients 1").await?;
            format!("CONFIG SET maxclients {usual}")
        }
        ServerState::CannotSave => {
            fail_to_save(node).await?;
            "CONFIG SET stop-writes-on-bgsave-error no".into()
        }
        ServerState::Busy => return run_endless_script(node).await.map(Way::KillScript),
        ServerState::WrongType => return set_aside(node, keys).await.map(Way::PutBack),
    };
    Ok(Way::Command(undo))
}

/// The program's commands must be held meanwhile.
pub(super) async fn leave(servers: &mut Topology, undo: Undo) -> Result<(), Stop> {
    for (primary, way) in undo.0 {
        leave_one(servers.node_mut(primary), way).await?;
    }
    Ok(())
}

async fn leave_one(node: &mut Node, way: Way) -> Result<(), Stop> {
    match way {
        Way::Command(command) => run(node, &command).await,
        Way::PutBack(keys) => put_back(node, &keys).await,
        Way::KillScript(mut script) => {
            // The program may have killed it already.
            let _ = run(node, "SCRIPT KILL").await;
            let ended = tokio::time::timeout(Duration::from_secs(30), script.receive()).await;
            ended.map(drop).map_err(|_| Stop::error("the script that kept the server busy did not end"))
        }
    }
}

async fn run(node: &mut Node, command: &str) -> Result<(), Stop> {
    let mut words = redis::Cmd::new();
    words.arg(Vec::from_iter(command.split(' ')));
    node.administer(&words).await
}

async fn fail_to_save(node: &mut Node) -> Result<(), Stop> {
    run(node, "CONFIG SET stop-writes-on-bgsave-error yes").await?;
    // Writes stop only on a server that is meant to save. No scenario makes this many changes, so it never saves by itself.
    node.set("save", "1000000 1000000000").await?;
    run(node, "BGSAVE").await?;
    let has_failed = poll_until(async || {
        let info = node.info("persistence").await.ok()?;
        let is_over = info_field(&info, "rdb_bgsave_in_progress")? == "0";
        (is_over && info_field(&info, "rdb_last_bgsave_status")? == "err").then_some(())
    });
    has_failed.await.ok_or_else(|| Stop::error("the server's snapshot did not fail"))
}

async fn run_endless_script(node: &mut Node) -> Result<Connection, Stop> {
    run(node, "CONFIG SET lua-time-limit 10").await?;
    let mut script = node.connect().await?;
    script.send(&cmd("EVAL").arg("while true do end").arg(0).get_packed_command()).await?;
    let is_busy = poll_until(async || node.call::<()>(&cmd("PING")).await.err().filter(|it| it.code() == Some("BUSY")));
    is_busy.await.ok_or_else(|| Stop::error("the server did not become busy"))?;
    Ok(script)
}

/// Gives the keys that were there.
async fn set_aside(node: &mut Node, keys: &[KeyName]) -> Result<Vec<KeyName>, Stop> {
    let mut moved = Vec::new();
    for key in keys {
        node.select(key.database).await?;
        if node.call(cmd("EXISTS").arg(&key.name)).await? {
            node.call::<()>(cmd("RENAME").arg(&key.name).arg(set_aside_name(&key.name))).await?;
            node.call::<()>(cmd("SET").arg(&key.name).arg(WRONG_VALUE)).await?;
            moved.push(key.clone());
        }
    }
    Ok(moved)
}

async fn put_back(node: &mut Node, keys: &[KeyName]) -> Result<(), Stop> {
    for key in keys {
        node.select(key.database).await?;
        // If the program has replaced the key, what was set aside stays there, and still counts as stored.
        let value = node.call::<Value>(cmd("GET").arg(&key.name)).await;
        if value.is_ok_and(|value| value == Value::BulkString(WRONG_VALUE.into())) {
            node.call::<()>(cmd("RENAME").arg(set_aside_name(&key.name)).arg(&key.name)).await?;
        }
    }
    Ok(())
}
