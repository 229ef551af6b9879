//! `--to`, `audit` and `diff` on real servers: a cluster, TLS, and a user who may only read.

use std::time::{Duration, Instant};

use super::audit::{accused, report};
use super::{call, command, run};
use crate::support::Redis;

/// The first node serves the slots up to `last`, and the second any others.
fn cluster(last: u16) -> [Redis; 2] {
    let nodes = [(); 2].map(|()| Redis::start(&["--cluster-enabled", "yes", "--cluster-port", "SECOND"]));
    call::<()>(&nodes[0].url, &format!("CLUSTER ADDSLOTSRANGE 0 {last}"));
    if last < 16383 {
        call::<()>(&nodes[1].url, &format!("CLUSTER ADDSLOTSRANGE {} 16383", last + 1));
    }
    call::<()>(&nodes[0].url, &format!("CLUSTER MEET 127.0.0.1 {} {}", nodes[1].port, nodes[1].second_port));
    let deadline = Instant::now() + Duration::from_secs(60);
    while !nodes.iter().all(|node| call::<String>(&node.url, "CLUSTER INFO").contains("cluster_state:ok")) {
        assert!(Instant::now() < deadline, "the cluster does not form");
        std::thread::sleep(Duration::from_millis(50));
    }
    nodes
}

#[test]
#[ignore = "needs redis-server"]
fn any_node_of_a_cluster_works() {
    let nodes = cluster(8191);
    run(&["generate", "--count", "3000", "--to", &nodes[0].url], "").ends(0, "3000 changes were stored");
    assert!(nodes.iter().all(|node| call::<u64>(&node.url, "DBSIZE") > 0), "the streams are spread");
    run(&["audit", &nodes[1].url], "").ends(0, "3000 entries in 5 streams");
    let (changes, single) = (run(&["generate", "--count", "3000"], "").out, Redis::start(&[]));
    run(&["diff", "-", &nodes[1].url], &changes).ends(0, "the same: 3000 changes in 5 streams");
    run(&["generate", "--count", "2999", "--to", &single.url], "").ends(0, "");
    run(&["diff", &nodes[0].url, &single.url], "").ends(1, "different: 1 missing; 2999 the same");

    // The slot of `bar` is the first node's, and that of `foo` the second's.
    let change = |table| format!(r#"{{"table":"{table}","keys":[],"op":"insert","after":{{}}}}"#);
    call::<()>(&nodes[0].url, "SET bar text");
    let input = ["foo", "{foo}2", "bar", "{foo}2"].map(change).concat();
    run(&["encode", "--to", &nodes[0].url], input).ends(2, "2 changes were stored");

    // While a slot moves, its new keys are on the node that imports it.
    let [first, second] = nodes.each_ref().map(|node| call::<String>(&node.url, "CLUSTER MYID"));
    call::<()>(&nodes[0].url, &format!("CLUSTER SETSLOT 12182 IMPORTING {second}"));
    call::<()>(&nodes[1].url, &format!("CLUSTER SETSLOT 12182 MIGRATING {first}"));
    run(&["encode", "--to", &nodes[0].url], change("{foo}3")).ends(0, "1 change was stored");
    run(&["audit", &nodes[0].url, "foo", "{foo}3"], "").ends(0, "2 entries in 2 streams");
    run(&["diff", "-", &nodes[0].url, "{foo}3"], change("{foo}3")).ends(0, "the same: 1 change in 1 stream");

    let id: String = call(&nodes[1].url, "XADD foo * _op insert");
    assert_eq!(accused(&report(&nodes[0].url, 1)), [format!(r#"FLAT-2 ["{id}"]"#)]);
}

#[test]
#[ignore = "needs redis-server"]
fn tls_is_verified_and_audit_needs_no_right_to_write() {
    let (folder, signed) =
        (tempfile::tempdir().unwrap(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let [certificate, key] =
        [("cert.pem", signed.cert.pem()), ("key.pem", signed.signing_key.serialize_pem())].map(|(name, pem)| {
            std::fs::write(folder.path().join(name), pem).unwrap();
            folder.path().join(name).display().to_string()
        });
    let redis = Redis::start(&[
        "--tls-port",
        "SECOND",
        "--tls-auth-clients",
        "no",
        "--tls-cert-file",
        &certificate,
        "--tls-key-file",
        &key,
    ]);
    call::<()>(&redis.url, "ACL SETUSER reader on >hunter2 ~* +ping +scan +xrange");
    let url = |user: &str| format!("rediss://{user}127.0.0.1:{}", redis.second_port);

    run(&["generate", "--to", &url("")], "").ends(2, "TLS failed");
    run(&["generate", "--count", "3000", "--to", &(url("") + "#insecure")], "").ends(0, "3000 changes were stored");
    let audit = command(&["audit", &url("reader:hunter2@")]).env("SSL_CERT_FILE", &certificate).output().unwrap();
    let said = String::from_utf8([audit.stdout, audit.stderr].concat()).unwrap();
    assert!(
        audit.status.success() && said.contains("3000 entries in 5 streams") && !said.contains("hunter2"),
        "{said}"
    );
    let reader = url("reader:hunter2@") + "#insecure";
    run(&["diff", &redis.url, &reader], "").ends(2, "NOPERM");
    call::<()>(&redis.url, "ACL SETUSER reader +xinfo|stream");
    run(&["diff", &redis.url, &reader], "").ends(0, "the same: 3000 changes in 5 streams");
    run(&["diff", &url(""), &redis.url], "").ends(2, "TLS failed");
    assert!(!run(&["audit", &(url("reader:hunter3@") + "#insecure")], "").ends(2, "WRONGPASS").err.contains("hunter3"));
}

#[test]
#[ignore = "needs redis-server"]
fn a_cluster_conforms_only_if_all_of_it_was_read() {
    let [first, second] = cluster(8191);
    for node in [&first, &second] {
        call::<()>(&node.url, "ACL SETUSER app on >hunter2 ~* +@read +@connection +xadd");
        call::<()>(&node.url, "ACL SETUSER shop on >hunter2 ~shop:* +@all");
    }
    let url = |user| first.url.replace("//", &format!("//{user}:hunter2@"));

    // With no list of the slots, redirections still lead to a stream that is named.
    run(&["generate", "--to", &url("app")], "").ends(0, "1000 changes were stored");
    run(&["audit", &url("app")], "").ends(2, "the user needs CLUSTER SLOTS");
    let streams = ["shop:customers", "shop:products", "shop:orders", "shop:order_lines", "lab:samples"];
    run(&[&["audit", &url("app")], &streams[..]].concat(), "").ends(0, "1000 entries in 5 streams");
    run(&["audit", &url("shop")], "").ends(2, "lab:samples: could not be judged: Redis answered NOPERM");

    let port = second.port;
    drop(second);
    run(&["audit", &first.url], "").ends(2, &format!("cannot connect to 127.0.0.1:{port}"));
    call::<()>(&first.url, "CONFIG SET cluster-require-full-coverage no");
    call::<()>(&first.url, "CLUSTER DELSLOTSRANGE 8192 16383");
    run(&["audit", &first.url], "").ends(2, "serves the slot 8192");
}

#[test]
#[ignore = "needs redis-server"]
fn a_node_that_imports_its_first_slot_is_read_too() {
    let nodes = cluster(16383);
    let change = |table| format!(r#"{{"table":"{table}","keys":[],"op":"insert","after":{{}}}}"#);
    let [old, new] = nodes.each_ref().map(|node| call::<String>(&node.url, "CLUSTER MYID"));
    call::<()>(&nodes[1].url, &format!("CLUSTER SETSLOT 12182 IMPORTING {old}"));
    call::<()>(&nodes[0].url, &format!("CLUSTER SETSLOT 12182 MIGRATING {new}"));
    run(&["encode", "--to", &nodes[0].url], change("bar") + &change("foo")).ends(0, "2 changes were stored");
    run(&["audit", &nodes[0].url], "").ends(0, "2 entries in 2 streams");
}
