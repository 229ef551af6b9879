//! A strict reader of feature files.
//!
//! The `gherkin` crate lets mistakes pass: a misspelled keyword becomes description, surplus cells are dropped, and a
//! row has no line number. Catching those means classifying every line, so the lines are read here, and cucumber is
//! handed the result.

use crate::contract::{Problem, Row, Step, misspelled_step};
use crate::model::escape::excerpt;
use crate::model::wording::count;

/// A scenario or an outline, with the tags and background steps that it inherits.
#[derive(Debug, Default)]
pub(super) struct Outline {
    pub(super) line: usize,
    pub(super) name: String,
    pub(super) tags: Vec<String>,
    /// Free text where a step could be, with its line.
    pub(super) description: Vec<(usize, String)>,
    pub(super) steps: Vec<Step>,
    pub(super) examples: Vec<Examples>,
}

#[derive(Debug)]
pub(super) struct Examples {
    pub(super) line: usize,
    pub(super) tags: Vec<String>,
    pub(super) table: Vec<Row>,
}

#[derive(Debug, Default)]
pub(super) struct Feature {
    pub(super) name: String,
    /// The free text directly under `Feature:`.
    pub(super) description: Vec<(usize, String)>,
    pub(super) outlines: Vec<Outline>,
}

const STEP_KEYWORDS: [&str; 6] = ["Given", "When", "Then", "And", "But", "*"];
const SECTIONS: [(&str, Section); 9] = [
    ("Feature", Section::Feature),
    ("Rule", Section::Rule),
    ("Background", Section::Background),
    ("Scenario", Section::Scenario),
    ("Example", Section::Scenario),
    ("Scenario Outline", Section::Outline),
    ("Scenario Template", Section::Outline),
    ("Examples", Section::Examples),
    ("Scenarios", Section::Examples),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Start,
    Feature,
    Rule,
    Background,
    Scenario,
    Outline,
    Examples,
}

#[derive(Default)]
struct FeatureReader {
    feature: Feature,
    section: Section,
    /// Tags whose section has not started yet, and the line of the first.
    tags: Option<(usize, Vec<String>)>,
    /// What scenarios inherit: from the feature, and then from the rule, if in one.
    inherited: Vec<Outline>,
    /// Whether this section has a step yet.
    in_steps: bool,
    /// The line of an outline that has no examples yet.
    open_outline: Option<usize>,
}

pub(super) fn read(source: &str) -> Result<Feature, Problem> {
    let mut reader = FeatureReader::default();
    let mut lines = (1..).zip(source.lines());
    while let Some((number, raw)) = lines.next() {
        let line = raw.trim();
        let read = match ["\"\"\"", "```"].into_iter().find(|fence| line.starts_with(fence)) {
            Some(fence) => reader.docstring(raw, fence, &mut lines),
            None => reader.line(number, line),
        };
        read.map_err(|problem| problem.or_at(number))?;
    }
    reader.no_waiting_tags()?;
    reader.no_open_outline()?;
    if reader.feature.outlines.is_empty() {
        return Err(Problem::at(1, "the file has no scenario"));
    }
    Ok(reader.feature)
}

impl FeatureReader {
    fn line(&mut self, number: usize, line: &str) -> Result<(), Problem> {
        if let Some(comment) = line.strip_prefix('#') {
            return match comment.trim().strip_prefix("language:").map(str::trim) {
                Some(language) if language != "en" && self.section == Section::Start => {
                    Err("only English keywords are read; names and values may be in any language".into())
                }
                _ => Ok(()),
            };
        }
        if line.is_empty() {
            return Ok(());
        }
        if line.starts_with('@') {
            return self.tag_line(number, line);
        }
        if let Some((keyword, name)) = line.split_once(':')
            && let Some((_, section)) = SECTIONS.iter().find(|(known, _)| *known == keyword)
        {
            return self.begin(number, *section, name.trim());
        }
        self.no_waiting_tags()?;
        if line.starts_with('|') {
            return self.row(number, line);
        }
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let takes_steps = matches!(self.section, Section::Background | Section::Scenario | Section::Outline);
        if takes_steps && let Some(keyword) = STEP_KEYWORDS.into_iter().find(|keyword| *keyword == word) {
            self.in_steps = true;
            let step = Step { line: number, keyword, text: rest.trim().to_owned(), table: Vec::new(), docstring: None };
            self.current().steps.push(step);
            return Ok(());
        }
        self.free_text(number, line, word, takes_steps)
    }

    fn free_text(&mut self, number: usize, line: &str, word: &str, takes_steps: bool) -> Result<(), Problem> {
        let resembles = |written: &str, keyword: &str| {
            strsim::damerau_levenshtein(&written.to_lowercase(), &keyword.to_lowercase()) <= keyword.len() / 5
        };
        let heading = line.split_once(':').map(|(heading, _)| heading.trim()).filter(|heading| heading.len() < 30);
        if let Some((keyword, _)) =
            SECTIONS.iter().find(|(known, _)| heading.is_some_and(|text| resembles(text, known)))
        {
            return Err(format!("\"{}\" is not a keyword; write \"{keyword}:\"", excerpt(line, 40)).into());
        }
        let in_examples = self.section == Section::Examples;
        if self.section == Section::Start {
            Err("a feature file starts with \"Feature:\"".into())
        } else if STEP_KEYWORDS[..3].contains(&word) && (in_examples || word == "Given") {
            Err("a step belongs under \"Scenario:\" or \"Background:\"".into())
        } else if self.in_steps
            || (takes_steps && word.len() < 30 && STEP_KEYWORDS.iter().any(|known| resembles(word, known)))
        {
            Err(format!("a step starts with Given, When, Then, And or But, not \"{}\"", excerpt(word, 40)).into())
        } else if in_examples && self.current().examples.last().is_some_and(|examples| !examples.table.is_empty()) {
            Err("expected a table row, which starts with |".into())
        } else {
            if self.section == Section::Feature {
                self.feature.description.push((number, line.to_owned()));
            }
            self.current().description.push((number, line.to_owned()));
            Ok(())
        }
    }

    fn tag_line(&mut self, number: usize, line: &str) -> Result<(), Problem> {
        for word in line.split_whitespace().take_while(|word| !word.starts_with('#')) {
            let tag = word.strip_prefix('@').filter(|tag| !tag.is_empty() && !tag.contains(['@', ',']));
            let tag = tag.ok_or_else(|| {
                format!("\"{}\" is not a tag; write @name, with spaces between tags", excerpt(word, 40))
            })?;
            self.tags.get_or_insert((number, Vec::new())).1.push(tag.to_owned());
        }
        Ok(())
    }

    fn begin(&mut self, line: usize, section: Section, name: &str) -> Result<(), Problem> {
        if (section == Section::Feature) != (self.section == Section::Start) {
            return Err("a file has one \"Feature:\", at its start".into());
        }
        if section == Section::Background {
            self.no_waiting_tags()?;
        }
        if section != Section::Examples {
            self.no_open_outline()?;
        }
        let tags = self.tags.take().map(|(_, tags)| tags).unwrap_or_default();
        match section {
            Section::Start | Section::Feature | Section::Rule => {
                if section == Section::Feature {
                    name.clone_into(&mut self.feature.name);
                }
                self.inherited.truncate(1);
                self.inherited.push(Outline { tags, ..Outline::default() });
            }
            Section::Background if matches!(self.section, Section::Feature | Section::Rule) => {}
            Section::Background => return Err("a background comes once, before the scenarios".into()),
            Section::Scenario | Section::Outline => {
                self.open_outline = (section == Section::Outline).then_some(line);
                let inherited = || self.inherited.iter();
                self.feature.outlines.push(Outline {
                    line,
                    name: name.to_owned(),
                    tags: inherited().flat_map(|outer| outer.tags.clone()).chain(tags).collect(),
                    description: inherited().flat_map(|outer| outer.description.clone()).collect(),
                    steps: inherited().flat_map(|outer| outer.steps.clone()).collect(),
                    examples: Vec::new(),
                });
            }
            Section::Examples if matches!(self.section, Section::Scenario | Section::Outline | Section::Examples) => {
                self.open_outline = None;
                self.current().examples.push(Examples { line, tags, table: Vec::new() });
            }
            Section::Examples => return Err("examples belong under a \"Scenario Outline:\"".into()),
        }
        (self.section, self.in_steps) = (section, false);
        Ok(())
    }

    fn current(&mut self) -> &mut Outline {
        let outlines = match self.section {
            Section::Scenario | Section::Outline | Section::Examples => &mut self.feature.outlines,
            _ => &mut self.inherited,
        };
        outlines.last_mut().expect("each section begins by adding one")
    }

    fn last_step(&mut self) -> Option<&mut Step> {
        self.in_steps.then(|| self.current().steps.last_mut())?
    }

    fn row(&mut self, line: usize, text: &str) -> Result<(), Problem> {
        let table = match self.section {
            Section::Examples => self.current().examples.last_mut().map(|examples| &mut examples.table),
            _ => self.last_step().map(|step| &mut step.table),
        };
        let Some(table) = table else {
            // The step above this table has a misspelled keyword, so it was read as description.
            let described =
                (self.section != Section::Start).then(|| self.current().description.last().cloned()).flatten();
            return Err(match described {
                Some((line, text)) => Problem::at(line, misspelled_step(&text)),
                None => "a table belongs under a step or \"Examples:\"".into(),
            });
        };
        let cells = cells(text).ok_or("a table row ends with |")?;
        if let Some(first) = table.first().filter(|first| first.cells.len() != cells.len()) {
            let (found, expected) = (count(cells.len(), "cell", "cells"), first.cells.len());
            return Err(
                format!("this row has {found}, but the first has {expected}; a | in a cell is written \\|").into()
            );
        }
        table.push(Row { line, cells });
        Ok(())
    }

    fn docstring<'a>(
        &mut self,
        opening: &str,
        fence: &str,
        lines: &mut impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<(), Problem> {
        let step =
            self.last_step().filter(|step| step.docstring.is_none()).ok_or("a text block belongs under a step")?;
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let mut body = Vec::new();
        for (_, line) in lines {
            if line.trim() == fence {
                step.docstring = Some(body.join("\n"));
                return Ok(());
            }
            body.push(&line[indent(line).min(indent(opening))..]);
        }
        Err(format!("this text block lacks its closing {fence}").into())
    }

    fn no_waiting_tags(&self) -> Result<(), Problem> {
        let misplaced =
            |(line, _): &(usize, _)| Problem::at(*line, "tags belong before a feature, rule, scenario or examples");
        self.tags.as_ref().map(misplaced).map_or(Ok(()), Err)
    }

    fn no_open_outline(&self) -> Result<(), Problem> {
        self.open_outline.map_or(Ok(()), |line| Err(Problem::at(line, "this outline has no \"Examples:\"")))
    }
}

/// None when text follows the last `|`.
fn cells(row: &str) -> Option<Vec<String>> {
    let (mut cells, mut cell) = (Vec::new(), String::new());
    let mut characters = row.chars().skip(1);
    while let Some(character) = characters.next() {
        match character {
            '|' => cells.push(std::mem::take(&mut cell).trim().to_owned()),
            '\\' => match characters.next()? {
                '|' => cell.push('|'),
                other => cell.extend(['\\', other]),
            },
            _ => cell.push(character),
        }
    }
    (!cells.is_empty() && (cell.is_empty() || cell.trim_start().starts_with('#'))).then_some(cells)
}
