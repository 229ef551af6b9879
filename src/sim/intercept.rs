//! How `sinkcheck serve` gets between the clients and the simulator. A proxy in that place would double its work.

use std::sync::Arc;
use std::time::Duration;

use super::client::ClientId;
use super::commands;
use super::machine::Machine;
use super::reply::Reply;

/// Sees each command before it runs.
pub trait Interceptor: Send + Sync {
    /// None lets the command run. Connections are numbered from 1.
    fn meet(&self, connection: u64, words: &[&[u8]]) -> Option<Interception>;
}

/// What becomes of a command.
pub enum Interception {
    /// It does not run, and gets this RESP, without its last line end. An error aborts the client's transaction.
    Reply(String),
    /// It does not run, and its connection is closed.
    CutBefore,
    /// It runs, and its connection is closed with no reply.
    CutAfter,
    /// It waits for `Heal`, and so does all that follows on its connection.
    Pause,
    /// It gets `OK`, and the paused commands run.
    Heal,
    /// It gets `OK`, and the clock changes.
    Clock(ClockChange),
}

/// As the methods of [`Simulator`](super::Simulator).
#[derive(Clone, Copy)]
pub enum ClockChange {
    /// Forward, by this much.
    Advance(Duration),
    /// It stops.
    Freeze,
    /// It runs again.
    Resume,
}

impl Machine {
    /// Runs a command, unless the interceptor has something else in mind. `now` follows a change of the clock.
    pub(super) fn dispatch(
        &mut self,
        interceptor: Option<&Arc<dyn Interceptor>>,
        id: ClientId,
        words: &[&[u8]],
        now: &mut Duration,
    ) -> Reply {
        let Some(interception) = interceptor.and_then(|interceptor| interceptor.meet(id, words)) else {
            return commands::dispatch(self, id, words, *now);
        };
        match interception {
            Interception::Reply(text) => {
                let client = self.client(id);
                if text.starts_with('-') {
                    client.fail_transaction(words[0].eq_ignore_ascii_case(b"EXEC"));
                }
                client.output.extend_from_slice((text + "\r\n").as_bytes());
            }
            Interception::CutBefore => self.close(id),
            Interception::CutAfter => {
                commands::dispatch(self, id, words, *now);
                self.close(id);
            }
            Interception::Pause => self.client(id).paused = Some(words.iter().map(|word| word.to_vec()).collect()),
            Interception::Heal => {
                self.run_paused(*now);
                return Reply::OK;
            }
            Interception::Clock(change) => {
                if let ClockChange::Advance(by) = change {
                    *now += by;
                    self.expire(*now);
                }
                self.clock_changes.push(change);
                return Reply::OK;
            }
        }
        Reply::Several(Vec::new())
    }

    fn run_paused(&mut self, now: Duration) {
        let paused = self.clients.iter_mut().filter_map(|(id, client)| Some((*id, client.paused.take()?)));
        for (id, words) in Vec::from_iter(paused) {
            let reply = commands::dispatch(self, id, &Vec::from_iter(words.iter().map(Vec::as_slice)), now);
            self.deliver(id, &reply);
            self.runnable.push_back(id);
        }
    }
}
