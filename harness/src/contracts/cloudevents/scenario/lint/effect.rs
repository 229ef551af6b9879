//! Steps that can have no effect, because of the mode or of the steps around them.

use crate::contracts::cloudevents::scenario::{
    Action, ClientStep, EventCheck, ExpectedOutcome, Fault, OtherClientStep, Settings, SubscriberStep,
};

/// Whether the step sends the client a request that may reach Redis.
pub(super) fn uses_client(action: &Action) -> bool {
    matches!(action, Action::Client(_) | Action::Subscriber(..)) && !action.is_restart()
}

fn subscribes(action: &Action) -> bool {
    matches!(action, Action::Subscriber(_, SubscriberStep::Subscribe { .. }))
}

fn publishes(action: &Action) -> bool {
    matches!(
        action,
        Action::Client(ClientStep::Publish { .. } | ClientStep::IsRefused | ClientStep::SubscribeMany(_))
            | Action::Subscriber(_, SubscriberStep::FallBehind(_) | SubscriberStep::ReceiveFromEach(_))
    )
}

fn asks_for_lag(action: &Action) -> bool {
    matches!(action, Action::Client(ClientStep::AskLag { .. }))
}

fn may_be_refused(action: &Action) -> bool {
    match action {
        Action::Client(ClientStep::Publish { must_succeed, .. })
        | Action::Subscriber(_, SubscriberStep::Acknowledge { must_succeed, .. }) => !must_succeed,
        Action::Subscriber(_, SubscriberStep::Subscribe { expect, .. }) => *expect != ExpectedOutcome::Success,
        _ => matches!(action, Action::Client(ClientStep::IsRefused) | Action::Check(EventCheck::Lag(None))),
    }
}

fn require(holds: bool, cause: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.into()) }
}

pub(super) fn check_mode(action: &Action, settings: &Settings) -> Result<(), String> {
    let needs_streams = match action {
        Action::Fault(Fault { command, .. }) | Action::SlowCommand(command) => command.starts_with('X'),
        Action::Check(
            EventCheck::Entry(..) | EventCheck::TrimClause(_) | EventCheck::ReadCount(_) | EventCheck::Token(..),
        ) => true,
        Action::Subscriber(_, SubscriberStep::TakeUntil { busy: Some(_), .. })
        | Action::OtherClient(OtherClientStep::Destroy { .. }) => true,
        Action::Check(EventCheck::Receivers(..)) | Action::Subscriber(_, SubscriberStep::FallBehind(_)) => false,
        _ => return Ok(()),
    };
    let mode = if needs_streams { "streams" } else { "pubsub" };
    require(needs_streams == settings.uses_streams(), format!("this step needs the mode {mode}"))
}

pub(super) fn check_earlier(action: &Action, earlier: &[Action]) -> Result<(), String> {
    let since_restart = earlier.rsplit(Action::is_restart).next().unwrap_or_default();
    match action {
        Action::Fault(Fault { command, .. }) => {
            let is_hidden = since_restart.iter().any(|it| refused_command(it) == Some(command));
            require(!is_hidden, format!("this fault can never fire: Redis refuses every {command} already"))
        }
        // When the delay ends, the tap clears every fault.
        _ if subscribes(action) && earlier.rsplit(subscribes).next().is_some_and(|steps| steps.iter().any(is_slow)) => {
            let unused = since_restart.rsplit(uses_client).next().unwrap_or_default();
            let has_fault =
                since_restart.iter().any(|it| refused_command(it).is_some() || matches!(it, Action::Sweep(_)))
                    || unused.iter().any(|it| matches!(it, Action::Fault(_)));
            require(!has_fault, "a slow subscription ends the other faults; set them after this step")
        }
        Action::CutAll | Action::Client(ClientStep::Restart) => {
            require(since_restart.iter().any(uses_client), "the client is not open here")
        }
        Action::Check(EventCheck::Lag(_)) => {
            require(earlier.iter().any(asks_for_lag), "no earlier step asks for a lag")
        }
        Action::Check(EventCheck::ErrorNames(_)) => {
            require(earlier.iter().any(may_be_refused), "no earlier step expects a refusal")
        }
        _ => Ok(()),
    }
}

/// The command that this step makes Redis refuse from here on.
fn refused_command(action: &Action) -> Option<&String> {
    match action {
        Action::Fault(fault) if fault.repeats => Some(&fault.command),
        _ => None,
    }
}

fn is_slow(action: &Action) -> bool {
    matches!(action, Action::SlowCommand(_))
}

pub(super) fn check_later(action: &Action, later: &[Action]) -> Result<(), String> {
    match action {
        Action::Setting(..) | Action::Access(_) => {
            require(later.iter().any(uses_client), "no later step uses the client")
        }
        Action::Define(name, _) => {
            let is_used = later.iter().any(|step| match step {
                Action::Client(ClientStep::Publish { events, .. })
                | Action::OtherClient(OtherClientStep::AddEvents { events, .. }) => {
                    events.iter().any(|event| event.text == *name)
                }
                Action::OtherClient(OtherClientStep::ReadAsAdded { name: event, .. }) => event.text == *name,
                _ => false,
            });
            require(is_used, format!("no later step publishes or adds the event \"{name}\""))
        }
        Action::Fault(Fault { command, .. }) => {
            let sends = if matches!(command.as_str(), "XADD" | "PUBLISH") { publishes } else { uses_client };
            let can_fire = later.iter().take_while(|step| !step.is_restart()).any(sends);
            require(can_fire, format!("this fault can never fire: no later step makes this client send {command}"))
        }
        Action::Sweep(_) => require(
            later.iter().take_while(|step| !step.is_restart()).any(uses_client),
            "this fault can never fire: no later step uses this client",
        ),
        Action::SlowCommand(command) => match later.iter().find(|step| subscribes(step) || is_slow(step)) {
            Some(Action::Subscriber(_, SubscriberStep::Subscribe { options, .. })) => require(
                command != "XGROUP" || options.contains_key("group"),
                "the next subscription has no group, so it sends no XGROUP",
            ),
            Some(_) => Err("a later step replaces this one: a subscription has one slow command".into()),
            None => Err("no later step subscribes".into()),
        },
        Action::Client(ClientStep::AskLag { .. }) => {
            let mut until_next = later.iter().take_while(|step| !asks_for_lag(step));
            require(until_next.any(|step| matches!(step, Action::Check(EventCheck::Lag(_)))), "no step checks this lag")
        }
        _ => Ok(()),
    }
}
