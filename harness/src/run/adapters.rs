//! The adapters of a run. They start side by side, and a scenario takes whichever is ready first.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinSet;

use super::Check;
use crate::subject::{Hello, Kind, Session};
use crate::system::child::Log;
use crate::tap::PlatformStore;

/// An adapter that has not answered by now is slow enough for the others to start beside it.
const SLOW_START: Duration = Duration::from_secs(2);

type Started = Result<Session, String>;

pub(super) struct Adapters {
    check: Check,
    platform: Option<PlatformStore>,
    /// Idle adapters, and why one did not start.
    sender: mpsc::UnboundedSender<Started>,
    ready: Mutex<mpsc::UnboundedReceiver<Started>>,
    starts: RefCell<JoinSet<()>>,
    /// How many adapters are starting or idle, less the scenarios that wait for one.
    spare: Cell<isize>,
}

impl Adapters {
    pub(super) fn new(check: &Check, has_adapter: bool) -> Result<Self, String> {
        let is_program = has_adapter && matches!(check.subject.0, Kind::Command(_));
        let platform = is_program.then(PlatformStore::new).transpose();
        let platform = platform.map_err(|cause| format!("cannot make certificates: {cause}"))?;
        let (sender, ready) = mpsc::unbounded_channel();
        Ok(Self {
            check: check.clone(),
            platform,
            sender,
            ready: ready.into(),
            starts: RefCell::default(),
            spare: 0.into(),
        })
    }

    fn start(&self, start_limit: Duration) -> impl Future<Output = Result<(Session, Hello), String>> + use<> {
        let (subject, reference, timeout) =
            (self.check.subject.clone(), self.check.registry.reference(), self.check.deadline());
        let env: Vec<(_, PathBuf)> = self.platform.iter().flat_map(PlatformStore::env).collect();
        let log = Log::new(self.check.is_verbose || self.check.is_debugging);
        async move {
            let (session, hello) = Session::start(&subject, || reference, start_limit, log, &env).await?;
            Ok((session.with_timeout(timeout), hello))
        }
    }

    /// Starts the first adapter. If it is slow, this many more start while it does.
    pub(super) async fn greet(&self, others: usize) -> Result<Hello, String> {
        let mut first = std::pin::pin!(self.start(self.check.deadline()));
        let started = match tokio::time::timeout(SLOW_START, &mut first).await {
            Ok(started) => started,
            Err(_) => {
                (0..others).for_each(|_| self.start_another());
                match first.await {
                    // The others may have kept it from starting in time, or from starting at all.
                    Err(_) if others > 0 => {
                        self.end().await;
                        self.start(self.check.deadline()).await
                    }
                    started => started,
                }
            }
        };
        let (session, hello) = started?;
        // Its log stays for the first scenario, since it may say why the adapter is about to exit.
        self.keep(session);
        Ok(hello)
    }

    fn start_another(&self) {
        // Adapters that start together slow each other down.
        let together = self.check.jobs.unwrap_or(4) as u32;
        let (started, sender) = (self.start(self.check.deadline().saturating_mul(together)), self.sender.clone());
        self.spare.set(self.spare.get() + 1);
        let mut starts = self.starts.borrow_mut();
        while starts.try_join_next().is_some() {}
        starts.spawn(async move { drop(sender.send(started.await.map(|(session, _)| session))) });
    }

    pub(super) async fn take(&self) -> Started {
        if self.spare.get() <= 0 {
            self.start_another();
        }
        self.spare.set(self.spare.get() - 1);
        self.ready.lock().await.recv().await.expect("the sender is kept")
    }

    /// Keeps an adapter for the next scenario. One that broke the protocol is killed instead.
    pub(super) fn give_back(&self, session: Session) {
        if session.is_reusable() {
            session.log.clear();
            self.keep(session);
        }
    }

    fn keep(&self, session: Session) {
        self.spare.set(self.spare.get() + 1);
        let _ = self.sender.send(Ok(session));
    }

    /// Ends the adapters that are starting or idle, so that later scenarios get new ones.
    pub(super) async fn end(&self) {
        self.starts.take().shutdown().await;
        let mut ready = self.ready.lock().await;
        let idle = Vec::from_iter(std::iter::from_fn(|| ready.try_recv().ok()).flatten());
        self.spare.set(0);
        futures_util::future::join_all(idle.into_iter().map(Session::end)).await;
    }
}
