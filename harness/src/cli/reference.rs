//! `sinkcheck reference`: the reference behind the adapter protocol, the reference relay, or the reference worker.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::Value;
use sinkcheck_reference::json::{MAX_DEPTH, Ordered, Tape};

use super::help;
use crate::subject::{MAX_LINE_BYTES, Responder, reference_worker};
use crate::system::runtime;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    program: Option<Program>,
}

#[derive(clap::Subcommand)]
enum Program {
    /// Move packages between Redis lists until SIGINT or SIGTERM
    #[command(after_help = help::RELAY)]
    Relay {
        /// A YAML file, as RedisMultiplexer takes
        file: PathBuf,
    },
    /// Post each event of a stream to an HTTP handler, until SIGINT or SIGTERM
    #[command(after_help = help::WORKER)]
    Worker {
        /// url=REDIS-URL and handler=HTTP-URL; stream=KEY [default: events]; for a cluster nodes=HOST:PORT,...; for Sentinel nodes=HOST:PORT,... and service=NAME; for TLS ca=PEM-FILE
        #[arg(value_name = "NAME=VALUE", required = true)]
        settings: Vec<String>,
    },
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.program {
        None => runtime::block_on(serve_adapter).map(|()| ExitCode::SUCCESS),
        Some(Program::Relay { file }) => Ok(crate::contracts::relay_main(&file)),
        Some(Program::Worker { settings }) => Ok(reference_worker::main(&settings)),
    }
}

/// Reading blocks only this thread; tasks that an adapter spawns keep running on the runtime's threads.
async fn serve_adapter() -> anyhow::Result<()> {
    let mut responder = Responder::new(crate::contracts::builtin().reference());
    for number in 1.. {
        let mut line = Vec::new();
        if io::stdin().lock().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        ensure!(line.len() as u64 <= MAX_LINE_BYTES, "line {number} is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
        let request = match crate::system::encoding::decode(&line) {
            Ok(text) if text.trim_ascii().is_empty() => continue,
            Ok(text) => parse(text.trim_ascii()),
            Err(_) => Err("it is not UTF-8".into()),
        };
        let answer = match request {
            Ok(request) => Ordered::starting_with(&["id", "ok"], responder.answer(&request).await),
            Err(error) => Ordered::object([
                ("id", Value::Null.into()),
                ("ok", false.into()),
                ("error", format!("request {number} is not JSON: {error}").into()),
            ]),
        };
        if io::stdout().write_all(format!("{answer}\n").as_bytes()).is_err() {
            break;
        }
    }
    Ok(())
}

/// `json::parse` stops at 128 levels, and a value of the protocol takes two for each of its own.
fn parse(text: &str) -> Result<Value, String> {
    let request = Tape::default().read_within(text, MAX_DEPTH).and_then(Ordered::of);
    request.map(Ordered::into_value).map_err(|error| error.to_string())
}
