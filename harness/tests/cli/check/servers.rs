//! An external server, and that nothing outlives a run.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use redis::cmd;
use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process};
use sinkcheck_reference::sim::Simulator;
use tempfile::tempdir;

use super::*;

fn own_server() -> (Simulator, redis::Connection) {
    let server = Simulator::start().unwrap();
    let connection = redis::Client::open(format!("redis://{}", server.address())).unwrap().get_connection().unwrap();
    (server, connection)
}

#[test]
fn a_server_that_holds_data_is_refused_untouched() {
    let (server, mut connection) = own_server();
    redis::pipe().cmd("SELECT").arg(9).cmd("SET").arg("customers").arg("mine").exec(&mut connection).unwrap();
    let args = ["check", "--filter", ONE, "--server", &format!("redis://{}", server.address())];
    run(tempdir().unwrap().path(), &args).expect(2, &["not empty (database 9 holds 1 key)"]);
    assert_eq!(cmd("GET").arg("customers").query::<String>(&mut connection).unwrap(), "mine");
}

#[test]
#[ignore = "slow"]
fn an_empty_server_is_used_and_left_empty_and_its_password_is_never_shown() {
    let (folder, (server, mut connection)) = (tempdir().unwrap(), own_server());
    cmd("ACL").arg(&["SETUSER", "default", ">hunter2"]).exec(&mut connection).unwrap();
    let url = format!("redis://:hunter2@{}", server.address());
    let filters = [
        "--filter",
        ONE,
        "--filter",
        "*/the-database-is-chosen-by-its-index/three",
        "--filter",
        "*/a-user-who-may-not-*",
    ];
    let check = |more: &[&str]| {
        let run = run(
            folder.path(),
            &[&["check", "--server", &url, "--report", "json=report.json"], &filters[..], more].concat(),
        );
        assert!(!format!("{}{}{}", run.out, run.err, report(folder.path())).contains("hunter2"));
        run
    };
    check(&[]).expect(0, &["2 passed", "never done to an external server"]);
    let quits = r#"read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["cdc"]}'"#;
    check(&["--", "sh", "-c", quits]).expect(1, &["redis://:PASSWORD@"]);
    assert!(!cmd("INFO").arg("keyspace").query::<String>(&mut connection).unwrap().contains("keys="));

    let logs = r#"read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["cdc"]}'; echo "using $0" >&2"#;
    check(&["--", "sh", "-c", logs, &url]).expect(1, &["using redis://:PASSWORD@"]);

    let wrong =
        run(folder.path(), &["check", "--server", &url.replace("hunter2", "hunter3")]).expect(2, &["WRONGPASS"]);
    assert!(!wrong.err.contains("hunter3"));
}

#[test]
fn a_key_that_someone_else_makes_during_the_run_stays_and_stops_the_run() {
    let (server, mut connection) = own_server();
    let folder = tempdir().unwrap();
    let mut check = command(folder.path());
    check.args([
        "check",
        "--server",
        &format!("redis://{}", server.address()),
        "--filter",
        "*/the-threshold-follows-the-clock",
    ]);
    let mut child = check.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.next().unwrap().unwrap().starts_with("server: url"));
    cmd("SET").arg("theirs").arg(1).exec(&mut connection).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_eq!(cmd("KEYS").arg("*").query::<Vec<String>>(&mut connection).unwrap(), ["theirs"]);
}

/// Every process of the run inherits a pipe, which ends only when all of them have.
#[rstest]
#[case::ctrl_c("sim", Signal::INT)]
#[case::terminate("sim", Signal::TERM)]
#[ignore = "needs redis-server"]
#[case::local("local", Signal::INT)]
#[ignore = "needs Docker, and the image of scripts/build-image.sh"]
#[case::docker("docker:sinkcheck-redis:local", Signal::INT)]
fn nothing_outlives_an_interrupted_run(#[case] server: &str, #[case] signal: Signal) {
    let (folder, temporary) = (tempdir().unwrap(), tempdir().unwrap());
    let adapter = r#"read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["cdc"]}'; read line; sleep 600 & echo stuck >&3; wait"#;
    let mut check = Command::new("sh");
    check.current_dir(folder.path()).env("TMPDIR", temporary.path()).stdout(Stdio::piped());
    check.args([
        "-c",
        r#"exec "$0" "$@" 3>&1 >output.txt 2>&1"#,
        BINARY,
        "check",
        "--server",
        server,
        "--timeout",
        "600",
    ]);
    check.args([
        "--filter",
        "cdc/tls",
        "--filter",
        "cdc/cluster",
        "--report",
        "json=report.json",
        "--",
        "sh",
        "-c",
        adapter,
    ]);
    let mut child = check.spawn().unwrap();
    let mut pipe = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(pipe.next().unwrap().unwrap(), "stuck");

    kill_process(Pid::from_child(&child), signal).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(128 + signal.as_raw()));
    assert!(pipe.all(|line| line.unwrap() == "stuck"));
    assert_eq!(std::fs::read_dir(temporary.path()).unwrap().count(), 0);
    assert_eq!(report(folder.path())["stopped"], "interrupted");
    if server.starts_with("docker") {
        assert_eq!(containers(child.id()), [""; 0]);
    }
}

/// The subject sends the signal as it starts, so the run is in progress.
#[cfg(target_os = "linux")]
#[rstest]
#[case::plain("", 129)]
#[case::nohup("nohup", 0)]
fn a_hang_up_stops_a_run_except_under_nohup(#[case] prefix: &str, #[case] status: i32) {
    crate::support::stop_ignoring_hang_up();
    let script = format!(
        r#"exec {prefix} "$0" check --server sim --filter cdc/nulls -- sh -c 'kill -HUP $1; exec "$0" reference' "$0" $$"#
    );
    let folder = tempdir().unwrap();
    finish(Command::new("sh").current_dir(folder.path()).args(["-c", &script, BINARY])).expect(status, &[]);
}

#[rstest]
#[case::sim("sim")]
#[ignore = "needs redis-server"]
#[case::local("local")]
fn processes_die_with_a_killed_run_and_the_next_removes_its_folders(#[case] server: &str) {
    let (folder, temporary) = (tempdir().unwrap(), tempdir().unwrap());
    let adapter = r#"read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["cdc"]}'; read line; sleep 60 & echo stuck >&3; wait"#;
    let mut check = Command::new("sh");
    check.current_dir(folder.path()).env("TMPDIR", temporary.path()).stdout(Stdio::piped());
    check.args(["-c", r#"exec "$0" "$@" 3>&1 >output.txt 2>&1"#, BINARY, "check", "--server", server]);
    let mut child = check.args(["--filter", "cdc/tls", "--", "sh", "-c", adapter]).spawn().unwrap();
    let mut pipe = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(pipe.next().unwrap().unwrap(), "stuck");

    let next_run = || finish(command(folder.path()).env("TMPDIR", temporary.path()).args(["check", "--filter", ONE]));
    let folders = || std::fs::read_dir(temporary.path()).unwrap().count();
    std::fs::create_dir(temporary.path().join("sinkcheck-redis-theirs")).unwrap();
    next_run().expect(0, &[]);
    assert!(folders() > 1, "a folder of a run that is alive was removed");

    child.kill().unwrap();
    child.wait().unwrap();
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pipe.count()));
    ended.recv_timeout(std::time::Duration::from_secs(20)).expect("a process has outlived the run");
    next_run().expect(0, &[]);
    assert!(folders() == 1 && temporary.path().join("sinkcheck-redis-theirs").exists());
}

#[test]
#[ignore = "needs Docker, and the image of scripts/build-image.sh"]
fn containers_listen_on_loopback_and_those_of_a_killed_run_are_removed_by_the_next() {
    let folder = tempdir().unwrap();
    let args = ["check", "--server", "docker:sinkcheck-redis:local", "--filter", ONE];
    let waits = r#"read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["cdc"]}'; cat >/dev/null"#;
    let mut child =
        command(folder.path()).args(args).args(["--", "sh", "-c", waits]).stderr(Stdio::piped()).spawn().unwrap();
    assert!(
        BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap().starts_with("server: docker")
    );
    let running = containers(child.id());
    assert!(running.len() == 1 && running[0].contains("127.0.0.1:") && !running[0].contains("0.0.0.0"), "{running:?}");
    child.kill().unwrap();
    child.wait().unwrap();
    run(folder.path(), &args).expect(0, &["1 passed"]);
    assert_eq!(containers(child.id()), [""; 0]);
}

/// The ports of each container that a process owns.
fn containers(owner: u32) -> Vec<String> {
    let listing =
        finish(Command::new("docker").args(["ps", "--all", "--format", r#"{{.Ports}} {{.Label "sinkcheck.owner"}}"#]));
    listing.expect(0, &[]).out.lines().filter(|line| line.ends_with(&format!("/{owner}"))).map(str::to_owned).collect()
}
