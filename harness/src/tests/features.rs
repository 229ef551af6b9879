//! Cargo builds a crate once, with the features of everyone who uses it. So a feature that we or our dependencies turn
//! on is also on in a user's sink, but only in its tests. This test finds those features, in a user's crate.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

/// The crates that a sink is likely to use, each with all the features that depending on us may turn on. Add a feature
/// only if it adds API or speed and changes nothing else. The crate's documentation names the few that do a little more.
const REVIEWED: &[(&str, &str)] = &[
    ("base64", "alloc simd-unsafe"),
    ("bigdecimal", ""),
    ("bytes", ""),
    ("chrono", ""),
    ("hyper", "client http1 http2 server"),
    ("indexmap", ""),
    ("jiff", "alloc"),
    ("log", ""),
    ("num-bigint", ""),
    ("redis", ""),
    ("regex", "perf* unicode*"),
    ("rustls", "tls12"),
    ("serde", "alloc derive serde_derive"),
    ("serde_json", "alloc"),
    ("time", "alloc formatting macros parsing serde serde-well-known"),
    ("tokio", "bytes fs io-util libc macros mio net process rt* signal* socket2 sync time tokio-macros windows-sys"),
    ("tokio-rustls", "tls12"),
    ("toml", "parse serde"),
    ("tracing", "attributes tracing-attributes"),
    ("url", "serde"),
];

/// Only the command needs these.
const HEAVY: &[&str] = &["clap_complete", "indicatif", "p12-keystore", "proptest", "testcontainers"];

#[test]
fn depending_on_us_turns_on_only_reviewed_features() {
    let crates = added_by("default-features = true");
    assert!(crates.contains_key("testcontainers") && crates.contains_key("rustls"), "{crates:?}");
    let mut unreviewed = Vec::new();
    for (name, reviewed) in REVIEWED {
        for feature in crates.get(*name).into_iter().flatten() {
            if !is_reviewed(feature, reviewed) {
                unreviewed.push(format!("{name}/{feature}"));
            }
        }
    }
    assert!(unreviewed.is_empty(), "a user's tests would get {unreviewed:?}, and the user's binary would not");
}

#[test]
fn without_default_features_a_test_compiles_at_most_190_crates() {
    let crates = added_by("default-features = false");
    assert!(crates.contains_key("sinkcheck"), "{crates:?}");
    for name in HEAVY {
        assert!(!crates.contains_key(*name), "a sink's test would compile {name}");
    }
    let count = tree("default-features = false", "normal,dev,build", "{p}").len();
    assert!(count <= 190, "{count} crates");
}

fn is_reviewed(feature: &str, reviewed: &str) -> bool {
    let mut patterns = ["default", "std"].into_iter().chain(reviewed.split(' '));
    patterns
        .any(|pattern| pattern == feature || pattern.strip_suffix('*').is_some_and(|start| feature.starts_with(start)))
}

/// The crates that are linked into the user's tests, with their features. The user's crate has no other dependency, so
/// all of them come from us.
fn added_by(options: &str) -> BTreeMap<String, Vec<String>> {
    let mut crates: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for line in tree(options, "normal,dev,no-proc-macro", "{p}|{f}") {
        let (name, _) = line.split_once(' ').unwrap();
        let (_, features) = line.rsplit_once('|').unwrap();
        crates.entry(name.into()).or_default().extend(features.split_terminator(',').map(String::from));
    }
    crates
}

/// The distinct lines of `cargo tree`, for a new crate that has us as a dev-dependency with these options.
fn tree(options: &str, edges: &str, format: &str) -> Vec<String> {
    let harness = env!("CARGO_MANIFEST_DIR");
    let user = tempfile::tempdir().unwrap();
    let manifest = format!(
        "[package]\nname = 'sink'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
         [dev-dependencies]\nsinkcheck = {{ path = '{harness}', {options} }}\n"
    );
    fs::write(user.path().join("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(harness).join("../Cargo.lock"), user.path().join("Cargo.lock")).unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--offline", "--color", "never", "--prefix", "none", "--edges", edges, "--format", format]);
    let output = cargo.current_dir(user.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let mut lines = Vec::from_iter(text.lines().map(|line| line.trim_end_matches(" (*)").to_owned()));
    lines.sort();
    lines.dedup();
    lines
}
