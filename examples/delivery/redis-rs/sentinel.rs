//! Adds each line to a stream with the `redis` crate's Sentinel client. After any error it asks the Sentinels again,
//! because the server may no longer be the primary.
//!
//! ```sh
//! cargo build --example redis-rs-sentinel
//! sinkcheck check --contract delivery --topology sentinel -- \
//!     target/debug/examples/redis-rs-sentinel {nodes} {service} {db} {password}
//! ```

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;

use redis::sentinel::{SentinelClient, SentinelNodeConnectionInfo, SentinelServerType};
use redis::{Connection, RedisConnectionInfo};

const TIMEOUT: Duration = Duration::from_secs(3);

struct Service {
    sentinels: Vec<String>,
    name: String,
    primary: SentinelNodeConnectionInfo,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [nodes, name, database, password] = &arguments[..] else {
        return Err("usage: redis-rs-sentinel NODES SERVICE DATABASE PASSWORD".into());
    };
    let login = RedisConnectionInfo::default().set_db(database.parse()?).set_password(password);
    let service = Service {
        sentinels: nodes.split(',').map(|node| format!("redis://{node}")).collect(),
        name: name.clone(),
        primary: SentinelNodeConnectionInfo::default().set_redis_connection_info(login),
    };

    let mut connection = None;
    for line in std::io::stdin().lines() {
        let line = line?;
        match add(&service, &mut connection, &line) {
            Ok(()) => println!("ack {line}"),
            Err(error) => {
                connection = None;
                println!("nack {line} {error}");
            }
        }
    }
    Ok(())
}

fn add(service: &Service, connection: &mut Option<Connection>, line: &str) -> Result<(), Box<dyn Error>> {
    let connection = match connection {
        Some(connection) => connection,
        None => connection.insert(connect(service)?),
    };
    Ok(redis::cmd("XADD").arg(&["events", "*", "text", line]).exec(connection)?)
}

/// The Sentinel client has no timeout, and waits for ever if a handshake hangs. So it runs in a thread of its own.
fn connect(service: &Service) -> Result<Connection, Box<dyn Error>> {
    let Service { sentinels, name, primary } = service;
    let mut client =
        SentinelClient::build(sentinels.clone(), name.clone(), Some(primary.clone()), SentinelServerType::Master)?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || drop(sender.send(client.get_connection())));
    let connection = receiver.recv_timeout(TIMEOUT)??;
    connection.set_read_timeout(Some(TIMEOUT))?;
    Ok(connection)
}
