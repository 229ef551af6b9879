//! Comparing the streams of a server with a file of changes, or with another server's. `diff` only reads.
//!
//! 1. `file` and `server` read each `side`: a hash of each entry stays in memory, and the entry goes to the `spool`.
//! 2. `route` finds the stream that each expected entity is in, and `comparison` makes a `track` of each entity.
//! 3. `judge` gives the verdict. It takes out provable `repeats` and applies the `rule`. Two entries whose bytes differ
//!    are the same change if `compare` says so.
//! 4. Only where the rule is broken, `explain` names the differences.
//! 5. A `ledger` counts what is found, and `results` and `summary` lay it out.

mod align;
mod canonical;
mod columns;
mod compare;
mod comparison;
mod debezium;
mod document_id;
mod explain;
mod file;
mod growth;
mod ignore;
mod judge;
mod lane;
mod ledger;
mod other;
mod partitions;
mod prepared;
mod record;
mod repeats;
mod results;
mod route;
mod rule;
mod server;
mod side;
mod skim;
mod source;
mod spelling;
mod spool;
mod summary;
#[cfg(test)]
mod tests;
mod track;
mod transcriber;
mod types;
mod unchanged;
mod values;
mod verdict;

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use sinkcheck_reference::cdc::Settings;
use sinkcheck_reference::connection::Endpoint;

use debezium::Events;
use ignore::Ignored;
pub(crate) use results::{Results, incomplete};
use server::Server;
use side::{Key, Options, Side};
pub(crate) use summary::summary;

use crate::model::escape::show_word;
use crate::system::runtime::now_ms;
use crate::tools::input::Keys;

/// A live side that is behind has this long from the start of `diff` to catch up.
const GRACE: Duration = Duration::from_secs(2);
/// A stream is live if it was written to this recently, in milliseconds.
const LIVE_MS: u64 = 10_000;

pub(crate) enum Expected {
    /// `name` is for messages.
    File {
        name: String,
        source: Box<dyn Read + Send>,
        keys: Keys,
    },
    Server(Endpoint),
}

pub(crate) struct Diff {
    options: Arc<Options>,
    event_settings: Settings,
    began: Instant,
    progress: ProgressBar,
}

impl Diff {
    /// Without `names` the streams are found with `SCAN`.
    pub(crate) fn new(settings: Option<Settings>, ignored: &[String], names: &[String], progress: ProgressBar) -> Self {
        let event_settings = debezium::settings(settings.as_ref());
        let named = names.iter().map(|name| Key::from(name.as_str())).collect();
        let options = Arc::new(Options { settings, ignored: Ignored::new(ignored), named });
        progress.set_length(0);
        Self { options, event_settings, began: Instant::now(), progress }
    }

    /// An error means that nothing can be said of any stream.
    pub(crate) async fn run(&self, expected: Expected, actual: &Endpoint) -> Result<Results, String> {
        match expected {
            Expected::Server(expected) => self.with_server(&expected, actual).await,
            Expected::File { name, source, keys } => self.with_file(name, source, keys, actual).await,
        }
    }

    async fn connect(&self, endpoint: &Endpoint, keys: Keys) -> Result<Server<'_>, String> {
        let events = Events::new(&self.event_settings, keys);
        Server::connect(endpoint, self.options.clone(), events, self.progress.clone()).await
    }

    async fn with_file(
        &self,
        name: String,
        source: Box<dyn Read + Send>,
        keys: Keys,
        actual: &Endpoint,
    ) -> Result<Results, String> {
        let mut actual = self.connect(actual, keys.clone()).await?;
        let options = self.options.clone();
        let sink = actual.sink.clone();
        let reading =
            on_thread(move || file::read(source, &keys, options, &sink).map_err(|cause| format!("{name}: {cause}")));
        let is_named = !self.options.named.is_empty();
        let (file, ()) = tokio::join!(reading, actual.read(|_, has_changes| has_changes || is_named));
        let (file, notes) = file?;
        for key in file.streams.keys().filter(|_| !is_named) {
            actual.find(key).await;
        }
        // A stream whose ends hold no changes is read only if something is expected of it.
        let wanted = route::plan(&file, &actual.side).errors;
        actual.read(|key, _| wanted.contains_key(key)).await;
        self.catch_up(&file, None, &mut actual).await;
        let actual = actual.side;
        let mut results = on_thread(move || judge_all(file, actual)).await?;
        results.file = Some(notes);
        Ok(results)
    }

    async fn with_server(&self, expected: &Endpoint, actual: &Endpoint) -> Result<Results, String> {
        let (mut expected, mut actual) =
            tokio::try_join!(self.connect(expected, Keys::default()), self.connect(actual, Keys::default()))?;
        for key in expected.side.streams.keys() {
            actual.find(key).await;
        }
        tokio::join!(expected.read(|_, _| true), actual.read(|_, _| true));
        let behind = self.catch_up(&expected.side, Some(&expected), &mut actual).await;
        expected.side.begin_late();
        for key in behind {
            expected.extend(&key).await;
        }
        let expected = expected.side;
        let actual = actual.side;
        on_thread(move || judge_all(expected, actual)).await
    }

    /// Where a side seems to be behind, waits a moment if a stream is live, and reads on. Returns the keys that the
    /// expected side may have more of.
    async fn catch_up(&self, expected: &Side, server: Option<&Server<'_>>, actual: &mut Server<'_>) -> Vec<Key> {
        let mut behind = route::plan(expected, &actual.side).targets;
        behind.retain(|key, target| comparison::is_behind(expected, &actual.side, key, target));
        let mut sources = Vec::new();
        for (key, target) in &behind {
            sources.extend(target.sources.iter().cloned());
            sources.extend(target.sources.is_empty().then(|| key.clone()));
        }
        sources.sort();
        sources.dedup();
        let written = [actual.last_written(behind.keys()), server.map_or(0, |own| own.last_written(sources.iter()))];
        if written.iter().any(|ms| now_ms().abs_diff(*ms) < LIVE_MS) {
            tokio::time::sleep(GRACE.saturating_sub(self.began.elapsed())).await;
        }
        actual.side.begin_late();
        for key in behind.keys() {
            actual.extend(key).await;
        }
        sources
    }
}

/// Long work has a thread of its own, so that a server is read meanwhile and a signal is noticed.
fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> impl Future<Output = Result<T, String>> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // Nobody listens after a signal.
    std::thread::spawn(move || sender.send(work()).is_ok());
    async { receiver.await.map_err(|_| "a thread of the comparison stopped".to_owned())? }
}

fn judge_all(mut expected: Side, mut actual: Side) -> Result<Results, String> {
    expected.check().and(actual.check())?;
    let plan = route::plan(&expected, &actual);
    if let Some(path) = actual.options.ignored.unmatched().next().filter(|_| plan.errors.is_empty()) {
        return Err(format!("--ignore {} matches nothing that is compared, on either side", show_word(path)));
    }
    let mut results = Results::new(plan.left_out, expected.is_file && actual.options.settings.is_none());
    plan.errors.into_iter().for_each(|(key, cause)| results.add_error(&key, cause));
    plan.skipped.iter().for_each(|key| results.add_skipped(key));
    for (key, target) in &plan.targets {
        match comparison::compare(&mut expected, &mut actual, key, target) {
            Ok(ledger) => results.add(key, ledger, target, &actual.streams[key], expected.is_file),
            Err(cause) => results.add_error(key, cause),
        }
    }
    expected.check().and(actual.check()).map(|()| results)
}
