//! A conformance harness for programs that write events to Redis.
//!
//! A [`Check`] runs the scenarios of a contract on a [`Subject`], which is the program or the code under test. The subject
//! talks to a Redis server through a proxy, which records its commands and injects faults. The result is a [`Report`].
//!
//! # Test a Rust sink with `cargo test`
//!
//! Add a test target with `harness = false`:
//!
//! ```toml
//! [[test]]
//! name = "conformance"
//! harness = false
//! ```
//!
//! In `tests/conformance.rs`, implement [`Sink`] and call [`Check::test_main`]. Each scenario is then a test, under
//! `cargo test` and under nextest.
//!
//! ```no_run
//! use sinkcheck::cdc::{Change, Entity, Options};
//! use sinkcheck::{BoxError, Check, Sink, Subject};
//!
//! struct MySink;
//!
//! async fn connect(options: Options) -> Result<MySink, BoxError> {
//!     todo!("connect to {}", options.url()?)
//! }
//!
//! impl Sink for MySink {
//!     async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
//!         todo!("store {} changes of {}, and return when Redis has them", changes.len(), entity.table)
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Check::new(Subject::sink("my-sink", connect)).test_main()
//! }
//! ```
//!
//! That judges the sink by the built-in format, `cdc`. For a format of your own, add `.suite("tests/acme")` and run
//! `SINKCHECK_BLESS=1 cargo test` once. It starts a suite in that folder, with a golden page of what your sink stored in
//! each scenario. Read the pages, and commit them. See [`Check::suite`] and [`Check::bless`].
//!
//! # Test a client in any language
//!
//! An adapter is a small program around your client. It reads requests and writes answers, as lines of JSON.
//! `docs/reference/protocol.md` in the repository describes them. Give its command to [`Subject::command`]:
//!
//! ```no_run
//! use sinkcheck::{Check, Subject};
//!
//! fn main() -> std::process::ExitCode {
//!     Check::new(Subject::command(["python3", "adapter.py"])).test_main()
//! }
//! ```
//!
//! The contracts that the adapter declares are run. A Rust client can answer the same requests in this process: see
//! [`Adapter`].
//!
//! # Find out whether a program loses events
//!
//! The contract `delivery` gives events to a program while Redis fails in many ways. It counts the events that are lost,
//! repeated or reordered, in any format. `docs/guides/delivery.md` describes drivers and profiles.
//!
//! ```no_run
//! use sinkcheck::{Check, Subject};
//!
//! // A driver reads one event a line, writes it with your library, and prints `ack` or `nack`.
//! let driver = Check::new(Subject::command(["python3", "driver.py", "{url}"])).contract("delivery");
//!
//! // A profile says how to start a whole program, and how to give it events.
//! let program = Check::new(Subject::profile("rsyslog.toml")).promise("order");
//! ```
//!
//! For a sink or an adapter, add `.also_contract("delivery")`.
//!
//! # Find out whether a worker handles every event
//!
//! The contract `processing` puts events in a stream, a list or a job queue, while Redis fails and the worker is killed.
//! The worker is a program whose handler posts the event's text to the URL `{handler}`. In a test target with
//! `harness = false`:
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use sinkcheck::{Check, Subject};
//!
//! fn main() -> std::process::ExitCode {
//!     // For a binary of your own crate, the program is env!("CARGO_BIN_EXE_my-worker").
//!     let worker = Subject::command(["python3", "worker.py", "{url}", "{handler}"]);
//!     Check::new(worker).stream("events").redelivers_within(Duration::from_secs(10)).test_main()
//! }
//! ```
//!
//! For a library with a format of its own, give [`Subject::profile`] a profile with a `send` driver.
//!
//! # Run a check and read its report
//!
//! [`Check::run`] prints nothing. It returns a [`Report`], or an [`Error`] if the run could not start. A scenario that
//! fails is a result in the report, and not an error.
//!
//! ```no_run
//! use sinkcheck::{Check, Outcome, ReportFormat, Subject};
//!
//! let report = Check::new(Subject::command(["python3", "adapter.py"])).filter("cdc/nulls/*").run()?;
//! for result in report.scenarios() {
//!     if result.outcome == Outcome::Failed {
//!         println!("{}: {}", result.id, result.message);
//!     }
//! }
//! report.write(ReportFormat::Html, "target/sinkcheck.html")?;
//! assert!(report.conforms(), "{report}");
//! # Ok::<(), sinkcheck::Error>(())
//! ```
//!
//! # Choose the server
//!
//! By default a check takes the first of these that works: Redis in Docker, a local `redis-server`, or the built-in
//! simulator. With `CI` set, it does not fall back to the simulator. To choose a server, set
//! `SINKCHECK_SERVER` or call [`Check::server`].
//!
//! # Cargo features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `cli` | Yes | The `sinkcheck` command. A test does not need it, and builds faster with `default-features = false` |
//! | `docker` | Yes | Servers in containers |
//! | `ring` | No | TLS to a Docker engine, and TLS on older processors. It can change the provider that rustls picks in your sink |
//!
//! Without `cli`, the references read a PKCS#12 trust store only if `sinkcheck-reference` has its feature `pkcs12`.
//!
//! Cargo builds each crate once, with the features of everyone who uses it. So sinkcheck turns on no feature that changes
//! what a sink writes or how it connects: none of `redis` or `serde_json`, and no crypto provider of rustls. These effects
//! remain in your tests, though not in your binary:
//!
//! | Crate | Effect |
//! |---|---|
//! | `rustls` | `tls12` is on, so a client also offers TLS 1.2 |
//! | `rustls`, with `ring` or on neither x86-64 nor AArch64 | Its `ring` provider is on. Unless your sink names its provider, rustls may panic only in your tests, or only outside them |
//! | `regex`, `minijinja` | Their default features are on, so a pattern or template may work only in tests |
//! | `clap`, `textwrap` | Text is wrapped differently |
//! | `tokio` and others | More of their API is there |

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the lower layers have items that only the command uses")
)]

mod blackbox;
#[cfg(feature = "cli")]
mod cli;
mod contract;
mod contracts;
mod model;
mod report;
mod run;
mod server;
mod subject;
mod suite;
mod system;
mod tap;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
mod tools;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as __cli_main;
pub use model::diff::Diff;
pub use model::error::Error;
pub use report::{Outcome, Report, ReportFormat, ScenarioResult};
pub use run::Check;
#[doc(no_inline)]
pub use sinkcheck_reference::cdc;
pub use subject::Sink;
pub use subject::{Adapter, BoxError, Subject};

impl Check {
    /// The built-in suite, on the server that `SINKCHECK_SERVER` names or `auto` finds.
    pub fn new(subject: Subject) -> Self {
        Self::with_options(run::Options::new(contracts::builtin(), subject))
    }

    /// The `main` of a test target with `harness = false`. Each scenario is a test named by its id, so filters, `--list`
    /// and nextest work. One that the subject or the server cannot support is ignored, with the reason.
    ///
    /// With `SINKCHECK_BLESS=1` it first writes the pages of the selected tests, as [`Check::bless`] says, and starts a
    /// suite in each [`Check::suite`] folder that is missing.
    ///
    /// Under `cargo test`, `auto` tries Docker first, and pulls the image if it is missing. Under nextest, which starts a
    /// process for each test, `auto` tries a `local` server first. If there is none, the process that lists the tests
    /// pulls the image, and no test does. With the server `docker`, any process that lacks the image pulls it. Without the
    /// Cargo feature `docker`, nothing is pulled.
    ///
    /// If Docker's engine is not at the default socket and `DOCKER_HOST` is not set, this starts the program again with
    /// that variable. What `main` did before the call is then done twice. [`Check::run`] cannot do that, and its error
    /// gives the value to set.
    ///
    /// | Case | `cargo test` | nextest |
    /// |---|---|---|
    /// | A scenario that the subject or the server does not support | Ignored | Skipped |
    /// | A known failure, or a scenario that needs a promise or `SSL_CERT_FILE` | It runs, and is ignored unless it fails the run | Skipped. The test `CONTRACT/ignored-scenarios` runs these, so let your filters select it |
    /// | A scenario that turns out to be unsupported as it runs | Ignored | Passed, since nextest cannot skip a test that has started. Its output says so |
    /// | A mistake in a page or a feature, or a scenario that could not be judged | One test fails | The same |
    /// | Every selected scenario is unsupported | The run fails | The same, unless your filter also selects other tests |
    /// | No server | One error | Each test fails |
    /// | The scenarios cannot be listed | One error | The test `sinkcheck/setup` fails |
    /// | Blessing | The selected scenarios must pass | All must pass, and the selected pages are written |
    ///
    /// nextest hides the output of a test that passes. `--success-output final` shows each row of `delivery`'s table, and
    /// the warnings of blessing. If two test targets share a suite, bless with `--test NAME`, from the sink that you trust.
    pub fn test_main(self) -> std::process::ExitCode {
        let options = self.into_options();
        // The reference relay and worker are this same executable, started again with other arguments.
        if let Some(settings) = subject::reference_worker::settings_of_this_process() {
            return subject::reference_worker::main(&settings);
        }
        if options.registry.is_reference_process() {
            return contracts::relay_main(std::env::args_os().last().unwrap_or_default().as_ref());
        }
        options.use_dockers_engine();
        contract::kinds::enable_reference_programs();
        run::libtest::run(options, libtest_mimic::Arguments::from_args())
    }

    /// For this crate's own tests, whose arguments belong to libtest.
    #[doc(hidden)]
    pub fn __test_main_with(self, args: &[&str]) -> std::process::ExitCode {
        run::libtest::run(self.into_options(), libtest_mimic::Arguments::from_iter(["test"].iter().chain(args)))
    }
}
