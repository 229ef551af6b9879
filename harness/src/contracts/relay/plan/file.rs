//! The text of the relay's YAML file. Values are written as JSON, because a JSON value is also a YAML value.

use std::net::SocketAddr;
use std::path::Path;

use serde_json::{Value, json};

use super::lists::{List, Lists, SOURCE_SERVER};

pub(crate) const PID_FILE: &str = "relay.pid";
pub(crate) const STATUS_FILE: &str = "relay.status";
/// The value of these keys is a string, even if it looks like a number.
const TEXT_KEYS: [&str; 5] = ["mode", "filter", "filter_until", "filter_replace", "ordering"];

pub(super) enum File {
    /// The harness writes it from the scenario's lists.
    Generated {
        has_pid_file: bool,
        has_status_file: bool,
    },
    /// A step gives its text.
    Given(String),
    Absent,
}

impl File {
    /// `addresses` has one address for each server. `folder` is for the pid file and the status file.
    pub(super) fn text(&self, lists: &Lists, addresses: &[SocketAddr], folder: &Path) -> Option<String> {
        match self {
            Self::Absent => None,
            Self::Given(text) => Some(fill_in(text, addresses[SOURCE_SERVER], folder)),
            Self::Generated { has_pid_file, has_status_file } => {
                let mut lines = section(lists.source(), lists, addresses);
                if *has_pid_file {
                    lines.push(line("pid", folder.join(PID_FILE).to_string_lossy()));
                }
                if *has_status_file {
                    lines.push(line("status", folder.join(STATUS_FILE).to_string_lossy()));
                }
                lines.push(if lists.clients().is_empty() { "clients: []" } else { "clients:" }.to_owned());
                for client in lists.clients() {
                    lines.push(format!("  - {}", section(client, lists, addresses).join("\n    ")));
                }
                Some(lines.join("\n") + "\n")
            }
        }
    }
}

fn fill_in(text: &str, address: SocketAddr, folder: &Path) -> String {
    let text = text.replace("{host}", &address.ip().to_string());
    let text = text.replace("{folder}", &folder.to_string_lossy());
    text.replace("{port}", &address.port().to_string()) + "\n"
}

/// The lines about one list.
fn section(list: &List, lists: &Lists, addresses: &[SocketAddr]) -> Vec<String> {
    let server = &lists.servers()[list.server()];
    let address = addresses[list.server()];
    let mut lines = vec![
        line("name", list.name()),
        line("hostname", address.ip().to_string()),
        line("port", address.port()),
        line("password", server.password.as_deref().unwrap_or_default()),
        line("channel", list.key()),
    ];
    if server.tls {
        lines.push(line("ssl", true));
    }
    for (key, value) in list.file_keys() {
        if key != "channel" {
            lines.push(line(key, number_or_text(key, value)));
        }
    }
    lines
}

fn number_or_text(key: &str, value: &str) -> Value {
    match value.parse::<i64>() {
        Ok(number) if !TEXT_KEYS.contains(&key) => json!(number),
        _ => json!(value),
    }
}

fn line(key: &str, value: impl Into<Value>) -> String {
    format!("{key}: {}", value.into())
}
