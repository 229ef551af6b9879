//! A contract's numbered rules and open points, read from its page of the manual.

use crate::model::wording::unknown;

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub(crate) id: String,
    pub(crate) text: String,
    /// Its line in the manual.
    pub(crate) line: usize,
    /// Whether it is an open point, which is enforced only under `--strict`.
    pub(crate) is_open: bool,
}

/// A rule is a bullet `- **ID** text` or a table row `| **ID** | ...`; an open point is a row `| ID | ...`.
pub(crate) fn read(manual: &str) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let (mut header, mut in_bullet) = (Vec::new(), false);
    for (number, line) in (1..).zip(manual.lines()) {
        if in_bullet && let (Some(more), Some(rule)) = (line.strip_prefix("  "), rules.last_mut()) {
            rule.text = format!("{} {}", rule.text, more.trim());
            continue;
        }
        in_bullet = false;
        if let Some((id, text)) =
            line.strip_prefix(['-', '*', '+']).and_then(|rest| rest.trim_start().strip_prefix("**")?.split_once("**"))
            && looks_like_id(id)
        {
            in_bullet = true;
            rules.push(Rule { id: id.to_owned(), text: text.trim().to_owned(), line: number, is_open: false });
        }
        let Some(row) = line.trim_end().strip_prefix('|').and_then(|row| row.strip_suffix('|')) else {
            header.clear();
            continue;
        };
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let id = cells[0].trim_matches('*');
        if id == cells[0] && rules.iter().any(|rule| rule.id == id && !rule.is_open) {
            // A row about a rule that stands above.
        } else if looks_like_id(id) {
            let labelled = header.iter().zip(&cells).skip(1).map(|(label, cell)| format!("{label}: {cell}"));
            let text = labelled.collect::<Vec<_>>().join(". ");
            rules.push(Rule { id: id.to_owned(), text, line: number, is_open: id == cells[0] });
        } else if header.is_empty() {
            header = cells;
        }
    }
    rules
}

/// Capitals, a hyphen and a number.
fn looks_like_id(tag: &str) -> bool {
    let is = |text: &str, kind: fn(&u8) -> bool| !text.is_empty() && text.as_bytes().iter().all(kind);
    tag.split_once('-').is_some_and(|(area, number)| is(area, u8::is_ascii_uppercase) && is(number, u8::is_ascii_digit))
}

/// In a suite's own contract, every tag that looks like a rule's id must be one. Otherwise a rule that was never
/// written, or that was not recognised in `file`, would go unnoticed.
pub(crate) fn require_all(tags: &[String], rules: &[Rule], file: &str) -> Result<(), String> {
    match tags.iter().find(|tag| looks_like_id(tag) && rules.iter().all(|rule| rule.id != **tag)) {
        Some(tag) => Err(format!(
            "the tag @{tag} names no rule; add a line \"- **{tag}** ...\" to {file}, or write the tag in lower case if it is not a rule"
        )),
        None => Ok(()),
    }
}

/// The tags that name rules. A tag with a known prefix but an unknown number is a mistake. Other tags, such as
/// `@JIRA-12`, are the user's own.
pub(crate) fn among(tags: &[String], rules: &[Rule]) -> Result<Vec<String>, String> {
    let area = |id: &str| id.split_once('-').map(|(area, _)| area.to_uppercase());
    let mut named = Vec::new();
    for tag in tags.iter().filter(|tag| looks_like_id(&tag.to_uppercase())) {
        if rules.iter().any(|rule| rule.id == *tag) {
            named.push(tag.clone());
        } else if rules.iter().any(|rule| area(&rule.id) == area(tag)) {
            return Err(unknown("rule", tag, rules.iter().map(|rule| rule.id.as_str())));
        }
    }
    Ok(named)
}
