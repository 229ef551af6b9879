//! The members of the `open` request.

use serde::Serialize;
use serde_json::{Value, json};
use sinkcheck_reference::json::Ordered;
use tokio::net::{TcpListener, TcpSocket};

use crate::contract::ScenarioContext;
use crate::contract::shared::changes::setup::{Seed, Seeds};
use crate::contract::shared::changes::{Setup, TrustStore, configuration_names};
use crate::model::error::Stop;
use crate::system::ports;
use crate::tap::Certificates;

const LOOPBACK: &str = "127.0.0.1";
/// Loopback too, but no tap listens there.
const DEAD_HOST: &str = "127.0.0.2";

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OpenRequest {
    contract: &'static str,
    host_credentials: Value,
    custom_host_credentials: Value,
    configuration: Ordered,
}

impl OpenRequest {
    /// The request may name ports of `bad_ports`, which must live until the sink has answered.
    pub(super) fn new(context: &ScenarioContext, setup: &Setup, bad_ports: &mut BadPorts) -> Result<Self, Stop> {
        let tap = context.servers.tap();
        let mut host = json!({"host": tap.host(), "port": tap.address().port()});
        if setup.connection.iter().all(|(name, _)| *name != "password") {
            host["disableAuth"] = true.into();
        }
        if let Some(seeds) = &setup.cluster {
            let ports: Vec<u16> = context.servers.taps().map(|tap| tap.address().port()).collect();
            add_seeds(&mut host, seeds, &ports, bad_ports)?;
        }
        if setup.has_unresponsive_host {
            host["port"] = bad_ports.silent()?.into();
        }
        if let Some(store) = setup.trust_store {
            add_trust_store(&mut host, store, context.certificates()?)?;
        }
        let mut request = Self {
            contract: "cdc",
            host_credentials: host,
            custom_host_credentials: json!({}),
            configuration: setup.written_configuration.clone(),
        };
        for (name, value) in &setup.connection {
            request.set(name, value.clone());
        }
        Ok(request)
    }

    /// Sets or removes a setting, in the object that it belongs to.
    pub(super) fn set(&mut self, name: &str, value: Option<Value>) {
        if configuration_names().any(|known| known == name) {
            self.configuration.set(name, value.map(Ordered::Plain));
            return;
        }
        let object = match name {
            "commandTimeoutSeconds" | "clientName" => &mut self.custom_host_credentials,
            _ => &mut self.host_credentials,
        };
        if let Some(value) = value {
            object[name] = value;
        } else if let Some(members) = object.as_object_mut() {
            members.remove(name);
        }
    }

    pub(super) fn without_trust_store(mut self) -> Self {
        if let Some(host) = self.host_credentials.as_object_mut() {
            host.retain(|name, _| !name.starts_with("certificate"));
        }
        self
    }
}

/// Ports on which no server answers. They stay reserved while this value lives.
#[derive(Default)]
pub(super) struct BadPorts {
    dead: Vec<TcpSocket>,
    silent: Vec<TcpListener>,
}

impl BadPorts {
    /// A port that refuses connections.
    fn dead(&mut self) -> Result<u16, Stop> {
        let socket = ports::reserve(0).map_err(Stop::error)?;
        let port = socket.local_addr().map_err(Stop::error)?.port();
        self.dead.push(socket);
        Ok(port)
    }

    /// The system completes connections to a listener that never calls `accept`.
    fn silent(&mut self) -> Result<u16, Stop> {
        let socket = ports::reserve(0).map_err(Stop::error)?;
        let port = socket.local_addr().map_err(Stop::error)?.port();
        self.silent.push(socket.listen(128).map_err(Stop::error)?);
        Ok(port)
    }
}

/// `ports` are those of the cluster's taps.
fn add_seeds(host: &mut Value, seeds: &Seeds, ports: &[u16], bad_ports: &mut BadPorts) -> Result<(), Stop> {
    match seeds {
        Seeds::AllLive => host["additionalHosts"] = ports[1..].iter().copied().map(seed_at).collect(),
        Seeds::Listed(seeds) => {
            let mut listed = Vec::new();
            for seed in seeds {
                listed.push(match seed {
                    Seed::Live => ports[1],
                    Seed::Dead => bad_ports.dead()?,
                    Seed::Silent => bad_ports.silent()?,
                });
            }
            host["port"] = listed[0].into();
            host["additionalHosts"] = listed[1..].iter().copied().map(seed_at).collect();
        }
        Seeds::MainLive => host["additionalHosts"] = json!([{"host": DEAD_HOST, "port": ports[0]}]),
        Seeds::Portless => {
            host["host"] = DEAD_HOST.into();
            host["additionalHosts"] =
                json!([seed_at(bad_ports.dead()?), {"host": DEAD_HOST}, {"host": LOOPBACK, "port": null}]);
        }
    }
    Ok(())
}

fn seed_at(port: u16) -> Value {
    json!({"host": LOOPBACK, "port": port})
}

fn add_trust_store(host: &mut Value, kind: TrustStore, certificates: &Certificates) -> Result<(), Stop> {
    let (store, pem) = match kind {
        TrustStore::OneAuthority => (certificates.store_path(), certificates.pem_path()),
        TrustStore::ManyAuthorities => certificates.larger_store().map_err(Stop::error)?,
        TrustStore::Broken(content) => certificates.broken_store(content).map_err(Stop::error)?,
        TrustStore::Missing => (
            certificates.store_path().with_file_name("missing.p12"),
            certificates.pem_path().with_file_name("missing.pem"),
        ),
    };
    host["certificatePath"] = store.to_string_lossy().into();
    host["certificatePassword"] = Certificates::STORE_PASSWORD.into();
    host["certificatePemPath"] = pem.to_string_lossy().into();
    Ok(())
}
