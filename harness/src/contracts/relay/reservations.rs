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
            let Some(path) = scalar(&root[key]).map(PathBuf::from) else { continue };
            // A relay cannot replace a folder, and writing to /dev/null is harmless.
            if fs::symlink_metadata(&path).is_err() {
                reservations.new_files.push(path);
            } else if !path.is_dir() && path != Path::new("/dev/null") {
                return Err(Stop::error(format!(
                    "the relay was not started, as it would overwrite {}; give `{key}` a path in {{folder}}",
                    quote(path.to_string_lossy().as_bytes())
                )));
            }
        }
        for section in iter::once(&root).chain(root["clients"].as_array().into_iter().flatten()) {
            let port = scalar(&section["port"]).and_then(|port| port.trim().parse().ok()).filter(|port| *port != 0);
            if let (Some(host), Some(port)) = (scalar(&section["hostname"]), port) {
                reservations.reserve_server(&host, port, taps)?;
            }
        }
        Ok(reservations)
    }

    fn reserve_server(&mut self, host: &str, port: u16, taps: &[SocketAddr]) -> Result<(), Stop> {
        let held = self.closed_ports.iter().filter_map(|socket| socket.local_addr().ok());
        let is_own = match host {
            "localhost" | "127.0.0.1" if taps.iter().any(|tap| tap.port() == port) => true,
            "127.0.0.1" if held.map(|address| address.port()).any(|own| own == port) => true,
            "127.0.0.1" => ports::reserve(port).map(|socket| self.closed_ports.push(socket)).is_ok(),
            _ => false,
        };
        is_own.then_some(()).ok_or_else(|| {
            Stop::error(format!(
                "the relay was not started, as {}:{port} may be someone's server; use {{host}} and {{port}}, or a \
                 free port of 127.0.0.1 for a server that is down",
                excerpt(host.rsplit('@').next().unwrap_or_default(), 100)
            ))
        })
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

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
