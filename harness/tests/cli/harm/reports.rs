//! A report replaces no input, and nothing that a CI step wrote before.

use super::*;

const SET_UP: &str = r#"sinkcheck generate --count 3 > c.jsonl; ln -s c.jsonl soft; ln c.jsonl hard
    echo '{}' > config.json; echo '# none' > known.txt; echo 'exit 1' > sink.sh; chmod +x sink.sh
    sinkcheck init suite acme; mkdir -p acme/golden/acme p; echo page > acme/golden/acme/page.md
    echo a > p/a.conf; cp sink.sh p/run.sh
    printf '%s\n' "command = ['sh', '{profile}/run.sh', '{url}']" "files = ['a.conf']" > p/p.toml"#;

#[rstest]
#[case("c.jsonl", "diff --report json=c.jsonl c.jsonl URL")]
#[case("c.jsonl", "diff --report json=soft c.jsonl URL")]
#[case("hard", "diff --report json=hard soft URL")]
#[case("c.jsonl", "diff --report json=new/../c.jsonl c.jsonl URL")]
#[case("c.jsonl", "diff --report json=c.jsonl - URL < c.jsonl")]
#[case("c.jsonl", "diff --report json=/dev/fd/3 c.jsonl URL 3>> c.jsonl")]
#[case("config.json", "diff --config config.json --report html=config.json c.jsonl URL")]
#[case("config.json", "audit --config config.json --report junit=./config.json URL")]
#[case("known.txt", "check --filter CDC --known-failures known.txt --report json=known.txt")]
#[case("sink.sh", "check --report known-failures=sink.sh -- sh sink.sh")]
#[case("sink.sh", "check --report json=sink.sh -- sh -c 'exec ./sink.sh'")]
#[case("config.json", "check --report json=config.json -- sh sink.sh --config=config.json")]
#[case("p/p.toml", "check --profile p/p.toml --report json=p/p.toml")]
#[case("p/a.conf", "check --profile p/p.toml --report json=p/a.conf")]
#[case("p/run.sh", "check --profile p/p.toml --report json=p/run.sh")]
#[case("acme/contracts/acme.md", "check --suite acme --report markdown=acme/contracts/acme.md")]
#[case("acme/golden/acme/page.md", "check --suite acme --report markdown=acme/golden/acme/page.md")]
#[case("acme/features/acme/keys.feature", "check --suite acme --report json=acme/features/acme/keys.feature")]
#[case("c.jsonl", "encode c.jsonl >> hard")]
#[case("c.jsonl", "encode < c.jsonl >> c.jsonl")]
#[case("config.json", "generate --config config.json >> config.json")]
#[case("sink.sh", "fuzz -- sh sink.sh >> sink.sh")]
fn nothing_is_written_to_an_input(#[case] input: &str, #[case] line: &str) {
    let folder = tempdir().unwrap();
    let server = sinkcheck_reference::sim::Simulator::start().unwrap();
    shell(folder.path(), SET_UP).expect(0, &[]);
    let before = fs::read(folder.path().join(input)).unwrap();
    let line = line.replace("URL", &format!("redis://{}", server.address())).replace("CDC", CDC);
    shell(folder.path(), &format!("sinkcheck {line}")).expect(2, &[", which is "]);
    assert_eq!(fs::read(folder.path().join(input)).unwrap(), before);
}

#[test]
fn a_report_does_not_become_a_page() {
    let line = "sinkcheck init suite acme; mkdir acme/golden; sinkcheck check --suite acme --report markdown=acme/golden/a/b.md";
    shell(tempdir().unwrap().path(), line).expect(2, &["would become a file of the suite"]);
}

/// What the file `out` holds after a line in which `check` checks one scenario.
fn out_after(line: &str) -> String {
    let folder = tempdir().unwrap();
    shell(folder.path(), &line.replace("check", &format!("sinkcheck check --filter {CDC}"))).expect(0, &[]);
    fs::read_to_string(folder.path().join("out")).unwrap()
}

#[rstest]
#[case("check --known-failures out --report known-failures=out")]
#[case("check --report markdown=out")]
fn an_old_report_is_replaced(#[case] line: &str) {
    assert!(!out_after(&format!("echo '# earlier' > out; {line}")).contains("earlier"));
}

#[rstest]
#[case("export GITHUB_STEP_SUMMARY=$PWD/out; printf before > out; check --report markdown=out; echo after >> out")]
#[case("echo before > out; check --report markdown=/dev/stdout >> out; echo after >> out")]
#[case("echo before > out; check --report markdown=/dev/stderr 2>> out; echo after >> out")]
#[case("echo before > out; check --report markdown=/dev/fd/3 3>> out; echo after >> out")]
#[case("{ echo before; check --report markdown=/dev/stdout; echo after; } > out")]
fn what_a_step_wrote_before_is_kept(#[case] line: &str) {
    let out = out_after(line);
    assert!(out.starts_with("before\n") && out.contains("\n#") && out.ends_with("\nafter\n"), "{out}");
}

#[test]
fn a_new_file_behind_standard_output_holds_only_the_report() {
    let report: serde_json::Value = serde_json::from_str(&out_after("check --report json=/dev/stdout > out")).unwrap();
    assert_eq!(report["command"], "check");
}
