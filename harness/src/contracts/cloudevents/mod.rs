//! The `cloudevents` contract: events over Redis pub/sub and streams.
//!
//! Each module uses only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `event` | Says whether an event is valid, and whether two events are the same |
//! | `scenario` | Reads the steps, finds mistakes in them, and plans the client's settings |
//! | `record` | Holds what has happened so far: the events and the subscribers |
//! | `compare` | Judges what the client sent and delivered. It sends no command and no request |
//! | `reference` | Makes the reference client a subject. No other module calls that client |
//! | `execute` | Runs the steps, and passes their results to `compare` |
//!
//! A correct client may fetch in the background or only when asked, so no step depends on when it reads.

mod compare;
mod event;
mod execute;
mod record;
mod reference;
mod scenario;

pub(super) use execute::CloudEvents;
