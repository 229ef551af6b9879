//! The subject of a run, once it has started. An adapter is asked `hello` first, because its answer decides which
//! contracts run and which scenarios it cannot take.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::contract_choice::ContractChoice;
use super::options::Options;
use super::{deployment, writers};
use crate::contract::Registered;
use crate::model::deployment::Deployment;
use crate::model::error::Error;
use crate::model::redact::redact;
use crate::report::SubjectInfo;
use crate::server::{Choice, Needs, ServerInfo};
use crate::subject::{AdapterOptions, Adapters, Hello, Kind, Subjects, Unsupported, Writer};
use crate::system::runtime::SignalGuard;
use crate::tap::PlatformStore;

pub(super) struct StartedSubject {
    /// The contracts that judge it. There is at least one.
    contracts: Vec<Arc<Registered>>,
    hello: Option<Hello>,
    unsupported: Unsupported,
    /// Whether it was given `--tap-host`, and so cannot reach this machine's loopback.
    is_remote: bool,
    subjects: Subjects,
    /// The files that an adapter is told to trust.
    _trust_store: Option<PlatformStore>,
}

impl StartedSubject {
    pub(super) async fn start(options: &Options, server: &Choice, guard: &SignalGuard) -> Result<Self, Error> {
        let choice = ContractChoice::new(options)?;
        let has_adapter = choice.has_adapter()?;
        let is_program = options.subject.is_command();
        let trust_store = if has_adapter && is_program { Some(new_trust_store()?) } else { None };
        let adapters = Adapters::new(AdapterOptions {
            subject: options.subject.clone(),
            reference: options.registry.reference(),
            env: trust_store.iter().flat_map(PlatformStore::env).collect(),
            timeout: options.deadline(),
            is_live: options.is_live(),
            jobs: options.jobs.unwrap_or(4),
        });
        let mut hello = None;
        if has_adapter {
            // A subject in this process answers at once, and is started even after a signal: `fuzz` needs the reference
            // to save what it has found.
            let answer = tokio::select! {
                answer = adapters.greet(further_adapters(options, &choice, server)) => answer,
                () = guard.interrupted(), if is_program => return Err(Error::Interrupted),
            };
            hello = Some(answer.map_err(|cause| Error::Subject(cause + &choice.driver_hint()))?);
        }
        let unsupported = Unsupported::read(&options.subject, hello.as_ref()).map_err(Error::Subject)?;
        let contracts = choice.runnable(hello.as_ref())?;
        let writers = writers::prepare(options, &choice, &contracts)?;
        for writer in &writers.0 {
            deployment::check_subject(options, writer, &unsupported)?;
            deployment::check_choice(writer.deployment, server)?;
        }
        Ok(Self {
            contracts,
            hello,
            unsupported,
            is_remote: options.tap.is_some(),
            subjects: Subjects { subject: options.subject.clone(), adapters, writers },
            _trust_store: trust_store,
        })
    }

    pub(super) fn contracts(&self) -> &[Arc<Registered>] {
        &self.contracts
    }

    /// The subject in each form that a contract may need.
    pub(super) fn subjects(&self) -> &Subjects {
        &self.subjects
    }

    /// The servers that a writer is judged on. The default, if no contract judges it as one.
    pub(super) fn deployment(&self) -> Deployment {
        self.subjects.writers.deployment()
    }

    pub(super) fn warnings(&self) -> &[String] {
        &self.unsupported.warnings
    }

    /// Its name and version for a report. Some contracts judge the server itself.
    pub(super) fn info(&self, server: &ServerInfo) -> SubjectInfo {
        if let Some(profile) = self.subjects.writers.0.iter().find_map(|writer| writer.profile())
            && !self.subjects.subject.is_reference()
        {
            return SubjectInfo { name: profile.name.clone(), version: profile.version.clone() };
        }
        match (&self.hello, &self.subjects.subject.0) {
            (Some(hello), Kind::Command(words)) if hello.name.is_empty() => {
                SubjectInfo { name: command_name(words), version: hello.version.clone() }
            }
            (Some(hello), _) => SubjectInfo { name: redact(&hello.name).into_owned(), version: hello.version.clone() },
            (None, Kind::Command(words)) => SubjectInfo { name: command_name(words), version: String::new() },
            (None, _) if self.contracts[0].kind.is_server() => {
                SubjectInfo { name: format!("the {} server", server.kind), version: server.version.clone() }
            }
            (None, _) => SubjectInfo { name: "sinkcheck-reference".into(), version: env!("CARGO_PKG_VERSION").into() },
        }
    }

    /// The subject as this contract watches it, if it watches from outside.
    fn writer_for(&self, contract: &Registered) -> Option<&Writer> {
        Some(self.subjects.writers.of(contract.kind.role()?)?)
    }

    /// Why it cannot run a scenario with these needs.
    pub(super) fn lacks(&self, contract: &Registered, needs: &Needs) -> Option<String> {
        let needs_loopback = needs.is_cluster() || needs.loopback;
        let writer = self.writer_for(contract);
        let profile = writer.and_then(|writer| writer.profile());
        if needs.tls && self.unsupported.tls {
            Some("the subject does not support tls".into())
        } else if needs.is_cluster() && self.unsupported.cluster {
            Some("the subject does not support cluster".into())
        } else if needs_loopback && self.is_remote {
            Some("it needs this machine's loopback, and --tap-host is given".into())
        } else if let Some(promise) = writer.and_then(|writer| writer.unmade(&needs.promises)) {
            Some(format!("the program does not promise {promise}"))
        } else if needs.all_addresses && profile.is_some_and(|profile| !profile.uses("nodes")) {
            Some("the program is given only the first address: it does not use {nodes}".into())
        } else if needs.signals && writer.is_some_and(|writer| !writer.can_be_signalled()) {
            Some("the sink cannot be sent a signal: it needs a process of its own, on Unix".into())
        } else {
            None
        }
    }

    /// Whether it is known that such a scenario is unsupported at best, although it runs and may fail.
    pub(super) fn cannot_pass(&self, contract: &Registered, needs: &Needs) -> bool {
        // The reference is in this process too, but the harness gives it directly what the variable would.
        if needs.environment_to_pass && self.subjects.subject.is_embedded() {
            return true;
        }
        self.writer_for(contract).is_some_and(|writer| writer.unmade(&needs.promises_to_pass).is_some())
    }
}

fn new_trust_store() -> Result<PlatformStore, Error> {
    PlatformStore::new().map_err(|cause| Error::Subject(format!("cannot make certificates: {cause}")))
}

/// How many more adapters the run is sure to want, before the first has said which contracts it serves.
fn further_adapters(options: &Options, choice: &ContractChoice<'_>, server: &Choice) -> usize {
    let is_one_scenario = match options.criteria.filters.as_slice() {
        [only] => !only.contains('*') && only.matches('/').count() > 1,
        _ => false,
    };
    if choice.is_for_writers() || is_one_scenario || matches!(server, Choice::Url(..)) {
        return 0;
    }
    options.fixed_jobs().unwrap_or(options.registry.default_contract().jobs) - 1
}

/// The servers that a run of these contracts would have, found without starting the subject.
pub(crate) fn planned_deployment(options: &Options, contracts: &[Arc<Registered>]) -> Result<Deployment, Error> {
    let choice = ContractChoice::new(options)?;
    Ok(writers::prepare(options, &choice, contracts)?.deployment())
}

fn command_name(words: &[OsString]) -> String {
    let program = words.first().and_then(|program| Path::new(program).file_name());
    program.unwrap_or_default().to_string_lossy().into_owned()
}
