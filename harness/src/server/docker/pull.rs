//! Pulling the server's image, in a way that the user can see.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use testcontainers::bollard::Docker;
use testcontainers::bollard::query_parameters::CreateImageOptions;
use testcontainers::runners::AsyncRunner;
use testcontainers::{GenericImage, bollard};

use crate::model::escape::printable;
use crate::server::pool::Pull;
use crate::system::note;

/// An engine reports progress several times a second, once it has reached the registry.
const MAX_SILENCE: Duration = Duration::from_secs(8);
const NOTE_EVERY: Duration = Duration::from_secs(5);

pub(super) async fn image(client: &Docker, image: &GenericImage, name: &str, pull: Pull) -> Result<(), String> {
    let pulling = async {
        match pull {
            Pull::Never => Err("it has not been pulled".into()),
            Pull::WhileItMoves => while_it_moves(client, name).await,
            // testcontainers knows the user's credentials for a registry, but says nothing of progress.
            Pull::Patiently => image.clone().pull_image().await.map(drop).map_err(|error| error.to_string()),
        }
    };
    let (started, shown) = (Instant::now(), printable(name));
    note(&format!("pulling the image {shown}"));
    let noting = async {
        loop {
            tokio::time::sleep(NOTE_EVERY).await;
            note(&format!("still pulling the image {shown} ({} s)", started.elapsed().as_secs()));
        }
    };
    tokio::select! {
        biased;
        pulled = pulling => pulled.map_err(|cause| format!("cannot pull the image {name}: {cause}")),
        never = noting => never,
    }
}

async fn while_it_moves(client: &Docker, name: &str) -> Result<(), String> {
    let options = CreateImageOptions { from_image: Some(name.into()), ..Default::default() };
    let mut events = client.create_image(Some(options), None, None);
    loop {
        let event = tokio::time::timeout(MAX_SILENCE, events.next()).await;
        match event.map_err(|_| format!("nothing came for {} s", MAX_SILENCE.as_secs()))? {
            None => return Ok(()),
            Some(Err(bollard::errors::Error::DockerStreamError { error })) => return Err(error),
            Some(Err(error)) => return Err(error.to_string()),
            Some(Ok(event)) if event.status.as_ref().is_some_and(|status| status.starts_with("Retrying")) => {
                return Err("the download broke off".into());
            }
            Some(Ok(_)) => {}
        }
    }
}
