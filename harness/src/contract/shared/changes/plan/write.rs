//! One write of a plan: its changes, its faults and its expected result.

use sinkcheck_reference::cdc::Entity;

use crate::contract::shared::changes::{Expectation, InputChange, Setup, WriteFault};
use crate::contract::shared::error_text;
use crate::model::wording::count;

pub(crate) struct Write {
    /// Its place among the steps.
    pub(crate) step: usize,
    pub(crate) entity: Entity,
    /// Its stream, by `cdc`'s rules.
    pub(crate) stream: String,
    pub(crate) changes: Vec<InputChange>,
    /// The number of its first change in the scenario, from 1.
    pub(crate) first_number: usize,
    /// How many entries it gives when it succeeds, by `cdc`'s rules.
    pub(crate) entries: usize,
    pub(crate) expectation: Expectation,
    /// Words that its error message must contain.
    pub(crate) error_words: Vec<String>,
    /// The sizes of its batches, when those are judged.
    pub(crate) batches: Vec<usize>,
    /// In the order in which they fire.
    pub(crate) faults: Vec<WriteFault>,
    /// Whether a connection or a slot was lost since the write before.
    pub(crate) follows_fault: bool,
}

/// A fault that cannot fire with any correct sink.
pub(super) struct ImpossibleFault {
    /// Its position among the write's faults.
    pub(super) index: usize,
    pub(super) why: String,
}

/// A word that the scenario expects in a write's error, and that is not there.
pub(crate) struct MissingWord<'a> {
    pub(crate) word: &'a str,
    pub(crate) message: String,
}

impl Write {
    /// How many faults it has to survive, or fail on.
    pub(crate) fn fault_count(&self) -> usize {
        usize::from(self.follows_fault) + self.faults.iter().filter(|fault| !fault.is_delay()).count()
    }

    /// Whether the sink has a reason to send changes again (DLV-5).
    pub(crate) fn may_repeat(&self, setup: &Setup) -> bool {
        self.fault_count() > self.faults.iter().filter(|fault| fault.is_final_error(setup)).count()
    }

    /// Whether a sweep chooses its faults.
    pub(crate) fn is_swept(&self) -> bool {
        matches!(self.faults[..], [WriteFault::Sweep { .. }])
    }

    /// Whether the tap holds the replies to each of its batches.
    pub(crate) fn has_slow_replies(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault, WriteFault::SlowReplies(_)))
    }

    pub(crate) fn batch_count(&self, setup: &Setup) -> usize {
        self.entries.div_ceil(setup.batch_size(&self.entity))
    }

    pub(crate) fn missing_word(&self, error: &str) -> Option<MissingWord<'_>> {
        let word = self.error_words.iter().find(|word| !error_text::names(error, word))?;
        let message = format!("the write failed as it should, but its message does not name {word}: {error}");
        Some(MissingWord { word, message })
    }

    pub(super) fn first_impossible_fault(&self, setup: &Setup, is_deep: bool) -> Option<ImpossibleFault> {
        let batch = setup.batch_size(&self.entity);
        // The most XADDs that a correct sink sends.
        let mut most = self.entries;
        let mut has_retried = false;
        for (index, fault) in self.faults.iter().enumerate() {
            let conflict = self.faults[..index].iter().find_map(|earlier| fault.conflict(earlier));
            if let Some(why) = conflict.or(fault.missing_setting(setup, is_deep).map(Into::into)) {
                return Some(ImpossibleFault { index, why });
            }
            let Some(at) = fault.position() else { continue };
            if at > most {
                let most = count(most, "XADD", "XADDs");
                let why = format!("the fault would never fire: this write has at most {most}");
                return Some(ImpossibleFault { index, why });
            }
            match fault {
                WriteFault::Delay { .. } => {}
                // DLV-6: no batch follows the one with an error.
                WriteFault::Error { .. } if setup.cluster.is_none() => {
                    most =
                        most.min(if has_retried { at.saturating_add(batch - 1) } else { at.next_multiple_of(batch) });
                }
                _ => {
                    most += self.entries;
                    has_retried = true;
                }
            }
        }
        None
    }
}
