//! An error of `serde_json` as a byte offset and a cause that says how to correct the text.

/// Why a text is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}, at byte {}", at + 1)]
pub struct SyntaxError {
    /// The byte offset. It equals the text's length if the text ended too soon.
    pub at: usize,
    /// What is wrong there.
    pub cause: &'static str,
}

const UNCLOSED_STRING: &str = "the string is not closed";
const CONTROL_CHARACTER: &str = "a control character in a string must be escaped";
const BAD_ESCAPE: &str = "this is not an escape; a backslash is written \\\\";
const TRUNCATED: &str = "the text ends too soon";
const NO_DIGIT: &str = "expected a digit";
const NO_NAME: &str = "expected a name in double quotes";
const NO_VALUE: &str = "expected a value";
const TRAILING_COMMA: &str = "trailing comma";

/// How each message of `serde_json` starts, and our words for it. Its errors have no public kind.
const CAUSES: [(&str, &str); 11] = [
    ("lone leading surrogate", SyntaxError::HALF_A_PAIR),
    ("unexpected end of hex escape", SyntaxError::HALF_A_PAIR),
    ("invalid unicode code point", SyntaxError::HALF_A_PAIR),
    ("expected `:`", "expected a colon"),
    ("expected `,` or `]`", "expected a comma or ]"),
    ("expected `,` or `}`", "expected a comma or }"),
    ("key must be a string", NO_NAME),
    ("invalid escape", BAD_ESCAPE),
    ("invalid number", NO_DIGIT),
    ("control character", CONTROL_CHARACTER),
    ("trailing comma", TRAILING_COMMA),
];

impl SyntaxError {
    /// The cause for a text with more levels than its reader allows.
    pub const TOO_DEEP: &str = "the value nests too deep";
    pub(super) const HALF_A_PAIR: &str = "the string holds half a surrogate pair";

    /// `error` comes from a parser that started at the offset `start` of `text`.
    #[cold]
    pub(super) fn new(error: &serde_json::Error, text: &str, start: usize) -> Self {
        if error.is_eof() {
            return Self { at: text.len(), cause: TRUNCATED };
        }
        let message = error.to_string();
        let cause = CAUSES.iter().find(|(theirs, _)| message.starts_with(theirs)).map_or(NO_VALUE, |(_, ours)| ours);
        let lines = text[start..].split_inclusive('\n').take(error.line().saturating_sub(1));
        let end = text.len().min(start + lines.map(str::len).sum::<usize>() + error.column());
        let mut error = Self::in_token(text.as_bytes(), end, cause);
        while !text.is_char_boundary(error.at) {
            error.at -= 1;
        }
        error
    }

    /// `serde_json` gives the `end` of what it has read. The mistake is most often the last of those bytes.
    fn in_token(text: &[u8], end: usize, cause: &'static str) -> Self {
        let (read, unread) = text.split_at(end);
        let last = end.saturating_sub(1);
        match cause {
            CONTROL_CHARACTER => {
                let at = if read.last().is_some_and(|byte| *byte < b' ') { last } else { end };
                let ends_line = matches!(text.get(at), Some(b'\n' | b'\r'));
                Self { at, cause: if ends_line { UNCLOSED_STRING } else { cause } }
            }
            BAD_ESCAPE => Self { at: memchr::memrchr(b'\\', &read[..last]).unwrap_or(last), cause },
            TRAILING_COMMA => Self { at: last, cause: if read.ends_with(b"}") { NO_NAME } else { NO_VALUE } },
            NO_DIGIT => match read {
                [.., b'-', b'0', b'0'..=b'9'] => Self::leading_zero(end - 3),
                [.., b'0', b'0'..=b'9'] => Self::leading_zero(end - 2),
                [.., b'-' | b'+' | b'.' | b'e' | b'E'] if unread.is_empty() => Self { at: end, cause: TRUNCATED },
                _ => Self { at: last, cause },
            },
            // A word such as `nil` is noticed only at its first letter that `null` does not have.
            NO_VALUE => {
                let letters = read[..last].iter().rev().take_while(|byte| byte.is_ascii_lowercase()).count();
                Self { at: last - letters, cause }
            }
            _ => Self { at: last, cause },
        }
    }

    fn leading_zero(at: usize) -> Self {
        Self { at, cause: "a number has no leading zero; put it in quotes to keep one" }
    }
}
