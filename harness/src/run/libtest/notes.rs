//! What the processes of one nextest run tell each other, in a file beside the test binary. The next run starts it anew.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::run::bless::Edit;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Notes {
    run: String,
    /// The first failure of each cause.
    causes: HashMap<String, Failure>,
    /// None until a process has run the scenarios for blessing.
    pub(super) blessing: Option<Blessing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) test: String,
    pub(super) message: String,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Blessing {
    /// The edits that no test has applied yet.
    Drafted(Vec<Edit>),
    /// The test whose output says why.
    Refused(String),
}

/// The notes, which no other process can open until this is dropped.
pub(super) struct LockedNotes {
    pub(super) notes: Notes,
    file: File,
}

/// The process that shows a cause keeps the lock until it exits, so that nextest reports it before those that name it.
static HELD: Mutex<Option<LockedNotes>> = Mutex::new(None);

fn hold(locked: Option<LockedNotes>) {
    *HELD.lock().unwrap_or_else(PoisonError::into_inner) = locked;
}

impl LockedNotes {
    pub(super) fn open() -> io::Result<Self> {
        hold(None);
        let run = std::env::var("NEXTEST_RUN_ID").map_err(|_| io::Error::other("NEXTEST_RUN_ID is not set"))?;
        let path = std::env::current_exe()?.with_extension("sinkcheck-notes");
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let old = serde_json::from_slice(&bytes).ok().filter(|old: &Notes| old.run == run);
        Ok(Self { notes: old.unwrap_or(Notes { run, ..Notes::default() }), file })
    }

    pub(super) fn save(&mut self) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(&serde_json::to_vec(&self.notes)?)
    }
}

/// The failure of another test that has shown this cause in full. If there is none, this failure is noted as the first.
pub(super) fn earlier_failure(cause: String, failure: Failure) -> Option<Failure> {
    let mut locked = LockedNotes::open().ok()?;
    if let Some(first) = locked.notes.causes.get(&cause) {
        // nextest may try a test again.
        return if first.test == failure.test { None } else { Some(first.clone()) };
    }
    locked.notes.causes.insert(cause, failure);
    // Without the note the cause is shown again, which does no harm.
    let _ = locked.save();
    hold(Some(locked));
    None
}
