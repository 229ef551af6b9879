//! What happened to one event: the commands that carried it, Redis's replies, and the program's answer.

use crate::blackbox::History;
use crate::blackbox::history::{Answer, Ending};
use crate::model::escape::excerpt;
use crate::model::redact::redact;
use crate::tap::Command;

const MAX_COMMANDS: usize = 4;

pub(super) fn of_event(history: &History<'_>, number: usize) -> String {
    let mut lines = vec![format!("The first is {}.", history.tokens.of(number))];
    let commands = history.commands;
    let mut carriers = Vec::from_iter(0..commands.len());
    carriers.retain(|index| history.tokens.find(&commands[*index].args).contains(&number));
    for (position, index) in carriers.iter().enumerate() {
        if position + 1 < MAX_COMMANDS || position + 1 == carriers.len() {
            let attempt = if position < MAX_COMMANDS { String::new() } else { format!(" (attempt {})", position + 1) };
            lines.extend(exchange(&commands[*index..], &attempt));
        }
    }
    match carriers.last() {
        Some(last) => lines
            .extend(failed_sequel(history, *last).map(|at| exchange(&commands[at..], " next")).into_iter().flatten()),
        None if history.commands_show_events => lines.push("The program sent no command that carried it.".into()),
        None => {
            lines.push("The command that carried it is not known: it is encoded, or too old to have been kept.".into())
        }
    }
    lines.push(answer(history, number));
    lines.join("\n")
}

/// The first command that carried the event, or else the first that carried a later one.
pub(super) fn first_command<'a>(history: &History<'a>, number: usize) -> Option<&'a Command> {
    let mut commands = history.commands.iter();
    let carrier = commands.clone().find(|command| history.tokens.find(&command.args).contains(&number));
    carrier.or_else(|| commands.find(|command| history.tokens.find(&command.args).iter().any(|event| *event > number)))
}

/// The first of these commands with its reply, and with the `EXEC` that followed it if it was in a transaction.
fn exchange(commands: &[Command], remark: &str) -> [String; 2] {
    let command = &commands[0];
    let is_queued = command.reply.as_ref().is_some_and(|reply| reply.starts_with(b"+QUEUED"));
    let exec = commands.iter().find(|later| is_queued && later.connection == command.connection && later.is("EXEC"));
    let exec = exec.map(|exec| format!(", and to EXEC: {}", exec.outcome())).unwrap_or_default();
    [format!("The program sent{remark}: {}", command.shown()), format!("  Redis's reply: {}{exec}", command.outcome())]
}

/// After a command that succeeded, one on the same connection that failed before the next event came. It may have
/// carried the event's name.
pub(super) fn failed_sequel(history: &History<'_>, carrier: usize) -> Option<usize> {
    let first = Some(&history.commands[carrier]).filter(|command| command.succeeded())?;
    let later =
        history.commands.iter().enumerate().skip(carrier + 1).filter(|(_, it)| it.connection == first.connection);
    let mut same_event = later.take_while(|(_, command)| history.tokens.find(&command.args).is_empty());
    same_event.find(|(_, command)| !command.succeeded() && !command.is("EXEC")).map(|(index, _)| index)
}

fn answer(history: &History<'_>, number: usize) -> String {
    let record = history.record;
    let event = &record.events[number];
    let again = if event.is_given_again { "It was refused, and given again. " } else { "" };
    let answer = match (record.words.get(&number), event.answer, &record.life_of(event).ending) {
        (Some(words), Answer::Acknowledged | Answer::Refused, _) => {
            format!("The program {}", excerpt(&redact(words), 300))
        }
        (_, Answer::Acknowledged, _) => "The program acknowledged it.".into(),
        (_, Answer::Refused, _) => "The program refused it.".into(),
        (_, _, Ending::Exited { how, .. }) if !record.acknowledges => {
            format!("The program does not acknowledge. It was given the event, and later ended by itself ({how}).")
        }
        _ if !record.acknowledges => {
            "The program does not acknowledge, so it owes every event that it is given.".into()
        }
        (_, _, Ending::Exited { .. } | Ending::Signalled) => {
            "The program ended without answering, which is a refusal.".into()
        }
        _ => "The program gave no answer.".into(),
    };
    format!("{again}{answer}")
}
