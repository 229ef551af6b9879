//! The operating system: child processes, files, signals and the environment.

pub(crate) mod child;
pub(crate) mod encoding;
pub(crate) mod files;
pub(crate) mod http;
pub(crate) mod open_files;
pub(crate) mod ports;
pub(crate) mod processes;
pub(crate) mod runtime;

pub(crate) fn in_ci() -> bool {
    std::env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false" && value != "0")
}

/// A line on standard error, with no password in it. Nothing can be done if that is closed.
pub(crate) fn note(line: &str) {
    use std::io::Write;
    let _ = writeln!(anstream::stderr(), "{}", crate::model::redact::redact(line));
}
