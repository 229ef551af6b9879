//! Which rule a wrong result breaks, or else that the scenario is mistaken.
//!
//! A step says what it expects, but not why. These modules read the reason from the scenario's input and the sink's
//! commands. Where no rule gives one, the scenario ends with an error, and the sink is not accused.

mod connecting;
mod controls;
mod server_state;
mod step;
mod stops;
mod writing;

pub(super) use connecting::check_connecting;
pub(super) use controls::controls;
pub(super) use server_state::ServerState;
pub(super) use step::StepBlame;
pub(super) use stops::under;
pub(super) use writing::WriteBlame;
