//! Files that users wrote, and files and folders that the harness writes. It replaces a file atomically, and removes only what it can prove is its
//! own.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Replaces a file in one step, so that a full disk or a kill leaves the old file. Symbolic links are followed.
pub(crate) fn write_atomic(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = resolve(path)?;
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default; this lets the umask decide, as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".sinkcheck-").tempfile_in(target.parent().unwrap_or(&target))?;
    if let Ok(old) = fs::metadata(&target) {
        require_regular(&old)?;
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.persist(&target).map(drop).map_err(|failed| failed.error)
}

/// The canonical path of a file. The file need not exist, but its folder must.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((folder, name))) if error.kind() == io::ErrorKind::NotFound => match path.read_link() {
            Ok(target) => resolve(&folder.join(target)),
            Err(_) => Ok(folder.canonicalize()?.join(name)),
        },
        (resolved, _) => resolved,
    }
}

/// Tells one regular file from another, whatever the links and the spelling of their paths.
#[derive(PartialEq)]
pub(crate) struct FileId {
    #[cfg(unix)]
    device_and_inode: (u64, u64),
    #[cfg(not(unix))]
    path: PathBuf,
}

/// Each function gives None for anything but a regular file, such as a terminal or a pipe.
#[cfg(unix)]
impl FileId {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(&fs::metadata(path).ok()?)
    }

    /// The file that a standard stream is redirected from or to.
    pub(crate) fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        Self::from_metadata(&file.metadata().ok()?)
    }

    fn from_metadata(about: &fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        about.is_file().then(|| Self { device_and_inode: (about.dev(), about.ino()) })
    }
}

#[cfg(not(unix))]
impl FileId {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        Some(Self { path: path.canonicalize().ok().filter(|path| path.is_file())? })
    }

    pub(crate) fn of_stream<T>(_stream: T) -> Option<Self> {
        None
    }
}

const PREFIX: &str = "sinkcheck-";
const OWNER_FILE: &str = ".sinkcheck-owner";
const OWNER_TEXT: &str = "sinkcheck removes this folder when no run holds a lock on this file.\n";

/// A temporary folder. It is removed when it is dropped, or by the next run if this run is killed.
pub(crate) struct TempDir {
    folder: tempfile::TempDir,
    _lock: File,
}

impl TempDir {
    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// `purpose` is a word for the folder's name, such as `redis`.
pub(crate) fn temp_dir(purpose: &str) -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix(&format!("{PREFIX}{purpose}-")).tempdir()?;
    let mut lock = File::create_new(folder.path().join(OWNER_FILE))?;
    // The text is written after the lock is taken, so that a folder which is still being made never looks abandoned.
    lock.lock()?;
    lock.write_all(OWNER_TEXT.as_bytes())?;
    Ok(TempDir { folder, _lock: lock })
}

/// Removes the temporary folders of runs that were killed. The system releases a lock when its process dies.
pub(crate) fn remove_abandoned_temp_dirs() {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_candidate = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_candidate && is_abandoned(&entry.path().join(OWNER_FILE)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn is_abandoned(owner_file: &Path) -> bool {
    let has_our_size = |about: fs::Metadata| about.is_file() && about.len() == OWNER_TEXT.len() as u64;
    let mut text = String::new();
    owner_file.symlink_metadata().is_ok_and(has_our_size)
        && File::open(owner_file)
            .is_ok_and(|mut file| file.try_lock().is_ok() && file.read_to_string(&mut text).is_ok())
        && text == OWNER_TEXT
}

const MAX_FILE_BYTES: u64 = 16 << 20;

/// The text of a file that the user named on the command line. It may be a pipe, such as `<(...)`.
pub(crate) fn read_text(path: &Path) -> Result<String, String> {
    decode(&read_any(path)?, &path.display().to_string())
}

pub(crate) fn decode(bytes: &[u8], name: &str) -> Result<String, String> {
    super::encoding::decode(bytes).map_err(|(line, cause)| format!("{name}:{line}: {cause}"))
}

/// A file that was found in a folder, or that another file names. It must be a regular file: opening a pipe or a device
/// could wait for ever.
pub(crate) fn read_limited(path: &Path) -> Result<Vec<u8>, String> {
    fs::metadata(path).and_then(|about| require_regular(&about)).map_err(|error| unreadable(path, &error))?;
    read_any(path)
}

fn read_any(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Err(error) => Err(unreadable(path, &error)),
        Ok(size) if size as u64 > MAX_FILE_BYTES => {
            Err(format!("{}: the file is over the limit of {} MiB", path.display(), MAX_FILE_BYTES >> 20))
        }
        Ok(_) => Ok(bytes),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("{}: cannot read the file: {error}", path.display())
}

fn require_regular(about: &fs::Metadata) -> io::Result<()> {
    if about.is_file() {
        return Ok(());
    }
    Err(io::Error::other(format!("it is {}, not a regular file", kind_name(about.file_type()))))
}

fn kind_name(kind: fs::FileType) -> &'static str {
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileTypeExt;
        if kind.is_fifo() {
            return "a named pipe (FIFO)";
        } else if kind.is_socket() {
            return "a socket";
        }
    }
    if kind.is_dir() { "a folder" } else { "a device" }
}

/// Whether there is a regular file that holds exactly these bytes.
pub(crate) fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.is_file() && fs::read(path).is_ok_and(|there| there == bytes)
}
