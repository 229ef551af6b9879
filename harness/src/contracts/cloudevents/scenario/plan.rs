//! What a whole scenario sets up.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{Action, ClientStep, EventCheck, Exit, ExpectedOutcome, SubscriberStep, lint};
use crate::contract::{Problem, Validation};
use crate::contracts::cloudevents::event::Members;
use crate::model::wording::unknown;

/// Placeholders in settings: the tap's address, and the files of the known authority, of an authority that
/// signs nothing, and of the client's certificate.
pub(crate) const ADDRESS: &str = "{address}";
pub(crate) const AUTHORITY: &str = "{authority}";
pub(crate) const OTHER_AUTHORITY: &str = "{other}";
pub(crate) const IDENTITY: &str = "{identity}";

type SettingType = (fn(&Value) -> bool, &'static str);
const TEXT: SettingType = (Value::is_string, "text");
const INTEGER: SettingType = (Value::is_i64, "an integer");
const FLAG: SettingType = (Value::is_boolean, "true or false");
const FILES: SettingType =
    (|value| value.as_array().is_some_and(|paths| paths.iter().all(Value::is_string)), "a list of paths");

const SETTINGS: [(&str, SettingType); 18] = [
    ("uri", TEXT),
    ("username", TEXT),
    ("password", TEXT),
    ("mode", TEXT),
    ("default_channel", TEXT),
    ("streams.default_stream", TEXT),
    ("streams.max_length", INTEGER),
    ("streams.exact_trimming", FLAG),
    ("streams.data_field", TEXT),
    ("streams.claim_min_idle_ms", INTEGER),
    ("tls.enabled", FLAG),
    ("tls.trusted_certs", FILES),
    ("tls.client_certs", FILES),
    ("tls.trust_all", FLAG),
    ("tls.hostname_verification", FLAG),
    ("tls.start_tls", FLAG),
    ("io_thread_pool_size", INTEGER),
    ("computation_thread_pool_size", INTEGER),
];

/// A scenario can point a client only at its tap.
static URI: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^rediss?://(?:[\w%:.~-]*@)?\{address\}(?:/([0-9]{1,4}))?$").expect("a valid pattern")
});

pub(super) fn setting(written: &str, value: Option<Value>) -> Result<Action, Problem> {
    let known = SETTINGS.iter().find(|(name, _)| *name == written);
    let (name, (fits, kind)) = known.ok_or_else(|| unknown("setting", written, SETTINGS.map(|(name, _)| name)))?;
    match &value {
        Some(value) if !value.is_null() && !fits(value) => Err(format!("{name} takes {kind}").into()),
        Some(Value::String(uri)) if *name == "uri" && !URI.is_match(uri) => {
            Err(format!("the uri has the form redis[s]://[user:password@]{ADDRESS}[/database]").into())
        }
        Some(Value::Array(files)) => {
            let known = [AUTHORITY, OTHER_AUTHORITY, IDENTITY];
            match files.iter().filter_map(Value::as_str).find(|file| file.starts_with('{') && !known.contains(file)) {
                Some(file) => Err(unknown("certificate", file, known).into()),
                None => Ok(Action::Setting(name, value)),
            }
        }
        _ => Ok(Action::Setting(name, value)),
    }
}

/// The client's settings.
#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub(crate) configuration: Value,
}

impl Plan {
    pub(crate) fn new(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        let mut plan = Self { configuration: json!({"uri": format!("redis://{ADDRESS}")}) };
        for action in actions {
            if let Action::Setting(name, value) = action {
                plan.set(name, value.as_ref());
            }
        }
        lint::check(actions, &plan, validation)?;
        for (step, action) in actions.iter().enumerate() {
            if let Some(point) = open_point(action, &actions[..step], &actions[step + 1..]) {
                validation.needs_strict(step, point)?;
            }
            match action {
                Action::Sweep(stage) if stage.kinds.iter().any(|kind| kind.is_silent()) => {
                    return Err(
                        validation.problem(step, "this contract has no timeout, so a client need not get past silence")
                    );
                }
                Action::Sweep(stage) => validation.add_stage(step, stage)?,
                Action::Access(access) => access.add_needs(&mut validation.needs),
                Action::Subscriber(_, SubscriberStep::FallBehind { .. }) => validation.needs.slow = true,
                Action::Check(EventCheck::Golden) => drop(validation.golden(step)?),
                _ => {}
            }
        }
        let is_secure = plan.configuration["uri"].as_str().is_some_and(|uri| uri.starts_with("rediss:"));
        validation.needs.tls = is_secure || plan.configuration["tls"]["enabled"] == true;
        validation.needs.database = plan.database();
        Ok(plan)
    }

    fn set(&mut self, path: &str, value: Option<&Value>) {
        let (object, name) = match path.split_once('.') {
            Some((parent, name)) => (&mut self.configuration[parent], name),
            None => (&mut self.configuration, path),
        };
        match value {
            Some(value) => object[name] = value.clone(),
            None if object.is_null() => *object = json!({}),
            None => drop(object.as_object_mut().map(|members| members.remove(name))),
        }
    }

    pub(crate) fn uses_streams(&self) -> bool {
        self.configuration["mode"] == "streams"
    }

    pub(crate) fn database(&self) -> u32 {
        let index = self.configuration["uri"].as_str().and_then(|uri| URI.captures(uri)?.get(1));
        index.and_then(|index| index.as_str().parse().ok()).unwrap_or(0)
    }

    pub(crate) fn has_password(&self) -> bool {
        let credentials = self.configuration["uri"].as_str().and_then(|uri| uri.split_once("://")?.1.split_once('@'));
        let in_uri = credentials.and_then(|(credentials, _)| Some(credentials.split_once(':')?.1));
        self.configuration["password"].as_str().or(in_uri).is_some_and(|password| !password.is_empty())
    }

    pub(crate) fn default_destination(&self) -> Option<&str> {
        let path = if self.uses_streams() { "/streams/default_stream" } else { "/default_channel" };
        self.configuration.pointer(path)?.as_str()
    }

    pub(crate) fn data_field(&self) -> &str {
        self.configuration["streams"]["data_field"].as_str().unwrap_or("data")
    }

    pub(crate) fn max_length(&self) -> Option<u64> {
        self.configuration["streams"]["max_length"].as_u64().filter(|length| *length > 0)
    }

    pub(crate) fn trim_clause(&self) -> String {
        let operator = if self.configuration["streams"]["exact_trimming"] == true { "=" } else { "~" };
        self.max_length().map(|length| format!("MAXLEN {operator} {length}")).unwrap_or_default()
    }

    pub(crate) fn claim_min_idle_ms(&self) -> u64 {
        self.configuration["streams"]["claim_min_idle_ms"].as_u64().unwrap_or(60_000)
    }
}

/// The open point that a step reaches, if the default check does not exercise it.
fn open_point(action: &Action, earlier: &[Action], later: &[Action]) -> Option<&'static str> {
    let is_restart = |action: &&Action| matches!(action, Action::Client(ClientStep::Restart));
    let refuses_lag =
        |action: &Action| matches!(action, Action::Fault { command, repeats: true, .. } if command == "XINFO");
    match action {
        Action::Setting("streams.claim_min_idle_ms", Some(idle)) if idle == 0 && later.iter().all(allows_failure) => {
            None
        }
        Action::CutAll | Action::Sweep(_) if later.iter().take_while(|step| !is_restart(step)).all(allows_failure) => {
            None
        }
        Action::Check(EventCheck::Lag(None)) if earlier.iter().any(refuses_lag) => None,
        Action::Client(ClientStep::SubscribeMany { options, .. }) => open_option(options, ExpectedOutcome::Success),
        Action::Setting("streams.claim_min_idle_ms", Some(idle)) if idle.as_i64().is_some_and(|idle| idle <= 0) => {
            Some("CEO-12")
        }
        Action::Subscriber(_, SubscriberStep::Subscribe { options, expect, .. }) => open_option(options, *expect),
        Action::Subscriber(_, SubscriberStep::FallBehind { kept, is_exact, .. }) if *is_exact || *kept > 100 => {
            Some("CEO-6")
        }
        Action::Check(EventCheck::Token(..)) => Some("CEO-17"),
        Action::Check(EventCheck::Lag(None)) => Some("CEO-19"),
        Action::CutAll | Action::Sweep(_) => Some("CEO-20"),
        _ => None,
    }
}

/// Whether the step accepts an error from the client, or sends it no request.
fn allows_failure(action: &Action) -> bool {
    use SubscriberStep::*;
    match action {
        Action::Client(ClientStep::Publish { must_succeed, .. })
        | Action::Subscriber(_, Acknowledge { must_succeed, .. }) => !must_succeed,
        Action::Subscriber(_, Subscribe { expect, .. }) => *expect != ExpectedOutcome::Success,
        Action::Subscriber(_, Leave(exit)) => *exit == Exit::Attempted,
        Action::Subscriber(_, step) => {
            matches!(step, ReceiveOrReport(_) | Outlive { .. } | WaitThroughOutage | HasLostNothing | StayBusy(_))
        }
        _ => !matches!(action, Action::Client(_)),
    }
}

fn open_option(options: &Members, expect: ExpectedOutcome) -> Option<&'static str> {
    if options.get("prefetch").and_then(Value::as_u64).is_some_and(|prefetch| !(1..=100).contains(&prefetch)) {
        Some("CEO-9")
    } else if expect == ExpectedOutcome::Refusal {
        None
    } else if options.contains_key("group") && !options.contains_key("delivery") {
        Some("CEO-10")
    } else {
        options.contains_key("resume").then_some("CEO-17")
    }
}
