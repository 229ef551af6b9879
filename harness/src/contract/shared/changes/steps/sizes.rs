//! Steps for input that is too large for a table.

use sinkcheck_reference::cdc::{Column, Entity, Value};

use super::arguments::{MAX_ROWS, MAX_WRITES};
use crate::contract::Problem;
use crate::contract::shared::changes::plan::wide::{cell, name, wide_row};
use crate::contract::shared::changes::{Action, Declaration, Source};
use crate::contract::vocabulary::{Args, Definition, given, when};

/// In one write. With it a request stays below the protocol's limit on a line.
const MAX_CHARACTERS: usize = 20_000_000;

#[rustfmt::skip]
pub(crate) fn steps<C>() -> Vec<Definition<Action<C>>> {
    vec![
        when("the source inserts a text of {int} characters", "One row with an id and a STRING named v, whose characters take 1 to 4 bytes.",
            |args| large(text(args.int_in(0..=MAX_CHARACTERS)?))),
        when("the source inserts {int} bytes", "One row with an id and a BYTE_ARRAY named v.",
            |args| large(Value::ByteArray((0..251).cycle().take(args.int_in(0..=MAX_CHARACTERS / 2)?).collect()))),
        when("the source inserts an array of {int} elements", "One row with an id and an ARRAY named v.",
            |args| large(Value::Array((1..=args.int_in(0..=MAX_ROWS)?).map(|number| cell(number, 0)).collect()))),
        when("the source inserts a map of {int} members", "One row with an id and a MAP named v.",
            |args| large(Value::Map(wide_row(args.int_in(0..=MAX_ROWS)?, 0, 0)))),
        when("the source inserts a value that nests {int} levels deep", "One row with an id and a v, in which arrays and maps take turns.",
            |args| large(nested(args.int_in(1..=Value::MAX_DEPTH - 1)?))),
        when("the source inserts {int} rows with a text of {int} characters", "One write.",
            |args| texts(args, false)),
        when("the source inserts {int} rows with a text of {int} characters, one in each write", "As many writes as rows.",
            |args| texts(args, true)),
        given("the entity {string} with {int} key columns", "They are named c1, c2 and so on.",
            |args| Ok(Action::Declare(Declaration::Entity(Entity::new(args.string()?, (1..=args.int_in(1..=5_000)?).map(name)))))),
        when("the source inserts, updates and deletes a row of {int} columns", "One write. The columns are named c1, c2 and so on, and every third is null.",
            |args| Ok(Action::Send(Source::Wide(args.int_in(1..=MAX_ROWS)?)))),
        when("the source inserts a row into each of {int} entities", "They are t1, t2 and so on. Each row is a write. Then the first ten get another, in case the sink has mixed them up.",
            |args| Ok(Action::Send(Source::Entities(args.int_in(1..=MAX_WRITES)?)))),
    ]
}

fn large<C>(value: Value) -> Result<Action<C>, Problem> {
    Ok(Action::Send(Source::Large { value, rows: 1, is_one_write: true }))
}

fn texts<C>(args: &mut Args<'_>, one_in_each_write: bool) -> Result<Action<C>, Problem> {
    let rows = args.int_in(1..=if one_in_each_write { MAX_WRITES } else { MAX_ROWS })?;
    let value = text(args.int_in(0..=MAX_CHARACTERS / rows)?);
    Ok(Action::Send(Source::Large { value, rows, is_one_write: !one_in_each_write }))
}

fn text(characters: usize) -> Value {
    const PIECE: &str = "0123456789 é注😀";
    let length = PIECE.chars().count();
    Value::String(PIECE.repeat(characters / length) + &String::from_iter(PIECE.chars().take(characters % length)))
}

/// The innermost value has a type that a sink must convert, so a sink that copies a part of the value unchanged is caught.
fn nested(levels: usize) -> Value {
    (0..levels).fold(Value::ByteArray(vec![0xfb, 0xff]), |inner, level| match level % 2 {
        0 => Value::Array(vec![inner]),
        _ => Value::Map(vec![Column::new("m", inner)]),
    })
}
