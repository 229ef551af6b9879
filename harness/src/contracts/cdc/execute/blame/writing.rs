//! Why a write had to fail, or to succeed.

use sinkcheck_reference::cdc::{self, EncodeError, Op, Settings};

use super::{Refusal, mistake, under};
use crate::contract::ScenarioContext;
use crate::contract::shared::error_text;
use crate::contracts::cdc::compare::value::Shape;
use crate::contracts::cdc::compare::{has_null_key, operation_rule, scalars};
use crate::contracts::cdc::execute::Cdc;
use crate::contracts::cdc::execute::write::{Attempt, is_redirected};
use crate::contracts::cdc::scenario::{CHOICES, InputChange, METADATA, Setup, Write, WriteFault, is_blank};
use crate::model::error::Stop;
use crate::model::wording::count;
use crate::subject::Session;
use crate::tap::{Command, Fate};

/// The names of an enumerated setting that has none of them, for each such setting.
fn unknown_choices(setup: &Setup) -> impl Iterator<Item = &'static [&'static str]> {
    let is_unknown = |(setting, names): &(&str, &[&str])| {
        setup.configuration.contains_key(*setting) && !names.iter().any(|name| setup.is(setting, name))
    };
    CHOICES.into_iter().filter(is_unknown).map(|(_, names)| names)
}

pub(super) fn bad_setting(setup: &Setup) -> Option<Refusal> {
    let error = Settings::from_json(&setup.configuration).err()?;
    let rule = if unknown_choices(setup).next().is_some() { "CFG-3" } else { "CFG-4" };
    Some(Refusal::new(rule, error.to_string()))
}

/// Why the sink itself must refuse this write, if it must.
pub(crate) fn refusal(setup: &Setup, write: &Write) -> Option<Refusal> {
    let Ok(settings) = Settings::from_json(&setup.configuration) else {
        return bad_setting(setup).filter(|_| write.entries > 0);
    };
    let mapped = write.entity.key_mapping.as_ref().and_then(|mapping| mapping.keys.as_deref()).unwrap_or_default();
    let mut entries_before = 0;
    for sent in &write.changes {
        match cdc::encode(&settings, &write.entity, &sent.change, 0) {
            Ok(entry) => entries_before += usize::from(entry.is_some()),
            Err(error) => {
                let rule = match &error {
                    EncodeError::BlankStreamKey => "KEY-4",
                    EncodeError::MissingKeyColumn(name) if mapped.contains(name) => "ID-3",
                    EncodeError::MissingKeyColumn(_) => "O-12",
                    EncodeError::MetadataCollision(_) => "FLAT-8",
                    EncodeError::RepeatedName(_) => "FLAT-1",
                    _ => operation_rule(&sent.change),
                };
                return Some(Refusal { rule, why: error.to_string(), entries_before });
            }
        }
    }
    None
}

/// A word that the scenario expects in a write's error, and that is not there.
pub(crate) struct MissingWord<'a> {
    word: &'a str,
    pub(crate) message: String,
}

pub(crate) fn missing_word<'a>(write: &'a Write, error: &str) -> Option<MissingWord<'a>> {
    let word = write.error_words.iter().find(|word| !error_text::names(error, word))?;
    let message = format!("the write failed as it should, but its message does not name {word}: {error}");
    Some(MissingWord { word, message })
}

impl Cdc {
    /// A write that was expected to fail has succeeded.
    pub(crate) fn wrongly_succeeded(&self, context: &ScenarioContext, write: &Write, attempt: &Attempt) -> Stop {
        let xadds = &attempt.xadds;
        if let Some(error) = xadds.iter().filter(|xadd| !is_redirected(xadd)).find_map(Command::error) {
            return Stop::broke("DLV-6", format!("the write succeeded, though an XADD was answered with: {error}"));
        }
        if let Some(Refusal { rule, why, .. }) = refusal(&self.plan.setup, write) {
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
        match self.check_wire(&context.commands()) {
            Err(cause) => super::step::caused_by("the write succeeded, but should fail", cause),
            Ok(()) => mistake("it expects the write to fail, but no rule makes it fail, and it succeeded"),
        }
    }

    /// A write that was expected to succeed has failed, with this error.
    pub(crate) fn wrongly_failed(
        &self,
        context: &ScenarioContext,
        write: &Write,
        attempt: &Attempt,
        error: &str,
    ) -> Stop {
        if let Some(Refusal { rule, why, .. }) = self.reason_to_fail(write, attempt) {
            return mistake(format!("it expects the write to succeed, but {rule} makes it fail: {why}"));
        }
        let message = if write.faults.iter().any(|fault| matches!(fault, WriteFault::SlowReplies(_))) {
            format!("the write failed, though no batch took as long as the timeout: {error}")
        } else if attempt.may_retry {
            format!("the write failed, but should have been retried until it succeeded: {error}")
        } else {
            format!("the write failed, but should succeed: {error}")
        };
        if let Some(rule) = self.rule_of_handshake(context, &context.commands_since(attempt.began)) {
            return Stop::broke(rule, message);
        }
        // Redis may have refused the command because it was wrong.
        let was_refused = attempt.xadds.iter().any(|xadd| xadd.error().is_some() && !is_redirected(xadd));
        if was_refused && let Err(cause) = self.check_wire(&context.commands()) {
            return super::step::caused_by(&message, cause);
        }
        if attempt.may_retry { Stop::broke("DLV-5", message) } else { Stop::broke(self.rule_to_write(write), message) }
    }

    /// The input or the server's state, where that makes any correct sink fail this write.
    fn reason_to_fail(&self, write: &Write, attempt: &Attempt) -> Option<Refusal> {
        let setup = &self.plan.setup;
        if self.server.is_down {
            return Some(Refusal::new("DLV-4", "the server is down"));
        }
        let is_planned = |fault: &WriteFault| matches!(fault, WriteFault::Error { .. }) && !fault.may_be_retried(setup);
        let own = attempt.xadds.iter().filter(|xadd| xadd.args.get(1).is_some_and(|key| *key == write.stream));
        for xadd in own {
            let Some(error) = xadd.error() else { continue };
            let is_scenarios = match xadd.fate {
                Fate::Intercepted => write.faults.iter().any(is_planned),
                _ => error.starts_with("NOPERM") || self.strings.contains(&write.stream),
            };
            if is_scenarios {
                return Some(Refusal::new("DLV-6", format!("Redis answers {error}")));
            }
        }
        refusal(setup, write)
    }

    /// A write has ended without an answer.
    pub(crate) fn unanswered(&self, session: &Session, write: &Write, stop: Stop) -> Stop {
        let setup = &self.plan.setup;
        match &stop {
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
        let size = self.plan.setup.batch_size(&write.entity);
        let right = (0..write.entries).step_by(size).map(|start| size.min(write.entries - start));
        if !right.eq(write.batches.iter().copied()) {
            return mistake(format!("it expects other batches, but this write's pipelineBatchSize is {size} (DLV-2)"));
        }
        let mut so_far = self.plan.writes.iter().take(self.write_results.len() + 1);
        if so_far.any(|write| write.entity.pipeline_batch_size.is_some()) {
            return under(self.plan.focus.choose(&["DLV-3", "DLV-2"]), stop);
        }
        stop
    }

    /// A write has failed as it should. Its error must name the words that the scenario gives.
    pub(crate) fn check_error_words(&self, write: &Write, error: &str) -> Result<(), Stop> {
        let Some(MissingWord { word, message }) = missing_word(write, error) else { return Ok(()) };
        if unknown_choices(&self.plan.setup).flatten().any(|name| name.eq_ignore_ascii_case(word)) {
            return Err(Stop::broke("CFG-3", message));
        }
        Err(mistake(format!("no rule requires that word; {message}")))
    }

    /// The rule that a sink breaks by refusing a write that met no fault. Rules that say of this very input that it is
    /// allowed come first, and then those that say how it is stored.
    fn rule_to_write(&self, write: &Write) -> &'static str {
        let setup = &self.plan.setup;
        let entity = &write.entity;
        let earlier = &self.write_results[..self.write_results.len() - 1];
        let has_marker = write.changes.iter().any(|sent| sent.change.op == Op::Truncate);
        let template = setup.configuration.get("streamKeyTemplate").and_then(|template| template.as_str());
        let has_least_value = setup.trim().is_some_and(|trim| trim.number == 1)
            || setup.batch_size(&cdc::Entity::new("", [""; 0])) == 1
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
            rules.extend(scalars(&sent.change).into_iter().filter_map(|value| Shape::Value(value).rule()));
            rules.push(operation_rule(&sent.change));
        }
        rules.push("DLV-1");
        self.plan.focus.choose(&rules)
    }
}

fn resembles_metadata(setup: &Setup, sent: &InputChange) -> bool {
    let prefix = setup.metadata_prefix();
    sent.row().iter().any(|column| {
        let has_prefix = column.name.starts_with('_') || (!prefix.is_empty() && column.name.starts_with(prefix));
        has_prefix || (prefix.is_empty() && METADATA.iter().any(|name| name.eq_ignore_ascii_case(&column.name)))
    })
}
