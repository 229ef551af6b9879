//! Which contracts and scenarios a run takes.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::Check;
use super::check::NO_DEADLINE;
use crate::contract::Registered;
use crate::contract::kinds::Candidate;
use crate::model::error::Error;
use crate::model::wording::unknown;
use crate::server::Choice;
use crate::subject::{Hello, Kind, Launch, Profile, Writer};
use crate::suite::{Case, Pages, Source, Suite, declared, select};

/// The scenarios of a run.
pub(crate) struct Selection {
    pub(crate) contracts: Vec<Arc<Registered>>,
    pub(crate) suite: Arc<Suite>,
    pub(crate) selected: Vec<Arc<Case>>,
    pub(crate) known_failures: HashSet<String>,
}

impl Selection {
    /// Keeps the selected scenarios whose ids are wanted, and lints any that have not been linted yet.
    pub(super) fn keep_linted(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<(), Error> {
        self.selected.retain(|case| is_wanted(case.id()));
        let problems: Vec<_> = self.selected.iter().filter_map(|case| case.lint().err()).collect();
        if problems.is_empty() { Ok(()) } else { Err(Error::Suite(problems)) }
    }
}

impl Check {
    /// Adds the contracts that the suites declare. Every run starts with this, once.
    pub(crate) fn with_declared_contracts(&self) -> Result<Self, Error> {
        Ok(Self { registry: declared::add_contracts(&self.registry, &self.suites)?, ..self.clone() })
    }

    /// Leaves out the contracts that the subject cannot run: a suite's own contract has no reference.
    pub(super) fn runnable(&self, mut contracts: Vec<Arc<Registered>>) -> Result<Vec<Arc<Registered>>, Error> {
        let name = contracts[0].name.clone();
        contracts.retain(|contract| !(contract.is_declared() && matches!(self.subject.0, Kind::Reference)));
        match contracts.is_empty() {
            true => Err(Error::Usage(format!(
                "the contract {name} has no reference: give your sink's adapter after --, or choose a built-in --contract"
            ))),
            false => Ok(contracts),
        }
    }

    fn contract_for_writers(&self) -> Option<&Arc<Registered>> {
        self.registry.all().iter().find(|known| known.judges_writers())
    }

    /// The value of `--contract`. For a driver or a profile it defaults to the one contract that can judge them.
    fn contract_name(&self) -> Option<&str> {
        match (self.contract.as_deref(), self.contract_for_writers()) {
            (None | Some("all"), Some(contract)) if self.subject.is_plain_writer() => Some(&contract.name),
            (name, _) => name,
        }
    }

    /// Whether the subject speaks the adapter protocol in this run.
    pub(super) fn has_adapter(&self) -> Result<bool, Error> {
        match self.contract_name() {
            None | Some("all") => Ok(!matches!(self.subject.0, Kind::Profile(_))),
            Some(name) => match self.registry.named(name) {
                Some(contract) => contract.kind.needs_hello(&self.subject).map_err(Error::Usage),
                None => Ok(false),
            },
        }
    }

    /// How many more adapters the run is sure to want, before the first has said which contracts it serves.
    pub(super) fn further_adapters(&self, server: &Choice) -> usize {
        let is_for_writers =
            self.contract_for_writers().is_some_and(|contract| self.contract_name() == Some(&contract.name));
        let is_one_scenario =
            matches!(&self.criteria.filters[..], [only] if !only.contains('*') && only.matches('/').count() > 1);
        let is_alone = is_for_writers || is_one_scenario || matches!(server, Choice::Url(..));
        if is_alone { 0 } else { self.fixed_jobs().unwrap_or(self.registry.default_contract().jobs) - 1 }
    }

    /// What to add when a command does not answer `hello`, in case it was meant as a driver.
    pub(super) fn driver_hint(&self) -> String {
        let Kind::Command(words) = &self.subject.0 else { return String::new() };
        let contract = self.contract_name().and_then(|name| self.registry.named(name));
        match Profile::check_spelling(words) {
            _ if contract.is_some_and(|contract| contract.judges_writers()) => {
                "\nThe command holds neither {url} nor {port}, so it was taken for an adapter and not a driver.".into()
            }
            _ if Profile::is_driver(words) => "\nIf the command is a driver, use --contract delivery.".into(),
            Err(cause) => format!("\nIf it is a driver, {cause}."),
            _ => String::new(),
        }
    }

    /// The subject as a writer of events, if one of these contracts judges it so.
    pub(super) fn as_writer(&self, contracts: &[Arc<Registered>]) -> Result<Option<Writer>, Error> {
        let protocol = contracts.iter().find_map(|contract| contract.kind.writer_protocol());
        let launch = match (protocol, &self.subject.0) {
            (None, _) if self.writer.is_empty() => return Ok(None),
            (None, _) => {
                let name = self.contract_for_writers().map_or("", |contract| &contract.name);
                return Err(Error::Usage(format!(
                    "--promise, --key, --recovers-within and --long-run need --contract {name}"
                )));
            }
            (_, Kind::Profile(file)) => {
                Launch::Program(Profile::read(file).map_err(|cause| Error::Suite(vec![cause]))?.into())
            }
            (_, Kind::Command(words)) if self.subject.is_plain_writer() => {
                Launch::Program(Profile::for_driver(words).map_err(Error::Usage)?.into())
            }
            (Some(contract), _) => Launch::Adapter(self.subject.clone().into(), self.registry.reference(), contract),
        };
        let mut options = self.writer.clone();
        options.recovers_within = options.recovers_within.or(self.is_debugging.then_some(NO_DEADLINE));
        Writer::new(launch, &options).map(Some).map_err(Error::Usage)
    }

    /// The contracts to run. `hello` is there when the subject is an adapter.
    pub(crate) fn contracts(&self, hello: Option<&Hello>) -> Result<Vec<Arc<Registered>>, Error> {
        let mut contracts = self.contracts_named(self.contract_name(), hello)?;
        for name in &self.more_contracts {
            for contract in self.contracts_named(Some(name), hello)? {
                if contracts.iter().all(|known| known.name != contract.name) {
                    contracts.push(contract);
                }
            }
        }
        Ok(contracts)
    }

    fn contracts_named(&self, name: Option<&str>, hello: Option<&Hello>) -> Result<Vec<Arc<Registered>>, Error> {
        let is_reference = matches!(self.subject.0, Kind::Reference);
        let declared = hello.map_or(&[][..], |hello| &hello.contracts);
        let undeclared =
            |wanted: &str| Error::Usage(format!("the subject declares the contracts {declared:?}, and not {wanted}"));
        let serves = |contract: &Registered| declared.iter().any(|name| name == contract.protocol);
        let own: Vec<_> = self.registry.all().iter().filter(|known| known.is_declared()).cloned().collect();
        let name = match name {
            None if !own.is_empty() => {
                return if is_reference || serves(&own[0]) { Ok(own) } else { Err(undeclared(own[0].protocol)) };
            }
            None if is_reference => &self.registry.default_contract().name,
            Some("all") if is_reference => return Ok(self.registry.all().to_vec()),
            None | Some("all") => {
                let with_adapters = self.registry.all().iter().filter(|known| known.judges_adapters());
                let known: Vec<_> = with_adapters.filter(|known| serves(known)).cloned().collect();
                return if known.is_empty() {
                    Err(undeclared("any that sinkcheck can check an adapter against"))
                } else {
                    Ok(known)
                };
            }
            Some(name) => name,
        };
        let contract = self
            .registry
            .named(name)
            .cloned()
            .ok_or_else(|| Error::Usage(unknown("contract", name, self.registry.names().chain(["all"]))))?;
        if !is_reference {
            let candidate = Candidate { subject: &self.subject, declared, contract: name, protocol: contract.protocol };
            contract.kind.accept(&candidate).map_err(Error::Usage)?;
        }
        Ok(vec![contract])
    }

    pub(crate) fn select(&self, contracts: &[Arc<Registered>], pages: Pages) -> Result<Selection, Error> {
        let suite = self.read_suite(contracts, pages)?;
        suite.require_no_mistake()?;
        self.select_from(contracts, suite)
    }

    /// The suite may have mistakes.
    pub(super) fn read_suite(&self, contracts: &[Arc<Registered>], pages: Pages) -> Result<Arc<Suite>, Error> {
        match (self.builtin, &self.suites[..], pages) {
            (false, [], _) => Err(Error::Usage("--no-builtin leaves no scenario; add --suite DIR".into())),
            (true, [], Pages::Check) => Suite::builtin(&self.registry, contracts),
            (_, folders, _) => {
                let read = |folder: &PathBuf| Source::from_folder(folder).map_err(|cause| Error::Suite(vec![cause]));
                let sources = self.builtin.then(|| Ok(Source::builtin())).into_iter().chain(folders.iter().map(read));
                Ok(Arc::new(Suite::read(sources.collect::<Result<_, _>>()?, &self.registry, contracts, pages)))
            }
        }
    }

    pub(super) fn select_from(&self, contracts: &[Arc<Registered>], suite: Arc<Suite>) -> Result<Selection, Error> {
        let selected = self.criteria.apply(&suite.cases)?;
        let known = self.known_failures.as_ref().map(|file| select::known_failures(file, &self.registry, &suite.cases));
        Ok(Selection {
            contracts: contracts.to_vec(),
            selected,
            known_failures: known.transpose()?.unwrap_or_default(),
            suite,
        })
    }
}
