//! The program under test: starting it, giving it events, reading its answers, and ending it.
//!
//! The [`Supervisor`] owns one life at a time. That is a `process` for a driver or a profile, which gets its events
//! through `stdin`, a file, a `socket`, `http` or a `feeder`; or else an `adapter`. The feeder and the `services` are
//! its `companions`, which last through all its lives.

mod adapter;
mod answers;
mod companions;
mod feeder;
mod http;
mod launch;
mod proc_net;
mod process;
mod reach;
mod services;
mod socket;
mod stdin;
mod supervisor;

pub(super) use feeder::Feeder;
pub(super) use launch::{Authority, Installation, Target};
pub(super) use services::with_log;
pub(super) use supervisor::Supervisor;
