//! Opening the sink.

use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use sinkcheck_reference::json::Ordered;

use super::{RECOVERY, blame};
use crate::contract::ScenarioContext;
use crate::contracts::cdc::scenario::{Expectation, Plan, Seed, Seeds, TrustStore, configuration_names};
use crate::model::error::Stop;
use crate::subject::Answer;
use crate::subject::Session;
use crate::system::ports;
use crate::tap::Certificates;

const LOOPBACK: &str = "127.0.0.1";
/// Loopback too, but no tap listens there.
const DEAD_HOST: &str = "127.0.0.2";

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Open<'a> {
    contract: &'static str,
    host_credentials: Value,
    custom_host_credentials: Value,
    configuration: &'a Ordered,
}

/// Returns the sink's answer. `reworded` replaces some of the plan's settings.
pub(super) async fn open(
    session: &mut Session,
    context: &mut ScenarioContext,
    plan: &Plan,
    reworded: &[(&str, Option<Value>)],
) -> Result<Answer, Stop> {
    let setup = &plan.setup;
    let ports: Vec<u16> = context.servers.nodes().iter().map(|node| node.tap.address().port()).collect();
    let (mut host, mut custom) = (json!({"host": context.servers.tap().host(), "port": ports[0]}), json!({}));
    if setup.connection.iter().all(|(name, _)| *name != "password") {
        host["disableAuth"] = true.into();
    }
    let (mut dead, mut silent) = (Vec::new(), Vec::new());
    let mut port_of = |seed: Seed| {
        if seed == Seed::Live {
            return Ok(ports[1]);
        }
        let socket = ports::reserve(0).map_err(Stop::error)?;
        let port = socket.local_addr().map_err(Stop::error)?.port();
        match seed {
            // The system completes connections to a listener that never calls `accept`.
            Seed::Silent => silent.push(socket.listen(128).map_err(Stop::error)?),
            _ => dead.push(socket),
        }
        Ok::<_, Stop>(port)
    };
    let seed = |port: u16| json!({"host": LOOPBACK, "port": port});
    match &setup.cluster {
        None => {}
        Some(Seeds::AllLive) => host["additionalHosts"] = ports[1..].iter().copied().map(seed).collect(),
        Some(Seeds::Listed(seeds)) => {
            host["port"] = port_of(seeds[0])?.into();
            host["additionalHosts"] =
                seeds[1..].iter().map(|kind| port_of(*kind).map(seed)).collect::<Result<_, _>>()?;
        }
        Some(Seeds::MainLive) => host["additionalHosts"] = json!([{"host": DEAD_HOST, "port": ports[0]}]),
        Some(Seeds::Portless) => {
            host["host"] = DEAD_HOST.into();
            host["additionalHosts"] =
                json!([seed(port_of(Seed::Dead)?), {"host": DEAD_HOST}, {"host": LOOPBACK, "port": null}]);
        }
    }
    if setup.has_unresponsive_host {
        host["port"] = port_of(Seed::Silent)?.into();
    }
    if let Some(kind) = setup.trust_store {
        let certificates = context.certificates()?;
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
    }
    let mut configuration = setup.written_configuration.clone();
    for (name, value) in setup.connection.iter().chain(reworded) {
        if configuration_names().any(|own| own == *name) {
            configuration.set(name, value.clone().map(Ordered::Plain));
            continue;
        }
        let object = if matches!(*name, "commandTimeoutSeconds" | "clientName") { &mut custom } else { &mut host };
        match value {
            Some(value) => object[name] = value.clone(),
            None => drop(object.as_object_mut().map(|members| members.remove(*name))),
        }
    }
    let request = Open {
        contract: "cdc",
        host_credentials: host,
        custom_host_credentials: custom,
        configuration: &configuration,
    };

    let timeout = setup.command_timeout();
    if setup.has_platform_certificate {
        require_platform_trust(session, request.clone(), timeout).await?;
    }
    // After a fault connecting may fail. A sink that says it has connected must be ready, and a new one must be too.
    if plan.sweeps_connecting {
        context.start_schedule();
        let answer = session.request("open", request.clone()).await?;
        context.servers.nodes().iter().for_each(|node| node.tap.heal());
        if answer.is_ok() {
            return Ok(answer);
        }
        session.close().await?;
    }
    let answer = match plan.connecting {
        Expectation::Fails => {
            let limit = context.deadline(timeout + RECOVERY);
            let opening = session.request("open", request);
            let late = format!(
                "connecting had not failed after {:?}, though commandTimeoutSeconds is {}",
                timeout + RECOVERY,
                timeout.as_secs()
            );
            tokio::time::timeout(limit, opening).await.map_err(|_| Stop::broke("CONN-6", late))?
        }
        Expectation::Succeeds => open_with_retries(session, &request, timeout).await,
        Expectation::Either | Expectation::EitherEvenIfStrict => session.request("open", request).await,
    };
    answer.map_err(|stop| if session.has_hung() { blame::under("CONN-6", stop) } else { stop })
}

/// A refusal of the platform's authority proves something only if the sink accepts it when it has no trust store.
async fn require_platform_trust(session: &mut Session, mut request: Open<'_>, timeout: Duration) -> Result<(), Stop> {
    if let Some(host) = request.host_credentials.as_object_mut() {
        host.retain(|name, _| !name.starts_with("certificate"));
    }
    let answer = open_with_retries(session, &request, timeout).await?;
    session.close().await?;
    answer
        .map(drop)
        .map_err(|_| Stop::Unsupported("the sink does not take the platform's authorities from SSL_CERT_FILE".into()))
}

/// A cold JVM on a busy machine can exceed a scenario's short timeout, and is then right to fail. So `open` is retried.
async fn open_with_retries(session: &mut Session, request: &Open<'_>, timeout: Duration) -> Result<Answer, Stop> {
    let mut attempts_left = 3;
    loop {
        let started = Instant::now();
        let answer = session.request("open", request.clone()).await?;
        attempts_left -= 1;
        if answer.is_ok() || started.elapsed() < timeout || attempts_left == 0 {
            return Ok(answer);
        }
        session.close().await?;
    }
}
