//! Adds each line to a stream with the `redis` crate's cluster client, which follows `MOVED` and `ASK`. After an error
//! it connects again, and so reads the slots again.
//!
//! ```sh
//! cargo build --example redis-rs-cluster
//! sinkcheck check --contract delivery --topology cluster -- target/debug/examples/redis-rs-cluster {nodes} {password}
//! ```

use std::time::Duration;

use redis::RedisResult;
use redis::cluster::{ClusterClient, ClusterConnection};

const TIMEOUT: Duration = Duration::from_secs(2);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [nodes, password] = &arguments[..] else {
        return Err("usage: redis-rs-cluster NODES PASSWORD".into());
    };
    let client = ClusterClient::builder(nodes.split(',').map(|node| format!("redis://{node}")))
        .password(password)
        .connection_timeout(TIMEOUT)
        .response_timeout(TIMEOUT)
        // By default one command is tried 16 more times, with waits that grow to minutes.
        .retries(2)
        .min_retry_wait(10)
        .max_retry_wait(100)
        .build()?;

    let mut connection = None;
    for line in std::io::stdin().lines() {
        let line = line?;
        match add(&client, &mut connection, &line) {
            Ok(()) => println!("ack {line}"),
            Err(error) => {
                connection = None;
                println!("nack {line} {error}");
            }
        }
    }
    Ok(())
}

fn add(client: &ClusterClient, connection: &mut Option<ClusterConnection>, line: &str) -> RedisResult<()> {
    let connection = match connection {
        Some(connection) => connection,
        None => connection.insert(client.get_connection()?),
    };
    redis::cmd("XADD").arg(&["events", "*", "text", line]).exec(connection)
}
