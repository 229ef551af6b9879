//! Which contracts a run takes: those that the user names, or else those that the suites or the subject declare.

use std::sync::Arc;

use super::options::Options;
use crate::contract::kinds::Candidate;
use crate::contract::{Registered, Registry};
use crate::model::error::Error;
use crate::model::wording::unknown;
use crate::subject::{Hello, Kind, Profile, Role, Subject};

const ALL: &str = "all";

type Contracts = Vec<Arc<Registered>>;

pub(crate) struct ContractChoice<'a> {
    registry: &'a Registry,
    subject: &'a Subject,
    /// The value of `--contract`. For a driver, a worker or a profile it defaults to the one contract that can judge them.
    name: Option<&'a str>,
    more_names: &'a [String],
    /// It can name the contract, so it is read here. It may be a pipe, so it is read only here.
    profile: Option<Arc<Profile>>,
}

impl<'a> ContractChoice<'a> {
    pub(crate) fn new(options: &'a Options) -> Result<Self, Error> {
        let mut name = options.contract.as_deref();
        let is_open = matches!(name, None | Some(ALL));
        let named_role = name.and_then(|name| options.registry.named(name)?.kind.role());
        let mut profile = None;
        if let Kind::Profile(file) = &options.subject.0
            && (is_open || named_role.is_some())
        {
            let read =
                Profile::read(file, named_role, &options.writer.worker).map_err(|cause| Error::Suite(vec![cause]))?;
            name = Some(read.role().contract());
            profile = Some(Arc::new(read));
        } else if is_open && let Some(role) = implied_role(options) {
            name = Some(role.contract());
        }
        Ok(Self {
            registry: &options.registry,
            subject: &options.subject,
            name,
            more_names: &options.more_contracts,
            profile,
        })
    }

    pub(super) fn profile(&self) -> Option<&Arc<Profile>> {
        self.profile.as_ref()
    }

    /// Whether the user has chosen a contract that judges drivers, workers or profiles.
    pub(super) fn is_for_writers(&self) -> bool {
        let contract = self.name.and_then(|name| self.registry.named(name));
        contract.is_some_and(|contract| contract.judges_writers())
    }

    /// Whether the subject speaks the adapter protocol in this run.
    pub(super) fn has_adapter(&self) -> Result<bool, Error> {
        match self.name {
            None | Some(ALL) => Ok(!matches!(self.subject.0, Kind::Profile(_))),
            Some(name) => match self.registry.named(name) {
                Some(contract) => contract.kind.needs_hello(self.subject).map_err(Error::Usage),
                None => Ok(false),
            },
        }
    }

    /// What to add when a command does not answer `hello`, in case it was meant as a driver.
    pub(super) fn driver_hint(&self) -> String {
        let Kind::Command(words) = &self.subject.0 else { return String::new() };
        if self.is_for_writers() {
            "\nThe command holds none of {url}, {port} and {nodes}, so it was taken for an adapter and not a driver."
                .into()
        } else if Profile::is_driver(words) {
            "\nIf the command is a driver, use --contract delivery.".into()
        } else if let Err(cause) = Profile::check_spelling(words) {
            format!("\nIf it is a driver, {cause}.")
        } else {
            String::new()
        }
    }

    /// The chosen contracts. There is at least one. `hello` is there when the subject is an adapter.
    pub(crate) fn contracts(&self, hello: Option<&Hello>) -> Result<Contracts, Error> {
        let declared = hello.map(|hello| hello.contracts.as_slice()).unwrap_or_default();
        let mut contracts = match self.name {
            Some(name) => self.named(name, declared)?,
            None => self.by_default(declared)?,
        };
        for name in self.more_names {
            for contract in self.named(name, declared)? {
                if contracts.iter().all(|known| known.name != contract.name) {
                    contracts.push(contract);
                }
            }
        }
        Ok(contracts)
    }

    /// The same without those that the subject cannot run: a custom contract has no reference.
    pub(super) fn runnable(&self, hello: Option<&Hello>) -> Result<Contracts, Error> {
        let mut contracts = self.contracts(hello)?;
        if !self.subject.is_reference() {
            return Ok(contracts);
        }
        let first = contracts[0].name.clone();
        contracts.retain(|contract| !contract.is_declared());
        if contracts.is_empty() {
            return Err(Error::Usage(format!(
                "the contract {first} has no reference: give your sink's adapter after --, or choose a built-in --contract"
            )));
        }
        Ok(contracts)
    }

    /// `declared` is the list of contracts in the subject's answer to `hello`.
    fn by_default(&self, declared: &[String]) -> Result<Contracts, Error> {
        let custom: Contracts = self.registry.all().iter().filter(|known| known.is_declared()).cloned().collect();
        if let Some(first) = custom.first() {
            if !self.subject.is_reference() && !serves(declared, first) {
                return Err(undeclared(declared, first.protocol));
            }
            return Ok(custom);
        }
        if self.subject.is_reference() {
            return Ok(vec![self.registry.default_contract().clone()]);
        }
        self.all(declared)
    }

    fn all(&self, declared: &[String]) -> Result<Contracts, Error> {
        let mut contracts = self.registry.all().to_vec();
        if self.subject.is_reference() {
            return Ok(contracts);
        }
        contracts.retain(|contract| contract.judges_adapters() && serves(declared, contract));
        if contracts.is_empty() {
            return Err(undeclared(declared, "any that sinkcheck can check an adapter against"));
        }
        Ok(contracts)
    }

    fn named(&self, name: &str, declared: &[String]) -> Result<Contracts, Error> {
        if name == ALL {
            return self.all(declared);
        }
        let Some(contract) = self.registry.named(name) else {
            return Err(Error::Usage(unknown("contract", name, self.registry.names().chain([ALL]))));
        };
        if !self.subject.is_reference() {
            let candidate = Candidate { subject: self.subject, declared, contract: name, protocol: contract.protocol };
            contract.kind.accept(&candidate).map_err(Error::Usage)?;
        }
        Ok(vec![contract.clone()])
    }
}

/// What the command and the options show the subject to be, if no one contract is named.
fn implied_role(options: &Options) -> Option<Role> {
    let subject = &options.subject;
    // Only the reference can be judged as a worker and by other contracts too.
    let wants_several = subject.is_reference() && (options.contract.is_some() || !options.more_contracts.is_empty());
    if subject.is_worker_command() || (options.writer.worker.has_queue() && !wants_several) {
        Some(Role::Worker)
    } else if subject.is_plain_writer() {
        Some(Role::Writer)
    } else {
        None
    }
}

fn serves(declared: &[String], contract: &Registered) -> bool {
    declared.iter().any(|name| name == contract.protocol)
}

fn undeclared(declared: &[String], wanted: &str) -> Error {
    Error::Usage(format!("the subject declares the contracts {declared:?}, and not {wanted}"))
}
