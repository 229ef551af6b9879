//! The reference worker as a program: this executable, started again as `reference worker NAME=VALUE...`.
//!
//! This file makes that command, and `program` runs it.

mod program;

use std::time::Duration;

use sinkcheck_reference::processing::Worker;

use self::program::DEFAULT_STREAM;
pub(crate) use self::program::main;
use super::worker::DEFAULT_FIELD;
use super::{Profile, Promise, Queue, Role, WorkerSettings, WriterOptions};
use crate::model::deployment::TopologyKind;

const COMMAND: [&str; 2] = ["reference", "worker"];
/// It needs about two seconds. The rest is for a busy machine.
const REDELIVERS_WITHIN: Duration = Duration::from_secs(30);

/// The words for [`main`], if this process was started to be the reference worker.
pub(crate) fn settings_of_this_process() -> Option<Vec<String>> {
    let args = Vec::from_iter(std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()));
    let settings = args.strip_prefix(&COMMAND.map(String::from))?;
    // Without a URL, the words are a test's filters.
    settings.iter().any(|word| word.starts_with("url=")).then(|| settings.to_vec())
}

/// The profile that starts it on the servers that these options ask for.
pub(crate) fn profile(options: &WriterOptions) -> Result<Profile, String> {
    if options.worker.list.is_some() {
        return Err("the reference worker reads a stream: leave --list out, or give your worker's command".into());
    }
    let topology: Option<TopologyKind> = options.topology.as_deref().map(str::parse).transpose()?;
    let scheme = if options.tls { "rediss" } else { "redis" };
    let mut settings = match topology.unwrap_or_default() {
        TopologyKind::Single => vec!["url={url}".to_owned()],
        TopologyKind::Cluster => vec!["url={url}".into(), "nodes={nodes}".into()],
        // Here {url} would be a Sentinel's, which has no password and no database.
        TopologyKind::Sentinel => vec![
            format!("url={scheme}://") + "default:{password}@{host}:{port}/{db}",
            "nodes={nodes}".into(),
            "service={service}".into(),
        ],
    };
    if options.tls {
        settings.push("ca={ca}".into());
    }
    settings.push("handler={handler}".into());

    let key = options.worker.stream.as_deref().unwrap_or(DEFAULT_STREAM);
    let executable = std::env::current_exe().map_err(|error| format!("cannot find this executable: {error}"))?;
    let mut start = vec![executable.to_string_lossy().into_owned()];
    start.extend(COMMAND.map(String::from));
    start.push(format!("stream={key}"));

    let mut worker = WorkerSettings::new(Queue::Stream { key: key.into(), field: DEFAULT_FIELD.into() });
    worker.redelivers_within = Some(REDELIVERS_WITHIN);
    worker.parked = vec![Worker::dead_letters(key)];
    let mut profile = Profile::for_command(settings)?;
    // Added last, so that braces in the path or the key are not taken for misspelt placeholders.
    profile.command.splice(..0, start);
    profile.promises = Promise::all_for(Role::Worker).collect();
    profile.worker = Some(worker);
    Ok(profile)
}
