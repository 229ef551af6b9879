//! The trim clause of an `XADD` (TRIM-1 to TRIM-5).

use super::xadd::Xadd;
use crate::contract::shared::changes::{History, Trim};
use crate::model::error::Stop;

pub(crate) fn check_trim(xadd: &Xadd<'_>, trim: Option<Trim>, history: &History) -> Result<(), Stop> {
    let Some(trim) = trim else {
        if !xadd.arguments.trim.is_empty() || xadd.arguments.has("LIMIT") {
            return Err(xadd.broke("TRIM-1", "there should be no trim clause"));
        }
        return Ok(());
    };
    let clause =
        if trim.by_age { read_clause(xadd, "MINID", "TRIM-3")? } else { read_clause(xadd, "MAXLEN", "TRIM-2")? };
    if clause.approximate && !trim.approximate {
        return Err(xadd.broke("TRIM-5", "trimming should be exact, but the clause has ~"));
    }
    if trim.approximate && !clause.approximate {
        return Err(xadd.broke("TRIM-5", "trimming should be approximate, but the clause has no ~"));
    }
    if trim.by_age {
        return check_min_id(xadd, clause.threshold, trim.number, history);
    }
    if clause.threshold != trim.number.to_string() {
        return Err(xadd.broke("TRIM-2", format!("MAXLEN is {}, not {}", clause.threshold, trim.number)));
    }
    Ok(())
}

struct Clause<'a> {
    approximate: bool,
    threshold: &'a str,
}

/// `rule` is the one that asks for this strategy.
fn read_clause<'a>(xadd: &'a Xadd<'_>, strategy: &str, rule: &'static str) -> Result<Clause<'a>, Stop> {
    let words: Vec<&str> = xadd.arguments.trim.iter().map(String::as_str).collect();
    match words[..] {
        [first, "~", threshold] if first == strategy => Ok(Clause { approximate: true, threshold }),
        [first, ""] if first == strategy => Err(xadd.broke("TRIM-5", "the operator is an empty argument")),
        [first, "=", threshold] | [first, threshold] if first == strategy => {
            Ok(Clause { approximate: false, threshold })
        }
        [] => Err(xadd.broke(rule, format!("the {strategy} clause is missing"))),
        _ => Err(xadd.broke(rule, format!("there should be one {strategy} clause, in separate arguments"))),
    }
}

fn check_min_id(xadd: &Xadd<'_>, threshold: &str, seconds: i64, history: &History) -> Result<(), Stop> {
    let Some(index) = history.write_at(xadd.command.arrived) else {
        return Err(xadd.broke("OP-1", "an XADD came before any write"));
    };
    let window = history.results()[index].window.earlier(seconds);
    let ms = threshold.strip_suffix("-0").and_then(|ms| ms.parse::<u64>().ok());
    if let Some(ms) = ms {
        // The rest of a failed write's batch may arrive after the next write has begun.
        let failed_write = history.results()[..index].last().filter(|previous| !previous.succeeded);
        if window.contains(ms) || failed_write.is_some_and(|previous| previous.window.earlier(seconds).contains(ms)) {
            return Ok(());
        }
    }
    if window.is_negative() {
        return Err(xadd.broke("TRIM-4", format!("MINID is {threshold}, not 0-0")));
    }
    let found = ms.map_or_else(|| threshold.to_owned(), |ms| window.miss(ms));
    let wanted = format!("the time {seconds} s before the write, in epoch milliseconds, and -0");
    Err(xadd.broke("TRIM-3", format!("MINID is {found}; it should be {wanted}")))
}
