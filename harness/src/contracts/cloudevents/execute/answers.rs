//! The answers of the adapter protocol's commands, read into types.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::contracts::cloudevents::event::{Members, brief};
use crate::contracts::cloudevents::record::{Delivery, Outcome};
use crate::model::error::{Stop, require};
use crate::model::escape::excerpt;
use crate::model::wording::count;

#[derive(Deserialize)]
struct PublishResult {
    ok: bool,
    entry_id: Option<String>,
    receivers: Option<f64>,
    error: Option<String>,
}

impl PublishResult {
    /// The error is the name of the member that is missing.
    fn into_outcome(self, uses_streams: bool) -> Result<Outcome, &'static str> {
        if !self.ok {
            return self.error.map(Outcome::Failed).ok_or("error");
        }
        if uses_streams {
            return self.entry_id.map(Outcome::Entry).ok_or("entry_id");
        }
        match self.receivers {
            Some(receivers) if receivers >= 0.0 => Ok(Outcome::Receivers(receivers as u64)),
            _ => Err("receivers"),
        }
    }
}

fn member<T: DeserializeOwned>(command: &str, answer: &Value, name: &str) -> Result<T, Stop> {
    T::deserialize(&answer[name]).map_err(|error| {
        let cause = excerpt(&error.to_string(), 200);
        Stop::fail(format!("the answer to `{command}` has bad {name} ({cause}): {}", brief(answer)))
    })
}

pub(super) fn deliveries(answer: &Value, asked: usize) -> Result<Vec<Delivery>, Stop> {
    let deliveries: Vec<Delivery> = member("next", answer, "deliveries")?;
    let given = deliveries.len();
    require!(given <= asked, "`next` asked for {asked} and got {}", count(given, "event", "events"));
    Ok(deliveries)
}

pub(super) fn outcomes(answer: &Value, events: usize, uses_streams: bool) -> Result<Vec<Outcome>, Stop> {
    let results: Vec<PublishResult> = member("publish", answer, "results")?;
    if results.len() != events {
        let events = count(events, "event", "events");
        let results = count(results.len(), "result", "results");
        return Err(Stop::broke("CEV-6", format!("a publish of {events} gave {results}")));
    }
    let outcomes: Result<_, _> = results.into_iter().map(|result| result.into_outcome(uses_streams)).collect();
    outcomes.map_err(|missing| Stop::fail(format!("a result of `publish` has no {missing}: {}", brief(answer))))
}

pub(super) fn lags(answer: &Value) -> Result<Vec<Members>, Stop> {
    member("lag", answer, "streams")
}
