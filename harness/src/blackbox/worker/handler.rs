//! The HTTP endpoint that stands for the side effect of a worker's handler. It answers at once, unless a step has it hold
//! its answer, fail, take its time or have the worker killed.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::history::{Badness, Call, CallEnd};
use crate::blackbox::ledger::Ledger;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::model::redact::redact;
use crate::system::ports;

const MAX_BODY_BYTES: usize = 4 << 20;
const PATHS: [&str; 2] = ["/handler", "/second-handler"];
const SLOW: Duration = Duration::from_secs(1);
/// A worker may retry a failed event in a tight loop.
const FAILING: Duration = Duration::from_millis(20);

pub(in crate::blackbox) struct Handler {
    port: u16,
    shared: Arc<Shared>,
    _server: JoinSet<()>,
}

struct Shared {
    ledger: Ledger,
    /// A request with one of these events gets no answer yet.
    holding: watch::Sender<Range<usize>>,
    crash: Notify,
}

impl Handler {
    /// Listens on loopback.
    pub(in crate::blackbox) fn start(ledger: &Ledger) -> Result<Self, Stop> {
        let no_port = |error| Stop::error(format!("cannot open a port for the handler: {error}"));
        let listener = ports::reserve(0).and_then(ports::listen).map_err(no_port)?;
        let port = listener.local_addr().map_err(no_port)?.port();
        let shared =
            Arc::new(Shared { ledger: ledger.clone(), holding: watch::Sender::new(0..0), crash: Notify::new() });
        let mut server = JoinSet::new();
        server.spawn(accept(listener, shared.clone()));
        Ok(Self { port, shared, _server: server })
    }

    /// For the first worker, or the second.
    pub(in crate::blackbox) fn url(&self, worker: usize) -> String {
        format!("http://127.0.0.1:{}{}", self.port, PATHS[worker])
    }

    /// Holds the answers for these events, and lets all others go.
    pub(super) fn hold(&self, events: Range<usize>) {
        self.shared.holding.send_replace(events);
    }

    pub(super) fn is_holding(&self) -> bool {
        !self.shared.holding.borrow().is_empty()
    }

    /// An event for which the worker is waiting for an answer that is held.
    pub(super) fn held_event(&self) -> Option<usize> {
        let holding = self.shared.holding.borrow().clone();
        let calls = &self.shared.ledger.lock().work.calls;
        let open = calls.iter().filter(|call| call.end.is_none());
        open.map(|call| call.event as usize).find(|event| holding.contains(event))
    }

    pub(super) async fn wants_crash(&self) {
        self.shared.crash.notified().await;
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        while connections.try_join_next().is_some() {}
        let Ok((socket, _)) = listener.accept().await else {
            // Out of descriptors, most likely: let some connections end.
            sleep(Duration::from_millis(10)).await;
            continue;
        };
        let _ = socket.set_nodelay(true);
        let shared = shared.clone();
        let service = service_fn(move |request| respond(request, shared.clone()));
        connections
            .spawn(http1::Builder::new().title_case_headers(true).serve_connection(TokioIo::new(socket), service));
    }
}

/// hyper drops this when the worker closes the connection.
async fn respond(request: Request<Incoming>, shared: Arc<Shared>) -> Result<Response<String>, Infallible> {
    let mut response = Response::new(String::new());
    *response.status_mut() = handle(request, &shared).await;
    Ok(response)
}

async fn handle(request: Request<Incoming>, shared: &Shared) -> StatusCode {
    let ledger = &shared.ledger;
    let worker = u8::from(request.uri().path().starts_with(PATHS[1]));
    let uri = request.uri().to_string();
    let body = match Limited::new(request.into_body(), MAX_BODY_BYTES).collect().await {
        Ok(body) => body.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => {
            note_stray(ledger, format!("posts more than the limit of {} MiB", MAX_BODY_BYTES >> 20));
            return StatusCode::PAYLOAD_TOO_LARGE;
        }
        Err(_) => return StatusCode::BAD_REQUEST,
    };
    let given = ledger.len();
    let mut events = ledger.tokens.find(&[uri.as_bytes(), &body[..]]);
    events.retain(|event| *event < given);
    events.sort_unstable();
    events.dedup();
    if events.is_empty() {
        let text = excerpt(&redact(&quote(&body[..body.len().min(4096)])), 100);
        note_stray(ledger, format!("posts text with no token: {text}"));
        return StatusCode::OK;
    }

    let (mut open, treatment) = OpenRequest::begin(ledger, &events, worker);
    let _ = shared.holding.subscribe().wait_for(|held| !events.iter().any(|event| held.contains(event))).await;
    match treatment {
        // That lets hyper notice a worker which has not waited for the answer.
        Treatment::Succeed => tokio::task::yield_now().await,
        Treatment::TakeTime => sleep(SLOW).await,
        Treatment::Fail => {
            sleep(FAILING).await;
            open.end = CallEnd::Failed;
            return StatusCode::INTERNAL_SERVER_ERROR;
        }
        Treatment::Kill => {
            shared.crash.notify_one();
            std::future::pending::<()>().await;
        }
    }
    open.end = CallEnd::Done;
    StatusCode::OK
}

fn note_stray(ledger: &Ledger, what: String) {
    let stray = &mut ledger.lock().work.stray;
    *stray = Some((what, 1 + stray.as_ref().map_or(0, |(_, count)| *count)));
}

enum Treatment {
    Succeed,
    TakeTime,
    Fail,
    Kill,
}

/// It records its calls as ended when it is dropped.
struct OpenRequest<'a> {
    ledger: &'a Ledger,
    /// Their positions in the record.
    calls: Range<usize>,
    end: CallEnd,
}

impl<'a> OpenRequest<'a> {
    fn begin(ledger: &'a Ledger, events: &[usize], worker: u8) -> (Self, Treatment) {
        let began = ledger.now();
        let work = &mut ledger.lock().work;
        let first = work.calls.len();
        work.calls.extend(events.iter().map(|event| Call { event: *event as u32, worker, began, end: None }));
        work.open_requests += 1;
        work.last_call = Some(Instant::now());
        let is_slow = events.iter().any(|event| work.slow.contains(event));
        let mut treatment = if is_slow { Treatment::TakeTime } else { Treatment::Succeed };
        if let Some(bad) = work.bad_event.as_mut().filter(|bad| events.contains(&bad.number)) {
            bad.calls += 1;
            treatment = match bad.badness {
                Badness::FailsOnce if bad.calls > 1 => treatment,
                Badness::FailsOnce | Badness::AlwaysFails => Treatment::Fail,
                Badness::KillsWorker => Treatment::Kill,
            };
        }
        (Self { ledger, calls: first..work.calls.len(), end: CallEnd::Abandoned }, treatment)
    }
}

impl Drop for OpenRequest<'_> {
    fn drop(&mut self) {
        let now = self.ledger.now();
        let work = &mut self.ledger.lock().work;
        work.open_requests -= 1;
        for call in self.calls.clone() {
            work.end_call(call, now, self.end);
        }
    }
}
