//! A mistake in a feature file or a golden page, and whether blessing would fix it.

use std::fmt;

use crate::contract::Problem;
use crate::model::escape::printable;

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub(crate) struct LintError {
    /// It starts with `file:line`.
    cause: String,
    fix: Fix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Fix {
    /// The user must edit the file.
    Edit,
    Bless,
    RemoveOrBless,
}

impl LintError {
    /// `file` counts only if the problem names no other.
    pub(super) fn new(problem: Problem, file: &str) -> Self {
        let fix = if problem.needs_blessing() { Fix::Bless } else { Fix::Edit };
        Self { cause: problem.in_file(file).to_string(), fix }
    }

    /// The message names the file.
    pub(super) fn unreadable(message: String) -> Self {
        Self { cause: message, fix: Fix::Edit }
    }

    pub(super) fn orphan(file: &str) -> Self {
        let problem = Problem::at(1, "orphaned golden page: no scenario uses it");
        Self { fix: Fix::RemoveOrBless, ..Self::new(problem, file) }
    }

    pub(crate) fn needs_blessing(&self) -> bool {
        self.fix != Fix::Edit
    }

    /// The message. The command and a test are told to bless in different ways, so the caller gives those words.
    pub(crate) fn describe(&self, how_to_bless: &str) -> String {
        let cause = &self.cause;
        match self.fix {
            Fix::Edit => cause.clone(),
            Fix::Bless => format!("{cause}; {how_to_bless}"),
            Fix::RemoveOrBless => format!("{cause}; remove it, or {how_to_bless}"),
        }
    }
}

impl fmt::Display for LintError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe("run with --bless"))
    }
}

/// An error with the name of the test that shows it.
#[derive(Clone)]
pub(crate) struct Mistake {
    /// The id of its scenario, or its file's path in the form of an id.
    pub(crate) name: String,
    pub(crate) error: LintError,
    /// Whether the scenarios of its file are unknown because of it.
    pub(crate) hides_scenarios: bool,
}

impl Mistake {
    pub(super) fn in_scenario(id: String, error: LintError) -> Self {
        Self { name: id, error, hides_scenarios: false }
    }

    pub(super) fn in_file(path: &str, error: LintError) -> Self {
        let (_, inside) = path.split_once('/').unwrap_or_default();
        let name = inside.rsplit_once('.').map_or(inside, |(stem, _)| stem);
        Self { name: printable(name).into_owned(), error, hides_scenarios: path.starts_with("features/") }
    }
}
