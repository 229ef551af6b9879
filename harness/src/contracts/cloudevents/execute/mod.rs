//! Running the steps.
//!
//! [`CloudEvents`] owns the parts of a running scenario, and does nothing but pass each step to a function in another
//! file. That function gets only the parts that it needs, so its signature shows what the step can change.

mod acknowledge;
mod answers;
mod backlog;
mod client;
mod entries;
mod faults;
mod finish;
mod generated;
mod other_clients;
mod pending;
mod publish;
mod receive;
mod recovery;
mod requests;
mod server_checks;
mod subscribe;
mod timing;

use self::client::{Client, ClientState};
use self::faults::Faults;
use self::other_clients::OtherClients;
use self::recovery::Recovering;
use self::subscribe::Subscription;
use super::compare::side_effects::{self, AllowedCommands};
use super::compare::{commands, delivery, entry, results};
use super::record::{Events, Subscribers};
use super::reference::Reference;
use super::scenario::{self, Action, Arrival, ClientStep, EventCheck, ExpectedOutcome, Settings, SubscriberStep};
use crate::contract::kinds::AdapterKind;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::Stop;
use crate::subject::Session;

/// The state of a running scenario.
pub(crate) struct CloudEvents {
    settings: Settings,
    client: ClientState,
    other_clients: OtherClients,
    faults: Faults,
    events: Events,
    subscribers: Subscribers,
}

impl Contract for CloudEvents {
    const NAME: &str = "cloudevents";
    const SUBJECT: AdapterKind = AdapterKind { reference: || Box::new(Reference::default()) };

    type Subject = AdapterKind;
    type Action = Action;
    type Plan = Settings;

    fn steps() -> Vec<Definition<Action>> {
        scenario::steps()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Settings, Problem> {
        scenario::plan(actions, validation)
    }

    fn start(settings: &Settings) -> Self {
        Self {
            settings: settings.clone(),
            client: ClientState::default(),
            other_clients: OtherClients::default(),
            faults: Faults::default(),
            events: Events::default(),
            subscribers: Subscribers::default(),
        }
    }

    async fn execute(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        context.servers.primary_mut().select(self.settings.database()).await?;
        self.events.set_faults_so_far(self.faults.count(context));
        match action {
            Action::Setting(..) => {}
            Action::Define(name, changes) => self.events.define(name, changes),
            Action::Access(access) => access.apply(context).await?,
            Action::Fault(fault) => self.faults.inject(context, fault),
            Action::Sweep(stage) if stage.is_recovery => {}
            Action::Sweep(_) => context.start_schedule(),
            Action::SlowCommand(command) => self.faults.set_slow_command(command),
            Action::CutAll => self.faults.cut_connections(context).await?,
            Action::OtherClient(step) => {
                let Self { settings, other_clients, faults, events, subscribers, .. } = self;
                other_clients.run(context.servers.primary_mut(), settings, faults, events, subscribers, step).await?;
            }
            Action::Client(step) => self.run_client_step(session, context, step).await?,
            Action::Subscriber(who, step) => self.run_subscriber_step(session, context, who, step).await?,
            Action::Check(check) => self.run_check(session, context, check).await?,
        }
        Ok(())
    }

    async fn finish(&mut self, _: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        let allowed = AllowedCommands {
            settings: &self.settings,
            events: &self.events,
            subscribers: &self.subscribers,
            publish_calls: self.client.publish_calls(),
            had_fault: self.faults.count(context) > 0,
            is_strict: context.strict,
        };
        context.servers.tap().inspect(|commands| {
            side_effects::check_handshakes(commands, &self.settings)?;
            allowed.check(commands)
        })?;
        let mut keys = self.events.streams();
        keys.extend(self.client.streams());
        keys.extend(self.other_clients.keys());
        finish::check_keys(context.servers.primary_mut(), self.settings.database(), &keys).await
    }
}

impl CloudEvents {
    async fn run_client_step(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        step: &ClientStep,
    ) -> Result<(), Stop> {
        let Self { settings, client, faults, events, subscribers, .. } = self;
        let client = &mut Client::new(session, settings, client);
        match step {
            ClientStep::Publish { events: names, destination, must_succeed } => {
                client.open(context).await?;
                publish::publish(client, context, faults, events, names, destination.as_deref()).await?;
                let expect = if *must_succeed { ExpectedOutcome::Success } else { ExpectedOutcome::Either };
                publish::check_outcomes(client, events, names, expect)
            }
            ClientStep::AskLag { group, streams } => {
                client.open(context).await?;
                client.ask_for_lag(streams, group).await
            }
            ClientStep::SubscribeMany(many) => {
                generated::subscribe_many(client, context, faults, events, subscribers, many).await
            }
            ClientStep::Restart => requests::restart(client, context, subscribers).await,
            ClientStep::IsRefused => requests::expect_refusal(client, context).await,
        }
    }

    async fn run_subscriber_step(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        step: &SubscriberStep,
    ) -> Result<(), Stop> {
        let Self { settings, client, faults, events, subscribers, .. } = self;
        let client = &mut Client::new(session, settings, client);
        match step {
            SubscriberStep::Subscribe { sources, options, resume, expect } => {
                let mut options = options.clone();
                if let Some(resume) = resume {
                    options.insert("resume".into(), subscribe::token(events, subscribers, resume)?.into());
                }
                let subscription = Subscription { name: who, sources, options: &options };
                subscribe::subscribe(client, context, faults, subscribers, subscription, *expect).await
            }
            SubscriberStep::Leave(exit) => subscribe::leave(client, context, subscribers, who, *exit).await,
            SubscriberStep::StayBusy(time) => {
                tokio::time::sleep(*time).await;
                Ok(())
            }

            SubscriberStep::Receive(names, arrival) => {
                receive::listed(client, context, events, subscribers, &[who], names, *arrival).await
            }
            SubscriberStep::Share { with, events: names } => {
                receive::listed(client, context, events, subscribers, &[who, with], names, Arrival::Unordered).await
            }
            SubscriberStep::ReceiveTheRest(names) => {
                receive::the_rest(client, context, events, subscribers, who, names).await
            }
            SubscriberStep::ReceiveAlone { rival, events: names } => {
                receive::alone(client, context, events, subscribers, who, rival, names).await
            }
            SubscriberStep::ReceiveNothing => {
                receive::nothing(client, context, events, subscribers.named_mut(who)).await
            }
            SubscriberStep::Take(count) => {
                receive::take(client, context, events, subscribers.named_mut(who), *count).await
            }
            SubscriberStep::TryToTake => {
                receive::try_to_take(client, context, events, subscribers.named_mut(who)).await
            }
            SubscriberStep::ReceiveFromEach(sources) => {
                generated::receive_from_each(client, context, faults, events, subscribers, who, sources).await
            }
            SubscriberStep::TakeUntil { event, busy } => {
                let subscriber = subscribers.named_mut(who);
                generated::take_until(client, context, faults, events, subscriber, event, busy.as_deref()).await
            }
            SubscriberStep::FallBehind(backlog) => backlog::fall_behind(client, context, who, backlog).await,

            SubscriberStep::Acknowledge { events: names, must_succeed } => {
                let subscriber = subscribers.named_mut(who);
                acknowledge::acknowledge(client, context, faults, events, subscriber, names, *must_succeed).await
            }
            SubscriberStep::HasNothingPending => {
                acknowledge::check_nothing_pending(context, events, subscribers.named(who)).await
            }
            SubscriberStep::HasLostNothing => {
                acknowledge::check_nothing_lost(context, faults, events, subscribers.named(who)).await
            }

            SubscriberStep::ReceiveOrReport(names) => {
                let indices = events.find_all(names);
                let subscriber = subscribers.named_mut(who);
                Recovering::new(client, context, faults, events, subscriber).receive_or_report(&indices).await
            }
            SubscriberStep::Outlive { sources, faults: count } => {
                let subscriber = subscribers.named_mut(who);
                Recovering::new(client, context, faults, events, subscriber).outlive(sources, *count).await
            }
            SubscriberStep::WaitThroughOutage => {
                let subscriber = subscribers.named_mut(who);
                Recovering::new(client, context, faults, events, subscriber).wait_through_outage().await
            }
        }
    }

    /// No check sends the client a request.
    async fn run_check(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        check: &EventCheck,
    ) -> Result<(), Stop> {
        let Self { settings, client, events, subscribers, .. } = self;
        let client = &mut Client::new(session, settings, client);
        let tap = context.servers.tap();
        match check {
            EventCheck::Published { events: names, expect } => publish::check_outcomes(client, events, names, *expect),
            EventCheck::Receivers(name, expected) => results::check_receivers(events.named(name), *expected),
            EventCheck::ErrorNames(words) => results::check_error(client.last_error(), words),
            EventCheck::Lag(Some(rows)) => requests::check_lag(client, rows, context.strict),
            EventCheck::Lag(None) => requests::check_lag_is_refused(client),
            EventCheck::Entry(name, fields) => entry::check_fields(events.named(name), fields, settings.data_field()),
            EventCheck::TrimClause(clause) => tap.inspect(|sent| commands::check_trim_clause(sent, clause)),
            EventCheck::ReadCount(count) => tap.inspect(|sent| commands::check_read_count(sent, *count)),
            EventCheck::CameWith(name, members) => {
                let received = subscribers.last_delivery(Some(events.find(name)))?;
                delivery::check_members(&name.text, &received.event, members)
            }
            EventCheck::Token(name, expected) => {
                delivery::check_token(subscribers.last_delivery(Some(events.find(name)))?, expected)
            }
            EventCheck::Golden => finish::check_golden(context, settings, events, subscribers),
            EventCheck::Server(check) => server_checks::wait_for(context, events, check).await,
        }
    }
}
