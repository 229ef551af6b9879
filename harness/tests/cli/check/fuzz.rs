//! `fuzz`, as a command. Its cases and its shrinking are tested beside its code.

use std::fs;

use rstest::rstest;

use super::{BINARY, run};

#[test]
fn shards_add_up_and_a_run_that_passes_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (shard, passed) in [("1/2", "seed 5: 4 passed"), ("2/2", "seed 5: 3 passed")] {
        let args = ["fuzz", "--seed", "5", "--cases", "7", "--shard", shard, "--", BINARY, "reference"];
        run(folder.path(), &args).expect(0, &[passed, "conforms to cdc on the simulator"]);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[rstest]
#[case(&["--cases", "0"], "--cases")]
#[case(&["--cases", "1", "--shard", "2/2"], "this shard has no case")]
#[case(&["--out", "file/inside"], "file is not a folder")]
#[case(&["--", "./no-such-adapter"], "no-such-adapter")]
fn what_cannot_be_judged_ends_with_2(#[case] args: &[&str], #[case] cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    run(folder.path(), &[&["fuzz"], args].concat()).expect(2, &[cause]);
}

#[cfg(unix)]
#[test]
fn a_failure_is_saved_and_its_printed_seed_replays() {
    let folder = tempfile::tempdir().unwrap();
    let says_yes = r#"n=0; while read -r _; do n=$((n+1)); echo "{\"id\":$n,\"ok\":true,\"protocol\":1,\"contracts\":[\"cdc\"]}"; done"#;
    let judge = |args: &[&str]| run(folder.path(), &[args, &["--jobs", "1", "--", "sh", "-c", says_yes]].concat());
    let first = judge(&["fuzz"]).expect(1, &["FAILED cdc/fuzz-", "wrote fuzz-failures/features/cdc/fuzz-"]);
    judge(&["check", "--suite", "fuzz-failures", "--no-builtin"]).expect(1, &["0 passed, 1 failed"]);

    let seed = first.err.lines().find_map(|line| line.strip_prefix("seed: ")).unwrap();
    let saved: Vec<_> = first.out.lines().filter(|line| line.starts_with("wrote ")).collect();
    judge(&["fuzz", "--seed", seed]).expect(1, &saved);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_says_how_far_it_came() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let folder = tempfile::tempdir().unwrap();
    let mut command = super::command(folder.path());
    command.args(["fuzz", "--seed", "1", "--cases", "100000"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().starts_with("server:")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(said.contains("stopped early: interrupted") && said.contains("could not be judged"), "{said}");
    assert_eq!(output.status.code(), Some(130));
}
