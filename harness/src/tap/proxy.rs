//! The tap as a proxy that runs for as long as its user likes: an [`Interceptor`] holds the plan, and nothing is kept.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use sinkcheck_reference::connection::{Connection, Endpoint, Error};
use sinkcheck_reference::sim::{Interception, Interceptor};
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::plan::{Firing, Rank};
use super::state::State;
use super::{Command, Effect, Shared, Upstream, sockets};
use crate::system::note;

/// What one connection has of the proxy.
pub(super) struct Steering {
    interceptor: Arc<dyn Interceptor>,
    healed: watch::Sender<()>,
    connection: u64,
}

impl Steering {
    pub(super) fn meet(&self, command: &Command) -> Option<Firing> {
        let words = Vec::from_iter(command.args.iter().map(|arg| &arg[..]));
        let effect = match self.interceptor.meet(self.connection, &words)? {
            Interception::Reply(text) => Effect::Reply(text),
            Interception::CutBefore => Effect::CutBefore,
            Interception::CutAfter => Effect::CutAfter,
            Interception::Pause => Effect::Pause,
            Interception::Heal => {
                self.healed.send_replace(());
                Effect::Reply("+OK".into())
            }
            Interception::Clock(_) => Effect::Reply("-ERR a real server's clock cannot be changed".into()),
        };
        Some(Firing { effect, rank: Rank::Step, set_at: command.arrived })
    }
}

impl Upstream for Endpoint {
    fn connect(&self) -> BoxFuture<'_, Result<Connection, Error>> {
        Box::pin(Endpoint::connect(self))
    }

    fn endpoint(&self) -> &Endpoint {
        self
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn admit<'a>(&'a self, _: &'a [Command]) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(async { Ok(()) })
    }
}

/// Each connection has a tap's state to itself, so the limits of a scenario do not add up over connections.
pub(crate) async fn proxy(listener: TcpListener, server: Endpoint, interceptor: Arc<dyn Interceptor>) {
    let (server, healed) = (Arc::new(server), watch::Sender::new(()));
    for connection in 1.. {
        let Ok((mut client, _)) = listener.accept().await else {
            // Out of descriptors, most likely: let some connections end.
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            continue;
        };
        let (shared, server, mut heals) = (Shared::default(), server.clone(), healed.subscribe());
        let steering = Steering { interceptor: interceptor.clone(), healed: healed.clone(), connection };
        let id = shared.update(|state| {
            state.steering = Some(steering);
            state.open()
        });
        tokio::spawn(async move {
            let resuming = async {
                while heals.changed().await.is_ok() {
                    shared.update(State::resume);
                }
            };
            tokio::select! {
                biased;
                () = resuming => {}
                _ = sockets::serve(&mut client, id, &shared, &*server) => {}
            }
            if let Some(cause) = shared.read(|state| state.error.take().or(state.exceeded_limit.take())) {
                note(&format!("warning: {cause}"));
            }
        });
    }
}
