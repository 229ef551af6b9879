//! Adds each line to a stream with the `redis` crate's Sentinel client. After any error it asks the Sentinels again,
//! because the server may no longer be the primary.
//!
//! ```sh
//! cargo build --example redis-rs-sentinel
//! sinkcheck check --contract delivery --topology sentinel -- \
//!     target/debug/examples/redis-rs-sentinel {nodes} {service} {db} {password}
//! ```

use std::time::Duration;

use redis::sentinel::{SentinelClient, SentinelNodeConnectionInfo, SentinelServerType};
use redis::{Connection, RedisConnectionInfo, RedisResult};

const TIMEOUT: Duration = Duration::from_secs(3);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [nodes, service, database, password] = &arguments[..] else {
        return Err("usage: redis-rs-sentinel NODES SERVICE DATABASE PASSWORD".into());
    };
    let urls = Vec::from_iter(nodes.split(',').map(|node| format!("redis://{node}")));
    let login = RedisConnectionInfo::default().set_db(database.parse()?).set_password(password);
    let primary = SentinelNodeConnectionInfo::default().set_redis_connection_info(login);
    let mut sentinels = SentinelClient::build(urls, service.clone(), Some(primary), SentinelServerType::Master)?;

    let mut connection = None;
    for line in std::io::stdin().lines() {
        let line = line?;
        match add(&mut sentinels, &mut connection, &line) {
            Ok(()) => println!("ack {line}"),
            Err(error) => {
                connection = None;
                println!("nack {line} {error}");
            }
        }
    }
    Ok(())
}

fn add(sentinels: &mut SentinelClient, connection: &mut Option<Connection>, line: &str) -> RedisResult<()> {
    let connection = match connection {
        Some(connection) => connection,
        None => connection.insert(sentinels.get_client()?.get_connection_with_timeout(TIMEOUT)?),
    };
    connection.set_read_timeout(Some(TIMEOUT))?;
    redis::cmd("XADD").arg(&["events", "*", "text", line]).exec(connection)
}
