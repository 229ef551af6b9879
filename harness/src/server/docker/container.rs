//! The life of a container: it is removed when the last of its servers is dropped, and at the end of the run at the latest.
//!
//! Each container has a task that starts it and removes it. So an interrupted run still learns of a container that was
//! starting, and no scenario waits for a removal.

use std::ops::Deref;
use std::sync::Arc;

use testcontainers::runners::AsyncRunner;
use testcontainers::{ContainerAsync, ContainerRequest, GenericImage};
use tokio::sync::{Mutex, oneshot, watch};
use tokio::task::JoinSet;

type Running = ContainerAsync<GenericImage>;

/// A running container. It stays as long as a clone of this does.
#[derive(Clone)]
pub(super) struct Container {
    running: Arc<Running>,
    /// Dropping the last one tells the task. It is the last field, so that the task is then the container's only owner.
    _in_use: Arc<oneshot::Sender<()>>,
}

impl Deref for Container {
    type Target = Running;

    fn deref(&self) -> &Running {
        &self.running
    }
}

/// The containers of a run.
#[derive(Default)]
pub(super) struct Containers {
    tasks: Mutex<JoinSet<()>>,
    has_run_ended: watch::Sender<bool>,
}

impl Containers {
    pub(super) async fn start(&self, request: ContainerRequest<GenericImage>) -> Result<Container, String> {
        let (sender, started) = oneshot::channel();
        self.tasks.lock().await.spawn(start_and_remove(request, sender, self.has_run_ended.subscribe()));
        started.await.map_err(|_| "starting a container was abandoned".to_owned())?
    }

    pub(super) async fn remove_all(&self) {
        self.has_run_ended.send_replace(true);
        let tasks = std::mem::take(&mut *self.tasks.lock().await);
        tasks.join_all().await;
    }
}

async fn start_and_remove(
    request: ContainerRequest<GenericImage>,
    started: oneshot::Sender<Result<Container, String>>,
    mut has_run_ended: watch::Receiver<bool>,
) {
    let running = match request.start().await {
        Ok(running) => Arc::new(running),
        Err(error) => {
            let _ = started.send(Err(format!("cannot start a container: {error}")));
            return;
        }
    };
    let (in_use, unused) = oneshot::channel();
    let _ = started.send(Ok(Container { running: running.clone(), _in_use: in_use.into() }));
    tokio::select! {
        _ = unused => {}
        _ = has_run_ended.wait_for(|has_ended| *has_ended) => {}
    }
    // If a server is still held after the run, testcontainers removes the container when that is dropped.
    if let Some(running) = Arc::into_inner(running) {
        let _ = running.rm().await;
    }
}
