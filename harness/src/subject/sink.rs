//! A Rust sink as a subject.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use sinkcheck_reference::cdc::{self, Change, Entity, Options};

use super::{Adapter, BoxError, BoxedAdapter};

/// A sink of the `cdc` contract, in this process. Hand it to [`Subject::sink`](crate::Subject::sink).
///
/// Each one has a thread and a tokio runtime to itself, so it may block and need not be `Send`. At the end of its
/// scenario it is closed and then dropped.
pub trait Sink: 'static {
    /// Delivers changes of one entity, and returns when they are stored. An error is a refusal; a panic is a crash.
    fn write(&mut self, entity: &Entity, changes: &[Change]) -> impl Future<Output = Result<(), BoxError>>;

    /// Disconnects, for a sink that needs more than being dropped. An error fails the scenario.
    fn close(&mut self) -> impl Future<Output = Result<(), BoxError>> {
        async { Ok(()) }
    }
}

impl Sink for cdc::Sink {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        Ok(Self::write(self, entity, changes).await?)
    }
}

/// The adapter of `cdc`'s reference.
pub(crate) fn reference_sink() -> BoxedAdapter {
    Box::new(SinkAdapter::new(Arc::new(async |options| cdc::Sink::connect(&options).await)))
}

pub(super) struct SinkAdapter<C, S> {
    connect: Arc<C>,
    sink: Option<S>,
}

impl<C, S> SinkAdapter<C, S> {
    pub(super) fn new(connect: Arc<C>) -> Self {
        Self { connect, sink: None }
    }
}

impl<S: Sink, E: Into<BoxError>, C: AsyncFn(Options) -> Result<S, E> + 'static> Adapter for SinkAdapter<C, S> {
    async fn handle(&mut self, request: &Value) -> Result<Value, BoxError> {
        match request["cmd"].as_str() {
            Some("open") => self.sink = Some((self.connect)(Options::deserialize(request)?).await.map_err(Into::into)?),
            Some("write") => {
                let entity = Entity::deserialize(&request["entity"])?;
                let changes = Vec::deserialize(&request["changes"])?;
                self.sink.as_mut().ok_or("the sink is not connected")?.write(&entity, &changes).await?;
            }
            Some("close") => {
                if let Some(mut sink) = self.sink.take() {
                    sink.close().await?;
                }
            }
            _ => return Err(format!("cdc has no command {}", request["cmd"]).into()),
        }
        Ok(Value::Null)
    }
}
