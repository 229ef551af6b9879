//! Mistakes that show only in a whole scenario. Every step must have an effect, and every check must be able to fail.

mod conflicts;
mod effect;
mod names;

use super::{Action, Settings};
use crate::contract::{Problem, Validation};

pub(super) fn check(actions: &[Action], settings: &Settings, validation: &Validation<'_>) -> Result<(), Problem> {
    let steps = &validation.scenario.steps;
    let inherited = validation.scenario.inherited;
    let mut names = names::Names::new(settings, validation.scenario.has_tag("strict"));
    let mut conflicts = conflicts::Conflicts::default();
    for (at, action) in actions.iter().enumerate() {
        let checked = names
            .follow(action)
            .and_then(|()| conflicts.follow(action, steps[at].line, at < inherited))
            .and_then(|()| effect::check_mode(action, settings))
            .and_then(|()| effect::check_earlier(action, &actions[..at]));
        checked.map_err(|cause| validation.problem(at, cause))?;
    }
    // A background serves many scenarios, and each may use only a part of it.
    for (at, action) in actions.iter().enumerate().skip(inherited) {
        effect::check_later(action, &actions[at + 1..]).map_err(|cause| validation.problem(at, cause))?;
    }
    Ok(())
}
