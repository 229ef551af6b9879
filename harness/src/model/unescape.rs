//! Reading the quoted strings of feature files and golden pages. It is the inverse of `escape`.

use super::escape::{excerpt, quote};

/// Reads the quoted string that starts `text`, and returns what follows it. The escapes are JSON's, `\u{...}` and
/// `\xNN`. A count after it repeats it: `"ab"*3` is `ababab`.
pub(crate) fn read_quoted(text: &str) -> Result<(Vec<u8>, &str), String> {
    let mut rest =
        text.strip_prefix('"').ok_or_else(|| format!("expected a quoted string at {}", excerpt(text, 40)))?;
    let mut bytes = Vec::new();
    loop {
        let at = rest.find(['"', '\\']).ok_or_else(|| format!("{} lacks its closing quote", excerpt(text, 40)))?;
        bytes.extend(&rest.as_bytes()[..at]);
        if rest[at..].starts_with('"') {
            return repeat(bytes, &rest[at + 1..]);
        }
        rest = read_escape(&rest[at + 1..], &mut bytes)
            .ok_or_else(|| format!("bad escape at {}; a backslash is written \\\\", excerpt(&rest[at..], 12)))?;
    }
}

fn repeat(bytes: Vec<u8>, after: &str) -> Result<(Vec<u8>, &str), String> {
    const MAX_BYTES: usize = 1_000_000;
    let Some(count) = after.strip_prefix('*') else { return Ok((bytes, after)) };
    let rest = count.trim_start_matches(|sign: char| sign.is_ascii_digit());
    let times = count[..count.len() - rest.len()].parse::<usize>().ok();
    match times.filter(|times| bytes.len().saturating_mul(*times) <= MAX_BYTES) {
        Some(times) => Ok((bytes.repeat(times), rest)),
        None => Err(format!("a count follows the * of a repeated text, which may come to {MAX_BYTES} bytes")),
    }
}

fn read_escape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    let (kind, rest) = text.split_at_checked(1)?;
    let (code, rest) = match kind {
        "\"" | "\\" | "/" => (kind.as_bytes()[0].into(), rest),
        "n" => (0x0a, rest),
        "r" => (0x0d, rest),
        "t" => (0x09, rest),
        "b" => (0x08, rest),
        "f" => (0x0c, rest),
        "x" => {
            bytes.push(hex(rest.get(..2)?)? as u8);
            return Some(&rest[2..]);
        }
        "u" if rest.starts_with('{') => rest[1..].split_once('}').and_then(|(code, rest)| Some((hex(code)?, rest)))?,
        "u" => match hex(rest.get(..4)?)? {
            high @ 0xd800..0xdc00 => {
                let low = hex(rest[4..].strip_prefix("\\u")?.get(..4)?).filter(|low| (0xdc00..0xe000).contains(low))?;
                (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), &rest[10..])
            }
            code => (code, &rest[4..]),
        },
        _ => return None,
    };
    bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes());
    Some(rest)
}

/// The inverse of `show`: one quoted string, or unquoted text.
pub(crate) fn read_bytes(text: &str) -> Result<Vec<u8>, String> {
    if !text.starts_with('"') {
        return Ok(text.into());
    }
    match read_quoted(text)? {
        (bytes, "") => Ok(bytes),
        (_, rest) => Err(format!("unexpected {} after the closing quote", excerpt(rest, 40))),
    }
}

/// [`read_bytes`], for a value that must be UTF-8.
pub(crate) fn read_text(text: &str) -> Result<String, String> {
    into_text(read_bytes(text)?)
}

pub(crate) fn into_text(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|error| format!("{} is not UTF-8", excerpt(&quote(error.as_bytes()), 40)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rstest::rstest;

    use super::*;
    use crate::model::escape::{is_unprintable, show};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn shown_bytes_read_back(bytes in prop_oneof![any::<Vec<u8>>(), any::<String>().prop_map(Vec::from)]) {
            let shown = show(&bytes);
            prop_assert!(!shown.contains(is_unprintable) && shown.trim() == shown);
            prop_assert_eq!(read_bytes(&shown), Ok(bytes));
        }
    }

    #[rstest]
    #[case(r#""\ud83d\ude00 \u00e9 \u{1f600}""#, Ok("😀 é 😀"))]
    #[case(r#""\ud83d""#, Err("bad escape"))]
    #[case(r#""C:\dir""#, Err("bad escape"))]
    #[case(r#""a\n"*2"#, Ok("a\na\n"))]
    #[case(r#""a"*"#, Err("a count follows"))]
    #[case(r#""ab"*500001"#, Err("1000000 bytes"))]
    #[case(r#""open"#, Err("closing quote"))]
    #[case(r#""a" b"#, Err("after the closing quote"))]
    #[case(r#""\xff""#, Err("not UTF-8"))]
    fn quotations_are_read_or_refused(#[case] written: &str, #[case] expected: Result<&str, &str>) {
        match expected {
            Ok(text) => assert_eq!(read_text(written).unwrap(), text),
            Err(cause) => assert!(read_text(written).unwrap_err().contains(cause)),
        }
    }
}
