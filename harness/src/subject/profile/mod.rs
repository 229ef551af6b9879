//! A profile: how to start a program as it is, and how to give it events. A driver is a profile with only a command.

mod texts;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use self::texts::{Template, at_line, line_at, why_without_value};
use super::Promise;
use super::placeholders::{NAMES, OPTIONAL_NAMES, is_variable, misspelling, words};
use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::wording::unknown;
use crate::system::files::{read_limited, read_text};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum InputKind {
    #[default]
    Stdin,
    File,
    Http,
}

/// A file that is copied into `{work}`.
pub(crate) struct ProfileFile {
    /// Its path below `{work}`.
    pub(crate) name: PathBuf,
    pub(crate) bytes: Vec<u8>,
    pub(crate) permissions: fs::Permissions,
}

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
    /// The path of an HTTP request.
    pub(crate) path: String,
    pub(crate) acknowledges: bool,
    pub(crate) event: String,
    pub(super) keys: Vec<String>,
    pub(crate) decode: Option<Vec<String>>,
    pub(super) promises: Vec<Promise>,
    pub(super) recovers_within: Option<Duration>,
    pub(super) topology: Option<TopologyKind>,
    pub(super) tls: bool,
    templates: Vec<Template>,
    /// Each word that a template has in braces.
    placeholders: BTreeSet<String>,
}

type Text = Spanned<String>;

#[derive(Deserialize)]
struct Written {
    name: Option<String>,
    version: Option<String>,
    command: Spanned<Vec<Text>>,
    #[serde(default)]
    files: Vec<Text>,
    input: Option<Text>,
    path: Option<Text>,
    acknowledges: Option<bool>,
    event: Option<Text>,
    key: Option<Spanned<Keys>>,
    decode: Option<Spanned<Vec<Text>>>,
    #[serde(default)]
    promises: Vec<Text>,
    recovers_within: Option<Spanned<f64>>,
    topology: Option<Text>,
    tls: Option<bool>,
    #[serde(default)]
    env: BTreeMap<Text, Text>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Keys {
    One(String),
    Several(Vec<String>),
}

impl Written {
    /// Each glob of `key`, with the place of the whole value.
    fn keys(&self) -> Vec<Text> {
        let Some(key) = &self.key else { return Vec::new() };
        let globs = match key.get_ref() {
            Keys::One(glob) => std::slice::from_ref(glob),
            Keys::Several(globs) => globs,
        };
        globs.iter().map(|glob| Spanned::new(key.span(), glob.clone())).collect()
    }
}

/// Each key, with the form of its value.
const KEYS: [(&str, &str); 15] = [
    ("name", TEXT),
    ("version", TEXT),
    ("command", r#"a list of strings, one for each argument, such as ["python3", "driver.py", "{url}"]"#),
    ("files", r#"a list of strings, such as ["program.conf"]"#),
    ("input", r#""stdin", "file" or "http""#),
    ("path", TEXT),
    ("acknowledges", "true or false, without quotes"),
    ("event", TEXT),
    ("key", r#"a key or a glob in quotes, or a list of them, such as ["events", "job:*"]"#),
    ("decode", r#"a list of strings, one for each argument, such as ["gzip", "-dc"]"#),
    ("promises", r#"a list of strings, such as ["order"]"#),
    ("recovers_within", "a number of seconds, without quotes"),
    ("topology", r#""single", "sentinel" or "cluster""#),
    ("tls", "true or false, without quotes"),
    ("env", "a table whose values are strings in quotes"),
];
const TEXT: &str = "a string in quotes";
const INPUTS: [(&str, InputKind); 3] =
    [("stdin", InputKind::Stdin), ("file", InputKind::File), ("http", InputKind::Http)];

/// A mistake, at an offset in the profile's text.
type Mistake = (usize, String);

fn at<T>(place: &Spanned<T>, cause: impl Into<String>) -> Mistake {
    (place.span().start, cause.into())
}

fn locate(file: &Path, text: &[u8], (offset, cause): Mistake) -> String {
    at_line(file, line_at(text, offset), &cause)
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
        let all: Vec<_> =
            command.iter().flat_map(|word| words(word.as_encoded_bytes())).map(|(_, name)| name).collect();
        let wrong =
            command.iter().find_map(|word| misspelling(word.as_encoded_bytes(), &NAMES, |name| all.contains(&name)));
        wrong.map_or(Ok(()), |(_, cause)| Err(format!("the command has an {cause}")))
    }

    pub(crate) fn for_driver(command: &[OsString]) -> Result<Self, String> {
        let text = |word: &OsString| word.to_str().map(str::to_owned).ok_or("a driver's command must be UTF-8");
        let command: Vec<_> = command.iter().map(text).collect::<Result<_, _>>()?;
        // The script says more than its interpreter does.
        let name = command.iter().take(3).rfind(|word| Path::new(word).is_file()).unwrap_or(&command[0]);
        Ok(Self {
            name: Path::new(name).file_name().unwrap_or_default().to_string_lossy().into_owned(),
            folder: std::env::current_dir().map_err(|error| format!("cannot find the current folder: {error}"))?,
            acknowledges: true,
            event: "{token}".into(),
            placeholders: command.iter().flat_map(|word| words(word.as_bytes())).map(|(_, name)| name.into()).collect(),
            templates: command.iter().map(|word| Template::of_argument(word)).collect(),
            command,
            ..Self::default()
        })
    }

    /// The error starts with `file:line`.
    pub(crate) fn read(file: &Path) -> Result<Self, String> {
        let source = read_text(file)?;
        let located = |mistake| locate(file, source.as_bytes(), mistake);
        let written = parse(&source).map_err(located)?;
        let mut profile = Self::from_written(&written, file).map_err(located)?;

        let lists = [Some(&written.command), written.decode.as_ref()].into_iter().flatten();
        let keys = written.keys();
        let own = lists.flat_map(|list| list.get_ref()).chain(written.env.values()).chain(&written.event).chain(&keys);
        profile.templates = own.chain(&written.path).map(|text| Template::of_string(file, &source, text)).collect();
        for (name, copy) in written.files.iter().zip(&profile.files) {
            profile.templates.push(Template::of_file(file.with_file_name(name.get_ref()), &copy.bytes));
        }
        profile.placeholders =
            profile.templates.iter().flat_map(|it| words(&it.bytes)).map(|(_, it)| it.into()).collect();
        for template in &profile.templates {
            template.check_spelling(&NAMES, |name| profile.uses(name))?;
        }
        profile.check_placeholders(&written).map_err(located)?;
        Ok(profile)
    }

    fn from_written(written: &Written, file: &Path) -> Result<Self, Mistake> {
        let folder = std::path::absolute(file).map_err(|error| (0, error.to_string()))?.with_file_name("");
        let folder: PathBuf = folder.components().collect();
        let list = |list: &Spanned<Vec<Text>>| match &list.get_ref()[..] {
            words @ [program, ..] if !program.get_ref().is_empty() => {
                Ok(words.iter().map(|word| word.get_ref().clone()).collect::<Vec<_>>())
            }
            _ => Err(at(list, "a command needs at least the name of its program")),
        };
        let input = written.input.as_ref().map(|name| {
            let found = INPUTS.iter().find(|(known, _)| known == name.get_ref()).map(|(_, kind)| *kind);
            found.ok_or_else(|| at(name, unknown("input", name.get_ref(), INPUTS.map(|(known, _)| known))))
        });
        let input = input.transpose()?.unwrap_or_default();
        let has_lines = |event: &&Text| input != InputKind::Http && event.get_ref().trim_end().contains('\n');
        if let Some(event) = written.event.as_ref().filter(has_lines) {
            return Err(at(event, "the event must be one line, unless the input is \"http\""));
        }
        if let Some(path) = &written.path {
            if input != InputKind::Http {
                return Err(at(path, "path is for input = \"http\""));
            }
            let text = path.get_ref();
            if !text.starts_with('/') || !text.is_ascii() || text.parse::<hyper::Uri>().is_err() {
                return Err(at(path, "the path must start with / and be percent-encoded"));
            }
        }
        let seconds = written.recovers_within.as_ref().map(|seconds| match *seconds.get_ref() {
            valid @ 0.001..=1e6 => Ok(Duration::from_secs_f64(valid)),
            _ => Err(at(seconds, "recovers_within is a number of seconds, above zero and up to a million")),
        });
        let mut files: Vec<ProfileFile> = Vec::new();
        for name in &written.files {
            let copy = ProfileFile::read(&folder, Path::new(name.get_ref())).map_err(|cause| at(name, cause))?;
            if files.iter().any(|other| other.name == copy.name) {
                return Err(at(name, format!("two files would be copied to {{work}}/{}", copy.name.display())));
            }
            files.push(copy);
        }
        let promises = written.promises.iter().map(|name| name.get_ref().parse().map_err(|cause| at(name, cause)));
        let topology = written.topology.as_ref().map(|name| name.get_ref().parse().map_err(|cause| at(name, cause)));
        let text = |text: &Option<Text>| text.as_ref().map(|text| text.get_ref().clone());
        Ok(Self {
            name: written
                .name
                .clone()
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into()),
            version: written.version.clone().unwrap_or_default(),
            folder,
            command: list(&written.command)?,
            env: written.env.iter().map(|(name, value)| (name.get_ref().clone(), value.get_ref().clone())).collect(),
            files,
            input,
            path: text(&written.path).unwrap_or_else(|| "/".into()),
            acknowledges: written.acknowledges.unwrap_or(true),
            event: text(&written.event).map_or_else(|| "{token}".into(), |event| event.trim_end().into()),
            keys: written.keys().into_iter().map(Spanned::into_inner).collect(),
            decode: written.decode.as_ref().map(list).transpose()?,
            promises: promises.collect::<Result<_, _>>()?,
            recovers_within: seconds.transpose()?,
            topology: topology.transpose()?,
            tls: written.tls.unwrap_or(false),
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
        if !self.uses("url") && !self.uses("port") && !self.uses("nodes") {
            return Err(at(
                &written.command,
                "nothing tells the program where Redis is: use {url}, or {host} and {port}, or {nodes}",
            ));
        }
        let place = written.input.as_ref().map_or(written.command.span(), Spanned::span).start;
        for (kind, input, name) in [(InputKind::File, "file", "input"), (InputKind::Http, "http", "input_port")] {
            match (self.input == kind, self.uses(name)) {
                (true, false) => {
                    return Err((place, format!("nothing tells the program where its input is: use {{{name}}}")));
                }
                (false, true) if self.input == InputKind::Stdin && written.input.is_none() => {
                    return Err((place, format!("{{{name}}} is used, so add input = \"{input}\"")));
                }
                _ => {}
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

    pub(crate) fn uses(&self, placeholder: &str) -> bool {
        self.placeholders.contains(placeholder)
    }
}

fn parse(text: &str) -> Result<Written, Mistake> {
    let mistake =
        |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().trim().to_owned());
    let keys: BTreeMap<Text, IgnoredAny> = toml::from_str(text).map_err(mistake)?;
    let form = |key: &Text| KEYS.iter().find(|(name, _)| name == key.get_ref()).map(|(_, form)| *form);
    if let Some(key) = keys.keys().find(|key| form(key).is_none()) {
        return Err(at(key, unknown("key", key.get_ref(), KEYS.map(|(name, _)| name))));
    }
    // The syntax is valid, so any other error is a wrong type. It belongs to the last key before it.
    let wrong_type = |error| {
        let (offset, cause) = mistake(error);
        let key = keys.keys().filter(|key| key.span().start <= offset + 1).max_by_key(|key| key.span().start);
        (offset, key.and_then(|key| Some(format!("{} must be {}", key.get_ref(), form(key)?))).unwrap_or(cause))
    };
    #[derive(Deserialize)]
    struct Names {
        #[serde(default)]
        env: BTreeMap<Text, IgnoredAny>,
    }
    let names: Names = toml::from_str(text).map_err(wrong_type)?;
    if let Some(key) = names.env.keys().find(|key| form(key).is_some()) {
        return Err(at(key, format!("{} would be an environment variable here; move it above [env]", key.get_ref())));
    }
    if !keys.contains_key("command") {
        return Err((0, r#"the profile has no command; add one such as command = ["my-program", "{url}"]"#.into()));
    }
    toml::from_str(text).map_err(wrong_type)
}

impl ProfileFile {
    /// A file below the profile's folder keeps its path. Any other keeps only its name.
    fn read(folder: &Path, written: &Path) -> Result<Self, String> {
        let source = folder.join(written);
        let bytes = read_limited(&source)?;
        let permissions = fs::metadata(&source).map_err(|error| error.to_string())?.permissions();
        let is_inside = written.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let name = if is_inside { written } else { Path::new(written.file_name().unwrap_or_default()) };
        Ok(Self { name: name.components().filter(|part| *part != Component::CurDir).collect(), bytes, permissions })
    }
}
