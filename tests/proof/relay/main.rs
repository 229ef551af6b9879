//! The `relay` suite passes a second, correct relay, and fails each faulty one by the rule that it breaks.
//!
//! A relay is a program, so this is a test binary of its own, which starts itself again to be one.

#[cfg(unix)]
mod fault;
#[cfg(unix)]
mod file;
#[cfg(unix)]
mod plain;
#[cfg(unix)]
mod trials;

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    trials::main()
}

/// The plain relay handles Unix signals.
#[cfg(not(unix))]
fn main() {}
