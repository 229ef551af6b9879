//! The reference implementation of each sinkcheck contract, and a Redis simulator.
//!
//! The harness that judges an implementation is the crate `sinkcheck`. This crate compiles no Docker client and no
//! Gherkin.
//!
//! | Module | What it holds |
//! |---|---|
//! | [`cdc`] | Database changes as stream entries: the encoder and the sink |
//! | [`cloudevents`] | CloudEvents over pub/sub and streams: a publisher and subscriber |
//! | [`connection`] | Connecting to a server: TLS, authentication, timeouts |
//! | [`processing`] | A worker that handles every event of a stream at least once |
//! | [`relay`] | Moving packages between lists, as a YAML file says |
//! | [`routing`] | Record notifications, routed to streams and channels |
//! | [`sim`] | A Redis simulator with a clock that a test can move |
//! | [`suite`] | The built-in scenarios, golden pages and rules |
//!
//! An error's message always includes its cause. Where `source()` gives that cause too, use it to inspect the cause;
//! there is no need to print it.

pub mod cdc;
pub mod cloudevents;
pub mod connection;
#[doc(hidden)]
pub mod json;
pub mod processing;
pub mod relay;
pub mod routing;
pub mod sim;
pub mod suite;
