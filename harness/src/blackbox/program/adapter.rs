//! One life of an adapter, which gets each event as a row to insert. A write that succeeds is its acknowledgement.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::Target;
use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::model::error::Stop;
use crate::subject::Session;
use crate::system::child::Log;
use crate::system::processes::ProcessGroup;
use crate::tap::Certificates;

/// Long enough that a busy machine causes no retry, and short enough that a sink can notice silence.
const COMMAND_TIMEOUT_SECONDS: u64 = 5;
const PAUSE_BEFORE_REOPENING: Duration = Duration::from_millis(250);

pub(super) struct Adapter {
    /// Each number asks for so many more events. Closing it closes the sink.
    wanted: Option<mpsc::Sender<usize>>,
    task: JoinSet<String>,
    group: Option<ProcessGroup>,
}

impl Adapter {
    pub(super) fn start(session: Session, contract: &str, target: &Target, ledger: &Ledger, log: &Log) -> Self {
        let open = json!({
            "contract": contract, "hostCredentials": host_credentials(target), "configuration": {},
            "customHostCredentials": {"commandTimeoutSeconds": COMMAND_TIMEOUT_SECONDS},
        });
        let group = session.process_group();
        let (sender, wanted) = mpsc::channel(1);
        let ledger = ledger.clone();
        let log = log.clone();
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut session = session.without_timeout();
            let ended = write_events(&mut session, open, &ledger, &log, wanted).await;
            session.end().await;
            ended.map_or_else(|stop| stop.to_string(), |()| "it was closed".into())
        });
        Self { wanted: Some(sender), task, group }
    }

    pub(super) fn offer(&mut self, count: usize) {
        let _ = self.wanted.as_ref().map(|wanted| wanted.try_send(count));
    }

    pub(super) fn has_unread(&self) -> bool {
        self.wanted.as_ref().is_some_and(|wanted| wanted.capacity() == 0)
    }

    pub(super) fn close(&mut self) {
        self.wanted = None;
    }

    /// None for a sink in this process.
    pub(super) fn process_group(&self) -> Option<ProcessGroup> {
        self.group.clone()
    }

    /// Says how it ended. It can be cancelled and called again.
    pub(super) async fn exited(&mut self) -> String {
        self.task.join_next().await.and_then(Result::ok).unwrap_or_default()
    }
}

fn host_credentials(target: &Target) -> Value {
    let mut host = json!({
        "host": target.host, "port": target.port, "disableAuth": true,
        "databaseName": target.database.to_string(),
    });
    if let [_, others @ ..] = &target.node_ports[..] {
        host["additionalHosts"] = others.iter().map(|port| json!({"host": target.host, "port": port})).collect();
    }
    if let Some(authority) = &target.authority {
        host["enableTls"] = true.into();
        host["certificatePath"] = authority.store.to_string_lossy().into();
        host["certificatePassword"] = Certificates::STORE_PASSWORD.into();
        host["certificatePemPath"] = authority.pem.to_string_lossy().into();
    }
    host
}

async fn write_events(
    session: &mut Session,
    open: Value,
    ledger: &Ledger,
    log: &Log,
    mut wanted: mpsc::Receiver<usize>,
) -> Result<(), Stop> {
    while let Err(why) = session.request("open", open.clone()).await? {
        log.push(format!("(the adapter refused `open`: {why})\n").as_bytes());
        session.close().await?;
        tokio::time::sleep(PAUSE_BEFORE_REOPENING).await;
        if wanted.is_closed() {
            return Ok(());
        }
    }
    while let Some(count) = wanted.recv().await.filter(|_| !wanted.is_closed()) {
        let numbers = ledger.take(count);
        let changes = Vec::from_iter(numbers.iter().map(|number| insert(*number, ledger)));
        let write = json!({"entity": {"table": "events", "keys": ["id"]}, "changes": changes});
        let refusal = session.request("write", write).await?.err();
        for number in numbers {
            match &refusal {
                None => ledger.answer(number, Answer::Acknowledged, || "answered that the write succeeded".into()),
                Some(why) => ledger.answer(number, Answer::Refused, || format!("refused the write: {why}")),
            }
        }
    }
    session.close().await
}

fn insert(number: usize, ledger: &Ledger) -> Value {
    let id = json!({"name": "id", "type": "LONG", "value": number.to_string()});
    let text = json!({"name": "text", "type": "STRING", "value": ledger.tokens.of(number)});
    json!({"op": "insert", "snapshot": false, "after": [id, text]})
}
