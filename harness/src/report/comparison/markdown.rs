//! A comparison in Markdown. Whatever comes from a report stays text.

use std::fmt::Write;

use super::grid::Tone;
use super::layout::{Entry, Heading, Layout, Table};
use crate::report::markdown::{code, plain};

pub(super) fn render(layout: &Layout) -> String {
    let mut out = format!("## {}\n", layout.title);
    if let Some(server) = &layout.server {
        let _ = writeln!(out, "\nOn {}.", plain(server));
    }
    for table in &layout.tables {
        write_table(&mut out, table);
    }
    for note in &layout.notes {
        let _ = writeln!(out, "\n{}:\n", note.lead);
        out.extend(note.items.iter().map(|item| format!("- {}\n", code(item))));
    }
    out.push_str("\n### Findings\n");
    for run in &layout.runs {
        let _ = writeln!(out, "\n#### {}\n\nOn {}: {}.", code(&run.label), plain(&run.server), run.verdict());
        if !run.findings.is_empty() {
            out.push('\n');
        }
        out.extend(run.findings.iter().map(|finding| format!("- {}\n", plain(finding))));
    }
    out
}

fn write_table(out: &mut String, table: &Table) {
    let _ = writeln!(out, "\n### {}\n\n{}\n", code(&table.contract), table.caption);
    let columns = Vec::from_iter(table.columns.iter().map(heading));
    let _ = writeln!(out, "| | {} |\n|---|{}", columns.join(" | "), "---|".repeat(columns.len()));
    for row in &table.rows {
        let entries = Vec::from_iter(row.entries.iter().map(entry));
        let _ = writeln!(out, "| {} | {} |", heading(&row.heading), entries.join(" | "));
    }
    out.push('\n');
    out.extend(table.legend.iter().map(|word| format!("- `{}`: {}\n", word.text(), word.meaning())));
}

fn heading(heading: &Heading) -> String {
    if heading.run.is_some() { code(&heading.text).replace('|', "\\|") } else { heading.text.clone() }
}

fn entry(entry: &Entry) -> String {
    if entry.tone <= Tone::Wary { format!("**{}**", entry.text) } else { entry.text.clone() }
}
