//! The three objects of the protocol's `open`, and the endpoints that they describe (CONN rules).

use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::cdc::is_blank;
use crate::connection::{Endpoint, Error, Tls};

/// What a sink is opened with. It holds only what was set, so a sink applies its own defaults.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// Where Redis is, and how to sign in.
    pub host_credentials: HostCredentials,
    /// The timeout and the connection's name.
    pub custom_host_credentials: CustomHostCredentials,
    /// The settings, not yet validated: a bad one fails a write, not the connection (CFG-5).
    pub configuration: Map<String, Json>,
}

/// Where Redis is, and how to sign in. It has no `Debug`, since it holds passwords.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct HostCredentials {
    /// Required.
    pub host: Option<String>,
    /// 6379 by default.
    pub port: Option<u16>,
    /// The ACL user; blank for the default user.
    pub username: Option<String>,
    /// That user's password.
    pub password: Option<String>,
    /// The database index, as text.
    pub database_name: Option<String>,
    /// Whether to send no credentials, even when they are set.
    pub disable_auth: Option<bool>,
    /// Whether to use TLS.
    pub enable_tls: Option<bool>,
    /// Whether to accept any certificate.
    pub trust_server_certificate: Option<bool>,
    /// A PKCS#12 trust store.
    pub certificate_path: Option<PathBuf>,
    /// The trust store's password.
    pub certificate_password: Option<String>,
    /// The same certificate authorities, in a PEM file.
    pub certificate_pem_path: Option<PathBuf>,
    /// More seed nodes. If there is at least one, the sink uses Redis Cluster.
    pub additional_hosts: Option<Vec<Seed>>,
}

/// A node through which a cluster can be found.
#[derive(Clone, Debug, Deserialize)]
pub struct Seed {
    /// Its host.
    pub host: String,
    /// Its port; by default the same as [`HostCredentials::port`].
    pub port: Option<u16>,
}

/// The timeout and the connection's name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CustomHostCredentials {
    /// 60 by default.
    pub command_timeout_seconds: Option<u64>,
    /// `gluesync-redis-streams` by default; blank for no name.
    pub client_name: Option<String>,
}

impl Options {
    /// The main server as `redis://[user:password@]host:port/database`, which most clients take. With TLS it starts with
    /// `rediss://`, and it ends in `#insecure` if any certificate is accepted.
    ///
    /// A URL has no place for a trust store, more seed nodes, the timeout or the connection's name. It holds the password,
    /// so do not log it. It is an error if there is no host, or if the database is not a number.
    pub fn url(&self) -> Result<String, Error> {
        let server = self.server()?;
        let has_tls = self.host_credentials.enable_tls == Some(true);
        let mut url = String::from(if has_tls { "rediss://" } else { "redis://" });
        if let Some(password) = &server.password {
            url.extend(utf8_percent_encode(server.username.as_deref().unwrap_or_default(), NON_ALPHANUMERIC));
            url.push(':');
            url.extend(utf8_percent_encode(password, NON_ALPHANUMERIC));
            url.push('@');
        }
        url += &format!("{server}/{}", server.database);
        if has_tls && self.host_credentials.trust_server_certificate == Some(true) {
            url += "#insecure";
        }
        Ok(url)
    }

    /// The main server's address, account and database.
    fn server(&self) -> Result<Endpoint, Error> {
        let host = &self.host_credentials;
        let name = not_blank(&host.host).ok_or_else(|| Error::Setting("host is required".into()))?;
        let mut main = Endpoint::new(name, host.port.unwrap_or(6379));
        if host.disable_auth != Some(true) {
            main.username = not_blank(&host.username);
            main.password = host.password.clone().filter(|password| !password.is_empty());
        }
        let is_cluster = host.additional_hosts.as_ref().is_some_and(|seeds| !seeds.is_empty());
        if let Some(index) = not_blank(&host.database_name).filter(|_| !is_cluster) {
            let parsed = index.parse().ok().filter(|_| !index.starts_with('+'));
            main.database = parsed
                .ok_or_else(|| Error::Setting(format!("databaseName must be a non-negative integer, not {index:?}")))?;
        }
        Ok(main)
    }

    /// The main endpoint, then the additional seeds.
    pub(super) fn endpoints(&self) -> Result<Vec<Endpoint>, Error> {
        let (host, custom) = (&self.host_credentials, &self.custom_host_credentials);
        let additional = host.additional_hosts.as_deref().unwrap_or_default();
        let mut main = self.server()?;
        main.client_name = match &custom.client_name {
            None => Some("gluesync-redis-streams".into()),
            given => not_blank(given),
        };
        match custom.command_timeout_seconds {
            Some(0) => return Err(Error::Setting("commandTimeoutSeconds must be above zero".into())),
            Some(seconds) => main.timeout = Duration::from_secs(seconds),
            None => {}
        }
        main.tls = (host.enable_tls == Some(true)).then(|| host.trust()).transpose()?;
        let seeds = additional.iter().map(|seed| main.at(&seed.host, seed.port.unwrap_or(main.port)));
        Ok([main.clone()].into_iter().chain(seeds).collect())
    }
}

impl HostCredentials {
    fn trust(&self) -> Result<Tls, Error> {
        if self.trust_server_certificate == Some(true) {
            return Ok(Tls::unverified());
        }
        let Some(path) = self.certificate_path.as_ref().filter(|path| !is_blank(&path.to_string_lossy())) else {
            return Ok(Tls::platform());
        };
        if cfg!(not(feature = "pkcs12"))
            && let Some(path) = &self.certificate_pem_path
        {
            let pem = std::fs::read(path).map_err(|error| {
                Error::Setting(format!("cannot read certificatePemPath {}: {error}", path.display()))
            })?;
            return Tls::from_pem(&pem);
        }
        let store = std::fs::read(path)
            .map_err(|error| Error::Setting(format!("cannot read certificatePath {}: {error}", path.display())))?;
        Tls::from_pkcs12(&store, self.certificate_password.as_deref().unwrap_or_default())
    }
}

fn not_blank(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !is_blank(text))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    fn url(host: Json) -> Result<String, Error> {
        Options::deserialize(json!({"hostCredentials": host})).unwrap().url()
    }

    #[rstest]
    #[case(json!({"host": "h"}), "redis://h:6379/0")]
    #[case(json!({"host": "::1", "port": 7, "databaseName": "3"}), "redis://[::1]:7/3")]
    #[case(json!({"host": "h", "username": "a b", "password": "p@:/#%é"}), "redis://a%20b:p%40%3A%2F%23%25%C3%A9@h:6379/0")]
    #[case(json!({"host": "h", "username": " ", "password": "p"}), "redis://:p@h:6379/0")]
    #[case(json!({"host": "h", "username": "u", "password": ""}), "redis://h:6379/0")]
    #[case(json!({"host": "h", "password": "p", "disableAuth": true}), "redis://h:6379/0")]
    #[case(json!({"host": "h", "enableTls": true}), "rediss://h:6379/0")]
    #[case(json!({"host": "h", "enableTls": true, "trustServerCertificate": true}), "rediss://h:6379/0#insecure")]
    #[case(json!({"host": "h", "trustServerCertificate": true}), "redis://h:6379/0")]
    #[case(json!({"host": "h", "databaseName": "3", "additionalHosts": [{"host": "i"}]}), "redis://h:6379/0")]
    fn the_url_has_what_the_rules_of_connecting_use(#[case] host: Json, #[case] expected: &str) {
        assert_eq!(url(host).unwrap(), expected);
    }

    #[test]
    fn options_with_no_host_or_a_bad_database_have_no_url() {
        assert!(url(json!({"host": " "})).unwrap_err().to_string().contains("host is required"));
        assert!(url(json!({"host": "h", "databaseName": "-1"})).unwrap_err().to_string().contains("databaseName"));
    }
}
