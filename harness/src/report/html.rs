//! The HTML report: one self-contained page.

use minijinja::{Value, context};

use super::causes::{self, Cause};
use super::data::{Numbered, ReportData};
use super::findings::{Finding, Findings};
use super::matrix::{self, RuleRow};
use super::outcome::Outcome;
use super::streams::StreamSummary;
use super::{details, events, markup, timeline, verdict};
use crate::contract::rules::Rule;
use crate::model::escape::excerpt;
use crate::model::measurement::EventFate;
use crate::model::wording::count;

const TEMPLATE: &str = concat!(
    include_str!("templates/head.html"),
    "<style>\n{% raw %}",
    include_str!("templates/page.css"),
    include_str!("templates/report.css"),
    "{% endraw %}</style>\n",
    include_str!("templates/body.html"),
    "<script>\n{% raw %}",
    include_str!("templates/report.js"),
    "{% endraw %}</script>\n",
);

pub(super) fn render(report: &ReportData) -> String {
    let causes = if report.is_check() { causes::of(report, Outcome::fails_the_run) } else { Vec::new() };
    let failures: Vec<_> = if report.is_check() {
        causes.iter().flat_map(|cause| &cause.results).copied().collect()
    } else {
        report.numbered().filter(|numbered| numbered.result.outcome.fails_the_run()).collect()
    };
    let others = report.numbered().filter(|numbered| !numbered.result.outcome.fails_the_run());
    let counts = Outcome::WORST_FIRST.into_iter().filter(|outcome| report.count(*outcome) > 0);
    let counts = counts.map(|own| context!(outcome => outcome(Some(own)), number => report.count(own)));
    let findings = Findings::of(report);
    let tone = match report.exit_status() {
        0 if verdict::reservation(report).is_empty() => "passed",
        0 => "wary",
        1 => "failed",
        _ => "error",
    };
    let headline = verdict::headline(report);
    let subject = excerpt(&report.subject.to_string(), 120);
    markup::render(
        TEMPLATE,
        context!(
            title => format!("{headline}: {subject}"),
            headline,
            verdict => tone,
            subject,
            all_clear => findings.all_clear.clone(),
            findings => Value::from_iter(findings.list.iter().map(|it| finding(report, it))),
            server => report.server_in_words(),
            suite => report.suite,
            tally => verdict::tally(report),
            is_audit => report.is_audit(),
            stopped => report.stopped.clone(),
            warnings => report.warnings.clone(),
            counts => Value::from_iter(counts),
            causes => Value::from_iter(causes.iter().map(cause)),
            start => causes::start(report).map(start),
            failures => Value::from_iter(failures.into_iter().map(result)),
            others => Value::from_iter(others.map(result)),
            tables => Value::from_iter(events::tables(report).iter().map(table)),
            streams => Value::from_iter(report.streams.iter().map(stream)),
            rows => Value::from_iter(matrix::rows(report).iter().map(row)),
        ),
    )
}

fn outcome(outcome: Option<Outcome>) -> Value {
    let label = outcome.map_or("not run", Outcome::label);
    context!(label, class => label.replace(' ', "-"))
}

fn finding(report: &ReportData, finding: &Finding) -> Value {
    context!(
        what => finding.what.as_str(),
        when => finding.when.as_str(),
        amount => finding.amount.as_str(),
        is_serious => finding.kind.is_serious(),
        remark => finding.remark(),
        cause => finding.cause.map(|cause| context!(seen => cause.seen, remedy => cause.remedy)),
        position => finding.example,
        example => report.scenarios[finding.example].title.as_str(),
    )
}

fn cause(cause: &Cause<'_>) -> Value {
    context!(
        number => cause.results.len(),
        label => cause.label(),
        position => cause.results[0].position,
        title => cause.example().title.as_str(),
    )
}

fn start(Numbered { position, result }: Numbered<'_>) -> Value {
    context!(position, title => result.title.as_str(), why => causes::WHY_START_THERE)
}

fn result(Numbered { position, result }: Numbered<'_>) -> Value {
    let diff = result.diff.iter().flat_map(|diff| diff.lines()).map(|line| {
        context!(sign => line.sign.to_string(), before => line.before, marked => line.marked, after => line.after)
    });
    let evidence = details::evidence(result).map(|part| context!(title => part.title, text => part.lines.join("\n")));
    context!(
        position,
        id => result.id.as_str(),
        title => result.title.as_str(),
        outcome => outcome(Some(result.outcome)),
        rules => Value::from_iter(result.all_rules().map(String::as_str)),
        place => excerpt(result.step.as_ref().unwrap_or(&result.location), 300),
        message => details::message_lines(result).collect::<Vec<_>>().join("\n"),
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
    let cells = row.results.iter().map(|Numbered { position, result }| {
        context!(position => *position, title => result.title.as_str(), outcome => outcome(Some(row.outcome_in(result))))
    });
    context!(
        rule => rule(row.rule),
        outcome => outcome(row.outcome()),
        failed_on_other_rules => row.failed_on_other_rules(),
        tally => row.tally(),
        cells => Value::from_iter(cells),
    )
}

fn table(table: &events::Table<'_>) -> Value {
    context!(
        lead => table.lead(),
        places => table.places(),
        explanation => table.explanation(),
        headings => Value::from_iter(table.headings()),
        fates => Value::from_iter(table.fates().into_iter().map(EventFate::name)),
        rows => Value::from_iter(table.rows.iter().map(measured)),
    )
}

fn measured(events::Row { position, result, measurement }: &events::Row<'_>) -> Value {
    context!(
        position => *position,
        title => result.title.as_str(),
        outcome => context!(label => events::outcome_with_rule(result), class => result.outcome.label().replace(' ', "-")),
        cells => Value::from_iter(events::cells(measurement).into_iter().map(|cell| cell.text)),
        summary => events::sentence(measurement),
        timeline => timeline::draw(&measurement.timeline),
    )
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
