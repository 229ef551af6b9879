//! The files in which Sentinels keep their state. They are copied into a container, because its image may have no shell.
//!
//! An image may run its server as any user, and a Sentinel replaces its file by renaming another. So everyone in the
//! container may write to the files and to their folder.

use std::{fs, io};

use testcontainers::{ContainerRequest, CopyTargetOptions, GenericImage, ImageExt};

use crate::system::files::{self, TempDir};

const FOLDER: &str = "/sinkcheck";

/// The file of the Sentinel that listens on this port.
pub(super) fn path(port: u16) -> String {
    format!("{FOLDER}/sentinel-{port}.conf")
}

/// An empty folder on this machine. testcontainers can give a folder its permissions only by copying one that has them.
pub(super) struct EmptyFolder(TempDir);

impl EmptyFolder {
    const NAME: &str = "empty";

    pub(super) fn new() -> io::Result<Self> {
        let parent = files::temp_dir("sentinel")?;
        let folder = parent.path().join(Self::NAME);
        fs::create_dir(&folder)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;

            // No other user of this machine may reach it.
            fs::set_permissions(parent.path(), fs::Permissions::from_mode(0o700))?;
            fs::set_permissions(&folder, fs::Permissions::from_mode(0o777))?;
        }
        Ok(Self(parent))
    }

    /// Adds an empty file for each of these Sentinels. The folder must exist until the container has started.
    pub(super) fn add_files(
        &self,
        request: ContainerRequest<GenericImage>,
        ports: &[u16],
    ) -> ContainerRequest<GenericImage> {
        let mut request = request.with_copy_to(FOLDER, self.0.path().join(Self::NAME));
        for port in ports {
            request = request.with_copy_to(CopyTargetOptions::new(path(*port)).with_mode(0o666), Vec::new());
        }
        request
    }
}
