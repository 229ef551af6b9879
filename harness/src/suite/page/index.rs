//! The files that lead a reader to a contract's pages.
//!
//! The first page, `README.md`, has the tour, the legend and the list of topics. A topic is one feature file, and its
//! index lists its pages. `RULES.md` has the text of each rule, and the topics that show it. A check reads none of them.

use std::collections::HashSet;
use std::fmt::Write;

use super::guide::Guide;
use super::{lesson, markdown};
use crate::contract::Registered;
use crate::model::wording::count;
use crate::suite::{Case, Source};

const FIRST_PAGE: &str = "README.md";
pub(super) const RULES: &str = "RULES.md";
/// Sites that show a folder also show this file of it.
const TOPIC_INDEX: &str = "README.md";
/// For a topic in which the usual name is taken. No page has this name, because a title's `_` is not kept in its id.
const OTHER_TOPIC_INDEX: &str = "_index.md";

/// The line after the first page's title, which proves that sinkcheck wrote the file.
const FIRST_PAGE_MARK: &str =
    "Each page shows an input and its right result. `sinkcheck check --bless` writes them, and this list.";
/// The first line of the other files.
const MARK: &str = "<!-- sinkcheck index of golden pages; `sinkcheck check --bless` rewrites it -->";

/// Whether a file is an index that sinkcheck wrote.
pub(crate) fn is_index(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    match lines.next() {
        Some(title) if title.starts_with("# Golden pages of `") => lines.next() == Some(FIRST_PAGE_MARK),
        first => first == Some(MARK),
    }
}

/// The indexes of the pages that one source has for one contract.
pub(crate) struct Indexes<'a> {
    contract: &'a Registered,
    guide: Guide,
    topics: Vec<Topic<'a>>,
}

struct Topic<'a> {
    /// The path of its index, from the contract's folder.
    index: String,
    /// There is at least one.
    pages: Vec<&'a Case>,
}

impl<'a> Indexes<'a> {
    /// `pages` is the cases that have a page, in the order of their files.
    pub(in crate::suite) fn new(source: &Source, contract: &'a Registered, pages: &[&'a Case]) -> Self {
        let guide = Guide::of(&contract.name);
        let page_paths = pages.iter().map(|case| case.golden_path().to_ascii_lowercase()).collect();
        let features = pages.chunk_by(|one, next| one.scenario.feature.folder == next.scenario.feature.folder);
        let mut topics: Vec<_> = features.map(|pages| Topic::new(source, pages, &page_paths)).collect();
        topics.sort_by_key(|topic| guide.place(&topic.index));
        Self { contract, guide, topics }
    }

    /// The paths at which an index is no orphan. The first page never is one.
    pub(in crate::suite) fn paths(&self) -> Vec<String> {
        let mut paths = vec![self.path(FIRST_PAGE)];
        if self.has_rules() {
            paths.push(self.path(RULES));
        }
        paths.extend(self.topics.iter().map(|topic| self.path(&topic.index)));
        paths
    }

    /// Each file's path and text. There are none if there is no page.
    pub(crate) fn files(&self) -> Vec<(String, String)> {
        if self.topics.is_empty() {
            return Vec::new();
        }
        let mut files = vec![(self.path(FIRST_PAGE), self.first_page())];
        if self.has_rules() {
            files.push((self.path(RULES), self.rules_page()));
        }
        files.extend(self.topics.iter().map(|topic| (self.path(&topic.index), self.topic_page(topic))));
        files
    }

    fn path(&self, file: &str) -> String {
        format!("golden/{}/{file}", self.contract.name)
    }

    fn has_rules(&self) -> bool {
        !self.topics.is_empty() && !self.contract.rules().is_empty()
    }

    fn has_whole_tour(&self) -> bool {
        let pages = self.topics.iter().flat_map(|topic| &topic.pages);
        let paths: Vec<_> = pages.map(|case| case.golden_path()).collect();
        self.guide.tour_pages().all(|page| paths.contains(&self.path(page)))
    }

    fn first_page(&self) -> String {
        let mut out = format!("# Golden pages of `{}`\n\n{FIRST_PAGE_MARK}\n\n", self.contract.name);
        if let Some(tour) = self.guide.tour.filter(|_| self.has_whole_tour()) {
            out.extend([tour, "\n"]);
        }
        out.extend([self.guide.legend, "\n## Topics\n\n"]);
        for topic in &self.topics {
            let pages = count(topic.pages.len(), "page", "pages");
            let line = format!("- {} ({pages}). {}", topic.link(), topic.summary());
            out.extend([line.trim_end(), "\n"]);
        }
        if self.has_rules() {
            let _ = writeln!(out, "\n## Rules\n\n[The rules]({RULES}) are listed with the topics that show each one.");
        }
        out
    }

    fn topic_page(&self, topic: &Topic<'_>) -> String {
        let up = "../".repeat(topic.index.matches('/').count());
        let mut out = format!("{MARK}\n# {}\n\n", topic.name());
        out.push_str(&lesson(&topic.pages[0].scenario.feature.description));
        let _ = write!(out, "The [first page]({up}{FIRST_PAGE}) has the legend and the other topics.");
        if self.has_rules() {
            let _ = write!(out, " Each title below is followed by the [rules]({up}{RULES}) that it shows.");
        }
        out.push_str("\n\n");
        for rows in topic.pages.chunk_by(|one, next| share_a_line(one, next)) {
            write_scenario(&mut out, rows);
        }
        out
    }

    fn rules_page(&self) -> String {
        let mut out = format!("{MARK}\n# Rules of `{}`\n\n", self.contract.name);
        out.push_str("A rule binds every implementation. An open point allows more than one result. ");
        out.push_str("The index of a topic names the rules of each page.\n");
        let _ = writeln!(out, "The [first page]({FIRST_PAGE}) has the legend and all topics.");
        for rule in self.contract.rules() {
            let kind = if rule.is_open { "Open point. " } else { "" };
            let _ = write!(out, "\n## {}\n\n{kind}{}\n", rule.id, without_links(&rule.text));
            let links: Vec<_> = self.topics.iter().filter(|topic| topic.shows(&rule.id)).map(Topic::link).collect();
            if !links.is_empty() {
                let _ = writeln!(out, "\nShown in: {}", links.join(" · "));
            }
        }
        out
    }
}

impl<'a> Topic<'a> {
    fn new(source: &Source, pages: &[&'a Case], page_paths: &HashSet<String>) -> Self {
        let folder = &pages[0].scenario.feature.folder;
        let inner = folder.split_once('/').map_or("", |(_contract, inner)| inner);
        Self { index: format!("{inner}/{}", index_name(source, folder, page_paths)), pages: pages.to_vec() }
    }

    /// A feature need not have a name.
    fn name(&self) -> String {
        let feature = &self.pages[0].scenario.feature;
        markdown(if feature.name.is_empty() { &feature.folder } else { &feature.name })
    }

    /// From the contract's folder.
    fn link(&self) -> String {
        link(&self.name(), &self.index)
    }

    /// The first paragraph of the feature's description, on one line.
    fn summary(&self) -> String {
        let text = lesson(&self.pages[0].scenario.feature.description);
        text.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn shows(&self, rule: &str) -> bool {
        self.pages.iter().any(|case| case.compiled.rules.iter().any(|own| own == rule))
    }
}

/// An index keeps the name that it has, unless a page needs that name. It never takes the name of another file.
/// Names are compared in any letter case, as the file systems of macOS and Windows compare them. `page_paths` is in
/// lower case.
fn index_name(source: &Source, folder: &str, page_paths: &HashSet<String>) -> &'static str {
    let usual = format!("golden/{folder}/{TOPIC_INDEX}");
    let other = format!("golden/{folder}/{OTHER_TOPIC_INDEX}");
    if holds_an_index(source, &other) || page_paths.contains(&usual.to_ascii_lowercase()) {
        return OTHER_TOPIC_INDEX;
    }
    let is_free = source.files.keys().all(|path| !path.eq_ignore_ascii_case(&usual));
    if is_free || holds_an_index(source, &usual) { TOPIC_INDEX } else { OTHER_TOPIC_INDEX }
}

fn holds_an_index(source: &Source, path: &str) -> bool {
    source.text(path).is_some_and(|text| text.is_ok_and(|text| is_index(&text)))
}

/// Whether both are rows of an outline, with the same name and rules.
fn share_a_line(one: &Case, next: &Case) -> bool {
    let are_rows = one.scenario.case.is_some() && next.scenario.case.is_some();
    are_rows && one.scenario.name() == next.scenario.name() && one.compiled.rules == next.compiled.rules
}

/// Lists a plain scenario, or the rows of an outline under their common name.
fn write_scenario(out: &mut String, rows: &[&Case]) {
    let first = rows[0];
    let name = markdown(first.scenario.name());
    let rules = match &first.compiled.rules[..] {
        [] => String::new(),
        rules => format!(" ({})", rules.join(", ")),
    };
    if first.scenario.case.is_none() {
        let _ = writeln!(out, "- {}{rules}", page_link(&name, first));
        return;
    }
    let links = rows.iter().map(|row| page_link(&markdown(row.scenario.case.as_deref().unwrap_or_default()), row));
    let _ = writeln!(out, "- {name}{rules}: {}", links.collect::<Vec<_>>().join(" · "));
}

/// From the page's topic.
fn page_link(label: &str, case: &Case) -> String {
    let inner = &case.id()[case.scenario.feature.folder.len() + 1..];
    link(label, &format!("{inner}.md"))
}

/// A feature file may have any name, so ASCII signs that mean something in a URL or in Markdown are escaped.
fn link(label: &str, path: &str) -> String {
    let mut out = format!("[{label}](");
    for character in path.chars() {
        if character.is_ascii() && !character.is_ascii_alphanumeric() && !"/-_.".contains(character) {
            let _ = write!(out, "%{:02X}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out + ")"
}

/// A rule's links lead into the manual, which a suite does not have.
fn without_links(mut text: &str) -> String {
    let mut out = String::new();
    while let Some((before, after)) = text.split_once("](")
        && let Some((before, label)) = before.rsplit_once('[')
        && let Some((_, rest)) = after.split_once(')')
    {
        out.extend([before, label]);
        text = rest;
    }
    out + text
}
