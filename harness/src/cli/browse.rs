//! `sinkcheck list` and `sinkcheck steps`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use super::check::{DeploymentArgs, SuiteArgs};
use super::{editor, print};
use crate::contract::Registered;
use crate::contracts;
use crate::model::escape::printable;
use crate::run::{ContractChoice, Options, Selection, planned_deployment};
use crate::subject::Subject;
use crate::suite::Pages;

#[derive(clap::Args)]
pub(super) struct ListArgs {
    #[command(flatten)]
    suite: SuiteArgs,
    /// Also print each scenario's tags and file:line
    #[arg(long)]
    long: bool,
    #[command(flatten)]
    deployment: DeploymentArgs,
}

/// The ids that `check` would run with the same flags.
pub(super) fn list(args: ListArgs) -> anyhow::Result<ExitCode> {
    // Pages are not read, so that a new scenario can be listed before it is blessed.
    let mut options = args.suite.apply(reference_options()).with_custom_contracts()?;
    args.deployment.apply(&mut options);
    let contracts = ContractChoice::new(&options)?.contracts(None)?;
    let deployment = planned_deployment(&options, &contracts)?;
    let selection = Selection::read(&options, &contracts, deployment, Pages::Rewrite)?;
    let mut out = String::new();
    for scenario in selection.cases().iter().map(|case| &case.scenario) {
        out.push_str(&printable(&scenario.id));
        if args.long {
            let tags: Vec<_> = scenario.tags.iter().map(|tag| format!("@{tag}")).collect();
            write!(out, "\t{}\t{}:{}", printable(&tags.join(" ")), printable(&scenario.file), scenario.line)?;
        }
        out.push('\n');
    }
    print(&out)?;
    Ok(ExitCode::SUCCESS)
}

#[derive(clap::Args)]
pub(super) struct StepsArgs {
    /// cdc, cloudevents, delivery, processing, relay, routing, streams, a custom contract's name, or all [default: the one that a --suite declares, or cdc]
    #[arg(long, value_name = "NAME")]
    contract: Option<String>,
    /// A suite that declares a custom contract
    #[arg(long, value_name = "DIR")]
    suite: Vec<PathBuf>,
    /// How to print them
    #[arg(long, default_value = "text")]
    format: StepsFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StepsFormat {
    /// For people
    Text,
    /// For programs
    Json,
    /// Step definitions for Cucumber's language server; save them as features/sinkcheck-steps.js
    Cucumber,
}

pub(super) fn steps(args: &StepsArgs) -> anyhow::Result<ExitCode> {
    let options = Options { contract: args.contract.clone(), suites: args.suite.clone(), ..reference_options() };
    let contracts = ContractChoice::new(&options.with_custom_contracts()?)?.contracts(None)?;
    print(&match args.format {
        StepsFormat::Text => steps_as_text(&contracts),
        StepsFormat::Json => editor::json(&contracts),
        StepsFormat::Cucumber => editor::glue(&contracts),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn reference_options() -> Options {
    Options::new(contracts::builtin(), Subject::reference())
}

fn steps_as_text(contracts: &[Arc<Registered>]) -> String {
    let mut out = String::from(
        "{string} is text in double quotes, {strings} several with commas, {int} an integer, {word} one word and {text}\n\
         the rest of the line. a/b is a choice, and (s) is optional.\n",
    );
    for contract in contracts {
        let _ = write!(out, "\n# {}\n\n", contract.name);
        for phrase in contract.phrases() {
            let _ = writeln!(out, "{:5} {}\n        {}", phrase.keyword, phrase.pattern, phrase.about);
        }
    }
    out
}
