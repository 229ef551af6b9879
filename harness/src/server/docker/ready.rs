//! Waits until a container's server answers on this machine, or says why it does not.

use std::time::{Duration, Instant};

use sinkcheck_reference::connection::{Endpoint, Error};

use super::FIRST_PORT;
use super::container::Container;
use crate::server::ownership::Marker;
use crate::server::{START_LIMIT, poll_until};

/// An engine in a virtual machine forwards a port later. Lima and Colima look for new ports every 3 s.
const FORWARDING_LIMIT: Duration = Duration::from_secs(20);
/// Most servers answer sooner, so their log is never read.
const LOG_INTERVAL: Duration = Duration::from_millis(300);

/// For the container's main process, whose log shows how far it has come.
pub(super) async fn wait_for_first(container: &Container, endpoint: &Endpoint, marker: &Marker) -> Result<(), String> {
    let started = Instant::now();
    let mut log_read = started;
    let mut ready_since = None;
    let proved = poll_until(async || {
        let error = match marker.prove(endpoint).await {
            Ok(_) => return Some(Ok(())),
            Err(error @ Error::Setting(_)) => return Some(Err(elsewhere(&error))),
            Err(error) => error,
        };
        if ready_since.is_none() && log_read.elapsed() > LOG_INTERVAL {
            log_read = Instant::now();
            match is_ready(container).await {
                Ok(is_ready) => ready_since = is_ready.then(Instant::now),
                Err(cause) => return Some(Err(cause)),
            }
        }
        (ready_since?.elapsed() > FORWARDING_LIMIT).then(|| Err(elsewhere(&error)))
    });
    proved.await.unwrap_or_else(|| Err(no_answer(endpoint)))
}

pub(super) async fn wait_for_another(endpoint: &Endpoint, marker: &Marker) -> Result<(), String> {
    let proved = poll_until(async || match marker.prove(endpoint).await {
        Ok(_) => Some(Ok(())),
        Err(error @ Error::Setting(_)) => Some(Err(elsewhere(&error))),
        Err(_) => None,
    });
    proved.await.unwrap_or_else(|| Err(no_answer(endpoint)))
}

/// An error if it never will be.
async fn is_ready(container: &Container) -> Result<bool, String> {
    let is_running = container.is_running().await.unwrap_or(true);
    let mut log = container.stdout_to_vec().await.unwrap_or_default();
    log.extend(container.stderr_to_vec().await.unwrap_or_default());
    let log = String::from_utf8_lossy(&log);
    if !is_running {
        let lines = Vec::from_iter(log.lines());
        return Err(format!(
            "the container exited at start-up: {}",
            lines[lines.len().saturating_sub(4)..].join(" / ")
        ));
    }
    let is_ready = log.contains("Ready to accept");
    let has_our_port = log.contains(&format!("port={FIRST_PORT}")) || log.contains(&format!("Port: {FIRST_PORT}"));
    if is_ready && !has_our_port {
        return Err("the image's entrypoint does not pass its arguments on to the server".into());
    }
    Ok(is_ready)
}

fn elsewhere(cause: &Error) -> String {
    format!(
        "the Docker engine is on another machine or in another network namespace, so the port that it published on its \
         own loopback cannot be reached from here ({cause}); use --server local, or a URL"
    )
}

fn no_answer(endpoint: &Endpoint) -> String {
    format!("the container did not answer at {endpoint} within {START_LIMIT:?}")
}
