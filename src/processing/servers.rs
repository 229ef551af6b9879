//! Finding the primary that holds a key: on one server, under Sentinel, or in a cluster.

use std::time::Duration;

use redis::{Cmd, FromRedisValue, cmd};

use crate::connection::{Endpoint, Error, Recovery, Router};

/// Without a limit, a connection that hangs would stop the worker for ever.
const REPLY_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_REDIRECTIONS: usize = 5;

/// Where Redis is. The worker waits at most three seconds for a reply, or an endpoint's timeout if that is shorter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Servers {
    /// One server, or one address that follows its failovers.
    Single(Endpoint),
    /// A primary that Sentinels watch.
    Sentinel {
        /// They are asked in this order.
        sentinels: Vec<Endpoint>,
        /// The name under which they know the primary.
        service: String,
        /// The password, the database and the TLS settings of the primary. Its host and port are not used.
        primary: Endpoint,
    },
    /// Some nodes of a cluster.
    Cluster(Vec<Endpoint>),
}

impl Servers {
    async fn connect(&self) -> Result<Router, Error> {
        match self {
            Self::Single(endpoint) => Router::single(impatient(endpoint)).await,
            Self::Cluster(seeds) => Router::cluster(seeds.iter().map(impatient).collect()).await,
            Self::Sentinel { sentinels, service, primary } => {
                let mut failure = Error::Setting("no Sentinel is given".into());
                for sentinel in sentinels {
                    match ask_sentinel(sentinel, service).await {
                        Ok((host, port)) => return Router::single(impatient(&primary.at(&host, port))).await,
                        Err(error) => failure = error,
                    }
                }
                Err(failure)
            }
        }
    }
}

fn impatient(endpoint: &Endpoint) -> Endpoint {
    let mut endpoint = endpoint.clone();
    endpoint.timeout = endpoint.timeout.min(REPLY_TIMEOUT);
    endpoint
}

/// The host and the port of the primary.
async fn ask_sentinel(sentinel: &Endpoint, service: &str) -> Result<(String, u16), Error> {
    let mut connection = impatient(sentinel).connect().await?;
    let address: Option<_> = connection.call(cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(service)).await?;
    address.ok_or_else(|| Error::Setting(format!("the Sentinel at {sentinel} does not know the service {service:?}")))
}

/// After any error it looks for the primary again, on new connections. An old one may lead to a server that is now a
/// replica, or may still deliver a late reply.
pub(super) struct Client {
    servers: Servers,
    router: Option<Router>,
}

impl Client {
    pub(super) fn new(servers: Servers) -> Self {
        Self { servers, router: None }
    }

    /// Sends a command about this key. It is sent again only if a cluster redirects it.
    pub(super) async fn call<T: FromRedisValue>(&mut self, key: &str, command: &Cmd) -> Result<T, Error> {
        let mut router = match self.router.take() {
            Some(router) => router,
            None => self.servers.connect().await?,
        };
        let reply = follow_redirections(&mut router, key, command).await?;
        self.router = Some(router);
        Ok(reply)
    }
}

async fn follow_redirections<T: FromRedisValue>(router: &mut Router, key: &str, command: &Cmd) -> Result<T, Error> {
    let mut redirection = None;
    for _ in 0..MAX_REDIRECTIONS {
        let must_ask = matches!(redirection, Some(Recovery::Ask(_)));
        let mut lease = router.lease(key.as_bytes(), redirection).await?;
        if must_ask {
            lease.connection.call::<()>(&cmd("ASKING")).await?;
        }
        let reply = lease.connection.call(command).await;
        router.release(lease);
        redirection = reply.as_ref().err().and_then(|error| router.recovery(error));
        if !matches!(redirection, Some(Recovery::Moved(_) | Recovery::Ask(_))) {
            return reply;
        }
    }
    Err(Error::Lost(format!("the cluster redirected a command {MAX_REDIRECTIONS} times")))
}
