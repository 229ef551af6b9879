//! Steps that say how connecting or a write must end.

use super::arguments::{MAX_ROWS, declare};
use crate::contract::Problem;
use crate::contract::shared::changes::{Action, Declaration, Expectation};
use crate::contract::vocabulary::{Args, Definition, then};

/// Success or failure.
#[rustfmt::skip]
pub(crate) fn answers<C>() -> Vec<Definition<Action<C>>> {
    vec![
        then("connecting succeeds", "This is expected unless a step says otherwise.",
            |_| declare(Declaration::Connecting(Expectation::Succeeds))),
        then("connecting fails", "The sink reports an error within its command timeout plus 10 s.",
            |_| declare(Declaration::Connecting(Expectation::Fails))),
        then("connecting may fail", "If it does, the scenario's writes are left out.",
            |_| declare(Declaration::Connecting(Expectation::Either))),
        then("the write succeeds", "This is expected unless a step says otherwise.",
            |_| declare(Declaration::Outcome(Expectation::Succeeds))),
        then("the write fails", "The sink reports an error, with any message.",
            |_| declare(Declaration::Outcome(Expectation::Fails))),
        then("the write fails naming {strings}", "The error contains each of these names, in any letter case. One of 1 or 2 characters must be a whole word.",
            error_words),
        then("the write may fail", "For an open point. Under --strict it must succeed.",
            |_| declare(Declaration::Outcome(Expectation::Either))),
        then("the write fails or succeeds", "Under --strict too. For a fault that may outlast any sink's retries.",
            |_| declare(Declaration::Outcome(Expectation::EitherEvenIfStrict))),
    ]
}

#[rustfmt::skip]
pub(crate) fn batches<C>() -> Vec<Definition<Action<C>>> {
    vec![
        then("the write goes out in batches of {text}", "Sizes with commas. The tap holds the replies to see each batch whole.", batch_sizes),
    ]
}

fn error_words<C>(args: &mut Args<'_>) -> Result<Action<C>, Problem> {
    let words = args.strings()?;
    if words.iter().any(String::is_empty) {
        return Err("an empty word would match every message".into());
    }
    declare(Declaration::ErrorWords(words))
}

fn batch_sizes<C>(args: &mut Args<'_>) -> Result<Action<C>, Problem> {
    let mut sizes = Vec::new();
    for written in args.raw().split(',') {
        let Ok(size @ 1..=MAX_ROWS) = written.trim().parse() else {
            return Err("expected sizes such as 2, 2, 1".into());
        };
        sizes.push(size);
    }
    declare(Declaration::Batches(sizes))
}
