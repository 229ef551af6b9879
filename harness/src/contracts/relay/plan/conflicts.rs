//! Finds a `Given` step that would undo an earlier one, or that the file would ignore.

use crate::contract::{Problem, Validation};
use crate::contracts::relay::action::{Action, Keys, Setup};
use crate::model::escape::quote;

/// The keys that the harness reads itself, so they have an effect even if the file is given as text.
const READ_BY_THE_HARNESS: [&str; 5] = ["channel", "children", "deleteblock", "ordering_buffer_time", "timelimit"];

pub(super) fn check(actions: &[Action], validation: &Validation<'_>) -> Result<(), Problem> {
    let mut setups = Vec::new();
    for action in actions {
        let Action::Given(setup) = action else { break };
        setups.push(setup);
    }
    // A scenario's text replaces the text of its background, so only the last one counts.
    let last_text = setups.iter().rposition(|setup| matches!(setup, Setup::Text(_)));

    for (step, setup) in setups.iter().enumerate() {
        let before = &setups[..step];
        for (earlier_step, earlier) in before.iter().enumerate() {
            if !validation.may_override(earlier_step, step)
                && let Some(cause) = conflict(earlier, setup, before)
            {
                return Err(validation.problem(step, cause));
            }
        }
        if last_text.is_some_and(|text_step| text_step < step)
            && let Some(cause) = conflict_with_text(setup)
        {
            return Err(validation.problem(step, cause));
        }
    }
    Ok(())
}

/// How `later` would undo `earlier`. `before` is every step before `later`.
fn conflict(earlier: &Setup, later: &Setup, before: &[&Setup]) -> Option<String> {
    match (earlier, later) {
        (Setup::Keys { list, keys }, Setup::Keys { list: other, keys: more }) if list == other => {
            changed_key(keys, more)
        }
        (Setup::Clients { names, keys }, Setup::Keys { list, keys: more }) if names.contains(list) => {
            changed_key(keys, more)
        }
        (Setup::SeparateServer(list), Setup::SeparateServer(other)) if list == other => {
            Some(format!("{} is on a server of its own already", quote(list)))
        }
        (Setup::Password { list, .. } | Setup::Tls(list), Setup::SeparateServer(other)) if list == other => {
            Some(format!("this step must come before the steps about the server of {}", quote(list)))
        }
        (Setup::Password { list, password }, Setup::Password { list: other, password: other_password })
            if share_a_server(list, other, before) && password != other_password =>
        {
            Some("an earlier step gives this server another password".into())
        }
        (Setup::Text(_), Setup::Text(_)) => Some("an earlier step has already said what the file is".into()),
        (_, Setup::Text(_)) => conflict_with_text(earlier),
        _ => None,
    }
}

fn share_a_server(list: &str, other: &str, setups: &[&Setup]) -> bool {
    let is_either_separate =
        setups.iter().any(|setup| matches!(setup, Setup::SeparateServer(moved) if moved == list || moved == other));
    list == other || !is_either_separate
}

fn changed_key(keys: &Keys, more: &Keys) -> Option<String> {
    for (key, value) in more {
        if keys.get(key).is_some_and(|earlier| earlier != value) {
            return Some(format!("an earlier step gives `{key}` another value"));
        }
    }
    None
}

/// What a step would add to a generated file, and cannot add to a file that is given as text or does not exist.
fn conflict_with_text(setup: &Setup) -> Option<String> {
    let addition = match setup {
        Setup::Clients { keys, .. } | Setup::Keys { keys, .. } => {
            let key = keys.keys().find(|key| !READ_BY_THE_HARNESS.contains(&key.as_str()))?;
            format!("`{key}`")
        }
        Setup::SeparateServer(list) => format!("the server of {}", quote(list)),
        Setup::PidFile => "the pid file".into(),
        Setup::StatusFile => "the status file".into(),
        Setup::Password { .. } | Setup::Tls(_) | Setup::Text(_) => return None,
    };
    Some(format!("{addition} cannot be added to a file that is given as text, or that does not exist"))
}
