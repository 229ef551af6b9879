//! The reference relay as a program. `sinkcheck reference relay` runs it, and so does a test's own executable.

use std::path::Path;
use std::process::ExitCode;

use futures_util::FutureExt;
use sinkcheck_reference::relay;
use tokio::runtime::Builder;

use crate::model::escape::printable;
use crate::subject::BoxError;
use crate::system::note;
use crate::system::runtime::{self, HangUp};

/// Relays as `file` says, until SIGINT or SIGTERM.
pub(crate) fn main(file: &Path) -> ExitCode {
    match run(file) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            note(&format!("error: {}", printable(&error.to_string())));
            ExitCode::from(2)
        }
    }
}

fn run(file: &Path) -> Result<(), BoxError> {
    let config = relay::Config::read(file)?;
    // One task does all the work, and is fastest on the thread that polls its sockets.
    Builder::new_current_thread().enable_all().build()?.block_on(async {
        let stop = runtime::listen(HangUp::LeaveAlone).map(drop);
        Ok(relay::run(config, stop, |line| note(&printable(line))).await?)
    })
}
