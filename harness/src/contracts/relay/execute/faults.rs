//! Faults at the relay's next push. One step sets a fault, and the next step that sends packages waits until it fires.

use std::time::Duration;

use tokio::time::sleep;

use super::process::Process;
use super::servers::POLL;
use crate::contract::ScenarioContext;
use crate::contracts::relay::action::PushFault;
use crate::contracts::relay::plan::List;
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::system::processes::Signal;
use crate::tap::{Effect, Rule};

/// How long a server is down when it restarts.
const DOWN_TIME: Duration = Duration::from_secs(1);
/// The commands that can push to a list on another server.
const PUSHES: [&str; 4] = ["RPUSH", "EVAL", "EVALSHA", "FCALL"];

#[derive(Default)]
pub(super) struct Faults {
    pending: Vec<Pending>,
    has_had_any: bool,
}

impl Faults {
    pub(super) fn has_had_any(&self) -> bool {
        self.has_had_any
    }

    pub(super) fn set(&mut self, context: &ScenarioContext, list: &List, fault: &PushFault) {
        let server = list.server();
        let tap = &context.servers.node(server).tap;
        let mut earlier_faults = tap.faults_fired();
        for pending in self.pending.iter().filter(|pending| pending.server == server) {
            earlier_faults = earlier_faults.max(pending.number);
        }
        let effect = match fault {
            PushFault::Tap(effect) => effect.clone(),
            // The tap holds the push until the server goes down.
            PushFault::Restart | PushFault::Kill => Effect::Pause,
        };
        for command in PUSHES {
            tap.inject(Rule::at(1, command, effect.clone()).optional());
        }
        let number = earlier_faults + 1;
        self.pending.push(Pending { list: list.name().to_owned(), server, fault: fault.clone(), number });
        self.has_had_any = true;
    }

    /// Waits until each fault has fired, and then ends it.
    pub(super) async fn complete(&mut self, context: &ScenarioContext, process: &mut Process) -> Result<(), Stop> {
        // A restart or a kill is the last fault. It is handled first, since the relay may push nothing else until then.
        while process.should_be_running()
            && let Some(pending) = self.pending.pop()
        {
            pending.complete(context, process).await?;
        }
        Ok(())
    }

    pub(super) fn require_all_fired(&self, context: &ScenarioContext) -> Result<(), Stop> {
        match self.pending.iter().find(|pending| !pending.has_fired(context)) {
            Some(pending) => {
                Err(Stop::error(format!("no push to {} triggered the fault that was set", quote(&pending.list))))
            }
            None => Ok(()),
        }
    }
}

/// A fault that no step has waited for yet.
struct Pending {
    list: String,
    server: usize,
    fault: PushFault,
    /// It has fired when its tap has fired this many faults.
    number: usize,
}

impl Pending {
    fn has_fired(&self, context: &ScenarioContext) -> bool {
        context.servers.node(self.server).tap.faults_fired() >= self.number
    }

    async fn wait_until_fired(&self, context: &ScenarioContext) {
        while !self.has_fired(context) {
            sleep(POLL).await;
        }
    }

    async fn complete(self, context: &ScenarioContext, process: &mut Process) -> Result<(), Stop> {
        process.watch_during(context.within("the relay to push", self.wait_until_fired(context))).await?;
        let tap = &context.servers.node(self.server).tap;
        if matches!(self.fault, PushFault::Kill) {
            process.stop(context, Signal::Kill).await?;
        }
        if matches!(self.fault, PushFault::Restart | PushFault::Kill) {
            tap.go_down().await.map_err(Stop::error)?;
            process.watch_for(DOWN_TIME).await?;
        }
        // The fault was also set for the kinds of push that the relay has not used.
        tap.heal();
        tap.come_up().map_err(Stop::error)
    }
}
