//! Finding the engine and pulling the image, with a stand-in for the engine; and starting an image, with a real one.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::Command;

use rstest::rstest;
use serde_json::json;
use sinkcheck::{Check, Subject};
use tempfile::tempdir;

use super::*;

const REACHED: &str = "the stand-in runs nothing";
const PULLED: &str = "{\"status\":\"Downloading\"}\n{\"status\":\"Pull complete\"}\n";

/// An engine that has no image until a pull ends well. `events` are its answer to a pull; with none it hangs.
fn serve_as_engine(clients: impl Iterator<Item = impl Read + Write>, events: Option<&'static str>) {
    let mut is_pulled = false;
    let mut hanging = Vec::new();
    for mut client in clients {
        let head = BufReader::new(&mut client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let request = Vec::from_iter(head).into_iter().next().unwrap_or_default();
        let (status, body) = match (request.contains("/images/create"), events) {
            (true, None) => {
                hanging.push(client);
                continue;
            }
            (true, Some(events)) => {
                is_pulled = !events.contains("error");
                (200, events)
            }
            _ if request.contains("/_ping") => (200, "OK"),
            _ if request.contains("/containers/json") => (200, "[]"),
            _ if request.contains("/images/") && is_pulled => (200, "{}"),
            _ if request.contains("/containers/create") => (500, r#"{"message":"the stand-in runs nothing"}"#),
            _ => (404, r#"{"message":"no such thing"}"#),
        };
        let _ =
            write!(client, "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
        // Closing a socket with a request's body unread would reset it.
        let _ = std::io::copy(&mut client, &mut std::io::sink());
    }
}

fn engine_at(socket: &Path) {
    fs::create_dir_all(socket.parent().unwrap()).unwrap();
    let listener = UnixListener::bind(socket).unwrap();
    std::thread::spawn(move || serve_as_engine(listener.incoming().map(Result::unwrap), Some(PULLED)));
}

/// No setting of whoever runs the tests names an engine.
fn with_home<'a>(command: &'a mut Command, home: &Path) -> &'a mut Command {
    for name in ["DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"] {
        command.env_remove(name);
    }
    command.env_remove("SINKCHECK_SERVER").env_remove("CI").env_remove("NEXTEST");
    command.env("HOME", home).env("XDG_RUNTIME_DIR", home.join("run"))
}

fn with_engine<'a>(command: &'a mut Command, events: Option<&'static str>) -> &'a mut Command {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("tcp://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || serve_as_engine(listener.incoming().map(Result::unwrap), events));
    with_home(command, Path::new(env!("CARGO_TARGET_TMPDIR"))).env("DOCKER_HOST", address).env("PATH", "")
}

/// A home whose current context is `mine`, as `docker context create` and `use` write it.
fn use_context(home: &Path, host: &str) {
    let folder = home.join(".docker/contexts/meta/0123");
    fs::create_dir_all(&folder).unwrap();
    let context = json!({"Name": "mine", "Metadata": {}, "Endpoints": {"docker": {"Host": host}}});
    fs::write(folder.join("meta.json"), context.to_string()).unwrap();
    fs::write(home.join(".docker/config.json"), r#"{"auths": {}, "currentContext": "mine"}"#).unwrap();
}

const ON_DOCKER: [&str; 5] = ["check", "--server", "docker", "--filter", ONE];

#[test]
fn the_engine_of_the_current_context_is_used() {
    let home = tempdir().unwrap();
    let socket = home.path().join("vm/engine.sock");
    use_context(home.path(), &format!("unix://{}", socket.display()));
    let mut check = command(home.path());
    with_home(&mut check, home.path()).args(ON_DOCKER);
    finish(&mut check).expect(2, &["not reachable at unix://", "vm/engine.sock", "start it, or set DOCKER_HOST"]);

    engine_at(&socket);
    finish(&mut check).expect(2, &[REACHED]);
    finish(check.env("DOCKER_HOST", "")).expect(2, &[REACHED]);
    fs::write(home.path().join(".docker/config.json"), r#"{"currentContext": "another"}"#).unwrap();
    finish(check.env("DOCKER_CONTEXT", "mine")).expect(2, &[REACHED]);
    finish(check.env("DOCKER_HOST", "unix:///nowhere.sock")).expect(2, &["not reachable at unix:///nowhere.sock"]);
}

#[rstest]
#[case::rootless("run/docker.sock")]
#[case::desktop(".docker/run/docker.sock")]
#[case::colima(".colima/default/docker.sock")]
#[case::podman("run/podman/podman.sock")]
#[ignore = "needs user namespaces, to hide this machine's engine"]
fn without_a_default_socket_that_of_another_engine_is_found(#[case] socket: &str) {
    let home = tempdir().unwrap();
    let mut check = Command::new("unshare");
    let hide_engine = r#"mount -t tmpfs none /run && exec "$0" "$@""#;
    with_home(&mut check, home.path()).args(["--map-root-user", "--mount", "sh", "-c", hide_engine, BINARY]);
    finish(check.args(ON_DOCKER)).expect(2, &["Docker is not reachable", "DOCKER_HOST"]);
    engine_at(&home.path().join(socket));
    finish(&mut check).expect(2, &[REACHED]);
}

#[rstest]
#[cfg_attr(feature = "ring", case::no_certificates("tcp://127.0.0.1:1", ".docker"))]
#[cfg_attr(not(feature = "ring"), case::no_tls("tcp://127.0.0.1:1", "without its feature `ring`"))]
#[case::ssh("ssh://127.0.0.1", "behind SSH")]
fn an_engine_that_cannot_be_used_gets_its_cause(#[case] host: &str, #[case] cause: &str) {
    let home = tempdir().unwrap();
    let mut check = command(home.path());
    with_home(&mut check, home.path()).env("DOCKER_HOST", host).env("DOCKER_TLS_VERIFY", "1").args(ON_DOCKER);
    finish(&mut check).expect(2, &["Docker is not reachable", cause, "DOCKER_HOST"]);
}

/// The image of `scripts/build-image.sh`, with a shell script as its entrypoint.
fn image_with_entrypoint(name: &str, script: &str) -> String {
    let root = tempdir().unwrap();
    for program in ["sh", "sleep"] {
        fs::copy(Path::new("/bin").join(program), root.path().join(program)).unwrap();
    }
    fs::write(root.path().join("start"), format!("#!/usr/local/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(root.path().join("start"), fs::Permissions::from_mode(0o755)).unwrap();
    let image = format!("sinkcheck-redis:{name}");
    let build = r#"set -e; id=$(docker create sinkcheck-redis:local); trap 'docker rm $id' EXIT
        docker cp "$0/." $id:/usr/local/bin
        docker commit --change 'ENTRYPOINT ["start"]' --change 'CMD ["redis-server"]' $id "$1""#;
    finish(Command::new("sh").args(["-c", build]).arg(root.path()).arg(&image)).expect(0, &[]);
    format!("docker:{image}")
}

/// The entrypoint adds arguments, as that of Redis 8 does for its modules. These ones take `XADD` away.
#[rstest]
#[case::the_main_process(ONE)]
#[case::a_server_beside_it("delivery/server/a-restart")]
#[ignore = "needs Docker, and the image of scripts/build-image.sh"]
fn an_image_starts_through_its_entrypoint(#[case] scenario: &str) {
    let name = scenario.split('/').next().unwrap();
    let server = image_with_entrypoint(name, r#"exec "$@" --rename-command XADD ADD"#);
    let args = ["check", "--contract", name, "--server", &server, "--timeout", "3", "--filter", scenario];
    let run = run(tempdir().unwrap().path(), &args);
    assert!(run.status != Some(0) && run.out.contains("unknown command"), "{}{}", run.out, run.err);
}

#[rstest]
// From here, this looks like an engine that forwards the port late, as Lima and Colima do.
#[case::late(r#"echo 'port=7000. Ready to accept'; sleep 4; exec "$@""#, 0, "1 passed")]
#[case::drops_arguments("exec redis-server", 2, "does not pass its arguments")]
#[ignore = "needs Docker, and the image of scripts/build-image.sh"]
fn a_port_is_awaited_unless_it_cannot_come(#[case] script: &str, #[case] status: i32, #[case] text: &str) {
    let server = image_with_entrypoint(&format!("status-{status}"), script);
    run(tempdir().unwrap().path(), &["check", "--server", &server, "--filter", ONE]).expect(status, &[text]);
}

const REFUSED: &str = "{\"errorDetail\":{\"message\":\"no route\"},\"error\":\"no route\"}\n";

#[rstest]
#[case::fails(Some(REFUSED), "no route")]
#[case::hangs(None, "nothing came for 8 s")]
#[case::succeeds(Some(PULLED), REACHED)]
#[ignore = "slow"]
fn a_pull_is_shown_and_another_server_takes_over_if_need_be(#[case] events: Option<&'static str>, #[case] why: &str) {
    let folder = tempdir().unwrap();
    let mut check = command(folder.path());
    let run = finish(with_engine(&mut check, events).args(["check", "--filter", ONE]));
    let run = run.expect(0, &["pulling the image redis:", "server: sim", why]);
    assert_eq!(run.err.contains("still pulling"), events.is_none());
}

#[test]
fn in_ci_a_failed_pull_does_not_lead_to_the_simulator() {
    let folder = tempdir().unwrap();
    let mut check = command(folder.path());
    let run = finish(with_engine(&mut check, Some(REFUSED)).env("CI", "1").args(["check", "--filter", ONE]));
    run.expect(2, &["cannot pull the image", "no server is available"]);
}

/// It runs this binary again, as a user's test target whose `main` is `test_main`.
#[test]
#[ignore = "slow"]
fn cargo_test_pulls_too() {
    const AS_USER: &str = "SINKCHECK_TEST_AS_USER";
    if std::env::var_os(AS_USER).is_some() {
        let _ = Check::new(Subject::reference()).__test_main_with(&[ONE]);
        return;
    }
    let mut test = Command::new(std::env::current_exe().unwrap());
    with_engine(&mut test, Some(REFUSED)).env(AS_USER, "1").args([
        "cargo_test_pulls_too",
        "--nocapture",
        "--include-ignored",
    ]);
    finish(&mut test).expect(0, &["pulling the image redis:"]);
}
