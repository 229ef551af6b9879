//! A sink in a format of its own. It appends each change of a table to the stream `acme:TABLE`, as one field of JSON.
//!
//! It knows nothing of sinkcheck. `tests/conformance.rs` connects the two.

use std::time::{Duration, UNIX_EPOCH};

use redis::{Client, Connection, RedisResult};
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(5);

/// Each column's name and text. None is a null.
pub type Row = Vec<(String, Option<String>)>;

/// One change of a table.
pub struct Event {
    /// `insert`, `update`, `delete` or `truncate`.
    pub op: &'static str,
    pub before: Option<Row>,
    pub after: Option<Row>,
    pub transaction: Option<String>,
}

pub struct Writer {
    client: Client,
    /// None before the first write, and after an error.
    connection: Option<Connection>,
}

impl Writer {
    pub fn open(url: &str) -> RedisResult<Self> {
        Ok(Self { client: Client::open(url)?, connection: None })
    }

    /// Returns when Redis has all of the events. After an error the caller may send them again.
    pub fn append(&mut self, table: &str, events: &[Event]) -> RedisResult<()> {
        let mut pipeline = redis::pipe();
        for event in events {
            pipeline.cmd("XADD").arg(format!("acme:{table}")).arg("*").arg("event").arg(encode(event));
        }
        // A connection that failed is not kept: a late reply on it would be taken for the answer to the next write.
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.connect()?,
        };
        pipeline.exec(&mut connection)?;
        self.connection = Some(connection);
        Ok(())
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        Ok(connection)
    }
}

fn encode(event: &Event) -> String {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    let json = json!({
        "op": event.op,
        "before": event.before.as_ref().map(object),
        "after": event.after.as_ref().map(object),
        "transaction": event.transaction,
        "written_ms": now.as_millis(),
    });
    json.to_string()
}

fn object(row: &Row) -> Value {
    row.iter().cloned().collect()
}

/// These are built with sinkcheck as a dev-dependency, and expect what `serde_json` does in a build without it.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_sorted_as_without_preserve_order() {
        let row = vec![("b".into(), None), ("a".into(), None)];
        assert_eq!(object(&row).to_string(), r#"{"a":null,"b":null}"#);
    }

    #[test]
    fn a_long_number_is_rounded_as_without_float_roundtrip_or_arbitrary_precision() {
        let number: Value = serde_json::from_str("21.024567890123482").unwrap();
        assert_eq!(number.to_string(), "21.02456789012348");
    }
}
