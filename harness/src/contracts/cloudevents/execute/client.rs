//! Opening the client, and judging its results, errors and lag reports.

use serde_json::{Value, json};

use super::tracked::Outcome;
use super::{CloudEvents, answers};
use crate::contract::ScenarioContext;
use crate::contract::shared::error_text;
use crate::contracts::cloudevents::event::{self, Members, brief, same_json};
use crate::contracts::cloudevents::scenario::{
    ADDRESS, AUTHORITY, ClientStep, EventName, Exit, ExpectedOutcome, IDENTITY, OTHER_AUTHORITY,
};
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::subject::Answer;
use crate::subject::Session;

/// The answer to a request that had to succeed. `what` completes "... failed".
pub(super) fn accepted(answer: Answer, what: &str) -> Result<Value, Stop> {
    answer.map_err(|why| Stop::fail(format!("{what} failed, but it should succeed: {}", excerpt(&why, 500))))
}

impl CloudEvents {
    pub(super) async fn execute_client_step(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        step: &ClientStep,
    ) -> Result<(), Stop> {
        match step {
            ClientStep::IsRefused => self.expect_refusal(session, context).await,
            ClientStep::Publish { events, destination, must_succeed } => {
                self.open(session, context).await?;
                self.publish(session, context, events, destination.as_deref()).await?;
                self.check_published(
                    events,
                    if *must_succeed { ExpectedOutcome::Success } else { ExpectedOutcome::Either },
                )
            }
            ClientStep::AskLag { group, streams } => {
                self.open(session, context).await?;
                self.lag = Some(session.request("lag", json!({"sources": streams, "group": group})).await?);
                Ok(())
            }
            ClientStep::SubscribeMany { count, source, options, at_once } => {
                self.subscribe_many(session, context, *count, source, options, *at_once).await
            }
            ClientStep::Restart => {
                context.servers.tap().heal();
                let open: Vec<_> = self.subscribers.iter().filter(|it| it.is_open).map(|it| it.name.clone()).collect();
                for who in open {
                    self.leave(session, context, &who, Exit::Abrupt).await?;
                }
                self.is_open = false;
                session.close().await
            }
        }
    }

    /// Does nothing if the client is open already.
    pub(super) async fn open(&mut self, session: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        accepted(self.try_to_open(session, context).await?, "opening the client").map(drop)
    }

    /// A refusal becomes the last error.
    pub(super) async fn open_if_accepted(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
    ) -> Result<bool, Stop> {
        self.error = self.try_to_open(session, context).await?.err();
        if !self.is_open {
            session.close().await?;
        }
        Ok(self.is_open)
    }

    async fn try_to_open(&mut self, session: &mut Session, context: &mut ScenarioContext) -> Result<Answer, Stop> {
        if self.is_open {
            return Ok(Ok(Value::Null));
        }
        let mut configuration = self.plan.configuration.clone();
        if let Some(Value::String(uri)) = configuration.get_mut("uri") {
            let tap = context.servers.tap();
            *uri = uri.replace(ADDRESS, &format!("{}:{}", tap.host(), tap.address().port()));
        }
        let tls = configuration.get_mut("tls").and_then(Value::as_object_mut).into_iter().flatten();
        for file in tls.filter_map(|(_, setting)| setting.as_array_mut()).flatten() {
            let path = match file.as_str() {
                Some(AUTHORITY) => context.certificates()?.pem_path(),
                Some(OTHER_AUTHORITY) => context.certificates()?.other_pem_path(),
                Some(IDENTITY) => context.certificates()?.client_path(),
                _ => continue,
            };
            *file = path.to_string_lossy().into();
        }
        let answer =
            session.request("open", json!({"contract": "cloudevents", "configuration": configuration})).await?;
        self.is_open = answer.is_ok();
        Ok(answer)
    }

    /// A client may connect on opening or at its first call.
    async fn expect_refusal(&mut self, session: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        if !self.open_if_accepted(session, context).await? {
            return Ok(());
        }
        let subscribe = json!({"subscription": "(probe)", "sources": ["sinkcheck-probe"], "options": {}});
        let subscribed = session.request("subscribe", subscribe).await?;
        require!(subscribed.is_err(), "the client opened and subscribed, but it should be refused");
        match self.send(session, context, &[event::standard("probe")], Some("sinkcheck-probe")).await?.pop() {
            Some(Outcome::Failed(why)) => self.error = Some(why),
            _ => return Err(Stop::fail("the client opened and published, but it should be refused")),
        }
        Ok(())
    }

    pub(super) fn check_published(&mut self, events: &[EventName], expect: ExpectedOutcome) -> Result<(), Stop> {
        for name in events {
            match (&self.tracked.named(name).outcome, expect) {
                (Outcome::Failed(why), ExpectedOutcome::Success) => {
                    accepted(Err(why.clone()), &format!("publishing {}", name.text))?;
                }
                (Outcome::Failed(why), _) => self.error = Some(why.clone()),
                (_, expect) => {
                    require!(
                        expect != ExpectedOutcome::Refusal,
                        "publishing {} succeeded, but it should fail",
                        name.text
                    )
                }
            }
        }
        Ok(())
    }

    pub(super) fn check_error(&self, words: &[String]) -> Result<(), Stop> {
        let error = self.error.as_deref().ok_or_else(|| Stop::fail("the client gave no error"))?;
        let wanted = words.iter().map(quote).collect::<Vec<_>>().join(" or ");
        require!(
            words.iter().any(|word| error_text::names(error, word)),
            "the error does not name {wanted}: {}",
            excerpt(error, 300)
        );
        Ok(())
    }

    pub(super) fn check_lag(&mut self, expected: Option<&[Members]>, strict: bool) -> Result<(), Stop> {
        let answer = self.lag.clone().ok_or_else(|| Stop::error("no earlier step asks for a lag"))?;
        let Some(expected) = expected else {
            self.error = answer.err();
            require!(self.error.is_some(), "the client gave a lag, but it should refuse");
            return Ok(());
        };
        let answer = accepted(answer, "asking for the lag")?;
        let actual = answers::lags(&answer)?;
        let wrong = |message| Err(Stop::broke("CEL-1", message));
        for row in expected {
            let stream = &row["stream"];
            let Some(found) = actual.iter().find(|found| found.get("stream") == Some(stream)) else {
                return wrong(format!("the lag lacks the stream {stream}: {}", brief(&answer)));
            };
            for (name, value) in row {
                let given = found.get(name).unwrap_or(&Value::Null);
                if !same_json(value, given) {
                    return wrong(format!("the {name} of {stream} is {}, not {value}", brief(given)));
                }
            }
        }
        if actual.len() != expected.len() {
            return wrong(format!("the lag has streams that were not asked for: {}", brief(&answer)));
        }
        let sum = |name: &str| expected.iter().map(|row| row[name].as_u64()).sum::<Option<u64>>();
        let total = json!({"lag": sum("lag"), "pending": sum("pending")});
        require!(
            !strict || same_json(&total, &answer["total"]),
            "the total is {}, not {total} (CEO-19)",
            brief(&answer["total"])
        );
        Ok(())
    }
}
