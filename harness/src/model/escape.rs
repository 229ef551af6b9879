//! Making users' text and bytes safe to print: in a terminal, on a golden page, or in a shell command.

use std::borrow::Cow;

pub(crate) use super::printable::{is_unprintable, printable, quote};
use super::redact::Secrets;

/// The bytes unchanged if that is unambiguous. They are quoted if they are empty, padded or unprintable, or start like
/// a quoted string, a placeholder or a code fence.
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

/// Like [`show`], but also quotes bytes that contain a space.
pub(crate) fn show_word(bytes: impl AsRef<[u8]>) -> String {
    if bytes.as_ref().contains(&b' ') { quote(bytes) } else { show(bytes) }
}

/// At most `limit` characters of a text, safe to print.
///
/// A text that is too long loses its passwords first. A part of a password could not be found afterwards.
pub(crate) fn excerpt(text: &str, limit: usize) -> String {
    excerpt_with(Secrets::of_this_process(), text, limit)
}

fn excerpt_with(secrets: &Secrets, text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return printable(text).into_owned();
    }
    let text = secrets.redact(text);
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}... ({} bytes)", printable(&text[..cut]), text.len()),
        None => printable(&text).into_owned(),
    }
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

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// Shortens the text at every length, and redacts the result as printing does.
    fn assert_no_excerpt_shows_a_z(secrets: &Secrets, text: &str) {
        for limit in 0..=text.len() {
            let short = excerpt_with(secrets, text, limit);
            assert!(!secrets.redact(&short).contains('z'), "{limit}: {short}");
        }
    }

    #[rstest]
    fn no_part_of_a_password_of_an_argument_is_left(
        #[values("redis://app:*@h", "--to=redis://*@h", ":*@h", "app:*@h:6379", "redis://h?password=*")] form: &str,
        #[values("12 zq", "zq@zq zq", "zq\"zq'\n/zq", &"zq".repeat(60))] password: &str,
    ) {
        let argument = form.replace('*', password);
        let secrets = Secrets::in_arguments(std::slice::from_ref(&argument));
        assert!(secrets.redact(&excerpt_with(&secrets, &argument, 80)).contains("PASSWORD"));
        assert_no_excerpt_shows_a_z(&secrets, &argument);
        assert_no_excerpt_shows_a_z(&secrets, &quote(&argument));
    }

    #[test]
    fn no_part_of_a_password_before_its_equals_sign_is_left() {
        let name = format!("app:{}", "zq".repeat(30));
        let secrets = Secrets::in_arguments(&[format!("{name}=zq@localhost")]);
        assert_no_excerpt_shows_a_z(&secrets, &name);
    }

    #[rstest]
    #[case("it opened redis://zq@host, and failed")]
    #[case("it opened redis://app:zq zq@host, and failed")]
    #[case("it has PASSWORD=zqzq, and failed")]
    fn no_part_of_a_password_in_any_text_is_left(#[case] text: &str) {
        assert_no_excerpt_shows_a_z(&Secrets::default(), text);
    }

    #[test]
    fn no_part_of_a_generated_password_is_left() {
        let text = format!("AUTH {} failed", crate::model::redact::new_password());
        assert_eq!(excerpt(&text, 15), "AUTH PASSWORD f... (20 bytes)");
    }
}
