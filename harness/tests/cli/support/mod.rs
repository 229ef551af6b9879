//! What the tests of all commands share: running the binary, starting Redis, and writing a scenario.

mod binary;
pub(crate) mod scenarios;
#[path = "../../../../tests/support/servers.rs"]
mod servers;

pub(crate) use binary::{BINARY, Run, command, finish, isolated, outcomes, report, run, sinkcheck};
pub(crate) use servers::{Redis, ServerProcess, free_ports};

#[cfg(target_os = "linux")]
#[track_caller]
pub(crate) fn wait_until(mut is_done: impl FnMut() -> bool) {
    use std::time::{Duration, Instant};

    let deadline = Instant::now() + Duration::from_secs(20);
    while !is_done() {
        assert!(Instant::now() < deadline, "it did not happen in time");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Lets SIGHUP reach the programs that the tests start. Under `nohup` they would inherit that it is ignored, whereas a
/// handler is not inherited.
#[cfg(unix)]
pub(crate) fn stop_ignoring_hang_up() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let _entered = runtime.enter();
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).unwrap());
}
