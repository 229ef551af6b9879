//! The notation in which scenarios write a reply, and in which a server's reply is shown.

use std::ops::RangeInclusive;

use redis::Value;

use crate::model::escape::{excerpt, printable, quote};
use crate::model::unescape::read_quoted;

const MAX_DEPTH: usize = 32;
/// How many items of a list a failure shows.
const SHOWN_ITEMS: usize = 200;

#[derive(Debug)]
pub(crate) enum Pattern {
    Anything,
    Nil,
    Integer(RangeInclusive<i64>),
    Text(Vec<u8>),
    List { items: Vec<Pattern>, open_ended: bool },
    Record(Vec<(Vec<u8>, Pattern)>),
}

impl Pattern {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut parser = PatternParser(text);
        let pattern = parser.pattern(0)?;
        match parser.0.trim() {
            "" => Ok(pattern),
            rest => Err(format!("the reply has extra text after its end: {}", excerpt(rest, 40))),
        }
    }

    fn list<const N: usize>(items: [Self; N]) -> Self {
        Self::List { items: items.into(), open_ended: false }
    }

    /// In RESP3 a record must be a map.
    pub(super) fn matches(&self, reply: &Value, resp3: bool) -> bool {
        match (self, reply) {
            (_, Value::ServerError(_)) => false,
            (Self::Anything, _) | (Self::Nil, Value::Nil) => true,
            (Self::Integer(range), Value::Int(number)) => range.contains(number),
            (Self::Text(text), _) => as_text(reply) == Some(text),
            (Self::List { items, open_ended }, Value::Array(replies)) => {
                (replies.len() == items.len() || (*open_ended && replies.len() > items.len()))
                    && items.iter().zip(replies).all(|(item, reply)| item.matches(reply, resp3))
            }
            (Self::Record(fields), _) if resp3 == matches!(reply, Value::Map(_)) => {
                reply.as_map_iter().is_some()
                    && fields
                        .iter()
                        .all(|(name, value)| field(reply, name).is_some_and(|own| value.matches(own, resp3)))
            }
            _ => false,
        }
    }
}

pub(super) fn as_text(reply: &Value) -> Option<&[u8]> {
    match reply {
        Value::BulkString(bytes) => Some(bytes),
        Value::SimpleString(text) | Value::VerbatimString { text, .. } => Some(text.as_bytes()),
        Value::Okay => Some(b"OK"),
        _ => None,
    }
}

fn field<'a>(record: &'a Value, name: &[u8]) -> Option<&'a Value> {
    record.as_map_iter()?.find(|(own, _)| as_text(own) == Some(name)).map(|(_, value)| value)
}

/// Holds the part of a pattern's text that is not parsed yet.
struct PatternParser<'a>(&'a str);

impl<'a> PatternParser<'a> {
    fn skip(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn quotation(&mut self) -> Result<Option<Vec<u8>>, String> {
        self.0 = self.0.trim_start();
        if !self.0.starts_with('"') {
            return Ok(None);
        }
        let (bytes, rest) = read_quoted(self.0)?;
        self.0 = rest;
        Ok(Some(bytes))
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let (word, rest) = self.0.split_at(self.0.find(ends_a_word).unwrap_or(self.0.len()));
        match (word, rest) {
            ("", "") => Err("the reply ends too soon; is a bracket left open?".into()),
            ("", _) => Err(format!("a value is missing before {}", excerpt(rest, 40))),
            _ => {
                self.0 = rest;
                Ok(word)
            }
        }
    }

    fn pattern(&mut self, depth: usize) -> Result<Pattern, String> {
        if depth > MAX_DEPTH {
            Err(format!("a reply may have at most {MAX_DEPTH} levels of brackets"))
        } else if self.skip("[") {
            self.list(depth)
        } else if self.skip("{") {
            self.record(depth)
        } else {
            self.quotation()?.map_or_else(|| scalar(self.word()?), |bytes| Ok(Pattern::Text(bytes)))
        }
    }

    fn list(&mut self, depth: usize) -> Result<Pattern, String> {
        let mut items = Vec::new();
        loop {
            let open_ended = self.skip("...");
            if self.skip("]") {
                return Ok(Pattern::List { items, open_ended });
            } else if open_ended {
                return Err("... must be the last item of its list".into());
            }
            items.push(self.pattern(depth + 1)?);
            self.skip(",");
        }
    }

    fn record(&mut self, depth: usize) -> Result<Pattern, String> {
        let mut fields = Vec::new();
        while !self.skip("}") {
            let name = self.quotation()?.map_or_else(|| self.word().map(Vec::from), Ok)?;
            if !self.skip(":") {
                return Err(format!("a colon is missing after the name {}", quote(name)));
            }
            fields.push((name, self.pattern(depth + 1)?));
            self.skip(",");
        }
        Ok(Pattern::Record(fields))
    }
}

fn ends_a_word(character: char) -> bool {
    character.is_whitespace() || "[]{}:,\"".contains(character)
}

fn scalar(word: &str) -> Result<Pattern, String> {
    let number = |text: &str| text.parse::<i64>().ok();
    let text = |text: &str| Pattern::Text(text.into());
    Ok(if word == "_" {
        Pattern::Anything
    } else if word == "nil" {
        Pattern::Nil
    } else if let Some(name) = word.strip_prefix('#') {
        let id = full_id(name)
            .ok_or_else(|| format!("{} does not name an entry; write one like #3 or #3-1", excerpt(word, 40)))?;
        Pattern::list([text(&id), Pattern::list([text("n"), text(name)])])
    } else if let Some(number) = number(word) {
        Pattern::Integer(number..=number)
    } else if let Some((from, to)) = word.split_once("..") {
        let ends = number(from).zip(if to.is_empty() { Some(i64::MAX) } else { number(to) });
        let (from, to) =
            ends.ok_or_else(|| format!("{} is not a range; write one like 5..9 or 5..", excerpt(word, 40)))?;
        if from > to {
            return Err(format!("{word} matches nothing: a range starts with its lower end"));
        }
        Pattern::Integer(from..=to)
    } else {
        text(word)
    })
}

/// The time and the sequence.
pub(super) fn parse_id(id: &str) -> Option<(u64, u64)> {
    let (time, sequence) = id.split_once('-')?;
    time.parse().ok().zip(sequence.parse().ok())
}

/// `3-0` for `3`.
pub(super) fn full_id(name: &str) -> Option<String> {
    Some(if name.contains('-') { name.to_owned() } else { format!("{name}-0") }).filter(|id| parse_id(id).is_some())
}

/// A reply as a scenario would write it. For a record, only the fields that `expected` names are shown.
pub(super) fn show(reply: &Value, expected: &Pattern) -> String {
    let joined = |mut items: Vec<String>, separator| {
        if items.len() > SHOWN_ITEMS {
            items[SHOWN_ITEMS] = format!("(and {} more)", items.len() - SHOWN_ITEMS);
            items.truncate(SHOWN_ITEMS + 1);
        }
        items.join(separator)
    };
    match (reply, expected) {
        (_, Pattern::Record(fields)) if fields.iter().any(|(name, _)| field(reply, name).is_some()) => {
            let own = fields
                .iter()
                .filter_map(|(name, value)| Some(format!("{}: {}", show_text(name), show(field(reply, name)?, value))));
            format!("{{{}}}", joined(own.collect(), ", "))
        }
        (Value::Nil, _) => "nil".into(),
        (Value::Int(number), _) => number.to_string(),
        (Value::ServerError(error), _) => {
            format!("(error) {}", excerpt(&format!("{} {}", error.code(), error.details().unwrap_or_default()), 300))
        }
        (Value::Array(items), _) => entry_name(items).unwrap_or_else(|| {
            let patterns = if let Pattern::List { items, .. } = expected { &items[..] } else { &[] };
            let shown =
                items.iter().enumerate().map(|(at, item)| show(item, patterns.get(at).unwrap_or(&Pattern::Anything)));
            format!("[{}]", joined(shown.collect(), " "))
        }),
        (Value::Map(pairs), _) => {
            let any = &Pattern::Anything;
            let shown = pairs.iter().map(|(name, value)| format!("{}: {}", show(name, any), show(value, any)));
            format!("{{{}}}", joined(shown.collect(), ", "))
        }
        _ => as_text(reply).map_or_else(|| printable(&format!("{reply:?}")).into_owned(), show_text),
    }
}

fn show_text(bytes: &[u8]) -> String {
    let quoted = quote(bytes);
    let inner = &quoted[1..quoted.len() - 1];
    let stands_alone = !inner.is_empty() && !inner.contains(ends_a_word) && !inner.contains('\\');
    if stands_alone && matches!(scalar(inner), Ok(Pattern::Text(_))) { inner.to_owned() } else { quoted }
}

/// `#3`, if this is that entry.
fn entry_name(items: &[Value]) -> Option<String> {
    let [id, Value::Array(fields)] = items else { return None };
    let [field, name] = fields.as_slice() else { return None };
    let name = str::from_utf8(as_text(name)?).ok()?;
    (as_text(field)? == b"n" && as_text(id)? == full_id(name)?.as_bytes()).then(|| format!("#{name}"))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const ENTRY: &str = "*2 $3 3-0 *2 $1 n $1 3";

    fn reply(resp: &str) -> Value {
        redis::parse_redis_value(format!("{resp} ").replace(' ', "\r\n").as_bytes()).unwrap()
    }

    #[rstest]
    #[case("3", ":3", "$1 3")]
    #[case("\"3\"", "$1 3", ":3")]
    #[case("2..4", ":4", ":5")]
    #[case("2..", ":9", ":1")]
    #[case("nil", "*-1", "*0")]
    #[case("_", "$-1", "-ERR")]
    #[case("OK", "+OK", "+QUEUED")]
    #[case("[1]", "*1 :1", "*2 :1 :2")]
    #[case("[1 2 ...]", "*3 :1 :2 :3", "*1 :1")]
    #[case("#3", ENTRY, "*2 $3 3-0 *2 $1 n $1 4")]
    #[case("{b: 2}", "*4 +a :1 +b :2", "*4 +a :2 +b :1")]
    #[case("{b: nil}", "*2 +b $-1", "*2 +a $-1")]
    #[case("{b: 2}", "*2 +b :2", "%1 +b :2")]
    fn a_pattern_matches_only_the_right_reply(#[case] pattern: &str, #[case] right: &str, #[case] wrong: &str) {
        let pattern = Pattern::parse(pattern).unwrap();
        assert!(pattern.matches(&reply(right), false) && !pattern.matches(&reply(wrong), false));
    }

    #[test]
    fn in_resp3_a_record_is_a_map() {
        let pattern = Pattern::parse("{b: 2}").unwrap();
        assert!(pattern.matches(&reply("%1 +b :2"), true) && !pattern.matches(&reply("*2 +b :2"), true));
    }

    #[test]
    fn a_reply_is_shown_as_it_would_be_written() {
        let reply = reply(&format!("*6 {ENTRY} $1 7 :7 $3 nil $0  $1 \x1b"));
        let shown = show(&reply, &Pattern::Anything);
        assert!(shown.starts_with(r#"[#3 "7" 7 "nil" "" "\"#), "{shown}");
        assert!(Pattern::parse(&shown).unwrap().matches(&reply, false));
    }

    #[rstest]
    #[case("[1", "ends too soon")]
    #[case("1]", "extra text after its end")]
    #[case("[... 1]", "must be the last")]
    #[case("{a 1}", "colon is missing")]
    #[case("[}", "value is missing")]
    #[case("#x", "does not name an entry")]
    #[case("1..x", "not a range")]
    #[case(&"[".repeat(100_000), "at most 32 levels")]
    fn a_malformed_pattern_is_explained(#[case] pattern: &str, #[case] cause: &str) {
        let message = Pattern::parse(pattern).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
