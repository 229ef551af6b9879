//! The features that a subject declares unsupported.

use super::{Hello, Subject};
use crate::model::escape::excerpt;
use crate::model::wording::unknown;

const NAMES: [&str; 2] = ["tls", "cluster"];

#[derive(Default)]
pub(crate) struct Unsupported {
    pub(crate) tls: bool,
    pub(crate) cluster: bool,
    /// One for each unknown name.
    pub(crate) warnings: Vec<String>,
}

impl Unsupported {
    /// A misspelled name is an error. Any other unknown name gives a warning, since a later protocol may define it.
    pub(crate) fn read(subject: &Subject, hello: Option<&Hello>) -> Result<Self, String> {
        let mut unsupported = Self::default();
        for written in subject.1.iter().chain(hello.iter().flat_map(|hello| &hello.unsupported)) {
            let name = excerpt(written.trim(), 40).to_lowercase();
            match name.as_str() {
                "tls" | "ssl" => unsupported.tls = true,
                "cluster" => unsupported.cluster = true,
                _ if is_misspelled(&name) => return Err(unknown("unsupported feature", written, NAMES)),
                _ => {
                    let warning = format!("\"{name}\" is declared unsupported, but only tls and cluster can be");
                    unsupported.warnings.push(warning);
                }
            }
        }
        Ok(unsupported)
    }
}

fn is_misspelled(name: &str) -> bool {
    NAMES.iter().any(|known| name.contains(known) || strsim::damerau_levenshtein(name, known) <= known.len() / 3)
}
