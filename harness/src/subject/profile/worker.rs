//! Which contract a profile is for, and the keys that only a worker's profile has.

use toml::Spanned;

use super::services::{SideCommand, Source};
use super::written::{Mistake, Text, WORKER_KEYS, Written, at, globs, seconds};
use crate::subject::placeholders::has_handler;
use crate::subject::worker::{DEFAULT_FIELD, is_key_glob};
use crate::subject::{Queue, Role, WorkerOptions, WorkerSettings};
use crate::system::processes::Signal;

const WRITER_KEYS: [&str; 7] = ["input", "path", "method", "headers", "feed", "acknowledges", "key"];

/// `named` is from `--contract`. Also refuses the keys of the other contract.
pub(super) fn role(written: &Written, named: Option<Role>, options: &WorkerOptions) -> Result<Role, Mistake> {
    let mut role = named.unwrap_or_else(|| implied_role(written, options));
    if let Some(contract) = &written.contract {
        role = contract.get_ref().parse().map_err(|cause| at(contract, cause))?;
        if let Some(named) = named.filter(|named| *named != role) {
            let cause = format!("the profile is for {contract}, not {}; leave --contract out", named.contract());
            return Err(at(contract, cause));
        }
    }
    let foreign = match role {
        Role::Writer => written.first_key(&WORKER_KEYS),
        Role::Worker => written.first_key(&WRITER_KEYS),
    };
    if let Some(key) = foreign {
        let other = if role == Role::Writer { Role::Worker } else { Role::Writer };
        return Err(at(key, format!("{key} is for the contract {}, not {}", other.contract(), role.contract())));
    }
    if role == Role::Worker {
        written.refuse_worker_keys_in_env()?;
    }
    Ok(role)
}

/// The profile's files do not count, because they have braces of their own.
fn implied_role(written: &Written, options: &WorkerOptions) -> Role {
    if options.has_queue() || written.first_key(&WORKER_KEYS).is_some() {
        return Role::Worker;
    }
    let mut texts = written.command.get_ref().iter().chain(written.env.values());
    if written.first_key(&WRITER_KEYS).is_none() && texts.any(|text| has_handler(text.get_ref().as_bytes())) {
        return Role::Worker;
    }
    Role::Writer
}

pub(super) fn settings(
    written: &Written,
    source: Source<'_>,
    options: &WorkerOptions,
) -> Result<WorkerSettings, Mistake> {
    let mut settings = WorkerSettings::new(queue(written, source, options)?);
    if let Some(name) = &written.stop_signal {
        settings.stop_signal = stop_signal(name)?;
    }
    if let Some(time) = &written.redelivers_within {
        settings.redelivers_within = Some(seconds("redelivers_within", time)?);
    }
    settings.at_most_once = written.at_most_once.unwrap_or(false);
    if let Some(parked) = &written.parked {
        settings.parked = globs(parked).into_iter().map(Spanned::into_inner).collect();
        if !settings.parked.iter().all(|glob| is_key_glob(glob)) {
            return Err(at(parked, r#"parked takes keys or globs, such as "dead" or "failed:*""#));
        }
    }
    Ok(settings)
}

/// `--stream` or `--list` replaces the profile's own.
fn queue(written: &Written, source: Source<'_>, options: &WorkerOptions) -> Result<Queue, Mistake> {
    if let [first, second, ..] = written.keys_among(&["send", "stream", "list"])[..] {
        return Err(at(second, format!("{first} and {second} both say where the events go; keep only one")));
    }
    let mut field = DEFAULT_FIELD.to_owned();
    if let Some(name) = &written.field {
        if written.stream.is_none() && options.stream.is_none() {
            return Err(at(name, "field names the field of a stream's entries, and the profile has no stream"));
        }
        field = not_empty("field", name)?;
    }
    if let Some(queue) = options.queue(&field) {
        Ok(queue)
    } else if let Some(key) = &written.stream {
        Ok(Queue::Stream { key: not_empty("stream", key)?, field })
    } else if let Some(key) = &written.list {
        Ok(Queue::List { key: not_empty("list", key)? })
    } else if let Some(send) = &written.send {
        Ok(Queue::Driver(SideCommand::from_written(send, "the send driver", source)?))
    } else {
        let remedy =
            r#"add stream = "events", list = "jobs", or a driver such as send = ["python3", "send.py", "{url}"]"#;
        Err(at(&written.command, format!("nothing says where the worker's events go: {remedy}")))
    }
}

fn not_empty(key: &str, value: &Text) -> Result<String, Mistake> {
    if value.get_ref().is_empty() {
        return Err(at(value, format!("{key} must not be empty")));
    }
    Ok(value.get_ref().clone())
}

fn stop_signal(name: &Text) -> Result<Signal, Mistake> {
    const CHOICES: &str = "stop_signal is TERM, INT, QUIT, HUP, USR1 or USR2";
    match Signal::named(name.get_ref()) {
        Some(Signal::Kill) => Err(at(name, format!("no program can stop gracefully on SIGKILL; {CHOICES}"))),
        Some(signal) => Ok(signal),
        None => Err(at(name, CHOICES)),
    }
}
