//! Finding streams and paging through them, on one server or a cluster.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::{Duration, Instant};

use redis::{Cmd, Value, cmd};
use sinkcheck_reference::connection::{Endpoint, Error, Transport, read_reply};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::{Id, Page, StreamInfo};

/// A page of this size fits a socket's buffer, and blocks the server's other clients for about a millisecond.
const PAGE_BYTES: usize = 256 << 10;
const PAGE_ENTRIES: usize = 1000;
/// The delays between attempts that read nothing, in milliseconds.
const BACK_OFF: [u64; 9] = [0, 0, 10, 50, 200, 500, 1000, 1500, 2000];
const LOADING_POLL: Duration = Duration::from_millis(100);

pub(crate) struct StreamReader {
    /// Never empty.
    nodes: Vec<Endpoint>,
    idle: HashMap<String, Box<dyn Transport>>,
    page: Page,
}

/// How far a stream has been read, and which node holds it.
pub(crate) struct Cursor {
    node: Endpoint,
    /// None after the greatest id.
    next: Option<Id>,
    /// How many entries to ask for. It starts low, because their size is not known yet.
    count: usize,
}

impl Cursor {
    /// Makes the next read start after this entry.
    pub(crate) fn move_after(&mut self, id: Id) {
        self.next = id.next();
    }
}

impl StreamReader {
    /// `SCAN` needs the list of all nodes. A named stream does not, because redirections lead to it.
    pub(crate) async fn connect(endpoint: &Endpoint, will_scan: bool) -> Result<Self, Error> {
        let nodes = match endpoint.primaries().await {
            Err(Error::Cluster(_)) if !will_scan => vec![endpoint.clone()],
            nodes => nodes?,
        };
        Ok(Self { nodes, idle: HashMap::new(), page: Page::default() })
    }

    /// A cursor at the start of a stream. In a cluster, the first node redirects to the right one.
    pub(crate) fn cursor(&self) -> Cursor {
        let node = self.nodes[0].clone();
        Cursor { node, next: Some(Id::default()), count: 8 }
    }

    /// The key of every stream. A key may appear more than once.
    pub(crate) async fn scan(&self) -> Result<Vec<Vec<u8>>, Error> {
        let mut found = Vec::new();
        for node in &self.nodes {
            let (mut connection, mut cursor) = (node.connect().await?, 0);
            loop {
                let mut scan = cmd("SCAN");
                scan.arg(cursor).arg("COUNT").arg(1000).arg("TYPE").arg("stream");
                let (next, keys): (u64, Vec<Vec<u8>>) = connection.call(&scan).await?;
                found.extend(keys);
                cursor = next;
                if cursor == 0 {
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Updates the list of nodes, because failovers and resharding can happen during `--follow`.
    pub(crate) async fn refresh(&mut self) -> Result<(), Error> {
        let mut answer = self.nodes[0].primaries().await;
        for node in &self.nodes[1..] {
            if answer.is_err() {
                answer = node.primaries().await;
            }
        }
        answer.map(|nodes| self.nodes = nodes)
    }

    /// Visits the pages up to the stream's end, or until `visit` returns false. No entry is visited twice.
    pub(crate) async fn read(
        &mut self,
        stream: &[u8],
        cursor: &mut Cursor,
        visit: &mut impl FnMut(&Page) -> bool,
    ) -> Result<(), Error> {
        self.retry(cursor, async |reader, cursor, node, asking| {
            reader.attempt(stream, cursor, node, asking, visit).await
        })
        .await
    }

    /// What `XINFO STREAM` says, or None if there is no such key.
    pub(crate) async fn info(&mut self, stream: &[u8], cursor: &mut Cursor) -> Result<Option<StreamInfo>, Error> {
        let reply = self.retry(cursor, async |reader, _, node, asking| {
            let (mut transport, mut parser) = (reader.transport(node).await?, redis::Parser::new());
            send(&mut transport, cmd("XINFO").arg("STREAM").arg(stream), asking).await?;
            let mut reply = Value::Nil;
            for _ in 0..=u8::from(asking) {
                let received = timeout(node.timeout, read_reply(&mut parser, &mut transport));
                reply = received.await.map_err(|_| Error::Timeout(node.timeout))?.map_err(lost)?;
            }
            reader.idle.insert(node.to_string(), transport);
            match reply {
                Value::ServerError(error) if error.details() == Some("no such key") => Ok(None),
                Value::ServerError(error) => Err(Error::Reply(error)),
                reply => Ok(Some(reply)),
            }
        });
        let malformed = || Error::Unexpected("a malformed answer to XINFO STREAM".into());
        reply.await?.map(|reply| StreamInfo::parse(reply).ok_or_else(malformed)).transpose()
    }

    /// Follows redirections, and tries again after a lost connection. `attempt` is told whether to send `ASKING`.
    async fn retry<T>(
        &mut self,
        cursor: &mut Cursor,
        mut attempt: impl AsyncFnMut(&mut Self, &mut Cursor, &Endpoint, bool) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (mut pauses, mut asked) = (BACK_OFF.iter().enumerate(), None);
        let mut loading_since = None;
        loop {
            let (start, asking) = (cursor.next, asked.is_some());
            let node = asked.take().unwrap_or_else(|| cursor.node.clone());
            let error = match attempt(self, cursor, &node, asking).await {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            if cursor.next != start {
                (pauses, loading_since) = (BACK_OFF.iter().enumerate(), None);
            }
            if error.code() == Some("LOADING")
                && loading_since.get_or_insert_with(Instant::now).elapsed() < cursor.node.timeout
            {
                tokio::time::sleep(LOADING_POLL).await;
                continue;
            }
            let Some((number, pause)) = pauses.next() else { return Err(error) };
            match (error.code(), redirection(&error, &node)) {
                (Some("MOVED"), Some(owner)) => cursor.node = owner,
                (Some("ASK"), Some(importer)) => asked = Some(importer),
                (Some("CLUSTERDOWN" | "TRYAGAIN"), _) => {}
                // Only a lost connection is retried. A timeout has already taken long enough.
                _ if matches!(error, Error::Lost(_)) => cursor.node = self.nodes[number % self.nodes.len()].clone(),
                _ => return Err(error),
            }
            tokio::time::sleep(Duration::from_millis(*pause)).await;
        }
    }

    /// A connection returns to `idle` only when no reply is outstanding.
    async fn transport(&mut self, node: &Endpoint) -> Result<Box<dyn Transport>, Error> {
        match self.idle.remove(&node.to_string()) {
            Some(transport) => Ok(transport),
            None => Ok(node.connect().await?.into_transport()),
        }
    }

    async fn attempt(
        &mut self,
        stream: &[u8],
        cursor: &mut Cursor,
        node: &Endpoint,
        asking: bool,
        visit: &mut impl FnMut(&Page) -> bool,
    ) -> Result<(), Error> {
        let mut transport = self.transport(node).await?;
        let mut outstanding = request(&mut transport, stream, cursor, asking).await?;
        let mut is_continued = false;
        while outstanding {
            let reply = match is_continued {
                true => timeout(node.timeout, self.page.receive_more(&mut transport)).await,
                false => timeout(node.timeout, self.page.receive(&mut transport)).await,
            };
            if let Err(error) = reply.unwrap_or(Err(Error::Timeout(node.timeout))) {
                if error.code().is_some() && !asking {
                    self.idle.insert(node.to_string(), transport);
                }
                return Err(error);
            }
            let Some(last) = self.page.last_id() else { break };
            (cursor.next, is_continued) = (last.next(), self.page.has_more());
            let mut sent = Ok(is_continued);
            if !is_continued {
                let is_full = self.page.total() >= cursor.count;
                cursor.count = (PAGE_BYTES / self.page.entry_size()).clamp(1, PAGE_ENTRIES.min(cursor.count * 8));
                if is_full {
                    // The server prepares the next page while this one is judged.
                    sent = request(&mut transport, stream, cursor, asking).await;
                }
            }
            if !visit(&self.page) {
                return Ok(());
            }
            outstanding = sent?;
        }
        self.idle.insert(node.to_string(), transport);
        Ok(())
    }
}

/// Sends `XRANGE` for the next page. Returns false if no later id can exist.
async fn request(
    transport: &mut Box<dyn Transport>,
    stream: &[u8],
    cursor: &Cursor,
    asking: bool,
) -> Result<bool, Error> {
    let Some(start) = cursor.next else { return Ok(false) };
    let mut range = cmd("XRANGE");
    range.arg(stream).arg(start.to_string()).arg("+").arg("COUNT").arg(cursor.count);
    send(transport, &range, asking).await.map(|()| true)
}

async fn send(transport: &mut Box<dyn Transport>, command: &Cmd, asking: bool) -> Result<(), Error> {
    let mut packed = if asking { cmd("ASKING").get_packed_command() } else { Vec::new() };
    command.write_packed_command(&mut packed);
    transport.write_all(&packed).await.and(transport.flush().await).map_err(lost)
}

fn lost(error: impl Display) -> Error {
    Error::Lost(format!("the connection to Redis was lost: {error}"))
}

/// The node that a `MOVED` or an `ASK` names. An empty host means the host of the node that answered.
fn redirection(error: &Error, from: &Endpoint) -> Option<Endpoint> {
    let Error::Reply(reply) = error else { return None };
    let (host, port) = reply.details()?.split(' ').nth(1)?.rsplit_once(':')?;
    Some(from.at(if host.is_empty() { &from.host } else { host }, port.parse().ok()?))
}
