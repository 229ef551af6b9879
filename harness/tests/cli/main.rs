//! The `sinkcheck` binary, run as a user runs it.

mod check;
mod data;
mod init;
mod relay;
mod schema;
mod serve;
mod streams;
