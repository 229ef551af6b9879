//! The adapter's side of the protocol, for Rust code: in a thread of the harness, or behind `sinkcheck reference`.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot};

use super::{BoxError, BoxedAdapter, Embedded, Hello};

/// Answers requests, one after another.
pub(crate) struct Responder {
    subject: Embedded,
    open: Option<BoxedAdapter>,
}

impl Responder {
    pub(crate) fn new(subject: Embedded) -> Self {
        Self { subject, open: None }
    }

    pub(crate) async fn answer(&mut self, request: &Value) -> Map<String, Value> {
        let result = self.dispatch(request).await;
        let mut answer = Map::from_iter([("id".into(), request["id"].clone()), ("ok".into(), result.is_ok().into())]);
        match result {
            Ok(Value::Object(members)) => answer.extend(members),
            Ok(_) => {}
            Err(error) => drop(answer.insert("error".into(), error.to_string().into())),
        }
        answer
    }

    async fn dispatch(&mut self, request: &Value) -> Result<Value, BoxError> {
        match request["cmd"].as_str().ok_or("the request has no cmd")? {
            "hello" => {
                let Hello { name, version, contracts, unsupported } = &self.subject.hello;
                Ok(
                    json!({"protocol": 1, "name": name, "version": version, "contracts": contracts, "unsupported": unsupported}),
                )
            }
            "open" => {
                let contract = &request["contract"];
                let adapter = contract.as_str().and_then(&*self.subject.make);
                let adapter = adapter.ok_or_else(|| format!("no such contract: {contract}"))?;
                self.open.insert(adapter).handle_boxed(request).await
            }
            "close" => match self.open.take() {
                Some(mut adapter) => adapter.handle_boxed(request).await,
                None => Ok(Value::Null),
            },
            command => match &mut self.open {
                Some(adapter) => adapter.handle_boxed(request).await,
                None => Err(format!("{command:?} is not a request that can come before open").into()),
            },
        }
    }
}

/// A responder on its own thread, so that a subject that blocks or panics affects nothing else.
pub(super) struct Thread(mpsc::UnboundedSender<(Value, oneshot::Sender<Result<Value, String>>)>);

impl Thread {
    pub(super) fn start(subject: Embedded) -> std::io::Result<Self> {
        let (sender, mut requests) = mpsc::unbounded_channel::<(Value, oneshot::Sender<_>)>();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let serve = move || {
            tokio::task::LocalSet::new().block_on(&runtime, async {
                let mut responder = Responder::new(subject);
                while let Some((request, mut reply_to)) = requests.recv().await {
                    let answer = tokio::select! {
                        answer = AssertUnwindSafe(responder.answer(&request)).catch_unwind() => answer,
                        () = reply_to.closed() => return,
                    };
                    let _ = reply_to.send(
                        answer
                            .map(Value::Object)
                            .map_err(|panic| format!("panicked: {}", crate::model::error::panic_text(&*panic))),
                    );
                }
            });
        };
        std::thread::Builder::new().name("subject".into()).stack_size(8 << 20).spawn(serve)?;
        Ok(Self(sender))
    }

    pub(super) async fn exchange(&mut self, request: Value) -> Result<Value, String> {
        let (reply_to, answer) = oneshot::channel();
        let _ = self.0.send((request, reply_to));
        answer.await.unwrap_or_else(|_| Err("has ended".into()))
    }
}
