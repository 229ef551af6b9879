//! Real servers in containers, through testcontainers. The servers of one scenario share a container, so that they reach
//! each other on its loopback: the first is its main process, and the others are started with `exec`.
//!
//! A server of a topology announces one address to clients and to its peers. So inside the container it listens on the
//! port number that its tap has outside: its peers reach it directly, and the program reaches the tap.

mod abandoned;
mod command;
mod container;
mod engine;
mod pull;
mod ready;
mod sentinel_files;

use std::collections::HashMap;
use std::sync::OnceLock;

use sinkcheck_reference::connection::Endpoint;
use testcontainers::bollard::models::PortBinding;
use testcontainers::core::{ExecCommand, IntoContainerPort};
use testcontainers::{GenericImage, ImageExt, TestcontainersError};

use self::command::ServerCommand;
use self::container::{Container, Containers};
#[cfg(unix)]
pub(crate) use self::engine::use_dockers_engine;
use self::sentinel_files::EmptyFolder;
use super::node::{Host, Node, StartAgain};
use super::pool::Pull;
use super::purpose::{Member, Purpose};

/// The release that the simulator is compared with.
const DEFAULT_IMAGE: &str = "redis:7.0.15-alpine";
const FIRST_PORT: u16 = 7000;

pub(super) struct Docker {
    image: GenericImage,
    command: ServerCommand,
    containers: Containers,
    /// Made for the first Sentinel. It is kept for the run, since a container goes on starting after an interruption.
    empty_folder: OnceLock<std::io::Result<EmptyFolder>>,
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
        Ok(Self { image, command, containers: Containers::default(), empty_folder: OnceLock::new() })
    }

    /// Servers in one container. It is removed when the last of them is dropped.
    pub(super) async fn start(&self, purposes: &[Purpose]) -> Result<Vec<Node>, String> {
        // The container ends with its main process. So where a scenario may stop servers, that is one more server.
        let has_extra_server = purposes.iter().any(|purpose| purpose.can_restart());
        let mut purposes = purposes.to_vec();
        if has_extra_server {
            purposes.insert(0, Purpose::Alone);
        }
        let mut members = Vec::new();
        for (purpose, port) in purposes.into_iter().zip(FIRST_PORT..) {
            members.push(Member::in_container(purpose, port).map_err(|error| error.to_string())?);
        }
        let container = self.start_container(&members).await?;
        // One at a time, since an entrypoint may go through the files of the shared folder.
        let mut nodes = Vec::new();
        for member in members {
            nodes.push(self.start_member(&container, member).await?);
        }
        if has_extra_server {
            nodes.remove(0);
        }
        Ok(nodes)
    }

    async fn start_member(&self, container: &Container, member: Member) -> Result<Node, String> {
        let endpoint = Endpoint::new("127.0.0.1", container.get_host_port_ipv4(member.port).await.map_err(failed)?);
        let start_again = if member.port == FIRST_PORT {
            ready::wait_for_first(container, &endpoint, &member.marker).await?;
            None
        } else {
            let command = if member.purpose == Purpose::Sentinel {
                self.command.for_sentinel(sentinel_files::path(member.port), &member.args)
            } else {
                self.command.for_exec(&member.args)
            };
            let start = exec(container.clone(), command);
            start(&[]).await?;
            ready::wait_for_another(&endpoint, &member.marker).await?;
            Some(start)
        };
        let host = Host::Container { start_again, _container: Box::new(container.clone()) };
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
        let sentinels = members.iter().filter(|member| member.purpose == Purpose::Sentinel);
        let sentinel_ports = Vec::from_iter(sentinels.map(|member| member.port));
        if sentinel_ports.is_empty() {
            return self.containers.start(request).await;
        }
        self.containers.start(self.empty_folder()?.add_files(request, &sentinel_ports)).await
    }

    fn empty_folder(&self) -> Result<&EmptyFolder, String> {
        let folder = self.empty_folder.get_or_init(EmptyFolder::new).as_ref();
        folder.map_err(|error| format!("cannot make a folder for the Sentinels: {error}"))
    }

    pub(super) async fn remove_containers(&self) {
        self.containers.remove_all().await;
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
