//! A contract's steps: patterns that turn a line of Gherkin into a typed action before anything runs.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cucumber_expressions::expand::{IntoRegexCharIter, WithCustomParameters};
use cucumber_expressions::{Expression, SingleExpression};
use regex::Regex;

use crate::contract::{Problem, Row, Step};
use crate::model::escape::excerpt;
use crate::model::unescape::{into_text, read_quoted, read_text};
use crate::model::wording::nearest;

/// The kind of a step. Any keyword may introduce it in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Given,
    When,
    Then,
}

impl fmt::Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

/// How a step is written.
///
/// The pattern is a Cucumber Expression, in which `entry/entries` is a choice and `(s)` is optional. `{string}` is a
/// quoted string, `{strings}` several with commas, `{int}` an integer, `{word}` anything but spaces, and `{text}`
/// anything.
pub(crate) struct Phrase {
    pub(crate) keyword: Keyword,
    pub(crate) pattern: &'static str,
    pub(crate) about: &'static str,
    regex: OnceLock<Regex>,
}

/// A phrase, and how its arguments become an action.
pub(crate) struct Definition<A> {
    pub(crate) phrase: Arc<Phrase>,
    parse: Parser<A>,
}

type Parser<A> = fn(&mut Args<'_>) -> Result<A, Problem>;

pub(crate) fn given<A>(pattern: &'static str, about: &'static str, parse: Parser<A>) -> Definition<A> {
    Definition { phrase: Phrase { keyword: Keyword::Given, pattern, about, regex: OnceLock::new() }.into(), parse }
}

pub(crate) fn when<A>(pattern: &'static str, about: &'static str, parse: Parser<A>) -> Definition<A> {
    Definition { phrase: Phrase { keyword: Keyword::When, pattern, about, regex: OnceLock::new() }.into(), parse }
}

pub(crate) fn then<A>(pattern: &'static str, about: &'static str, parse: Parser<A>) -> Definition<A> {
    Definition { phrase: Phrase { keyword: Keyword::Then, pattern, about, regex: OnceLock::new() }.into(), parse }
}

const QUOTED_STRING: &str = r#""(?:[^"\\]|\\.)*""#;
/// Our parameter types. They replace those of the same names, since `{string}` must keep its quotation marks for [`Args`].
pub(crate) const PARAMETER_TYPES: [(&str, &str); 5] = [
    ("string", QUOTED_STRING),
    ("strings", r#""(?:[^"\\]|\\.)*"(?:(?:, *| and )"(?:[^"\\]|\\.)*")*"#),
    ("int", "-?[0-9]+"),
    ("word", "[^ ]+"),
    ("text", ".+"),
];

impl Phrase {
    pub(crate) fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| Regex::new(&expand(self.pattern)).expect("an expression expands to a valid pattern"))
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        // Most phrases can be ruled out by their plain words, which avoids compiling their regular expressions.
        let mut plain = self.pattern.split(' ').filter(|word| !word.contains(['{', '(', '/']));
        plain.all(|word| text.contains(word)) && self.regex().is_match(text)
    }
}

/// The regular expression for a Cucumber Expression. A step may have several spaces where the expression has one.
fn expand(pattern: &str) -> String {
    let types = HashMap::from(PARAMETER_TYPES);
    let mut regex = String::from("^");
    for element in Expression::parse(pattern).expect("a step is a Cucumber Expression").0 {
        if let SingleExpression::Whitespaces(_) = element {
            regex += " +";
        } else {
            let expanded = WithCustomParameters { element, parameters: &types }.into_regex_char_iter();
            regex.extend(expanded.map(|character| character.expect("a step has only our parameter types")));
        }
    }
    regex + "$"
}

/// Finds the one definition that a step matches, and reads its arguments.
pub(crate) fn interpret<A>(definitions: &[Definition<A>], step: &Step) -> Result<(Arc<Phrase>, A), Problem> {
    let mut found = definitions.iter().filter(|definition| definition.phrase.matches(&step.text));
    let Definition { phrase, parse } = match (found.next(), found.next()) {
        (Some(only), None) => only,
        (Some(one), Some(other)) => {
            let message = format!("this step could be \"{}\" or \"{}\"", one.phrase.pattern, other.phrase.pattern);
            return Err(Problem::at(step.line, message));
        }
        (None, _) => return Err(Problem::at(step.line, undefined(definitions, &step.text))),
    };
    let captures = phrase.regex().captures(&step.text);
    let captures: Vec<_> =
        captures.iter().flat_map(|all| all.iter().skip(1).flatten()).map(|found| found.as_str()).collect();
    let mut args = Args { step, captures: captures.into_iter(), took_table: false, took_docstring: false };
    let action = parse(&mut args).map_err(|problem| problem.or_at(step.line))?;
    if (!step.table.is_empty() && !args.took_table) || (step.docstring.is_some() && !args.took_docstring) {
        return Err(Problem::at(step.line, "this step does not take the table or text block under it"));
    }
    Ok((phrase.clone(), action))
}

fn undefined<A>(definitions: &[Definition<A>], written: &str) -> String {
    let shape = Regex::new(QUOTED_STRING).expect("a valid pattern").replace_all(written, "{string}");
    let nearest = nearest(&shape, definitions.iter().map(|definition| definition.phrase.pattern));
    let hint = nearest.map(|pattern| format!("; the nearest is: {pattern}")).unwrap_or_default();
    format!("unknown step: {}{hint} (`sinkcheck steps` lists them)", excerpt(written, 100))
}

/// A step's arguments. Each call takes the next placeholder of its pattern.
pub(crate) struct Args<'a> {
    step: &'a Step,
    captures: std::vec::IntoIter<&'a str>,
    took_table: bool,
    took_docstring: bool,
}

impl<'a> Args<'a> {
    /// A `{word}` or `{text}`, as written.
    pub(crate) fn raw(&mut self) -> &'a str {
        self.captures.next().expect("a step reads no more arguments than its pattern has")
    }

    /// A `{string}`, or a `{word}` or `{text}` that may be quoted.
    pub(crate) fn string(&mut self) -> Result<String, Problem> {
        Ok(read_text(self.raw())?)
    }

    pub(crate) fn strings(&mut self) -> Result<Vec<String>, Problem> {
        Ok(self.byte_strings()?.into_iter().map(into_text).collect::<Result<_, _>>()?)
    }

    /// `{strings}` that need not be text.
    pub(crate) fn byte_strings(&mut self) -> Result<Vec<Vec<u8>>, Problem> {
        let mut rest = self.raw();
        let mut strings = Vec::new();
        while let Some(start) = rest.find('"') {
            let (bytes, after) = read_quoted(&rest[start..])?;
            strings.push(bytes);
            rest = after;
        }
        Ok(strings)
    }

    pub(crate) fn int<T: FromStr>(&mut self) -> Result<T, Problem> {
        let digits = self.raw();
        digits.parse().map_err(|_| format!("{} is out of range here", excerpt(digits, 30)).into())
    }

    /// An `{int}` within limits.
    pub(crate) fn int_in(&mut self, range: std::ops::RangeInclusive<usize>) -> Result<usize, Problem> {
        let number = self.int().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("the number must be from {} to {}", range.start(), range.end()).into())
    }

    /// An `{int}` that is a time of up to ten minutes.
    pub(crate) fn milliseconds(&mut self) -> Result<Duration, Problem> {
        Ok(Duration::from_millis(self.int_in(1..=600_000)? as u64))
    }

    /// The table under the step, which has at least one row.
    pub(crate) fn table(&mut self) -> Result<&'a [Row], Problem> {
        self.took_table = true;
        if self.step.table.is_empty() { Err("this step needs a table under it".into()) } else { Ok(&self.step.table) }
    }

    /// The text block under the step.
    pub(crate) fn docstring(&mut self) -> Result<&'a str, Problem> {
        self.took_docstring = true;
        self.step.docstring.as_deref().ok_or_else(|| "this step needs a text block under it".into())
    }

    /// A table of names and values: the line, the name, and the value as written.
    pub(crate) fn pairs(&mut self) -> Result<Vec<(usize, &'a str, &'a str)>, Problem> {
        let mut pairs: Vec<(usize, &str, &str)> = Vec::new();
        for row in self.table()? {
            let [name, value] = row.cells.as_slice() else {
                return Err(Problem::at(row.line, "this table has two columns: a name and a value"));
            };
            if pairs.iter().any(|(_, earlier, _)| earlier == name) {
                return Err(Problem::at(row.line, format!("\"{}\" is given twice", excerpt(name, 40))));
            }
            pairs.push((row.line, name, value));
        }
        Ok(pairs)
    }
}
