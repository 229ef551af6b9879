//! The paths and ports that a relay's file names. A file that is given as text can name any path and any server, and
//! a relay would overwrite that path, or take packages from that server.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::{fs, iter};

use serde_json::Value;
use tokio::net::TcpSocket;

use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::system::ports;

/// What a file names, other than the scenario's own folder and servers.
#[derive(Default)]
pub(super) struct Reservations {
    /// Nothing was at these paths before the relay started.
    new_files: Vec<PathBuf>,
    /// Kept bound, so that no server can start on these ports.
    closed_ports: Vec<TcpSocket>,
}

impl Reservations {
    /// Refuses a file that names something which may belong to someone else.
    pub(super) fn reserve(text: &str, taps: &[SocketAddr]) -> Result<Self, Stop> {
        // A file that is not YAML names nothing.
        let root: Value = serde_saphyr::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        let mut reservations = Self::default();
        for key in ["pid", "status"] {
            if let Some(path) = scalar(&root[key]) {
                reservations.reserve_path(key, path.into())?;
            }
        }
        let clients = root["clients"].as_array().into_iter().flatten();
        for section in iter::once(&root).chain(clients) {
            if let Some(host) = scalar(&section["hostname"])
                && let Some(port) = port(&section["port"])
                && !reservations.reserve_server(&host, port, taps)
            {
                // The part before an `@` could be a password.
                let host = excerpt(host.rsplit('@').next().unwrap_or_default(), 100);
                return Err(Stop::error(format!(
                    "the relay was not started, because {host}:{port} may be someone's server; use {{host}} and \
                     {{port}}, or a free port of 127.0.0.1 for a server that is down"
                )));
            }
        }
        Ok(reservations)
    }

    fn reserve_path(&mut self, key: &str, path: PathBuf) -> Result<(), Stop> {
        if fs::symlink_metadata(&path).is_err() {
            self.new_files.push(path);
            return Ok(());
        }
        // A relay cannot replace a folder, and writing to /dev/null is harmless.
        if path.is_dir() || path == Path::new("/dev/null") {
            return Ok(());
        }
        Err(Stop::error(format!(
            "the relay was not started, because it would overwrite {}; give `{key}` a path in {{folder}}",
            quote(path.to_string_lossy().as_bytes())
        )))
    }

    /// Returns whether the address is a tap, or a port that is kept closed.
    fn reserve_server(&mut self, host: &str, port: u16, taps: &[SocketAddr]) -> bool {
        if matches!(host, "localhost" | "127.0.0.1") && taps.iter().any(|tap| tap.port() == port) {
            return true;
        }
        if host != "127.0.0.1" {
            return false;
        }
        let mut reserved = self.closed_ports.iter().filter_map(|socket| socket.local_addr().ok());
        if reserved.any(|address| address.port() == port) {
            return true;
        }
        let Ok(socket) = ports::reserve(port) else { return false };
        self.closed_ports.push(socket);
        true
    }
}

/// A relay that is killed leaves its files behind.
impl Drop for Reservations {
    fn drop(&mut self) {
        for path in &self.new_files {
            let _ = fs::remove_file(path);
        }
    }
}

/// None for a value that no server can have as its port.
fn port(value: &Value) -> Option<u16> {
    let port = scalar(value)?.trim().parse().ok()?;
    if port == 0 { None } else { Some(port) }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
