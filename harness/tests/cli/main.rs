//! The `sinkcheck` binary, run as a user runs it.

mod init;
mod schema;
mod serve;
mod streams;
