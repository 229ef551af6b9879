//! One life of a driver or a profile's program.

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::answers::Speaker;
use super::socket::Socket;
use super::stdin::Stdin;
use super::{Installation, answers, http};
use crate::blackbox::ledger::Ledger;
use crate::model::error::Stop;
use crate::subject::InputKind;
use crate::system::child::{Child, Log};
use crate::system::processes::Signal;

pub(super) struct Process {
    pub(super) child: Child,
    installation: Arc<Installation>,
    ledger: Ledger,
    /// Kept open for every kind of input, since many programs end when it closes.
    stdin: Stdin,
    socket: Option<Socket>,
    /// Each number asks for so many more HTTP requests.
    wanted: Option<mpsc::Sender<usize>>,
    /// Ends when no process has the program's standard output open any more.
    output: JoinSet<()>,
    requests: JoinSet<()>,
    has_terminated_children: bool,
}

impl Process {
    pub(super) fn start(installation: &Arc<Installation>, ledger: &Ledger, log: &Log) -> Result<Self, Stop> {
        let profile = &installation.profile;
        if profile.input == InputKind::Unix {
            // A life that was killed has left its socket's file, which would keep this one from listening.
            let _ = fs::remove_file(installation.input_path());
        }
        let line_length = installation.lines(ledger, &[0]).len();
        let (child, stdin, stdout) = Stdin::spawn(&mut installation.program(), log.clone(), line_length)
            .map_err(|error| Stop::Abort(format!("the program does not start: {:?}: {error}", profile.command[0])))?;
        let mut output = JoinSet::new();
        let answers_elsewhere = installation.is_worker || matches!(profile.input, InputKind::Http | InputKind::Command);
        let reads_answers = profile.acknowledges && !answers_elsewhere;
        let speaker = if reads_answers { Speaker::Program } else { Speaker::Silent };
        output.spawn(answers::read(stdout, speaker, ledger.clone(), log.clone()));
        let mut requests = JoinSet::new();
        let mut wanted = None;
        if profile.input == InputKind::Http {
            let (sender, receiver) = mpsc::channel(1);
            requests.spawn(http::post_events(installation.clone(), ledger.clone(), receiver));
            wanted = Some(sender);
        }
        let socket = profile.input.is_socket().then(|| Socket::new(installation, child.group(), ledger));
        Ok(Self {
            child,
            installation: installation.clone(),
            ledger: ledger.clone(),
            stdin,
            socket,
            wanted,
            output,
            requests,
            has_terminated_children: false,
        })
    }

    /// Sends more events, unless the program has no room for them.
    pub(super) fn offer(&mut self, count: usize) -> Result<(), Stop> {
        if let Some(wanted) = &self.wanted {
            let _ = wanted.try_send(count);
        } else if let Some(socket) = &mut self.socket {
            socket.offer(count)?;
        } else if self.installation.profile.input == InputKind::Stdin && self.stdin.has_room() {
            let events = self.ledger.take(count);
            self.stdin.push(&events, &self.installation.lines(&self.ledger, &events));
        }
        Ok(())
    }

    /// Whether events wait for it to take them.
    pub(super) fn has_unread(&self) -> bool {
        self.stdin.has_unread()
            || self.socket.as_ref().is_some_and(Socket::has_unread)
            || self.wanted.as_ref().is_some_and(|wanted| wanted.capacity() == 0)
    }

    /// Keeps writing to the program until it has exited. It can be cancelled and called again.
    pub(super) async fn exited(&mut self) -> io::Result<ExitStatus> {
        let writing = async {
            match &mut self.socket {
                Some(socket) => socket.keep_sending().await,
                None => self.stdin.keep_writing().await,
            }
        };
        tokio::select! {
            status = self.child.exited() => status,
            never = writing => match never {},
        }
    }

    /// Sends one SIGTERM to each process that it started, also to those that have left its group.
    pub(super) fn terminate_children(&mut self) {
        if !std::mem::replace(&mut self.has_terminated_children, true) {
            self.child.group().signal_once(Signal::Terminate);
            self.installation.descendants.terminate(|id| !self.child.group().has(id));
        }
    }

    /// Waits until the processes that it started have ended too. One that prints to a file may still be saving events.
    pub(super) async fn children_ended(&mut self) {
        self.output_closed().await;
        while self.installation.descendants.exist() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Waits until no process has its standard output open, and its last answers have been read.
    pub(super) async fn output_closed(&mut self) {
        while self.output.join_next().await.is_some() {}
    }

    /// Sends nothing more over HTTP or a socket.
    pub(super) fn stop_requests(&mut self) {
        self.wanted = None;
        if let Some(socket) = &mut self.socket {
            socket.stop_sending();
        }
    }

    /// Sends no more requests, and waits for the answers to those that are under way.
    pub(super) async fn finish_requests(&mut self) {
        self.stop_requests();
        while self.requests.join_next().await.is_some() {}
    }

    /// Says whether that should make it exit, which only the end of its standard input does.
    pub(super) fn close_input(&mut self) -> bool {
        if let Some(socket) = &mut self.socket {
            socket.finish();
        }
        let has_events = self.installation.profile.input == InputKind::Stdin;
        if has_events {
            self.stdin.close();
        }
        has_events
    }

    /// Kills what is left of it, and takes back the events that it never read.
    pub(super) fn end(self) {
        drop(self.child);
        self.installation.descendants.kill();
        self.ledger.take_back(self.stdin.into_unread());
        if let Some(mut socket) = self.socket {
            socket.end_link();
        }
    }
}

/// Adds events to the file that the program follows.
pub(super) fn append(installation: &Installation, ledger: &Ledger, count: usize) -> Result<(), Stop> {
    let file = File::options().append(true).create(true).open(installation.input_path());
    let written = file.and_then(|mut file| file.write_all(&installation.lines(ledger, &ledger.take(count))));
    written.map_err(|error| Stop::error(format!("cannot append to the input file: {error}")))
}
