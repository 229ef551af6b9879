//! The pages that a run has drafted, and the edits that bring a suite's folder up to date with them: pages, indexes, and
//! pages that no scenario uses. Only files that sinkcheck wrote are replaced or removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::edit::Edit;
use crate::contract::{Registered, seal};
use crate::model::error::Error;
use crate::suite::{Case, Source, Suite, declared, page};

/// Where a page is.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// Its place in [`Suite::sources`].
    source: usize,
    path: String,
}

impl Place {
    fn of(case: &Case) -> Self {
        Self { source: case.source, path: case.golden_path() }
    }
}

struct Page {
    scenario: String,
    text: String,
}

#[derive(Default)]
pub(super) struct DraftedPages(BTreeMap<Place, Page>);

impl DraftedPages {
    pub(super) fn add(&mut self, case: &Case, text: String) {
        self.0.insert(Place::of(case), Page { scenario: case.id().to_owned(), text });
    }

    /// Refuses a sink that stored nothing in any scenario of a contract: every sink that does nothing would pass its
    /// pages.
    ///
    /// One scenario may rightly store nothing, and be blessed alone. So this passes if the run empties no page, and a
    /// page that it leaves out has data.
    pub(super) fn require_data(&self, suite: &Suite, contract: &Registered) -> Result<(), Error> {
        let mut is_blessed = false;
        let mut has_stored = false;
        let mut empties_a_page = false;
        let mut keeps_data = false;
        for case in suite.cases.iter().filter(|case| case.contract.name == contract.name) {
            let place = Place::of(case);
            let old = suite.sources[place.source].text(&place.path).and_then(Result::ok);
            let had_data = old.is_some_and(|old| shows_data(&old));
            if let Some(new) = self.0.get(&place) {
                is_blessed = true;
                has_stored |= shows_data(&new.text);
                empties_a_page |= had_data;
            } else {
                keeps_data |= had_data;
            }
        }
        if is_blessed && !has_stored && (empties_a_page || !keeps_data) {
            return Err(Error::Usage(format!(
                "the sink stored nothing in any scenario of {} that ran, so no golden page was written; check that it \
                 writes to the host and port that it is opened with, or also select a scenario in which it stores something",
                contract.name
            )));
        }
        Ok(())
    }

    pub(super) fn into_edits(
        self,
        suite: &Suite,
        contracts: &[Arc<Registered>],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Edit>, Error> {
        let mut update = Update { suite, contracts, edits: Vec::new(), problems: Vec::new() };
        for (place, page) in self.0 {
            update.write_page(&place, page);
        }
        update.write_indexes(warnings);
        update.remove_orphans();
        if update.problems.is_empty() { Ok(update.edits) } else { Err(Error::Suite(update.problems)) }
    }
}

fn shows_data(page: &str) -> bool {
    declared::result(page, "").is_ok_and(|result| declared::shows_data(&result.body))
}

/// Collects the edits of a suite, and the reasons to make none of them.
struct Update<'a> {
    suite: &'a Suite,
    contracts: &'a [Arc<Registered>],
    edits: Vec<Edit>,
    problems: Vec<String>,
}

impl Update<'_> {
    fn write_page(&mut self, place: &Place, page: Page) {
        let source = &self.suite.sources[place.source];
        let path = &place.path;
        if self.custom_page(source, path).is_some_and(|old| declared::is_hand_written(&old)) {
            return;
        }
        let Some(edit) = Edit::of_file(source, path, Some(page.text)) else { return };
        if let Some(why) = source.why_not_ours(path) {
            self.problems.push(format!("{}:1: {why}, so no page was written; move it away", source.name(path)));
        } else {
            self.edits.push(edit.for_scenario(page.scenario));
        }
    }

    fn write_indexes(&mut self, warnings: &mut Vec<String>) {
        for (index, source) in self.suite.sources.iter().enumerate() {
            for contract in self.contracts {
                for (path, text) in self.suite.indexes(index, contract).files() {
                    let Some(edit) = Edit::of_file(source, &path, Some(text)) else { continue };
                    match source.why_not_ours(&path) {
                        None => self.edits.push(edit),
                        Some(why) => warnings.push(format!("{}: {why}, so it stays as it is", source.name(&path))),
                    }
                }
            }
        }
    }

    fn remove_orphans(&mut self) {
        for orphan in self.suite.orphans(self.contracts) {
            if self.is_edited_by_hand(orphan.source, orphan.path) {
                self.problems.push(format!(
                    "{}:1: no scenario uses this page, but it was edited by hand, so no page was written; move it to its \
                     scenario's new id, or remove it",
                    orphan.source.name(orphan.path)
                ));
            } else {
                self.edits.extend(Edit::of_file(orphan.source, orphan.path, None));
            }
        }
    }

    fn is_edited_by_hand(&self, source: &Source, path: &str) -> bool {
        let Some(old) = self.custom_page(source, path) else { return false };
        let is_intact = declared::result(&old, path).is_ok_and(|result| seal::is_intact(&result.body));
        !page::is_index(&old) && !is_intact
    }

    /// The old text of a page, if it belongs to a custom contract.
    fn custom_page(&self, source: &Source, path: &str) -> Option<String> {
        let mut custom = self.contracts.iter().filter(|contract| contract.is_declared());
        if !custom.any(|contract| path.starts_with(&format!("golden/{}/", contract.name))) {
            return None;
        }
        source.text(path)?.ok()
    }
}
