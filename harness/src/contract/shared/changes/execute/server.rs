//! What steps do to the server and its tap between writes.

use redis::cmd;

use crate::contract::ScenarioContext;
use crate::contract::shared::changes::{OldEntry, ServerStep};
use crate::contract::shared::faults;
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::server::{Migration, Node, info_field};
use crate::tap::{Effect, Rule};

/// The data that the harness itself has stored. It is not the sink's, so the checks leave it out.
#[derive(Default)]
pub(crate) struct Prepared {
    strings: Vec<String>,
    /// Keys that held a string until a step removed them.
    removed_strings: Vec<String>,
    old_entries: Vec<OldEntry>,
}

impl Prepared {
    pub(crate) fn is_string(&self, key: &[u8]) -> bool {
        self.strings.iter().any(|string| string.as_bytes() == key)
    }

    /// Every key that has held a string.
    pub(crate) fn all_strings(&self) -> impl Iterator<Item = &String> {
        self.strings.iter().chain(&self.removed_strings)
    }

    pub(crate) fn old_entries(&self) -> &[OldEntry] {
        &self.old_entries
    }

    pub(crate) fn has_old_entries(&self, stream: &[u8]) -> bool {
        self.old_entries.iter().any(|old| old.stream.as_bytes() == stream)
    }

    pub(crate) fn old_entry(&self, stream: &[u8], id: &[u8]) -> Option<&OldEntry> {
        self.old_entries.iter().find(|old| old.stream.as_bytes() == stream && old.id.as_bytes() == id)
    }
}

/// Runs the [`ServerStep`]s of one scenario.
pub(crate) struct ServerChanger {
    /// The sink's database.
    database: u32,
    prepared: Prepared,
    /// A slot that a step has started to move.
    migration: Option<Migration>,
}

impl ServerChanger {
    pub(crate) fn new(database: u32) -> Self {
        Self { database, prepared: Prepared::default(), migration: None }
    }

    pub(crate) fn prepared(&self) -> &Prepared {
        &self.prepared
    }

    pub(crate) async fn apply(&mut self, context: &mut ScenarioContext, step: &ServerStep) -> Result<(), Stop> {
        match step {
            ServerStep::Access(access) => access.apply(context).await?,
            ServerStep::PingReply(line) => context.faults.inject(Rule::at_every("PING", Effect::Reply(line.clone()))),
            ServerStep::Silence(command) => context.faults.inject(Rule::at_every(command, Effect::Pause)),
            ServerStep::SplitReplies => {
                context.faults.inject(Rule::at_every("*", Effect::SplitReplies).optional().surviving_heal());
            }
            ServerStep::SetString(key) => {
                faults::store_string(self.node_of(context, key).await?, key).await?;
                self.prepared.strings.push(key.clone());
            }
            ServerStep::Remove(key) => {
                let node = self.node_of(context, key).await?;
                node.call::<()>(cmd("DEL").arg(key)).await?;
                let removed = self.prepared.strings.extract_if(.., |other| other == key);
                self.prepared.removed_strings.extend(removed);
            }
            ServerStep::AddOldEntry(entry) => {
                let node = self.node_of(context, &entry.stream).await?;
                node.call::<()>(cmd("XADD").arg(&entry.stream).arg(&entry.id).arg("old").arg("entry")).await?;
                self.prepared.old_entries.push(entry.clone());
            }
            ServerStep::CloseIdle => faults::cut_connections(context, "sink").await?,
            ServerStep::Down(stream) => {
                let owner = context.servers.owner_of(stream.as_deref().unwrap_or_default().as_bytes()).await?;
                let tap = &context.servers.node(owner).tap;
                context.within("the sink to read its replies", tap.go_down()).await?.map_err(Stop::error)?;
            }
            ServerStep::Up => {
                for tap in context.servers.taps() {
                    tap.come_up().map_err(Stop::error)?;
                }
            }
            ServerStep::MoveSlot(stream) => {
                let migration = Migration::begin(&mut context.servers, stream.as_bytes()).await?;
                migration.finish(&mut context.servers).await?;
            }
            ServerStep::StartMove(stream) => {
                self.migration = Some(Migration::begin_with_one_key(&mut context.servers, stream.as_bytes()).await?);
            }
            ServerStep::FinishMove => self.finish_move(context).await?,
            ServerStep::MemoryLimit(megabytes) => {
                for node in context.servers.nodes_mut() {
                    limit_memory(node, *megabytes).await?;
                }
            }
            ServerStep::PauseReading(time) => {
                for tap in context.servers.taps() {
                    tap.inject(Rule::stop_reading(*time).optional().surviving_heal());
                }
            }
            ServerStep::Wait(time) => tokio::time::sleep(*time).await,
        }
        Ok(())
    }

    async fn finish_move(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let migration = self.migration.take().ok_or_else(|| Stop::error("no slot is moving"))?;
        if let Some(key) = migration.key_on_both_nodes(&mut context.servers).await? {
            let message = format!("the stream {} is on two nodes: the sink sent ASKING with no ASK for it", quote(key));
            return Err(Stop::broke("CONN-8", message));
        }
        migration.move_keys(&mut context.servers).await?;
        migration.finish(&mut context.servers).await?;
        Ok(())
    }

    /// The node that holds a key, in the sink's database.
    async fn node_of<'s>(&self, context: &'s mut ScenarioContext, key: &str) -> Result<&'s mut Node, Stop> {
        let owner = context.servers.owner_of(key.as_bytes()).await?;
        context.servers.node_mut(owner).select(self.database).await?;
        Ok(context.servers.node_mut(owner))
    }
}

async fn limit_memory(node: &mut Node, megabytes: usize) -> Result<(), Stop> {
    let info: String = node.call(cmd("INFO").arg("memory")).await?;
    let used = info_field(&info, "used_memory").and_then(|used| used.parse::<usize>().ok());
    let used = used.ok_or_else(|| Stop::error("the server does not say how much memory it uses"))?;
    node.configure("maxmemory", &(used + megabytes * 1_000_000).to_string()).await
}
