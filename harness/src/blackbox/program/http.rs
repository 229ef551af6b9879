//! Events as `POST` requests to a program on loopback.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::Installation;
use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;

/// Requests go one after another, so that the events have an order. After this long the next does not wait.
const PATIENCE: Duration = Duration::from_millis(250);
const MAX_UNANSWERED: usize = 64;

/// Each number from `wanted` asks for so many events. Ends when that closes and every request has been answered.
pub(super) async fn post_events(installation: Arc<Installation>, ledger: Ledger, mut wanted: mpsc::Receiver<usize>) {
    let mut unanswered = JoinSet::new();
    while let Some(count) = wanted.recv().await {
        for _ in 0..count {
            while unanswered.try_join_next().is_some() {}
            if wanted.is_closed() || unanswered.len() >= MAX_UNANSWERED {
                break;
            }
            // A program that is not listening yet has not been given the event.
            let Ok(socket) = TcpStream::connect((Ipv4Addr::LOCALHOST, installation.input_port)).await else { break };
            let number = ledger.take(1)[0];
            let mut request = Box::pin(post(socket, installation.clone(), ledger.clone(), number));
            // A program that answers in batches is waiting for more.
            let patience = if unanswered.is_empty() { PATIENCE } else { PATIENCE / 10 };
            if tokio::time::timeout(patience, &mut request).await.is_err() {
                ledger.lock().record.events[number].has_order = false;
                unanswered.spawn(request);
            }
        }
    }
    unanswered.join_all().await;
}

async fn post(socket: TcpStream, installation: Arc<Installation>, ledger: Ledger, number: usize) {
    let (answer, words) = match exchange(socket, &installation, &ledger.tokens.of(number)).await {
        Ok(status) if status.starts_with('2') && !ledger.acknowledges() => return,
        Ok(status) if status.starts_with('2') => (Answer::Acknowledged, format!("answered {status}")),
        Ok(status) => (Answer::Refused, format!("answered {status}")),
        Err(error) => (Answer::Refused, format!("gave no HTTP answer ({error})")),
    };
    ledger.answer(number, answer, || words);
}

/// The status and its reason, such as `204 No Content`.
async fn exchange(socket: TcpStream, installation: &Installation, token: &str) -> io::Result<String> {
    let (body, port) = (installation.event(token), installation.input_port);
    let path = installation.fill(&installation.profile.path).replace("{token}", token);
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&body).is_ok();
    let kind = if is_json { "application/json" } else { "text/plain; charset=utf-8" };
    let request = format!(
        "POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
         Connection: close\r\n\r\n{body}",
        body.len()
    );
    let mut socket = BufReader::new(socket.take(1 << 20));
    socket.get_mut().get_mut().write_all(request.as_bytes()).await?;
    let mut line = Vec::new();
    while socket.read_until(b'\n', &mut line).await? > 0 {
        let text = String::from_utf8_lossy(&line);
        let status = text.strip_prefix("HTTP/").and_then(|rest| rest.trim().split_once(' '));
        if let Some((_, status)) = status.filter(|(_, status)| !status.starts_with('1')) {
            // Closing over the unread body would send a reset, which some servers log as an error.
            tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move {
                tokio::io::copy(&mut socket, &mut tokio::io::sink()).await
            }));
            return Ok(status.to_owned());
        }
        line.clear();
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}
