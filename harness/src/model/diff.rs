//! Differences between two texts, down to the characters.

use std::time::{Duration, Instant};

use serde::Serialize;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag, group_diff_ops};

use crate::model::escape::printable;

/// What was expected and what was found, as lines of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// What the scenario or its golden page expects.
    pub expected: String,
    /// What the subject did.
    pub actual: String,
}

/// One line of a diff, safe to print. It has three parts, and the middle part differs from the other side.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct DiffLine {
    /// `-` for expected, `+` for actual, a space for both.
    pub(crate) sign: char,
    pub(crate) before: String,
    /// None unless the other side has a matching line. Empty if only that line has extra characters here.
    pub(crate) marked: Option<String>,
    pub(crate) after: String,
}

const CONTEXT_LINES: usize = 8;
const MAX_LINES: usize = 120;
/// How many characters of each part are shown.
const WIDTH: usize = 120;

impl Diff {
    pub(crate) fn lines(&self) -> Vec<DiffLine> {
        let (expected, actual): (Vec<_>, Vec<_>) = (self.expected.lines().collect(), self.actual.lines().collect());
        let mut lines = Vec::new();
        for (position, group) in group_diff_ops(edits(&expected, &actual), CONTEXT_LINES).into_iter().enumerate() {
            lines.extend((position > 0).then(|| whole(' ', "...")));
            for (tag, old, new) in group.iter().map(|op| op.as_tag_tuple()) {
                let (old, new) = (&expected[old], &actual[new]);
                if tag == DiffTag::Equal {
                    lines.extend(old.iter().map(|line| whole(' ', line)));
                } else if old.len() == new.len() {
                    lines.extend(old.iter().zip(new).flat_map(|(old, new)| pair(old, new)));
                } else {
                    lines
                        .extend(old.iter().map(|line| whole('-', line)).chain(new.iter().map(|line| whole('+', line))));
                }
            }
        }
        if lines.len() > MAX_LINES {
            let more = lines.drain(MAX_LINES..).count();
            lines.push(whole(' ', &format!("... ({more} more lines)")));
        }
        lines
    }
}

/// It names one algorithm, because `TextDiff` would compile them all.
fn edits(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut edits = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(Instant::now() + Duration::from_secs(1));
    let Ok(()) = myers::diff_deadline_raw(&mut edits, old, 0..old.len(), new, 0..new.len(), deadline);
    edits.into_inner().into_inner().into_ops()
}

fn whole(sign: char, line: &str) -> DiffLine {
    DiffLine { sign, before: start(&printable(line), 2 * WIDTH), marked: None, after: String::new() }
}

fn pair(old: &str, new: &str) -> [DiffLine; 2] {
    let (old, new) = (printable(old), printable(new));
    let shared = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let head: usize = old.chars().zip(new.chars()).map_while(shared).sum();
    let tail: usize = old[head..].chars().rev().zip(new[head..].chars().rev()).map_while(shared).sum();
    [('-', old), ('+', new)].map(|(sign, line)| DiffLine {
        sign,
        before: ends(&line[..head]),
        marked: Some(start(&line[head..line.len() - tail], WIDTH)),
        after: start(&line[line.len() - tail..], WIDTH),
    })
}

fn start(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(cut, _)| format!("{}...", &text[..cut]))
}

/// Shortens a long text to its start, which identifies the line, and its end, which comes just before the difference.
fn ends(text: &str) -> String {
    match text.char_indices().nth_back(WIDTH / 2).filter(|_| text.chars().count() > WIDTH) {
        Some((cut, _)) => start(text, WIDTH / 3) + &text[cut..],
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_differing_characters_of_a_long_line_are_marked() {
        let line = |middle: &str| format!("same\nv {}é{middle}{}\n", "a".repeat(10_000), "z".repeat(10_000));
        let lines = Diff { expected: line("23.5"), actual: line("23.50") }.lines();
        let marks: Vec<_> = lines.iter().map(|line| (line.sign, line.marked.as_deref())).collect();
        assert_eq!(marks, [(' ', None), ('-', Some("")), ('+', Some("0"))]);
        assert!(
            lines[2].before.starts_with("v a") && lines[2].before.ends_with("é23.5") && lines[2].before.len() < 200
        );
    }
}
