//! `sinkcheck reference`: the reference behind the adapter protocol.

use std::io::{self, BufRead, Read, Write};
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::{Value, json};

use crate::runtime;
use crate::subject::{self, MAX_LINE_BYTES, Responder};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> anyhow::Result<ExitCode> {
    runtime::block_on(serve_adapter)?;
    Ok(ExitCode::SUCCESS)
}

/// Reading blocks only this thread; what an adapter spawns goes on in the runtime's.
async fn serve_adapter() -> anyhow::Result<()> {
    let mut responder = Responder::new(subject::reference());
    for number in 1.. {
        let mut line = Vec::new();
        if io::stdin().lock().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        ensure!(line.len() as u64 <= MAX_LINE_BYTES, "line {number} is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
        let answer = match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
            [] => continue,
            line => match serde_json::from_slice::<Value>(line) {
                Ok(request) => responder.answer(&request).await,
                Err(error) => {
                    json!({"id": null, "ok": false, "error": format!("request {number} is not JSON: {error}")})
                }
            },
        };
        if io::stdout().write_all(format!("{answer}\n").as_bytes()).is_err() {
            break;
        }
    }
    Ok(())
}
