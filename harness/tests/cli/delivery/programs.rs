//! Programs that do not start, do not work, or do not end.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::wait_until;

/// The processes whose ids are in the file `pids` have ended. A zombie has.
#[track_caller]
pub(super) fn assert_ended(folder: &Path) {
    let ids = fs::read_to_string(folder.join("pids")).unwrap();
    assert!(!ids.trim().is_empty());
    for id in ids.split_whitespace() {
        wait_until(|| fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z ")));
    }
}

#[test]
fn a_missing_program_does_not_start() {
    let folder = folder();
    let run = finish(check(folder.path(), NO_FAULT).args(["--", "no-such-program", "{url}"]));
    run.expect(2, &[r#"the program does not start: "no-such-program""#]);
}

#[rstest]
#[case::exits("echo no such module >&2; exit 3", &["does not start", "exit status: 3", "no such module"])]
#[case::crashes_and_leaves_a_helper("sleep 600 >&- & echo $! >>pids; exit 3", &["does not start"])]
#[case::forks("sleep 600 & echo $! >>pids", &["the program forks"])]
#[case::becomes_a_daemon("setsid sleep 600 &>/dev/null & echo $! >>pids", &["the program forks"])]
fn a_program_that_exits_at_once_is_told_why_it_cannot_be_judged(#[case] script: &str, #[case] words: &[&str]) {
    let folder = folder();
    driver(folder.path(), NO_FAULT, &[], &format!("echo $$ >>pids; {script}")).expect(2, words);
    assert_ended(folder.path());
}

#[rstest]
#[case::never_reads("trap '' TERM; sleep 600", &["never read its standard input"])]
#[case::never_connects("cat >/dev/null", &["never connected"])]
#[case::floods_its_output("yes", &["flooded its log"])]
#[case::floods_one_line("cat /dev/zero", &["flooded its log"])]
#[case::floods_its_errors("yes >&2", &["flooded its log"])]
#[case::writes_nothing(". ./redis.sh; cat >/dev/null", &["but wrote nothing", "No key appeared"])]
#[case::writes_no_token(
    ". ./redis.sh; redis SET counter 1; echo my last words; cat >/dev/null",
    &["no event was found", "SET counter 1 -> OK", r#"the string "counter""#, "my last words"],
)]
#[ignore = "slow"]
fn a_program_that_stores_nothing_is_told_why_it_cannot_be_judged(#[case] script: &str, #[case] words: &[&str]) {
    let folder = folder();
    driver(folder.path(), NO_FAULT, &SHORT, &format!("echo $$ >>pids; {script}")).expect(2, words);
    assert_ended(folder.path());
}

#[rstest]
#[case::output("")]
#[case::errors(">&2")]
#[ignore = "slow"]
fn a_flood_beside_correct_work_is_only_a_warning(#[case] redirect: &str) {
    let script = format!(r#". ./redis.sh; noise=$(yes stack | head -8000); deliver eval 'echo "$noise" {redirect}'"#);
    driver(folder().path(), NO_FAULT, &[], &script).expect(0, &["1 passed", "floods its log"]);
}

#[test]
#[ignore = "slow"]
fn a_program_that_ignores_sigterm_is_killed() {
    let (folder, script) = (folder(), "trap '' TERM; echo $$ >pids; . ./redis.sh; deliver; exec sleep 600");
    driver(folder.path(), NO_FAULT, &[], script).expect(0, &["ignored SIGTERM"]);
    assert_ended(folder.path());
}

/// The worker acknowledges each event at once, and stores the last one only after a SIGTERM and a pause.
#[rstest]
#[case::in_its_group("")]
#[case::in_a_new_session("setsid")]
#[ignore = "slow"]
fn a_worker_behind_a_wrapper_gets_sigterm_and_time_to_finish(#[case] prefix: &str) {
    let folder = folder();
    let worker = r#". ./redis.sh
        save() { [ -z "$held" ] || redis RPUSH events "$held"; }
        trap 'stop=1' TERM
        until [ "$stop" ]; do
            read -r -t 1 event || { (($? > 128)) && continue; break; }
            save; held=$event; echo "ack $event"
        done
        exec >&-; sleep 0.5; save"#;
    fs::write(folder.path().join("worker.sh"), worker).unwrap();
    let script = format!("{prefix} bash worker.sh $1 <&0 & exec >&-; wait");
    driver(folder.path(), SIGTERM, &["--recovers-within", "5"], &script).expect(0, &["1 passed"]);
}

#[test]
fn nothing_outlives_ctrl_c() {
    let (folder, temporary) = (folder(), tempdir().unwrap());
    let script = "trap '' INT TERM; setsid sleep 600 & echo $$ $! >new; mv new pids; wait";
    let mut check = check(folder.path(), NO_FAULT);
    check.env("TMPDIR", temporary.path()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = check.args(["--", "bash", "-c", script, "{port}"]).spawn().unwrap();
    wait_until(|| folder.path().join("pids").exists());
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_ended(folder.path());
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
}

#[test]
fn a_command_that_the_simulator_lacks_is_named() {
    let (folder, script) = (folder(), ". ./redis.sh; redis EVAL 'return 1' 0; exit 1");
    driver(folder.path(), NO_FAULT, &[], script).expect(2, &["needs EVAL, which the simulator lacks"]);
    assert_eq!(outcomes(folder.path()), ["error"]);
}
