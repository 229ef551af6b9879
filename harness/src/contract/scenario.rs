//! A scenario as it is written, with its outline filled in.

use std::sync::Arc;

/// What the scenarios of one feature file share.
#[derive(Debug)]
pub(crate) struct Feature {
    pub(crate) name: String,
    /// The start of their ids: the contract and the file.
    pub(crate) folder: String,
    /// The free text under `Feature:`, with its lines.
    pub(crate) description: Vec<(usize, String)>,
}

/// One thing to run: a plain scenario, or one row of an outline.
#[derive(Debug)]
pub(crate) struct Scenario {
    pub(crate) id: String,
    pub(crate) title: String,
    /// The name of its row, if it comes from an outline.
    pub(crate) case: Option<String>,
    pub(crate) feature: Arc<Feature>,
    /// Its file, as the user would name it.
    pub(crate) file: String,
    /// The line of its title, or of its row.
    pub(crate) line: usize,
    pub(crate) tags: Vec<String>,
    pub(crate) steps: Vec<Step>,
    /// How many of the steps come from a background.
    pub(crate) inherited: usize,
    /// All free text in it and above it, with its lines.
    pub(crate) description: Vec<(usize, String)>,
    /// The part of that text which is about this scenario alone.
    pub(crate) lesson: Vec<(usize, String)>,
}

impl Scenario {
    /// Its title without the name of its row.
    pub(crate) fn name(&self) -> &str {
        let name = self.case.as_ref().and_then(|case| self.title.strip_suffix(case)?.strip_suffix(": "));
        name.unwrap_or(&self.title)
    }

    /// Whether it runs with `--long-run`, and only then.
    pub(crate) fn is_long_run(&self) -> bool {
        self.has_tag("sinkcheck-long-run")
    }

    /// Whether it runs only with `--deep`.
    pub(crate) fn is_deep(&self) -> bool {
        self.has_tag("sinkcheck-deep")
    }

    pub(crate) fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) line: usize,
    /// As written: `Given`, `And`, `*` and so on.
    pub(crate) keyword: &'static str,
    pub(crate) text: String,
    pub(crate) table: Vec<Row>,
    pub(crate) docstring: Option<String>,
}

/// Cells are kept as written, except for `\|`, so that a quoted string has the same escapes in a cell as in a step.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) cells: Vec<String>,
}
