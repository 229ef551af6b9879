//! The reference worker's own process. Its handler posts each event to a URL.

use std::path::Path;
use std::process::ExitCode;

use futures_util::FutureExt;
use hyper::header::{CONNECTION, CONTENT_TYPE, HOST};
use hyper::{Request, Uri};
use sinkcheck_reference::connection::{Endpoint, Tls};
use sinkcheck_reference::processing::{Servers, Worker};
use tokio::net::TcpStream;
use tokio::runtime::Builder;

use crate::model::escape::printable;
use crate::model::wording::unknown;
use crate::subject::BoxError;
use crate::system::files::read_limited;
use crate::system::runtime::{self, HangUp};
use crate::system::{http, note};

pub(super) const DEFAULT_STREAM: &str = "events";
const NAMES: [&str; 6] = ["url", "handler", "stream", "nodes", "service", "ca"];

/// Works until SIGINT or SIGTERM. Each word is `NAME=VALUE`.
pub(crate) fn main(words: &[String]) -> ExitCode {
    match run(words) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            note(&format!("error: {}", printable(&error.to_string())));
            ExitCode::from(2)
        }
    }
}

fn run(words: &[String]) -> Result<(), BoxError> {
    let settings = Settings::read(words)?;
    let handler = Handler::at(settings.required("handler")?)?;
    let worker = Worker::new(settings.servers()?, settings.get("stream").unwrap_or(DEFAULT_STREAM));
    Builder::new_current_thread().enable_all().build()?.block_on(async {
        let stop = runtime::listen(HangUp::LeaveAlone).map(drop);
        worker.run(async |text| handler.post(text).await, stop, |line| note(&printable(line))).await;
    });
    Ok(())
}

struct Settings<'a>(&'a [String]);

impl<'a> Settings<'a> {
    /// No message repeats a value, which may hold a password.
    fn read(words: &'a [String]) -> Result<Self, String> {
        for word in words {
            let name = word.split_once('=').map(|(name, _)| name).filter(|name| !name.contains([':', '@']));
            let name = name.ok_or("each setting is NAME=VALUE, such as stream=events")?;
            if !NAMES.contains(&name) {
                return Err(unknown("setting", name, NAMES));
            }
        }
        Ok(Self(words))
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().rev().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }

    fn required(&self, name: &str) -> Result<&'a str, String> {
        self.get(name).ok_or_else(|| format!("the setting {name}=URL is missing"))
    }

    fn servers(&self) -> Result<Servers, BoxError> {
        let mut endpoint = Endpoint::from_url(self.required("url")?)?;
        if let Some(file) = self.get("ca") {
            endpoint.tls = Some(Tls::from_pem(&read_limited(Path::new(file))?)?);
        }
        let mut nodes = Vec::new();
        for address in self.get("nodes").into_iter().flat_map(|list| list.split(',')) {
            nodes.push(node(&endpoint, address).ok_or("nodes is a list of HOST:PORT, with commas")?);
        }
        let Some(service) = self.get("service") else {
            return Ok(if nodes.is_empty() { Servers::Single(endpoint) } else { Servers::Cluster(nodes) });
        };
        if nodes.is_empty() {
            return Err("service needs the Sentinels: add nodes=HOST:PORT,...".into());
        }
        // The password and the database are the primary's.
        for sentinel in &mut nodes {
            sentinel.password = None;
            sentinel.database = 0;
        }
        Ok(Servers::Sentinel { sentinels: nodes, service: service.into(), primary: endpoint })
    }
}

fn node(like: &Endpoint, address: &str) -> Option<Endpoint> {
    let (host, port) = address.rsplit_once(':')?;
    Some(like.at(host, port.parse().ok()?))
}

struct Handler {
    /// `HOST:PORT`.
    address: String,
    path: String,
}

impl Handler {
    fn at(url: &str) -> Result<Self, &'static str> {
        const FORM: &str = "handler is a URL that starts with http://";
        let url = url.parse::<Uri>().ok().filter(|url| url.scheme_str() == Some("http")).ok_or(FORM)?;
        let address = format!("{}:{}", url.host().ok_or(FORM)?, url.port_u16().unwrap_or(80));
        Ok(Self { address, path: url.path_and_query().map_or("/", |path| path.as_str()).into() })
    }

    async fn post(&self, text: &str) -> Result<(), BoxError> {
        let request = Request::post(&self.path)
            .header(HOST, &self.address)
            .header(CONNECTION, "close")
            .header(CONTENT_TYPE, "text/plain; charset=utf-8")
            .body(text.to_owned())?;
        let status = http::send(TcpStream::connect(&self.address).await?, request).await?;
        if status.is_success() { Ok(()) } else { Err(format!("it answered {status}").into()) }
    }
}
