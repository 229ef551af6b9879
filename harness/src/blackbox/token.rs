//! The token by which an event is found again, whatever format the program gives it.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use memchr::memmem;

const START: &str = "sinkev";
const SCENARIO_LETTERS: usize = 4;
const DIGITS: usize = 8;
pub(super) const WIDTH: usize = START.len() + SCENARIO_LETTERS + DIGITS;
const SHORTEST_ENCODED: usize = WIDTH * 4 / 3;
/// Celery puts Base64 inside JSON. A second level allows for a queue that wraps that again.
const MAX_BASE64_DEPTH: usize = 2;

/// The tokens of one scenario. Their random letters keep out what a program has saved from an earlier one.
#[derive(Clone)]
pub(crate) struct Tokens {
    prefix: String,
    finder: memmem::Finder<'static>,
}

impl Tokens {
    pub(crate) fn new() -> Self {
        Self::with_prefix(START.chars().chain((0..SCENARIO_LETTERS).map(|_| fastrand::lowercase())).collect())
    }

    fn with_prefix(prefix: String) -> Self {
        Self { finder: memmem::Finder::new(&prefix).into_owned(), prefix }
    }

    pub(crate) fn of(&self, event: usize) -> String {
        format!("{}{event:0DIGITS$}", self.prefix)
    }

    /// The events whose tokens a text holds as they are, in order.
    fn plain<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        self.finder.find_iter(text).filter_map(|start| {
            let digits = text.get(start + self.prefix.len()..start + WIDTH)?;
            str::from_utf8(digits).ok().filter(|_| digits[0].is_ascii_digit())?.parse().ok()
        })
    }

    /// The events that some values hold, plainly or in Base64.
    pub(crate) fn find(&self, values: &[impl AsRef<[u8]>]) -> Vec<usize> {
        let mut found = Vec::new();
        for value in values {
            visit(value.as_ref(), MAX_BASE64_DEPTH, &mut |text| found.extend(self.plain(text)));
        }
        found
    }
}

/// Whether the start of any token is plain in a value.
pub(super) fn may_start_in(value: &[u8]) -> bool {
    memmem::find(value, START.as_bytes()).is_some()
}

/// Whether a value could hold a token in a form that cannot be seen through: it is binary, or Base64 of something else.
pub(super) fn may_be_hidden_in(value: &[u8]) -> bool {
    if value.len() < WIDTH {
        return false;
    }
    let has_controls = value.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    if has_controls || str::from_utf8(value).is_err() {
        return true;
    }
    let text = unwrapped(value);
    let mut long_runs = text.split(is_not_base64).filter(|run| run.len() >= SHORTEST_ENCODED);
    long_runs.any(|run| run.iter().any(u8::is_ascii_uppercase) && run.iter().any(u8::is_ascii_lowercase))
}

fn is_not_base64(byte: &u8) -> bool {
    !matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'+' | b'/')
}

/// Calls `look` on the text, and on each part of it that is Base64, once that is decoded.
fn visit(text: &[u8], depth: usize, look: &mut dyn FnMut(&[u8])) {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    const BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
    if text.len() < WIDTH {
        return;
    }
    look(text);
    if depth == 0 || text.len() < SHORTEST_ENCODED {
        return;
    }
    for run in unwrapped(text).split(is_not_base64) {
        // The Base64 may follow other letters with nothing between, as it follows its length in MessagePack.
        for part in (0..4).filter_map(|skip| run.get(skip..)).filter(|part| part.len() >= SHORTEST_ENCODED) {
            let whole = &part[..part.len() - usize::from(part.len() % 4 == 1)];
            visit(&BASE64.decode(whole).unwrap_or_default(), depth - 1, look);
        }
    }
}

/// Base64 in its standard alphabet, without line breaks and without the escapes of a JSON string around it.
fn unwrapped(text: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::with_capacity(text.len()), text);
    loop {
        let (byte, length) = match rest {
            [] => return out,
            [b'\\', b'n' | b'r', ..] => (None, 2),
            [b'\\', b'u', b'0', b'0', b'2', b'b' | b'B', ..] => (Some(b'+'), 6),
            [b'\\' | b'\r' | b'\n', ..] => (None, 1),
            [b'-', ..] => (Some(b'+'), 1),
            [b'_', ..] => (Some(b'/'), 1),
            [other, ..] => (Some(*other), 1),
        };
        out.extend(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
    use rstest::rstest;

    use super::*;

    #[rstest]
    fn a_token_is_found_through_base64_at_any_offset(#[values("", "?", "??", "???>>>")] before: &str) {
        let tokens = Tokens::new();
        let text = format!("{before}{}???", tokens.of(7));
        let standard = STANDARD.encode(&text);
        let wrappings = [
            format!("s:18:\"{text}\";"),
            format!("{{\"body\":\"{}\"}}", standard.replace('/', "\\/")),
            format!("x{}", URL_SAFE_NO_PAD.encode(&text)),
            format!("{}\\n{}", &standard[..12], &standard[12..]),
            STANDARD.encode(format!("[\"{standard}\"]")),
        ];
        for wrapped in wrappings {
            assert_eq!(tokens.find(&[&wrapped]), [7], "{wrapped}");
        }
    }

    #[test]
    fn a_plain_token_does_not_hide_encoded_ones() {
        let tokens = Tokens::new();
        let batch = STANDARD.encode(format!("{} {}", tokens.of(1), tokens.of(2)));
        assert_eq!(tokens.find(&[format!(r#"{{"id":"{}","batch":"{batch}"}}"#, tokens.of(1))]), [1, 1, 2]);
    }

    #[rstest]
    #[case(b"\x1f\x8b\x08 and some more bytes", true)]
    #[case(br#"{"data":"eJwrzszLTi0rLE8tMgABEyMAQe0Fxw=="}"#, true)]
    #[case(br#"{"heartbeat":"0b9c6a52-3f0e-4c55-9d55-0e6f4f4c1a77"}"#, false)]
    #[case(b"\x00\x01", false)]
    fn only_encoded_values_can_hide_a_token(#[case] value: &[u8], #[case] can_hide: bool) {
        assert_eq!(may_be_hidden_in(value), can_hide);
    }

    #[test]
    fn a_cut_token_and_one_of_another_scenario_are_not_found() {
        let tokens = Tokens::with_prefix("sinkevaaaa".into());
        let others = Tokens::with_prefix("sinkevbbbb".into());
        assert!(tokens.find(&[format!("{} and more", &tokens.of(12)[..WIDTH - 1]), others.of(1)]).is_empty());
    }
}
