//! Why a write had to fail, or to succeed.

use sinkcheck_reference::cdc::{Entity, Op};

use super::connecting::rule_of_handshake;
use super::server_state::ServerState;
use super::stops::{caused_by, mistake, under};
use crate::contract::ScenarioContext;
use crate::contract::shared::changes::execute::{Connection, Prepared};
use crate::contract::shared::changes::wire::is_redirected;
use crate::contract::shared::changes::{History, InputChange, METADATA, Setup, Write, WriteFault};
use crate::contracts::cdc::compare::value::Shape;
use crate::contracts::cdc::compare::{
    Attempt, Refusal, check_all_commands, has_null_key, operation_rule, refusal, scalars, unknown_choices,
};
use crate::contracts::cdc::scenario::Focus;
use crate::contracts::cdc::text::is_blank;
use crate::model::error::Stop;
use crate::model::wording::count;
use crate::subject::Session;
use crate::tap::{Command, Fate};

/// A deeper value makes a request of more than 64 levels, which some JSON parsers refuse by default.
const READABLE_DEPTH: usize = 29;

pub(crate) struct WriteBlame<'a> {
    history: &'a History,
    focus: &'a Focus,
    server: &'a ServerState,
    prepared: &'a Prepared,
}

impl<'a> WriteBlame<'a> {
    pub(crate) fn new(history: &'a History, focus: &'a Focus, server: &'a ServerState, prepared: &'a Prepared) -> Self {
        Self { history, focus, server, prepared }
    }

    /// A write that was expected to fail has succeeded.
    pub(crate) fn wrongly_succeeded(&self, context: &ScenarioContext, attempt: &Attempt<'_>) -> Stop {
        let write = attempt.write();
        let xadds = attempt.xadds();
        if let Some(error) = xadds.iter().filter(|xadd| !is_redirected(xadd)).find_map(Command::error) {
            return Stop::broke("DLV-6", format!("the write succeeded, though an XADD was answered with: {error}"));
        }
        if let Some(Refusal { rule, why, .. }) = refusal(self.history.setup(), write) {
            let is_dropped = rule.starts_with("CFG") && xadds.is_empty();
            let rule = if is_dropped { "CFG-5" } else { rule };
            return Stop::broke(rule, format!("the write succeeded, but should fail: {why}"));
        }
        let accepted = xadds.iter().filter(|xadd| xadd.succeeded()).count();
        if accepted < write.entries {
            let entries = count(write.entries, "entry", "entries");
            let message = format!("the write succeeded, but should fail: Redis accepted {accepted} of its {entries}");
            return Stop::broke("DLV-4", message);
        }
        match check_all_commands(&context.commands(), self.history, self.focus) {
            Err(cause) => caused_by("the write succeeded, but should fail", cause),
            Ok(()) => mistake("it expects the write to fail, but no rule makes it fail, and it succeeded"),
        }
    }

    /// A write that was expected to succeed has failed, with this error.
    pub(crate) fn wrongly_failed(&self, context: &ScenarioContext, attempt: &Attempt<'_>, error: &str) -> Stop {
        let write = attempt.write();
        if let Some(Refusal { rule, why, .. }) = self.reason_to_fail(attempt) {
            return mistake(format!("it expects the write to succeed, but {rule} makes it fail: {why}"));
        }
        let message = if write.has_slow_replies() {
            format!("the write failed, though no batch took as long as the timeout: {error}")
        } else if attempt.may_retry() {
            format!("the write failed, but should have been retried until it succeeded: {error}")
        } else {
            format!("the write failed, but should succeed: {error}")
        };
        let commands = context.commands_since(attempt.began());
        if let Some(rule) = rule_of_handshake(context, &commands, self.history.setup(), Connection::Open) {
            return Stop::broke(rule, message);
        }
        // Redis may have refused the command because it was wrong.
        let was_refused = attempt.xadds().iter().any(|xadd| xadd.error().is_some() && !is_redirected(xadd));
        if was_refused && let Err(cause) = check_all_commands(&context.commands(), self.history, self.focus) {
            return caused_by(&message, cause);
        }
        if attempt.may_retry() {
            Stop::broke("DLV-5", message)
        } else {
            Stop::broke(self.rule_to_write(write), message)
        }
    }

    /// The input or the server's state, where that makes any correct sink fail this write.
    fn reason_to_fail(&self, attempt: &Attempt<'_>) -> Option<Refusal> {
        let write = attempt.write();
        let setup = self.history.setup();
        if self.server.is_down() {
            return Some(Refusal::new("DLV-4", "the server is down"));
        }
        let own = attempt.xadds().iter().filter(|xadd| xadd.args.get(1).is_some_and(|key| *key == write.stream));
        for xadd in own {
            let Some(error) = xadd.error() else { continue };
            let is_planned = match xadd.fate {
                Fate::Intercepted => write.faults.iter().any(|fault| fault.is_final_error(setup)),
                _ => error.starts_with("NOPERM") || self.prepared.is_string(write.stream.as_bytes()),
            };
            if is_planned {
                return Some(Refusal::new("DLV-6", format!("Redis answers {error}")));
            }
        }
        refusal(setup, write)
    }

    /// A write has ended without an answer.
    pub(crate) fn unanswered(&self, session: &Session, write: &Write, stop: Stop) -> Stop {
        let setup = self.history.setup();
        let depth = write.changes.iter().map(InputChange::depth).max().unwrap_or(0);
        match &stop {
            // An adapter that cannot read a request says nothing about its sink.
            Stop::Fail(failure) if failure.rule.is_none() && depth > READABLE_DEPTH => Stop::Unsupported(format!(
                "the adapter gave no answer to a request with a value of {depth} levels; does its JSON parser limit the depth?"
            )),
            Stop::Fail(failure) if failure.rule == Some("DLV-2") => self.wrong_batches(write, stop),
            Stop::Fail(failure) if failure.rule.is_none() && session.has_hung() => {
                if write.faults.iter().any(WriteFault::is_silent) {
                    under("CONN-6", stop)
                } else if write.may_repeat(setup) {
                    under("DLV-5", stop)
                } else if write.entries == 0 && !write.changes.is_empty() {
                    under("OP-7", stop)
                } else {
                    stop
                }
            }
            _ => stop,
        }
    }

    fn wrong_batches(&self, write: &Write, stop: Stop) -> Stop {
        let size = self.history.setup().batch_size(&write.entity);
        let right = (0..write.entries).step_by(size).map(|start| size.min(write.entries - start));
        if !right.eq(write.batches.iter().copied()) {
            return mistake(format!("it expects other batches, but this write's pipelineBatchSize is {size} (DLV-2)"));
        }
        let mut so_far = self.history.writes().iter().chain([write]);
        if so_far.any(|write| write.entity.pipeline_batch_size.is_some()) {
            return under(self.focus.choose(&["DLV-3", "DLV-2"]), stop);
        }
        stop
    }

    /// A write has failed as it should. Its error must name the words that the scenario gives.
    pub(crate) fn check_error_words(&self, write: &Write, error: &str) -> Result<(), Stop> {
        let Some(missing) = write.missing_word(error) else { return Ok(()) };
        if unknown_choices(self.history.setup()).iter().any(|name| name.eq_ignore_ascii_case(missing.word)) {
            return Err(Stop::broke("CFG-3", missing.message));
        }
        Err(mistake(format!("no rule requires that word; {}", missing.message)))
    }

    /// The rule that a sink breaks by refusing a write that met no fault. Rules that allow exactly this input
    /// come first, and then those that say how it is stored.
    fn rule_to_write(&self, write: &Write) -> &'static str {
        let setup = self.history.setup();
        let entity = &write.entity;
        let earlier = &self.history.results()[..self.history.results().len() - 1];
        let has_marker = write.changes.iter().any(|sent| sent.change.op == Op::Truncate);
        let template = setup.configuration.get("streamKeyTemplate").and_then(|template| template.as_str());
        let has_least_value = setup.trim().is_some_and(|trim| trim.number == 1)
            || setup.batch_size(&Entity::new("", [""; 0])) == 1
            || is_blank(setup.text("nullSentinel", "NULL"));
        let allowed = [
            ("CONN-6", write.faults.iter().any(WriteFault::is_delay)),
            ("DLV-7", earlier.iter().any(|written| !written.succeeded)),
            ("OP-7", write.entries < write.changes.len()),
            ("KEY-1", entity.stream_key.as_deref().is_some_and(|key| is_blank(key) || is_blank(&entity.table))),
            ("KEY-2", template.is_some_and(is_blank)),
            ("KEY-3", is_blank(&entity.table)),
            ("ID-4", write.changes.iter().any(|sent| has_null_key(entity, sent.row()))),
            ("ID-3", has_marker && entity.key_mapping.is_some()),
            (
                if setup.is_json() { "JSON-4" } else { "FLAT-8" },
                write.changes.iter().any(|sent| resembles_metadata(setup, sent)),
            ),
            ("CFG-4", has_least_value),
            ("OP-1", true),
        ];
        let mut rules: Vec<_> = allowed.into_iter().filter(|(_, is)| *is).map(|(rule, _)| rule).collect();
        for sent in &write.changes {
            rules.extend(scalars(sent).into_iter().filter_map(|value| Shape::Value(value).rule()));
            rules.push(operation_rule(&sent.change));
        }
        rules.push("DLV-1");
        self.focus.choose(&rules)
    }
}

fn resembles_metadata(setup: &Setup, sent: &InputChange) -> bool {
    let prefix = setup.metadata_prefix();
    sent.row().iter().any(|column| {
        let has_prefix = column.name.starts_with('_') || (!prefix.is_empty() && column.name.starts_with(prefix));
        has_prefix || (prefix.is_empty() && METADATA.iter().any(|name| name.eq_ignore_ascii_case(&column.name)))
    })
}
