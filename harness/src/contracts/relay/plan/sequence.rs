//! Finds a `When` or `Then` step that makes no sense where it is, such as a signal to a relay that is not running.
//!
//! It walks through the steps, and keeps the state that the relay would be in.

use crate::contract::{Problem, Validation};
use crate::contracts::relay::action::{Action, Event, PushFault, RelayCheck, SOURCE};
use crate::system::processes::Signal;

pub(super) fn check(actions: &[Action], validation: &Validation<'_>) -> Result<(), Problem> {
    let mut state = State::default();
    let after_setup = actions.iter().enumerate().skip_while(|(_, action)| matches!(action, Action::Given(_)));
    for (step, action) in after_setup {
        let outcome = match action {
            Action::Given(_) => Err("the steps about the file must come before all other steps"),
            Action::When(event) => state.apply(step, event, &actions[step + 1..]),
            Action::Then(check) => state.check(check),
        };
        outcome.map_err(|cause| validation.problem(step, cause))?;
    }
    match state.outage {
        Some(outage) => Err(validation.problem(outage.step, "this fault can never fire: no package arrives after it")),
        None => Ok(()),
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    NotStarted,
    Running,
    Tried,
    Signalled,
    Killed,
}

/// A restart or a SIGKILL at the next push.
struct Outage {
    step: usize,
    kills_the_relay: bool,
}

/// The relay's state after the steps so far.
#[derive(Default)]
struct State {
    phase: Phase,
    has_arrivals: bool,
    /// Whether anything has been pushed to the source.
    has_packages: bool,
    /// It waits for packages to arrive.
    outage: Option<Outage>,
    /// Whether a step has said that the last exit status is 0, or that it is not.
    exits_with_zero: Option<bool>,
}

impl State {
    fn apply(&mut self, step: usize, event: &Event, later: &[Action]) -> Result<(), &'static str> {
        let is_running = self.phase == Phase::Running;
        self.has_packages |= pushes_to_source(event);
        match event {
            Event::Start | Event::Try if is_running => return Err("the relay is running already"),
            Event::Start => self.start(Phase::Running),
            Event::Try => self.start(Phase::Tried),
            Event::Signal(_) | Event::Taken if !is_running => return Err("the relay is not running"),
            Event::Signal(Signal::Kill) => self.phase = Phase::Killed,
            Event::Signal(_) => self.phase = Phase::Signalled,
            Event::NextPush { fault, .. } => self.set_fault(step, fault, later)?,
            Event::Arrive(_) | Event::Fill { .. } | Event::Consume { .. } if later.is_empty() => {
                return Err("nothing checks this step: no Then follows it");
            }
            Event::Arrive(_) => self.arrive()?,
            Event::Fill { .. } | Event::Consume { .. } | Event::Taken | Event::Pause { .. } | Event::TimeLimit => {}
        }
        Ok(())
    }

    fn start(&mut self, phase: Phase) {
        self.phase = phase;
        self.exits_with_zero = None;
    }

    fn set_fault(&mut self, step: usize, fault: &PushFault, later: &[Action]) -> Result<(), &'static str> {
        if self.outage.is_some() {
            return Err("packages must arrive between a restart or SIGKILL and the next fault");
        }
        match fault {
            PushFault::Restart => self.outage = Some(Outage { step, kills_the_relay: false }),
            PushFault::Kill => self.outage = Some(Outage { step, kills_the_relay: true }),
            PushFault::Tap(_) => {
                let has_later_packages =
                    later.iter().any(|action| matches!(action, Action::When(event) if pushes_to_source(event)));
                if later.is_empty() || !(self.has_packages || has_later_packages) {
                    return Err("this fault can never fire: no push follows it");
                }
            }
        }
        Ok(())
    }

    fn arrive(&mut self) -> Result<(), &'static str> {
        self.has_arrivals = true;
        let Some(outage) = self.outage.take() else { return Ok(()) };
        if self.phase != Phase::Running {
            return Err("the relay must be running, so that its push can trigger the fault");
        }
        if outage.kills_the_relay {
            self.phase = Phase::Killed;
        }
        Ok(())
    }

    fn check(&mut self, check: &RelayCheck) -> Result<(), &'static str> {
        if self.phase == Phase::NotStarted {
            return Err("this step needs a relay that has been started");
        }
        let is_running = self.phase == Phase::Running;
        match check {
            RelayCheck::Refused if self.phase != Phase::Tried => {
                Err("this step needs a relay that was tried on its file")
            }
            RelayCheck::PrintedError | RelayCheck::ExitedWithZero | RelayCheck::PidFileGone if is_running => {
                Err("this step needs a relay that was tried on its file, or has had a signal")
            }
            RelayCheck::ExitedWithZero if self.phase == Phase::Killed => Err("no relay exits with 0 after SIGKILL"),
            RelayCheck::ExitedWithZero => self.expect_exit(true),
            RelayCheck::PrintedError => self.expect_exit(false),
            RelayCheck::PidFileHolds if !is_running => Err("this step needs a relay that is running"),
            RelayCheck::FirstPackage { .. } if !self.has_arrivals => Err("this step needs a package that has arrived"),
            _ => Ok(()),
        }
    }

    fn expect_exit(&mut self, with_zero: bool) -> Result<(), &'static str> {
        if self.exits_with_zero.is_some_and(|earlier| earlier != with_zero) {
            return Err("this step contradicts an earlier one about the exit status");
        }
        self.exits_with_zero = Some(with_zero);
        Ok(())
    }
}

fn pushes_to_source(event: &Event) -> bool {
    match event {
        Event::Arrive(_) => true,
        Event::Fill { list, .. } => list == SOURCE,
        _ => false,
    }
}
