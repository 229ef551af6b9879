//! A second `cdc` sink, written from the contract. With no switch it is correct.
//!
//! From the reference it uses only a socket, with TLS and a reply parser.

mod cluster;
mod content;
mod delivery;
mod json;
mod layout;
mod limits;
mod link;
mod names;
mod number;
mod request;
mod settings;
mod time;
mod value;
mod write;

use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;
use sinkcheck::{Adapter, BoxError, Subject};

use self::cluster::Servers;
use self::settings::Settings;
use self::write::History;
use super::switches::{Bug, Bug::*, Corner, Habit, Switches, refuse_if};

pub(super) fn subject(bug: Option<(Bug, &'static [Corner])>, habits: &'static [Habit]) -> Subject {
    Subject::adapter("proof", "cdc", move || SinkAdapter { s: Rc::new(Switches::new(bug, habits)), sink: None })
}

struct SinkAdapter {
    s: Rc<Switches>,
    sink: Option<Sink>,
}

impl Adapter for SinkAdapter {
    async fn handle(&mut self, request: &Value) -> Result<Value, BoxError> {
        match (request["cmd"].as_str(), &mut self.sink) {
            (Some("open"), _) => self.sink = Some(Sink::open(self.s.clone(), request).await?),
            (Some("write"), Some(sink)) => {
                sink.write(Deserialize::deserialize(&request["entity"])?, Vec::deserialize(&request["changes"])?)
                    .await?;
            }
            (_, Some(sink)) => {
                sink.servers.close().await;
                self.sink = None;
                refuse_if(self.s.has(ClosingFails), "cannot close")?;
            }
            (_, None) => {}
        }
        Ok(Value::Null)
    }
}

struct Sink {
    s: Rc<Switches>,
    configuration: Value,
    servers: Servers,
    history: History,
}

impl Sink {
    async fn open(s: Rc<Switches>, request: &Value) -> Result<Self, String> {
        if s.has_habit(Habit::SlowStart) {
            tokio::time::sleep(Duration::from_millis(40)).await;
        }
        let mut configuration = request["configuration"].clone();
        match (s.bug(), configuration.get_mut("streamKeyTemplate")) {
            (Some(LongTemplateIsCut), Some(Value::String(template))) => template.truncate(22 * 1000),
            (Some(MetadataPrefixIsEscaped), _) => {
                let escaped = configuration["metadataFieldPrefix"].as_str().unwrap_or("_").replace('\\', "\\\\");
                configuration["metadataFieldPrefix"] = escaped.into();
            }
            _ => {}
        }
        let settings = Settings::read(&s, &configuration, None);
        refuse_if(s.has(BadNameFailsTheConnection) && settings.bad_name.is_some(), "a bad setting")?;
        refuse_if(s.has(BadValueFailsTheConnection) && settings.bad_value.is_some(), "a bad setting")?;
        s.set(Corner::Connecting, true);
        let servers = Servers::connect(s.clone(), request).await?;
        s.set(Corner::Connecting, false);
        Ok(Self { s, configuration, servers, history: History::new() })
    }
}

fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).expect("it is after 1970").as_millis() as i64
}
