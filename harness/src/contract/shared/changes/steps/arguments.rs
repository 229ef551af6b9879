//! Arguments that steps of several groups have, and short ways to make an action.

use std::time::Duration;

use crate::contract::Problem;
use crate::contract::shared::changes::{Action, Declaration, OldEntry, ServerStep};
use crate::contract::vocabulary::Args;

/// A cell or value that means "left out".
pub(crate) const ABSENT: &str = "(absent)";
pub(crate) const MAX_ROWS: usize = 200_000;
/// In one step.
pub(crate) const MAX_WRITES: usize = 20_000;

pub(super) fn declare<C>(declaration: Declaration) -> Result<Action<C>, Problem> {
    Ok(Action::Declare(declaration))
}

pub(super) fn server<C>(step: ServerStep) -> Result<Action<C>, Problem> {
    Ok(Action::Server(step))
}

pub(super) fn milliseconds(args: &mut Args<'_>) -> Result<Duration, Problem> {
    Ok(Duration::from_millis(args.int_in(1..=120_000)? as u64))
}

/// A stream's key, and then an entry's id.
pub(super) fn old_entry(args: &mut Args<'_>) -> Result<OldEntry, Problem> {
    let stream = args.string()?;
    let id = args.string()?;
    let (ms, sequence) = id.split_once('-').unwrap_or_default();
    if ms.parse::<u64>().is_err() || sequence.parse::<u64>().is_err() {
        return Err("an entry's id is written like \"1000-0\"".into());
    }
    Ok(OldEntry { stream, id })
}
