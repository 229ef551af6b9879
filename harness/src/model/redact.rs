//! Keeping passwords out of what is printed or written to a report.
//!
//! A password can hold any character, so its end cannot always be found inside a message. The end is clear in a
//! command-line argument. So the passwords in this process's arguments are replaced first, and then any other text that
//! looks like a password.
//!
//! Redact a text before you shorten it. `excerpt` does that by itself.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::printable::{printable, quote};

const MASK: &str = "PASSWORD";
/// The start of a URL, also with a colon or a slash missing.
const SCHEME: &str = r"(?:[[:word:]+.-]*://+|(?i:rediss?)(?::/|//))";

/// The first alternative that matches decides. Its group is the password, and one with no group means that there is
/// none.
static IN_URL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"(?x)
        (?:http|file)[[:word:]+.-]*://+ (?: (?:[^\s"/:@]*:)? ([^\s"/]*) @ )?  # an @ after a slash is part of the path
        | {SCHEME} (?:
            \[user:password@\]                                    # the syntax, as messages show it
            | (?:[^\s":@]*:)? ([^\s"]*) @                         # up to the last @ of the word
            | \[ | [^\s":]*: (?: (?:\d+|(?i:port))(?-u:\b) | [\{{\s"] | $ )  # only a host and a port
            | [^\s":]*: (.*?[^\x20\n]) @                          # a password with a space or a quote
            | [^\s":]*: ([^\s"]*[^\s"':,;])                       # no @: the shell may have split the URL
        )"#
    ))
});
/// A value of `password=`, or a password from [`new_password`].
static IN_PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i:password=)([^\s&"]*[^\s&"':,;\\])|(pw[0-9a-f]{16})"#));

/// A password for a program under test. Its form lets [`redact`] find it wherever the program prints it.
pub(crate) fn new_password() -> String {
    format!("pw{:016x}", fastrand::u64(..))
}

/// The text with `PASSWORD` in place of each password of a URL, and of each value of `password=`.
pub(crate) fn redact(text: &str) -> Cow<'_, str> {
    Secrets::of_this_process().redact(text)
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Replaces the first group of each match.
fn mask_matches(pattern: &Regex, text: &mut Cow<'_, str>) {
    let passwords = pattern.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next());
    let ranges: Vec<_> = passwords.filter(|found| !found.is_empty()).map(|found| found.range()).collect();
    for range in ranges.into_iter().rev() {
        text.to_mut().replace_range(range, MASK);
    }
}

/// The passwords in a program's arguments.
#[derive(Default)]
pub(super) struct Secrets(Vec<Secret>);

impl Secrets {
    pub(super) fn of_this_process() -> &'static Self {
        static SECRETS: LazyLock<Secrets> = LazyLock::new(|| {
            let arguments = std::env::args_os().chain(std::env::var_os("SINKCHECK_SERVER"));
            Secrets::in_arguments(&Vec::from_iter(arguments.map(|argument| argument.to_string_lossy().into_owned())))
        });
        &SECRETS
    }

    pub(super) fn in_arguments(arguments: &[String]) -> Self {
        let mut secrets = Self::default();
        // Most runs have no password, and need not compile the patterns.
        if !arguments.iter().any(|argument| argument.contains('@') || argument.to_lowercase().contains("password=")) {
            return secrets;
        }
        let url = pattern(&format!(r#"(?s)^(?:[[:word:]-]+=)*[\s'"]*({SCHEME})(.+)@"#));
        // With no scheme, the rest must look like a server: a file or a stream may have an @ in its name.
        let bare = pattern(
            r"(?s)^(?:--[[:word:]-]+=)?()(?:(:.+)@|(.+)@(?:localhost|[\d.]{7,}|[[:word:].-]+:\d{1,5})(?:/\d*)?$)",
        );
        let parameter = pattern(r"(?is)([?&,;]password=)(.+)");
        let mut is_in_password = false;
        for argument in arguments {
            if let Some(parts) = parameter.captures(argument) {
                secrets.add(&parts[1], &parts[2], "");
            }
            if let Some(parts) = url.captures(argument).or_else(|| bare.captures(argument)) {
                let credentials = parts.get(2).or(parts.get(3)).map_or("", |found| found.as_str());
                secrets.add_credentials(&parts[1], credentials);
            } else if is_in_password && let Some((end, _)) = argument.rsplit_once('@') {
                // The shell split a URL at a space in its password.
                secrets.add("", end, "@");
            }
            if argument.contains('@') {
                is_in_password = false;
            } else if Self::default().redact(argument) != *argument {
                is_in_password = true;
            }
        }
        secrets
    }

    /// `credentials` is what a URL has between its scheme and its last `@`.
    fn add_credentials(&mut self, scheme: &str, credentials: &str) {
        // In an HTTP or file URL, an @ after a slash is part of the path.
        if credentials.contains('/') && (scheme.starts_with("http") || scheme.starts_with("file")) {
            return;
        }
        match credentials.split_once(':') {
            Some((_, password)) => self.add(":", password, "@"),
            None => self.add(scheme, credentials, "@"),
        }
    }

    /// Adds a password in each form that a message may show.
    fn add(&mut self, before: &str, password: &str, after: &'static str) {
        if let Some((start, _)) = password.split_once('=') {
            // An option of the form `NAME=VALUE` splits a URL there, and its message quotes the name.
            self.add_spellings(before, start, End::OfName);
        }
        self.add_spellings(before, password, End::Before(after));
    }

    fn add_spellings(&mut self, before: &str, password: &str, end: End) {
        if password.is_empty() {
            return;
        }
        let quoted = quote(password);
        for spelling in [password, &printable(password), &quoted[1..quoted.len() - 1]] {
            self.0.push(Secret { written: format!("{before}{spelling}"), masked: format!("{before}{MASK}"), end });
        }
    }

    pub(super) fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for secret in &self.0 {
            secret.hide(&mut text);
        }
        // Most texts cannot match, and a pattern is slow to compile.
        if text.contains("//") || text.contains(":/") {
            mask_matches(&IN_URL, &mut text);
        }
        if text.contains('=') || text.contains("pw") {
            mask_matches(&IN_PARAMETER, &mut text);
        }
        text
    }
}

/// A password with the text around it, so that a password such as `redis` is not replaced where it is a plain word.
struct Secret {
    /// The password, after the text that comes before it.
    written: String,
    /// The same with [`MASK`] for the password.
    masked: String,
    end: End,
}

/// Where a password ends.
#[derive(Clone, Copy)]
enum End {
    Before(&'static str),
    /// At a closing quote, or with the text.
    OfName,
}

impl Secret {
    fn hide(&self, text: &mut Cow<'_, str>) {
        let Self { written, masked, end } = self;
        if !text.contains(written) {
            return;
        }
        let after = match end {
            End::Before(after) => after,
            End::OfName => "\"",
        };
        let mut hidden = text.replace(&format!("{written}{after}"), &format!("{masked}{after}"));
        if matches!(end, End::OfName)
            && let Some(start) = hidden.strip_suffix(written)
        {
            hidden = format!("{start}{masked}");
        }
        *text = hidden.into();
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("at redis://app:a@b/c#d:e@host:1/2: gone", "at redis://app:PASSWORD@host:1/2: gone")]
    #[case("redis://secret@host rediss://:two words@host", "redis://PASSWORD@host rediss://:PASSWORD@host")]
    #[case(r#"{"a":"redis://:x@h","b":"me@h"}"#, r#"{"a":"redis://:PASSWORD@h","b":"me@h"}"#)]
    #[case("'redis:/:secret' is cut", "'redis:/:PASSWORD' is cut")]
    #[case("redis://h?password=secret&db=1: gone", "redis://h?password=PASSWORD&db=1: gone")]
    #[case("env REDIS_PASSWORD=secret sink", "env REDIS_PASSWORD=PASSWORD sink")]
    fn a_password_in_any_text_is_replaced(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(Secrets::default().redact(text), expected);
        assert_eq!(Secrets::default().redact(expected), expected);
    }

    #[rstest]
    #[case("check --server redis://127.0.0.1:6380 --tags @FLAT-5 -- sink me@example.com")]
    #[case("the form is redis://[user:password@]host[:port][/database], or redis://HOST:PORT, or redis://[::1]:1")]
    #[case("--server docker:redis@sha256:12ab local:/opt/redis@7/bin https://localhost:1/@scope user:me@example.com")]
    #[case(r#"["redis://localhost:1","me@example.com"]"#)]
    fn other_text_is_kept(#[case] text: &str) {
        let arguments: Vec<_> = text.split(' ').filter(|word| !word.contains("[user")).map(String::from).collect();
        assert_eq!(Secrets::in_arguments(&arguments).redact(text), text);
    }

    #[rstest]
    fn a_password_of_an_argument_is_replaced_whatever_it_holds(
        #[values("redis://app:*@h", "--to=redis://*@h", ":*@h", "app:*@h:6379", "redis://h?password=*")] form: &str,
        #[values("12 zq", "zq@zq zq", "zq\"zq'\n/zq", &"zq".repeat(60))] password: &str,
    ) {
        let argument = form.replace('*', password);
        let known = Secrets::in_arguments(std::slice::from_ref(&argument));
        for text in [argument.clone(), quote(&argument)] {
            let shown = known.redact(&text);
            assert!(shown.contains(MASK) && !shown.contains('z'), "{shown}");
        }
    }
}
