//! Bringing faults about. Each begins at a write in the middle of a burst, and each refusal is a real server's own.
//!
//! | Module | Faults |
//! |---|---|
//! | `brief` | Those that are over when their step is. A short one meets each of an event's writes in turn |
//! | `lasting` | Those that go on until a step ends them |
//! | `failover` | Those of Sentinel and of a cluster, and a failover to a replica that is behind |
//! | `losses` | Eviction, and finding what Redis itself has lost |
//! | `signals` | Stopping the program and starting it again |
//! | `states`, `restart` | Putting the server in a state, and restarting it |
//! | `random` | The faults of a long run |
//! | `order` | Which fault may follow which |
//! | `traits` | What a scenario must know of a fault before it runs |
//! | `aim` | Holding the program's commands at the right write |

mod aim;
mod brief;
mod failover;
mod lasting;
mod losses;
mod order;
mod random;
mod restart;
mod signals;
mod states;
mod traits;

pub(super) use aim::{await_rule, fire_at_step, hold_everything};
pub(crate) use brief::BriefFault;
pub(crate) use failover::TopologyFault;
pub(crate) use lasting::{LastingFault, end_outage_into, split_replies};
pub(crate) use losses::Eviction;
pub(super) use losses::note_loss;
pub(crate) use order::FaultOrder;
pub(crate) use random::long_run;
pub(super) use signals::OUT_OF_REACH;
pub(crate) use signals::{check_reach, signal, start_again};
pub(crate) use traits::Traits;

use super::Recorder;
use super::history::{FaultSpan, Time};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::model::fault_kind::FaultKind;

/// A step that disturbs the servers or the connections, whatever the program is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    Begin(LastingFault),
    End,
    Inject(BriefFault),
    Disturb(TopologyFault),
}

impl Fault {
    pub(crate) fn traits(self) -> Traits {
        match self {
            Self::Begin(fault) => fault.traits(),
            Self::End => Traits::default(),
            Self::Inject(fault) => fault.traits(),
            Self::Disturb(fault) => fault.traits(),
        }
    }

    /// Once the program is stuck, only the end of a fault has an effect.
    pub(crate) async fn apply(self, recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
        match self {
            Self::End => lasting::end(recorder, context).await,
            _ if recorder.is_stuck() => Ok(()),
            Self::Begin(fault) => lasting::begin(recorder, context, fault).await,
            Self::Inject(fault) => brief::inject(recorder, context, fault).await,
            Self::Disturb(fault) => failover::disturb(recorder, context, fault).await,
        }
    }
}

/// The faults of one scenario so far.
#[derive(Default)]
pub(super) struct FaultLog {
    pub(super) past: Vec<FaultSpan>,
    /// Why a fault has not tested the program.
    pub(super) missed: Option<String>,
    /// Set when the program stopped taking or writing events, after which no fault can be placed.
    pub(super) is_skipping: bool,
    /// When the program's time to recover began.
    ended_at: Option<Time>,
    /// The first event that was given after the last fault.
    first_new: usize,
    lasting: Option<lasting::Ongoing>,
    signalled: Option<signals::Signalled>,
    /// Set while the server stays down until the next rule is in place: the event that this rule is for.
    in_backlog: Option<usize>,
    /// Each brief fault that has been injected.
    injected: Vec<BriefFault>,
}

impl FaultLog {
    pub(super) fn is_empty(&self) -> bool {
        self.past.is_empty() && self.lasting.is_none() && self.signalled.is_none()
    }

    /// The first event that was given after the last fault.
    pub(super) fn first_new(&self) -> usize {
        self.first_new
    }

    pub(super) fn lasting_fault(&self) -> Option<LastingFault> {
        self.lasting.as_ref().map(|ongoing| ongoing.fault)
    }

    pub(super) fn is_lasting(&self) -> bool {
        self.lasting.is_some()
    }

    /// When the time to recover began, and the first event that shows a recovery.
    pub(super) fn ended(&self) -> Option<(Time, usize)> {
        self.ended_at.map(|time| (time, self.first_new))
    }

    pub(super) fn begin_recovery_at(&mut self, time: Time) {
        if !self.is_skipping {
            self.ended_at = Some(time);
        }
    }

    /// Skips the faults that are left. The program has then recovered only if it stores events from `next_event` on.
    pub(super) fn skip_the_rest(&mut self, waiting_since: Time, next_event: usize) {
        self.is_skipping = true;
        self.ended_at.get_or_insert(waiting_since);
        self.first_new = next_event;
        self.missed.get_or_insert_with(|| {
            "the program stopped working for so long that a fault could not be placed; if it waits that long by design, \
             raise recovers_within"
                .into()
        });
    }

    /// The same for a program that is working, which has used none of its time to recover.
    pub(super) fn miss(&mut self, now: Time, next_event: usize) {
        self.missed.get_or_insert_with(|| {
            "the program went on working, but never came to the point that a fault was aimed at".into()
        });
        self.begin_recovery_at(now);
        self.skip_the_rest(now, next_event);
    }

    fn add(&mut self, span: FaultSpan, next_event: usize) {
        self.past.push(span);
        self.ended_at = Some(span.ended);
        self.first_new = next_event;
    }
}

/// Records a fault that is over now. The time to recover counts from here.
pub(super) fn note_fault(recorder: &mut Recorder, began: Time, name: &'static str) {
    debug_assert!(FaultKind::of(name) != FaultKind::Other, "{name} is not in model/fault_kind.rs");
    let span = FaultSpan { began, ended: recorder.ledger.now(), name };
    recorder.faults.add(span, recorder.ledger.len());
    if !recorder.faults.is_lasting() {
        recorder.feed.let_events_flow();
    }
}
