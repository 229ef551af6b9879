//! What a new user meets: a report that says what to fix first, live output, slow adapters and containers.

use std::fs;

use rstest::rstest;
use tempfile::tempdir;

use super::*;

const PLAINEST: &str = "cdc/operations/an-insert-with-every-default";

/// Runs the reference behind a shell command that filters its requests.
pub(super) fn behind(folder: &Path, args: &[&str], filter: &str) -> Run {
    let script = format!("{filter} | \"$0\" reference");
    run(folder, &[&["check"], args, &["--", "sh", "-c", &script, BINARY]].concat())
}

/// A sink with two bugs: it drops before images, and writes all bytes in hex.
const TWO_BUGS: &str = r#"while read -r line; do printf '%s\n' "$line" | sed 's/"includeBeforeImage":true/"includeBeforeImage":false/; s/BASE64/HEX/'; done"#;
const SOME: [&str; 4] = ["--filter", "cdc/operations", "--filter", "cdc/values-flat/bytes"];

#[test]
fn failures_are_grouped_by_cause_and_can_be_listed_as_known() {
    let folder = tempdir().unwrap();
    let reports =
        ["--report", "known-failures=known.txt", "--report", "html=report.html", "--report", "json=report.json"];
    let first = behind(folder.path(), &[&SOME[..], &reports].concat(), TWO_BUGS).expect(1, &["Failures by cause"]);
    let summary = first.out.split_once("Failures by cause\n").unwrap().1;
    let sizes = Vec::from_iter(
        summary.lines().step_by(2).map_while(|line| line.trim().split_once("  ")?.0.parse::<usize>().ok()),
    );
    let failed = outcomes(folder.path()).iter().filter(|outcome| *outcome == "failed").count();
    assert!(sizes.is_sorted_by(|one, next| one >= next) && sizes.iter().sum::<usize>() == failed, "{summary}");
    assert!(summary.contains("OP-3: ") && summary.contains("VAL-8: ") && !summary.contains("Start with"), "{summary}");
    assert_eq!(first.out.matches("Rerun:").count(), sizes.len().min(5));
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("What to fix first") && page.contains(&format!("<tr><td>{}</td><td>", sizes[0])));

    let again = [&SOME[..], &["--known-failures", "known.txt", "--report", "known-failures=again.txt"]].concat();
    behind(folder.path(), &again, TWO_BUGS).expect(0, &[&format!("{failed} known failures")]);
    let ids = |file| {
        Vec::from_iter(
            fs::read_to_string(folder.path().join(file))
                .unwrap()
                .lines()
                .filter(|line| line.starts_with("cdc/"))
                .map(String::from),
        )
    };
    assert_eq!(ids("again.txt"), ids("known.txt"));
    run(folder.path(), &["audit", "redis://127.0.0.1:1", "--report", "known-failures=x"]).expect(2, &["only check"]);
}

#[test]
#[ignore = "needs python3"]
fn the_starters_first_run_is_short_and_says_where_to_start() {
    let folder = tempdir().unwrap();
    run(folder.path(), &["init", "python"]).expect(0, &[]);
    let adapter = ["--", "python3", "sinkcheck-adapter/adapter.py"];
    let whole =
        run(folder.path(), &[&["check"], &adapter[..]].concat()).expect(1, &[&format!("Start with {PLAINEST}.")]);
    assert!(whole.out.lines().count() + whole.err.lines().count() < 150, "{}", whole.out);
    run(folder.path(), &[&["check", "--fail-fast"], &adapter[..]].concat())
        .expect(1, &[PLAINEST, "0 passed, 1 failed"]);
}

#[test]
fn a_sink_that_never_reaches_the_tap_is_told_so() {
    let folder = tempdir().unwrap();
    let agrees = r#"n=0; while read -r line; do n=$((n+1)); echo "{\"id\":$n,\"ok\":true,\"protocol\":1,\"contracts\":[\"cdc\"]}"; done"#;
    run(folder.path(), &["check", "--filter", ONE, "--", "sh", "-c", agrees])
        .expect(1, &["never connected to the tap, at 127.0.0.1:"]);
    assert!(!behind(folder.path(), &SOME, TWO_BUGS).expect(1, &[]).out.contains("never connected"));
}

#[test]
fn verbose_shows_the_log_and_the_commands_and_no_password() {
    let folder = tempdir().unwrap();
    let args = ["--verbose", "--filter", "cdc/connection/a-username-signs-in-as-that-user*"];
    let run = behind(folder.path(), &args, r"{ printf 'starting \033[31m\n' >&2; cat; }");
    let run =
        run.expect(0, &["log: starting \\u{1b}[31m", "== cdc/connection/", "#1 > AUTH app (hidden)", "#1 < PONG"]);
    assert!(!run.err.contains("s3cret"), "{}", run.err);
}

/// The adapter is held up, as at a breakpoint, for longer than O-17 gives it to recover.
#[test]
#[ignore = "takes 12 s"]
fn debug_has_no_deadline() {
    let folder = tempdir().unwrap();
    let held = r#"while read -r line; do case $line in *'"write"'*) sleep 12;; esac; printf '%s\n' "$line"; done"#;
    let filter = ["--filter", "cdc/retries/a-timeout-is-retried-inside-the-write/with-nothing-applied"];
    std::thread::scope(|scope| {
        scope.spawn(|| behind(folder.path(), &filter, held).expect(1, &["did not recover"]));
        behind(folder.path(), &[&filter[..], &["--debug"]].concat(), held).expect(0, &["1 passed"]);
    });
}

/// No adapter answers until three have started.
#[test]
#[ignore = "slow"]
fn slow_adapters_start_side_by_side() {
    let folder = tempdir().unwrap();
    let waits = r#"{ : > "started-$$"; until [ "$(ls started-* | wc -l)" -ge 3 ]; do sleep 0.1; done; cat; }"#;
    behind(folder.path(), &["--jobs", "3", "--filter", "cdc/json"], waits).expect(0, &["0 failed"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_tap_listens_where_it_is_told_to() {
    let folder = tempdir().unwrap();
    let filters =
        ["--filter", ONE, "--filter", "cdc/tls/a-certificate-*authority*", "--filter", "cdc/retries/a-write-during-*"];
    let args = [&["--tap-host", "127.0.0.9"], &filters[..]].concat();
    behind(folder.path(), &args, "tee -a requests").expect(0, &["0 failed", "it needs this machine's loopback"]);
    assert!(fs::read_to_string(folder.path().join("requests")).unwrap().contains(r#""host":"127.0.0.9""#));
}

#[rstest]
#[case(&["--tap-host", "a b"], "a host name or an IPv4 address")]
#[case(&["--tap-host", "box", "--tap-bind", "0.0.0.0", "--server", "redis://127.0.0.1:1"], "the tap stays on loopback")]
#[case(&["--schedule", "cut-after@x"], "expected faults such as")]
#[case(&["--filter", "cdc/sizes/larger-still"], "need --deep")]
fn an_option_that_cannot_work_is_refused(#[case] args: &[&str], #[case] cause: &str) {
    run(tempdir().unwrap().path(), &[&["check"], args].concat()).expect(2, &[cause]);
}

#[test]
fn the_reference_as_a_program_reads_the_deepest_request() {
    let args = ["check", "--filter", "cdc/sizes/a-large-value/nested-110-levels", "--", BINARY, "reference"];
    run(tempdir().unwrap().path(), &args).expect(0, &["1 passed"]);
}
