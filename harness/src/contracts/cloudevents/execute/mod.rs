//! Running the steps, and judging their results.

mod answers;
mod client;
mod delivery;
mod external;
mod golden;
mod inspect;
mod load;
mod publish;
mod receive;
mod recovery;
mod subscribe;
mod tracked;
mod wire;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::time::Duration;

use sinkcheck_reference::connection::Connection;
use sinkcheck_reference::json::Ordered;

use self::subscribe::Subscriber;
use self::tracked::TrackedEvents;
use super::event::{self, Members};
use super::scenario::{self, Action, Plan};
use crate::contract::kinds::AdapterKind;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::Stop;
use crate::subject::Answer;
use crate::subject::Session;
use crate::tap::Rule;

/// How long a step waits to confirm that nothing happens. A busy machine cannot make such a step fail.
const QUIET_PERIOD: Duration = Duration::from_millis(150);

/// The state of a running scenario.
#[derive(Default)]
pub(crate) struct CloudEvents {
    plan: Plan,
    is_strict: bool,
    is_open: bool,
    /// Events that a step has changed, and that are not published yet.
    drafts: HashMap<String, Members>,
    /// The JSON data or payload of each named event, with its members in the scenario's order.
    written_data: HashMap<String, Ordered>,
    tracked: TrackedEvents,
    /// In the order in which they subscribed. A subscriber that has left stays in the list.
    subscribers: Vec<Subscriber>,
    /// The text of the last refusal.
    error: Option<String>,
    lag: Option<Answer>,
    slow_command: Option<String>,
    /// The keys that may exist.
    keys: BTreeSet<String>,
    /// The parts of the tap's log during which the client was publishing.
    publishing: Vec<Range<usize>>,
    /// The harness's own subscribers.
    listeners: Vec<Connection>,
    /// The faults that the tap does not count, such as cutting every connection.
    disruptions: usize,
    /// Whether there is a fault that no retry gets past.
    has_lasting_fault: bool,
    /// Whether a group has been destroyed, and its pending entries with it.
    has_lost_group: bool,
    /// How many events the steps have made up.
    probes: usize,
}

impl Contract for CloudEvents {
    const NAME: &str = "cloudevents";
    const SUBJECT: AdapterKind = AdapterKind { reference: || Box::new(super::reference::Reference::default()) };

    type Subject = AdapterKind;
    type Action = Action;
    type Plan = Plan;

    fn steps() -> Vec<Definition<Action>> {
        scenario::steps()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Plan, Problem> {
        Plan::new(actions, validation)
    }

    fn start(plan: &Plan) -> Self {
        Self { plan: plan.clone(), ..Self::default() }
    }

    async fn execute(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        context.servers.primary_mut().select(self.plan.database()).await?;
        (self.is_strict, self.tracked.faults_so_far) = (context.strict, self.faults(context));
        match action {
            Action::Setting(..) => {}
            Action::Define(name, changes) => {
                let draft = self.drafts.entry(name.clone()).or_insert_with(|| event::standard(name));
                for (member, value) in changes {
                    match value {
                        Some(value) => draft.insert(member.clone(), value.clone().into_value()),
                        None => draft.remove(member),
                    };
                    if let ("data", Some(data)) = (member.as_str(), value) {
                        self.written_data.insert(name.clone(), data.clone());
                    }
                }
            }
            Action::Access(access) => access.apply(context).await?,
            Action::Fault { command, nth, effect, repeats, is_optional } => {
                self.has_lasting_fault |= repeats;
                let mut rule = Rule::at(*nth, command, effect.clone());
                if *repeats {
                    rule = rule.repeating();
                }
                if *is_optional {
                    rule = rule.optional();
                }
                context.servers.tap().inject(rule);
            }
            Action::Sweep(stage) if stage.is_recovery => {}
            Action::Sweep(_) => context.start_schedule(),
            Action::SlowCommand(command) => self.slow_command = Some(command.clone()),
            Action::CutAll => self.cut_connections(context).await?,
            Action::External(step) => self.execute_external_step(context.servers.primary_mut(), step).await?,
            Action::Client(step) => self.execute_client_step(session, context, step).await?,
            Action::Subscriber(who, step) => self.execute_subscriber_step(session, context, who, step).await?,
            Action::Check(check) => self.check(context, check).await?,
        }
        Ok(())
    }

    async fn finish(&mut self, _: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.check_side_effects(context).await
    }
}

impl CloudEvents {
    fn event_named(&mut self, name: &str) -> Members {
        self.drafts.remove(name).unwrap_or_else(|| event::standard(name))
    }
}

/// How long to wait for an expected event or change. The rest of the timeout is for the answer that reports it.
fn wait_limit(context: &ScenarioContext) -> Duration {
    context.timeout / 3
}
