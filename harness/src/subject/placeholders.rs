//! The placeholders of a driver's command, a profile and its files.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use strsim::damerau_levenshtein;

/// Those that every run has.
pub(super) const NAMES: [&str; 10] =
    ["url", "host", "port", "db", "password", "work", "profile", "input", "input_port", "token"];
/// Those that only some topologies have, or only TLS.
pub(super) const OPTIONAL_NAMES: [&str; 3] = ["nodes", "service", "ca"];
/// The URL that a worker posts its events to. For any other program it is no placeholder.
pub(super) const HANDLER: &str = "handler";

/// A word in braces. As `${x}`, `%{x}`, `#{x}` or `{{x}}` it belongs to a shell or a configuration language, and the
/// group does not match.
static BRACES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)[$%#]\{[\w-]+\}|\{\{[\w-]+\}\}|\{([\w-]{1,20})\}").expect("a valid pattern"));

/// Each word in braces, with its offset.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = (usize, &str)> {
    let words = BRACES.captures_iter(text).filter_map(|found| found.get(1));
    words.filter_map(|word| Some((word.start(), str::from_utf8(word.as_bytes()).ok()?)))
}

/// Whether the text has `{handler}`, and not as a script's own variable.
pub(super) fn has_handler(text: &[u8]) -> bool {
    words(text).any(|(_, word)| word == HANDLER) && !is_variable(text, HANDLER)
}

fn is_known(word: &str) -> bool {
    NAMES.contains(&word) || OPTIONAL_NAMES.contains(&word)
}

/// The offset and the message of the first word that was probably meant to be one of `names`.
///
/// A file or a script has braces of its own, which may come close by chance, as `{lost}` does to `{host}`. So a word
/// does not count if the text has a variable of that name. And if the program is already told what the placeholder
/// would tell it, only swapped or missing letters count. `is_used` says which placeholders are spelt correctly somewhere.
pub(super) fn misspelling(text: &[u8], names: &[&str], is_used: impl Fn(&str) -> bool) -> Option<(usize, String)> {
    let is_told = |name: &str| match name {
        "url" | "nodes" => is_used("url") || is_used("port") || is_used("nodes"),
        "host" | "port" if is_used("nodes") => true,
        "host" | "port" | "db" | "password" => is_used("url") || is_used(name),
        _ => is_used(name),
    };
    let mut seen = HashSet::new();
    words(text).filter(|(_, word)| !is_known(word) && !names.contains(word) && seen.insert(*word)).find_map(
        |(at, word)| {
            let lower = word.to_lowercase();
            let name = names.iter().copied().min_by_key(|name| damerau_levenshtein(&lower, name))?;
            let is_near = damerau_levenshtein(&lower, name) <= 1 + name.len() / 8
                && (name.len() > 2 || sorted(&lower) == sorted(name));
            let is_slip = word.len() < name.len() || sorted(word) == sorted(name);
            let is_whole_text = text.len() == word.len() + 2;
            (is_near && (is_slip || is_whole_text || !is_told(name)) && !is_variable(text, word))
                .then(|| (at, format!("unknown placeholder {{{word}}}; the nearest is {{{name}}}")))
        },
    )
}

fn sorted(word: &str) -> Vec<u8> {
    let mut letters = word.as_bytes().to_vec();
    letters.sort_unstable();
    letters
}

/// Whether the text has the word outside braces too. The name of a setting, as in `Port {Port}`, does not count.
pub(super) fn is_variable(text: &[u8], word: &str) -> bool {
    let word = regex::escape(word);
    let uses = Regex::new(&format!(r"(?-u)(?:\b{word}\W{{0,20}})?\{{{word}\}}|\b({word})\b")).expect("a valid pattern");
    uses.captures_iter(text).any(|found| found.get(1).is_some())
}

/// The text with these values in place of their names. All other braces stay, and a value is never read again.
pub(crate) fn fill(text: &[u8], values: &[(impl AsRef<str>, String)]) -> Vec<u8> {
    let replace = |found: &Captures<'_>| {
        let value =
            found.get(1).and_then(|word| values.iter().find(|(name, _)| name.as_ref().as_bytes() == word.as_bytes()));
        value.map_or(&found[0], |(_, value)| value.as_bytes()).to_vec()
    };
    BRACES.replace_all(text, replace).into_owned()
}

pub(crate) fn fill_text(text: &str, values: &[(impl AsRef<str>, String)]) -> String {
    String::from_utf8_lossy(&fill(text.as_bytes(), values)).into_owned()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("{prot}", "port", Some("port"))]
    #[case("{URL}", "url", Some("url"))]
    #[case("{posrt}", "port", Some("port"))]
    #[case("port = {prt}", "port", Some("port"))]
    #[case("auth {pasword}", "url", Some("password"))]
    #[case("listen :{input-port}", "url", Some("input_port"))]
    #[case("Port   {Port}", "host", Some("port"))]
    #[case(r#"uri = "{uri}""#, "work", Some("url"))]
    #[case("server {hosr}", "port", Some("host"))]
    #[case("print(f'{lost} of {cost}, {id} {uri}')", "url", None)]
    #[case("for word in words: print(f'word {word}')", "url", None)]
    #[case("${HOST} ${prot} %{hots} #{prot} {{prot}} {hostname} {} {\"port\":1}", "work", None)]
    fn a_near_miss_is_a_misspelling_unless_it_is_the_texts_own(
        #[case] text: &str,
        #[case] used: &str,
        #[case] nearest: Option<&str>,
    ) {
        let found = misspelling(text.as_bytes(), &NAMES, |name| name == used).map(|(_, cause)| cause);
        let found = found.as_ref().and_then(|cause| cause.rsplit('{').next()?.strip_suffix('}'));
        assert_eq!(found, nearest);
    }

    #[test]
    fn only_placeholders_are_filled_and_only_once() {
        let values = [("port", "1".into()), ("work", "/$0 {port}".into())];
        let own = "${port} %{port} #{port} {{port}} { port } {other}";
        assert_eq!(fill_text(own, &values), own);
        assert_eq!(fill_text(r#"{"a":{"b":{port}}} {work}"#, &values), r#"{"a":{"b":1}} /$0 {port}"#);
    }
}
