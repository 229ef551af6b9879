//! The progress bar, drawn only when standard error is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::ScenarioResult;
use crate::run::{Progress, Runner};

fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {elapsed} {msg}").expect("a valid template");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A bar for reading entries, whose number is not known yet.
pub(super) fn entries() -> ProgressBar {
    bar(0).with_message("entries")
}

/// It clears itself when dropped.
#[derive(Default)]
pub(super) struct Bar {
    bar: Option<ProgressBar>,
    failed: usize,
}

impl Progress for Bar {
    fn begin(&mut self, runner: &Runner, scenarios: usize) {
        super::note(&runner.server_line());
        self.bar = (!runner.is_live()).then(|| bar(scenarios as u64));
    }

    fn advance(&mut self, result: &ScenarioResult) {
        let Some(bar) = &self.bar else { return };
        if result.outcome.fails_the_run() {
            self.failed += 1;
            bar.set_message(format!("{} failed", self.failed));
        }
        bar.inc(1);
    }
}
