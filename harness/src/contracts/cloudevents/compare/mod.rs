//! Judging what the client sent, delivered and answered.
//!
//! Nothing here talks to the client or to Redis. `execute` collects the facts and passes them in.

pub(super) mod commands;
pub(super) mod delivery;
pub(super) mod entry;
pub(super) mod golden;
pub(super) mod order;
pub(super) mod publish;
pub(super) mod recovery;
pub(super) mod results;
pub(super) mod side_effects;
