//! Running a plan, and checking the results.

mod any_format;
mod blame;
mod connect;
mod faults;
mod pacing;
mod page;
mod server;
mod skew;
mod stored;
mod wire;
mod write;
mod xadd;

use std::sync::Arc;
use std::time::Duration;

use blame::ServerState;
pub(super) use blame::controls;

use super::scenario::{Action, Assertion, NamedValues, Plan, Write};
use crate::contract::ScenarioContext;
use crate::contract::shared::clock::Window;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::server::Migration;
use crate::subject::Session;

/// How long a sink may take to recover from one fault, in addition to its command timeout (O-17).
const RECOVERY: Duration = Duration::from_secs(10);

/// One running scenario.
pub(crate) struct Cdc {
    plan: Arc<Plan>,
    /// In a control: the settings that the sink gets in other words than the plan's.
    reworded: NamedValues,
    server: ServerState,
    /// None before the sink is opened; then whether it connected.
    is_connected: Option<bool>,
    /// One for each write that has been made.
    write_results: Vec<WriteResult>,
    /// What the harness itself stored: keys that hold strings, and old entries by stream and id.
    pub(super) strings: Vec<String>,
    pub(super) old_entries: Vec<(String, String)>,
    /// Keys that held a string until a step removed them.
    removed: Vec<String>,
    /// A slot that a step has started to move.
    migration: Option<Migration>,
}

/// The result of one write.
struct WriteResult {
    /// The tap's ticks at its start and at its answer.
    began: u64,
    ended: u64,
    window: Window,
    succeeded: bool,
    /// Whether DLV-5 allows the write to repeat entries.
    may_repeat: bool,
    /// A check of the write that the sink's commands never reached.
    unreached: Option<String>,
}

impl Cdc {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self {
            plan,
            reworded: NamedValues::new(),
            server: ServerState::default(),
            is_connected: None,
            write_results: Vec::new(),
            strings: Vec::new(),
            old_entries: Vec::new(),
            removed: Vec::new(),
            migration: None,
        }
    }

    pub(super) async fn execute_action(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        if matches!(action, Action::Connect | Action::Send(_)) && self.is_connected.is_none() {
            self.check_retention(context)?;
            let answer = connect::open(session, context, &self.plan, &self.reworded).await?;
            match (self.check_connecting(context, &answer), &answer) {
                (Err(stop), Err(error)) => {
                    return Err(Self::unless_it_never_connects(session, context, error, stop).await);
                }
                (checked, _) => self.is_connected = Some(checked?),
            }
        }
        match action {
            Action::Declare(_) | Action::Connect => Ok(()),
            Action::Server(step) => self.change_server(context, step).await,
            Action::Send(_) if self.is_connected == Some(false) => Ok(()),
            Action::Send(_) => {
                let plan = self.plan.clone();
                let writes = self.due(&plan);
                for write in writes {
                    let number = self.write_results.len() + 1;
                    let written = self.write(session, context, write).await;
                    written.map_err(|stop| if writes.len() > 1 { name_write(stop, number, write) } else { stop })?;
                }
                Ok(())
            }
            Action::Assertion(check) => {
                let checked = match check {
                    Assertion::Wire(check) => {
                        self.check_commands(&context.commands(), check).map_err(|stop| self.blame_commands(check, stop))
                    }
                    _ => self.check_stored(context, check).await,
                };
                self.unless_skewed(session, context, checked).await
            }
        }
    }

    /// The writes of the step that is running.
    fn due<'p>(&self, plan: &'p Plan) -> &'p [Write] {
        plan.writes[self.write_results.len()..].chunk_by(|one, next| one.step == next.step).next().unwrap_or_default()
    }

    /// The numbers, from 1, of the writes that the sink has refused.
    pub(super) fn refused_writes(&self) -> Vec<usize> {
        (1..).zip(&self.write_results).filter(|(_, written)| !written.succeeded).map(|(number, _)| number).collect()
    }

    pub(super) async fn final_checks(&self, session: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        let checked = self.check_wire(&context.commands());
        self.unless_skewed(session, context, checked).await?;
        // This comes last, because a sink that leaves changes out also misses these checks, and should fail for that.
        match (1..).zip(&self.write_results).find_map(|(number, written)| Some((number, written.unreached.as_ref()?))) {
            Some((number, what)) => Err(Stop::error(format!("in write {number}, {what}"))),
            None => Ok(()),
        }
    }

    /// A clock that is ahead by more than the retention trims each entry as it is added.
    fn check_retention(&self, context: &ScenarioContext) -> Result<(), Stop> {
        let retention = self.plan.setup.trim().filter(|trim| trim.by_age && trim.number > 0);
        match retention.is_some_and(|trim| Duration::from_secs(trim.number.unsigned_abs()) <= context.clock_skew) {
            true => Err(Stop::Unsupported("the retention is no longer than --clock-skew".into())),
            false => Ok(()),
        }
    }
}

/// For a step that makes many writes, says which one failed.
fn name_write(mut stop: Stop, number: usize, write: &Write) -> Stop {
    if let Stop::Fail(failure) = &mut stop {
        let stream = excerpt(&quote(&write.stream), 60);
        failure.message = format!("write {number}, to the stream {stream}: {}", failure.message);
    }
    stop
}
