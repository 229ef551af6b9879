//! The rules on histories that are written by hand, or by a model of a program. No process is started.

mod causes;
mod layouts;
mod losses;
mod model;
mod places;
mod rules;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{Finding, Plan, RuleCheck, Terms, Verdict, judge};
use crate::blackbox::history::{Answer, Ending, Event, FaultSpan, Life, Record, RecoveryWait, Time};
use crate::blackbox::stored::{Element, KeyBuilder, Snapshot, Start, Survey, Trimming};
use crate::blackbox::{History, Tokens};
use crate::model::measurement::{DeliveryCounts, EventCounts};
use crate::subject::Promise;
use crate::tap::Command;

const DATABASE: u32 = 3;
const START_EVENTS: usize = 30;

/// A scenario that is played by hand: it stands for the program, the server and the recorder.
struct Scene {
    tokens: Tokens,
    record: Record,
    /// By database, type and name.
    keys: BTreeMap<(Option<u32>, &'static str, String), Vec<Element>>,
    on_old_primary: Vec<u32>,
    /// The keys that have a minute to live.
    expiring: Vec<String>,
    /// Where the program writes.
    database: u32,
    start: Start,
    trimming: Trimming,
    faults: Vec<FaultSpan>,
    /// Empty unless a test is about them.
    commands: Vec<Command>,
    wait: Option<RecoveryWait>,
    first_new: usize,
    terms: Terms,
    milliseconds: u64,
}

/// How a program writes the event with this number and token.
type Write = fn(&mut Scene, usize, &str);

fn to_stream(scene: &mut Scene, _: usize, token: &str) {
    scene.add_fields("stream", "events", &["text", token]);
}

impl Scene {
    /// A program that acknowledges, after its start with no fault.
    fn after_start(write: Write) -> Self {
        Self::started(true, write)
    }

    fn started(acknowledges: bool, write: Write) -> Self {
        let checks = vec![RuleCheck::ExactlyOnce, RuleCheck::Recovers, RuleCheck::Stored, RuleCheck::Promises];
        let mut scene = Self {
            tokens: Tokens::new(),
            record: Record { acknowledges, origin: Some(Instant::now()), ..Record::default() },
            keys: BTreeMap::new(),
            on_old_primary: Vec::new(),
            expiring: Vec::new(),
            database: DATABASE,
            start: Start { database: DATABASE, ..Start::default() },
            trimming: Trimming::default(),
            faults: Vec::new(),
            commands: Vec::new(),
            wait: None,
            first_new: START_EVENTS,
            terms: Terms { plan: Plan { checks, ..Plan::default() }, promises: Default::default() },
            milliseconds: 0,
        };
        scene.begin_life();
        scene.deliver(START_EVENTS, write);
        scene.start.snapshot = scene.snapshot();
        scene.read();
        scene
    }

    fn promising(mut self, promise: Promise) -> Self {
        self.terms.promises.insert(promise);
        self
    }

    fn now(&mut self) -> Time {
        self.milliseconds += 1;
        Time::after(Duration::from_millis(self.milliseconds))
    }

    fn begin_life(&mut self) {
        let began = self.now();
        self.record.lives.push(Life { began, ready: Some(began), ended: None, ending: Ending::None });
    }

    fn restart(&mut self, ending: Ending) {
        let now = self.now();
        let life = self.record.lives.last_mut().unwrap();
        life.ended = Some(now);
        life.ending = ending;
        self.begin_life();
    }

    fn give(&mut self) -> usize {
        let event = Event::new(self.now(), self.record.lives.len() as u32 - 1);
        self.record.events.push(event);
        self.record.events.len() - 1
    }

    /// A program that does not acknowledge says nothing.
    fn answer(&mut self, number: usize, answer: Answer) {
        if self.record.acknowledges {
            self.record.events[number].answered = Some(self.now());
            self.record.events[number].answer = answer;
        }
    }

    fn write(&mut self, number: usize, write: Write) {
        write(self, number, &self.tokens.of(number));
        let now = self.now();
        self.record.events[number].accepted.get_or_insert(now);
    }

    /// Gives events that the program writes and acknowledges.
    fn deliver(&mut self, count: usize, write: Write) {
        for _ in 0..count {
            let number = self.give();
            self.write(number, write);
            self.answer(number, Answer::Acknowledged);
        }
    }

    /// Gives an event that the program answers and does not write.
    fn skip(&mut self, answer: Answer) -> usize {
        let number = self.give();
        self.answer(number, answer);
        number
    }

    fn elements(&mut self, kind: &'static str, name: &str) -> &mut Vec<Element> {
        let database = (kind != "channel").then_some(self.database);
        self.keys.entry((database, kind, name.to_owned())).or_default()
    }

    fn add(&mut self, kind: &'static str, name: &str, value: impl Into<Vec<u8>>) {
        self.elements(kind, name).push(Element::Value(value.into()));
    }

    fn add_fields(&mut self, kind: &'static str, name: &str, fields: &[&str]) {
        self.elements(kind, name).push(Element::Fields(fields.iter().map(|field| (*field).into()).collect()));
    }

    fn snapshot(&self) -> Snapshot {
        let mut keys = Vec::new();
        for ((database, kind, name), elements) in &self.keys {
            let mut key = KeyBuilder::new(*database, kind, name.as_bytes());
            if self.expiring.contains(name) {
                key.set_time_to_live(60);
            }
            for element in elements {
                key.add(element.clone(), self.tokens.find(element.parts()));
            }
            keys.push(key.finish(self.tokens.find(&[name])));
        }
        Snapshot { on_old_primary: self.on_old_primary.clone(), ..Snapshot::new(keys, DATABASE) }
    }

    fn read(&mut self) -> Snapshot {
        let now = self.now();
        let snapshot = self.snapshot();
        let survey = Survey::new(&self.start, &snapshot, &self.trimming, &self.record.events);
        for (number, event) in self.record.events.iter_mut().enumerate() {
            if survey.presence(number).is_stored() {
                event.seen.get_or_insert(now);
            }
        }
        snapshot
    }

    /// A fault ends now.
    fn fault(&mut self) {
        let now = self.now();
        self.faults.push(FaultSpan { began: now, ended: now, name: "fault" });
        self.first_new = self.record.events.len();
    }

    /// The time to recover is over. What happens later does not count as a recovery.
    fn end_wait(&mut self) -> RecoveryWait {
        self.read();
        let ended = self.now();
        let began = self.faults.last().map_or(ended, |fault| fault.ended);
        *self.wait.get_or_insert(RecoveryWait {
            began,
            ended,
            limit: Duration::from_secs(30),
            first_new: self.first_new,
        })
    }

    fn verdict(&mut self) -> Verdict {
        let wait = self.end_wait();
        let last = self.read();
        let history = History {
            tokens: &self.tokens,
            record: &self.record,
            faults: &self.faults,
            commands: &self.commands,
            commands_show_events: !self.commands.is_empty(),
            trimming: &self.trimming,
            start: &self.start,
            wait,
            last: &last,
        };
        judge(&history, &self.terms)
    }

    /// The verdict after a fault has ended and the program has recovered.
    fn recovered(&mut self, write: Write) -> Verdict {
        self.fault();
        self.deliver(20, write);
        self.verdict()
    }
}

trait Counted {
    fn counts(&self) -> DeliveryCounts;
}

impl Counted for Verdict {
    fn counts(&self) -> DeliveryCounts {
        let EventCounts::Delivery(counts) = &self.measurement.events else { panic!("the counts of a worker") };
        assert_eq!(
            counts.stored + counts.lost + counts.lost_by_redis + counts.only_refused + counts.pending,
            counts.sent
        );
        counts.clone()
    }
}

/// The rule that is broken, or else `holds`, `undecided` or `does not bind`.
fn result(finding: &Finding) -> &'static str {
    match finding {
        Finding::Holds => "holds",
        Finding::DoesNotBind(_) => "does not bind",
        Finding::Undecided(_) => "undecided",
        Finding::Broken { rule, .. } => rule,
    }
}

fn message(finding: &Finding) -> &str {
    match finding {
        Finding::Holds => "",
        Finding::DoesNotBind(message) | Finding::Undecided(message) | Finding::Broken { message, .. } => message,
    }
}
