//! Which steps depend on a point that the contract leaves open. A scenario with such a step needs the tag `@strict`.

use serde_json::Value;

use super::action::{Action, ClientStep, EventCheck, Exit, ExpectedOutcome, SubscriberStep};
use crate::contracts::cloudevents::event::Members;

/// The open point that a step reaches, if the default check does not exercise it.
pub(super) fn open_point(action: &Action, earlier: &[Action], later: &[Action]) -> Option<&'static str> {
    match action {
        Action::Setting("streams.claim_min_idle_ms", Some(idle)) => {
            let idle = idle.as_i64()?;
            let is_settled = idle > 0 || (idle == 0 && later.iter().all(allows_failure));
            if is_settled { None } else { Some("CEO-12") }
        }
        Action::CutAll | Action::Sweep(_) => {
            let mut until_restart = later.iter().take_while(|step| !step.is_restart());
            if until_restart.all(allows_failure) { None } else { Some("CEO-20") }
        }
        Action::Client(ClientStep::SubscribeMany(many)) => open_option(&many.options, ExpectedOutcome::Success),
        Action::Subscriber(_, SubscriberStep::Subscribe { options, expect, .. }) => open_option(options, *expect),
        Action::Subscriber(_, SubscriberStep::FallBehind(backlog)) if backlog.is_exact || backlog.kept > 100 => {
            Some("CEO-6")
        }
        Action::Check(EventCheck::Token(..)) => Some("CEO-17"),
        Action::Check(EventCheck::Lag(None)) if !earlier.iter().any(refuses_every_xinfo) => Some("CEO-19"),
        _ => None,
    }
}

fn refuses_every_xinfo(action: &Action) -> bool {
    matches!(action, Action::Fault(fault) if fault.repeats && fault.command == "XINFO")
}

/// Whether the step accepts an error from the client, or sends it no request.
fn allows_failure(action: &Action) -> bool {
    match action {
        Action::Client(ClientStep::Publish { must_succeed, .. }) => !must_succeed,
        Action::Client(_) => false,
        Action::Subscriber(_, step) => match step {
            SubscriberStep::Acknowledge { must_succeed, .. } => !must_succeed,
            SubscriberStep::Subscribe { expect, .. } => *expect != ExpectedOutcome::Success,
            SubscriberStep::Leave(exit) => *exit == Exit::Attempted,
            SubscriberStep::ReceiveOrReport(_)
            | SubscriberStep::Outlive { .. }
            | SubscriberStep::WaitThroughOutage
            | SubscriberStep::HasLostNothing
            | SubscriberStep::StayBusy(_) => true,
            _ => false,
        },
        _ => true,
    }
}

fn open_option(options: &Members, expect: ExpectedOutcome) -> Option<&'static str> {
    if options.get("prefetch").and_then(Value::as_u64).is_some_and(|prefetch| !(1..=100).contains(&prefetch)) {
        Some("CEO-9")
    } else if expect == ExpectedOutcome::Refusal {
        None
    } else if options.contains_key("group") && !options.contains_key("delivery") {
        Some("CEO-10")
    } else if options.contains_key("resume") {
        Some("CEO-17")
    } else {
        None
    }
}
