//! What to do next, for a reader who has a test and no `sinkcheck` command.

use super::blessing;
use crate::model::escape::shell_word;
use crate::run::Check;
use crate::suite::{Mistake, RUN_BLESS};
use crate::system::in_ci;

pub(super) const BLESS_VARIABLE: &str = "SINKCHECK_BLESS";

/// The command that runs one test, or all of them. It works in any folder of a workspace.
pub(in crate::run) fn command(test: Option<&str>, is_blessing: bool) -> String {
    let mut command = if is_blessing { format!("{BLESS_VARIABLE}=1 cargo test") } else { "cargo test".into() };
    if let Ok(package) = std::env::var("CARGO_PKG_NAME") {
        command += &format!(" -p {}", shell_word(&package));
    }
    if let Some(name) = test {
        command += &format!(" -- --exact {}", shell_word(name));
    }
    command
}

/// A mistake's message, with the command that blesses in place of `--bless`.
pub(super) fn for_mistake(mistake: &Mistake) -> String {
    let Some(start) = mistake.message.strip_suffix(RUN_BLESS) else { return mistake.message.clone() };
    format!("{start}run{}: {}", outside_ci(), command(Some(&mistake.name), true))
}

/// For several mistakes that blessing would mend: the command that mends them all.
pub(super) fn for_all(mistakes: &[Mistake]) -> Option<String> {
    let pages = mistakes.iter().filter(|mistake| mistake.message.ends_with(RUN_BLESS)).count();
    (pages > 1).then(|| format!("To bless every page, run{}: {}", outside_ci(), command(None, true)))
}

/// How to get a suite, if a folder of the check has none.
pub(super) fn for_missing_suite(check: &Check) -> Option<String> {
    let folder = blessing::suites_to_start(check).next()?;
    Some(format!("To start a suite in {}, run{}: {}", folder.display(), outside_ci(), command(None, true)))
}

fn outside_ci() -> &'static str {
    if in_ci() { " outside CI" } else { "" }
}

/// The contracts' messages name the options of the command. This says what stands for those in a test.
pub(super) fn for_options(text: &str) -> Option<String> {
    const METHODS: &str = "clock-skew contract deep filter jobs key long-run no-builtin promise recovers-within schedule \
                           strict suite tags tap-host timeout";
    let words = text.split(|sign: char| !sign.is_ascii_alphabetic() && sign != '-');
    let mut options = Vec::from_iter(words.filter_map(|word| word.strip_prefix("--")));
    options.sort_unstable();
    options.dedup();
    let mut parts = Vec::new();
    for option in options {
        match option {
            "server" => parts.push("--server is the variable SINKCHECK_SERVER".to_owned()),
            "bless" => parts.push(format!("--bless is {BLESS_VARIABLE}=1")),
            _ if METHODS.split(' ').any(|method| method == option) => {
                parts.push(format!("--{option} is Check::{}", option.replace('-', "_")));
            }
            _ => {}
        }
    }
    (!parts.is_empty()).then(|| format!("In a test, {}.", parts.join(", ")))
}
