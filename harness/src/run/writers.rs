//! The subject as a program that is watched from outside: as a writer of events, as a worker, or as both.

use std::rc::Rc;
use std::sync::Arc;

use super::contract_choice::ContractChoice;
use super::options::{NO_DEADLINE, Options};
use crate::contract::Registered;
use crate::model::error::Error;
use crate::subject::{Kind, Launch, Profile, Role, Writer, Writers, reference_worker};

/// One for each of these contracts that judges a program so.
pub(super) fn prepare(
    options: &Options,
    choice: &ContractChoice<'_>,
    contracts: &[Arc<Registered>],
) -> Result<Writers, Error> {
    let roles = Vec::from_iter(contracts.iter().filter_map(|contract| contract.kind.role()));
    refuse_unused_options(options, &roles).map_err(|cause| Error::Usage(cause.into()))?;
    let mut writers = Vec::new();
    for contract in contracts {
        let Some(role) = contract.kind.role() else { continue };
        let mut own = if roles.len() > 1 { options.writer.only_for(role) } else { options.writer.clone() };
        if options.is_debugging {
            own.recovers_within.get_or_insert(NO_DEADLINE);
        }
        let launch = launch(options, choice, contract, role).map_err(Error::Usage)?;
        writers.push(Writer::new(launch, &own).map_err(Error::Usage)?);
    }
    // A run has one deployment, so a replica that one contract needs is there for the other too.
    let has_replica = writers.iter().any(|writer| writer.deployment.has_replica);
    for writer in &mut writers {
        writer.deployment.has_replica = has_replica;
    }
    Ok(Writers(writers.into_iter().map(Rc::new).collect()))
}

fn refuse_unused_options(options: &Options, roles: &[Role]) -> Result<(), &'static str> {
    let given = &options.writer;
    if !roles.contains(&Role::Worker) && !given.worker.is_empty() {
        return Err("--stream, --list, --redelivers-within, --at-most-once and --parked need --contract processing");
    }
    if !roles.contains(&Role::Writer) && !given.keys.is_empty() {
        return Err("the globs of --key need --contract delivery");
    }
    if !roles.is_empty() || given.is_empty() {
        return Ok(());
    }
    if given.topology.is_some() || given.tls {
        return Err("--topology and --tls need --contract delivery or processing");
    }
    Err("--promise, --recovers-within and --long-run need --contract delivery or processing")
}

fn launch(options: &Options, choice: &ContractChoice<'_>, contract: &Registered, role: Role) -> Result<Launch, String> {
    if let Some(profile) = choice.profile() {
        if profile.role() != role {
            return Err(format!("the profile is for {}, not {}", profile.role().contract(), role.contract()));
        }
        return Ok(Launch::Program(profile.clone()));
    }
    let profile = match (&options.subject.0, contract.kind.writer_protocol()) {
        (Kind::Command(words), _) if role == Role::Worker => Profile::for_worker(words, &options.writer.worker)?,
        (Kind::Command(words), _) if options.subject.is_plain_writer() => Profile::for_driver(words)?,
        (_, Some(protocol)) => {
            return Ok(Launch::Adapter(options.subject.clone().into(), options.registry.reference(), protocol));
        }
        (_, None) => reference_worker::profile(&options.writer)?,
    };
    Ok(Launch::Program(profile.into()))
}
