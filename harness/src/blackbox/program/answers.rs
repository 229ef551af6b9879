//! Reading `ack` and `nack` lines from a program's output. Its other lines go to the log.

use std::sync::LazyLock;

use regex::bytes::Regex;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;

use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::system::child::Log;

/// A longer line of output is read in pieces.
const MAX_LINE_BYTES: usize = 1 << 20;

/// `ledger` is none if the program's output holds no answers.
pub(super) async fn read(mut stdout: ChildStdout, ledger: Option<Ledger>, log: Log) {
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
        match &ledger {
            Some(ledger) => take_answers(ledger, &buffer[..end], &log),
            None => log.push(&buffer[..end]),
        }
        buffer.drain(..end);
        tokio::task::yield_now().await;
    }
}

/// Only lines that begin like an answer are read one by one. A program that floods its output would otherwise wait for
/// us, and look slow.
fn take_answers(ledger: &Ledger, lines: &[u8], log: &Log) {
    static ANSWER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m-u)^(?:\xEF\xBB\xBF)?[\s&&[^\n]]*n?ack.*\n?").expect("a valid pattern"));
    let mut logged = 0;
    for line in ANSWER.find_iter(lines) {
        if take_answer(ledger, line.as_bytes()) {
            log.push(&lines[logged..line.start()]);
            logged = line.end();
        }
    }
    log.push(&lines[logged..]);
}

fn take_answer(ledger: &Ledger, line: &[u8]) -> bool {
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
    for number in &numbers {
        ledger.answer(*number, answer, || {
            format!("printed \"{}\"", String::from_utf8_lossy(&line[..line.len().min(400)]))
        });
    }
    !numbers.is_empty()
}
