//! Checking a whole scenario before it runs, and finding out what it needs.

use super::action::{Action, EventCheck, SubscriberStep};
use super::lint;
use super::open_points::open_point;
use super::settings::Settings;
use crate::contract::{Problem, Validation};

/// Returns the client's settings, which are all that the steps need to know in advance.
pub(crate) fn plan(actions: &[Action], validation: &mut Validation<'_>) -> Result<Settings, Problem> {
    let settings = Settings::new(actions);
    lint::check(actions, &settings, validation)?;
    for (step, action) in actions.iter().enumerate() {
        if let Some(point) = open_point(action, &actions[..step], &actions[step + 1..]) {
            validation.needs_strict(step, point)?;
        }
        match action {
            Action::Sweep(stage) if stage.kinds.iter().any(|kind| kind.is_silent()) => {
                let cause = "this contract has no timeout, so a client need not recover from a connection that hangs";
                return Err(validation.problem(step, cause));
            }
            Action::Sweep(stage) => validation.add_stage(step, stage)?,
            Action::Access(access) => access.add_needs(&mut validation.needs),
            Action::Subscriber(_, SubscriberStep::FallBehind(_)) => validation.needs.slow = true,
            Action::Check(EventCheck::Golden) => {
                validation.golden(step)?;
            }
            _ => {}
        }
    }
    validation.needs.tls = settings.uses_tls();
    validation.needs.database = settings.database();
    Ok(settings)
}
