//! Exit status 0 is earned: what was not judged is said, and what binds and could not be judged gives status 2.

use std::io;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use super::*;

fn last_line(run: &Run) -> &str {
    run.out.lines().last().unwrap()
}

#[test]
fn the_last_line_says_what_was_not_judged() {
    let folder = folder();
    let options = ["--filter", "delivery/promises", "--filter", "delivery/server/a-restart"];
    let run = driver(folder.path(), NO_FAULT, &options, ". ./redis.sh; deliver").expect(0, &[]);
    assert!(
        last_line(&run).ends_with("; 5 of 6 scenarios were unsupported: 4 in delivery/promises, 1 in delivery/server")
    );
    let filtered = &report(folder.path())["filtered"];
    assert!(filtered["selected"] == 6 && filtered["of"].as_u64().unwrap() > 50, "{filtered}");
    assert!(last_line(&run).contains(&format!("; filtered to 6 of {} scenarios", filtered["of"])), "{}", run.out);

    let run = finish(check(folder.path(), "cdc/tour").args(["--filter", "cdc/cluster"])).expect(0, &[]);
    assert!(last_line(&run).contains("unsupported: ") && last_line(&run).ends_with(" in cdc/cluster"), "{}", run.out);
}

#[test]
fn a_simulator_that_nobody_asked_for_gives_no_verdict_on_delivery() {
    let folder = folder();
    let without_servers = |options: &[&str]| {
        let mut check = command(folder.path());
        check.env_remove("SINKCHECK_SERVER").env_remove("CI").env("PATH", folder.path());
        check.env("DOCKER_HOST", format!("unix://{}/no-docker.sock", folder.path().display()));
        finish(check.arg("check").args(options))
    };
    without_servers(&["--contract", "delivery", "--filter", NO_FAULT, "--filter", "delivery/server/a-restart"])
        .expect(2, &["`auto` found only the simulator", "1 passed", "could not be judged"]);
    without_servers(&["--filter", "cdc/tour", "--filter", "cdc/cluster"])
        .expect(0, &["conforms to cdc on the simulator"]);
}

/// The driver is only a client, as `docker run` is. The test starts the real program, which no signal reaches.
#[rstest]
#[ignore = "needs python3"]
fn a_signal_that_does_not_reach_the_program_is_not_judged(#[values(SIGTERM, "delivery/stop/sigkill")] scenario: &str) {
    const CLIENT: &str = "import os, socket, sys, threading
daemon = socket.socket(socket.AF_UNIX)
daemon.connect('daemon')
daemon.sendall(sys.argv[1].encode() + b'\\n')
def send():
    while data := os.read(0, 4096): daemon.sendall(data)
    daemon.shutdown(socket.SHUT_WR)
threading.Thread(target=send, daemon=True).start()
while data := daemon.recv(4096): os.write(1, data)";
    let folder = folder();
    let daemon = UnixListener::bind(folder.path().join("daemon")).unwrap();
    let home = folder.path().to_owned();
    std::thread::spawn(move || -> io::Result<()> {
        loop {
            let client = std::os::fd::OwnedFd::from(daemon.accept()?.0);
            let mut program = Command::new("bash");
            program.args(["-c", "read -r port; . ./redis.sh $port; deliver"]).current_dir(&home).stderr(Stdio::null());
            program.stdin(client.try_clone()?).stdout(client).status()?;
        }
    });
    let mut check = check(folder.path(), scenario);
    finish(check.args(["--promise", "survives-kill", "--", "python3", "-c", CLIENT, "{port}"]))
        .expect(2, &["a signal does not reach the process that uses Redis"]);
}

/// It finishes the event in its hands at SIGTERM, and leaves the others in its input.
#[test]
#[ignore = "needs python3"]
fn unread_events_are_known_without_fionread() {
    let folder = folder();
    let script = r#"import os, select, signal, socket, sys
redis = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
stops = []
signal.signal(signal.SIGTERM, lambda *_: stops.append(1))
while not stops:
    if select.select([0], [], [], 0.05)[0]:
        event = os.read(0, 19)
        if not event: break
        redis.sendall(b"RPUSH events " + event)
        redis.recv(100)"#;
    fs::write(folder.path().join("sink.py"), script).unwrap();
    fs::write(folder.path().join("p.toml"), "command = ['python3', 'sink.py', '{port}']\nacknowledges = false")
        .unwrap();
    let mut check = Command::new("python3");
    check.args(["-c", include_str!("no_fionread.py"), BINARY, "check", "--server", "sim", "--recovers-within", "3"]);
    finish(check.current_dir(folder.path()).args(["--filter", SIGTERM, "--profile", "p.toml"]))
        .expect(0, &["1 passed"]);
}
