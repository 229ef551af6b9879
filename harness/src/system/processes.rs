//! Signals to a child's process group, and the processes that leave that group. A process gets a signal only
//! if it is certain that a run started it.
//!
//! Every child inherits the name of its run in its environment. So a later run can end what a killed run has left.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::{fs, io};

use tokio::process::Command;

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signal {
    User1,
    User2,
    HangUp,
    Quit,
    Interrupt,
    Terminate,
    Kill,
}

impl Signal {
    const ALL: [Self; 7] =
        [Self::User1, Self::User2, Self::HangUp, Self::Quit, Self::Interrupt, Self::Terminate, Self::Kill];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::User1 => "SIGUSR1",
            Self::User2 => "SIGUSR2",
            Self::HangUp => "SIGHUP",
            Self::Quit => "SIGQUIT",
            Self::Interrupt => "SIGINT",
            Self::Terminate => "SIGTERM",
            Self::Kill => "SIGKILL",
        }
    }

    /// Takes a name with or without `SIG`, in any letter case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let capitals = name.to_ascii_uppercase();
        let short = capitals.strip_prefix("SIG").unwrap_or(&capitals);
        Self::ALL.into_iter().find(|signal| signal.name().strip_prefix("SIG") == Some(short))
    }
}

/// The group that a child leads.
#[derive(Clone)]
pub(crate) struct ProcessGroup {
    id: u32,
    /// The strongest signal that the whole group has had. After `Kill` its number may belong to another.
    signalled: Arc<Mutex<Option<Signal>>>,
}

impl ProcessGroup {
    pub(super) fn led_by(id: u32) -> Self {
        Self { id, signalled: Arc::default() }
    }

    pub(crate) fn has(&self, id: u32) -> bool {
        #[cfg(unix)]
        if let Some(process) = pid(id) {
            return rustix::process::getpgid(Some(process)).is_ok_and(|group| group.as_raw_pid() as u32 == self.id);
        }
        id == self.id
    }

    /// Only Linux shows them.
    pub(crate) fn members(&self) -> Vec<u32> {
        all_ids().filter(|id| Status::of(*id).is_some_and(|status| status.group == self.id)).collect()
    }

    pub(crate) fn signal_leader(&self, signal: Signal) {
        let _ = self.signal_member(self.id, signal);
    }

    /// Signals one process of the group. Does nothing once the group has been killed.
    pub(crate) fn signal_member(&self, id: u32, signal: Signal) -> io::Result<()> {
        let signalled = self.signalled.lock().unwrap_or_else(PoisonError::into_inner);
        if *signalled == Some(Signal::Kill) {
            return Ok(());
        }
        if id != self.id && !self.has(id) {
            return Err(io::Error::other(format!("process {id} is not in the program's process group")));
        }
        send(Target::Process(id), signal)
    }

    /// Signals every member, unless they have had that signal.
    pub(crate) fn signal_once(&self, signal: Signal) {
        let mut signalled = self.signalled.lock().unwrap_or_else(PoisonError::into_inner);
        if *signalled < Some(signal) {
            *signalled = Some(signal);
            let _ = send(Target::Group(self.id), signal);
        }
    }
}

#[cfg_attr(not(unix), allow(dead_code, reason = "no signal is sent"))]
enum Target {
    Process(u32),
    Group(u32),
}

#[cfg(unix)]
fn send(target: Target, signal: Signal) -> io::Result<()> {
    use rustix::io::Errno;
    use rustix::process;

    let signal = match signal {
        Signal::User1 => process::Signal::USR1,
        Signal::User2 => process::Signal::USR2,
        Signal::HangUp => process::Signal::HUP,
        Signal::Quit => process::Signal::QUIT,
        Signal::Interrupt => process::Signal::INT,
        Signal::Terminate => process::Signal::TERM,
        Signal::Kill => process::Signal::KILL,
    };
    match target {
        Target::Process(id) => process::kill_process(pid(id).ok_or(Errno::SRCH)?, signal)?,
        Target::Group(id) => process::kill_process_group(pid(id).ok_or(Errno::SRCH)?, signal)?,
    }
    Ok(())
}

#[cfg(not(unix))]
fn send(_target: Target, _signal: Signal) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system has no such signal"))
}

#[cfg(unix)]
fn pid(id: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(i32::try_from(id).ok()?)
}

/// The processes that a program has started, also those that have left its group, as a daemon does. They are known by
/// a random value that they inherit in their environment. Only Linux shows that. Dropping this kills them.
pub(crate) struct Descendants(String);

impl Descendants {
    const VARIABLE: &str = "SINKCHECK_SCENARIO";

    pub(crate) fn new() -> Self {
        Self(format!("{:032x}", fastrand::u128(..)))
    }

    pub(crate) fn mark(&self, command: &mut Command) {
        command.env(Self::VARIABLE, &self.0);
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = u32> {
        let mark = format!("{}={}", Self::VARIABLE, self.0);
        all_ids().filter(move |id| memchr::memmem::find(&environment(*id), mark.as_bytes()).is_some())
    }

    pub(crate) fn exist(&self) -> bool {
        self.ids().next().is_some()
    }

    pub(crate) fn terminate(&self, is_chosen: impl Fn(u32) -> bool) {
        let ids: Vec<_> = self.ids().filter(|id| is_chosen(*id)).collect();
        for id in ids {
            let _ = send(Target::Process(id), Signal::Terminate);
        }
    }

    pub(crate) fn kill(&self) {
        kill_all(|| self.ids().collect());
    }
}

impl Drop for Descendants {
    fn drop(&mut self) {
        self.kill();
    }
}

fn all_ids() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn environment(id: u32) -> Vec<u8> {
    fs::read(format!("/proc/{id}/environ")).unwrap_or_default()
}

/// Looks again after each round, since a process may have forked just before it was killed.
fn kill_all(find: impl Fn() -> Vec<u32>) {
    let mut killed = HashSet::new();
    loop {
        let mut ids = find();
        ids.retain(|id| killed.insert(*id));
        if ids.is_empty() {
            return;
        }
        for id in ids {
            let _ = send(Target::Process(id), Signal::Kill);
        }
    }
}

/// The process of a run. The system reuses an id, but not with the same start time.
#[derive(PartialEq)]
struct Run {
    id: u32,
    started: u64,
    /// The pid and time namespaces. In any others, the id and the start time mean something else.
    namespaces: String,
}

/// None where `/proc` is missing, or shows another pid namespace.
static THIS_RUN: LazyLock<Option<Run>> = LazyLock::new(Run::current);

impl Run {
    const VARIABLE: &str = "SINKCHECK_RUN";

    fn current() -> Option<Self> {
        let id = std::process::id();
        if fs::read_link("/proc/self").ok()?.to_str()? != id.to_string() {
            return None;
        }
        let pids = fs::read_link("/proc/self/ns/pid").ok()?;
        let times = fs::read_link("/proc/self/ns/time").unwrap_or_default();
        let namespaces = format!("{}{}", pids.display(), times.display());
        Some(Self { id, started: Status::of(id)?.started, namespaces })
    }

    /// The run that a process descends from.
    fn that_started(process: u32) -> Option<Self> {
        let environment = environment(process);
        let mut variables = environment.split(|byte| *byte == 0);
        let value = variables.find_map(|it| it.strip_prefix(Self::VARIABLE.as_bytes())?.strip_prefix(b"="))?;
        let mut parts = str::from_utf8(value).ok()?.splitn(3, ',');
        let id = parts.next()?.parse().ok()?;
        let started = parts.next()?.parse().ok()?;
        Some(Self { id, started, namespaces: parts.next()?.to_owned() })
    }

    fn is_dead(&self) -> bool {
        match Status::of(self.id) {
            Some(status) => status.is_zombie || status.started != self.started,
            // `/proc` may hide the processes of other users.
            None => is_unused(self.id),
        }
    }
}

/// A part of `/proc/ID/stat`.
struct Status {
    is_zombie: bool,
    group: u32,
    started: u64,
}

impl Status {
    fn of(id: u32) -> Option<Self> {
        let line = fs::read(format!("/proc/{id}/stat")).ok()?;
        // The program's name comes before these fields, in brackets, and may hold any byte.
        let after_name = str::from_utf8(&line[memchr::memrchr(b')', &line)? + 1..]).ok()?;
        let fields: Vec<_> = after_name.split_whitespace().collect();
        Some(Self {
            is_zombie: *fields.first()? == "Z",
            group: fields.get(2)?.parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
        })
    }
}

/// Whether no process has this id.
#[cfg(unix)]
pub(crate) fn is_unused(id: u32) -> bool {
    pid(id).is_some_and(|id| rustix::process::test_kill_process(id) == Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
pub(crate) fn is_unused(_id: u32) -> bool {
    false
}

/// Names this run in a child's environment, for [`kill_abandoned`].
pub(super) fn mark_with_run(command: &mut Command) {
    if let Some(run) = &*THIS_RUN {
        command.env(Run::VARIABLE, format!("{},{},{}", run.id, run.started, run.namespaces));
    }
}

/// Kills the processes that dead runs have left. Those had left their group, so they did not die with their run.
pub(crate) fn kill_abandoned() {
    let Some(this_run) = &*THIS_RUN else { return };
    // This run may itself descend from a dead one, and must not kill itself or its caller.
    let ancestor = Run::that_started(this_run.id);
    kill_all(|| {
        let abandoned = all_ids().filter(|id| {
            let run = Run::that_started(*id).filter(|run| Some(run) != ancestor.as_ref());
            run.is_some_and(|run| run.namespaces == this_run.namespaces && run.is_dead())
        });
        abandoned.collect()
    });
}
