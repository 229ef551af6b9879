//! Removes the containers that a killed run left behind, which testcontainers does not do. A label names each one's run.

use std::collections::HashMap;

use testcontainers::bollard::Docker;
use testcontainers::bollard::query_parameters::{ListContainersOptions, RemoveContainerOptions};

use crate::system::processes::is_unused;

pub(super) const OWNER_LABEL: &str = "sinkcheck.owner";

/// The label's value for this run's containers.
pub(super) fn owner() -> String {
    format!("{}/{}", machine(), std::process::id())
}

pub(super) async fn remove(client: &Docker) {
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
