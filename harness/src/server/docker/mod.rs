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
use super::node::{Host, Node, StartAgain};
use super::pool::Pull;
use super::purpose::{Member, Purpose};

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

    /// Servers in one container.
    pub(super) async fn start(&self, purposes: &[Purpose]) -> Result<Vec<Node>, String> {
        // The container would end with its main process, so that is a server which is never restarted.
        let main = purposes.iter().position(|purpose| !purpose.can_restart()).unwrap_or_default();
        let mut purposes = purposes.to_vec();
        purposes.swap(0, main);
        let mut members = Vec::new();
        for (purpose, port) in purposes.into_iter().zip(FIRST_PORT..) {
            members.push(Member::new(purpose, port).map_err(|error| error.to_string())?);
        }
        let container = self.start_container(&members).await?;
        // One at a time, since an entrypoint may go through the files of the shared folder.
        let mut nodes = Vec::new();
        for member in members {
            nodes.push(self.start_member(&container, member).await?);
        }
        nodes.swap(0, main);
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
        member.into_node(endpoint.port, host).await.map_err(|error| error.to_string())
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
