//! Finding steps that contradict each other, or that have no effect.
//!
//! Each step notes what it sets, under a name for messages such as "the setting trimMaxLen". A second value for that name
//! is a mistake, unless the sink has used the first.

use std::collections::HashMap;
use std::fmt::Debug;

use serde_json::Value;
use sinkcheck_reference::cdc::Entity;

use crate::contract::Problem;

const ENTITY: &str = "the entity";
/// Starts the name of each member of the entity.
pub(super) const ENTITY_MEMBER: &str = "the entity's";

struct Given {
    line: usize,
    value: String,
}

pub(super) struct Conflicts {
    /// The line of the scenario's title or row. A step above it is shared with other scenarios.
    scenario_line: usize,
    /// The line of the step that is being read.
    line: usize,
    /// What steps have set and the sink has not used yet.
    unused: HashMap<String, Given>,
    /// What steps expect of connecting and of each write.
    expected: HashMap<String, Given>,
    /// The line of the first step that has set something since the sink last connected or wrote.
    first_unused_line: Option<usize>,
}

impl Conflicts {
    pub(super) fn new(scenario_line: usize) -> Self {
        Self { scenario_line, line: 0, unused: HashMap::new(), expected: HashMap::new(), first_unused_line: None }
    }

    pub(super) fn start_step(&mut self, line: usize) {
        self.line = line;
    }

    /// A step that several scenarios share, in a `Background` or an outline, gives a default that this one may replace.
    pub(super) fn set(&mut self, what: &str, value: impl Debug) -> Result<(), Problem> {
        if self.unused.get(what).is_some_and(|earlier| earlier.line < self.scenario_line) {
            self.unused.remove(what);
        }
        self.set_once(what, value)
    }

    /// For what cannot be replaced, not even after a shared step.
    pub(super) fn set_once(&mut self, what: &str, value: impl Debug) -> Result<(), Problem> {
        self.first_unused_line.get_or_insert(self.line);
        match replace(&mut self.unused, what, self.line, value) {
            Some(line) => Err(format!("this step contradicts line {line}, which also sets {what}").into()),
            None => Ok(()),
        }
    }

    pub(super) fn unset(&mut self, what: &str) {
        self.unused.remove(what);
    }

    /// A new entity starts without the members of the one before.
    pub(super) fn set_entity(&mut self, entity: &Entity) -> Result<(), Problem> {
        let members: Vec<_> = self.unused.keys().filter(|what| what.starts_with(ENTITY_MEMBER)).cloned().collect();
        for what in members {
            self.set(&what, None::<Value>)?;
            self.unset(&what);
        }
        self.set(ENTITY, entity)
    }

    pub(super) fn expect(&mut self, what: &str, value: impl Debug) -> Result<(), Problem> {
        match replace(&mut self.expected, what, self.line, value) {
            Some(line) => Err(format!("this step contradicts line {line}, which also gives {what}").into()),
            None => Ok(()),
        }
    }

    /// Connecting uses everything but the entity.
    pub(super) fn note_connecting(&mut self) {
        self.unused.retain(|what, _| what.starts_with(ENTITY));
        self.first_unused_line = None;
    }

    pub(super) fn note_write(&mut self) {
        self.unused.clear();
        self.first_unused_line = None;
    }

    pub(super) fn first_unused_line(&self) -> Option<usize> {
        self.first_unused_line
    }
}

/// Stores a value. Returns the line of an earlier value that differs from it.
fn replace(values: &mut HashMap<String, Given>, what: &str, line: usize, value: impl Debug) -> Option<usize> {
    let value = format!("{value:?}");
    let earlier = values.insert(what.to_owned(), Given { line, value: value.clone() })?;
    if earlier.value == value { None } else { Some(earlier.line) }
}
