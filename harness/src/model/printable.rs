//! Escapes for the characters that cannot be printed as they are.

use std::borrow::Cow;
use std::fmt::Write;

/// Whether a character is invisible or controls a terminal. The list is written out because golden files depend on it,
/// and the standard library's list changes with each Unicode version.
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
