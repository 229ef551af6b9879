//! What a program is told about its server, and the folder that it may work in.

use std::collections::HashMap;
use std::net::{Ipv4Addr, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use tokio::process::Command;

use crate::blackbox::ledger::Ledger;
use crate::subject::{InputKind, Profile, placeholders};
use crate::system::files::{TempDir, temp_dir};
use crate::system::ports::free_port;
use crate::system::processes::Descendants;

/// Where the program is to write.
#[derive(Clone)]
pub(in crate::blackbox) struct Target {
    pub(in crate::blackbox) host: String,
    pub(in crate::blackbox) port: u16,
    pub(in crate::blackbox) database: u32,
    pub(in crate::blackbox) password: Option<String>,
    /// The ports of each Sentinel, or of each node of a cluster, on `host`. The first is `port`. Empty for one server.
    pub(in crate::blackbox) node_ports: Vec<u16>,
    /// The name under which the Sentinels know the primary.
    pub(in crate::blackbox) service: Option<&'static str>,
    pub(in crate::blackbox) authority: Option<Authority>,
    /// For a worker: the URL that it posts each event to.
    pub(in crate::blackbox) handler: Option<String>,
}

impl Target {
    fn url(&self) -> String {
        let Self { host, port, database, .. } = self;
        let scheme = if self.authority.is_some() { "rediss" } else { "redis" };
        // A Sentinel has neither a password nor databases.
        if self.service.is_some() {
            return format!("{scheme}://{host}:{port}");
        }
        // Some clients, such as redis-cli, take the empty name in `:password@` for a user's name.
        let sign_in = self.password.as_ref().map(|password| format!("default:{password}@")).unwrap_or_default();
        format!("{scheme}://{sign_in}{host}:{port}/{database}")
    }

    /// A placeholder that these servers have no value for is left out, and so stays as it is written.
    fn placeholders(&self) -> Vec<(&'static str, String)> {
        let mut values = vec![
            ("url", self.url()),
            ("host", self.host.clone()),
            ("port", self.port.to_string()),
            ("db", self.database.to_string()),
            ("password", self.password.clone().unwrap_or_default()),
        ];
        if !self.node_ports.is_empty() {
            let nodes = Vec::from_iter(self.node_ports.iter().map(|port| format!("{}:{port}", self.host)));
            values.push(("nodes", nodes.join(",")));
        }
        if let Some(service) = self.service {
            values.push(("service", service.into()));
        }
        if let Some(handler) = &self.handler {
            values.push(("handler", handler.clone()));
        }
        values
    }
}

/// The files of the authority that has signed the certificate of a server with TLS.
#[derive(Clone)]
pub(in crate::blackbox) struct Authority {
    pub(in crate::blackbox) pem: PathBuf,
    /// PKCS#12, with the password `Certificates::STORE_PASSWORD`.
    pub(in crate::blackbox) store: PathBuf,
}

/// A profile with its placeholders filled, for one scenario.
pub(in crate::blackbox) struct Installation {
    pub(in crate::blackbox) profile: Arc<Profile>,
    pub(super) input_port: u16,
    pub(super) is_worker: bool,
    /// By the names of their placeholders.
    pub(super) service_ports: HashMap<String, u16>,
    /// Before the folder, so that no process is left to write in it when it is removed.
    pub(super) descendants: Descendants,
    /// Those of the `decode` command, which must survive an exit of the program.
    decoders: Option<Descendants>,
    folder: TempDir,
    values: Vec<(String, String)>,
    /// The event's text, with only `{token}` left to fill.
    event: String,
}

impl Installation {
    pub(super) fn new(profile: &Arc<Profile>, target: &Target) -> io::Result<Self> {
        let folder = temp_dir("delivery")?;
        let input_port = free_port_for_both_protocols()?;
        let input = folder.path().join(input_name(profile));
        let work = folder.path().join("work");
        fs::create_dir(&work)?;
        if profile.input != InputKind::Unix {
            fs::write(&input, "")?;
        }
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut values = target.placeholders();
        values.extend([
            ("work", text(&work)),
            ("profile", text(&profile.folder)),
            ("input", text(&input)),
            ("input_port", input_port.to_string()),
        ]);
        if let Some(authority) = &target.authority {
            // A copy, so that a container needs only this scenario's folder.
            let copy = folder.path().join("ca.pem");
            fs::copy(&authority.pem, &copy)?;
            values.push(("ca", text(&copy)));
        }
        let mut values = Vec::from_iter(values.into_iter().map(|(name, value)| (name.to_owned(), value)));
        let mut service_ports = HashMap::new();
        for name in profile.services.iter().flat_map(|service| &service.ports) {
            let port = free_port_for_both_protocols()?;
            values.push((name.clone(), port.to_string()));
            service_ports.insert(name.clone(), port);
        }
        for file in &profile.files {
            let path = work.join(&file.name);
            fs::create_dir_all(path.parent().unwrap_or(&work))?;
            fs::write(&path, placeholders::fill(&file.bytes, &values))?;
            fs::set_permissions(&path, file.permissions.clone())?;
        }
        let event = placeholders::fill_text(&profile.event, &values);
        let descendants = Descendants::new();
        let decoders = profile.decode.as_ref().map(|_| Descendants::new());
        let is_worker = target.handler.is_some();
        Ok(Self {
            profile: profile.clone(),
            input_port,
            is_worker,
            service_ports,
            descendants,
            decoders,
            folder,
            values,
            event,
        })
    }

    pub(super) fn input_path(&self) -> PathBuf {
        self.folder.path().join(input_name(&self.profile))
    }

    /// Why this system cannot give the program its kind of input.
    pub(super) fn input_obstacle(&self) -> Option<String> {
        /// What macOS allows. Linux allows four more.
        const MAX_SOCKET_PATH: usize = 103;
        match self.profile.input {
            InputKind::Udp if !Path::new("/proc/self/net/udp").exists() => {
                Some("input = \"udp\" needs Linux's /proc/net/udp, to tell a dropped datagram from a lost event".into())
            }
            InputKind::Unix if !cfg!(unix) => Some("this system has no unix sockets".into()),
            InputKind::Unix if self.input_path().as_os_str().len() > MAX_SOCKET_PATH => Some(format!(
                "{} is too long for a unix socket; set TMPDIR to a shorter path",
                self.input_path().display()
            )),
            _ => None,
        }
    }

    pub(in crate::blackbox) fn fill(&self, text: &str) -> String {
        placeholders::fill_text(text, &self.values)
    }

    pub(in crate::blackbox) fn event(&self, token: &str) -> String {
        self.event.replace("{token}", token)
    }

    pub(super) fn lines(&self, ledger: &Ledger, events: &[usize]) -> Vec<u8> {
        let mut lines = String::new();
        for event in events {
            lines += &self.event(&ledger.tokens.of(*event));
            lines.push('\n');
        }
        lines.into_bytes()
    }

    pub(super) fn program(&self) -> Command {
        let mut command = self.command(&self.profile.command);
        self.descendants.mark(&mut command);
        // Many HTTP clients would post to the handler through the user's proxy.
        for name in ["no_proxy", "NO_PROXY"] {
            if self.is_worker && !self.profile.env.contains_key(name) {
                command.env(name, std::env::var(name).map_or("127.0.0.1".into(), |hosts| format!("127.0.0.1,{hosts}")));
            }
        }
        command
    }

    /// One of the profile's commands. Each word is one argument: no shell sees it.
    pub(in crate::blackbox) fn command(&self, words: &[String]) -> Command {
        self.command_with(words, &self.values)
    }

    /// The same for a command that reaches Redis at another address than the program does.
    pub(super) fn command_for(&self, words: &[String], target: &Target) -> Command {
        let mut values =
            Vec::from_iter(target.placeholders().into_iter().map(|(name, value)| (name.to_owned(), value)));
        values.extend_from_slice(&self.values);
        self.command_with(words, &values)
    }

    fn command_with(&self, words: &[String], values: &[(String, String)]) -> Command {
        let program = PathBuf::from(placeholders::fill_text(&words[0], values));
        let has_folder = program.components().count() > 1;
        let mut command = Command::new(if has_folder { self.profile.folder.join(program) } else { program });
        command.args(words[1..].iter().map(|word| placeholders::fill_text(word, values)));
        command.current_dir(&self.profile.folder);
        // Python holds back what it prints to a pipe, and a driver's acknowledgements with it.
        command.env("PYTHONUNBUFFERED", "1");
        command.envs(self.profile.env.iter().map(|(name, value)| (name, placeholders::fill_text(value, values))));
        self.decoders.iter().for_each(|decoders| decoders.mark(&mut command));
        command
    }
}

fn input_name(profile: &Profile) -> &'static str {
    if profile.input == InputKind::Unix { "input.sock" } else { "input.log" }
}

/// A port that is free for TCP may still be someone's for UDP.
fn free_port_for_both_protocols() -> io::Result<u16> {
    for _ in 0..100 {
        let port = free_port(&[])?;
        if !UdpSocket::bind((Ipv4Addr::LOCALHOST, port)).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse) {
            return Ok(port);
        }
    }
    Err(io::Error::other("no port is free"))
}
