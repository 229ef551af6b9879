//! Steps that send database changes to a sink, through the adapter protocol of `cdc`.
//!
//! The contract `cdc` and every custom contract are built from these parts. Data flows one way:
//!
//! 1. [`steps`] has groups of steps, which read Gherkin into an [`Action`]. A contract lists the groups that it offers.
//! 2. [`PlanReader`] reads the actions into a [`Plan`]: the sink's [`Setup`], and each [`Write`].
//! 3. [`execute`] opens the sink, changes the server and makes the writes. A [`History`] keeps their results.
//! 4. [`wire`] checks the sink's commands. Each contract compares what is stored in its own way.
//!
//! A failure in this folder names a rule of `cdc`. A custom contract removes that rule.

mod action;
mod change;
pub(crate) mod execute;
mod fault;
mod history;
mod plan;
mod setup;
pub(crate) mod steps;
pub(crate) mod wire;

pub(crate) use action::{
    Action, CommandCheck, Declaration, Expectation, GeneratedWrite, NamedValues, OldEntry, ServerStep, Source,
    StreamCheck,
};
pub(crate) use change::InputChange;
pub(crate) use fault::WriteFault;
pub(crate) use history::{History, WriteResult};
pub(crate) use plan::{KeyNames, Plan, PlanReader, Write, declare_needs};
pub(crate) use setup::{CHOICES, METADATA, Setup, Trim, TrustStore, configuration_names};
