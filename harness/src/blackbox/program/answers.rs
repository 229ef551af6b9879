//! Reading `ack` and `nack` lines from a program's output. Its other lines go to the log.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;

use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::system::child::Log;

/// A longer line of output is read in pieces.
const MAX_LINE_BYTES: usize = 1 << 20;

/// Whose output is read.
pub(super) enum Speaker {
    /// A program whose output holds no answers.
    Silent,
    Program,
    /// Only a feed's acknowledgements count, and only from this event on.
    Feed {
        first_awaited: Arc<AtomicUsize>,
    },
}

pub(super) async fn read(mut stdout: ChildStdout, speaker: Speaker, ledger: Ledger, log: Log) {
    let mut buffer = Vec::new();
    let mut has_ended = false;
    while !has_ended {
        buffer.reserve(64 << 10);
        has_ended = !matches!(stdout.read_buf(&mut buffer).await, Ok(1..));
        let end = match memchr::memrchr(b'\n', &buffer) {
            Some(newline) if !has_ended => newline + 1,
            None if !has_ended && buffer.len() < MAX_LINE_BYTES => continue,
            _ => buffer.len(),
        };
        match &speaker {
            Speaker::Silent => log.push(&buffer[..end]),
            _ => take_answers(&speaker, &ledger, &buffer[..end], &log),
        }
        buffer.drain(..end);
        tokio::task::yield_now().await;
    }
}

/// Only lines that begin like an answer are read one by one. A program that floods its output would otherwise wait for
/// us, and look slow.
fn take_answers(speaker: &Speaker, ledger: &Ledger, lines: &[u8], log: &Log) {
    static ANSWER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m-u)^(?:\xEF\xBB\xBF)?[\s&&[^\n]]*n?ack.*\n?").expect("a valid pattern"));
    let mut logged = 0;
    for line in ANSWER.find_iter(lines) {
        if take_answer(speaker, ledger, line.as_bytes()) {
            log.push(&lines[logged..line.start()]);
            logged = line.end();
        }
    }
    log.push(&lines[logged..]);
}

fn take_answer(speaker: &Speaker, ledger: &Ledger, line: &[u8]) -> bool {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    let answer = match line.split(u8::is_ascii_whitespace).next() {
        Some(b"ack") => Answer::Acknowledged,
        Some(b"nack") => Answer::Refused,
        _ => return false,
    };
    let mut numbers = ledger.tokens.find(&[line]);
    if answer == Answer::Refused {
        // The reason may name other events.
        numbers.truncate(1);
    }
    let mut who = "printed";
    if let Speaker::Feed { first_awaited } = speaker {
        numbers.retain(|number| answer == Answer::Acknowledged && *number >= first_awaited.load(Ordering::Relaxed));
        who = "was given it by the feed, which printed";
    }
    for number in &numbers {
        ledger
            .answer(*number, answer, || format!("{who} \"{}\"", String::from_utf8_lossy(&line[..line.len().min(400)])));
    }
    !numbers.is_empty()
}
