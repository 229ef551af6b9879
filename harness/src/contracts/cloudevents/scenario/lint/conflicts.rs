//! Steps that replace or contradict an earlier one.

use std::collections::HashMap;

use serde_json::Value;
use sinkcheck_reference::json::Ordered;

use super::effect::uses_client;
use crate::contracts::cloudevents::scenario::{
    Action, ClientStep, EventCheck, ExpectedOutcome, OtherClientStep, ServerCheck,
};
use crate::model::escape::quote;

/// How long what a step says stays true.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    End,
    ClientStep,
    /// The next step that is not a check.
    Action,
}

/// What a step sets or expects.
struct Statement {
    topic: String,
    value: String,
    until: Until,
}

struct Earlier {
    statement: Statement,
    line: usize,
}

#[derive(Default)]
pub(super) struct Conflicts {
    /// The statements that still hold, by topic.
    in_force: HashMap<String, Earlier>,
}

impl Conflicts {
    pub(super) fn follow(&mut self, action: &Action, line: usize, is_inherited: bool) -> Result<(), String> {
        let is_check = matches!(action, Action::Check(_));
        self.in_force.retain(|_, earlier| match earlier.statement.until {
            Until::End => true,
            Until::ClientStep => !uses_client(action),
            Until::Action => is_check,
        });
        let is_set_up = !is_check && !uses_client(action);
        for statement in statements(action) {
            match self.in_force.get(&statement.topic) {
                Some(Earlier { statement: earlier, line: at }) if earlier.value != statement.value => {
                    let verb = if is_set_up { "replaces" } else { "contradicts" };
                    return Err(format!("this step {verb} what line {at} says about {}", statement.topic));
                }
                // A background gives defaults. Removing a member first lets an outline choose which one to set.
                _ if is_set_up && is_inherited => {}
                _ if matches!(action, Action::Define(..)) && statement.value.is_empty() => {}
                _ => {
                    self.in_force.insert(statement.topic.clone(), Earlier { statement, line });
                }
            }
        }
        Ok(())
    }
}

fn statements(action: &Action) -> Vec<Statement> {
    match action {
        Action::Setting(name, value) => vec![says(format!("the setting {name}"), json(value), Until::End)],
        Action::Define(name, members) => {
            let mut all = Vec::new();
            for (member, value) in members {
                let topic = format!("the member {} of \"{name}\"", quote(member));
                all.push(says(topic, json(&value.clone().map(Ordered::into_value)), Until::End));
            }
            all
        }
        Action::Access(access) => {
            access.effects().into_iter().map(|(topic, value)| says(topic, value, Until::ClientStep)).collect()
        }
        Action::OtherClient(OtherClientStep::Age { name, group, idle_ms }) => {
            let topic = format!("the idle time of \"{}\" in {}", name.text, quote(group));
            vec![says(topic, idle_ms.to_string(), Until::ClientStep)]
        }
        Action::Client(ClientStep::Publish { events, must_succeed: true, .. }) => {
            events.iter().map(|name| result(&name.text, true)).collect()
        }
        Action::Check(EventCheck::Published { events, expect }) if *expect != ExpectedOutcome::Either => {
            events.iter().map(|name| result(&name.text, *expect == ExpectedOutcome::Success)).collect()
        }
        Action::Check(EventCheck::Receivers(name, count)) => {
            let topic = format!("the subscribers that \"{}\" reached", name.text);
            vec![result(&name.text, true), says(topic, count.to_string(), Until::End)]
        }
        Action::Check(EventCheck::Server(ServerCheck::Length { stream, length })) => {
            vec![says(format!("the length of {}", quote(stream)), length.to_string(), Until::Action)]
        }
        Action::Check(EventCheck::Token(name, token)) => {
            vec![says(format!("the token of \"{}\"", name.text), token.clone(), Until::Action)]
        }
        Action::Check(EventCheck::TrimClause(clause)) => {
            vec![says("the trim clause".into(), clause.clone(), Until::End)]
        }
        Action::Check(EventCheck::ReadCount(count)) => {
            vec![says("a read's COUNT".into(), count.to_string(), Until::End)]
        }
        Action::Check(EventCheck::Lag(rows)) => vec![says("the lag".into(), rows.is_some().to_string(), Until::Action)],
        _ => Vec::new(),
    }
}

fn says(topic: String, value: String, until: Until) -> Statement {
    Statement { topic, value, until }
}

fn result(name: &str, succeeds: bool) -> Statement {
    says(format!("the result of \"{name}\""), succeeds.to_string(), Until::End)
}

/// A value as text that can be compared. It is empty for an absent value.
fn json(value: &Option<Value>) -> String {
    match value {
        // A text may have megabytes, and every run lints it, so it is not escaped.
        Some(Value::String(text)) => format!("\"{text}"),
        Some(other) => other.to_string(),
        None => String::new(),
    }
}
