//! A scenario's merged settings, and the mistakes that show only in a whole scenario.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::message::Format;
use super::steps::{Action, RecordMatch};
use crate::contract::{Problem, Validation};
use crate::tap::{Effect, Rule};

#[derive(Default)]
pub(crate) struct Plan {
    pub(super) settings: Map<String, Value>,
    pub(super) format: Format,
}

impl Plan {
    pub(super) fn new(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        let settings = merge_settings(actions, validation)?;
        let text = |name| settings.get(name).and_then(Value::as_str).unwrap_or_default();
        for (step, action) in actions.iter().enumerate() {
            let (before, after) = (&actions[..step], &actions[step + 1..]);
            let mistake = match action {
                Action::Golden => validation.golden(step).map(|_| None)?,
                _ if is_fault(action) && text("mode") == "skip" => {
                    Some("this fault can never fire: the mode `skip` sends nothing")
                }
                _ if is_fault(action) => fault_mistake(before, action, after),
                _ => order_mistake(before, action),
            };
            if let Some(mistake) = mistake {
                return Err(validation.problem(step, mistake));
            }
        }
        if !actions.iter().any(opens) {
            return Err(validation.problem(0, "this scenario never opens the router: it needs a notification"));
        }
        if let (Some(Value::Array(chosen)), Some(bin)) = (settings.get("bins"), settings.get("bin"))
            && !chosen.contains(bin)
        {
            validation.needs_strict(0, "RTO-3")?;
        }
        let format = match text("format") {
            "flat-json" => Format::FlatJson { metadata_key: text("metadata-key").to_owned() },
            "message-pack" => Format::MessagePack,
            _ => Format::Json,
        };
        Ok(Self { settings, format })
    }

    /// The command that carries a message.
    pub(super) fn command(&self) -> &'static str {
        if self.settings.get("type").is_some_and(|kind| kind == "topic") { "PUBLISH" } else { "XADD" }
    }

    pub(super) fn fault_at(&self, message: usize, effect: Effect) -> Rule {
        Rule::at(message, self.command(), effect)
    }

    pub(super) fn fault_at_every_message(&self, effect: Effect) -> Rule {
        Rule::at_every(self.command(), effect)
    }
}

fn merge_settings(actions: &[Action], validation: &Validation<'_>) -> Result<Map<String, Value>, Problem> {
    let (mut settings, mut given_at) = (Map::new(), HashMap::new());
    for (step, action) in actions.iter().enumerate() {
        let Action::Settings(more) = action else { continue };
        for (name, value) in more {
            let differs = settings.insert(name.clone(), value.clone()).is_some_and(|earlier| earlier != *value);
            if given_at.insert(name, step).is_some_and(|earlier| differs && !validation.may_override(earlier, step)) {
                return Err(validation.problem(step, format!("an earlier step gives `{name}` another value")));
            }
        }
    }
    Ok(settings)
}

fn opens(action: &Action) -> bool {
    matches!(action, Action::Notify(_) | Action::Refused(_))
}

fn is_fault(action: &Action) -> bool {
    matches!(action, Action::Slow | Action::Refuse(_) | Action::Cut(_))
}

fn order_mistake(before: &[Action], action: &Action) -> Option<&'static str> {
    let has_notified = || before.iter().any(|earlier| matches!(earlier, Action::Notify(_)));
    match action {
        Action::Settings(_) | Action::Refused(_) if has_notified() => {
            Some("this step must come before the first notification")
        }
        Action::Settings(_) if before.iter().any(opens) => Some("this step must come before the router is refused"),
        Action::Notify(_) if before.iter().any(|earlier| matches!(earlier, Action::Refused(_))) => {
            Some("a router that was refused cannot be notified")
        }
        Action::Failed | Action::Records(.., RecordMatch::UnlessFailed)
            if !matches!(before.last(), Some(Action::Notify(_))) =>
        {
            Some("this step must follow a notification")
        }
        _ => None,
    }
}

/// Why a fault can never fire.
fn fault_mistake(before: &[Action], fault: &Action, after: &[Action]) -> Option<&'static str> {
    // A recovery ends every fault, so only the steps between two recoveries matter.
    let is_recovery = |action: &Action| matches!(action, Action::Recover);
    let (before, after) = (before.rsplit(is_recovery).next()?, after.split(is_recovery).next()?);
    let messages: usize = after.iter().map(|later| if let Action::Notify(rows) = later { rows.len() } else { 0 }).sum();
    let mut since_notification = before.iter().rev().take_while(|earlier| !matches!(earlier, Action::Notify(_)));
    match fault {
        _ if messages == 0 => Some("this fault can never fire: no notification follows while it lasts"),
        _ if before.iter().any(|earlier| matches!(earlier, Action::Refuse(_))) => {
            Some("this fault can never fire: Redis is still refusing every message, until it recovers")
        }
        // The pause is set last, as the notification is sent.
        Action::Slow | Action::Refuse(_) if since_notification.any(|earlier| matches!(earlier, Action::Slow)) => {
            Some("this fault would replace the earlier one: Redis is already slow to take the next message")
        }
        // After another fault, a router may send messages again.
        Action::Cut(message) if *message > messages && !before.iter().chain(after).any(is_fault) => {
            Some("this fault can never fire: the later steps send fewer messages than that")
        }
        _ => None,
    }
}
