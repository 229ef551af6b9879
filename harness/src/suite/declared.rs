//! The contracts that suites declare in `contracts/NAME.md`, and their pages, which people may write by hand.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::page;
use crate::contract::{Golden, Problem, Registry, rules};
use crate::model::error::Error;
use crate::system::files::{decode, read_limited};

/// The registry with the contracts that these suites declare.
pub(crate) fn add_contracts(registry: &Registry, suites: &[PathBuf]) -> Result<Registry, Error> {
    let (mut registry, mut problems) = (registry.clone(), Vec::new());
    for suite in suites {
        let entries = fs::read_dir(suite.join("contracts")).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.sort();
        for file in files.iter().filter(|file| file.extension().is_some_and(|own| own.eq_ignore_ascii_case("md"))) {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            // A project may keep other documents in a folder of this name.
            if suites.iter().any(|suite| suite.join("features").join(&*name).is_dir()) {
                problems.extend(declare(&mut registry, &name, file).err());
            }
        }
    }
    if problems.is_empty() { Ok(registry) } else { Err(Error::Suite(problems)) }
}

fn declare(registry: &mut Registry, name: &str, path: &Path) -> Result<(), String> {
    let file = path.display().to_string();
    let at = |line, cause: String| Problem::at(line, cause).in_file(&file).to_string();
    check_name(registry, name).map_err(|cause| at(1, cause))?;
    let rules = rules::read(&decode(&read_limited(path)?, &file)?);
    let mut lines = HashMap::new();
    for rule in &rules {
        if let Some(first) = lines.insert(&rule.id, rule.line) {
            return Err(at(rule.line, format!("the rule {} is already on line {first}", rule.id)));
        }
    }
    registry.declare(name, rules, file);
    Ok(())
}

/// Whether a suite may give its contract this name.
pub(crate) fn check_name(registry: &Registry, name: &str) -> Result<(), String> {
    let is_plain = |character: char| character.is_alphanumeric() || "-_".contains(character);
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
        return Err(format!("\"{name}\" cannot name a contract: use letters and digits, with - or _ between them"));
    }
    let owner = match registry.all().iter().find(|known| known.name.eq_ignore_ascii_case(name)) {
        Some(known) => known.declared_in.as_deref().unwrap_or("a built-in contract"),
        None if name.eq_ignore_ascii_case("all") => "--contract all",
        None => return Ok(()),
    };
    Err(format!("the contract's name \"{name}\" is taken by {owner}; choose another"))
}

/// Whether a person wrote the whole page. It is then any Markdown, and its head is not compared with the scenario.
pub(crate) fn is_hand_written(page: &str) -> bool {
    !page::has_mark(page) && !page.trim_start().starts_with("<!-- sinkcheck golden page")
}

/// Whether a result shows any entry, field, value or message. Only those lines are indented.
pub(crate) fn shows_data(result: &str) -> bool {
    let mut indented = result.lines().filter(|line| line.starts_with(char::is_whitespace)).map(str::trim_start);
    indented.any(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("<now> is "))
}

/// The result on a page whose head is not compared: its last block of `text`.
pub(crate) fn result(page: &str, file: &str) -> Result<Golden, Problem> {
    let (mut lines, mut last) = ((1..).zip(page.lines().map(str::trim_end)), None);
    while let Some((number, opening)) = lines.find(|(_, line)| line.starts_with("```")) {
        let (fence, language) = opening.split_at(opening.len() - opening.trim_start_matches('`').len());
        let mut body = String::new();
        loop {
            match lines.next() {
                Some((_, line)) if line == fence => break,
                Some((_, line)) => body.extend([line, "\n"]),
                None => {
                    let cause = format!("damaged golden page: this block lacks its closing {fence}");
                    return Err(Problem::at(number, cause).in_file(file));
                }
            }
        }
        if language.trim() == "text" {
            last = Some(Golden { file: file.to_owned(), line: number + 1, body });
        }
    }
    let cause = "this page has no result: write it in a block that opens with ```text, or remove the page";
    last.ok_or_else(|| Problem::at(1, cause).in_file(file))
}
