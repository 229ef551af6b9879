//! The processes that a killed run leaves.

use std::process::Child;

use super::*;

const STARTS_A_DAEMON: &str = "setsid sh -c 'echo $$ >new; mv new pid; exec sleep 120' & exec sleep 120";

/// A run whose subject has started a daemon, and the daemon's id.
fn start(folder: &Path, scenario: &str, argument: &str) -> (Child, String) {
    let mut check = command(folder);
    check.args(["check", "--timeout", "120", "--filter", scenario, "--", "sh", "-c", STARTS_A_DAEMON, argument]);
    let check = check.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.join("pid").exists());
    (check, fs::read_to_string(folder.join("pid")).unwrap().trim().to_owned())
}

/// A zombie has no command line.
fn is_running(id: &str) -> bool {
    fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[rstest]
#[case::driver(NO_FAULT, "{port}")]
#[case::adapter(CDC, "adapter")]
fn a_daemon_ends_at_the_first_run_after_its_own_was_killed(#[case] scenario: &str, #[case] argument: &str) {
    let folder = tempdir().unwrap();
    let (mut check, daemon) = start(folder.path(), scenario, argument);
    run(folder.path(), &["check", "--filter", CDC]).expect(0, &[]);
    let outlived_another_run = is_running(&daemon);
    check.kill().unwrap();
    check.wait().unwrap();
    assert!(outlived_another_run);
    run(folder.path(), &["check", "--filter", CDC]).expect(0, &[]);
    wait_until(|| !is_running(&daemon));
}

#[test]
fn a_process_of_a_run_in_another_pid_namespace_is_left_alone() {
    let folder = tempdir().unwrap();
    let mut other = Command::new("cat");
    other.env("SINKCHECK_RUN", "4194303,1,pid:[1]time:[1]").stdin(Stdio::piped());
    let mut other = other.spawn().unwrap();
    run(folder.path(), &["check", "--filter", CDC]).expect(0, &[]);
    drop(other.stdin.take());
    assert!(other.wait().unwrap().success());
}
