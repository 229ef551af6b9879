//! Real servers in containers, through testcontainers.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use sinkcheck_reference::connection::{Endpoint, Error};
use testcontainers::bollard::models::PortBinding;
use testcontainers::bollard::query_parameters::{ListContainersOptions, RemoveContainerOptions};
use testcontainers::core::client::docker_client_instance;
use testcontainers::core::{ExecCommand, IntoContainerPort};
use testcontainers::runners::AsyncRunner;
use testcontainers::{ContainerAsync, GenericImage, ImageExt, bollard};
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::cluster::AdvertisedPort;
use super::ownership::Marker;
use super::pool::Pull;
use super::restart::APPEND_ONLY;
use super::{BASE_ARGS, Host, Node, Ownership, Purpose, START_LIMIT, StartAgain, poll_until, pull};
use crate::system::processes::is_unused;

/// The release that the simulator is compared with.
const DEFAULT_IMAGE: &str = "redis:7.0.15-alpine";
const OWNER_LABEL: &str = "sinkcheck.owner";
const FIRST_PORT: u16 = 7000;

type Container = Arc<ContainerAsync<GenericImage>>;

pub(super) struct Docker {
    image: GenericImage,
    program: String,
    /// A container is started in a task of its own, so that an interrupted run still learns of it and removes it.
    starts: Mutex<JoinSet<Option<Container>>>,
}

impl Docker {
    pub(super) async fn find(image: Option<&str>, pull: Pull) -> Result<Self, String> {
        let unreachable = |cause: String| format!("Docker is not reachable: {cause}");
        let client = docker_client_instance().await.map_err(|error| unreachable(error.to_string()))?;
        let ping = tokio::time::timeout(Duration::from_secs(10), client.ping()).await;
        ping.map_err(|_| unreachable("no answer".into()))?.map_err(|error| unreachable(error.to_string()))?;
        remove_abandoned(&client).await;

        let reference = image.unwrap_or(DEFAULT_IMAGE);
        let (name, tag) =
            reference.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((reference, "latest"));
        let image = GenericImage::new(name, tag);
        if client.inspect_image(reference).await.is_err() {
            pull::image(&client, &image, reference, pull).await?;
        }
        let inspected = client.inspect_image(reference).await.map_err(|error| format!("{reference}: {error}"))?;
        let config = inspected.config.unwrap_or_default();
        let mut words = config.entrypoint.into_iter().chain(config.cmd).flatten();
        let program = words.find(|word| word.ends_with("-server")).unwrap_or_else(|| "redis-server".into());
        Ok(Self { image, program, starts: Mutex::default() })
    }

    /// Servers in one container, each with the port that the other nodes reach it on.
    pub(super) async fn start(&self, purposes: &[Purpose]) -> Result<Vec<(Node, u16)>, String> {
        let ports: Vec<u16> = (FIRST_PORT..).take(purposes.len()).collect();
        let advertised_ports =
            purposes.iter().filter(|purpose| **purpose == Purpose::Cluster).map(|_| AdvertisedPort::reserve());
        let (advertised_ports, cluster_args): (Vec<_>, Vec<_>) = advertised_ports.collect::<Result<_, _>>()?;
        let markers: Vec<_> = purposes.iter().map(|purpose| Marker::new(*purpose)).collect();
        let args = |port: u16| {
            let marker = markers[usize::from(port - FIRST_PORT)].args();
            let cluster_args = cluster_args.get(usize::from(port - FIRST_PORT));
            let is_restarted = purposes[usize::from(port - FIRST_PORT)].can_restart();
            let (port, file) = (port.to_string(), format!("nodes-{port}.conf"));
            let mut args = vec!["--port", &port, "--protected-mode", "no"];
            args.extend(BASE_ARGS);
            args.extend(APPEND_ONLY.iter().filter(|_| is_restarted));
            if let Some(cluster_args) = cluster_args {
                args.extend(cluster_args.iter().map(String::as_str).chain(["--cluster-config-file", &file]));
            }
            args.into_iter().map(str::to_owned).chain(marker).collect::<Vec<_>>()
        };
        let container = self.start_container(&ports, args(FIRST_PORT)).await?;
        let failed = |error: testcontainers::TestcontainersError| format!("the container failed: {error}");
        let mut starts = vec![None];
        for port in &ports[1..] {
            let command =
                [self.program.clone()].into_iter().chain(args(*port)).chain(["--daemonize".into(), "yes".into()]);
            let (container, command) = (container.clone(), Vec::from_iter(command));
            let start: StartAgain = Box::new(move |more| {
                let container = container.clone();
                let command = ExecCommand::new(command.iter().map(String::as_str).chain(more.iter().copied()));
                Box::pin(async move { container.exec(command).await.map(drop).map_err(failed) })
            });
            start(&[]).await?;
            starts.push(Some(start));
        }
        let mut nodes = Vec::new();
        for ((port, marker), start) in ports.into_iter().zip(markers).zip(starts) {
            let endpoint = Endpoint::new("127.0.0.1", container.get_host_port_ipv4(port).await.map_err(failed)?);
            wait_until_ours(&container, &endpoint, &marker, port == FIRST_PORT).await?;
            let node = Node::new(Ownership::started(endpoint, marker), Host::Container(start));
            nodes.push((node.await.map_err(|error| error.to_string())?, port));
        }
        advertised_ports
            .into_iter()
            .zip(&mut nodes)
            .try_for_each(|(advertised_port, (node, _))| advertised_port.attach(node))?;
        Ok(nodes)
    }

    async fn start_container(&self, ports: &[u16], args: Vec<String>) -> Result<Container, String> {
        let image = ports.iter().fold(self.image.clone(), |image, port| image.with_exposed_port(port.tcp()));
        let loopback = PortBinding { host_ip: Some("127.0.0.1".into()), host_port: None };
        let bindings: HashMap<_, _> =
            ports.iter().map(|port| (format!("{port}/tcp"), Some(vec![loopback.clone()]))).collect();
        let request = image
            .with_entrypoint(&self.program)
            .with_cmd(args)
            .with_label(OWNER_LABEL, format!("{}/{}", machine(), std::process::id()))
            .with_host_config_modifier(move |config| {
                // By default, testcontainers publishes on every interface.
                config.publish_all_ports = Some(false);
                config.port_bindings = Some(bindings.clone());
            });
        let (sender, started) = tokio::sync::oneshot::channel();
        self.starts.lock().await.spawn(async move {
            let container =
                request.start().await.map(Arc::new).map_err(|error| format!("cannot start a container: {error}"));
            let _ = sender.send(container.clone());
            container.ok()
        });
        started.await.map_err(|_| "starting a container was abandoned".to_owned())?
    }

    pub(super) async fn remove_containers(&self) {
        let started = std::mem::take(&mut *self.starts.lock().await).join_all().await;
        join_all(started.into_iter().flatten().filter_map(Arc::into_inner).map(ContainerAsync::rm)).await;
    }
}

/// `is_logged` says whether the container's output is this server's, and so shows when the server is ready.
async fn wait_until_ours(
    container: &Container,
    endpoint: &Endpoint,
    marker: &Marker,
    is_logged: bool,
) -> Result<(), String> {
    /// An engine in a virtual machine forwards a port a little later.
    const FORWARDING: Duration = Duration::from_secs(2);
    let elsewhere = |cause: &Error| {
        format!(
            "the Docker engine is on another machine or in another network namespace, so the port that it published \
             on its own loopback cannot be reached from here ({cause}); use --server local, or a URL"
        )
    };
    let (started, mut ready_since) = (Instant::now(), None);
    let proved = poll_until(async || {
        let error = match marker.prove(endpoint).await {
            Ok(_) => return Some(Ok(())),
            Err(error @ Error::Setting(_)) => return Some(Err(elsewhere(&error))),
            // Docker accepts connections before the server does.
            Err(_) if !is_logged || started.elapsed() < Duration::from_millis(300) => return None,
            Err(error) => error,
        };
        if ready_since.is_none() {
            let log = [container.stdout_to_vec().await.ok()?, container.stderr_to_vec().await.ok()?].concat();
            let log = String::from_utf8_lossy(&log);
            if !container.is_running().await.ok()? {
                let last: Vec<_> = log.lines().rev().take(4).collect();
                return Some(Err(format!(
                    "the container exited at start-up: {}",
                    Vec::from_iter(last.into_iter().rev()).join(" / ")
                )));
            }
            ready_since = log.contains("Ready to accept").then(Instant::now);
        }
        (ready_since?.elapsed() > FORWARDING).then(|| Err(elsewhere(&error)))
    });
    proved.await.unwrap_or_else(|| Err(format!("the container did not answer at {endpoint} within {START_LIMIT:?}")))
}

/// Removes the containers that a killed run left behind, which testcontainers does not do.
async fn remove_abandoned(client: &bollard::Docker) {
    let filters = HashMap::from([("label".to_owned(), vec![OWNER_LABEL.to_owned()])]);
    let options = ListContainersOptions { all: true, filters: Some(filters), ..Default::default() };
    for container in client.list_containers(Some(options)).await.unwrap_or_default() {
        let owner = container.labels.as_ref().and_then(|labels| labels.get(OWNER_LABEL)?.rsplit_once('/'));
        if let (Some((host, process)), Some(id)) = (owner, &container.id)
            && host == machine()
            && process.parse().is_ok_and(is_unused)
        {
            let options = RemoveContainerOptions { force: true, v: true, ..Default::default() };
            let _ = client.remove_container(id, Some(options)).await;
        }
    }
}

/// Identifies this machine and its process id namespace. Several machines, or CI jobs in containers, may share one
/// engine.
fn machine() -> String {
    let name = std::fs::read_to_string("/etc/hostname").unwrap_or_default();
    format!("{} {}", name.trim(), std::fs::read_link("/proc/self/ns/pid").unwrap_or_default().display())
}
