//! The server as the steps so far will leave it. A step that is impossible in that state is refused.

use std::collections::HashSet;

use super::conflicts::Conflicts;
use super::whole::Plan;
use super::write::Write;
use crate::contract::Problem;
use crate::contract::shared::changes::{OldEntry, ServerStep, WriteFault};
use crate::model::escape::quote;

const ALREADY_MOVING: &str = "a slot is moving already";

/// Which keys the sink may write to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum KeyNames {
    /// Only the streams that `cdc`'s rules name.
    #[default]
    Known,
    Any,
}

#[derive(Default)]
pub(super) struct PlannedServer {
    key_names: KeyNames,
    /// The keys that may exist.
    keys: HashSet<String>,
    old_entries: Vec<OldEntry>,
    /// The streams whose nodes are down. None stands for the only server.
    down: HashSet<Option<String>>,
    is_slot_moving: bool,
    has_pending_fault: bool,
}

impl PlannedServer {
    pub(super) fn new(key_names: KeyNames) -> Self {
        Self { key_names, ..Self::default() }
    }

    pub(super) fn is_slot_moving(&self) -> bool {
        self.is_slot_moving
    }

    /// Whether the next write may find that a connection or a slot is lost.
    pub(super) fn has_pending_fault(&self) -> bool {
        self.has_pending_fault
    }

    pub(super) fn has_old_entry(&self, entry: &OldEntry) -> bool {
        self.old_entries.contains(entry)
    }

    pub(super) fn change(&mut self, step: &ServerStep, plan: &Plan, conflicts: &mut Conflicts) -> Result<(), Problem> {
        match step {
            ServerStep::Access(access) => {
                for (what, value) in access.effects() {
                    conflicts.set(&what, value)?;
                }
            }
            ServerStep::PingReply(line) => conflicts.set_once("the answer to PING", line)?,
            ServerStep::Silence(command) => conflicts.set_once("the answer to PING", command)?,
            ServerStep::SplitReplies => conflicts.set("how replies arrive", ())?,
            ServerStep::MemoryLimit(megabytes) => conflicts.set("the memory limit", megabytes)?,
            ServerStep::PauseReading(time) => conflicts.set("the pause in reading", time)?,
            ServerStep::SetString(key) => {
                conflicts.set(&the_key(key), "a string")?;
                self.keys.insert(key.clone());
            }
            ServerStep::AddOldEntry(entry) => {
                conflicts.set_once(&the_key(&entry.stream), "a stream")?;
                self.keys.insert(entry.stream.clone());
                self.old_entries.push(entry.clone());
            }
            ServerStep::Remove(key) => {
                let may_exist = self.keys.remove(key);
                if !may_exist && self.key_names == KeyNames::Known {
                    return Err(format!("no earlier step makes {}", the_key(key)).into());
                }
                conflicts.unset(&the_key(key));
            }
            ServerStep::MoveSlot(_) => self.move_slot(plan)?,
            ServerStep::StartMove(_) => {
                self.move_slot(plan)?;
                self.is_slot_moving = true;
            }
            ServerStep::FinishMove if !self.is_slot_moving => return Err("no slot has started to move".into()),
            ServerStep::FinishMove => self.is_slot_moving = false,
            ServerStep::CloseIdle if plan.connecting_step.is_none() => {
                return Err("there is no connection to close yet: \"the sink connects\" comes first".into());
            }
            ServerStep::CloseIdle => self.has_pending_fault = true,
            ServerStep::Down(stream) => {
                if !self.down.insert(stream.clone()) {
                    return Err("this server is already down".into());
                }
                self.has_pending_fault = true;
            }
            ServerStep::Up if self.down.is_empty() => return Err("no server is down".into()),
            ServerStep::Up => self.down.clear(),
            ServerStep::Wait(_) => {}
        }
        Ok(())
    }

    fn move_slot(&mut self, plan: &Plan) -> Result<(), Problem> {
        if self.is_slot_moving {
            return Err(ALREADY_MOVING.into());
        }
        if plan.setup.cluster.is_none() {
            return Err("a slot moves only in a cluster".into());
        }
        self.has_pending_fault = true;
        Ok(())
    }

    pub(super) fn add_write(&mut self, write: &Write, plan: &Plan) -> Result<(), Problem> {
        if self.is_slot_moving && write.faults.iter().any(|fault| matches!(fault, WriteFault::SlotMove { .. })) {
            return Err(ALREADY_MOVING.into());
        }
        // In a cluster a later write may be the first to use the node that was lost.
        if plan.setup.cluster.is_none() {
            self.has_pending_fault = false;
        }
        self.keys.insert(write.stream.clone());
        Ok(())
    }
}

fn the_key(key: &str) -> String {
    format!("the key {}", quote(key))
}
