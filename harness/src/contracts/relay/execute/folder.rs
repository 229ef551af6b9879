//! The temporary folder with the relay's file, its pid file and its status file.

use std::net::SocketAddr;
use std::path::PathBuf;

use super::reservations::Reservations;
use crate::contracts::relay::plan::{PID_FILE, Plan, STATUS_FILE};
use crate::model::error::Stop;
use crate::system::files::{TempDir, temp_dir};

const CONFIG_FILE: &str = "relay.yaml";

pub(super) struct Folder {
    _reservations: Reservations,
    folder: TempDir,
}

impl Folder {
    /// Writes the relay's file. It is never written again: after the relay has run, its path could be a link to
    /// anything.
    pub(super) fn create(plan: &Plan, taps: &[SocketAddr]) -> Result<Self, Stop> {
        let folder = temp_dir("relay").map_err(Stop::error)?;
        let Some(text) = plan.file_text(taps, folder.path()) else {
            return Ok(Self { _reservations: Reservations::default(), folder });
        };
        let reservations = Reservations::reserve(&text, taps)?;
        std::fs::write(folder.path().join(CONFIG_FILE), text).map_err(Stop::error)?;
        Ok(Self { _reservations: reservations, folder })
    }

    pub(super) fn config_file(&self) -> PathBuf {
        self.folder.path().join(CONFIG_FILE)
    }

    pub(super) fn pid_file(&self) -> PathBuf {
        self.folder.path().join(PID_FILE)
    }

    pub(super) fn status_file(&self) -> PathBuf {
        self.folder.path().join(STATUS_FILE)
    }
}
