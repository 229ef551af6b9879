//! An error of `serde_json` as a byte offset and a cause that says how to correct the text.

use std::fmt;

/// Why a text is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}, at byte {}", at + 1)]
pub struct SyntaxError {
    /// The byte offset. It equals the text's length if the text ended too soon.
    pub at: usize,
    /// What is wrong there.
    pub cause: Cause,
}

/// What is wrong with a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`text` explains each")]
pub enum Cause {
    UnclosedString,
    ControlCharacter,
    BadEscape,
    HalfAPair,
    Truncated,
    NoDigit,
    NoName,
    NoValue,
    NoColon,
    OpenArray,
    OpenObject,
    TrailingComma,
    LeadingZero,
    OutOfRange,
    MoreText,
    NotUtf8,
    TooLong,
    TooDeep,
}

impl Cause {
    /// The message.
    pub fn text(self) -> &'static str {
        match self {
            Self::UnclosedString => "the string is not closed",
            Self::ControlCharacter => "a control character in a string must be escaped",
            Self::BadEscape => "this is not an escape; a backslash is written \\\\",
            Self::HalfAPair => "the string holds half a surrogate pair",
            Self::Truncated => "the text ends too soon",
            Self::NoDigit => "expected a digit",
            Self::NoName => "expected a name in double quotes",
            Self::NoValue => "expected a value",
            Self::NoColon => "expected a colon",
            Self::OpenArray => "expected a comma or ]",
            Self::OpenObject => "expected a comma or }",
            Self::TrailingComma => "trailing comma",
            Self::LeadingZero => "a number has no leading zero; put it in quotes to keep one",
            Self::OutOfRange => "the number is out of range",
            Self::MoreText => "more text follows the value",
            Self::NotUtf8 => "this is not UTF-8",
            Self::TooLong => "the text is longer than 4 GiB",
            Self::TooDeep => "the value nests too deep",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.text())
    }
}

/// How each message of `serde_json` starts, and its cause. Its errors have no public kind.
const CAUSES: [(&str, Cause); 11] = [
    ("lone leading surrogate", Cause::HalfAPair),
    ("unexpected end of hex escape", Cause::HalfAPair),
    ("invalid unicode code point", Cause::HalfAPair),
    ("expected `:`", Cause::NoColon),
    ("expected `,` or `]`", Cause::OpenArray),
    ("expected `,` or `}`", Cause::OpenObject),
    ("key must be a string", Cause::NoName),
    ("invalid escape", Cause::BadEscape),
    ("invalid number", Cause::NoDigit),
    ("control character", Cause::ControlCharacter),
    ("trailing comma", Cause::TrailingComma),
];

impl SyntaxError {
    /// `error` comes from a parser that started at the offset `start` of `text`.
    #[cold]
    pub(super) fn new(error: &serde_json::Error, text: &str, start: usize) -> Self {
        if error.is_eof() {
            return Self { at: text.len(), cause: Cause::Truncated };
        }
        let message = error.to_string();
        let cause =
            CAUSES.iter().find(|(theirs, _)| message.starts_with(theirs)).map_or(Cause::NoValue, |(_, ours)| *ours);
        let lines = text[start..].split_inclusive('\n').take(error.line().saturating_sub(1));
        let end = text.len().min(start + lines.map(str::len).sum::<usize>() + error.column());
        let mut error = Self::in_token(text.as_bytes(), end, cause);
        while !text.is_char_boundary(error.at) {
            error.at -= 1;
        }
        error
    }

    /// `serde_json` gives the `end` of what it has read. The mistake is most often the last of those bytes.
    fn in_token(text: &[u8], end: usize, cause: Cause) -> Self {
        let (read, unread) = text.split_at(end);
        let last = end.saturating_sub(1);
        match cause {
            Cause::ControlCharacter => {
                let at = if read.last().is_some_and(|byte| *byte < b' ') { last } else { end };
                let ends_line = matches!(text.get(at), Some(b'\n' | b'\r'));
                Self { at, cause: if ends_line { Cause::UnclosedString } else { cause } }
            }
            Cause::BadEscape => Self { at: memchr::memrchr(b'\\', &read[..last]).unwrap_or(last), cause },
            Cause::TrailingComma => {
                Self { at: last, cause: if read.ends_with(b"}") { Cause::NoName } else { Cause::NoValue } }
            }
            Cause::NoDigit => match read {
                [.., b'-', b'0', b'0'..=b'9'] => Self::leading_zero(end - 3),
                [.., b'0', b'0'..=b'9'] => Self::leading_zero(end - 2),
                [.., b'-' | b'+' | b'.' | b'e' | b'E'] if unread.is_empty() => {
                    Self { at: end, cause: Cause::Truncated }
                }
                _ => Self { at: last, cause },
            },
            // A word such as `nil` is noticed only at its first letter that `null` does not have.
            Cause::NoValue => {
                let letters = read[..last].iter().rev().take_while(|byte| byte.is_ascii_lowercase()).count();
                Self { at: last - letters, cause }
            }
            _ => Self { at: last, cause },
        }
    }

    fn leading_zero(at: usize) -> Self {
        Self { at, cause: Cause::LeadingZero }
    }
}
