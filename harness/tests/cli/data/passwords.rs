//! No message holds a password, wherever its URL is given.

use rstest::rstest;
use sinkcheck_reference::sim::Simulator;

use super::{command, run};

/// Every part of each password holds `zq`. `SERVER` is replaced by the address of a simulator, which has no password.
const URLS: [&str; 9] = [
    "redis://:zq@SERVER",
    "rediss://app:zq@zq/zq#zq:zq zq=zq@SERVER/2",
    "redis://app:1 zq@SERVER",
    "redis://zq@SERVER",
    "redis://SERVER?password=zq zq",
    "redis:/:zq@SERVER",
    "app:zq@SERVER",
    "redis://:zqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzq@SERVER",
    "app:1 zq zqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzqzq@SERVER",
];

#[rstest]
fn a_url_in_the_wrong_place_is_not_repeated_with_its_password(
    #[values(
        "URL",
        "help URL",
        "encode URL",
        "encode --to URL",
        "encode --config URL",
        "encode --format=URL",
        "generate URL",
        "generate --count URL",
        "audit URL",
        "audit URL --report URL",
        "check URL",
        "check --filter cdc/nulls --server URL",
        "check --contract URL",
        "fuzz URL",
        "list --suite URL",
        "export folder URL"
    )]
    words: &str,
) {
    let (server, folder) = (Simulator::start().unwrap(), tempfile::tempdir().unwrap());
    for url in URLS.map(|url| url.replace("SERVER", &server.address().to_string())) {
        let arguments: Vec<_> = words.split(' ').map(|word| word.replace("URL", &url)).collect();
        let output = command(&[]).args(arguments).current_dir(&folder).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(2) && said.contains("error") && !said.contains("zq"), "{url}: {said}");
    }
}

#[test]
fn a_url_that_the_shell_split_is_not_repeated_either() {
    let run = run(&["encode", "redis://:zq", "zq@127.0.0.1"], "").ends(2, "unexpected argument 'PASSWORD@127.0.0.1'");
    assert!(!run.err.contains("zq"));
}

#[test]
fn a_url_given_as_a_stream_is_in_neither_the_summary_nor_a_report() {
    let (server, folder) = (Simulator::start().unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("report.json");
    let run = run(&["audit", &server.url(), URLS[1], "--report", &format!("json={}", path.display())], "");
    let said = run.ends(2, "rediss://app:PASSWORD@SERVER/2").out + &std::fs::read_to_string(path).unwrap();
    assert!(!said.contains("zq"), "{said}");
}
