//! A comparison as one self-contained page.

use minijinja::{Value, context};

use super::differences::Note;
use super::grid::Tone;
use super::layout::{Entry, Heading, Layout, Row, Table};
use super::run::Run;
use crate::report::markup;

const TEMPLATE: &str = concat!(
    include_str!("../templates/head.html"),
    "<style>\n{% raw %}",
    include_str!("../templates/page.css"),
    include_str!("../templates/comparison.css"),
    "{% endraw %}</style>\n",
    include_str!("../templates/comparison.html"),
);

pub(super) fn render(layout: &Layout) -> String {
    markup::render(
        TEMPLATE,
        context!(
            title => layout.title.as_str(),
            server => layout.server.clone(),
            tables => Value::from_iter(layout.tables.iter().map(table)),
            notes => Value::from_iter(layout.notes.iter().map(note)),
            runs => Value::from_iter(layout.runs.iter().map(run)),
            suite => env!("CARGO_PKG_VERSION"),
        ),
    )
}

fn table(table: &Table) -> Value {
    let legend = table
        .legend
        .iter()
        .map(|word| context!(text => word.text(), meaning => word.meaning(), tone => tone(word.tone())));
    context!(
        contract => table.contract.as_str(),
        caption => table.caption,
        columns => Value::from_iter(table.columns.iter().map(heading)),
        rows => Value::from_iter(table.rows.iter().map(row)),
        legend => Value::from_iter(legend),
    )
}

fn row(row: &Row) -> Value {
    context!(heading => heading(&row.heading), entries => Value::from_iter(row.entries.iter().map(entry)))
}

fn heading(heading: &Heading) -> Value {
    context!(text => heading.text.as_str(), description => heading.description.as_str(), run => heading.run)
}

fn entry(entry: &Entry) -> Value {
    context!(text => entry.text.as_str(), in_full => entry.in_full.as_str(), tone => tone(entry.tone))
}

fn note(note: &Note) -> Value {
    context!(lead => note.lead.as_str(), lines => note.items.clone())
}

fn run(run: &Run) -> Value {
    let findings = run.findings.iter().map(|finding| {
        let end = finding.find(". ").map_or(finding.len(), |stop| stop + 1);
        context!(statement => &finding[..end], rest => finding[end..].trim_start())
    });
    context!(
        label => run.label.as_str(),
        server => run.server.as_str(),
        verdict => run.verdict(),
        findings => Value::from_iter(findings),
    )
}

fn tone(tone: Tone) -> &'static str {
    match tone {
        Tone::Bad => "bad",
        Tone::Wary => "wary",
        Tone::Mild => "mild",
        Tone::Good => "good",
        Tone::Quiet => "none",
    }
}
