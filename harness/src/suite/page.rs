//! Golden pages: a head made from the scenario, and a body that the contract writes and reads.
//! `docs/reference/pages.md` gives the format.

mod format_1;
mod guide;
mod index;

use std::fmt::Write;
use std::sync::Arc;

pub(crate) use index::{Indexes, is_index};

use crate::contract::vocabulary::Phrase;
use crate::contract::{Golden, Problem, Row, Scenario, Step};
use crate::model::escape::{excerpt, printable};

/// The first line of a page. The number is the format's version.
const MARK: &str = "<!-- sinkcheck golden page, format 2 -->";
const RESULT: &str = "## Result";

/// Whether a file is a page, or an index of pages, that sinkcheck wrote.
pub(super) fn has_mark(text: &str) -> bool {
    let first = text.lines().map(str::trim_end).find(|line| !line.is_empty());
    matches!(first, Some(MARK | format_1::MARK)) || is_index(text)
}

/// What a page shows before its result.
pub(crate) struct Head<'a> {
    scenario: &'a Scenario,
    rules: &'a [String],
    phrases: &'a [Arc<Phrase>],
}

pub(super) fn head<'a>(scenario: &'a Scenario, rules: &'a [String], phrases: &'a [Arc<Phrase>]) -> Head<'a> {
    Head { scenario, rules, phrases }
}

impl Head<'_> {
    fn title(&self) -> String {
        format!("# {}", markdown(&self.scenario.title))
    }

    /// The relative path from the page to its contract's folder.
    fn up(&self) -> String {
        "../".repeat(self.scenario.id.matches('/').count() - 1)
    }

    /// `rules_file` holds the text of a built-in contract's rules, so that links work in every copy of the pages. A
    /// suite's own contract has its rules in `contracts/`.
    fn rules_line(&self, rules_file: &str) -> String {
        let contract = self.scenario.id.split('/').next().unwrap_or_default();
        let up = self.up();
        let links = self.rules.iter().map(|id| match sinkcheck_reference::suite::rules(contract) {
            Some(_) => format!("[{id}]({up}{rules_file}#{})", id.to_lowercase()),
            None => format!("[{id}]({up}../../contracts/{contract}.md)"),
        });
        let links: Vec<_> = links.collect();
        format!("Rules: {}", if links.is_empty() { "none".to_owned() } else { links.join(", ") })
    }

    fn steps(&self) -> String {
        let mut steps = String::new();
        self.scenario.steps.iter().for_each(|step| write_step(&mut steps, step.keyword, step));
        fenced("gherkin", &steps)
    }
}

pub(crate) fn write(head: &Head<'_>, body: &str) -> String {
    let mut notes = String::new();
    let mut result = String::new();
    let mut afterword = String::new();
    for line in body.lines() {
        if let Some(markdown) = line.strip_prefix(Golden::AFTERWORD) {
            afterword.extend([markdown, "\n"]);
        } else if let Some(note) = line.strip_prefix(Golden::NOTE) {
            notes.extend(["- ", &prose(note), "\n"]);
        } else {
            result.extend([line, "\n"]);
        }
    }
    notes.extend((!notes.is_empty()).then_some("\n"));
    format!(
        "{MARK}\n{}\n\n{}{}\n\n{}\n{RESULT}\n\n{notes}{}\nThe [legend]({}README.md#legend) says how to read this result.\n{afterword}",
        head.title(),
        lesson(&head.scenario.lesson),
        head.rules_line(index::RULES),
        head.steps(),
        fenced("text", &result),
        head.up(),
    )
}

/// Numbered lines of free text as Markdown. A blank line follows each paragraph.
fn lesson(lines: &[(usize, String)]) -> String {
    let mut out = String::new();
    for paragraph in lines.chunk_by(|one, next| one.0 + 1 == next.0) {
        paragraph.iter().for_each(|(_, line)| out.extend([&prose(line), "\n"]));
        out.push('\n');
    }
    out
}

/// Checks that a page is this scenario's, and takes its body. Prose may stand anywhere outside the two blocks.
pub(crate) fn read(page: &str, head: &Head<'_>, file: &str) -> Result<Golden, Problem> {
    let mut lines = (1..).zip(page.lines().map(str::trim_end));
    let end = page.lines().count().max(1);
    match lines.find(|(_, line)| !line.is_empty()) {
        Some((_, MARK)) => {}
        Some((_, format_1::MARK)) => return format_1::read(page, &format_1::head(head), file),
        found => {
            let cause = format!("damaged golden page, or a page from a later release: it must start with {MARK}");
            return Err(Problem::at(found.map_or(1, |(number, _)| number), cause));
        }
    }
    let require = |found: Option<(usize, &str)>, expected: &str| match found {
        Some((_, line)) if line == expected.trim_end() => Ok(()),
        _ => Err(stale(found.map_or(end, |(number, _)| number), expected)),
    };
    let opens = |line: &str, language| line.starts_with("```") && line.trim_start_matches('`') == language;
    require(lines.find(|(_, line)| line.starts_with("# ")), &head.title())?;
    let steps = head.steps();
    let mut steps = steps.lines().filter(|line| !line.is_empty());
    let mut rules = None;
    let opening = lines.find(|&(number, line)| {
        if line.starts_with("Rules: ") {
            rules = Some((number, line));
        }
        opens(line, "gherkin")
    });
    // Stored pages of this format may link to the rules on the first page, where they used to be.
    if rules.is_none_or(|(_, line)| line != head.rules_line("README.md")) {
        require(rules.or(opening), &head.rules_line(index::RULES))?;
    }
    require(opening, steps.next().unwrap_or_default())?;
    steps.try_for_each(|step| require(lines.find(|(_, line)| !line.is_empty()), step))?;

    let heading = lines.find(|(_, line)| *line == RESULT);
    let (heading, _) = heading.ok_or_else(|| Problem::at(end, format!("damaged golden page: expected {RESULT}")))?;
    let (start, opening) = lines
        .find(|(_, line)| opens(line, "text"))
        .ok_or_else(|| Problem::at(heading, "damaged golden page: expected the result's opening ```text"))?;
    let (fence, mut body) = (opening.trim_end_matches("text"), String::new());
    while let Some((_, line)) = lines.next() {
        if line != fence {
            body.extend([line, "\n"]);
        } else if let Some((number, _)) = lines.find(|(_, line)| opens(line, "text")) {
            return Err(Problem::at(number, "damaged golden page: a second ```text block follows the result"));
        } else {
            return Ok(Golden { file: file.to_owned(), line: start + 1, body });
        }
    }
    Err(Problem::at(start, format!("damaged golden page: the result lacks its closing {fence}")))
}

fn stale(line: usize, expected: &str) -> Problem {
    let expected = excerpt(expected, 100);
    let cause = format!("stale or damaged golden page: the scenario now gives \"{expected}\" here");
    Problem::at(line, cause).fixed_by_blessing()
}

fn write_step(out: &mut String, keyword: &str, step: &Step) {
    let _ = writeln!(out, "{keyword} {}", printable(&step.text));
    write_table(out, &step.table);
    if let Some(text) = &step.docstring {
        for line in ["\"\"\""].into_iter().chain(text.lines()).chain(["\"\"\""]) {
            let _ = writeln!(out, "{}", format!("  {}", printable(line)).trim_end());
        }
    }
}

/// A line of text in which only `code` keeps its Markdown meaning.
fn prose(line: &str) -> String {
    let parts: Vec<_> = line.split('`').collect();
    if parts.len() % 2 == 0 || line.contains("``") {
        return markdown(line);
    }
    let part = |(position, part)| if position % 2 == 0 { markdown(part) } else { printable(part).into_owned() };
    parts.into_iter().enumerate().map(part).collect::<Vec<_>>().join("`")
}

pub(crate) fn write_table(out: &mut String, table: &[Row]) {
    let cell = |text: &String| printable(text).replace('|', "\\|");
    let rows: Vec<Vec<String>> = table.iter().map(|row| row.cells.iter().map(cell).collect()).collect();
    // One long cell should not pad every other row to its length.
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    for row in &rows {
        out.push_str("  |");
        for (cell, width) in row.iter().zip(&widths) {
            let _ = write!(out, " {cell:width$} |");
        }
        out.push('\n');
    }
}

/// A code block whose fence is longer than any that the text could close it with.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.lines().map(|line| line.trim_start().bytes().take_while(|byte| *byte == b'`').count()).max();
    let fence = "`".repeat(3.max(longest.unwrap_or(0) + 1));
    format!("{fence}{language}\n{text}{fence}\n")
}

fn markdown(text: &str) -> String {
    let mut out = String::new();
    for character in printable(text).chars() {
        out.extend("\\`*_[]<>&#".contains(character).then_some('\\'));
        out.push(character);
    }
    out
}
