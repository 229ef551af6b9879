//! The `relay` contract: a program that moves packages between lists, as its YAML file says.
//!
//! `steps` is the vocabulary, `lint` finds steps that could have no effect, `plan` turns the `Given` steps into the
//! file, and `execute` runs the other steps. A relay never says that it is done, so `watch` reads the lists until they
//! satisfy `expect`, and again a moment later. `reservations` refuses a file that names someone else's path or server.

mod execute;
mod expect;
mod first_package;
mod lint;
mod plan;
mod process;
mod reference;
mod reservations;
mod status;
mod steps;
mod watch;

pub(super) use execute::Relay;
pub(crate) use reference::main;

/// The placeholder for the file's path in the subject's command line.
const CONFIG: &str = "{config}";

type Package = Vec<u8>;
