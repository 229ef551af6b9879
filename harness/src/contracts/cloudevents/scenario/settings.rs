//! The client's settings: which exist, what values a scenario may give them, and what they mean for the checks.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::action::Action;
use crate::contract::Problem;
use crate::model::wording::unknown;

/// The placeholder for the tap's address.
pub(crate) const ADDRESS: &str = "{address}";
/// The placeholder for the certificate of the authority that has signed the server's and the client's.
pub(crate) const AUTHORITY: &str = "{authority}";
/// The placeholder for the certificate of an authority that has signed nothing.
pub(crate) const OTHER_AUTHORITY: &str = "{other}";
/// The placeholder for the client's certificate.
pub(crate) const IDENTITY: &str = "{identity}";

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Integer,
    Flag,
    Files,
}

impl Kind {
    fn accepts(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Integer => value.is_i64(),
            Self::Flag => value.is_boolean(),
            Self::Files => value.as_array().is_some_and(|paths| paths.iter().all(Value::is_string)),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer => "an integer",
            Self::Flag => "true or false",
            Self::Files => "a list of paths",
        }
    }
}

const SETTINGS: [(&str, Kind); 18] = [
    ("uri", Kind::Text),
    ("username", Kind::Text),
    ("password", Kind::Text),
    ("mode", Kind::Text),
    ("default_channel", Kind::Text),
    ("streams.default_stream", Kind::Text),
    ("streams.max_length", Kind::Integer),
    ("streams.exact_trimming", Kind::Flag),
    ("streams.data_field", Kind::Text),
    ("streams.claim_min_idle_ms", Kind::Integer),
    ("tls.enabled", Kind::Flag),
    ("tls.trusted_certs", Kind::Files),
    ("tls.client_certs", Kind::Files),
    ("tls.trust_all", Kind::Flag),
    ("tls.hostname_verification", Kind::Flag),
    ("tls.start_tls", Kind::Flag),
    ("io_thread_pool_size", Kind::Integer),
    ("computation_thread_pool_size", Kind::Integer),
];

/// A scenario can point a client only at its tap.
static URI: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^rediss?://(?:[\w%:.~-]*@)?\{address\}(?:/([0-9]{1,4}))?$").expect("a valid pattern")
});

/// Reads the step that gives a setting.
pub(super) fn setting(written: &str, value: Option<Value>) -> Result<Action, Problem> {
    let Some(&(name, kind)) = SETTINGS.iter().find(|(name, _)| *name == written) else {
        return Err(unknown("setting", written, SETTINGS.map(|(name, _)| name)).into());
    };
    match &value {
        Some(value) if !value.is_null() && !kind.accepts(value) => {
            return Err(format!("{name} takes {}", kind.description()).into());
        }
        Some(Value::String(uri)) if name == "uri" && !URI.is_match(uri) => {
            return Err(format!("the uri has the form redis[s]://[user:password@]{ADDRESS}[/database]").into());
        }
        Some(Value::Array(files)) => check_placeholders(files)?,
        _ => {}
    }
    Ok(Action::Setting(name, value))
}

fn check_placeholders(files: &[Value]) -> Result<(), Problem> {
    let known = [AUTHORITY, OTHER_AUTHORITY, IDENTITY];
    for file in files.iter().filter_map(Value::as_str) {
        if file.starts_with('{') && !known.contains(&file) {
            return Err(unknown("certificate", file, known).into());
        }
    }
    Ok(())
}

#[derive(Clone)]
pub(crate) struct Settings {
    configuration: Value,
}

impl Settings {
    pub(super) fn new(actions: &[Action]) -> Self {
        let mut configuration = json!({"uri": format!("redis://{ADDRESS}")});
        for action in actions {
            if let Action::Setting(path, value) = action {
                match path.split_once('.') {
                    Some((parent, name)) => set(&mut configuration[parent], name, value.as_ref()),
                    None => set(&mut configuration, path, value.as_ref()),
                }
            }
        }
        Self { configuration }
    }

    /// The configuration for the `open` request. It still has its placeholders.
    pub(crate) fn to_json(&self) -> Value {
        self.configuration.clone()
    }

    pub(crate) fn uses_streams(&self) -> bool {
        self.configuration["mode"] == "streams"
    }

    pub(super) fn uses_tls(&self) -> bool {
        self.uri().starts_with("rediss:") || self.configuration["tls"]["enabled"] == true
    }

    fn uri(&self) -> &str {
        self.configuration["uri"].as_str().unwrap_or_default()
    }

    pub(crate) fn database(&self) -> u32 {
        let digits = URI.captures(self.uri()).and_then(|parts| parts.get(1));
        digits.and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0)
    }

    pub(crate) fn has_password(&self) -> bool {
        let password = self.configuration["password"].as_str().or(self.password_in_uri());
        password.is_some_and(|password| !password.is_empty())
    }

    fn password_in_uri(&self) -> Option<&str> {
        let (_, after_scheme) = self.uri().split_once("://")?;
        let (credentials, _) = after_scheme.split_once('@')?;
        let (_, password) = credentials.split_once(':')?;
        Some(password)
    }

    pub(super) fn default_channel(&self) -> Option<&str> {
        self.configuration["default_channel"].as_str()
    }

    /// The default stream or channel, whichever the mode uses.
    pub(crate) fn default_destination(&self) -> Option<&str> {
        if self.uses_streams() {
            self.configuration["streams"]["default_stream"].as_str()
        } else {
            self.default_channel()
        }
    }

    pub(crate) fn data_field(&self) -> &str {
        self.configuration["streams"]["data_field"].as_str().unwrap_or("data")
    }

    pub(crate) fn max_length(&self) -> Option<u64> {
        self.configuration["streams"]["max_length"].as_u64().filter(|length| *length > 0)
    }

    pub(crate) fn trim_clause(&self) -> String {
        let Some(length) = self.max_length() else { return String::new() };
        let operator = if self.configuration["streams"]["exact_trimming"] == true { "=" } else { "~" };
        format!("MAXLEN {operator} {length}")
    }

    pub(crate) fn claim_min_idle_ms(&self) -> u64 {
        self.configuration["streams"]["claim_min_idle_ms"].as_u64().unwrap_or(60_000)
    }
}

/// With no value the member is removed. Either way, `object` is an object afterwards.
fn set(object: &mut Value, name: &str, value: Option<&Value>) {
    if let Some(value) = value {
        object[name] = value.clone();
    } else if let Value::Object(members) = object {
        members.remove(name);
    } else {
        *object = json!({});
    }
}
