//! Outlines expanded into scenarios, each with its id.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::gherkin::{Examples, Outline};
use crate::contract::{Feature, Problem, Row, Scenario, Step};
use crate::model::wording::unknown;

const KEEP_ID: &str = "keep-id=";
/// Each part of an id names a golden file or folder.
const MAX_SLUG_BYTES: usize = 200;

pub(super) fn expand(mut outline: Outline, file: &str, feature: &Arc<Feature>) -> Result<Vec<Scenario>, Problem> {
    // A scenario keeps its id under a new title with this tag, which holds the last part of the id.
    let kept = outline.tags.iter().position(|tag| tag.starts_with(KEEP_ID)).map(|at| outline.tags.remove(at));
    let name = kept.as_ref().map_or(&outline.name[..], |tag| &tag[KEEP_ID.len()..]);
    let id = format!("{}/{}", feature.folder, slug(name).map_err(|cause| Problem::at(outline.line, cause))?);
    if outline.examples.is_empty() {
        return Ok(vec![Scenario { id, steps: outline.steps.clone(), ..common_part(&outline, None, file, feature) }]);
    }
    let mut scenarios = Vec::new();
    for examples in &outline.examples {
        let Some((header, rows @ [_, ..])) = examples.table.split_first() else {
            return Err(Problem::at(examples.line, "examples need a header row and at least one row of values"));
        };
        if let Some(twice) = header.cells.iter().enumerate().find(|(at, name)| header.cells[..*at].contains(name)) {
            return Err(Problem::at(header.line, format!("the column \"{}\" appears twice", twice.1)));
        }
        let case_column = header.cells.iter().position(|name| name == "case");
        let case_column = case_column.ok_or_else(|| {
            Problem::at(header.line, "examples need a \"case\" column, which names each row in its id")
        })?;
        for row in rows {
            let case = &row.cells[case_column];
            let id = format!("{id}/{}", slug(case).map_err(|cause| Problem::at(row.line, cause))?);
            let steps = outline.steps.iter().map(|step| fill_step(step, header, row)).collect::<Result<_, _>>()?;
            let name = fill(&outline.name, outline.line, header, row)?;
            let title = format!("{name}: {case}");
            let common = common_part(&outline, Some(examples), file, feature);
            scenarios.push(Scenario { id, title, case: Some(case.clone()), line: row.line, steps, ..common });
        }
    }
    Ok(scenarios)
}

/// A scenario with no id and no steps yet.
fn common_part(outline: &Outline, examples: Option<&Examples>, file: &str, feature: &Arc<Feature>) -> Scenario {
    let mut tags = Vec::new();
    for tag in outline.tags.iter().chain(examples.into_iter().flat_map(|examples| &examples.tags)) {
        if !tags.contains(tag) {
            tags.push(tag.clone());
        }
    }
    Scenario {
        id: String::new(),
        title: outline.name.clone(),
        case: None,
        feature: feature.clone(),
        file: file.to_owned(),
        line: outline.line,
        tags,
        steps: Vec::new(),
        inherited: outline.steps.partition_point(|step| step.line < outline.line),
        description: outline.description.clone(),
        lesson: lesson(outline, examples),
    }
}

/// The free text under the scenario's title, and that under the `Examples:` of its row.
fn lesson(outline: &Outline, examples: Option<&Examples>) -> Vec<(usize, String)> {
    let mut lines = outline.description.clone();
    lines.retain(|(line, _)| match outline.examples.iter().rfind(|above| above.line < *line) {
        Some(above) => examples.is_some_and(|own| own.line == above.line),
        None => *line > outline.line,
    });
    lines
}

fn fill_step(step: &Step, header: &Row, values: &Row) -> Result<Step, Problem> {
    let fill_row = |row: &Row| {
        let cells = row.cells.iter().map(|cell| fill(cell, row.line, header, values));
        Ok(Row { line: row.line, cells: cells.collect::<Result<_, Problem>>()? })
    };
    Ok(Step {
        line: step.line,
        keyword: step.keyword,
        text: fill(&step.text, step.line, header, values)?.trim().to_owned(),
        table: step.table.iter().map(fill_row).collect::<Result<_, Problem>>()?,
        docstring: step.docstring.as_ref().map(|text| fill(text, step.line, header, values)).transpose()?,
    })
}

fn fill(text: &str, line: usize, header: &Row, values: &Row) -> Result<String, Problem> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("<([^<> \":][^<>\":]*)>").expect("a valid pattern"));
    if !text.contains('<') {
        return Ok(text.to_owned());
    }
    let mut missing = None;
    let filled = PLACEHOLDER.replace_all(text, |found: &Captures<'_>| {
        let column = header.cells.iter().position(|name| *name == found[1]);
        // A step may expect a golden page's own placeholder.
        if column.is_none() && &found[0] != "<now>" {
            missing = Some(unknown("examples column", &found[1], header.cells.iter().map(String::as_str)));
        }
        column.map_or(&found[0], |column| &values.cells[column]).to_owned()
    });
    missing.map_or_else(|| Ok(filled.into_owned()), |cause| Err(Problem::at(line, cause)))
}

/// Lower-case letters and digits of any script, joined by hyphens.
fn slug(name: &str) -> Result<String, String> {
    let lower = name.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.join("-") {
        slug if slug.is_empty() => Err("a name needs a letter or a digit, to make an id from".into()),
        slug if slug.len() > MAX_SLUG_BYTES => Err(format!("a name may have at most {MAX_SLUG_BYTES} bytes")),
        slug => Ok(slug),
    }
}
