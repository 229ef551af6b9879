//! The `relay` contract: a program that moves packages between lists, as its YAML file says.
//!
//! 1. `steps` reads each step into an `action`.
//! 2. `plan` finds mistakes in the scenario, and turns its `Given` steps into the relay's file.
//! 3. `execute` starts the relay, and runs the other steps.
//! 4. `compare` says how the lists differ from what a step expects.

mod action;
mod compare;
mod execute;
mod package;
mod plan;
mod reference;
mod steps;

pub(super) use execute::Relay;
pub(crate) use reference::main;
