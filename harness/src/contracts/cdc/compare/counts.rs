//! How many `XADD`s each write has sent: OP-1, which trimming could hide from the stream, and DLV-6.

use sinkcheck_reference::cdc::Op;

use super::refusal::refusal;
use super::rules::operation_rule;
use crate::contract::shared::changes::wire::Xadd;
use crate::contract::shared::changes::{History, Write, WriteFault};
use crate::contracts::cdc::scenario::Focus;
use crate::model::error::Stop;
use crate::model::wording::count;

/// Those of the `XADD`s that came from the start of one write to the start of the next.
pub(super) fn sent_in<'x, 'c>(index: usize, xadds: &'x [Xadd<'c>], history: &History) -> &'x [Xadd<'c>] {
    let end = history.results().get(index + 1).map_or(u64::MAX, |next| next.began);
    let first = xadds.partition_point(|xadd| xadd.command.arrived < history.results()[index].began);
    &xadds[first..xadds.partition_point(|xadd| xadd.command.arrived < end)]
}

pub(crate) struct CountCheck<'a> {
    history: &'a History,
    focus: &'a Focus,
}

impl<'a> CountCheck<'a> {
    pub(crate) fn new(history: &'a History, focus: &'a Focus) -> Self {
        Self { history, focus }
    }

    pub(crate) fn check(&self, xadds: &[Xadd<'_>]) -> Result<(), Stop> {
        let mut may_include_earlier_xadds = false;
        for (index, result) in self.history.results().iter().enumerate() {
            if !may_include_earlier_xadds && !result.may_repeat {
                self.check_write(index, sent_in(index, xadds, self.history))?;
            }
            may_include_earlier_xadds = result.may_have_late_commands();
        }
        Ok(())
    }

    fn check_write(&self, index: usize, sent: &[Xadd<'_>]) -> Result<(), Stop> {
        let write = &self.history.writes()[index];
        if let Some(first_error) = sent.iter().position(|xadd| xadd.command.error().is_some()) {
            return self.check_after_error(write, first_error, sent.len());
        }
        if !self.history.results()[index].succeeded {
            return self.check_refused(index, sent.len());
        }
        if sent.len() != write.entries {
            let message =
                format!("write {} sent {}, not {}", index + 1, count(sent.len(), "XADD", "XADDs"), write.entries);
            return Err(Stop::broke(self.rule_of_count(write, sent.len()), message));
        }
        Ok(())
    }

    /// No batch may follow the one with an error reply. `first_error` counts from 0.
    fn check_after_error(&self, write: &Write, first_error: usize, sent: usize) -> Result<(), Stop> {
        let batch = self.history.setup().batch_size(&write.entity);
        let allowed = write.entries.min((first_error / batch + 1).saturating_mul(batch));
        if sent <= allowed {
            return Ok(());
        }
        let message = format!(
            "the sink kept sending after an error reply: it sent {sent} XADDs, but the failed batch ends at XADD {allowed}"
        );
        Err(Stop::broke("DLV-6", message))
    }

    /// The rule that a write breaks by succeeding with another number of `XADD`s than it has entries.
    fn rule_of_count(&self, write: &Write, sent: usize) -> &'static str {
        if sent > write.entries && write.faults.iter().any(WriteFault::is_delay) {
            return "CONN-6";
        }
        let changes = write.changes.iter().map(|sent| &sent.change);
        let deletes = changes.clone().filter(|change| change.op == Op::Delete).count();
        let markers: Vec<_> = changes.filter(|change| change.op == Op::Truncate).map(operation_rule).collect();
        let mut rules = Vec::new();
        if !self.history.setup().flag("emitMarkerEvents", true) {
            if sent < write.entries || !markers.is_empty() {
                rules.push("OP-7");
            }
        } else if sent < write.entries && write.entries - sent <= markers.len() {
            rules = markers;
        }
        // Each extra entry may be a tombstone.
        if sent > write.entries && sent - write.entries <= deletes {
            rules.push("OP-4");
        }
        rules.extend(["DLV-1", "OP-1"]);
        self.focus.choose(&rules)
    }

    /// Only the changes before a refused one may be appended (O-14).
    fn check_refused(&self, index: usize, sent: usize) -> Result<(), Stop> {
        if sent == 0 {
            return Ok(());
        }
        let refusal = refusal(self.history.setup(), &self.history.writes()[index]);
        let Some(refusal) = refusal.filter(|refusal| sent > refusal.entries_before) else { return Ok(()) };
        let rule = if refusal.rule.starts_with("CFG") { "CFG-5" } else { refusal.rule };
        let sent = count(sent, "XADD", "XADDs");
        let allowed = refusal.entries_before;
        let message = format!(
            "write {} failed as it should, but sent {sent}, and may send {allowed}: {}",
            index + 1,
            refusal.why
        );
        Err(Stop::broke(rule, message))
    }
}
