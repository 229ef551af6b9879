//! The processes that run beside a profile's program: its `[[services]]`, its `feed` and its `send`.

use std::path::Path;

use toml::Spanned;

use super::texts::{at_line, line_at};
use super::written::{List, Mistake, Text, Written, WrittenService, at, command};

/// With `_port` after it, a name must still fit between a placeholder's braces.
const MAX_NAME_LENGTH: usize = 15;

/// A command that is not the program's, and so is never blamed on it.
#[derive(Clone)]
pub(crate) struct SideCommand {
    /// How a message about it begins, such as `p.toml:7: the service "broker"`.
    pub(crate) label: String,
    pub(crate) words: Vec<String>,
}

pub(crate) struct Service {
    pub(crate) command: SideCommand,
    /// A command that succeeds once the service is ready. Without one, its first port must accept a connection.
    pub(crate) ready: Option<SideCommand>,
    /// The placeholders that each get a free port, such as `broker_port`.
    pub(crate) ports: Vec<String>,
}

/// The profile's file, and its text.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) file: &'a Path,
    pub(super) text: &'a str,
}

impl SideCommand {
    pub(super) fn from_written(list: &List, what: &str, source: Source<'_>) -> Result<Self, Mistake> {
        let line = line_at(source.text.as_bytes(), list.span().start);
        Ok(Self { label: at_line(source.file, line, what), words: command(list)? })
    }
}

impl Service {
    pub(super) fn all_from_written(written: &Written, source: Source<'_>) -> Result<Vec<Self>, Mistake> {
        let mut taken = vec!["input_port".to_owned()];
        written.services.iter().map(|service| Self::from_written(service, &mut taken, source)).collect()
    }

    fn from_written(
        table: &Spanned<WrittenService>,
        taken: &mut Vec<String>,
        source: Source<'_>,
    ) -> Result<Self, Mistake> {
        let written = table.get_ref();
        let name = written
            .name
            .as_ref()
            .ok_or_else(|| at(table, r#"the service has no name; add one such as name = "broker""#))?;
        let mut ports = Vec::new();
        for name in [name].into_iter().chain(&written.ports) {
            let port = port_placeholder(name)?;
            if taken.contains(&port) {
                return Err(at(name, format!("{{{port}}} would name two ports; choose another name")));
            }
            taken.push(port.clone());
            ports.push(port);
        }
        let what = format!("the service \"{name}\"");
        let list = written.command.as_ref().ok_or_else(|| at(table, format!("{what} has no command")))?;
        let ready = written.ready.as_ref();
        let ready = ready.map(|list| SideCommand::from_written(list, &format!("the ready command of {what}"), source));
        Ok(Self { command: SideCommand::from_written(list, &what, source)?, ready: ready.transpose()?, ports })
    }
}

fn port_placeholder(name: &Text) -> Result<String, Mistake> {
    let text = name.get_ref();
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if !is_plain || !(1..=MAX_NAME_LENGTH).contains(&text.len()) {
        return Err(at(name, format!("the name must be 1 to {MAX_NAME_LENGTH} letters, digits, _ or -")));
    }
    Ok(format!("{text}_port"))
}
