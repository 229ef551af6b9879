//! A conformance harness for programs that write events to Redis.
//!
//! A [`Check`] runs a contract's Gherkin scenarios on a [`Subject`], through a recording proxy, against a server, and
//! compares what was stored with golden pages. To make each scenario a test of your own crate, implement [`Sink`] and
//! add a test target with `harness = false`:
//!
//! ```no_run
//! use sinkcheck::cdc::{Change, Entity, Options};
//! use sinkcheck::{BoxError, Check, Sink, Subject};
//!
//! # struct MySink;
//! # impl MySink { async fn connect(_: Options) -> Result<Self, BoxError> { Ok(Self) } }
//! # impl Sink for MySink { async fn write(&mut self, _: &Entity, _: &[Change]) -> Result<(), BoxError> { Ok(()) } }
//! fn main() -> std::process::ExitCode {
//!     Check::new(Subject::sink("my-sink", MySink::connect)).test_main()
//! }
//! ```
//!
//! Each module uses only those below it in this table.
//!
//! | Module | Its job |
//! |---|---|
//! | `cli` | The commands |
//! | `tools` | `encode`, `generate`, `audit`, `diff` and `fuzz`, which are about `cdc` data |
//! | `contracts` | The steps of each built-in contract |
//! | `run` | Runs scenarios, for `check`, `--bless`, `cargo test` and `fuzz` |
//! | `suite`, `report` | Load and lint scenarios; show the results |
//! | `blackbox` | Records what becomes of the events of a program that is watched from outside |
//! | `contract` | The trait that a contract implements, and what its steps can use |
//! | `subject`, `server`, `tap` | The thing under test, clean servers, and the proxy between them |
//! | `system`, `model` | Processes, files and signals; errors, diffs and text |
//!
//! `cli` and `tools` are compiled only with the feature `cli`. It is a default, so that `cargo install` works; a test
//! builds faster without it.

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
pub use contracts::Sink;
pub use model::diff::Diff;
pub use model::error::Error;
pub use report::{Outcome, Report, ReportFormat, ScenarioResult};
pub use run::Check;
#[doc(no_inline)]
pub use sinkcheck_reference::cdc;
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
    /// suite in each [`Check::suite`] folder that is missing. Under nextest, which starts a process for each test, `auto`
    /// prefers a `local` server.
    ///
    /// If Docker's engine is not at the default socket and `DOCKER_HOST` is not set, this starts the program again with
    /// that variable. What `main` did before the call is then done twice.
    pub fn test_main(self) -> std::process::ExitCode {
        let options = self.into_options();
        // The reference relay is this same executable, started again with other arguments.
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
