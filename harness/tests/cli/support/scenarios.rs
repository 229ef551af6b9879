//! A user's own scenario, written on one line and given to `check`.
//!
//! `; ` ends a line of the feature. A step needs no keyword, and a single scenario needs no heading.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::binary::{Run, run};

/// Marks the line that an error must name.
const MARK: &str = "!>";
const NOT_STEPS: [&str; 5] = ["|", "Feature:", "Background:", "Scenario:", "\"\"\""];

pub(crate) struct Scenarios {
    pub(crate) contract: &'static str,
    /// Names, each with the steps that it stands for.
    pub(crate) abbreviations: &'static [(&'static str, &'static str)],
}

impl Scenarios {
    pub(crate) fn check(&self, steps: &str) -> Run {
        self.check_in(tempdir().unwrap().path(), steps, &[])
    }

    pub(crate) fn check_in(&self, folder: &Path, steps: &str, more_args: &[&str]) -> Run {
        let features = folder.join("mine/features").join(self.contract);
        fs::create_dir_all(&features).unwrap();
        fs::write(features.join("mine.feature"), self.lines(steps).join("\n").replace(MARK, "")).unwrap();
        let args =
            ["check", "--contract", self.contract, "--suite", "mine", "--no-builtin", "--report", "json=report.json"];
        run(folder, &[&args, more_args].concat())
    }

    /// Asserts that `check` refuses the scenario, with this cause and the line that `!>` marks.
    #[track_caller]
    pub(crate) fn expect_mistake(&self, steps: &str, cause: &str) {
        let line = self.lines(steps).iter().position(|line| line.contains(MARK)).unwrap() + 1;
        self.check(steps).expect(2, &[&format!("mine.feature:{line}: "), cause]);
    }

    fn lines(&self, steps: &str) -> Vec<String> {
        let mut steps = steps.to_owned();
        for (name, text) in self.abbreviations {
            steps = steps.replace(name, text);
        }
        let mut lines = vec!["Feature: Mine".to_owned()];
        if !steps.contains("Scenario:") {
            lines.push("Scenario: One".to_owned());
        }
        let mut is_in_block = false;
        for line in steps.split("; ") {
            if is_in_block || NOT_STEPS.iter().any(|start| line.starts_with(start)) {
                lines.push(line.to_owned());
            } else {
                lines.push(format!("* {line}"));
            }
            if line == "\"\"\"" {
                is_in_block = !is_in_block;
            }
        }
        lines
    }
}
