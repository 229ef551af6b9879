//! `--topology` and `--tls`: which scenarios they select, and what is refused before a run.

use sinkcheck::{Check, Subject};

use super::*;

const DRIVER: [&str; 3] = ["--", "true", "{url}"];

#[rstest]
#[case::misspelled("--topology clutser", "cluster")]
#[case::simulator("--topology cluster", "the simulator has no replicas: use --server local or docker")]
#[case::promise("--promise survives-failover", "survives-failover needs a real primary and a replica")]
#[case::remote("--topology sentinel --tap-host localhost", "does not work with --tap-host")]
fn what_cannot_be_set_up_is_refused_before_the_run(#[case] options: &str, #[case] cause: &str) {
    let folder = folder();
    let run = finish(check(folder.path(), NO_FAULT).args(options.split(' ')).args(DRIVER));
    assert_eq!(run.ends(2, cause).out, "");
}

#[rstest]
fn an_external_server_is_refused_before_anything_connects_to_it(
    #[values("--topology=sentinel", "--promise=survives-failover")] option: &str,
) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("redis://{}", listener.local_addr().unwrap());
    let folder = folder();
    finish(check(folder.path(), NO_FAULT).args(["--server", &url, option]).args(DRIVER))
        .ends(2, "an external server is never reconfigured or stopped");
    assert!(listener.accept().is_err());
}

#[test]
fn auto_does_not_fall_back_to_the_simulator() {
    let folder = folder();
    let mut check = check(folder.path(), NO_FAULT);
    check.env("PATH", "").env("DOCKER_HOST", format!("unix://{}/none.sock", folder.path().display()));
    check.args(["--server", "auto", "--contract", "delivery", "--topology", "cluster"]);
    finish(&mut check).expect(2, &["found only the simulator", "install redis-server or start Docker"]);
}

#[test]
fn a_subject_that_cannot_use_the_servers_is_refused() {
    let refusal = |subject: Subject, ask: fn(Check) -> Check| {
        ask(Check::new(subject).contract("delivery").server("sim")).run().unwrap_err().to_string()
    };
    let sentinel = refusal(Subject::reference(), |check| check.topology("sentinel"));
    assert!(sentinel.contains("sentinel needs a driver or a profile"), "{sentinel}");
    let cluster = refusal(Subject::reference().unsupported("cluster"), |check| check.topology("cluster"));
    assert!(cluster.contains("declares cluster unsupported"), "{cluster}");
    let tls = refusal(Subject::reference().unsupported("tls"), Check::tls);
    assert!(tls.contains("declares tls unsupported"), "{tls}");
}

#[rstest]
fn the_options_belong_to_delivery(#[values("check", "list")] command: &str) {
    run(folder().path(), &[command, "--tls"]).ends(2, "--topology and --tls need --contract delivery");
}
