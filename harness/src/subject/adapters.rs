//! The adapters of a run. They start side by side, and a scenario takes whichever is ready first.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinSet;

use super::{Embedded, Hello, Session, Subject};
use crate::system::child::Log;

/// An adapter that has not answered by now is slow enough for the others to start beside it.
const SLOW_START: Duration = Duration::from_secs(2);
/// An adapter that has answered by now is small, so many of them can run at once.
const QUICK_START: Duration = Duration::from_secs(1);

type Started = Result<Session, String>;

/// How each adapter is started.
#[derive(Clone)]
pub(crate) struct AdapterOptions {
    pub(crate) subject: Subject,
    /// What answers if the subject is the reference.
    pub(crate) reference: Embedded,
    pub(crate) env: Vec<(&'static str, PathBuf)>,
    /// How long one answer may take.
    pub(crate) timeout: Duration,
    /// Whether its log is printed as it comes.
    pub(crate) is_live: bool,
    /// How many may be starting at once.
    pub(crate) jobs: usize,
}

pub(crate) struct Adapters {
    options: AdapterOptions,
    /// Idle adapters, and why one did not start.
    sender: mpsc::UnboundedSender<Started>,
    ready: Mutex<mpsc::UnboundedReceiver<Started>>,
    starts: RefCell<JoinSet<()>>,
    /// How many adapters are starting or idle, less the scenarios that wait for one.
    spare: Cell<isize>,
    starts_quickly: Cell<bool>,
}

impl Adapters {
    pub(crate) fn new(options: AdapterOptions) -> Self {
        let (sender, ready) = mpsc::unbounded_channel();
        Self {
            options,
            sender,
            ready: ready.into(),
            starts: RefCell::default(),
            spare: 0.into(),
            starts_quickly: false.into(),
        }
    }

    /// False until the first adapter has answered.
    pub(crate) fn starts_quickly(&self) -> bool {
        self.starts_quickly.get()
    }

    fn start(&self, start_limit: Duration) -> impl Future<Output = Result<(Session, Hello), String>> + use<> {
        let AdapterOptions { subject, reference, env, timeout, is_live, .. } = self.options.clone();
        async move {
            let (session, hello) = Session::start(&subject, || reference, start_limit, Log::new(is_live), &env).await?;
            Ok((session.with_timeout(timeout), hello))
        }
    }

    /// Starts the first adapter. If it is slow, this many more start while it does.
    pub(crate) async fn greet(&self, others: usize) -> Result<Hello, String> {
        let began = Instant::now();
        let mut first = std::pin::pin!(self.start(self.options.timeout));
        let started = match tokio::time::timeout(SLOW_START, &mut first).await {
            Ok(started) => started,
            Err(_) => {
                (0..others).for_each(|_| self.start_another());
                match first.await {
                    // The others may have kept it from starting in time, or from starting at all.
                    Err(_) if others > 0 => {
                        self.end().await;
                        self.start(self.options.timeout).await
                    }
                    started => started,
                }
            }
        };
        let (session, hello) = started?;
        self.starts_quickly.set(began.elapsed() < QUICK_START);
        // Its log stays for the first scenario, since it may say why the adapter is about to exit.
        self.keep(session);
        Ok(hello)
    }

    fn start_another(&self) {
        // Adapters that start together slow each other down.
        let started = self.start(self.options.timeout.saturating_mul(self.options.jobs as u32));
        let sender = self.sender.clone();
        self.spare.set(self.spare.get() + 1);
        let mut starts = self.starts.borrow_mut();
        while starts.try_join_next().is_some() {}
        starts.spawn(async move { drop(sender.send(started.await.map(|(session, _)| session))) });
    }

    pub(crate) async fn take(&self) -> Started {
        if self.spare.get() <= 0 {
            self.start_another();
        }
        self.spare.set(self.spare.get() - 1);
        self.ready.lock().await.recv().await.expect("the sender is kept")
    }

    /// Keeps an adapter for the next scenario. One that broke the protocol is killed instead.
    pub(crate) fn give_back(&self, session: Session) {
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
    pub(crate) async fn end(&self) {
        self.starts.take().shutdown().await;
        let mut ready = self.ready.lock().await;
        let idle = Vec::from_iter(std::iter::from_fn(|| ready.try_recv().ok()).flatten());
        self.spare.set(0);
        futures_util::future::join_all(idle.into_iter().map(Session::end)).await;
    }
}
