//! The `sinkcheck` binary, run as a user runs it.

mod check;
mod data;
#[cfg(target_os = "linux")]
mod delivery;
#[cfg(target_os = "linux")]
mod harm;
mod init;
#[cfg(unix)]
mod own_format;
#[cfg(target_os = "linux")]
mod processing;
mod relay;
mod routing;
#[cfg(unix)]
mod runners;
mod schema;
mod serve;
mod streams;
mod support;
