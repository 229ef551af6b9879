//! Events as HTTP requests to a program on loopback.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use hyper::header::{CONNECTION, CONTENT_TYPE, HOST, HeaderValue};
use hyper::{Request, StatusCode};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::Installation;
use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::subject::BoxError;
use crate::system::http;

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
        Ok(status) if status.is_success() && !ledger.acknowledges() => return,
        Ok(status) if status.is_success() => (Answer::Acknowledged, format!("answered {status}")),
        Ok(status) => (Answer::Refused, format!("answered {status}")),
        Err(error) => (Answer::Refused, format!("gave no HTTP answer ({error})")),
    };
    ledger.answer(number, answer, || words);
}

fn request(installation: &Installation, token: &str) -> Result<Request<String>, BoxError> {
    let template = &installation.profile.request;
    let mut request = Request::builder()
        .method(&template.method)
        .uri(installation.fill(&template.path).replace("{token}", token))
        .header(HOST, format!("127.0.0.1:{}", installation.input_port))
        .header(CONNECTION, "close")
        .body(String::new())?;
    if template.has_body() {
        let body = installation.event(token);
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&body).is_ok();
        let content_type = if is_json { "application/json" } else { "text/plain; charset=utf-8" };
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        *request.body_mut() = body;
    }
    for (name, value) in &template.headers {
        request.headers_mut().insert(name, installation.fill(value).replace("{token}", token).parse()?);
    }
    Ok(request)
}

async fn exchange(socket: TcpStream, installation: &Installation, token: &str) -> Result<StatusCode, BoxError> {
    let request = request(installation, token)?;
    Ok(http::send(socket, request).await?)
}
