//! The suite that a custom contract starts from. Its folder's name becomes the contract's name.

use std::path::Path;

use super::declared;
use crate::contract::Registry;

/// The file to edit first comes first.
const FILES: [(&str, &str); 6] = [
    ("contracts/{name}.md", include_str!("../../templates/suite/contract.md")),
    ("features/{name}/operations.feature", include_str!("../../templates/suite/operations.feature")),
    ("features/{name}/values.feature", include_str!("../../templates/suite/values.feature")),
    ("features/{name}/nulls.feature", include_str!("../../templates/suite/nulls.feature")),
    ("features/{name}/keys.feature", include_str!("../../templates/suite/keys.feature")),
    ("features/{name}/transactions.feature", include_str!("../../templates/suite/transactions.feature")),
];

/// Each file's path inside the folder, and its text.
pub(crate) fn files(registry: &Registry, folder: &Path) -> Result<Vec<(String, String)>, String> {
    let name = folder.file_name().ok_or("give the suite a name, as in: sinkcheck init suite acme")?.to_string_lossy();
    declared::check_name(registry, &name)?;
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    let prefix = if letters.is_empty() { "RULE-".into() } else { letters.to_uppercase() + "-" };
    let mut files = Vec::new();
    for (path, text) in FILES {
        files.push((path.replace("{name}", &name), text.replace("RULE-", &prefix).replace("{name}", &name)));
    }
    Ok(files)
}

/// Whether there is nothing at this path, or an empty folder.
pub(crate) fn is_vacant(folder: &Path) -> bool {
    match folder.symlink_metadata() {
        Ok(_) => folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()),
        Err(error) => error.kind() == std::io::ErrorKind::NotFound,
    }
}
