//! One server of a scenario, with the harness's own connection, and a tap for the subject.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use redis::{Arg, Cmd, FromRedisValue, ToRedisArgs, cmd};
use sinkcheck_reference::connection::{Connection, Error};
use sinkcheck_reference::sim::Simulator;
use tokio::net::TcpSocket;

use super::health::Baseline;
use super::keyspace::{self, StoredEntry, StoredKey};
use super::ownership::{HarnessUser, Ownership};
use super::{commands, external};
use crate::model::error::Stop;
use crate::system::child::Child;
use crate::system::files::TempDir;
use crate::tap::{Rule, Tap};

/// What keeps a node's server running, or reserved for this run.
#[allow(dead_code, reason = "most are held only to be dropped")]
pub(super) enum Host {
    Process {
        child: Box<Child>,
        command: Box<tokio::process::Command>,
        _folder: TempDir,
    },
    Container {
        /// Starts the server again with more arguments. None for the container's main process.
        start_again: Option<StartAgain>,
        _container: Box<dyn std::any::Any>,
    },
    Simulator(Simulator),
    External(external::Lock),
}

pub(super) type StartAgain = Box<dyn Fn(&[&str]) -> BoxFuture<'static, Result<(), String>>>;

pub(crate) struct Node {
    pub(crate) tap: Tap,
    pub(super) host: Host,
    /// The port on which the servers that were started with it reach it.
    pub(super) peer_port: u16,
    /// The same for the cluster bus.
    pub(super) bus_port: u16,
    /// Whether the server tells clients the port of its tap.
    pub(super) is_tap_advertised: bool,
    /// Whether a scenario has changed it in a way that is not undone, so that it is not used again.
    pub(super) is_used_up: bool,
    is_administered: bool,
    /// Its own ports while it is stopped, so that no other run takes them.
    pub(super) held_ports: Vec<TcpSocket>,
    /// Whether a scenario has killed or frozen it.
    pub(super) is_stopped: bool,
    /// Connects directly to the server, not through the tap.
    pub(super) owner: Arc<Ownership>,
    pub(super) baseline: Option<Baseline>,
    /// None after a call that failed or was abandoned.
    control: Option<Connection>,
    database: u32,
    databases: BTreeSet<u32>,
    /// The users that were changed, and the settings with their original values.
    users: BTreeSet<String>,
    settings: Vec<(String, String)>,
}

impl Node {
    pub(super) async fn new(owner: Ownership, host: Host) -> Result<Self, Error> {
        let owner = Arc::new(owner);
        let mut node = Self {
            tap: start_tap(&owner)?,
            host,
            peer_port: 0,
            bus_port: 0,
            is_tap_advertised: false,
            is_used_up: false,
            is_administered: false,
            held_ports: Vec::new(),
            is_stopped: false,
            owner,
            baseline: None,
            control: None,
            database: 0,
            databases: BTreeSet::from([0]),
            users: BTreeSet::new(),
            settings: Vec::new(),
        };
        node.call_unchecked::<()>(&cmd("PING")).await?;
        Ok(node)
    }

    /// Runs a command of the harness directly, not through the tap. Change users and settings only with
    /// [`Node::add_user`] and [`Node::configure`], so that the changes are undone.
    pub(crate) async fn call<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, Error> {
        if let Some(keys) = self.owner.user_keys() {
            let args = command.args_iter().filter_map(|arg| if let Arg::Simple(arg) = arg { Some(arg) } else { None });
            let args: Vec<_> = args.map(Bytes::copy_from_slice).collect();
            if commands::is_one_of(&args, commands::ADMINISTRATIVE) {
                return Err(Error::Setting(super::NEEDS_MANAGED_SERVER.into()));
            }
            if let Some(reply) = keys.lock().await.admit_from_harness(self.database, &args).await? {
                return T::from_redis_value(reply).map_err(|error| Error::Unexpected(error.to_string()));
            }
        }
        self.call_unchecked(command).await
    }

    /// [`Node::call`] without the ownership checks, for a command that creates no key.
    pub(super) async fn call_unchecked<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, Error> {
        let mut control = self.take_control().await?;
        let reply = control.call(command).await;
        if !reply.as_ref().is_err_and(Error::is_transient) {
            self.control = Some(control);
        }
        reply
    }

    async fn take_control(&mut self) -> Result<Connection, Error> {
        match self.control.take() {
            Some(control) => Ok(control),
            None => self.owner.connect_to(self.database).await,
        }
    }

    /// One section of `INFO`.
    pub(crate) async fn info(&mut self, section: &str) -> Result<String, Error> {
        self.call_unchecked(cmd("INFO").arg(section)).await
    }

    /// Another direct connection, for commands that would block the main one, such as a subscription. It must create no
    /// key.
    pub(crate) async fn connect(&self) -> Result<Connection, Error> {
        self.owner.connect_to(0).await
    }

    /// A tap of its own, for a client that is not the subject and must meet no fault.
    pub(crate) fn another_tap(&self) -> Result<Tap, Error> {
        start_tap(&self.owner)
    }

    /// Chooses the database of later calls.
    pub(crate) async fn select(&mut self, database: u32) -> Result<(), Error> {
        if database != self.database {
            self.call_unchecked::<()>(cmd("SELECT").arg(database)).await?;
            self.database = database;
            self.databases.insert(database);
        }
        Ok(())
    }

    /// The databases that the subject or the harness has selected.
    pub(crate) fn databases(&self) -> BTreeSet<u32> {
        let selected = self.tap.inspect(|commands| {
            let selects = commands.iter().filter(|command| command.is("SELECT") && command.succeeded());
            selects.filter_map(|command| str::from_utf8(command.args.get(1)?).ok()?.parse().ok()).collect()
        });
        &self.databases | &selected
    }

    /// The names of the keys in the chosen database, in order.
    pub(crate) async fn keys(&mut self) -> Result<BTreeSet<Vec<u8>>, Error> {
        keyspace::scan(async |command| self.call_unchecked(&command).await).await
    }

    /// Those keys, each with all its items.
    pub(crate) async fn contents(&mut self) -> Result<Vec<StoredKey>, Error> {
        let names = Vec::from_iter(self.keys().await?);
        let mut control = self.take_control().await?;
        let mut keys = keyspace::read(&mut control, &names).await?;
        for key in &mut keys {
            while key.read_more(&mut control).await? {}
        }
        self.control = Some(control);
        Ok(keys)
    }

    /// Every entry of a stream. None when the key holds something else.
    pub(crate) async fn entries(&mut self, key: &[u8]) -> Result<Option<Vec<StoredEntry>>, Error> {
        match self.call_unchecked(cmd("XRANGE").arg(key).arg("-").arg("+")).await {
            Err(error) if error.code() == Some("WRONGTYPE") => Ok(None),
            reply => keyspace::entries(reply?).map(Some),
        }
    }

    /// `ACL SETUSER`, for this scenario. The name may be `default`. The scenario needs `managed_server`.
    pub(crate) async fn add_user(&mut self, name: &str, rules: &[&str]) -> Result<(), Stop> {
        self.require_managed()?;
        self.users.insert(name.to_owned());
        Ok(self.call_unchecked(cmd("ACL").arg("SETUSER").arg(name).arg(rules)).await?)
    }

    /// `CONFIG SET`, for this scenario. The scenario needs `managed_server`.
    pub(crate) async fn configure(&mut self, setting: &str, value: &str) -> Result<(), Stop> {
        self.require_managed()?;
        let first: Vec<(String, String)> = self.call_unchecked(cmd("CONFIG").arg("GET").arg(setting)).await?;
        self.settings.extend(first);
        Ok(self.call_unchecked(cmd("CONFIG").arg("SET").arg(setting).arg(value)).await?)
    }

    /// Any administrative command. It is not undone: the server is replaced after the scenario.
    pub(crate) async fn administer(&mut self, command: &Cmd) -> Result<(), Stop> {
        self.require_managed()?;
        self.is_used_up = true;
        self.is_administered = true;
        Ok(self.call_unchecked(command).await?)
    }

    /// `CONFIG SET`, as [`Node::administer`] would send it.
    pub(crate) async fn set(&mut self, setting: &str, value: impl ToRedisArgs) -> Result<(), Stop> {
        self.administer(cmd("CONFIG").arg("SET").arg(setting).arg(value)).await
    }

    /// Gives the harness a user of its own, so that it keeps its access whatever is done to the default user, who is
    /// the subject. That user gets this password.
    pub(super) async fn separate_users(&mut self, password: Option<&str>) -> Result<(), Stop> {
        let user = HarnessUser::get();
        self.is_used_up = true;
        self.add_user(user.name, &["on", &format!(">{}", user.password), "~*", "&*", "+@all"]).await?;
        self.owner.use_harness_user(true);
        self.control = None;
        match password {
            Some(password) => self.add_user("default", &[&format!(">{password}")]).await,
            None => Ok(()),
        }
    }

    /// Makes a managed server ready for a program that is watched from outside. A restart undoes this.
    pub(crate) async fn prepare_for_program(&mut self, password: Option<&str>) -> Result<(), Stop> {
        self.separate_users(password).await?;
        if self.is_real() {
            // Compression would break the tokens in a key that only DUMP can read. Redis 6.2 refuses this while it loads.
            let _ = self.call::<()>(cmd("CONFIG").arg("SET").arg("rdbcompression").arg("no")).await;
        }
        Ok(())
    }

    /// The next call opens a new connection.
    pub(super) fn disconnect(&mut self) {
        self.control = None;
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// The port by which its replicas and Sentinels know it.
    pub(super) fn replication_port(&self) -> u16 {
        if self.is_tap_advertised { self.tap.address().port() } else { self.peer_port }
    }

    /// Whether the harness started it, and so may change it.
    pub(crate) fn is_managed(&self) -> bool {
        self.owner.user_keys().is_none()
    }

    /// Whether it is a real Redis that the harness started.
    pub(crate) fn is_real(&self) -> bool {
        matches!(self.host, Host::Process { .. } | Host::Container { .. })
    }

    /// Whether the scenario has changed its state, so that it may refuse commands.
    pub(super) fn is_configured(&self) -> bool {
        self.is_administered || !self.settings.is_empty()
    }

    fn require_managed(&self) -> Result<(), Stop> {
        if self.is_managed() { Ok(()) } else { Err(Stop::Unsupported(super::NEEDS_MANAGED_SERVER.into())) }
    }

    /// Undoes a scenario. A cluster node keeps its tap's port, which the cluster advertises. Any other node gets a new
    /// port, so that an earlier subject that is still reconnecting cannot reach it.
    pub(super) async fn reset(&mut self) -> Result<(), Error> {
        let _ = tokio::time::timeout(Duration::from_secs(2), async {
            self.tap.cut_all().await;
            self.tap.settled().await;
        })
        .await;
        if let Some(keys) = self.owner.user_keys() {
            if let Some(foreign) = keys.lock().await.remove_ours(&self.tap).await? {
                return Err(Error::Setting(foreign));
            }
        } else {
            while let Some((setting, value)) = self.settings.pop() {
                self.call_unchecked::<()>(cmd("CONFIG").arg("SET").arg(setting).arg(value)).await?;
            }
            for user in std::mem::take(&mut self.users) {
                let as_new = ["SETUSER", "default", "reset", "on", "nopass", "~*", "&*", "+@all"];
                let undo: &[&str] = if user == "default" { &as_new } else { &["DELUSER", &user] };
                self.call_unchecked::<()>(cmd("ACL").arg(undo)).await?;
            }
            self.call_unchecked::<()>(&cmd("FLUSHALL")).await?;
        }
        self.select(0).await?;
        self.databases = BTreeSet::from([0]);
        if self.is_tap_advertised {
            self.tap.reset().map_err(no_tap)
        } else {
            self.tap = start_tap(&self.owner)?;
            Ok(())
        }
    }
}

fn start_tap(owner: &Arc<Ownership>) -> Result<Tap, Error> {
    let tap = Tap::start(owner.clone()).map_err(no_tap)?;
    if owner.user_keys().is_some() {
        // The tap is signed in as the user, and a faulty subject must not run these commands as that user.
        tap.inject(Rule::forbid(commands::ADMINISTRATIVE));
    }
    Ok(tap)
}

pub(super) fn no_tap(error: std::io::Error) -> Error {
    Error::Setting(format!("cannot open a port for the tap: {error}"))
}
