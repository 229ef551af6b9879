//! A Rust `Sink` whose format is not that of `cdc`: one list element of JSON for each write.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, RedisResult};
use sinkcheck::cdc::{Change, Entity, Options};
use sinkcheck::{BoxError, Check, Outcome, Sink, Subject};

struct ListSink {
    client: Client,
    connection: Option<MultiplexedConnection>,
    hides_errors: bool,
}

impl ListSink {
    async fn push(&mut self, element: String) -> RedisResult<()> {
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(Some(TIMEOUT)).set_response_timeout(Some(TIMEOUT));
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.client.get_multiplexed_async_connection_with_config(&config).await?,
        };
        redis::cmd("LPUSH").arg("changes").arg(element).exec_async(&mut connection).await?;
        self.connection = Some(connection);
        Ok(())
    }
}

const TIMEOUT: Duration = Duration::from_secs(3);

impl Sink for ListSink {
    async fn write(&mut self, _: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let pushed = self.push(serde_json::to_string(changes)?).await;
        Ok(if self.hides_errors { Ok(()) } else { pushed }?)
    }
}

pub(super) fn check(hides_errors: bool) -> Check {
    let connect = async move |options: Options| {
        let host = options.host_credentials;
        let url = format!("redis://{}:{}/{}", host.host.unwrap(), host.port.unwrap(), host.database_name.unwrap());
        Client::open(url).map(|client| ListSink { client, connection: None, hides_errors })
    };
    Check::new(Subject::sink("list-sink", connect)).contract("delivery").server("sim")
}

#[test]
#[ignore = "needs redis-server"]
fn a_sink_with_its_own_format_passes() {
    let promises = ["order", "exactly-once", "detects-silence", "follows-failover"];
    let report = promises.into_iter().fold(check(false), Check::promise).server("local").run().unwrap();
    let others = report.scenarios().iter().filter(|result| result.outcome != Outcome::Passed);
    let others: Vec<_> = others.map(|result| (super::name(result), result.outcome)).collect();
    let unsupported = [
        "retries-through-a-cut-and-an-outage",
        "sigterm",
        "sigterm-during-an-outage",
        "sigkill",
        "a-start-after-sigkill",
        "sigterm-during-a-long-outage",
        "sigterm-while-the-server-refuses",
        "sigkill-during-an-outage",
    ];
    assert_eq!(others, unsupported.map(|name| (name, Outcome::Unsupported)), "{report}");
}

#[test]
#[ignore = "slow"]
fn a_sink_that_hides_errors_fails() {
    for (hides_errors, outcome, rule) in [(false, Outcome::Passed, None), (true, Outcome::Failed, Some("STORE-1"))] {
        let check = check(hides_errors).filter("delivery/connection/a-reset").recovers_within(Duration::from_secs(3));
        let report = check.run().unwrap();
        let result = report.scenarios().last().unwrap();
        assert_eq!((result.outcome, result.broken_rule()), (outcome, rule), "{report}");
    }
}
