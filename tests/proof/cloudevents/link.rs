//! A subscription's own connection, and what the test client does when it fails.

use std::future::pending;
use std::time::Duration;

use redis::cmd;
use sinkcheck::BoxError;
use sinkcheck_reference::connection::{Connection, Endpoint};

use super::client::{Outcome, Shared};
use super::faults::Fault::*;
use super::faults::Variant;

pub(super) struct Link {
    is: Variant,
    endpoint: Endpoint,
    pub(super) connection: Connection,
    pub(super) failures: u64,
    pub(super) failures_in_a_row: u64,
}

impl Link {
    pub(super) async fn open(client: &Shared) -> Outcome<Self> {
        let (is, mut endpoint) = (client.is, client.endpoint()?);
        let connection = if is.has(IgnoresARefusedSelect) {
            let mut first = endpoint.clone();
            first.database = 0;
            let mut connection = first.connect().await?;
            connection.send(&cmd("SELECT").arg(endpoint.database).get_packed_command()).await?;
            connection.receive().await?;
            connection
        } else {
            endpoint.connect().await?
        };
        if is.has(ReconnectsToDatabaseZero) {
            endpoint.database = 0;
        } else if is.has(ReconnectsWithoutSigningIn) {
            (endpoint.password, endpoint.database) = (None, 0);
        }
        Ok(Self { is, endpoint, connection, failures: 0, failures_in_a_row: 0 })
    }

    /// Connects again, or gives the error back.
    pub(super) async fn recover(&mut self, error: BoxError) -> Outcome<()> {
        let is = self.is;
        self.failures += u64::from(self.failures_in_a_row == 0);
        if is.has(SwallowsTheError)
            || (is.has(SilentAfterNoGroup) && error.to_string().contains("NOGROUP"))
            || (is.has(SilentAfterTenFaults) && self.failures > 10)
        {
            return pending().await;
        }
        while is.recovers() && (self.failures_in_a_row < 20 || is.has(RetriesARefusalForEver)) {
            tokio::time::sleep(Duration::from_millis(self.failures_in_a_row)).await;
            self.failures_in_a_row += 1;
            match self.endpoint.connect().await {
                Ok(connection) => {
                    self.connection = connection;
                    return Ok(());
                }
                Err(_) if is.has(SilentAfterAnOutage) && self.failures_in_a_row > 3 => return pending().await,
                Err(_) if is.has(SilentAfterAFailedHandshake) => return pending().await,
                Err(_) => {}
            }
        }
        Err(error)
    }
}
