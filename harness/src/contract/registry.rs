//! The contracts that a run can choose from.

use std::sync::Arc;

use super::Registered;
use super::rules::Rule;
use crate::subject::{Embedded, Hello};

/// Never empty. The first contract is the default.
#[derive(Clone)]
pub(crate) struct Registry {
    contracts: Vec<Arc<Registered>>,
    /// Makes the steps of a contract that a suite declares.
    template: fn() -> Registered,
}

impl Registry {
    pub(crate) fn new(contracts: impl IntoIterator<Item = Registered>, template: fn() -> Registered) -> Self {
        Self { contracts: contracts.into_iter().map(Arc::new).collect(), template }
    }

    /// Adds a suite's own contract, whose rules are from `file`.
    pub(crate) fn declare(&mut self, name: &str, rules: Vec<Rule>, file: String) {
        self.contracts.push(Arc::new((self.template)().declared_as(name, rules, file)));
    }

    pub(crate) fn all(&self) -> &[Arc<Registered>] {
        &self.contracts
    }

    pub(crate) fn default_contract(&self) -> &Arc<Registered> {
        &self.contracts[0]
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Arc<Registered>> {
        self.contracts.iter().find(|contract| contract.name == name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.contracts.iter().map(|contract| contract.name.as_str())
    }

    /// Whether this process was started to be a contract's reference program.
    pub(crate) fn is_reference_process(&self) -> bool {
        let args = Vec::from_iter(std::env::args_os().skip(1));
        self.contracts.iter().any(|contract| contract.kind.is_reference_command(&args))
    }

    /// One adapter that serves the reference implementation of every contract that judges adapters.
    pub(crate) fn reference(&self) -> Embedded {
        let mut adapters = Vec::new();
        for contract in self.contracts.iter().filter(|contract| !contract.is_declared()) {
            if let Some(make) = contract.kind.reference_adapter() {
                adapters.push((contract.name.clone(), make));
            }
        }
        let hello = Hello {
            name: "sinkcheck-reference".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            contracts: adapters.iter().map(|(name, _)| name.clone()).collect(),
            unsupported: Vec::new(),
        };
        let make = move |name: &str| adapters.iter().find(|(own, _)| own == name).map(|(_, make)| make());
        Embedded { hello, make: Arc::new(make) }
    }
}
