//! Finds the real cause of a scenario's result. A pass or a failure counts only if the server and the harness were
//! healthy.

use crate::model::error::Stop;
use crate::server::Node;
use crate::system::open_files;
use crate::tap::{MissedFault, SharedPlan};

/// The final result of a scenario whose steps ended with `stop`, which is None for a pass.
pub(super) async fn final_result(nodes: &mut [Node], faults: &SharedPlan, stop: Option<Stop>) -> Option<Stop> {
    for node in nodes.iter_mut() {
        if let Err(cause) = node.check_health().await {
            return Some(Stop::Abort(cause));
        }
    }
    if let Some(exceeded_limit) = nodes.iter().find_map(|node| node.tap.exceeded_limit()) {
        return Some(Stop::Error(exceeded_limit));
    }
    match stop {
        Some(Stop::Fail(_)) => nodes.iter().find_map(Node::missing_permission).map(Stop::Error).or(stop),
        Some(stop) => Some(stop),
        None => faults.missed().map(|fault| never_fired(&fault)),
    }
}

/// The result of a scenario that would have passed, but one of whose faults has tested nothing.
pub(super) fn never_fired(fault: &MissedFault) -> Stop {
    let sent = if fault.has_counted { "too few commands" } else { "no such command" };
    let message = format!("a fault never fired, because the subject sent {sent}: {}", fault.name);
    if fault.is_required { Stop::Error(message) } else { Stop::Unsupported(message) }
}

/// Replaces a failure or an error that came from this process having too many open files. `is_program` says that the
/// subject is a process of its own, whose failure may be about its own files.
pub(super) fn explain_open_files(stop: Option<Stop>, is_program: bool) -> Option<Stop> {
    let stop = stop?;
    let is_ours = match &stop {
        Stop::Unsupported(_) | Stop::Mistake(_) => return Some(stop),
        Stop::Fail(_) => !is_program,
        Stop::Error(_) | Stop::Abort(_) => true,
    };
    let Some(limit) = open_files::limit() else { return Some(stop) };
    // The text is all there is, since the error may have come through a subject's answer.
    let too_many_files = std::io::Error::from_raw_os_error(EMFILE).to_string();
    let names_the_limit = is_ours && stop.to_string().contains(&too_many_files);
    if !names_the_limit && !is_near(limit) {
        return Some(stop);
    }
    Some(Stop::Abort(format!(
        "sinkcheck has too many open files: the limit is {limit}; raise it with `ulimit -n`, or lower --jobs"
    )))
}

/// Whether this process has almost as many files open as it may.
fn is_near(limit: u64) -> bool {
    /// A scenario closes files when it ends, so the count may have been at the limit a moment ago.
    const MARGIN: u64 = 16;
    match std::fs::read_dir("/dev/fd") {
        Ok(open) => open.count() as u64 + MARGIN > limit,
        Err(error) => error.raw_os_error() == Some(EMFILE),
    }
}

/// The same on every Unix.
const EMFILE: i32 = 24;
