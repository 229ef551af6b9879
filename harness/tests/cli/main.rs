//! The `sinkcheck` binary, run as a user runs it.

mod check;
mod data;
#[cfg(target_os = "linux")]
mod delivery;
#[cfg(target_os = "linux")]
mod harm;
mod init;
#[cfg(unix)]
mod own_format;
mod relay;
#[cfg(unix)]
mod runners;
mod schema;
mod serve;
mod streams;

/// Lets SIGHUP reach the programs that the tests start. Under `nohup` they would inherit that it is ignored, whereas a
/// handler is not inherited.
#[cfg(unix)]
fn stop_ignoring_hang_up() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let _entered = runtime.enter();
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).unwrap());
}
