//! The HTML report: one self-contained page.

use minijinja::{Value, context};

use super::matrix::{self, RuleRow};
use super::{Outcome, Report, ScenarioResult, StreamSummary, causes, events, markup, text};
use crate::contract::rules::Rule;
use crate::model::escape::excerpt;
use crate::model::wording::count;

const TEMPLATE: &str = concat!(
    include_str!("templates/head.html"),
    "<style>\n{% raw %}",
    include_str!("templates/report.css"),
    "{% endraw %}</style>\n",
    include_str!("templates/body.html"),
    "<script>\n{% raw %}",
    include_str!("templates/report.js"),
    "{% endraw %}</script>\n",
);

pub(super) fn render(report: &Report) -> String {
    let results = |is_failure: bool| {
        let own =
            report.scenarios.iter().enumerate().filter(|(_, result)| result.outcome.fails_the_run() == is_failure);
        Value::from_iter(own.map(|(position, own)| result(position, own)))
    };
    let causes = if report.is_check() { causes::of(report, Outcome::fails_the_run) } else { Vec::new() };
    let by_cause = causes.iter().flat_map(|cause| &cause.results).map(|(position, own)| result(*position, own));
    let cause = |cause: &causes::Cause<'_>| context!(number => cause.results.len(), label => cause.label(), position => cause.results[0].0, title => cause.example().title.as_str());
    let start = causes::start(report)
        .map(|(position, start)| context!(position, title => start.title.as_str(), why => causes::WHY_START_THERE));
    let counts = Outcome::WORST_FIRST.into_iter().filter(|outcome| report.count(*outcome) > 0);
    let counts = counts.map(|own| context!(outcome => outcome(Some(own)), number => report.count(own)));
    markup::render(
        TEMPLATE,
        context!(
            headline => text::headline(report),
            verdict => ["passed", "failed", "error"][usize::from(report.exit_status())],
            subject => excerpt(&report.subject.to_string(), 120),
            server => report.server.to_string(),
            suite => report.suite,
            tally => text::tally(report),
            is_audit => report.is_audit(),
            stopped => report.stopped.clone(),
            warnings => report.warnings.clone(),
            counts => Value::from_iter(counts),
            causes => Value::from_iter(causes.iter().map(cause)),
            start,
            failures => if report.is_check() { Value::from_iter(by_cause) } else { results(true) },
            others => results(false),
            stored_in => events::stored_in(report),
            headings => Value::from_iter(events::HEADINGS),
            measured => Value::from_iter(report.scenarios.iter().enumerate().filter_map(measured)),
            streams => Value::from_iter(report.streams.iter().map(stream)),
            rows => Value::from_iter(matrix::rows(report).iter().map(row)),
        ),
    )
}

fn outcome(outcome: Option<Outcome>) -> Value {
    let label = outcome.map_or("not run", Outcome::label);
    context!(label, class => label.replace(' ', "-"))
}

fn result(position: usize, result: &ScenarioResult) -> Value {
    let diff = result.diff.iter().flat_map(|diff| diff.lines()).map(|line| {
        context!(sign => line.sign.to_string(), before => line.before, marked => line.marked, after => line.after)
    });
    let evidence = text::evidence(result).map(|(title, lines)| context!(title, text => lines.join("\n")));
    context!(
        position,
        id => result.id.as_str(),
        title => result.title.as_str(),
        outcome => outcome(Some(result.outcome)),
        rules => Value::from_iter(result.all_rules().map(String::as_str)),
        place => excerpt(result.step.as_ref().unwrap_or(&result.location), 300),
        message => text::message_lines(result).collect::<Vec<_>>().join("\n"),
        diff => Value::from_iter(diff),
        quoted => Value::from_iter(result.quoted_rules.iter().map(rule)),
        evidence => Value::from_iter(evidence),
    )
}

/// The rule's text is split at backticks, so every second part is code.
fn rule(rule: &Rule) -> Value {
    context!(id => rule.id.as_str(), parts => Value::from_iter(rule.text.split('`')))
}

fn row(row: &RuleRow<'_>) -> Value {
    let cells = row.results.iter().map(|(position, result)| {
        context!(position => *position, title => result.title.as_str(), outcome => outcome(Some(result.outcome)))
    });
    context!(
        rule => rule(row.rule),
        outcome => outcome(row.outcome()),
        failed_on_other_rules => row.failed_on_other_rules(),
        tally => row.tally(),
        cells => Value::from_iter(cells),
    )
}

fn measured((position, result): (usize, &ScenarioResult)) -> Option<Value> {
    let measurement = result.measurement.as_ref()?;
    Some(context!(
        position,
        title => result.title.as_str(),
        outcome => context!(label => events::finding(result), class => result.outcome.label().replace(' ', "-")),
        cells => Value::from_iter(events::cells(measurement)),
        summary => events::sentence(measurement),
        timeline => events::timeline(&measurement.timeline),
    ))
}

fn stream(stream: &StreamSummary) -> Value {
    let lines = stream.lines.iter().map(|(label, text)| context!(label => *label, text => text.as_str()));
    context!(
        name => stream.stream.as_str(),
        entries => count(stream.entries as usize, "entry", "entries"),
        faulty => stream.faulty,
        lines => Value::from_iter(lines),
    )
}
