//! What steps do to the server and its tap between writes.

use redis::cmd;

use super::Cdc;
use crate::contract::ScenarioContext;
use crate::contract::shared::faults;
use crate::contracts::cdc::scenario::ServerStep;
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::server::Migration;
use crate::server::{Node, info_field};
use crate::tap::{Effect, Rule};

impl Cdc {
    pub(super) async fn change_server(&mut self, context: &mut ScenarioContext, step: &ServerStep) -> Result<(), Stop> {
        self.server.note(step, &self.plan.setup);
        let taps = || context.servers.taps();
        match step {
            ServerStep::Access(access) => access.apply(context).await?,
            ServerStep::PingReply(line) => context.faults.inject(Rule::at_every("PING", Effect::Reply(line.clone()))),
            ServerStep::Silence(command) => context.faults.inject(Rule::at_every(command, Effect::Pause)),
            ServerStep::SplitReplies => {
                context.faults.inject(Rule::at_every("*", Effect::SplitReplies).optional().surviving_heal());
            }
            ServerStep::SetString(key) => {
                faults::store_string(self.node_of(context, key).await?, key).await?;
                self.strings.push(key.clone());
            }
            ServerStep::Remove(key) => {
                self.node_of(context, key).await?.call::<()>(cmd("DEL").arg(key)).await?;
                self.removed.extend(self.strings.extract_if(.., |other| other == key));
            }
            ServerStep::AddOldEntry { stream, id } => {
                self.node_of(context, stream)
                    .await?
                    .call::<()>(cmd("XADD").arg(stream).arg(id).arg("old").arg("entry"))
                    .await?;
                self.old_entries.push((stream.clone(), id.clone()));
            }
            ServerStep::CloseIdle => faults::cut_connections(context, "sink").await?,
            ServerStep::Down(stream) => {
                let owner = context.servers.owner_of(stream.as_deref().unwrap_or_default().as_bytes()).await?;
                context
                    .within("the sink to read its replies", context.servers.node(owner).tap.go_down())
                    .await?
                    .map_err(Stop::error)?;
            }
            ServerStep::Up => taps().try_for_each(|tap| tap.come_up()).map_err(Stop::error)?,
            ServerStep::MoveSlot(stream) => {
                Migration::begin(&mut context.servers, stream.as_bytes()).await?.finish(&mut context.servers).await?
            }
            ServerStep::StartMove(stream) => {
                self.migration = Some(Migration::begin_with_one_key(&mut context.servers, stream.as_bytes()).await?)
            }
            ServerStep::FinishMove => {
                let migration = self.migration.take().ok_or_else(|| Stop::error("no slot is moving"))?;
                if let Some(key) = migration.key_on_both_nodes(&mut context.servers).await? {
                    let message =
                        format!("the stream {} is on two nodes: the sink sent ASKING with no ASK for it", quote(key));
                    return Err(Stop::broke("CONN-8", message));
                }
                migration.move_keys(&mut context.servers).await?;
                migration.finish(&mut context.servers).await?
            }
            ServerStep::MemoryLimit(megabytes) => {
                for node in context.servers.nodes_mut() {
                    let info: String = node.call(cmd("INFO").arg("memory")).await?;
                    let used = info_field(&info, "used_memory").and_then(|used| used.parse::<usize>().ok());
                    let used = used.ok_or_else(|| Stop::error("the server does not say how much memory it uses"))?;
                    node.configure("maxmemory", &(used + megabytes * 1_000_000).to_string()).await?;
                }
            }
            ServerStep::PauseReading(time) => {
                taps().for_each(|tap| tap.inject(Rule::stop_reading(*time).optional().surviving_heal()));
            }
            ServerStep::Wait(time) => tokio::time::sleep(*time).await,
        }
        Ok(())
    }

    /// The node that holds a key, in the sink's database.
    async fn node_of<'s>(&self, context: &'s mut ScenarioContext, key: &str) -> Result<&'s mut Node, Stop> {
        let owner = context.servers.owner_of(key.as_bytes()).await?;
        context.servers.node_mut(owner).select(self.plan.setup.database()).await?;
        Ok(context.servers.node_mut(owner))
    }
}
