//! Tests of the public interface of `sinkcheck-reference`.

mod cdc;
mod cloudevents;
mod connection;
mod decode;
mod errors;
mod relay;
mod routing;
#[path = "../support/servers.rs"]
mod servers;
mod settings;
mod sim;
