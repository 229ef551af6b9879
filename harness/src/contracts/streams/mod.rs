//! The contract `streams`, whose subject is the server: scenarios send it commands and judge its replies.

mod client;
mod commands;
mod pattern;
mod steps;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use redis::{FromRedisValue, Value};

use self::client::Client;
use self::pattern::{Pattern, as_text, parse_id, show};
use self::steps::{Action, Expected, Request, request};
use crate::contract::kinds::ServerKind;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::{Stop, require};
use crate::model::escape::quote;

/// A client that has had no reply for this long counts as blocked.
const QUIET: Duration = Duration::from_millis(100);
/// Servers cache the time, so it may be wrong by this much.
const CLOCK_RESOLUTION: Duration = Duration::from_millis(20);
const PIPELINE: usize = 200;
/// The settings for the size of a stream's internal nodes, with Redis's defaults.
const NODE_SETTINGS: [(&str, usize); 2] = [("stream-node-max-entries", 100), ("stream-node-max-bytes", 4096)];

#[derive(Default)]
pub(super) struct Streams {
    main: Option<Client>,
    waiting: HashMap<String, Client>,
    resp3: bool,
    /// The replies to the last commands that were sent without being judged.
    replies: Vec<Value>,
}

impl Contract for Streams {
    const NAME: &'static str = "streams";
    const SUBJECT: ServerKind = ServerKind;

    type Subject = ServerKind;
    type Action = Action;
    type Plan = ();

    fn steps() -> Vec<Definition<Action>> {
        steps::all()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<(), Problem> {
        let (mut waiting, mut sent) = (Vec::new(), 0);
        for (step, action) in actions.iter().enumerate() {
            validation.needs.managed_server |= action.requests().iter().any(|request| !request.is_safe_on_any_server);
            let after = &actions[step + 1..];
            let next_command = after.iter().position(|later| !later.requests().is_empty());
            match action {
                Action::SpeakResp3 | Action::LimitNodes { .. } if next_command.is_none() => {
                    return Err(validation.problem(step, "this step has no effect: no command follows it"));
                }
                Action::Sleep(_) if after.is_empty() => {
                    return Err(validation.problem(step, "this step has no effect: no step follows it"));
                }
                Action::LimitNodes { entries, bytes } => {
                    let differs = |later: &Action| matches!(later, Action::LimitNodes { entries: e, bytes: b } if (e, b) != (entries, bytes));
                    let later = after[..next_command.unwrap_or(0)].iter().position(differs).map(|gap| step + 1 + gap);
                    if let Some(later) = later.filter(|later| !validation.may_override(step, *later)) {
                        return Err(
                            validation.problem(later, "this step replaces an earlier one that no command has used")
                        );
                    }
                }
                Action::Wait { client, .. } if waiting.contains(&client) => {
                    return Err(validation.problem(step, format!("{} is waiting already", quote(client))));
                }
                Action::Receive { client, .. } | Action::StillWaiting { client } if !waiting.contains(&client) => {
                    return Err(validation.problem(step, format!("no client {} is waiting here", quote(client))));
                }
                Action::IdsRise if sent < 2 => {
                    return Err(
                        validation.problem(step, "this step needs an earlier command that was sent several times")
                    );
                }
                Action::Wait { client, .. } => waiting.push(client),
                Action::Receive { client, .. } => waiting.retain(|other| *other != client),
                Action::Send(requests) => sent = requests.len(),
                _ => {}
            }
        }
        Ok(())
    }

    fn start((): &()) -> Self {
        Self::default()
    }

    async fn execute(&mut self, _: &mut (), context: &mut ScenarioContext, action: &Action) -> Result<(), Stop> {
        match action {
            Action::SpeakResp3 => {
                self.resp3 = matches!(self.ask(context, &builtin_request("HELLO 3")?).await?, Value::Map(_));
                self.resp3.then_some(()).ok_or_else(|| Stop::Unsupported("the server does not speak RESP3".into()))
            }
            Action::LimitNodes { entries, bytes } => limit_nodes(context, [*entries, *bytes]).await,
            Action::Send(requests) => self.send(context, requests).await,
            Action::Sleep(time) => {
                tokio::time::sleep(*time).await;
                Ok(())
            }
            Action::Ask(request, expected) => {
                let reply = self.ask(context, request).await?;
                judge(&request.text, &reply, expected, self.resp3, context.strict)
            }
            Action::AskForTimedId(request) => self.ask_for_timed_id(context, request).await,
            Action::TimeOut(request, least) => self.time_out(context, request, *least).await,
            Action::IdsRise => self.ids_rise(),
            Action::Wait { client: name, request } => {
                let mut client = Client::open(context).await?;
                client.block(context, request).await?;
                self.waiting.insert(name.clone(), client);
                self.still_waiting(name).await
            }
            Action::StillWaiting { client } => self.still_waiting(client).await,
            Action::Receive { client, expected } => {
                let client = self.waiter(client)?;
                let reply = client.receive(context).await?;
                judge(&client.asked, &reply, expected, false, context.strict)
            }
        }
    }
}

impl Streams {
    async fn main(&mut self, context: &ScenarioContext) -> Result<&mut Client, Stop> {
        let client = match self.main.take() {
            Some(client) => client,
            None => Client::open(context).await?,
        };
        Ok(self.main.insert(client))
    }

    fn waiter(&mut self, name: &str) -> Result<&mut Client, Stop> {
        self.waiting.get_mut(name).ok_or_else(|| Stop::error("the linter let a step through that names no client"))
    }

    async fn ask(&mut self, context: &ScenarioContext, request: &Request) -> Result<Value, Stop> {
        self.main(context).await?.ask(context, request).await
    }

    async fn send(&mut self, context: &ScenarioContext, requests: &[Request]) -> Result<(), Stop> {
        let (client, mut replies) = (self.main(context).await?, Vec::new());
        for pipeline in requests.chunks(PIPELINE) {
            client.send(context, pipeline).await?;
            for request in pipeline {
                let reply = client.receive(context).await?;
                require!(!has_error(&reply), "`{}` gave {}", request.text, show_reply(&reply));
                replies.push(reply);
            }
        }
        self.replies = replies;
        Ok(())
    }

    async fn still_waiting(&mut self, name: &str) -> Result<(), Stop> {
        let client = self.waiter(name)?;
        let Some(reply) = client.receive_within(QUIET).await? else { return Ok(()) };
        Err(Stop::fail(format!(
            "{} should be waiting in `{}`, but got {}",
            quote(name),
            client.asked,
            show_reply(&reply)
        )))
    }

    async fn time_out(&mut self, context: &ScenarioContext, request: &Request, least: Duration) -> Result<(), Stop> {
        let start = Instant::now();
        let reply = self.ask(context, request).await?;
        require!(reply == Value::Nil, "`{}` gave {} and not nil", request.text, show_reply(&reply));
        let waited = start.elapsed();
        require!(
            waited + CLOCK_RESOLUTION >= least,
            "`{}` timed out after only {} ms",
            request.text,
            waited.as_millis()
        );
        Ok(())
    }

    async fn server_time(&mut self, context: &ScenarioContext) -> Result<Duration, Stop> {
        let time = <(u64, u64)>::from_redis_value(self.ask(context, &builtin_request("TIME")?).await?);
        let (seconds, micros) = time.map_err(|_| Stop::Unsupported("the server does not answer TIME".into()))?;
        Ok(Duration::from_secs(seconds).saturating_add(Duration::from_micros(micros)))
    }

    async fn ask_for_timed_id(&mut self, context: &ScenarioContext, request: &Request) -> Result<(), Stop> {
        // Wide enough for a cached time, and still far from a time in seconds or microseconds.
        let slack = Duration::from_secs(1);
        let before = self.server_time(context).await?;
        let reply = self.ask(context, request).await?;
        let meanwhile = before.saturating_sub(slack)..=self.server_time(context).await?.saturating_add(slack);
        let is_timely = id_in(&reply).is_some_and(|(time, _)| meanwhile.contains(&Duration::from_millis(time)));
        require!(is_timely, "`{}` gave {} when TIME said {} ms", request.text, show_reply(&reply), before.as_millis());
        Ok(())
    }

    fn ids_rise(&self) -> Result<(), Stop> {
        for pair in self.replies.windows(2) {
            let rises = id_in(&pair[0]).zip(id_in(&pair[1])).is_some_and(|(earlier, later)| earlier < later);
            require!(
                rises,
                "the ids do not rise: the server gave {} after {}",
                show_reply(&pair[1]),
                show_reply(&pair[0])
            );
        }
        Ok(())
    }
}

fn builtin_request(command: &str) -> Result<Request, Stop> {
    request(command).map_err(Stop::error)
}

/// `EXEC` succeeds with the errors of its commands inside its reply.
fn has_error(reply: &Value) -> bool {
    matches!(reply, Value::ServerError(_)) || matches!(reply, Value::Array(items) if items.iter().any(has_error))
}

fn show_reply(reply: &Value) -> String {
    show(reply, &Pattern::Anything)
}

fn id_in(reply: &Value) -> Option<(u64, u64)> {
    parse_id(str::from_utf8(as_text(reply)?).ok()?)
}

/// If a server does not report a setting, Redis's default is assumed.
async fn limit_nodes(context: &mut ScenarioContext, wanted: [usize; 2]) -> Result<(), Stop> {
    let node = context.servers.primary_mut();
    for ((setting, default), wanted) in NODE_SETTINGS.into_iter().zip(wanted) {
        let reported = node.call::<(String, usize)>(redis::cmd("CONFIG").arg("GET").arg(setting)).await;
        if reported.map_or(default, |(_, value)| value) != wanted {
            node.configure(setting, &wanted.to_string()).await?;
        }
    }
    Ok(())
}

fn judge(asked: &str, reply: &Value, expected: &Expected, resp3: bool, strict: bool) -> Result<(), Stop> {
    match (expected, reply) {
        (Expected::Reply { pattern, .. }, _) if pattern.matches(reply, resp3) => Ok(()),
        (Expected::Reply { pattern, text }, _) => {
            let message = match (pattern, reply) {
                (Pattern::Record(_), Value::Array(_)) if resp3 => {
                    format!("`{asked}` gave a list, where RESP3 has a map")
                }
                _ => format!("`{asked}` gave a different reply"),
            };
            Err(Stop::fail(message).with_diff(text, show(reply, pattern)))
        }
        (Expected::Error { code, words }, Value::ServerError(error)) if error.code() == code => {
            let text = error.details().unwrap_or_default();
            let is_unknown = |text: &str| text.to_lowercase().contains("unknown command");
            require!(!is_unknown(text) || is_unknown(words), "`{asked}` gave {}", show_reply(reply));
            if strict && !text.contains(words) {
                return Err(Stop::broke(
                    "XO-1",
                    format!("`{asked}` gave {}, which does not contain {}", show_reply(reply), quote(words)),
                ));
            }
            Ok(())
        }
        (Expected::Error { code, .. }, _) => {
            Err(Stop::fail(format!("`{asked}` should fail with {code}, but gave {}", show_reply(reply))))
        }
    }
}
