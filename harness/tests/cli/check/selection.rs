//! Choosing scenarios, and the usage errors around that.

use rstest::rstest;
use tempfile::tempdir;

use super::*;

#[test]
fn the_reference_conforms_behind_its_own_adapter() {
    let folder = tempdir().unwrap();
    let args = ["check", "--filter", ONE, "--report", "json=report.json", "--", BINARY, "reference"];
    let run = run(folder.path(), &args).expect(0, &["1 passed, 0 failed", "conforms to cdc on the simulator"]);
    assert!(run.err.starts_with("server: sim, the simulator\n"));
    let report = report(folder.path());
    assert_eq!(
        (&report["suite"], &report["subject"]["name"]),
        (&env!("CARGO_PKG_VERSION").into(), &"sinkcheck-reference".into())
    );
    assert_eq!((&report["server"]["kind"], &report["scenarios"][0]["id"]), (&"sim".into(), &ONE.into()));
    assert_eq!(report["scenarios"][0]["rules"][0], "FLAT-5");
}

#[rstest]
#[case(&["--filter", "cdc/nulls/a-null-colum-is-listed"], "the nearest id is cdc/nulls/a-null-column-is-listed")]
#[case(&["--filter", ONE, "--filter", "nulls"], "try '*nulls*'")]
#[case(&["--filter", "cdc/open-points"], "need --strict")]
#[case(&["--tags", "@FLAT-55"], "the nearest is \"FLAT-5\"")]
#[case(&["--tags", "@FLAT-5 and"], "bad --tags")]
#[case(&["--tags", "@FLAT-5 and @CONN-8"], "no scenario is selected")]
#[case(&["--contract", "cbc"], "the nearest is \"cdc\"")]
#[case(&["--no-builtin"], "add --suite DIR")]
#[case(&["--suite", "nowhere"], "cannot read the folder")]
#[case(&["--server", "locl"], "unknown server \"locl\"")]
#[case(&["--filter", ONE, "--server", "local:/no/such/program"], "cannot start /no/such/program")]
#[case(&["--report", "xml=out.xml"], "unknown format")]
#[case(&["--known-failures", "nothing.txt"], "nothing.txt: cannot read")]
#[case(&["--shard", "3/2"], "K from 1 to N")]
#[case(&["--", "/no/such/adapter"], "cannot start the adapter")]
fn what_cannot_be_judged_exits_with_2(#[case] args: &[&str], #[case] cause: &str) {
    let run = finish(command(tempdir().unwrap().path()).arg("check").args(args)).expect(2, &[cause]);
    assert_eq!(run.out, "");
}

#[test]
fn what_is_unsupported_is_not_passed() {
    let folder = tempdir().unwrap();
    let cluster = ["check", "--report", "json=report.json", "--filter", "cdc/cluster/the-database-is-ignored"];
    run(folder.path(), &cluster).expect(2, &["0 passed", "needs a real cluster", "could not be judged"]);
    run(folder.path(), &[&cluster[..], &["--filter", ONE]].concat()).expect(0, &["1 passed, 0 failed, 1 unsupported"]);
    assert_eq!(outcomes(folder.path()), ["unsupported", "passed"]);
}

#[test]
fn shards_partition_the_selection() {
    let folder = tempdir().unwrap();
    let list = |more: &[&str]| {
        let run = run(folder.path(), &[&["list", "--tags", "FLAT-5 and not (@FLAT-6 or @JSON-4)"], more].concat());
        run.expect(0, &[]).out.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let (mut whole, mut parts) = (list(&[]), [list(&["--shard", "1/2"]), list(&["--shard", "2/2"])].concat());
    whole.sort();
    parts.sort();
    assert!(whole.iter().any(|id| id == ONE) && whole.iter().all(|id| !id.contains("any-type")));
    assert_eq!(parts, whole);
}

#[test]
fn steps_are_listed() {
    run(tempdir().unwrap().path(), &["steps"]).expect(0, &["Then  the streams match the golden file"]);
}

#[test]
fn with_ci_set_auto_does_not_fall_back_to_the_simulator() {
    let folder = tempdir().unwrap();
    let bare = || {
        let mut command = command(folder.path());
        let no_docker = format!("unix://{}/none.sock", folder.path().display());
        command.args(["check", "--server", "auto", "--filter", ONE]).env("PATH", "").env("DOCKER_HOST", no_docker);
        command
    };
    finish(&mut bare()).expect(0, &["server: sim", "not docker: ", "not local: "]);
    finish(bare().env("CI", "true")).expect(2, &["no server is available"]);
}

/// Users keep ids in files, so a built-in id is never removed. New ids are added to the list.
#[test]
fn no_released_id_is_lost() {
    let list = |more: &[&str]| run(tempdir().unwrap().path(), &[&["list", "--strict", "--deep"], more].concat());
    let mut listed = list(&["--contract", "all"]).expect(0, &[]).out;
    for contract in ["delivery", "processing"] {
        for topology in ["sentinel", "cluster"] {
            listed += &list(&["--contract", contract, "--topology", topology, "--tls"]).expect(0, &[]).out;
        }
    }
    let listed: std::collections::HashSet<_> = listed.lines().collect();
    let lost: Vec<_> = include_str!("released-ids.txt").lines().filter(|id| !listed.contains(id)).collect();
    assert!(lost.is_empty(), "{lost:#?}");
}
