//! Who owns a server. Every connection to a server, including the tap's, is made here, so nothing is written to a
//! server until its owner is known.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use redis::cmd;
use sinkcheck_reference::connection::{Connection, Endpoint, Error};
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::user_keys::{Badge, Sender, UserKeys};
use crate::tap::{Command, Upstream};

/// A random name that a server is started with. No other server knows it, so it identifies the server.
pub(super) enum Marker {
    /// The name of the snapshot. The server is told not to save, so no file has it.
    FileName(String),
    /// A Sentinel has no `CONFIG`, but tells its id.
    SentinelId(String),
}

impl Marker {
    pub(super) fn new() -> Self {
        Self::FileName(format!("sinkcheck-{:032x}.rdb", fastrand::u128(..)))
    }

    /// With this name every snapshot fails. That needs no access to the server's files, and a server with an append-only
    /// file never reads a snapshot.
    pub(super) fn too_long_for_a_file() -> Self {
        Self::FileName(format!("sinkcheck-{:032x}{}.rdb", fastrand::u128(..), "-".repeat(255)))
    }

    pub(super) fn for_sentinel() -> Self {
        Self::SentinelId(format!("{:040x}", fastrand::u128(..)))
    }

    pub(super) fn args(&self) -> Vec<String> {
        match self {
            Self::FileName(name) => vec!["--dbfilename".into(), name.clone()],
            Self::SentinelId(id) => vec!["--sentinel".into(), "myid".into(), id.clone()],
        }
    }

    /// A connection to the server that has this marker. The check only reads. [`Error::Setting`] means that a different
    /// server answered.
    pub(super) async fn prove(&self, endpoint: &Endpoint) -> Result<Connection, Error> {
        let mut endpoint = endpoint.clone();
        endpoint.timeout = Duration::from_secs(10);
        let mut connection = endpoint.connect().await?;
        let (question, expected) = match self {
            Self::FileName(name) => (cmd("CONFIG").arg("GET").arg("dbfilename").clone(), name),
            Self::SentinelId(id) => (cmd("SENTINEL").arg("MYID").clone(), id),
        };
        match connection.call::<Vec<String>>(&question).await {
            Ok(answer) if answer.last() == Some(expected) => Ok(connection),
            Err(error) if error.is_transient() => Err(error),
            _ => Err(Error::Setting(format!(
                "the server at {endpoint} is not the one that sinkcheck started, so nothing was written to it"
            ))),
        }
    }
}

/// The user that the harness adds for itself to a server that it has started.
pub(super) struct HarnessUser {
    pub(super) name: &'static str,
    pub(super) password: String,
}

impl HarnessUser {
    pub(super) fn get() -> &'static Self {
        static USER: LazyLock<HarnessUser> =
            LazyLock::new(|| HarnessUser { name: "sinkcheck", password: format!("{:032x}", fastrand::u128(..)) });
        &USER
    }
}

enum Owner {
    /// The simulator, whose port this process holds.
    InProcess,
    /// A process or container that the harness started. While the connection that checked the marker stays open, the
    /// port still belongs to that server.
    Started { marker: Marker, proof: Mutex<JoinSet<()>> },
    /// An external server. The run owns only the keys that it creates there.
    External { keys: Box<Mutex<UserKeys>>, badge: Badge },
}

/// A server's address, with the harness's right to write there.
pub(super) struct Ownership {
    pub(super) endpoint: Endpoint,
    claim: Owner,
    has_harness_user: AtomicBool,
}

impl Ownership {
    fn new(mut endpoint: Endpoint, claim: Owner) -> Self {
        endpoint.timeout = Duration::from_secs(30);
        Self { endpoint, claim, has_harness_user: false.into() }
    }

    pub(super) fn in_process(endpoint: Endpoint) -> Self {
        Self::new(endpoint, Owner::InProcess)
    }

    pub(super) fn started(port: u16, marker: Marker) -> Self {
        Self::new(Endpoint::new("127.0.0.1", port), Owner::Started { marker, proof: Mutex::default() })
    }

    pub(super) fn external(endpoint: Endpoint) -> Self {
        let badge = Badge::new();
        let keys = Box::new(Mutex::new(UserKeys::new(endpoint.clone(), badge.clone())));
        Self::new(endpoint, Owner::External { keys, badge })
    }

    /// None when the whole server is ours, so that it may be flushed and reconfigured.
    pub(super) fn user_keys(&self) -> Option<&Mutex<UserKeys>> {
        if let Owner::External { keys, .. } = &self.claim { Some(keys) } else { None }
    }

    pub(super) fn use_harness_user(&self, has_one: bool) {
        self.has_harness_user.store(has_one, Ordering::Relaxed);
    }

    fn harness_endpoint(&self) -> Endpoint {
        let mut endpoint = self.endpoint.clone();
        if self.has_harness_user.load(Ordering::Relaxed) {
            let user = HarnessUser::get();
            endpoint.username = Some(user.name.into());
            endpoint.password = Some(user.password.clone());
        }
        endpoint
    }

    /// A connection for the harness itself.
    pub(super) async fn connect_to(&self, database: u32) -> Result<Connection, Error> {
        let mut endpoint = self.harness_endpoint();
        endpoint.database = database;
        self.connect_as(&endpoint, Sender::Harness).await
    }

    async fn connect_as(&self, endpoint: &Endpoint, sender: Sender) -> Result<Connection, Error> {
        let mut connection = endpoint.connect().await?;
        if let Owner::External { badge, .. } = &self.claim {
            badge.show(&mut connection, sender).await?;
        }
        if let Owner::Started { marker, proof } = &self.claim {
            let mut proof = proof.lock().await;
            proof.try_join_next();
            if proof.is_empty() {
                let mut proved = marker.prove(&self.harness_endpoint()).await?;
                proof.spawn(async move { while proved.receive().await.is_ok() {} });
            }
        }
        Ok(connection)
    }
}

impl Upstream for Ownership {
    fn connect(&self) -> BoxFuture<'_, Result<Connection, Error>> {
        self.connect_as(&self.endpoint, Sender::Subject).boxed()
    }

    fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    fn is_shared(&self) -> bool {
        self.user_keys().is_some()
    }

    fn admit<'a>(&'a self, commands: &'a [Command]) -> BoxFuture<'a, Result<(), String>> {
        async move {
            match self.user_keys() {
                Some(keys) => keys.lock().await.admit_from_subject(commands).await,
                None => Ok(()),
            }
        }
        .boxed()
    }
}
