//! The files that a profile lists.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::written::{Mistake, Text, at};
use crate::system::files::read_limited;

/// A file that is copied into `{work}`.
pub(crate) struct ProfileFile {
    /// Its path below `{work}`.
    pub(crate) name: PathBuf,
    pub(crate) bytes: Vec<u8>,
    pub(crate) permissions: fs::Permissions,
}

impl ProfileFile {
    pub(super) fn read_all(folder: &Path, names: &[Text]) -> Result<Vec<Self>, Mistake> {
        let mut files: Vec<Self> = Vec::new();
        for name in names {
            let copy = Self::read(folder, Path::new(name.get_ref())).map_err(|cause| at(name, cause))?;
            if files.iter().any(|other| other.name == copy.name) {
                return Err(at(name, format!("two files would be copied to {{work}}/{}", copy.name.display())));
            }
            files.push(copy);
        }
        Ok(files)
    }

    /// A file below the profile's folder keeps its path. Any other keeps only its name.
    fn read(folder: &Path, written: &Path) -> Result<Self, String> {
        let source = folder.join(written);
        let bytes = read_limited(&source)?;
        let permissions = fs::metadata(&source).map_err(|error| error.to_string())?.permissions();
        let is_inside = written.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let name = if is_inside { written } else { Path::new(written.file_name().unwrap_or_default()) };
        Ok(Self { name: name.components().filter(|part| *part != Component::CurDir).collect(), bytes, permissions })
    }
}
