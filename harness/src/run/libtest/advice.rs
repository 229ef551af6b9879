//! What to do next, for a reader who has a test and no `sinkcheck` command.

use super::new_suite;
use crate::run::options::Options;
use crate::run::rerun::{BLESS_VARIABLE, test_command};
use crate::suite::Mistake;
use crate::system::in_ci;

/// A mistake's message, with the command that blesses in place of `--bless`.
pub(super) fn for_mistake(mistake: &Mistake) -> String {
    mistake.error.describe(&format!("run{}: {}", outside_ci(), test_command(Some(&mistake.name), true)))
}

/// For several mistakes that blessing would fix: the command that fixes them all.
pub(super) fn for_all(mistakes: &[Mistake]) -> Option<String> {
    let pages = mistakes.iter().filter(|mistake| mistake.error.needs_blessing()).count();
    if pages < 2 {
        return None;
    }
    Some(format!("To bless every page, run{}: {}", outside_ci(), test_command(None, true)))
}

/// How to get a suite, if one of the folders has none.
pub(super) fn for_missing_suite(options: &Options) -> Option<String> {
    let folder = new_suite::vacant_folders(options).next()?;
    Some(format!("To start a suite in {}, run{}: {}", folder.display(), outside_ci(), test_command(None, true)))
}

fn outside_ci() -> &'static str {
    if in_ci() { " outside CI" } else { "" }
}

/// The contracts' messages name the options of the command. This says what stands for those in a test.
pub(super) fn for_options(text: &str) -> Option<String> {
    const METHODS: &str = "at-most-once clock-skew contract deep filter jobs key list long-run no-builtin parked promise \
                           recovers-within redelivers-within schedule stream strict suite tags tap-host timeout tls topology";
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
    if parts.is_empty() { None } else { Some(format!("In a test, {}.", parts.join(", "))) }
}
