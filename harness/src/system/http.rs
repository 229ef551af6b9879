//! An HTTP client for one request on one connection.

use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::client::conn::http1;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

const MAX_BODY_BYTES: usize = 1 << 20;

/// Sends the request, and waits for the status of the response.
pub(crate) async fn send(socket: TcpStream, request: Request<String>) -> hyper::Result<StatusCode> {
    // Some small servers know a header only in its usual spelling, or write headers of their own that are not valid.
    let mut client = http1::Builder::new();
    client.title_case_headers(true).ignore_invalid_headers_in_responses(true);
    let (mut sender, connection) = client.handshake(TokioIo::new(socket)).await?;
    // The connection ends with this task, or with the response's body.
    let mut task = JoinSet::new();
    task.spawn(connection);
    let response = sender.send_request(request).await?;
    let status = response.status();
    // Closing over the unread body would send a reset, which some servers log as an error.
    tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move {
        let _ = Limited::new(response.into_body(), MAX_BODY_BYTES).collect().await;
        drop(task);
    }));
    Ok(status)
}
