//! Showing and reading users' text: quoting, escapes and suggestions.

use std::borrow::Cow;
use std::fmt::Write;

/// Whether a character would be invisible, or would steer a terminal. Spelt out, because golden files depend on it and
/// the standard library's answer moves with Unicode.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(character, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{ffff}' | '\u{e0000}'..)
}

fn push_escaped(out: &mut String, character: char) {
    match character {
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ if is_unprintable(character) => out.extend(character.escape_unicode()),
        _ => out.push(character),
    }
}

/// One line that is safe to print.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut out = String::new();
    text.chars().for_each(|character| push_escaped(&mut out, character));
    out.into()
}

/// Any bytes in double quotes, losslessly.
pub(crate) fn quote(bytes: impl AsRef<[u8]>) -> String {
    let mut out = String::from('"');
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            out.extend(matches!(character, '"' | '\\').then_some('\\'));
            push_escaped(&mut out, character);
        }
        for byte in chunk.invalid() {
            let _ = write!(out, "\\x{byte:02x}");
        }
    }
    out + "\""
}

/// Bytes as they are when that is unambiguous, else quoted: what is empty, padded, unprintable, or starts like a
/// quotation, a placeholder or a code fence.
pub(crate) fn show(bytes: impl AsRef<[u8]>) -> String {
    match str::from_utf8(bytes.as_ref()) {
        Ok(text)
            if !text.is_empty()
                && !text.starts_with([' ', '"', '<', '`'])
                && !text.ends_with(' ')
                && !text.contains(is_unprintable) =>
        {
            text.to_owned()
        }
        _ => quote(bytes),
    }
}

/// Like [`show`], for bytes that stand among other words.
pub(crate) fn show_word(bytes: impl AsRef<[u8]>) -> String {
    if bytes.as_ref().contains(&b' ') { quote(bytes) } else { show(bytes) }
}

/// Reads the quotation that starts `text`, and returns what follows it. The escapes are JSON's, `\u{...}` and `\xNN`.
pub(crate) fn read_quoted(text: &str) -> Result<(Vec<u8>, &str), String> {
    let mut rest = text.strip_prefix('"').ok_or_else(|| format!("expected a quotation at {}", excerpt(text, 40)))?;
    let mut bytes = Vec::new();
    loop {
        let at = rest.find(['"', '\\']).ok_or_else(|| format!("{} lacks its closing quote", excerpt(text, 40)))?;
        bytes.extend(&rest.as_bytes()[..at]);
        if rest[at..].starts_with('"') {
            return Ok((bytes, &rest[at + 1..]));
        }
        rest = read_escape(&rest[at + 1..], &mut bytes)
            .ok_or_else(|| format!("bad escape at {}; a backslash is written \\\\", excerpt(&rest[at..], 12)))?;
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

/// The inverse of [`show`]: a whole quotation, or bare text.
pub(crate) fn read_bytes(text: &str) -> Result<Vec<u8>, String> {
    if !text.starts_with('"') {
        return Ok(text.into());
    }
    match read_quoted(text)? {
        (bytes, "") => Ok(bytes),
        (_, rest) => Err(format!("unexpected {} after the closing quote", excerpt(rest, 40))),
    }
}

/// [`read_bytes`], for what must be text.
pub(crate) fn read_text(text: &str) -> Result<String, String> {
    into_text(read_bytes(text)?)
}

pub(crate) fn into_text(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|error| format!("{} is not UTF-8", excerpt(&quote(error.as_bytes()), 40)))
}

/// At most `limit` characters of a text, safe to print.
pub(crate) fn excerpt(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}... ({} bytes)", printable(&text[..cut]), text.len()),
        None => printable(text).into_owned(),
    }
}

/// The candidate that is closest to what was written.
pub(crate) fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written: String = written.chars().take(200).flat_map(char::to_lowercase).collect();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&written, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// `unknown setting "x"; the nearest is "y"`.
pub(crate) fn unknown<'a>(what: &str, written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let hint = nearest(written, known).map(|name| format!("; the nearest is \"{name}\"")).unwrap_or_default();
    format!("unknown {what} \"{}\"{hint}", excerpt(written, 80))
}

/// `1 entry`, `2 entries`.
pub(crate) fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// One argument for a POSIX shell.
pub(crate) fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |character: char| character.is_alphanumeric() || "-_./:=@+,".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// The text of a file that a person saved: UTF-8 or marked UTF-16, without its BOM and with `\n` line ends.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, (usize, &'static str)> {
    let utf16 = |units: &[u8], read: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = units.as_chunks().0.iter().copied().map(read).collect();
        String::from_utf16(&units).map_err(|_| (1, "the file is not valid UTF-16"))
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => match str::from_utf8(bytes) {
            Ok(text) => text.trim_start_matches('\u{feff}').to_owned(),
            Err(error) => {
                let line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count();
                return Err((line, "this line is not UTF-8; save the file as UTF-8"));
            }
        },
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rstest::rstest;

    use super::*;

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
