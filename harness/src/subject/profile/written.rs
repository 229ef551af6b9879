//! A profile as TOML: its keys, the type of each value, and where each is written.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::model::wording::unknown;

pub(super) type Text = Spanned<String>;
pub(super) type List = Spanned<Vec<Text>>;

/// A mistake, at an offset in the profile's text.
pub(super) type Mistake = (usize, String);

pub(super) fn at<T>(place: &Spanned<T>, cause: impl Into<String>) -> Mistake {
    (place.span().start, cause.into())
}

#[derive(Deserialize)]
pub(super) struct Written {
    pub(super) name: Option<String>,
    pub(super) version: Option<String>,
    pub(super) contract: Option<Text>,
    pub(super) command: List,
    #[serde(default)]
    pub(super) files: Vec<Text>,
    pub(super) input: Option<Text>,
    pub(super) path: Option<Text>,
    pub(super) method: Option<Text>,
    #[serde(default)]
    pub(super) headers: BTreeMap<Text, Text>,
    pub(super) feed: Option<List>,
    pub(super) acknowledges: Option<Spanned<bool>>,
    pub(super) event: Option<Text>,
    pub(super) key: Option<Spanned<Keys>>,
    pub(super) decode: Option<List>,
    #[serde(default)]
    pub(super) promises: Vec<Text>,
    pub(super) recovers_within: Option<Spanned<f64>>,
    pub(super) topology: Option<Text>,
    pub(super) tls: Option<bool>,
    #[serde(default)]
    pub(super) env: BTreeMap<Text, Text>,
    #[serde(default)]
    pub(super) services: Vec<Spanned<WrittenService>>,
    pub(super) send: Option<List>,
    pub(super) stream: Option<Text>,
    pub(super) list: Option<Text>,
    pub(super) field: Option<Text>,
    pub(super) stop_signal: Option<Text>,
    pub(super) redelivers_within: Option<Spanned<f64>>,
    pub(super) at_most_once: Option<bool>,
    pub(super) parked: Option<Spanned<Keys>>,
    /// The keys that are there, from the first line down.
    #[serde(skip)]
    present: Vec<Text>,
}

#[derive(Deserialize)]
pub(super) struct WrittenService {
    pub(super) name: Option<Text>,
    pub(super) command: Option<List>,
    pub(super) ready: Option<List>,
    #[serde(default)]
    pub(super) ports: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Keys {
    One(String),
    Several(Vec<String>),
}

/// Each key, with the form of its value.
const KEYS: [(&str, &str); 28] = [
    ("name", TEXT),
    ("version", TEXT),
    ("contract", r#""delivery" or "processing""#),
    ("command", r#"a list of strings, one for each argument, such as ["python3", "driver.py", "{url}"]"#),
    ("files", r#"a list of strings, such as ["program.conf"]"#),
    ("input", r#""stdin", "file", "http", "tcp", "udp", "unix" or "command""#),
    ("path", TEXT),
    ("method", TEXT),
    ("headers", TABLE),
    ("feed", r#"a list of strings, one for each argument, such as ["python3", "publish.py"]"#),
    ("acknowledges", BOOLEAN),
    ("event", TEXT),
    ("key", r#"a key or a glob in quotes, or a list of them, such as ["events", "job:*"]"#),
    ("decode", r#"a list of strings, one for each argument, such as ["gzip", "-dc"]"#),
    ("promises", r#"a list of strings, such as ["order"]"#),
    ("recovers_within", SECONDS),
    ("topology", r#""single", "sentinel" or "cluster""#),
    ("tls", BOOLEAN),
    ("env", TABLE),
    ("services", "tables that each begin with [[services]], in double brackets"),
    ("send", r#"a list of strings, one for each argument, such as ["python3", "send.py", "{url}"]"#),
    ("stream", TEXT),
    ("list", TEXT),
    ("field", TEXT),
    ("stop_signal", r#"a signal's name in quotes, such as "INT""#),
    ("redelivers_within", SECONDS),
    ("at_most_once", BOOLEAN),
    ("parked", r#"a key or a glob in quotes, or a list of them, such as ["dead", "failed:*"]"#),
];
pub(super) const WORKER_KEYS: [&str; 8] =
    ["send", "stream", "list", "field", "stop_signal", "redelivers_within", "at_most_once", "parked"];
const SERVICE_KEYS: [(&str, &str); 4] = [
    ("name", TEXT),
    ("command", r#"a list of strings, one for each argument, such as ["mosquitto", "-p", "{broker_port}"]"#),
    ("ready", r#"a list of strings, one for each argument, such as ["test", "-S", "{work}/socket"]"#),
    ("ports", r#"a list of names, such as ["admin"]"#),
];
const TEXT: &str = "a string in quotes";
const SECONDS: &str = "a number of seconds, without quotes";
const BOOLEAN: &str = "true or false, without quotes";
const TABLE: &str = "a table whose values are strings in quotes";

type Table = BTreeMap<Text, IgnoredAny>;

/// The tables below the top. TOML puts every key that follows a table's header into that table.
#[derive(Deserialize)]
struct Tables {
    #[serde(default)]
    env: BTreeMap<Text, toml::Value>,
    #[serde(default)]
    headers: Table,
    #[serde(default)]
    services: Vec<Table>,
}

impl Written {
    pub(super) fn parse(text: &str) -> Result<Self, Mistake> {
        let top: Table = toml::from_str(text).map_err(|error| mistake(&error))?;
        let mut forms = Vec::new();
        for key in top.keys() {
            forms.push((key, form(&KEYS, key)?));
        }
        let tables: Tables = toml::from_str(text).map_err(|error| wrong_type(&error, &forms))?;
        // Profiles may have these as variables. Most of them have no string as a profile's key, so a slip still shows.
        const ALSO_VARIABLES: [&str; 5] = ["feed", "headers", "method", "services", "tls"];
        for (key, value) in &tables.env {
            let is_variable =
                ALSO_VARIABLES.contains(&key.get_ref().as_str()) || (is_for_workers(key) && value.is_str());
            if !is_variable && form(&KEYS, key).is_ok() {
                return Err(misplaced_in_env(key));
            }
        }
        if let Some(key) = tables.headers.keys().find(|key| !is_for_workers(key) && form(&KEYS, key).is_ok()) {
            let remedy = "move it above [headers], or begin the header's name with a capital";
            return Err(at(key, format!("{key} would be a header here; {remedy}")));
        }
        for key in tables.services.iter().flat_map(Table::keys) {
            if form(&SERVICE_KEYS, key).is_err() && form(&KEYS, key).is_ok() {
                return Err(at(key, format!("a service has no {key}; move it above [[services]]")));
            }
            forms.push((key, form(&SERVICE_KEYS, key)?));
        }
        if !top.contains_key("command") {
            return Err((0, r#"the profile has no command; add one such as command = ["my-program", "{url}"]"#.into()));
        }
        let mut written: Self = toml::from_str(text).map_err(|error| wrong_type(&error, &forms))?;
        written.present = top.into_keys().collect();
        written.present.sort_by_key(|key| key.span().start);
        Ok(written)
    }

    /// Those of these keys that the profile has, from the first line down.
    pub(super) fn keys_among(&self, names: &[&str]) -> Vec<&Text> {
        self.present.iter().filter(|key| names.contains(&key.get_ref().as_str())).collect()
    }

    pub(super) fn first_key(&self, names: &[&str]) -> Option<&Text> {
        self.keys_among(names).first().copied()
    }

    /// For a worker's profile. Any other may have variables with these names.
    pub(super) fn refuse_worker_keys_in_env(&self) -> Result<(), Mistake> {
        match self.env.keys().find(|key| is_for_workers(key)) {
            Some(key) => Err(misplaced_in_env(key)),
            None => Ok(()),
        }
    }

    /// Each glob of `key`.
    pub(super) fn keys(&self) -> Vec<Text> {
        self.key.as_ref().map(globs).unwrap_or_default()
    }

    /// The strings with placeholders that are about the program itself.
    pub(super) fn program_texts(&self) -> Vec<Text> {
        let mut texts = self.command.get_ref().clone();
        texts.extend(self.decode.iter().flat_map(Spanned::get_ref).cloned());
        texts.extend(self.env.values().chain(&self.event).chain(&self.path).chain(self.headers.values()).cloned());
        texts.extend(self.keys());
        texts
    }

    /// The words of the commands of the feed, the send driver and the services.
    pub(super) fn other_texts(&self) -> Vec<&Text> {
        let mut lists = Vec::from_iter(self.feed.iter().chain(&self.send));
        for service in self.services.iter().map(Spanned::get_ref) {
            lists.extend(service.command.iter().chain(&service.ready));
        }
        lists.into_iter().flat_map(Spanned::get_ref).collect()
    }
}

/// Whether only a worker's profile needs this key.
fn is_for_workers(key: &Text) -> bool {
    key.get_ref() == "contract" || WORKER_KEYS.contains(&key.get_ref().as_str())
}

fn misplaced_in_env(key: &Text) -> Mistake {
    at(key, format!("{key} would be an environment variable here; move it above [env]"))
}

/// Each glob, with the place of the whole value.
pub(super) fn globs(keys: &Spanned<Keys>) -> Vec<Text> {
    let globs = match keys.get_ref() {
        Keys::One(glob) => std::slice::from_ref(glob),
        Keys::Several(globs) => globs,
    };
    globs.iter().map(|glob| Spanned::new(keys.span(), glob.clone())).collect()
}

pub(super) fn seconds(key: &str, value: &Spanned<f64>) -> Result<Duration, Mistake> {
    match *value.get_ref() {
        valid @ 0.001..=1e6 => Ok(Duration::from_secs_f64(valid)),
        _ => Err(at(value, format!("{key} is a number of seconds, above zero and up to a million"))),
    }
}

pub(super) fn command(list: &List) -> Result<Vec<String>, Mistake> {
    if list.get_ref().first().is_none_or(|program| program.get_ref().is_empty()) {
        return Err(at(list, "a command needs at least the name of its program"));
    }
    Ok(list.get_ref().iter().map(|word| word.get_ref().clone()).collect())
}

fn form(keys: &[(&'static str, &'static str)], key: &Text) -> Result<&'static str, Mistake> {
    let found = keys.iter().find(|(name, _)| name == key.get_ref()).map(|(_, form)| *form);
    found.ok_or_else(|| at(key, unknown("key", key.get_ref(), keys.iter().map(|(name, _)| *name))))
}

fn mistake(error: &toml::de::Error) -> Mistake {
    (error.span().map_or(0, |span| span.start), error.message().trim().to_owned())
}

/// Once the syntax is valid, any error is a wrong type. It belongs to the last key before it.
fn wrong_type(error: &toml::de::Error, forms: &[(&Text, &str)]) -> Mistake {
    let (offset, cause) = mistake(error);
    // The span of a table starts at its brackets, before its key.
    let before = forms.iter().filter(|(key, _)| key.span().start <= offset + "[[".len());
    match before.max_by_key(|(key, _)| key.span().start) {
        Some((key, form)) => (offset, format!("{key} must be {form}")),
        None => (offset, cause),
    }
}
