//! `check`, `list`, `steps`, `export` and `reference`.

#[cfg(unix)]
mod adapters;
mod cdc_steps;
mod cloudevents_steps;
#[cfg(all(feature = "docker", unix))]
mod docker;
#[cfg(unix)]
mod editor;
#[cfg(unix)]
mod first_verdict;
mod fuzz;
#[cfg(target_os = "linux")]
mod health;
pub(crate) mod in_process;
#[cfg(unix)]
mod reports;
mod selection;
#[cfg(unix)]
mod servers;
mod suites;
mod vectors;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{BINARY, Run, command, finish, outcomes, report, run};

const ONE: &str = "cdc/nulls/a-null-column-is-listed";
