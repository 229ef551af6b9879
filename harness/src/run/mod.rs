//! Running scenarios on a subject. It knows no contract: it is handed a registry.
//!
//! Every run starts in one way. [`Startup::greet`] starts the subject and finds the contracts, the caller selects
//! scenarios, and [`Startup::run`] starts the servers, lends a [`Runner`], and cleans up.
//!
//! Each module uses only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `options`, `rerun` | What the user asked for, and the command that asks for one scenario again |
//! | `contract_choice`, `selection` | Which contracts run, and which scenarios |
//! | `writers` | The subject as a writer of events or as a worker |
//! | `deployment` | Whether the subject and the servers can have the topology that is asked for |
//! | `subject`, `stage` | The started subject; and the subject with the servers, on which scenarios run |
//! | `scenario` | One scenario, from its first step to its verdict |
//! | `engine`, `lanes` | Many scenarios at once, and their order |
//! | `runner`, `judge` | The start and the end of a run; verdicts become a report |
//! | `bless`, `libtest` | Writing golden pages; each scenario as a test |
//! | `check` | The public builder of the options |

pub(crate) mod bless;
mod check;
mod contract_choice;
mod deployment;
mod engine;
mod judge;
mod lanes;
pub(crate) mod libtest;
mod options;
pub(crate) mod rerun;
mod runner;
mod scenario;
mod selection;
mod stage;
mod subject;
mod writers;

pub use check::Check;
pub(crate) use contract_choice::ContractChoice;
pub(crate) use judge::{Progress, run_check};
pub(crate) use options::{Options, TapHost};
pub(crate) use runner::{Runner, Startup};
pub(crate) use scenario::Verdict;
pub(crate) use selection::Selection;
pub(crate) use subject::planned_deployment;
