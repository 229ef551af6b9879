//! A mistake in a feature file or a golden page.

use super::Golden;
use crate::model::escape::{excerpt, printable};

/// A mistake in a file. A problem made from only a message gets the line of the step that is being read.
#[derive(Debug)]
pub(crate) struct Problem {
    /// Set when the mistake is not in the file that is being read.
    file: Option<String>,
    line: Option<usize>,
    message: String,
    needs_blessing: bool,
}

impl Problem {
    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { file: None, line: Some(line), message: message.into(), needs_blessing: false }
    }

    /// Damage on a line of a golden page's body, counted from 0.
    pub(crate) fn in_golden(golden: &Golden, line: usize, message: impl std::fmt::Display) -> Self {
        Self::at(golden.line + line, format!("damaged golden page: {message}")).in_file(&golden.file)
    }

    /// Marks a missing or stale page. Whoever shows the problem adds how to bless.
    pub(crate) fn fixed_by_blessing(self) -> Self {
        Self { needs_blessing: true, ..self }
    }

    pub(crate) fn needs_blessing(&self) -> bool {
        self.needs_blessing
    }

    pub(crate) fn or_at(self, line: usize) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { file: self.file.or_else(|| Some(file.to_owned())), ..self }
    }
}

impl<T: Into<String>> From<T> for Problem {
    fn from(message: T) -> Self {
        Self { file: None, line: None, message: message.into(), needs_blessing: false }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (file, line) = (self.file.as_deref().unwrap_or("golden page"), self.line.unwrap_or(1));
        f.write_str(&printable(&format!("{file}:{line}: {}", self.message)))
    }
}

pub(crate) fn misspelled_step(line: &str) -> String {
    format!(
        "\"{}\" is not a step: a step is under a scenario and starts with Given, When, Then, And or But",
        excerpt(line, 60)
    )
}
