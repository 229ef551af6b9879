//! The step that compares with the golden page. While blessing it drafts the page instead, unless a person wrote or edited it.

use super::clock::Clock;
use super::draft::{self, Merger};
use super::page::Page;
use super::{compare, present};
use crate::contract::{Golden, ScenarioContext, seal};
use crate::model::error::{Stop, require};

pub(super) fn compare_or_draft(
    context: &mut ScenarioContext,
    stored: &Page<Vec<u8>>,
    clock: &Clock,
) -> Result<(), Stop> {
    let Some(blessing) = &context.blessing else {
        let golden = context.golden.as_ref().ok_or_else(|| Stop::error("the scenario has no golden page"))?;
        return compare::page(&read(golden)?, stored, clock);
    };
    if let Some(golden) = &context.golden
        && !seal::is_intact(&golden.body)
    {
        return compare_with_edited(golden, stored, clock);
    }
    let mut page = draft::of_run(stored, clock);
    if let Some(first_run) = &blessing.first_run {
        page = merge(&read(&new_golden(first_run.clone()))?, &page, clock, &mut context.warnings)?;
        if page.keys.is_empty() && page.refused.is_empty() {
            context.warnings.push(format!("{}: the sink stored nothing in this scenario", blessing.file));
        }
    }
    let golden = new_golden(seal::sealed(page.to_string()));
    // A page that this same run would fail is never written.
    compare::page(&read(&golden)?, stored, clock)?;
    context.golden = Some(golden);
    Ok(())
}

fn compare_with_edited(golden: &Golden, stored: &Page<Vec<u8>>, clock: &Clock) -> Result<(), Stop> {
    let mut compared = compare::page(&read(golden)?, stored, clock);
    if let Err(Stop::Fail(failure)) = &mut compared {
        failure.message += &format!(
            "\n{}:{}: this result was written or edited by hand, so blessing keeps it; \
             fix the sink or the page, or remove the page to bless it again",
            golden.file, golden.line
        );
    }
    compared
}

/// The page that fits both runs. Each value that it hides gets a warning.
fn merge(first: &Page, second: &Page, clock: &Clock, warnings: &mut Vec<String>) -> Result<Page, Stop> {
    let mut merger = Merger::default();
    let page = merger.pages(first, second).map_err(|how| {
        Stop::fail(format!("the sink's two runs differ in shape, so no page fits both: {how}"))
            .with_diff(first.to_string(), second.to_string())
    })?;
    require!(
        !page.hides_everything(),
        "every value differs between the sink's two runs, so the page would hide everything behind <any>"
    );
    present::refuse(&page, clock).map_err(|message| Stop::fail(message).with_diff("", page.to_string()))?;
    for place in merger.hidden {
        warnings.push(format!("{place} differs between two runs of the sink, so the pages have <any> there"));
    }
    Ok(page)
}

fn read(golden: &Golden) -> Result<Page, Stop> {
    Page::read(golden).map_err(Stop::error)
}

fn new_golden(body: String) -> Golden {
    Golden { file: "the new golden page".into(), line: 1, body }
}
