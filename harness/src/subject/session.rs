//! The harness's side of the adapter protocol.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::embedded::Thread;
use super::process::Process;
use super::{Embedded, Kind, Subject};
use crate::model::error::Stop;
use crate::model::escape::excerpt;
use crate::system::child::Log;
use crate::system::processes::ProcessGroup;

/// The whole answer, or the text of a refusal.
pub(crate) type Answer = Result<Value, String>;

/// An adapter's answer to `hello`.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Hello {
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) version: String,
    pub(crate) contracts: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) unsupported: Vec<String>,
}

fn or_default<'de, D: serde::Deserializer<'de>, T: Default + Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

#[derive(Serialize)]
struct Request<'a, M> {
    id: u64,
    cmd: &'a str,
    #[serde(flatten)]
    members: M,
}

fn json_text(request: &impl Serialize) -> String {
    serde_json::to_string(request).expect("a request has only text keys")
}

enum Transport {
    Process(Box<Process>),
    Thread(Thread),
}

/// One running adapter, which serves scenarios one after another.
pub(crate) struct Session {
    /// None once the adapter has broken the protocol, or a request was abandoned.
    transport: Option<Transport>,
    pub(crate) log: Log,
    timeout: Duration,
    last_id: u64,
    is_open: bool,
    hung: bool,
    is_process: bool,
}

impl Session {
    pub(crate) async fn start(
        subject: &Subject,
        reference: impl FnOnce() -> Embedded,
        timeout: Duration,
        log: Log,
        env: &[(&str, PathBuf)],
    ) -> Result<(Self, Hello), String> {
        let thread = |embedded| Thread::start(embedded).map(Transport::Thread).map_err(|error| error.to_string());
        let transport = match &subject.0 {
            Kind::Reference => thread(reference())?,
            Kind::Embedded(embedded) => thread(embedded.clone())?,
            Kind::Command(words) => Transport::Process(Process::start(words, log.clone(), env)?.into()),
            Kind::Profile(_) => return Err("a profile's program is no adapter".into()),
        };
        let is_process = matches!(transport, Transport::Process(_));
        let mut session =
            Self { transport: Some(transport), log, timeout, last_id: 0, is_open: false, hung: false, is_process };
        match session.greet().await {
            Ok(hello) => Ok((session, hello)),
            Err(cause) => {
                let log: String = session.log.lines().iter().map(|line| format!("\n  {line}")).collect();
                Err(if log.is_empty() { cause } else { format!("{cause}\nIts log ends with:{log}") })
            }
        }
    }

    /// For a caller that keeps its own deadlines.
    pub(crate) fn without_timeout(self) -> Self {
        self.with_timeout(Duration::MAX)
    }

    pub(crate) fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// None for a subject in this process.
    pub(crate) fn process_group(&self) -> Option<ProcessGroup> {
        if let Some(Transport::Process(process)) = &self.transport { Some(process.child.group()) } else { None }
    }

    async fn greet(&mut self) -> Result<Hello, String> {
        let answer = self.request("hello", json!({"protocol": 1})).await.map_err(|stop| stop.to_string())?;
        let answer = answer.map_err(|why| format!("the adapter refused `hello`: {}", excerpt(&why, 500)))?;
        if answer["protocol"] != 1 {
            let version = excerpt(&answer["protocol"].to_string(), 40);
            return Err(format!("the adapter's answer to `hello` gives the protocol as {version}, not 1"));
        }
        Hello::deserialize(answer).map_err(|error| format!("the adapter's answer to `hello` is wrong: {error}"))
    }

    /// Sends a command with the members of an object. Anything but an answer or a refusal fails the scenario.
    pub(crate) async fn request(&mut self, command: &str, members: impl Serialize) -> Result<Answer, Stop> {
        self.request_with_more_time(command, members, Duration::ZERO).await
    }

    /// For a request that the scenario itself keeps waiting.
    pub(crate) async fn request_with_more_time(
        &mut self,
        command: &str,
        members: impl Serialize,
        more: Duration,
    ) -> Result<Answer, Stop> {
        let timeout = self.timeout.saturating_add(more);
        let mut transport = self.transport.take().ok_or_else(|| Stop::error("the adapter is not running"))?;
        self.last_id += 1;
        self.is_open = command == "open" || (self.is_open && command != "close");
        let request = Request { id: self.last_id, cmd: command, members };
        let exchange = async {
            match &mut transport {
                Transport::Process(process) => process.exchange(json_text(&request)).await,
                Transport::Thread(thread) => thread.exchange(json!(request)).await,
            }
        };
        let answer = tokio::time::timeout(timeout, exchange).await.unwrap_or_else(|_| {
            self.hung = true;
            Err(format!(
                "timed out: it gave no answer within {timeout:?} (does it flush each line? --timeout sets the limit)"
            ))
        });
        match answer.and_then(|answer| self.read_answer(answer)) {
            Ok(answer) => {
                self.transport = Some(transport);
                Ok(answer)
            }
            Err(cause) => {
                let flood = self.log.flood().map(|flood| format!("; it also {flood}")).unwrap_or_default();
                Err(Stop::fail(format!("on `{command}`, the adapter {cause}{flood}")))
            }
        }
    }

    fn read_answer(&self, answer: Value) -> Result<Answer, String> {
        let shown = || excerpt(&answer.to_string(), 200);
        // Some languages have only floats.
        if answer["id"].as_f64() != Some(self.last_id as f64) {
            return Err(format!("answered with the wrong id: expected {}, in {}", self.last_id, shown()));
        }
        match (&answer["ok"], &answer["error"]) {
            (Value::Bool(true), _) => Ok(Ok(answer)),
            (Value::Bool(false), Value::String(why)) => Ok(Err(why.clone())),
            (Value::Bool(false), _) => Err(format!("refused without an \"error\" text: {}", shown())),
            _ => Err(format!("gave an answer whose \"ok\" is not true or false: {}", shown())),
        }
    }

    /// Sends `close` if the last `open` has not been closed.
    pub(crate) async fn close(&mut self) -> Result<(), Stop> {
        if !self.is_open || self.transport.is_none() {
            return Ok(());
        }
        let Err(why) = self.request("close", Value::Null).await? else { return Ok(()) };
        self.transport = None;
        Err(Stop::fail(format!("`close` must always succeed, but it failed: {why}")))
    }

    /// Whether the adapter can serve another scenario.
    pub(crate) fn is_reusable(&self) -> bool {
        self.transport.is_some() && !self.is_open
    }

    pub(crate) fn is_process(&self) -> bool {
        self.is_process
    }

    pub(crate) fn has_hung(&self) -> bool {
        self.hung
    }

    pub(crate) async fn end(self) {
        if let Some(Transport::Process(process)) = self.transport {
            process.end().await;
        }
    }
}
