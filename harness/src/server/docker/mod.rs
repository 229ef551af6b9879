//! Real servers in containers, through testcontainers. The servers of one scenario share a container, so that they reach
//! each other on its loopback: the first is its main process, and the others are started with `exec`.

mod abandoned;
mod command;
mod engine;
mod pull;
mod ready;

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use sinkcheck_reference::connection::Endpoint;
use testcontainers::bollard::models::PortBinding;
use testcontainers::core::{ExecCommand, IntoContainerPort};
use testcontainers::runners::AsyncRunner;
use testcontainers::{ContainerAsync, GenericImage, ImageExt, TestcontainersError};
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use self::command::ServerCommand;
#[cfg(unix)]
pub(crate) use self::engine::use_dockers_engine;
use super::cluster::AdvertisedPort;
use super::ownership::Marker;
use super::pool::Pull;
use super::restart::APPEND_ONLY;
use super::{BASE_ARGS, Host, Node, Ownership, Purpose, StartAgain};

/// The release that the simulator is compared with.
const DEFAULT_IMAGE: &str = "redis:7.0.15-alpine";
const FIRST_PORT: u16 = 7000;

type Container = Arc<ContainerAsync<GenericImage>>;

pub(super) struct Docker {
    image: GenericImage,
    command: ServerCommand,
    /// A container is started in a task of its own, so that an interrupted run still learns of it and removes it.
    starts: Mutex<JoinSet<Option<Container>>>,
}

/// A server that is about to start.
struct Member {
    /// Its port inside the container.
    port: u16,
    marker: Marker,
    advertised_port: Option<AdvertisedPort>,
    args: Vec<String>,
}

impl Member {
    fn new(purpose: Purpose, port: u16) -> Result<Self, String> {
        let marker = Marker::new(purpose);
        let mut args = vec!["--port".to_owned(), port.to_string()];
        args.extend(BASE_ARGS.map(String::from));
        if purpose.can_restart() {
            args.extend(APPEND_ONLY.map(String::from));
        }
        let mut advertised_port = None;
        if purpose == Purpose::Cluster {
            let (reserved, cluster_args) = AdvertisedPort::reserve()?;
            advertised_port = Some(reserved);
            args.extend(cluster_args);
            args.extend(["--cluster-config-file".to_owned(), format!("nodes-{port}.conf")]);
        }
        args.extend(marker.args());
        Ok(Self { port, marker, advertised_port, args })
    }
}

impl Docker {
    pub(super) async fn find(image: Option<&str>, pull: Pull) -> Result<Self, String> {
        let client = engine::connect().await?;
        abandoned::remove(&client).await;

        let reference = image.unwrap_or(DEFAULT_IMAGE);
        let (name, tag) =
            reference.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((reference, "latest"));
        let image = GenericImage::new(name, tag);
        if client.inspect_image(reference).await.is_err() {
            pull::image(&client, &image, reference, pull).await?;
        }
        let inspected = client.inspect_image(reference).await.map_err(|error| format!("{reference}: {error}"))?;
        let config = inspected.config.unwrap_or_default();
        let command = ServerCommand::of_image(config.entrypoint.unwrap_or_default(), config.cmd.unwrap_or_default());
        Ok(Self { image, command, starts: Mutex::default() })
    }

    /// Servers in one container, each with the port that the other nodes reach it on.
    pub(super) async fn start(&self, purposes: &[Purpose]) -> Result<Vec<(Node, u16)>, String> {
        let mut members = Vec::new();
        for (purpose, port) in purposes.iter().zip(FIRST_PORT..) {
            members.push(Member::new(*purpose, port)?);
        }
        let container = self.start_container(&members).await?;
        // One at a time, since an entrypoint may go through the files of the shared folder.
        let mut nodes = Vec::new();
        for member in members {
            let port = member.port;
            nodes.push((self.start_member(&container, member).await?, port));
        }
        Ok(nodes)
    }

    async fn start_member(&self, container: &Container, member: Member) -> Result<Node, String> {
        let endpoint = Endpoint::new("127.0.0.1", container.get_host_port_ipv4(member.port).await.map_err(failed)?);
        let host = if member.port == FIRST_PORT {
            ready::wait_for_first(container, &endpoint, &member.marker).await?;
            Host::Container(None)
        } else {
            let start = exec(container.clone(), self.command.for_exec(&member.args));
            start(&[]).await?;
            ready::wait_for_another(&endpoint, &member.marker).await?;
            Host::Container(Some(start))
        };
        let node = Node::new(Ownership::started(endpoint, member.marker), host).await;
        let mut node = node.map_err(|error| error.to_string())?;
        if let Some(advertised_port) = member.advertised_port {
            advertised_port.attach(&mut node)?;
        }
        Ok(node)
    }

    async fn start_container(&self, members: &[Member]) -> Result<Container, String> {
        let mut image = self.image.clone();
        let mut bindings = HashMap::new();
        for member in members {
            image = image.with_exposed_port(member.port.tcp());
            let loopback = PortBinding { host_ip: Some("127.0.0.1".into()), host_port: None };
            bindings.insert(format!("{}/tcp", member.port), Some(vec![loopback]));
        }
        let request = image
            .with_cmd(self.command.for_container(&members[0].args))
            .with_label(abandoned::OWNER_LABEL, abandoned::owner())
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

fn exec(container: Container, command: Vec<String>) -> StartAgain {
    Box::new(move |more_args| {
        let container = container.clone();
        let command = ExecCommand::new(command.iter().map(String::as_str).chain(more_args.iter().copied()));
        Box::pin(async move { container.exec(command).await.map(drop).map_err(failed) })
    })
}

fn failed(error: TestcontainersError) -> String {
    format!("the container failed: {error}")
}
