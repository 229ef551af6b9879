//! Watching a program from outside: give it events, disturb its server, and record what happens.
//!
//! A [`Recorder`] does the first two and yields a [`History`], which is plain data. A contract's verdict is a pure
//! function of that history, so its rules can be tested with no process.
//!
//! | Modules | Job |
//! |---|---|
//! | `history`, `ledger`, `token` | What is recorded; the handle through which tasks record it; how an event is recognised |
//! | `program`, `feed`, `pace` | Keep the program running, and give it events as fast as it takes them |
//! | `wire`, `writes` | What the tap shows of the events; the commands that an event takes, at which faults are aimed |
//! | `stored` | What the server holds, and the places where an event must be |
//! | `recorder`, `start`, `faults`, `settle` | One scenario: its start with no fault, its faults, and the wait before the last read |
//! | `step_wait`, `patience` | When the wait of a step is over, and when that for a recovery is |
//! | `worker` | What a worker needs besides: its handler, a sender of events, its own faults and its own wait |
//! | `verdict` | From the results of the checks to a scenario's outcome |
//! | `overload` | Whether the machine was too busy for a timeout to count |
//! | `diagnosis`, `wrong_client` | Why no event was found |
//! | `causes` | Why a program did not recover |

pub(crate) mod causes;
mod diagnosis;
pub(crate) mod faults;
mod feed;
pub(crate) mod history;
mod ledger;
mod overload;
mod pace;
mod patience;
mod program;
mod recorder;
pub(crate) mod settle;
mod start;
mod step_wait;
pub(crate) mod stored;
mod token;
pub(crate) mod verdict;
mod wire;
pub(crate) mod worker;
mod writes;
mod wrong_client;

pub(crate) use history::History;
pub(crate) use pace::Pace;
pub(crate) use recorder::{Recorder, Setup};
pub(crate) use start::start;
pub(crate) use token::Tokens;
