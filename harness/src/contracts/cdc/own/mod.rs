//! A contract that a suite declares, for a format of its own. It has `cdc`'s steps and adapter protocol, none of its
//! rules, and no reference: its pages are written by hand, or from two runs of a sink.
//!
//! `stored` reads the server, `page` and `pattern` read and write a result, `compare` judges, and `draft` blesses.
//! `clock` and `present` find the sink's clock in what it stored.

mod clock;
mod compare;
mod draft;
mod member;
mod page;
mod pattern;
mod present;
mod steps;
mod stored;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use clock::Clock;
use page::{Item, Page, STREAM};
use serde_json::json;
pub(super) use steps::LastEntry;
use stored::Stored;

use super::Cdc;
use super::scenario::{Action, Assertion, Plan};
use crate::contract::kinds::AdapterKind;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Golden, Problem, ScenarioContext, Validation, seal};
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::model::wording::count;
use crate::subject::Session;
use crate::system::runtime::now_ms;

/// One running scenario.
pub(crate) struct OwnFormat {
    cdc: Cdc,
    plan: Arc<Plan>,
    started_ms: u64,
}

impl Contract for OwnFormat {
    /// The name that its adapters declare. The suite gives the contract's own name.
    const NAME: &str = Cdc::NAME;
    const SUBJECT: AdapterKind = Cdc::SUBJECT;

    type Subject = AdapterKind;
    type Action = Action;
    type Plan = Arc<Plan>;

    fn steps() -> Vec<Definition<Action>> {
        steps::steps()
    }

    fn explain_unknown(step: &str) -> Option<String> {
        steps::explain_unknown(step)
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Arc<Plan>, Problem> {
        let plan = Plan::for_any_format(actions, validation)?;
        for (step, action) in actions.iter().enumerate() {
            if matches!(action, Action::Assertion(Assertion::Golden)) {
                validation.golden(step)?.map(Page::read).transpose()?;
            }
        }
        Ok(Arc::new(plan))
    }

    fn start(plan: &Arc<Plan>) -> Self {
        Self { cdc: Cdc::new(plan.clone()), plan: plan.clone(), started_ms: now_ms() }
    }

    async fn execute(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        let result = match action {
            Action::Assertion(check) if !matches!(check, Assertion::Wire(_)) => self.check(context, check).await,
            _ => self.cdc.execute_for_any_format(session, context, action).await,
        };
        stored::require_commands(context)?;
        result.map_err(|mut stop| {
            // The steps that are shared with cdc name its rules, which do not apply here.
            if let Stop::Fail(failure) = &mut stop {
                failure.rule = None;
            }
            stop
        })
    }
}

impl OwnFormat {
    async fn check(&self, context: &mut ScenarioContext, check: &Assertion) -> Result<(), Stop> {
        let Stored { keys, last_entry, old_entries } = stored::read(context, &self.cdc).await?;
        let changes: Vec<_> = self.plan.writes.iter().flat_map(|write| &write.changes).collect();
        let entities: Vec<_> = self.plan.writes.iter().map(|write| &write.entity).collect();
        let input = json!([entities, changes, self.plan.setup.configuration]).to_string();
        let clock = Clock::new(self.started_ms, now_ms(), context.clock_skew, &input);
        let last = || last_entry.as_ref().ok_or_else(|| Stop::fail("no stream has an entry"));
        let list =
            |names: &mut dyn Iterator<Item = &[u8]>| excerpt(&names.map(quote).collect::<Vec<_>>().join(", "), 200);
        match check {
            Assertion::Golden => {
                let stored = Page { refused: self.cdc.refused_writes(), keys };
                return check_page(context, &stored, &clock);
            }
            Assertion::Own(check) => check_last_entry(check, last()?, &clock).map_err(Stop::fail)?,
            Assertion::Fields(names) => {
                let found = &last()?.fields;
                let is_same = names.iter().map(String::as_bytes).eq(found.iter().map(|(name, _)| &name[..]));
                require!(is_same, "the last entry's fields are {}", list(&mut found.iter().map(|(name, _)| &name[..])));
            }
            Assertion::Streams(names) => {
                let found: BTreeSet<_> =
                    keys.iter().filter(|key| key.kind != "channel").map(|key| &key.name[..]).collect();
                require!(!found.is_empty(), "there is no key");
                let is_same = found == names.iter().map(String::as_bytes).collect();
                require!(is_same, "the keys are {}", list(&mut found.into_iter()));
            }
            Assertion::NothingAppended => {
                require!(keys.is_empty(), "the sink wrote to {}", list(&mut keys.iter().map(|key| &key.name[..])))
            }
            Assertion::Length { stream, count: wanted } => {
                let key = keys.iter().find(|key| key.kind == STREAM && key.name == stream.as_bytes());
                let found = key.map_or(0, |key| key.items.len());
                let entries = count(found, "entry", "entries");
                require!(found == *wanted, "the stream {} has {entries}, not {wanted}", quote(stream));
            }
            Assertion::OldEntry { stream, id, is_kept } => {
                let is_there = old_entries.contains(&(stream.clone(), id.clone()));
                require!(
                    is_there == *is_kept,
                    "the old entry {id} is {}",
                    if is_there { "still there" } else { "gone" }
                );
            }
            _ => return Err(Stop::error("a bug in sinkcheck: only the contract cdc has this step")),
        }
        Ok(())
    }
}

fn check_last_entry(check: &LastEntry, entry: &Item<Vec<u8>>, clock: &Clock) -> Result<(), String> {
    let (what, is_wanted, compared) = match check {
        LastEntry::Field(name, wanted) => {
            let found = entry.fields.iter().find(|(own, _)| own == name.as_bytes());
            let compared = found.map(|(_, bytes)| wanted.as_ref().map(|it| compare::value(it, bytes, clock)));
            (format!("field {}", quote(name)), wanted.is_some(), compared)
        }
        LastEntry::Member { field, path, wanted } => {
            let found = member::find(entry, field.as_deref(), path)?;
            let compared = found.map(|found| wanted.as_ref().map(|it| compare::json(it, &found, "", clock)));
            let place = field.as_ref().map(|name| format!(" of the field {}", quote(name))).unwrap_or_default();
            (format!("member {}{place}", quote(path)), wanted.is_some(), compared)
        }
    };
    match compared {
        Some(Some(compared)) => compared.map_err(|difference| format!("the last entry's {what}{difference}")),
        Some(None) => Err(format!("the last entry should have no {what}")),
        None if is_wanted => Err(format!("the last entry has no {what}")),
        None => Ok(()),
    }
}

/// Compares with the page. While blessing it drafts the page instead, unless a person wrote or edited it.
fn check_page(context: &mut ScenarioContext, stored: &Page<Vec<u8>>, clock: &Clock) -> Result<(), Stop> {
    let read = |golden: &Golden| Page::read(golden).map_err(Stop::error);
    let Some(blessing) = &context.blessing else {
        let golden = context.golden.as_ref().ok_or_else(|| Stop::error("the scenario has no golden page"))?;
        return compare::page(&read(golden)?, stored, clock);
    };
    if let Some(golden) = context.golden.as_ref().filter(|golden| !seal::is_intact(&golden.body)) {
        return compare::page(&read(golden)?, stored, clock).map_err(|mut stop| {
            if let Stop::Fail(failure) = &mut stop {
                failure.message += &format!(
                    "\n{}:{}: this result was written or edited by hand, so blessing keeps it; \
                     fix the sink or the page, or remove the page to bless it again",
                    golden.file, golden.line
                );
            }
            stop
        });
    }
    let as_golden = |body: String| Golden { file: "the new golden page".into(), line: 1, body };
    let mut page = draft::of_run(stored, clock);
    if let Some(first) = &blessing.first_run {
        let (first, mut merger) = (read(&as_golden(first.clone()))?, draft::Merger::default());
        page = merger.pages(&first, &page).map_err(|how| {
            Stop::fail(format!("the sink's two runs differ in shape, so no page fits both: {how}"))
                .with_diff(first.to_string(), page.to_string())
        })?;
        require!(
            !page.hides_everything(),
            "every value differs between the sink's two runs, so the page would hide everything behind <any>"
        );
        present::refuse(&page, clock).map_err(|message| Stop::fail(message).with_diff("", page.to_string()))?;
        let warn = |place| format!("{place} differs between two runs of the sink, so the pages have <any> there");
        context.warnings.extend(merger.hidden.into_iter().map(warn));
        if page.keys.is_empty() && page.refused.is_empty() {
            context.warnings.push(format!("{}: the sink stored nothing in this scenario", blessing.file));
        }
    }
    let golden = as_golden(seal::sealed(page.to_string()));
    // A page that this very run would fail is never written.
    compare::page(&read(&golden)?, stored, clock)?;
    context.golden = Some(golden);
    Ok(())
}
