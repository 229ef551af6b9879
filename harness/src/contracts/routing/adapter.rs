//! The reference behind the adapter protocol.

use serde::Deserialize;
use serde_json::Value;
use sinkcheck_reference::connection::Endpoint;
use sinkcheck_reference::routing::{Notification, Router, Settings};

use crate::subject::{Adapter, BoxError, BoxedAdapter};

pub(super) fn reference() -> BoxedAdapter {
    Box::new(Reference(None))
}

struct Reference(Option<Router>);

#[derive(Deserialize)]
struct Host {
    host: String,
    port: u16,
}

impl Adapter for Reference {
    async fn handle(&mut self, request: &Value) -> Result<Value, BoxError> {
        match (request["cmd"].as_str().unwrap_or_default(), &mut self.0) {
            ("open", _) => {
                let settings = Settings::from_json(&request["configuration"])?;
                let Host { host, port } = Host::deserialize(&request["hostCredentials"])?;
                self.0 = Some(Router::connect(Endpoint::new(host, port), settings).await?);
            }
            ("notify", Some(router)) => {
                router.deliver(&Vec::<Notification>::deserialize(&request["notifications"])?).await?;
            }
            ("notify", None) => return Err("the router is not open".into()),
            ("close", _) => self.0 = None,
            (other, _) => return Err(format!("routing has no command {other:?}").into()),
        }
        Ok(Value::Null)
    }
}
