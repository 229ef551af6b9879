//! The thing under test: a program behind the adapter protocol, or Rust code in this process.

mod adapters;
mod embedded;
mod features;
pub(crate) mod placeholders;
mod process;
mod profile;
pub(crate) mod reference_worker;
mod role;
mod session;
mod sink;
mod worker;
mod writer;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use serde_json::Value;
use sinkcheck_reference::cdc::Options;

pub(crate) use adapters::{AdapterOptions, Adapters};
pub(crate) use embedded::Responder;
pub(crate) use features::Unsupported;
pub(crate) use process::MAX_LINE_BYTES;
pub(crate) use profile::{InputKind, Profile, Service, SideCommand};
pub(crate) use role::Role;
pub(crate) use session::{Answer, Hello, Session};
pub use sink::Sink;
use sink::SinkAdapter;
pub(crate) use sink::reference_sink;
pub(crate) use worker::{Queue, WorkerOptions, WorkerSettings};
pub(crate) use writer::{Launch, LongRun, Promise, Writer, WriterOptions, Writers};

/// The subject of a run, in each form that a contract may need.
pub(crate) struct Subjects {
    pub(crate) subject: Subject,
    pub(crate) adapters: Adapters,
    pub(crate) writers: Writers,
}

/// Any error. A subject's errors are shown as text.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A client of any contract, in this process: the adapter protocol without the pipes.
///
/// Each adapter has its own thread and tokio runtime, so it may block and need not be `Send`. For `cdc`,
/// [`Sink`](crate::Sink) is simpler.
pub trait Adapter: 'static {
    /// Handles one request, from `open` to `close`. The members of a returned object are added to the answer; an error
    /// is a refusal.
    fn handle(&mut self, request: &Value) -> impl Future<Output = Result<Value, BoxError>>;
}

pub(crate) type BoxedAdapter = Box<dyn ErasedAdapter>;

pub(crate) trait ErasedAdapter {
    fn handle_boxed<'a>(&'a mut self, request: &'a Value) -> LocalBoxFuture<'a, Result<Value, BoxError>>;
}

impl<A: Adapter> ErasedAdapter for A {
    fn handle_boxed<'a>(&'a mut self, request: &'a Value) -> LocalBoxFuture<'a, Result<Value, BoxError>> {
        Box::pin(self.handle(request))
    }
}

/// The implementation under test.
#[derive(Clone)]
pub struct Subject(
    pub(crate) Kind,
    /// The features passed to [`Subject::unsupported`]. The subject may declare more in its answer to `hello`.
    Vec<String>,
);

#[derive(Clone)]
pub(crate) enum Kind {
    Reference,
    Command(Vec<OsString>),
    Embedded(Embedded),
    Profile(PathBuf),
}

/// Makes an adapter, given the contract's name from the protocol's `open` request.
type MakeAdapter = Arc<dyn Fn(&str) -> Option<BoxedAdapter> + Send + Sync>;

/// A subject in this process.
#[derive(Clone)]
pub(crate) struct Embedded {
    pub(crate) hello: Hello,
    pub(crate) make: MakeAdapter,
}

impl Subject {
    /// This project's own implementation of each contract.
    pub fn reference() -> Self {
        Self(Kind::Reference, Vec::new())
    }

    /// A program and its arguments: an adapter, or for a contract that takes no adapter, the program itself.
    pub fn command<S: Into<OsString>>(words: impl IntoIterator<Item = S>) -> Self {
        Self(Kind::Command(words.into_iter().map(Into::into).collect()), Vec::new())
    }

    /// The program that a profile describes, for the contract `delivery` or `processing`. The file is read when the
    /// check runs.
    pub fn profile(file: impl Into<PathBuf>) -> Self {
        Self(Kind::Profile(file.into()), Vec::new())
    }

    pub(crate) fn is_reference(&self) -> bool {
        matches!(self.0, Kind::Reference)
    }

    pub(crate) fn is_command(&self) -> bool {
        matches!(self.0, Kind::Command(_))
    }

    /// Whether it is the user's Rust code, in this process.
    pub(crate) fn is_embedded(&self) -> bool {
        matches!(self.0, Kind::Embedded(_))
    }

    /// Whether it is a profile's program or a driver, and so does not speak the adapter protocol.
    pub(crate) fn is_plain_writer(&self) -> bool {
        match &self.0 {
            Kind::Command(words) => Profile::is_driver(words),
            kind => matches!(kind, Kind::Profile(_)),
        }
    }

    /// Whether it is a command that is given a handler to call.
    pub(crate) fn is_worker_command(&self) -> bool {
        matches!(&self.0, Kind::Command(words) if words.iter().any(|word| placeholders::has_handler(word.as_encoded_bytes())))
    }

    /// A client of one contract, in this process. `make` is called for each scenario.
    pub fn adapter<A: Adapter>(name: &str, contract: &str, make: impl Fn() -> A + Send + Sync + 'static) -> Self {
        let hello = Hello { name: name.to_owned(), contracts: vec![contract.to_owned()], ..Hello::default() };
        Self(Kind::Embedded(Embedded { hello, make: Arc::new(move |_| Some(Box::new(make()))) }), Vec::new())
    }

    /// A Rust sink of the `cdc` contract. `connect` builds one and connects it, for each scenario.
    pub fn sink<S: Sink, E: Into<BoxError>>(
        name: &str,
        connect: impl AsyncFn(Options) -> Result<S, E> + Send + Sync + 'static,
    ) -> Self {
        let connect = Arc::new(connect);
        Self::adapter(name, "cdc", move || SinkAdapter::new(connect.clone()))
    }

    /// Sets the version that reports give for a subject in this process. A program states its own.
    pub fn version(mut self, version: &str) -> Self {
        if let Kind::Embedded(embedded) = &mut self.0 {
            version.clone_into(&mut embedded.hello.version);
        }
        self
    }

    /// Declares that the subject lacks `"tls"` or `"cluster"`, in any letter case. A misspelled name is an error when
    /// the check runs.
    pub fn unsupported(mut self, feature: &str) -> Self {
        self.1.push(feature.to_owned());
        self
    }
}
