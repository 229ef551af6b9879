//! The command line. Each command is one file, with its `Args` and its `run`.

mod audit;
mod browse;
mod check;
mod compare;
mod diff;
mod editor;
mod encode;
mod export;
mod fuzz;
mod generate;
mod help;
mod init;
mod inputs;
mod progress;
mod reference;
mod reports;
mod serve;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::model::escape::printable;
use crate::model::redact::redact;
use crate::system::note;

/// A conformance harness for programs that write events to Redis, or read them from it.
///
/// Exit status: 0 conforms, 1 does not, 2 could not judge.
#[derive(Parser)]
#[command(name = "sinkcheck", version)]
enum Command {
    /// Judge a sink, a program, a worker or a server against a contract
    #[command(after_help = help::CHECK)]
    Check(Box<check::Args>),
    /// Set runs side by side: what each program does under each kind of fault
    #[command(after_help = help::COMPARE)]
    Compare(compare::Args),
    /// Judge a cdc sink on random scenarios, and shrink the first that fails
    #[command(after_help = help::FUZZ)]
    Fuzz(fuzz::Args),
    /// List the scenarios' ids
    #[command(after_help = help::LIST)]
    List(browse::ListArgs),
    /// List the steps that scenarios can use
    #[command(after_help = help::STEPS)]
    Steps(browse::StepsArgs),
    /// Write the built-in suite to a folder
    #[command(after_help = help::EXPORT)]
    Export(export::Args),
    /// Write a starter adapter, driver, profile, worker or suite
    #[command(after_help = help::INIT)]
    Init(init::Args),
    /// Run the Redis simulator or a proxy, with a clock and faults that a test controls
    #[command(after_help = help::SERVE)]
    Serve(serve::Args),
    /// Turn changes into entries, and print them or append them to a server
    #[command(after_help = help::ENCODE)]
    Encode(encode::Args),
    /// Make sample changes, and print them or append their entries to a server
    #[command(after_help = help::GENERATE)]
    Generate(generate::Args),
    /// Judge the form of a sink's entries, but not whether any is lost or wrong (see diff); only reads
    #[command(after_help = help::AUDIT)]
    Audit(audit::Args),
    /// Find the changes that are missing, extra, changed or out of order in Redis; only reads
    #[command(after_help = help::DIFF)]
    Diff(diff::Args),
    /// Run the reference implementation as an adapter, or run the reference relay or worker
    #[command(after_help = help::REFERENCE)]
    Reference(reference::Args),
    /// Print a completion script for a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

/// The binary's `main`. It is public only because the binary is a crate of its own.
pub fn main() -> ExitCode {
    crate::contract::kinds::enable_reference_programs();
    let status = Command::try_parse().map_or_else(|error| usage(&error), run);
    status.unwrap_or_else(|error| {
        const MAX_LINES: usize = 50;
        let message = redact(&with_causes(&error)).into_owned();
        let mut lines: Vec<_> = message.lines().map(printable).collect();
        if lines.len() > MAX_LINES {
            let more = lines.drain(MAX_LINES..).count();
            lines.push(format!("... and {more} more").into());
        }
        note(&format!("error: {}", lines.join("\n")));
        ExitCode::from(2)
    })
}

/// Like anyhow's `{:#}`, but leaves out a cause that the message already includes, as the reference's messages do.
fn with_causes(error: &anyhow::Error) -> String {
    // A `ServerError` is the source of `connection::Error::Reply`, which gives the same text with other punctuation.
    let causes = error.chain().skip(1).filter(|cause| !cause.is::<redis::ServerError>()).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| if text.ends_with(&cause) { text } else { format!("{text}: {cause}") })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => check::run(*args),
        Command::Compare(args) => compare::run(&args),
        Command::Fuzz(args) => fuzz::run(args),
        Command::List(args) => browse::list(args),
        Command::Steps(args) => browse::steps(&args),
        Command::Export(args) => export::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Encode(args) => encode::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Reference(args) => reference::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "sinkcheck", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
        }
    }
}

/// Prints the help, the version or a usage error. clap repeats a bad argument, so any password in it is hidden.
fn usage(error: &clap::Error) -> anyhow::Result<ExitCode> {
    let text = error.render();
    if !error.use_stderr() {
        return print(&text.ansi().to_string()).map(|()| ExitCode::SUCCESS);
    }
    let plain = text.to_string();
    // Colour codes could hide where a password ends.
    let shown = if redact(&plain) == plain { text.ansi().to_string() } else { plain };
    note(shown.trim_end());
    Ok(ExitCode::from(2))
}

/// Writes results to standard output, in colour only where that is wanted. A closed pipe is not an error.
fn print(text: &str) -> anyhow::Result<()> {
    let mut out = anstream::stdout();
    match out.write_all(redact(text).as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot print"))
        }
        _ => Ok(()),
    }
}
