//! How a profile's program gets its events: the keys `input`, `event`, `path`, `method`, `headers` and `feed`.

use hyper::Method;
use hyper::header::{CONNECTION, CONTENT_LENGTH, HeaderName, HeaderValue, TRANSFER_ENCODING};

use super::Profile;
use super::written::{Mistake, Text, Written, at};
use crate::model::wording::unknown;

/// Leaves room in a datagram for the values of the placeholders.
const MAX_DATAGRAM_BYTES: usize = 60_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum InputKind {
    #[default]
    Stdin,
    File,
    Http,
    Tcp,
    Udp,
    Unix,
    /// The profile's `feed` puts the events where the program fetches them.
    Command,
}

const INPUTS: [(&str, InputKind); 7] = [
    ("stdin", InputKind::Stdin),
    ("file", InputKind::File),
    ("http", InputKind::Http),
    ("tcp", InputKind::Tcp),
    ("udp", InputKind::Udp),
    ("unix", InputKind::Unix),
    ("command", InputKind::Command),
];

impl InputKind {
    /// Also refuses the keys that do not go with this input.
    pub(super) fn from_written(written: &Written) -> Result<Self, Mistake> {
        let mut input = Self::default();
        if let Some(name) = &written.input {
            let found = INPUTS.iter().find(|(known, _)| known == name.get_ref()).map(|(_, kind)| *kind);
            input = found.ok_or_else(|| at(name, unknown("input", name.get_ref(), INPUTS.map(|(known, _)| known))))?;
            if input == Self::Command && written.feed.is_none() {
                return Err(at(name, r#"input = "command" needs a feed, such as feed = ["python3", "publish.py"]"#));
            }
        }
        if input != Self::Http {
            let header = written.headers.keys().next();
            for (key, text) in
                [("path", written.path.as_ref()), ("method", written.method.as_ref()), ("headers", header)]
            {
                if let Some(text) = text {
                    return Err(at(text, format!("{key} is for input = \"http\"")));
                }
            }
        }
        if let Some(feed) = written.feed.as_ref().filter(|_| input != Self::Command) {
            return Err(at(feed, "feed is for input = \"command\""));
        }
        if let Some(no) = written.acknowledges.as_ref().filter(|it| input == Self::Command && !it.get_ref()) {
            return Err(at(no, "a feed must print `ack LINE` for each event that it has handed over; remove this key"));
        }
        if let Some(event) = &written.event {
            input.check_event(event)?;
        }
        Ok(input)
    }

    fn check_event(self, event: &Text) -> Result<(), Mistake> {
        if self != Self::Http && event.get_ref().trim_end().contains('\n') {
            return Err(at(event, "the event must be one line, unless the input is \"http\""));
        }
        if matches!(self, Self::Udp | Self::Unix) && event.get_ref().len() > MAX_DATAGRAM_BYTES {
            return Err(at(event, format!("the event must fit in a datagram: at most {MAX_DATAGRAM_BYTES} bytes")));
        }
        Ok(())
    }

    pub(crate) fn is_socket(self) -> bool {
        matches!(self, Self::Tcp | Self::Udp | Self::Unix)
    }

    /// The placeholder that tells the program where this input is.
    fn placeholder(self) -> Option<&'static str> {
        match self {
            Self::Stdin | Self::Command => None,
            Self::File | Self::Unix => Some("input"),
            Self::Http | Self::Tcp | Self::Udp => Some("input_port"),
        }
    }
}

pub(super) fn check_placeholders(profile: &Profile, written: &Written) -> Result<(), Mistake> {
    let Some(input) = &written.input else {
        for (name, inputs) in [("input", r#""file" or "unix""#), ("input_port", r#""http", "tcp" or "udp""#)] {
            if profile.uses(name) {
                return Err(at(&written.command, format!("{{{name}}} is used, so add input = {inputs}")));
            }
        }
        return Ok(());
    };
    match profile.input.placeholder().filter(|name| !profile.uses(name)) {
        Some(name) => Err(at(input, format!("nothing tells the program where its input is: use {{{name}}}"))),
        None => Ok(()),
    }
}

/// The HTTP request for one event, with its placeholders.
#[derive(Default)]
pub(crate) struct HttpRequest {
    pub(crate) method: Method,
    pub(crate) path: String,
    pub(crate) headers: Vec<(HeaderName, String)>,
}

impl HttpRequest {
    pub(super) fn from_written(written: &Written) -> Result<Self, Mistake> {
        let mut request = Self { method: Method::POST, path: "/".into(), headers: Vec::new() };
        if let Some(path) = &written.path {
            let text = path.get_ref();
            if !text.starts_with('/') || !text.is_ascii() || text.parse::<hyper::Uri>().is_err() {
                return Err(at(path, "the path must start with / and be percent-encoded"));
            }
            request.path.clone_from(text);
        }
        for (name, value) in &written.headers {
            request.headers.push(header(name, value)?);
        }
        let Some(method) = &written.method else { return Ok(request) };
        let is_in_capitals = method.get_ref().bytes().all(|letter| letter.is_ascii_uppercase());
        let parsed = method.get_ref().parse().ok().filter(|parsed| is_in_capitals && parsed != Method::CONNECT);
        request.method = parsed.ok_or_else(|| at(method, r#"the method must be one such as "PUT", in capitals"#))?;
        if !request.has_body() {
            let mut texts = request.headers.iter().map(|(_, value)| value).chain([&request.path]);
            if written.event.is_some() || !texts.any(|text| text.contains("{token}")) {
                let remedy = "put {token} in the path or a header, and leave event out";
                return Err(at(method, format!("a {method} request has no body: {remedy}")));
            }
        }
        Ok(request)
    }

    pub(crate) fn has_body(&self) -> bool {
        self.method != Method::GET && self.method != Method::HEAD
    }
}

/// No message shows the value, which may be a secret.
fn header(name: &Text, value: &Text) -> Result<(HeaderName, String), Mistake> {
    let Ok(parsed) = name.get_ref().parse::<HeaderName>() else {
        return Err(at(name, format!("{:?} is not the name of a header", name.get_ref())));
    };
    if [CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING].contains(&parsed) {
        return Err(at(name, format!("sinkcheck sets the header {name} itself")));
    }
    if HeaderValue::from_str(value.get_ref()).is_err() {
        return Err(at(value, format!("the header {name} must be one line, with no control character")));
    }
    Ok((parsed, value.get_ref().clone()))
}
