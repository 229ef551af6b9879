//! The reference of the `processing` contract: a worker that handles every event of a stream at least once.
//!
//! `worker.rs` is the loop, and is meant to be read. `servers.rs` finds the primary. Redis must be 6.2 or later.
//!
//! ```no_run
//! use sinkcheck_reference::connection::{Endpoint, Error};
//! use sinkcheck_reference::processing::{Servers, Worker};
//!
//! # async fn example() -> Result<(), Error> {
//! let servers = Servers::Single(Endpoint::from_url("redis://localhost")?);
//! let handler = async |text: &str| std::fs::write("last-event", text);
//! Worker::new(servers, "events").run(handler, std::future::pending(), |line| eprintln!("{line}")).await;
//! # Ok(())
//! # }
//! ```

mod entry;
mod servers;
mod worker;

pub use servers::Servers;
pub use worker::Worker;
