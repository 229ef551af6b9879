//! Running a plan: opening the sink, changing the server, and making a write with its faults.
//!
//! These parts return what the sink answered. The contract judges that answer.

mod connect;
mod faults;
mod pacing;
mod request;
mod server;
mod write;

pub(crate) use connect::{Connection, RECOVERY, open};
pub(crate) use pacing::held_too_long;
pub(crate) use server::{Prepared, ServerChanger};
pub(crate) use write::{AnsweredWrite, Deadline, request_write, send};
