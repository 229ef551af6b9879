//! One scenario with its program running: the start without a fault, and the steps that follow.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::census::{Census, UsualCopies};
use super::faults::Faults;
use super::feed::{Feed, Pace};
use super::finder::Finder;
use super::launch::Target;
use super::ledger::{Answer, Ledger};
use super::plan::Plan;
use super::steps::Action;
use super::subscriber::Subscriber;
use super::supervisor::Supervisor;
use super::wire::Wire;
use super::{diagnosis, store};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::server::replication;
use crate::subject::{InputKind, Promise, Writer};

/// Not 0, so that a program which forgets to select it shows.
const DATABASE: u32 = 3;
/// A program that is slow to store its first event is waiting, not working, so the next may start beside it.
const STARTING_TURN: Duration = Duration::from_secs(3);
/// How long a recovery is awaited that the program has not promised.
const UNPROMISED_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Trial {
    pub(super) writer: Rc<Writer>,
    pub(super) plan: Plan,
    pub(super) ledger: Ledger,
    pub(super) feed: Feed,
    pub(super) faults: Faults,
    pub(super) finder: Finder,
    pub(super) subscriber: Subscriber,
    pub(super) target: Target,
    /// Which of the scenario's servers takes writes.
    pub(super) primary: usize,
    /// The only key or channel to look in, if the profile names one.
    pub(super) only: Option<Vec<u8>>,
    /// What the server held after the start.
    pub(super) first_census: Census,
    pub(super) usual: UsualCopies,
    /// How long the program took to store an event once it was running.
    pub(super) latency: Duration,
    pub(super) has_command_per_event: bool,
    /// Set when the program stopped taking or writing events, after which no fault can be placed.
    pub(super) is_stuck: bool,
    pub(super) timeout: Duration,
}

impl Trial {
    /// Starts the program, and sends events until it stores them.
    pub(super) async fn start(context: &mut ScenarioContext, plan: &Plan) -> Result<Self, Stop> {
        let writer = context.writer()?.clone();
        if plan.signal.is_some() && !writer.can_be_signalled() {
            return Err(Stop::Unsupported(
                "the sink cannot be sent a signal: it needs a process of its own, on Unix".into(),
            ));
        }
        let turn = writer.starting.acquire().await.map_err(Stop::error)?;
        let target = prepare_servers(context, &writer, plan).await?;
        let ledger = Ledger::new(writer.profile().is_none_or(|profile| profile.acknowledges));
        let mut subscriber = Subscriber::default();
        subscriber.listen(&context.nodes[0]).await?;
        let supervisor = Supervisor::new(&writer.launch, target.clone(), &ledger, &context.log, context.timeout)?;
        let installation = supervisor.installation.clone();
        let finder = Finder::new(&ledger.tokens, installation.as_ref(), context.timeout);
        let wire = Wire::new(context.nodes[0].tap.watcher());
        let mut trial = Self {
            feed: Feed::new(supervisor, wire, &ledger, if finder.decodes() { 2 } else { 10 }),
            only: installation.and_then(|it| Some(it.fill(it.profile.key.as_ref()?).into_bytes())),
            writer: writer.clone(),
            plan: plan.clone(),
            ledger,
            faults: Faults::default(),
            finder,
            subscriber,
            target,
            primary: 0,
            first_census: Census::default(),
            usual: UsualCopies::default(),
            latency: Duration::ZERO,
            has_command_per_event: false,
            is_stuck: false,
            timeout: context.timeout,
        };
        let giving_way = async {
            tokio::time::sleep(STARTING_TURN).await;
            drop(turn);
            std::future::pending().await
        };
        tokio::select! {
            warmed = trial.warm_up(context) => warmed?,
            never = giving_way => never,
        }
        Ok(trial)
    }

    async fn warm_up(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let first = loop {
            let census = self.wait_and_look(context).await?;
            let is_late = self.ledger.began.elapsed() > self.timeout;
            match census.first() {
                Some(first) if !self.feed.supervisor.has_forked => break first,
                _ if is_late || diagnosis::is_hopeless(self, context) => {
                    return Err(diagnosis::no_events(self, context).await);
                }
                _ => {}
            }
        };
        // A program that follows a file or listens on a port may not have been ready for the first events.
        if self.writer.profile().is_some_and(|profile| profile.input != InputKind::Stdin) {
            let early = &mut self.ledger.events().all[..first];
            early
                .iter_mut()
                .filter(|event| event.answer != Answer::Acknowledged)
                .for_each(|event| event.answer = Answer::NotGiven);
        }
        self.feed.wire.learn();
        self.feed.begin_normal_pace();

        // A second round shows a whole record, and how long an event takes.
        let (began, next) = (Instant::now(), self.ledger.len());
        loop {
            self.first_census = self.wait_and_look(context).await?;
            let has_answered = self.ledger.events().all[first..].iter().any(|event| !self.ledger.is_unanswered(event));
            if has_answered && self.first_census.last() >= Some(next) {
                break;
            }
            if began.elapsed() > self.timeout {
                self.give_up(began, next);
                break;
            }
        }
        (self.latency, self.usual) = (began.elapsed(), self.first_census.usual_copies());
        self.has_command_per_event = 3 * self.feed.wire.writes() >= self.ledger.len();
        // An adapter of another format need not read `databaseName`. It must stay in the database that it began in.
        if self.writer.profile().is_none() {
            self.target.database = self.first_census.places.iter().find_map(|place| place.database).unwrap_or(0);
        }
        Ok(())
    }

    pub(super) async fn step(&mut self, context: &mut ScenarioContext, action: &Action) -> Result<(), Stop> {
        match *action {
            Action::End => self.end_fault(context).await,
            Action::StartAgain => self.start_again(context).await,
            _ if self.is_stuck => Ok(()),
            Action::Send(count) => self.send(count).await,
            Action::Wait(time) => self.feed.pass(time).await,
            Action::Begin(fault) => self.begin_fault(context, fault).await,
            Action::Inject(fault) => self.inject(context, fault).await,
            Action::Signal(signal) => self.signal(context, signal).await,
            Action::LongRun => self.long_run(context).await,
            Action::Promised(_) | Action::Check(_) => Ok(()),
        }
    }

    pub(super) async fn send(&mut self, count: usize) -> Result<(), Stop> {
        let began = Instant::now();
        // During a fault a program may rightly take no events.
        if !self.feed.send(count, self.patience()).await? && !self.faults.is_lasting() {
            self.give_up(began, self.ledger.len());
        }
        Ok(())
    }

    /// Skips the faults that are left. The program has then recovered only if it stores `next_event` or a later one.
    pub(super) fn give_up(&mut self, waiting_since: Instant, next_event: usize) {
        self.is_stuck = true;
        self.faults.calm = Some((self.faults.calm.map_or(waiting_since, |(since, _)| since), next_event));
        self.faults.missed = Some("the program stopped writing for so long that a fault could not be placed".into());
    }

    /// A promise that a recovery from this scenario's faults depends on, and that the program has not made.
    pub(super) fn unpromised(&self) -> Option<Promise> {
        self.plan.recovery_needs.iter().find(|promise| !self.writer.promises.contains(promise)).copied()
    }

    /// How long the program has to store a new event once a fault is over.
    pub(super) fn recovery_limit(&self) -> Duration {
        match self.unpromised() {
            _ if self.faults.is_empty() => self.writer.recovers_within.max(self.timeout),
            Some(_) => self.writer.recovers_within.min(UNPROMISED_WAIT),
            None => self.writer.recovers_within,
        }
    }

    /// How long a step waits for the program's next move.
    pub(super) fn patience(&self) -> Duration {
        self.recovery_limit() + 2 * self.latency
    }

    /// Lets events flow for a moment, and reads the server. The longer a read takes, the longer the moment.
    pub(super) async fn wait_and_look(&mut self, context: &mut ScenarioContext) -> Result<Census, Stop> {
        self.feed.pass(self.feed.read_time.clamp(Duration::from_millis(100), Duration::from_secs(1))).await?;
        let began = Instant::now();
        let census = self.look(context).await?;
        self.feed.read_time = began.elapsed();
        Ok(census)
    }

    pub(super) async fn look(&mut self, context: &mut ScenarioContext) -> Result<Census, Stop> {
        // Where reading is slower than writing, events wait for it.
        let pace = self.feed.pace;
        if self.finder.decodes() {
            self.feed.pace = Pace::Paused;
        }
        let (primary, only) = (&mut context.nodes[self.primary], self.only.as_deref());
        let reading = async {
            self.subscriber.catch_up(primary, &mut self.finder).await?;
            store::read(primary, only, &mut self.finder).await
        };
        let mut places = self.feed.during(reading).await?;
        self.feed.pace = pace;
        places.extend(self.subscriber.places(only));
        let census = Census::new(places, self.ledger.len(), self.target.database);
        let mut events = self.ledger.events();
        events.reached = events.reached.max(census.last().map_or(0, |last| last + 1));
        Ok(census)
    }
}

/// A database and a password are used only if the program can be told of them.
async fn prepare_servers(context: &mut ScenarioContext, writer: &Writer, plan: &Plan) -> Result<Target, Stop> {
    let can_tell = |name| writer.profile().map(|profile| profile.uses("url") || profile.uses(name));
    let has_database = can_tell("db").unwrap_or(true) && context.nodes[0].select(DATABASE).await.is_ok();
    let has_password = can_tell("password").unwrap_or(false) && context.nodes[0].is_own();
    let password = has_password.then(crate::model::redact::new_password);
    for node in context.nodes.iter_mut().filter(|node| node.is_own()) {
        node.separate_users(password.as_deref()).await?;
    }
    if plan.has_failover {
        replication::start(&mut context.nodes).await?;
    }
    let tap = &context.nodes[0].tap;
    tap.forget_old_commands();
    Ok(Target {
        host: tap.host().into(),
        port: tap.address().port(),
        database: if has_database { DATABASE } else { 0 },
        password,
    })
}
