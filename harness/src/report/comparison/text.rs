//! A comparison for a terminal. The tables come last, because the reader sees the end first.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::grid::Tone;
use super::layout::{Heading, Layout, Table};
use crate::model::escape::printable;
use crate::report::style::{BAD, STRONG, WARNING};

pub(super) fn render(layout: &Layout) -> String {
    let mut out = String::new();
    for run in &layout.runs {
        let _ = writeln!(out, "{STRONG}{}{STRONG:#} on {}: {}", run.label, printable(&run.server), run.verdict());
        for finding in &run.findings {
            let _ = writeln!(out, "  - {}", printable(finding));
        }
        out.push('\n');
    }
    for table in &layout.tables {
        write_table(&mut out, table);
    }
    for note in &layout.notes {
        let _ = writeln!(out, "{WARNING}{}:{WARNING:#}", note.lead);
        for item in &note.items {
            let _ = writeln!(out, "  {}", printable(item));
        }
    }
    out.trim_end().to_owned() + "\n"
}

fn write_table(out: &mut String, table: &Table) {
    let _ = writeln!(out, "{STRONG}{}{STRONG:#}: {}\n", printable(&table.contract), table.caption);
    let first_width = table.rows.iter().map(|row| width(&row.heading.text)).max().unwrap_or(0);
    let mut widths = Vec::new();
    let mut headings = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        let texts = table.rows.iter().map(|row| row.entries[index].text.as_str());
        let widest = texts.chain(column.text.split(' ')).map(width).max().unwrap_or(0);
        widths.push(widest);
        headings.push(wrap(column, widest));
    }
    for line_number in 0..headings.iter().map(Vec::len).max().unwrap_or(0) {
        let mut line = " ".repeat(first_width);
        for (lines, width) in headings.iter().zip(&widths) {
            let _ = write!(line, "  {:width$}", lines.get(line_number).map_or("", String::as_str));
        }
        let _ = writeln!(out, "{STRONG}{}{STRONG:#}", line.trim_end());
    }
    for row in &table.rows {
        let mut line = format!("{:first_width$}", row.heading.text);
        for (entry, column_width) in row.entries.iter().zip(&widths) {
            let style = style(entry.tone);
            let _ = write!(line, "  {style}{}{style:#}{}", entry.text, " ".repeat(column_width - width(&entry.text)));
        }
        let _ = writeln!(out, "{}", line.trim_end());
    }
    out.push('\n');
    let word_width = table.legend.iter().map(|word| width(word.text())).max().unwrap_or(0);
    for word in &table.legend {
        let style = style(word.tone());
        let _ = writeln!(out, "  {style}{:word_width$}{style:#}  {}", word.text(), word.meaning());
    }
    out.push('\n');
}

/// No word of the heading is wider than `limit`.
fn wrap(heading: &Heading, limit: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in heading.text.split(' ') {
        match lines.last_mut().filter(|line| width(line) + 1 + width(word) <= limit) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Bad => BAD,
        Tone::Wary => WARNING,
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Mild | Tone::Quiet => Style::new(),
    }
}
