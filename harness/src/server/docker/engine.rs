//! Finds the engine that the `docker` command uses, and connects testcontainers to it.
//!
//! The order is that of `docker`: `DOCKER_HOST`, then `DOCKER_CONTEXT`, then the current context, then the default
//! socket. If nothing listens there, the sockets of other engines are tried.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use testcontainers::bollard::Docker;
use testcontainers::core::client::docker_client_instance;

use crate::model::escape::shell_word;
use crate::system::files::read_text;

const DEFAULT_SOCKET: &str = "/var/run/docker.sock";
/// Each is in the folder that a variable names.
const OTHER_SOCKETS: [(&str, &str); 9] = [
    ("XDG_RUNTIME_DIR", "docker.sock"),
    ("HOME", ".docker/run/docker.sock"),
    ("HOME", ".docker/desktop/docker.sock"),
    ("HOME", ".colima/default/docker.sock"),
    ("HOME", ".config/colima/default/docker.sock"),
    ("HOME", ".rd/docker.sock"),
    ("HOME", ".orbstack/run/docker.sock"),
    ("XDG_RUNTIME_DIR", "podman/podman.sock"),
    ("TMPDIR", "podman/podman-machine-default-api.sock"),
];
const ROOT_PODMAN_SOCKET: &str = "/run/podman/podman.sock";
const PING_LIMIT: Duration = Duration::from_secs(10);

struct Engine {
    host: String,
    /// The folder with `ca.pem`, `cert.pem` and `key.pem`, if the engine needs TLS.
    certificates: Option<PathBuf>,
}

/// testcontainers knows no contexts, and takes its engine only from the environment, which a running program cannot
/// change safely. So where it would not use the engine of `docker`, this program is replaced with a new start of itself.
#[cfg(unix)]
pub(crate) fn use_dockers_engine() {
    use std::os::unix::process::CommandExt;

    let Ok(Some(engine)) = Engine::find() else { return };
    let variables = engine.missing_variables();
    if !variables.is_empty()
        && let Ok(program) = std::env::current_exe()
    {
        // If this fails, `connect` names the variables.
        let _ = std::process::Command::new(program).args(std::env::args_os().skip(1)).envs(variables).exec();
    }
}

pub(super) async fn connect() -> Result<Docker, String> {
    let cause = match ping().await {
        Ok(client) => return Ok(client),
        Err(cause) => cause,
    };
    let place = text_variable("DOCKER_HOST").map(|host| format!(" at {host}")).unwrap_or_default();
    Err(format!("Docker is not reachable{place}: {cause}; {}", advice()))
}

async fn ping() -> Result<Docker, String> {
    let host = text_variable("DOCKER_HOST").unwrap_or_default();
    let is_tcp = host.starts_with("tcp:") || host.starts_with("http:");
    let uses_tls = host.starts_with("https:") || (is_tcp && variable("DOCKER_TLS_VERIFY").is_some_and(|it| it == "1"));
    // testcontainers would connect without TLS.
    if uses_tls && cfg!(not(feature = "ring")) {
        return Err("it needs TLS, and sinkcheck was built without its feature `ring`".into());
    }
    // testcontainers would panic.
    if uses_tls && variable("DOCKER_CERT_PATH").is_none() {
        return Err("it needs TLS, and DOCKER_CERT_PATH is not set".into());
    }
    let client = docker_client_instance().await.map_err(|error| error.to_string())?;
    match tokio::time::timeout(PING_LIMIT, client.ping()).await {
        Ok(Ok(_)) => Ok(client),
        Ok(Err(error)) => Err(error.to_string()),
        Err(_) => Err(format!("no answer within {} s", PING_LIMIT.as_secs())),
    }
}

fn advice() -> String {
    const SET_HOST: &str = "set DOCKER_HOST to an engine on this machine";
    let variables = match Engine::find() {
        Ok(engine) => engine.map(|engine| engine.missing_variables()).unwrap_or_default(),
        Err(problem) => return format!("{problem}, so {SET_HOST}"),
    };
    if variables.is_empty() {
        return format!("start it, or {SET_HOST}");
    }
    let mut settings = Vec::new();
    for (name, value) in variables {
        settings.push(format!("{name}={}", shell_word(&value.to_string_lossy())));
    }
    format!("to use the engine that `docker` uses, set {}", settings.join(" "))
}

impl Engine {
    /// None if nothing names an engine, and none listens on a known socket.
    fn find() -> Result<Option<Self>, String> {
        let home = PathBuf::from(variable("HOME").unwrap_or_default());
        let config = variable("DOCKER_CONFIG").map_or(home.join(".docker"), PathBuf::from);
        if let Some(host) = text_variable("DOCKER_HOST") {
            return Self::from_variables(host, config).map(Some);
        }
        match current_context(&config)? {
            Some(name) => Self::from_context(&name, &config).map(Some),
            None => {
                Ok(listening_socket()
                    .map(|path| Self { host: format!("unix://{}", path.display()), certificates: None }))
            }
        }
    }

    fn from_variables(host: String, config: PathBuf) -> Result<Self, String> {
        if host.starts_with("ssh:") {
            return Err("an engine behind SSH publishes its ports on another machine".into());
        }
        let host = if host.contains("://") { host } else { format!("tcp://{host}") };
        let uses_tls =
            host.starts_with("https:") || (host.starts_with("tcp:") && variable("DOCKER_TLS_VERIFY").is_some());
        let certificates = uses_tls.then(|| variable("DOCKER_CERT_PATH").map_or(config, PathBuf::from));
        Ok(Self { host, certificates })
    }

    /// A context's folder is named by a hash, and its `meta.json` has the name.
    fn from_context(name: &str, config: &Path) -> Result<Self, String> {
        for folder in std::fs::read_dir(config.join("contexts/meta")).into_iter().flatten().flatten() {
            let Ok(context) = read_json::<Context>(&folder.path().join("meta.json")) else { continue };
            if context.name != name {
                continue;
            }
            let host = context.endpoints.docker.host;
            if !is_on_this_machine(&host) {
                return Err(format!("the Docker context \"{name}\" is on another machine"));
            }
            let certificates = config.join("contexts/tls").join(folder.file_name()).join("docker");
            return Ok(Self { host, certificates: certificates.is_dir().then_some(certificates) });
        }
        Err(format!("the Docker context \"{name}\" is not in {}", config.display()))
    }

    /// The variables that would lead testcontainers to this engine, unless it gets there already.
    fn missing_variables(&self) -> Vec<(&'static str, OsString)> {
        let socket = self.host.strip_prefix("unix://").and_then(|path| std::fs::canonicalize(path).ok());
        let is_default = socket.is_some() && socket == std::fs::canonicalize(DEFAULT_SOCKET).ok();
        if is_default && std::env::var_os("DOCKER_HOST").is_none() {
            return Vec::new();
        }
        let mut variables = vec![("DOCKER_HOST", OsString::from(&self.host))];
        if let Some(certificates) = &self.certificates {
            variables.push(("DOCKER_TLS_VERIFY", "1".into()));
            variables.push(("DOCKER_CERT_PATH", certificates.into()));
        } else if self.host.starts_with("tcp:") {
            variables.push(("DOCKER_TLS_VERIFY", "".into()));
        }
        variables.retain(|(name, value)| variable(name).unwrap_or_default() != *value);
        variables
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    current_context: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Context {
    name: String,
    endpoints: Endpoints,
}

#[derive(Deserialize)]
struct Endpoints {
    docker: ContextEndpoint,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ContextEndpoint {
    host: String,
}

/// None for the default context.
fn current_context(config: &Path) -> Result<Option<String>, String> {
    let file = config.join("config.json");
    let mut name = text_variable("DOCKER_CONTEXT");
    if name.is_none() && file.exists() {
        name = read_json::<Config>(&file)?.current_context;
    }
    Ok(name.filter(|name| !name.is_empty() && name != "default"))
}

/// The error has no text of the file, which may hold passwords.
fn read_json<T: for<'a> Deserialize<'a>>(path: &Path) -> Result<T, String> {
    let parsed = serde_json::from_str(&read_text(path)?);
    parsed.map_err(|error| format!("{}:{}: Docker's settings cannot be read", path.display(), error.line()))
}

fn is_on_this_machine(host: &str) -> bool {
    ["unix://", "npipe://", "tcp://localhost:", "tcp://127.", "tcp://[::1]"].iter().any(|start| host.starts_with(start))
}

fn listening_socket() -> Option<PathBuf> {
    let mut sockets = vec![PathBuf::from(DEFAULT_SOCKET)];
    for (name, path) in OTHER_SOCKETS {
        sockets.extend(variable(name).map(|folder| Path::new(&folder).join(path)));
    }
    sockets.push(ROOT_PODMAN_SOCKET.into());
    sockets.into_iter().find(|path| is_listening(path))
}

#[cfg(unix)]
fn is_listening(socket: &Path) -> bool {
    std::os::unix::net::UnixStream::connect(socket).is_ok()
}

#[cfg(not(unix))]
fn is_listening(_: &Path) -> bool {
    false
}

/// For `docker`, an empty variable is not set.
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn text_variable(name: &str) -> Option<String> {
    variable(name)?.into_string().ok()
}
