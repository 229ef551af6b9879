//! Comparing the client's results, errors and lag reports with what a step expects.

use serde_json::{Value, json};

use crate::contract::shared::error_text;
use crate::contracts::cloudevents::event::{Members, brief, same_json};
use crate::contracts::cloudevents::record::{Outcome, TrackedEvent};
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::model::wording::count;

/// The failure for a request that had to succeed. `what` completes "... failed".
pub(crate) fn refused(what: &str, why: &str) -> Stop {
    Stop::fail(format!("{what} failed, but it should succeed: {}", excerpt(why, 500)))
}

pub(crate) fn check_receivers(tracked: &TrackedEvent, expected: u64) -> Result<(), Stop> {
    let Outcome::Receivers(given) = *tracked.outcome() else {
        return Err(Stop::fail(format!("{} was not published to a channel", tracked.name())));
    };
    if given != expected {
        let given = count(given as usize, "subscriber", "subscribers");
        return Err(Stop::broke("CEP-1", format!("{} reached {given}, not {expected}", tracked.name())));
    }
    Ok(())
}

/// The error must name one of the words.
pub(crate) fn check_error(error: Option<&str>, words: &[String]) -> Result<(), Stop> {
    let error = error.ok_or_else(|| Stop::fail("the client gave no error"))?;
    let wanted = words.iter().map(quote).collect::<Vec<_>>().join(" or ");
    let is_named = words.iter().any(|word| error_text::names(error, word));
    require!(is_named, "the error does not name {wanted}: {}", excerpt(error, 300));
    Ok(())
}

/// `actual` has the rows of `answer`, one for each stream.
pub(crate) fn check_lag_rows(expected: &[Members], actual: &[Members], answer: &Value) -> Result<(), Stop> {
    for row in expected {
        let stream = &row["stream"];
        let Some(found) = actual.iter().find(|found| found.get("stream") == Some(stream)) else {
            return Err(Stop::broke("CEL-1", format!("the lag lacks the stream {stream}: {}", brief(answer))));
        };
        for (name, value) in row {
            let given = found.get(name).unwrap_or(&Value::Null);
            if !same_json(value, given) {
                return Err(Stop::broke("CEL-1", format!("the {name} of {stream} is {}, not {value}", brief(given))));
            }
        }
    }
    if actual.len() != expected.len() {
        return Err(Stop::broke("CEL-1", format!("the lag has streams that were not asked for: {}", brief(answer))));
    }
    Ok(())
}

pub(crate) fn check_lag_total(rows: &[Members], actual: &Value) -> Result<(), Stop> {
    let expected = json!({"lag": sum(rows, "lag"), "pending": sum(rows, "pending")});
    require!(same_json(&expected, actual), "the total is {}, not {expected} (CEO-19)", brief(actual));
    Ok(())
}

/// None if a row has null in this column.
fn sum(rows: &[Members], column: &str) -> Option<u64> {
    rows.iter().map(|row| row[column].as_u64()).sum()
}
