//! The program under test: starting it, giving it events, reading its answers, and ending it.
//!
//! The [`Supervisor`] owns one life at a time. That is a `process` for a driver or a profile, which gets its events
//! through `stdin`, a file or `http`; or else an `adapter`.

mod adapter;
mod answers;
mod http;
mod launch;
mod process;
mod reach;
mod stdin;
mod supervisor;

pub(super) use launch::{Authority, Installation, Target};
pub(super) use supervisor::Supervisor;
