//! `--topology` and `--tls`: which scenarios they select, and what is refused before a run.

use sinkcheck::{Check, Subject};

use super::*;

const DRIVER: [&str; 3] = ["--", "true", "{url}"];
const IMAGE: &str = "docker:sinkcheck-redis:local";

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

const TLS: &str = "delivery/tls/a-new-certificate";
const FAILOVER: &str = "delivery/failover/the-primary-is-killed";
const MIGRATION: &str = "delivery/cluster/a-slot-migrates";
const RESTART: &str = "delivery/server/a-restart";

fn list(options: &str) -> Run {
    finish(command(folder().path()).args(["list", "--contract", "delivery"]).args(options.split_whitespace()))
}

#[rstest]
#[case("", &[NO_FAULT, RESTART])]
#[case("--topology sentinel", &[NO_FAULT, FAILOVER])]
#[case("--topology cluster --tls", &[NO_FAULT, TLS, FAILOVER, MIGRATION])]
fn only_the_scenarios_that_apply_are_selected(#[case] options: &str, #[case] expected: &[&str]) {
    let listed = list(options).expect(0, &[]).out;
    let mut selected = vec![NO_FAULT, TLS, FAILOVER, MIGRATION, RESTART];
    selected.retain(|id| listed.lines().any(|line| line == *id));
    assert_eq!(selected, expected);
}

#[rstest]
#[case(TLS, "", "--tls")]
#[case(FAILOVER, "", "--topology sentinel or cluster")]
#[case(MIGRATION, "--topology sentinel", "--topology cluster")]
#[case(RESTART, "--topology cluster", "--topology single")]
fn a_filter_for_other_servers_names_the_option(#[case] id: &str, #[case] options: &str, #[case] needed: &str) {
    list(&format!("--filter {id} {options}")).ends(2, &format!("matches only scenarios that need {needed}\n"));
}

#[test]
fn a_shard_is_a_part_of_what_applies() {
    let filters = format!("--filter {NO_FAULT} --filter delivery/{{tls/*,basics/no-fault}}");
    list(&format!("{filters} --shard 2/2")).ends(2, "the selection has only 1 scenario");
}

#[test]
fn a_run_with_tls_says_so_and_takes_the_known_failures_of_another_topology() {
    let folder = folder();
    fs::write(folder.path().join("known.txt"), MIGRATION).unwrap();
    let options = ["--contract", "delivery", "--topology", "single", "--tls", "--known-failures", "known.txt"];
    finish(check(folder.path(), NO_FAULT).args(options)).ends(0, "conforms to delivery on the simulator with TLS");
    assert_eq!(report(folder.path())["tls"], true);
    let rerun = result(folder.path())["rerun"].to_string();
    assert!(rerun.contains("--topology single --tls"), "{rerun}");
}

#[test]
#[ignore = "needs redis-server"]
fn a_program_with_one_address_is_not_judged_without_it() {
    let folder = folder();
    let mut check = check(folder.path(), "delivery/failover/the-first-address-is-down-at-the-start");
    check.args(["--server", "local", "--topology", "cluster"]).args(DRIVER);
    finish(&mut check).expect(2, &["1 unsupported", "it does not use {nodes}"]);
}

/// The replicas and the Sentinels find the primary inside the container, at the address that the program is told too.
#[test]
#[ignore = "needs Docker, redis-cli, and the image of scripts/build-image.sh"]
fn sentinel_runs_in_a_container() {
    let script = r#"port=$(redis-cli -p "$1" SENTINEL GET-MASTER-ADDR-BY-NAME sinkcheck | tail -n 1)
        . ./redis.sh "$port"; deliver"#;
    driver(folder().path(), NO_FAULT, &["--server", IMAGE, "--topology", "sentinel"], script).ends(0, "with Sentinel");
}

#[test]
#[ignore = "needs Docker, and the image of scripts/build-image.sh"]
fn a_cluster_runs_in_a_container() {
    let options = ["--contract", "delivery", "--server", IMAGE, "--topology", "cluster"];
    finish(check(folder().path(), NO_FAULT).args(options)).ends(0, "as a cluster");
}
