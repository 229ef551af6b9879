//! What a whole scenario sets up, and the mistakes that only a whole scenario shows.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{Action, Check, ClientStep, Expect, Name, Others, Resume, SubscriberStep};
use crate::contracts::Review;
use crate::contracts::cloudevents::event::Members;
use crate::suite::Problem;
use crate::text::{excerpt, unknown};

/// What stands in a setting for the tap's address, and for the files of the known authority, of one that
/// signs nothing, and of the client's certificate.
pub(crate) const ADDRESS: &str = "{address}";
pub(crate) const AUTHORITY: &str = "{authority}";
pub(crate) const OTHER_AUTHORITY: &str = "{other}";
pub(crate) const IDENTITY: &str = "{identity}";

type Kind = (fn(&Value) -> bool, &'static str);
const TEXT: Kind = (Value::is_string, "text");
const INTEGER: Kind = (Value::is_i64, "an integer");
const FLAG: Kind = (Value::is_boolean, "true or false");
const FILES: Kind =
    (|value| value.as_array().is_some_and(|paths| paths.iter().all(Value::is_string)), "a list of paths");

const SETTINGS: [(&str, Kind); 18] = [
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

/// No scenario can send a client anywhere but to its tap.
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
        _ => Ok(Action::Setting(name, value)),
    }
}

/// The client's settings.
#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) configuration: Value,
}

impl Plan {
    pub(crate) fn new(actions: &[Action], review: &mut Review<'_>) -> Result<Self, Problem> {
        let mut plan = Self { configuration: json!({"uri": format!("redis://{ADDRESS}")}) };
        let mut cast = Cast::default();
        for (step, action) in actions.iter().enumerate() {
            cast.follow(action).map_err(|cause| review.problem(step, cause))?;
            if let Some(point) = open_point(action) {
                review.needs_strict(step, point)?;
            }
            match action {
                Action::Setting(name, value) => plan.set(name, value.as_ref()),
                Action::Access(access) => access.add_needs(&mut review.needs),
                Action::Subscriber(_, SubscriberStep::FallBehind { .. }) => review.needs.slow = true,
                Action::Check(Check::Golden) => drop(review.golden(step)?),
                _ => {}
            }
        }
        let is_secure = plan.configuration["uri"].as_str().is_some_and(|uri| uri.starts_with("rediss:"));
        review.needs.tls = is_secure || plan.configuration["tls"]["enabled"] == true;
        review.needs.database = plan.database();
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
            None => drop(object.as_object_mut().map(|members| members.shift_remove(name))),
        }
    }

    pub(crate) fn uses_streams(&self) -> bool {
        self.configuration["mode"] == "streams"
    }

    pub(crate) fn database(&self) -> u32 {
        let index = self.configuration["uri"].as_str().and_then(|uri| URI.captures(uri)?.get(1));
        index.and_then(|index| index.as_str().parse().ok()).unwrap_or(0)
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

/// The point that a step reaches, if the default check does not exercise it.
fn open_point(action: &Action) -> Option<&'static str> {
    match action {
        Action::Setting("streams.claim_min_idle_ms", Some(idle)) if idle.as_i64().is_some_and(|idle| idle <= 0) => {
            Some("CEO-12")
        }
        Action::Subscriber(_, SubscriberStep::Subscribe { options, expect, .. }) => open_option(options, *expect),
        Action::Subscriber(_, SubscriberStep::FallBehind { kept, is_exact, .. }) if *is_exact || *kept > 100 => {
            Some("CEO-6")
        }
        Action::Check(Check::Token(..)) => Some("CEO-17"),
        Action::Check(Check::Lag(None)) => Some("CEO-19"),
        Action::CutAll => Some("CEO-20"),
        _ => None,
    }
}

fn open_option(options: &Members, expect: Expect) -> Option<&'static str> {
    if options.get("prefetch").and_then(Value::as_u64).is_some_and(|prefetch| !(1..=100).contains(&prefetch)) {
        Some("CEO-9")
    } else if expect == Expect::Refusal {
        None
    } else if options.contains_key("group") && !options.contains_key("delivery") {
        Some("CEO-10")
    } else {
        options.contains_key("resume").then_some("CEO-17")
    }
}

/// The events and subscriptions that a scenario has brought in so far.
#[derive(Default)]
struct Cast<'a> {
    events: HashSet<&'a str>,
    /// Whether each may still be asked for events, and whether it acknowledges.
    subscribers: HashMap<&'a str, (bool, bool)>,
    has_started: bool,
}

impl<'a> Cast<'a> {
    fn follow(&mut self, action: &'a Action) -> Result<(), String> {
        self.has_started |= matches!(action, Action::Client(_) | Action::Subscriber(..));
        match action {
            Action::Setting(..) if self.has_started => {
                return Err("settings come before the client's first step".into());
            }
            Action::Define(name, _) if self.events.contains(name.as_str()) => {
                return Err(format!("\"{name}\" has been published already"));
            }
            Action::Client(ClientStep::Restart) => {
                self.subscribers.values_mut().for_each(|(is_open, _)| *is_open = false)
            }
            Action::Subscriber(who, step) => self.follow_subscriber(who, step)?,
            _ => {}
        }
        let (new, known) = names(action);
        if let Some(twice) = new.iter().find(|name| !self.events.insert(&name.text)) {
            return Err(format!("there is an event \"{}\" already", twice.text));
        }
        match known.iter().find(|name| !self.events.contains(name.text.as_str())) {
            Some(name) => Err(format!("no earlier step publishes or adds \"{}\"", name.text)),
            None => Ok(()),
        }
    }

    fn follow_subscriber(&mut self, who: &'a str, step: &'a SubscriberStep) -> Result<(), String> {
        let shown = excerpt(who, 40);
        if let SubscriberStep::Subscribe { options, expect, .. } = step {
            let acknowledges = options.get("delivery").is_some_and(|delivery| delivery == "at-least-once");
            let is_taken = *expect != Expect::Refusal && self.subscribers.insert(who, (true, acknowledges)).is_some();
            return if is_taken { Err(format!("{shown} has subscribed already; use another name")) } else { Ok(()) };
        }
        if let SubscriberStep::Share { with: other, .. } | SubscriberStep::ReceiveAlone { rival: other, .. } = step
            && !matches!(self.subscribers.get(other.as_str()), Some((true, _)))
        {
            return Err(format!("{} has no subscription here", excerpt(other, 40)));
        }
        match (self.subscribers.get_mut(who), step) {
            (Some(_), SubscriberStep::HasNothingPending) => {}
            (None | Some((false, _)), _) => return Err(format!("{shown} has no subscription here")),
            (Some((_, false)), SubscriberStep::Acknowledge { .. }) => {
                return Err(format!("{shown} can only acknowledge with delivery=at-least-once"));
            }
            (Some((is_open, _)), SubscriberStep::Leave(_)) => *is_open = false,
            _ => {}
        }
        Ok(())
    }
}

/// The events that a step brings in, and those that it refers to.
fn names(action: &Action) -> (&[Name], &[Name]) {
    use std::slice::from_ref;

    use SubscriberStep::{Acknowledge, Receive, ReceiveAlone, ReceiveTheRest, Share, Subscribe};
    match action {
        Action::Client(ClientStep::Publish { events, .. }) | Action::Others(Others::AddEvents { events, .. }) => {
            (events, &[])
        }
        Action::Others(
            Others::AddEntry { name, .. } | Others::Send { name, .. } | Others::ReadAsAdded { name, .. },
        ) => (from_ref(name), &[]),
        Action::Others(Others::Age { name, .. })
        | Action::Subscriber(_, Subscribe { resume: Some(Resume::Event(name)), .. })
        | Action::Check(Check::Receivers(name, _) | Check::Entry(name, _) | Check::CameWith(name, _))
        | Action::Check(Check::Token(name, _)) => (&[], from_ref(name)),
        Action::Others(Others::Acknowledge { events, .. } | Others::Delete(events))
        | Action::Subscriber(_, Receive(events, _) | ReceiveTheRest(events) | Share { events, .. })
        | Action::Subscriber(_, ReceiveAlone { events, .. } | Acknowledge { events, .. })
        | Action::Check(Check::Published { events, .. } | Check::Pending { events, .. })
        | Action::Check(Check::NotPending { events, .. }) => (&[], events),
        Action::Check(Check::DifferentOwners { events, .. }) => (&[], events),
        _ => (&[], &[]),
    }
}
