//! An external server, which the user has named by its URL: used only if it is empty and healthy, and by one run at a time.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use redis::cmd;
use sinkcheck_reference::connection::{Endpoint, Error};

use super::node::Host;
use super::ownership::Ownership;
use super::{Node, info_field};
use crate::model::wording::count;

/// Reserves and checks the server, and returns how many databases it has, up to 16.
pub(super) async fn adopt(endpoint: &Endpoint) -> Result<(Node, u32), String> {
    if endpoint.database != 0 {
        return Err(format!("{endpoint}: leave the database out of the URL; scenarios choose their own"));
    }
    let lock = Lock::take(endpoint).await.map_err(|error| format!("cannot lock {endpoint} for this run: {error}"))?;
    let failed = |error: Error| format!("the server at {endpoint} cannot be used: {error}");
    let mut node = Node::new(Ownership::external(endpoint.clone()), Host::External(lock)).await.map_err(failed)?;
    // A Redis-compatible server may not have INFO, so the databases are also checked one by one.
    let info: String = node.call_unchecked(&cmd("INFO")).await.unwrap_or_default();
    if info_field(&info, "cluster_enabled") == Some("1") {
        return Err(format!("{endpoint} is a cluster node; give a single server, or use local or docker"));
    }
    node.check_user_server().await?;
    let in_use = |what: String| {
        format!("the server at {endpoint} is not empty ({what}), so it was left untouched; give an empty one")
    };
    let mut databases = 0;
    while databases < 16 && node.select(databases).await.is_ok() {
        match node.call_unchecked(&cmd("DBSIZE")).await.map_err(failed)? {
            0 => databases += 1,
            keys => return Err(in_use(format!("database {databases} holds {}", count(keys, "key", "keys")))),
        }
    }
    let used =
        info.lines().find(|line| line.starts_with("db") && line.contains(":keys=") && !line.contains(":keys=0,"));
    if let Some(line) = used {
        return Err(in_use(line.to_owned()));
    }
    // Only now, so that a server which is in use is never monitored.
    match start_monitor(&mut node).await.map_err(failed)? {
        Some(foreign) => Err(foreign),
        None => Ok((node, databases)),
    }
}

/// Returns a message if another client has written since the server was found empty.
async fn start_monitor(node: &mut Node) -> Result<Option<String>, Error> {
    let owner = node.owner.clone();
    let Some(keys) = owner.user_keys() else { return Ok(None) };
    let badge = keys.lock().await.start_monitor().await;
    node.call_unchecked::<()>(&badge).await?;
    keys.lock().await.find_foreign(&node.tap).await
}

/// Stops other runs on this machine from using a server at the same time. nextest starts one run per test.
pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    async fn take(endpoint: &Endpoint) -> io::Result<Self> {
        // The lock is named by port alone, since one host has many names.
        let path = std::env::temp_dir().join(format!("sinkcheck-port-{}.lock", endpoint.port));
        loop {
            let file = File::options().create(true).append(true).open(&path)?;
            match file.try_lock() {
                Ok(()) if is_still_there(&file)? => return Ok(Self { path, _file: file }),
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(20)).await,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }
}

/// The last holder removes the file, and a lock on a removed file keeps nobody out.
#[cfg(unix)]
fn is_still_there(file: &File) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) > 0)
}

#[cfg(not(unix))]
fn is_still_there(_file: &File) -> io::Result<bool> {
    Ok(true)
}

impl Drop for Lock {
    fn drop(&mut self) {
        if cfg!(unix) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
