//! Where a server is, and how to sign in to it.

use std::fmt;
use std::time::Duration;

use redis::cmd;
use tokio::net::TcpStream;

use super::{Connection, Error, Router, Tls, Transport, within};

/// Where a server is, and how to sign in to it. Neither `Display` nor `Debug` shows the password.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    /// A host name or an IP address.
    pub host: String,
    /// The TCP port.
    pub port: u16,
    /// The ACL user. If this is `None`, the password is for the default user.
    pub username: Option<String>,
    /// If this is `None`, the connection does not authenticate.
    pub password: Option<String>,
    /// The database index.
    pub database: u32,
    /// The name for `CLIENT SETNAME`. Connecting succeeds even if the server refuses it.
    pub client_name: Option<String>,
    /// `None` means plain TCP.
    pub tls: Option<Tls>,
    /// Limits the wait for the connection, and for each reply of [`Connection::call`].
    pub timeout: Duration,
}

impl Endpoint {
    /// A server with no password and no TLS, on database 0, with a timeout of a minute.
    pub fn new(host: impl Into<String>, port: u16) -> Self {
        Self {
            host: host.into(),
            port,
            username: None,
            password: None,
            database: 0,
            client_name: None,
            tls: None,
            timeout: Duration::from_secs(60),
        }
    }

    /// Reads `redis://[user:password@]host[:port][/database]`. `rediss://` is TLS, verified against the platform's
    /// trust store unless the URL ends in `#insecure`. The database may also be given as `?db=3`, and a user with no
    /// password signs in with an empty one. A URL with any other part is refused.
    pub fn from_url(url: &str) -> Result<Self, Error> {
        super::url::parse(url).map_err(|cause| {
            Error::Setting(format!(
                "bad Redis URL: {cause}; the form is redis://[user:password@]host[:port][/database]"
            ))
        })
    }

    /// Another node, with the same credentials and settings.
    pub fn at(&self, host: &str, port: u16) -> Self {
        Self { host: host.to_owned(), port, ..self.clone() }
    }

    /// Connects, signs in, selects the database and names the connection.
    pub async fn connect(&self) -> Result<Connection, Error> {
        let stream = within(self.timeout, self.open()).await?;
        let mut connection = Connection { stream, parser: redis::Parser::new(), timeout: self.timeout };
        if let Some(password) = &self.password {
            connection.call::<()>(cmd("AUTH").arg(&self.username).arg(password)).await.map_err(
                |error| match error {
                    // A server that lacks AUTH quotes the arguments back.
                    Error::Reply(reply) if reply.details().is_some_and(|text| text.starts_with("unknown command")) => {
                        Error::Setting("the server does not know AUTH".into())
                    }
                    // Some clients read `redis://word@host` as a password, so the message does not repeat the user
                    // name.
                    Error::Reply(_) if password.is_empty() => Error::Setting(format!(
                        "{error} (a user was given with no password; a password alone is written redis://:PASSWORD@HOST)"
                    )),
                    other => other,
                },
            )?;
        }
        if self.database != 0 {
            connection.call::<()>(cmd("SELECT").arg(self.database)).await?;
        }
        if let Some(name) = &self.client_name {
            match connection.call::<()>(cmd("CLIENT").arg("SETNAME").arg(name)).await {
                Ok(()) | Err(Error::Reply(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(connection)
    }

    /// Every node that holds keys: the primaries of the cluster that this is a node of, or else this server alone.
    /// It fails with [`Error::Cluster`] rather than give only some of them.
    pub async fn primaries(&self) -> Result<Vec<Self>, Error> {
        Router::discover(self.clone()).await?.primaries().await
    }

    async fn open(&self) -> Result<Box<dyn Transport>, Error> {
        let unreachable = |error| Error::Lost(format!("cannot connect to {self}: {error}"));
        let stream = TcpStream::connect((self.host.as_str(), self.port)).await.map_err(unreachable)?;
        stream.set_nodelay(true).map_err(unreachable)?;
        match &self.tls {
            Some(tls) => tls.secure(&self.host, stream).await,
            None => Ok(Box::new(stream)),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.host.contains(':') {
            write!(f, "[{}]:{}", self.host, self.port)
        } else {
            write!(f, "{}:{}", self.host, self.port)
        }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Endpoint({self})")
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn a_url_gives_every_part() {
        let endpoint = Endpoint::from_url("rediss://app:p%40ss@[::1]:7000/3#insecure").unwrap();
        assert_eq!(endpoint.to_string(), "[::1]:7000");
        assert_eq!((endpoint.username.as_deref(), endpoint.password.as_deref()), (Some("app"), Some("p@ss")));
        assert_eq!((endpoint.database, endpoint.tls.is_some()), (3, true));
    }

    #[rstest]
    #[case("http://:hunter2@localhost")]
    #[case("redis://:hunter2@localhost:port")]
    #[case("redis://:hunter2@localhost/first")]
    #[case("hunter2@localhost")]
    fn a_bad_url_is_refused_without_its_password(#[case] url: &str) {
        let message = Endpoint::from_url(url).unwrap_err().to_string();
        assert!(message.starts_with("bad Redis URL") && !message.contains("hunter2"), "{message}");
    }
}
