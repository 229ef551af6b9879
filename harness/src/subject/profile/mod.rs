//! A profile: how to start a program as it is, and how to give it events. A driver is a profile with only a command.
//!
//! `written` reads the TOML, and `input`, `services`, `files` and `worker` each check their own keys. `texts` checks the
//! placeholders.

mod files;
mod input;
mod services;
mod texts;
mod worker;
mod written;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml::Spanned;

use self::files::ProfileFile;
use self::input::HttpRequest;
pub(crate) use self::input::InputKind;
use self::services::Source;
pub(crate) use self::services::{Service, SideCommand};
use self::texts::{Template, at_line, line_at, why_without_value};
use self::written::{Mistake, Written, at, command, seconds};
use super::placeholders::{HANDLER, NAMES, OPTIONAL_NAMES, is_variable, misspelling, words};
use super::worker::DEFAULT_FIELD;
use super::{Promise, Queue, Role, WorkerOptions, WorkerSettings};
use crate::model::deployment::{Deployment, TopologyKind};
use crate::system::files::read_text;

const NO_ADDRESS: &str = "where Redis is: use {url}, or {host} and {port}, or {nodes}";
const NO_HANDLER: &str = "nothing tells the worker where to post its events: use {handler}";

#[derive(Default)]
pub(crate) struct Profile {
    pub(crate) name: String,
    pub(crate) version: String,
    /// The profile's folder, in which the program runs. For a driver it is the current one.
    pub(crate) folder: PathBuf,
    pub(crate) command: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) files: Vec<ProfileFile>,
    pub(crate) input: InputKind,
    pub(crate) request: HttpRequest,
    pub(crate) feed: Option<SideCommand>,
    pub(crate) services: Vec<Service>,
    pub(crate) acknowledges: bool,
    pub(crate) event: String,
    pub(super) keys: Vec<String>,
    pub(crate) decode: Option<Vec<String>>,
    pub(super) promises: Vec<Promise>,
    pub(super) recovers_within: Option<Duration>,
    pub(super) topology: Option<TopologyKind>,
    pub(super) tls: bool,
    /// Set if the program is a worker.
    pub(super) worker: Option<WorkerSettings>,
    templates: Vec<Template>,
    /// Each word in braces that the program is given. The commands that run beside it do not count.
    placeholders: BTreeSet<String>,
}

impl Profile {
    /// Whether a command is a driver's.
    pub(crate) fn is_driver(command: &[OsString]) -> bool {
        command.iter().map(|word| word.as_encoded_bytes()).any(|text| {
            // An adapter that is given as a script may have a variable `nodes`.
            words(text)
                .any(|(_, name)| name == "url" || name == "port" || (name == "nodes" && !is_variable(text, name)))
        })
    }

    /// Refuses a command with a misspelt placeholder, which would otherwise be taken for an adapter's.
    pub(crate) fn check_spelling(command: &[OsString]) -> Result<(), String> {
        check_spelling(command, &NAMES)
    }

    /// The profile of a worker that is given as a command.
    pub(crate) fn for_worker(command: &[OsString], options: &WorkerOptions) -> Result<Self, String> {
        check_spelling(command, &names_for(Role::Worker))?;
        let mut profile = Self::for_driver(command)?;
        if !has_address(&profile.placeholders) {
            return Err(format!("in the command: nothing tells the worker {NO_ADDRESS}"));
        }
        if !profile.uses(HANDLER) {
            return Err(format!("in the command: {NO_HANDLER}"));
        }
        let queue = options.queue(DEFAULT_FIELD).ok_or(
            "nothing says where the worker's events go: give --stream KEY or --list KEY, or a profile with a send driver",
        )?;
        profile.worker = Some(WorkerSettings::new(queue));
        Ok(profile)
    }

    pub(crate) fn for_driver(command: &[OsString]) -> Result<Self, String> {
        let words = command.iter().map(|word| word.to_str().map(str::to_owned));
        Self::for_command(words.collect::<Option<_>>().ok_or("a driver's or a worker's command must be UTF-8")?)
    }

    pub(super) fn for_command(command: Vec<String>) -> Result<Self, String> {
        let program = command.first().ok_or("the command is empty")?;
        // The script says more than its interpreter does.
        let name = command.iter().take(3).rfind(|word| Path::new(word).is_file()).unwrap_or(program);
        let templates = Vec::from_iter(command.iter().map(|word| Template::of_argument(word)));
        Ok(Self {
            name: Path::new(name).file_name().unwrap_or_default().to_string_lossy().into_owned(),
            folder: std::env::current_dir().map_err(|error| format!("cannot find the current folder: {error}"))?,
            acknowledges: true,
            event: "{token}".into(),
            placeholders: words_in(&templates),
            templates,
            command,
            ..Self::default()
        })
    }

    /// `named` is the role that `--contract` asks for. The error starts with `file:line`.
    pub(crate) fn read(file: &Path, named: Option<Role>, options: &WorkerOptions) -> Result<Self, String> {
        let text = read_text(file)?;
        let located = |(offset, cause): Mistake| at_line(file, line_at(text.as_bytes(), offset), &cause);
        let written = Written::parse(&text).map_err(located)?;
        let source = Source { file, text: &text };
        let role = worker::role(&written, named, options).map_err(located)?;
        let mut profile = Self::from_written(&written, source, role).map_err(located)?;
        if role == Role::Worker {
            profile.worker = Some(worker::settings(&written, source, options).map_err(located)?);
        }

        let mut templates =
            Vec::from_iter(written.program_texts().iter().map(|it| Template::of_string(file, &text, it)));
        for (name, copy) in written.files.iter().zip(&profile.files) {
            templates.push(Template::of_file(file.with_file_name(name.get_ref()), &copy.bytes));
        }
        profile.placeholders = words_in(&templates);
        templates.extend(written.other_texts().into_iter().map(|it| Template::of_string(file, &text, it)));

        let used = words_in(&templates);
        let mut names = names_for(role);
        names.extend(profile.services.iter().flat_map(|service| &service.ports).map(String::as_str));
        for template in &templates {
            template.check_spelling(&names, |name| used.contains(name))?;
        }
        profile.templates = templates;
        profile.check_placeholders(&written).map_err(located)?;
        profile.check_readiness(&written, &used).map_err(located)?;
        Ok(profile)
    }

    fn from_written(written: &Written, source: Source<'_>, role: Role) -> Result<Self, Mistake> {
        let folder = std::path::absolute(source.file).map_err(|error| (0, error.to_string()))?.with_file_name("");
        let folder: PathBuf = folder.components().collect();
        let recovers_within = written.recovers_within.as_ref().map(|time| seconds("recovers_within", time));
        let promises =
            written.promises.iter().map(|name| Promise::read(name.get_ref(), role).map_err(|cause| at(name, cause)));
        let topology = written.topology.as_ref().map(|name| name.get_ref().parse().map_err(|cause| at(name, cause)));
        let feed = written.feed.as_ref().map(|list| SideCommand::from_written(list, "the feed", source));
        let name = written.name.clone().filter(|name| !name.is_empty());
        Ok(Self {
            name: name.unwrap_or_else(|| source.file.file_stem().unwrap_or_default().to_string_lossy().into()),
            version: written.version.clone().unwrap_or_default(),
            command: command(&written.command)?,
            env: written.env.iter().map(|(name, value)| (name.get_ref().clone(), value.get_ref().clone())).collect(),
            files: ProfileFile::read_all(&folder, &written.files)?,
            folder,
            input: InputKind::from_written(written)?,
            request: HttpRequest::from_written(written)?,
            feed: feed.transpose()?,
            services: Service::all_from_written(written, source)?,
            acknowledges: written.acknowledges.as_ref().is_none_or(|it| *it.get_ref()),
            event: written.event.as_ref().map_or("{token}", |event| event.get_ref().trim_end()).into(),
            keys: written.keys().into_iter().map(Spanned::into_inner).collect(),
            decode: written.decode.as_ref().map(command).transpose()?,
            promises: promises.collect::<Result<_, _>>()?,
            recovers_within: recovers_within.transpose()?,
            topology: topology.transpose()?,
            tls: written.tls.unwrap_or(false),
            worker: None,
            templates: Vec::new(),
            placeholders: BTreeSet::new(),
        })
    }

    fn check_placeholders(&self, written: &Written) -> Result<(), Mistake> {
        if let Some(event) = written.event.as_ref().filter(|_| !self.event.contains("{token}")) {
            return Err(at(event, "the event must hold {token}, by which it is found again"));
        }
        if let Some(key) = written.key.as_ref().filter(|_| self.keys.iter().any(|key| key.contains("{token}"))) {
            return Err(at(
                key,
                "key names one key for all events; write * for the part that each event has to itself",
            ));
        }
        if let Some(key) = written.key.as_ref().filter(|_| self.keys.is_empty()) {
            return Err(at(key, "key names no key; leave it out, and the places are learnt"));
        }
        // Without one, the program would go to its default server, which may be someone's own.
        if !has_address(&self.placeholders) {
            return Err(at(&written.command, format!("nothing tells the program {NO_ADDRESS}")));
        }
        if self.role() == Role::Writer {
            return input::check_placeholders(self, written);
        }
        if !self.uses(HANDLER) {
            return Err(at(&written.command, NO_HANDLER));
        }
        match (&written.send, self.send_placeholders()) {
            (Some(send), Some(used)) if !has_address(&used) => {
                Err(at(send, format!("nothing tells the send driver {NO_ADDRESS}")))
            }
            _ => Ok(()),
        }
    }

    /// Each word in braces that the send driver is given, if there is one. It shares `[env]` and the files with the worker.
    fn send_placeholders(&self) -> Option<BTreeSet<String>> {
        let Queue::Driver(send) = &self.worker.as_ref()?.queue else { return None };
        let strings = send.words.iter().chain(self.env.values()).map(String::as_bytes);
        let texts = strings.chain(self.files.iter().map(|file| file.bytes.as_slice()));
        Some(texts.flat_map(words).map(|(_, word)| word.into()).collect())
    }

    /// Refuses a service of which nothing would show that it is ready.
    fn check_readiness(&self, written: &Written, used: &BTreeSet<String>) -> Result<(), Mistake> {
        for (service, table) in self.services.iter().zip(&written.services) {
            let port = &service.ports[0];
            if service.ready.is_none() && !used.contains(port) {
                let remedy = format!("let it listen on {{{port}}}, or give it a ready command");
                return Err(at(table, format!("nothing shows when the service is ready: {remedy}")));
            }
        }
        Ok(())
    }

    /// Refuses a placeholder that these servers have no value for, and a misspelling of one that they have.
    pub(super) fn check_deployment(&self, deployment: Deployment) -> Result<(), String> {
        let names =
            Vec::from_iter(OPTIONAL_NAMES.into_iter().filter(|name| why_without_value(name, deployment).is_none()));
        let has_address = self.uses("url") || self.uses("port") || names.contains(&"nodes");
        for template in &self.templates {
            template.check_values(deployment, has_address)?;
            template.check_spelling(&names, |name| self.uses(name))?;
        }
        Ok(())
    }

    pub(crate) fn role(&self) -> Role {
        if self.worker.is_some() { Role::Worker } else { Role::Writer }
    }

    /// Whether the program is given one of these placeholders, and so is its send driver if it has one.
    pub(crate) fn all_use_one_of(&self, names: &[&str]) -> bool {
        let mut commands = vec![self.placeholders.clone()];
        commands.extend(self.send_placeholders());
        commands.iter().all(|used| names.iter().any(|name| used.contains(*name)))
    }

    pub(crate) fn uses(&self, placeholder: &str) -> bool {
        self.placeholders.contains(placeholder)
    }
}

/// The placeholders that such a program has in every run.
fn names_for(role: Role) -> Vec<&'static str> {
    let mut names = NAMES.to_vec();
    if role == Role::Worker {
        names.push(HANDLER);
    }
    names
}

fn has_address(placeholders: &BTreeSet<String>) -> bool {
    ["url", "port", "nodes"].into_iter().any(|name| placeholders.contains(name))
}

fn check_spelling(command: &[OsString], names: &[&str]) -> Result<(), String> {
    let all: Vec<_> = command.iter().flat_map(|word| words(word.as_encoded_bytes())).map(|(_, name)| name).collect();
    let wrong = command.iter().find_map(|word| misspelling(word.as_encoded_bytes(), names, |name| all.contains(&name)));
    wrong.map_or(Ok(()), |(_, cause)| Err(format!("the command has an {cause}")))
}

fn words_in(templates: &[Template]) -> BTreeSet<String> {
    templates.iter().flat_map(|template| words(&template.bytes)).map(|(_, word)| word.into()).collect()
}
