//! The texts of a profile in which placeholders are filled, and the mistakes that they can hold.

use std::path::{Path, PathBuf};

use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::escape::printable;
use crate::subject::placeholders::{is_variable, misspelling, words};

/// A string of a profile, one of its files, or a word of a driver's command.
pub(super) struct Template {
    pub(super) bytes: Vec<u8>,
    origin: Origin,
}

enum Origin {
    CommandLine,
    File(PathBuf),
    /// A string that begins in this line, and is written like this, with its quotes and escapes.
    Profile {
        file: PathBuf,
        line: usize,
        written: String,
    },
}

impl Template {
    pub(super) fn of_argument(word: &str) -> Self {
        Self { bytes: word.into(), origin: Origin::CommandLine }
    }

    pub(super) fn of_file(file: PathBuf, bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), origin: Origin::File(file) }
    }

    /// `source` is the whole profile.
    pub(super) fn of_string(file: &Path, source: &str, text: &toml::Spanned<String>) -> Self {
        let line = line_at(source.as_bytes(), text.span().start);
        let origin = Origin::Profile { file: file.into(), line, written: source[text.span()].into() };
        Self { bytes: text.get_ref().as_bytes().into(), origin }
    }

    /// The cause, after the place of the word in braces that is at this offset.
    fn locate(&self, offset: usize, cause: &str) -> String {
        match &self.origin {
            Origin::CommandLine => format!("in the command: {cause}"),
            Origin::File(file) => at_line(file, line_at(&self.bytes, offset), cause),
            Origin::Profile { file, line, written } => {
                let word = self.bytes[offset - 1..].split_inclusive(|byte| *byte == b'}').next().unwrap_or_default();
                let offset = memchr::memmem::find(written.as_bytes(), word).unwrap_or(0);
                at_line(file, line + line_at(written.as_bytes(), offset) - 1, cause)
            }
        }
    }

    /// Refuses a word that was probably meant to be one of these placeholders.
    pub(super) fn check_spelling(&self, names: &[&str], is_used: impl Fn(&str) -> bool) -> Result<(), String> {
        match misspelling(&self.bytes, names, is_used) {
            Some((offset, cause)) => Err(self.locate(offset, &cause)),
            None => Ok(()),
        }
    }

    /// Refuses a placeholder for which these servers have no value. With `may_be_variable`, a script that has a
    /// variable of the same name may keep the word, as in Python's `f"{service}"`.
    pub(super) fn check_values(&self, deployment: Deployment, may_be_variable: bool) -> Result<(), String> {
        let mut variables = Vec::new();
        for (offset, word) in words(&self.bytes) {
            let Some(cause) = why_without_value(word, deployment) else { continue };
            if !variables.contains(&word) {
                if !may_be_variable || !is_variable(&self.bytes, word) {
                    return Err(self.locate(offset, &cause));
                }
                variables.push(word);
            }
        }
        Ok(())
    }
}

pub(super) fn why_without_value(placeholder: &str, deployment: Deployment) -> Option<String> {
    let topology = deployment.topology;
    match placeholder {
        "nodes" if topology == TopologyKind::Single => Some(
            "{nodes} has no value on a single server; choose --topology sentinel or cluster, or use {host} and {port}"
                .into(),
        ),
        "service" if topology != TopologyKind::Sentinel => Some(format!(
            "{{service}} has a value only under Sentinel, and the topology is \"{topology}\"; choose --topology sentinel"
        )),
        "ca" if !deployment.tls => Some("{ca} has no value without TLS; add --tls".into()),
        _ => None,
    }
}

pub(super) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count()
}

pub(super) fn at_line(file: &Path, line: usize, cause: &str) -> String {
    printable(&format!("{}:{line}: {cause}", file.display())).into_owned()
}
