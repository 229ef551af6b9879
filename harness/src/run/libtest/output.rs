//! The results as libtest shows them, a line for each test, followed by the report of `sinkcheck check`.
//!
//! libtest-mimic would print three more lines for each failed test, and one bug can fail a thousand. So it prints only
//! the forms that a program reads.

use std::collections::HashSet;
use std::io::Write;
use std::time::Instant;

use anstream::{AutoStream, ColorChoice};
use libtest_mimic::{ColorSetting, Completion, FormatSetting, Trial};

use super::advice;
use super::notes::{self, Failure};
use super::request::Request;
use crate::model::error::Error;
use crate::model::escape::{excerpt, printable};
use crate::model::wording::count;
use crate::report::text::{self, BAD, GOOD, WARNING};
use crate::report::{Outcome, ReportData, ScenarioResult, cause_of};
use crate::run::judge::Progress;
use crate::run::options::Options;
use crate::run::runner::Runner;
use crate::suite::Mistake;
use crate::system::note;

/// The exit status of a test binary in which a test failed.
pub(super) const FAILED: u8 = 101;
pub(super) const NOT_JUDGED: u8 = 2;
const MAX_MISTAKES_SHOWN: usize = 10;

/// How a test ended.
enum Ending {
    Passed,
    Ignored { reason: String },
    Failed { details: String },
}

struct EndedTest {
    name: String,
    ending: Ending,
}

pub(super) struct Output<'a> {
    request: &'a Request,
    /// How many tests there are before the runner's filters, and after.
    total: usize,
    wanted: usize,
    ended: Vec<EndedTest>,
    started: Instant,
}

impl<'a> Output<'a> {
    pub(super) fn new(request: &'a Request, total: usize) -> Self {
        Self { request, total, wanted: 0, ended: Vec::new(), started: Instant::now() }
    }

    pub(super) fn start(&mut self, mistakes: &[Mistake], scenarios: usize) {
        self.wanted = mistakes.len() + scenarios;
        self.print_as_libtest(&format!("\nrunning {}\n", count(self.wanted, "test", "tests")));
        for mistake in mistakes {
            self.add(&mistake.name, Ending::Failed { details: advice::for_mistake(mistake) });
        }
    }

    fn add(&mut self, name: &str, ending: Ending) {
        let args = &self.request.args;
        if args.quiet || args.format == Some(FormatSetting::Terse) {
            self.print_as_libtest(&ending.sign());
        } else {
            self.print_as_libtest(&format!("test {} ... {}\n", printable(name), ending.words()));
        }
        self.ended.push(EndedTest { name: name.to_owned(), ending });
    }

    /// nextest has lines of its own for these.
    fn print_as_libtest(&self, text: &str) {
        if !self.request.wants_plain_results() && !self.request.is_one_of_nextest() {
            print(self.request, text);
        }
    }

    /// Prints the causes and the totals, and gives the exit status. There is no report if no scenario was to run.
    pub(super) fn finish(self, mistakes: &[Mistake], mut report: Option<ReportData>) -> u8 {
        let status = self.status(report.as_ref());
        let mut details = describe_mistakes(mistakes);
        if let Some(report) = &mut report {
            report.not_run += mistakes.len();
            details += &repeated_failure(self.request, report).unwrap_or_else(|| text::report(report));
        }
        if !details.is_empty() {
            self.print_as_libtest("\n");
            print_with_advice(self.request, &details);
        }
        if self.request.wants_plain_results() {
            let trials =
                self.ended.into_iter().map(|test| Trial::ignorable_test(test.name, || test.ending.into_completion()));
            let args = libtest_mimic::Arguments { filter: None, ignored: false, ..self.request.args.clone() };
            let _ = libtest_mimic::run(&args, trials.collect());
        } else {
            self.print_as_libtest(&self.totals(status));
        }
        status
    }

    fn failed(&self) -> usize {
        self.ended.iter().filter(|test| matches!(test.ending, Ending::Failed { .. })).count()
    }

    fn status(&self, report: Option<&ReportData>) -> u8 {
        match report {
            Some(report) if report.stopped.is_some() => NOT_JUDGED,
            _ if self.failed() > 0 => FAILED,
            Some(report) if report.is_all_unsupported() && self.request.may_judge_nothing() => 0,
            Some(report) => report.exit_status(),
            None => 0,
        }
    }

    /// A test that an error kept from running counts as ignored.
    fn totals(&self, status: u8) -> String {
        let word = if status == 0 { format!("{GOOD}ok{GOOD:#}") } else { format!("{BAD}FAILED{BAD:#}") };
        let passed = self.ended.iter().filter(|test| matches!(test.ending, Ending::Passed)).count();
        let failed = self.failed();
        format!(
            "\ntest result: {word}. {passed} passed; {failed} failed; {} ignored; 0 measured; \
             {} filtered out; finished in {:.2}s\n\n",
            self.wanted - passed - failed,
            self.total - self.wanted,
            self.started.elapsed().as_secs_f64()
        )
    }
}

impl Ending {
    /// What stands for it with `--quiet`.
    fn sign(&self) -> String {
        match self {
            Self::Passed => format!("{GOOD}.{GOOD:#}"),
            Self::Ignored { .. } => format!("{WARNING}i{WARNING:#}"),
            Self::Failed { .. } => format!("{BAD}F{BAD:#}"),
        }
    }

    fn words(&self) -> String {
        match self {
            Self::Passed => format!("{GOOD}ok{GOOD:#}"),
            Self::Ignored { reason } => format!("{WARNING}ignored ({}){WARNING:#}", printable(reason)),
            Self::Failed { .. } => format!("{BAD}FAILED{BAD:#}"),
        }
    }

    fn into_completion(self) -> Result<Completion, libtest_mimic::Failed> {
        match self {
            Self::Passed => Ok(Completion::Completed),
            Self::Ignored { reason } => Ok(Completion::ignored_with(reason)),
            Self::Failed { details } => Err(anstream::adapter::strip_str(&details).into()),
        }
    }
}

impl Progress for Output<'_> {
    fn begin(&mut self, runner: &Runner, scenarios: usize) {
        // The verdict names the server too, and nextest would show this line for each failure.
        if scenarios > 0 && !self.request.in_nextest {
            note(&runner.server_line());
        }
    }

    fn advance(&mut self, result: &ScenarioResult) {
        let ending = match result.outcome {
            Outcome::Passed => Ending::Passed,
            Outcome::KnownFailure => Ending::Ignored { reason: "a known failure".into() },
            Outcome::Unsupported => Ending::Ignored { reason: result.message.clone() },
            Outcome::Failed | Outcome::UnexpectedPass | Outcome::Error => {
                Ending::Failed { details: text::details(result) }
            }
        };
        self.add(&result.id, ending);
    }
}

/// A mistake in a background is a mistake of each scenario, and is shown once.
fn describe_mistakes(mistakes: &[Mistake]) -> String {
    let mut seen = HashSet::new();
    let different = Vec::from_iter(mistakes.iter().filter(|mistake| seen.insert(&mistake.error)));
    let mut out = String::new();
    for mistake in different.iter().take(MAX_MISTAKES_SHOWN) {
        out += &format!("{BAD}error{BAD:#}: {}\n", advice::for_mistake(mistake));
    }
    if different.len() > MAX_MISTAKES_SHOWN {
        out += &format!("and {}\n", count(different.len() - MAX_MISTAKES_SHOWN, "more mistake", "more mistakes"));
    }
    out.extend(advice::for_all(mistakes).map(|advice| advice + "\n"));
    out
}

/// What stands for the report of a nextest process whose one scenario failed as an earlier one did.
fn repeated_failure(request: &Request, report: &ReportData) -> Option<String> {
    let [result] = &report.scenarios[..] else { return None };
    if !result.outcome.fails_the_run() {
        return None;
    }
    repeated(request, cause_of(result), result.first_line())
}

fn repeated(request: &Request, cause: String, message: &str) -> Option<String> {
    let test = request.exact().filter(|_| request.in_nextest)?;
    let first = notes::earlier_failure(cause, Failure { test: test.to_owned(), message: message.to_owned() })?;
    let own = if first.message == message { String::new() } else { excerpt(message, 300) + "\n" };
    Some(format!("{own}The same cause as {}, which shows it in full.\n", printable(&first.test)))
}

/// Reports why no test could run.
pub(super) fn error(options: &Options, request: &Request, error: &Error) {
    let cause = error.to_string();
    match repeated(request, cause.clone(), &cause) {
        Some(short) => note(short.trim_end()),
        None => error_in_full(options, error),
    }
}

pub(super) fn error_in_full(options: &Options, error: &Error) {
    let cause = error.to_string();
    note(&format!("{BAD}error{BAD:#}: {cause}"));
    for line in [advice::for_missing_suite(options), advice::for_options(&cause)].into_iter().flatten() {
        note(&line);
    }
}

/// Reports why no page was written.
pub(super) fn failed_blessing(request: &Request, report: &ReportData) {
    print_with_advice(request, &format!("\n{}", text::report(report)));
}

fn print_with_advice(request: &Request, text: &str) {
    print(request, text);
    if let Some(advice) = advice::for_options(text) {
        print(request, &(advice + "\n"));
    }
}

/// For people. It goes to standard error if standard output is for a program.
pub(super) fn print(request: &Request, text: &str) {
    let colors = match request.args.color {
        Some(ColorSetting::Always) => ColorChoice::Always,
        Some(ColorSetting::Never) => ColorChoice::Never,
        Some(ColorSetting::Auto) | None => ColorChoice::Auto,
    };
    let mut stream: Box<dyn Write> = if request.wants_plain_results() {
        Box::new(AutoStream::new(std::io::stderr(), colors))
    } else {
        Box::new(AutoStream::new(std::io::stdout(), colors))
    };
    // Nothing can be done if the stream is closed.
    let _ = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
}
