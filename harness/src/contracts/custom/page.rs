//! The result on a page: the writes that were refused, and every key with what it holds.
//!
//! ```text
//! stream customers
//!   entry
//!     event  {"id": "<any>", "at": "<now>"}
//!       <now> is ISO-8601
//! hash customers:7 (expires)
//!   name  Ada
//! ```

use std::fmt::{self, Write};

use super::clock::Form;
use super::pattern::Pattern;
use crate::contract::{Golden, Problem};
use crate::model::escape::excerpt;
use crate::model::wording::unknown;

const NOTHING: &str = "<nothing is stored>";
const FORMS: &str = "<now> is ";
pub(super) const STREAM: &str = "stream";
/// It is not a key: it holds the messages that were published to it.
pub(super) const CHANNEL: &str = "channel";
pub(super) const KINDS: [&str; 7] = [STREAM, "string", "list", "hash", "set", "zset", CHANNEL];

/// `T` is bytes for what is stored, and a `Pattern` for what is expected.
pub(super) struct Page<T = Pattern> {
    /// The numbers of the writes that the sink refused.
    pub(super) refused: Vec<usize>,
    pub(super) keys: Vec<Key<T>>,
}

#[derive(Clone)]
pub(super) struct Key<T = Pattern> {
    pub(super) kind: &'static str,
    pub(super) name: T,
    pub(super) database: u32,
    pub(super) expires: bool,
    pub(super) items: Vec<Item<T>>,
}

/// A stream's entry. In another kind of key it has one field, whose name is a hash's field, a score or `value`.
#[derive(Clone)]
pub(super) struct Item<T = Pattern> {
    /// Only an id that the sink chose.
    pub(super) id: Option<T>,
    pub(super) fields: Vec<(T, T)>,
}

impl<T> Key<T> {
    pub(super) fn is_ordered(&self) -> bool {
        !matches!(self.kind, "hash" | "set")
    }

    pub(super) fn item_nouns(&self) -> (&'static str, &'static str) {
        match self.kind {
            STREAM => ("entry", "entries"),
            "hash" => ("field", "fields"),
            _ => ("value", "values"),
        }
    }
}

impl Key {
    /// Such as `the stream customers`.
    pub(super) fn title(&self) -> String {
        format!("the {} {}{}", self.kind, excerpt(&self.name.word(), 80), self.notes())
    }

    fn notes(&self) -> String {
        let database = if self.database == 0 { String::new() } else { format!(" (database {})", self.database) };
        database + if self.expires { " (expires)" } else { "" }
    }
}

impl Page {
    pub(super) fn read(golden: &Golden) -> Result<Self, Problem> {
        let mut page = Self { refused: Vec::new(), keys: Vec::new() };
        let mut lines = golden.body.lines().enumerate().filter(|(_, line)| is_content(line)).peekable();
        let first = lines.peek().map(|(number, _)| *number);
        let first = first.ok_or_else(|| Problem::in_golden(golden, 0, format!("it is empty; write {NOTHING}")))?;
        while let Some((number, line)) = lines.next() {
            let mut text = line.trim().to_owned();
            let depth = indent(line);
            let opens_json =
                depth > 0 && Pattern::read_word(&text).is_ok_and(|(_, value)| value.starts_with(['{', '[']));
            while let Some((_, next)) = lines.next_if(|(_, next)| opens_json && continues_json(next, depth)) {
                text.extend(["\n", next]);
            }
            let forms = lines.next_if(|(_, next)| next.trim_start().starts_with(FORMS));
            let patterns = page.add_line(&text, depth).map_err(|cause| Problem::in_golden(golden, number, cause))?;
            if let Some((number, forms)) = forms {
                let names = &forms.trim_start()[FORMS.len()..];
                set_forms(patterns, names).map_err(|cause| Problem::in_golden(golden, number, cause))?;
            }
        }
        if page.hides_everything() {
            let message = "this page hides every value behind <any>, so it checks almost nothing; write the values out";
            return Err(Problem::at(golden.line + first, message).in_file(&golden.file));
        }
        Ok(page)
    }

    pub(super) fn hides_everything(&self) -> bool {
        let mut fields = self.keys.iter().flat_map(|key| &key.items).flat_map(|item| &item.fields).peekable();
        fields.peek().is_some() && fields.all(|(_, value)| value.is_all_any())
    }

    /// Returns the patterns that are on the line.
    fn add_line(&mut self, text: &str, depth: usize) -> Result<Vec<&mut Pattern>, String> {
        if depth == 0 {
            let refused = text.strip_prefix("write ").and_then(|rest| rest.strip_suffix(" is refused")?.parse().ok());
            if text == NOTHING || refused.is_some() {
                self.refused.extend::<Option<usize>>(refused);
                return Ok(Vec::new());
            }
            self.keys.push(read_key(text)?);
            return Ok(Vec::from_iter(self.keys.last_mut().map(|key| &mut key.name)));
        }
        let key = self.keys.last_mut().ok_or("a key comes first, with no indent, such as: stream customers")?;
        let (name, value) = Pattern::read_word(text)?;
        if key.kind == STREAM && text.split(' ').next() == Some("entry") {
            let id = if value.is_empty() { None } else { Some(Pattern::read_text(value)?) };
            key.items.push(Item { id, fields: Vec::new() });
            return Ok(Vec::from_iter(key.items.last_mut().and_then(|item| item.id.as_mut())));
        }
        if value.is_empty() {
            return Err("expected a name and a value; write \"\" for empty text".into());
        }
        if key.kind != STREAM {
            key.items.push(Item { id: None, fields: Vec::new() });
        }
        let item = key.items.last_mut().ok_or("a line that says `entry` comes before an entry's fields")?;
        item.fields.push((name, Pattern::read(value)?));
        Ok(item.fields.last_mut().into_iter().flat_map(|(name, value)| [name, value]).collect())
    }
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// A line that is indented further than `depth` continues a JSON value, and so does a closing bracket.
fn continues_json(line: &str, depth: usize) -> bool {
    let text = line.trim_start();
    !text.starts_with(FORMS) && (indent(line) > depth || matches!(text, "}" | "]"))
}

fn read_form(name: &str) -> Result<Form, String> {
    match Form::NAMES.iter().find(|(_, known)| *known == name) {
        Some((form, _)) => Ok(*form),
        None => Err(unknown("form of time", name, Form::NAMES.map(|(_, known)| known))),
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn read_key(text: &str) -> Result<Key, String> {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let kind = KINDS.into_iter().find(|kind| *kind == word && !rest.is_empty()).ok_or_else(|| {
        format!("a line with no indent is a kind of key ({}) and its name, not {}", KINDS.join(", "), excerpt(text, 40))
    })?;
    let (name, notes) = Pattern::read_word(rest.trim_start())?;
    let (notes, expires) = notes.strip_suffix("(expires)").map_or((notes, false), |notes| (notes.trim_end(), true));
    let database = match notes {
        "" => Some(0),
        _ => notes.strip_prefix("(database ").and_then(|rest| rest.strip_suffix(')')?.parse().ok()),
    };
    let database = database.ok_or("only (database N) and (expires) may follow a key; quote a name that has spaces")?;
    Ok(Key { kind, name, database, expires, items: Vec::new() })
}

/// `names` has one form for each `<now>` in the patterns, or one for all.
fn set_forms(patterns: Vec<&mut Pattern>, names: &str) -> Result<(), String> {
    let forms = names.split(',').map(|name| read_form(name.trim())).collect::<Result<Vec<_>, _>>()?;
    let places: Vec<_> = patterns.into_iter().flat_map(Pattern::forms).collect();
    if forms.len() > 1 && forms.len() != places.len() {
        return Err(format!("this line gives {} forms, but the value above has {} <now>", forms.len(), places.len()));
    }
    places.into_iter().zip(forms.iter().cycle()).for_each(|(place, form)| *place = Some(*form));
    Ok(())
}

fn write_forms(out: &mut fmt::Formatter<'_>, indent: &str, patterns: &[&Pattern]) -> fmt::Result {
    let mut patterns: Vec<Pattern> = patterns.iter().copied().cloned().collect();
    let names: Option<Vec<_>> = patterns.iter_mut().flat_map(Pattern::forms).map(|form| form.map(Form::name)).collect();
    match names.filter(|names| !names.is_empty()) {
        Some(names) => writeln!(out, "{indent}  {FORMS}{}", names.join(", ")),
        None => Ok(()),
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} {}{}", self.kind, self.name.word(), self.notes())?;
        write_forms(out, "", &[&self.name])?;
        let indent = if self.kind == STREAM { "    " } else { "  " };
        for item in &self.items {
            if self.kind == STREAM {
                writeln!(out, "  entry{}", item.id.as_ref().map(|id| format!(" {}", id.word())).unwrap_or_default())?;
                write_forms(out, "  ", &Vec::from_iter(&item.id))?;
            }
            for (name, value) in &item.fields {
                let word = Some(name.word()).filter(|word| word != "entry" && word != "<now>");
                // Unquoted, these two names would start another kind of line.
                let word = word.unwrap_or_else(|| format!("\"{}\"", name.word()));
                writeln!(out, "{indent}{word}  {}", value.write(indent))?;
                write_forms(out, indent, &[name, value])?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Page {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.refused.iter().try_for_each(|number| writeln!(out, "write {number} is refused"))?;
        if self.keys.is_empty() {
            out.write_str(NOTHING)?;
            out.write_char('\n')?;
        }
        self.keys.iter().try_for_each(|key| key.fmt(out))
    }
}
