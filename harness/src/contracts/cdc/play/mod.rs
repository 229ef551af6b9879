//! Carrying a plan out, and judging what comes of it.

mod connect;
mod pacing;
mod server;
mod stored;
mod wire;
mod write;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::scenario::{Action, Check, Plan};
use crate::error::Stop;
use crate::run::Stage;

/// What a sink has beside its command timeout to get over one fault (O-17).
const RECOVERY: Duration = Duration::from_secs(10);

/// One scenario under way.
pub(crate) struct Cdc {
    plan: Arc<Plan>,
    /// None before the sink is opened; then whether it connected.
    is_connected: Option<bool>,
    /// One for each write that has been made.
    done: Vec<Done>,
    /// What the harness itself stored: keys that hold strings, and old entries by stream and id.
    strings: Vec<String>,
    old_entries: Vec<(String, String)>,
}

/// What came of a write.
struct Done {
    /// The tap's tick at its start.
    began: u64,
    /// The clock while it lasted, in milliseconds.
    window: RangeInclusive<u64>,
    succeeded: bool,
    /// Whether DLV-5 excuses repeats in it.
    may_repeat: bool,
}

impl Cdc {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self { plan, is_connected: None, done: Vec::new(), strings: Vec::new(), old_entries: Vec::new() }
    }

    pub(super) async fn act(&mut self, stage: &mut Stage, action: &Action) -> Result<(), Stop> {
        if matches!(action, Action::Connect | Action::Send(_)) && self.is_connected.is_none() {
            self.is_connected = Some(connect::open(stage, &self.plan).await?);
        }
        match action {
            Action::Declare(_) | Action::Connect => Ok(()),
            Action::Server(step) => self.change_server(stage, step).await,
            Action::Send(_) if self.is_connected == Some(false) => Ok(()),
            Action::Send(_) => {
                let done = write::write(stage, &self.plan.setup, &self.plan.writes[self.done.len()]).await?;
                self.done.push(done);
                Ok(())
            }
            Action::Check(Check::Wire(check)) => self.check_commands(&stage.commands(), check),
            Action::Check(check) => self.check_stored(stage, check).await,
        }
    }
}
