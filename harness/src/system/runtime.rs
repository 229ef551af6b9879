//! The process's one async runtime, its clock, and a clean shutdown on Ctrl-C.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, UNIX_EPOCH};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::watch;

/// All runs share one runtime, because testcontainers shares its client across the process.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().enable_all().build().expect("the system lets us start threads"));

/// Runs a future to its end from synchronous code, even inside someone else's runtime.
pub(crate) fn block_on<T: Send, F: Future<Output = T>>(work: impl FnOnce() -> F + Send) -> T {
    if Handle::try_current().is_err() {
        return RUNTIME.block_on(work());
    }
    let finished = std::thread::scope(|scope| scope.spawn(|| RUNTIME.block_on(work())).join());
    finished.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub(crate) fn now_ms() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

static GUARDS: AtomicUsize = AtomicUsize::new(0);
/// The exit status that a signal has asked for.
static SIGNALLED: LazyLock<watch::Sender<Option<i32>>> = LazyLock::new(|| {
    let _entered = RUNTIME.enter();
    let signal = stop_signal();
    RUNTIME.spawn(async {
        let status = signal.await;
        SIGNALLED.send_replace(Some(status));
        if GUARDS.load(Ordering::SeqCst) > 0 {
            tokio::time::sleep(CLEAN_UP_LIMIT).await;
        }
        std::process::exit(status);
    });
    watch::Sender::new(None)
});
const CLEAN_UP_LIMIT: Duration = Duration::from_secs(30);

/// While a guard exists, a signal does not end the process, so that the guard's holder can clean up. The process then
/// exits when the last guard is dropped.
pub(crate) struct SignalGuard(watch::Receiver<Option<i32>>);

impl SignalGuard {
    pub(crate) fn new() -> Self {
        GUARDS.fetch_add(1, Ordering::SeqCst);
        Self(SIGNALLED.subscribe())
    }

    /// Waits for a signal.
    pub(crate) async fn interrupted(&self) {
        let _ = self.0.clone().wait_for(Option::is_some).await;
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        if GUARDS.fetch_sub(1, Ordering::SeqCst) == 1
            && let Some(status) = *self.0.borrow()
        {
            std::process::exit(status);
        }
    }
}

/// Installs the handlers at once, and then waits for Ctrl-C, SIGTERM or SIGHUP. Gives the exit status for that signal.
/// If the process was started with SIGHUP ignored, as `nohup` does, it stays ignored.
pub(crate) fn stop_signal() -> impl Future<Output = i32> {
    // Only Linux shows this without `unsafe`. SIGHUP is the mask's lowest bit.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    listen(if ignored.is_some_and(|mask| mask & 1 == 1) { HangUp::LeaveAlone } else { HangUp::Catch })
}

/// What [`listen`] does about SIGHUP.
#[derive(PartialEq)]
pub(crate) enum HangUp {
    Catch,
    LeaveAlone,
}

/// [`stop_signal`], with the caller's choice for SIGHUP.
#[cfg(unix)]
pub(crate) fn listen(hang_up: HangUp) -> impl Future<Output = i32> {
    use futures_util::FutureExt;
    use tokio::signal::unix::{SignalKind, signal};
    let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate()];
    kinds.extend((hang_up == HangUp::Catch).then(SignalKind::hangup));
    let waits = kinds.into_iter().map(|kind| {
        let handler = signal(kind);
        Box::pin(async move {
            match handler {
                Ok(mut handler) => handler.recv().await,
                Err(_) => std::future::pending().await,
            };
            128 + kind.as_raw_value()
        })
    });
    futures_util::future::select_all(waits).map(|(status, ..)| status)
}

#[cfg(not(unix))]
pub(crate) fn listen(_: HangUp) -> impl Future<Output = i32> {
    let handler = tokio::signal::windows::ctrl_c();
    async {
        match handler {
            Ok(mut handler) => handler.recv().await,
            Err(_) => std::future::pending().await,
        };
        130
    }
}
