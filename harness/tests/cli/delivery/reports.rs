//! What the terminal and the reports say about the events.

use super::*;

const MARKUP: &str = "<b>|`&";

/// Under `$KEY`, it drops the fourth event after a cut, stores the fifth twice, refuses the sixth, and swaps the next two.
const SLOPPY: &str = r#"
    connect() { . ./redis.sh "$port"; redis AUTH "$password"; }
    store() { until redis RPUSH "$KEY" "$1"; do connect; count=0; done; }
    trap '' PIPE; port=$1 password=$2 count=100
    connect; printf '\e[32mmy\e[0m password is %s\n' "$password"; redis ECHO "$password"; read -r reply <&4
    while read -r event; do
        case $((++count)) in
            4) ;;
            5) store "$event"; store "$event" ;;
            6) echo "nack $event $KEY $password"; continue ;;
            7) held=$event ;;
            8) store "$event"; store "$held" ;;
            *) store "$event" ;;
        esac
        echo "ack $event"
    done"#;

/// Gives the terminal's text, and those of the JSON, Markdown, JUnit and HTML reports.
fn check_with_reports(folder: &Path, scenario: &str, options: &[&str], script: &str) -> (Run, [String; 4]) {
    fs::write(folder.join("sink.sh"), format!("echo $2 >password\n{script}")).unwrap();
    let command = "['bash', 'sink.sh', '{port}', '{password}']";
    fs::write(folder.join("my p.toml"), format!("name = 'a{MARKUP}'\ncommand = {command}\nenv.KEY = 'k{MARKUP}'"))
        .unwrap();
    let mut check = check(folder, scenario);
    check.args(["--report", "markdown=report.md", "--report", "junit=report.xml", "--report", "html=report.html"]);
    let run = finish(check.args(["--profile", "my p.toml"]).args(options));
    let reports =
        ["json", "md", "xml", "html"].map(|end| fs::read_to_string(folder.join(format!("report.{end}"))).unwrap());
    let password = fs::read_to_string(folder.join("password")).unwrap();
    for text in reports.iter().chain([&run.out, &run.err]) {
        assert!(!text.contains(password.trim()), "{text}");
    }
    assert!(!reports[2].contains("<b>|") && !reports[3].contains("<b>|"));
    (run, reports)
}

#[test]
#[ignore = "slow"]
fn every_report_counts_the_fate_of_the_events() {
    let (folder, options) = (folder(), ["--recovers-within", "2", "--promise", "order"]);
    let (run, [_, markdown, junit, html]) =
        check_with_reports(folder.path(), "delivery/connection/a-cut-before-a-write", &options, SLOPPY);
    let run = run.expect(1, &["STORE-1", "my password is PASSWORD"]);
    assert!(run.out.contains("STORE-1: Every owed event") && !run.out.contains("RECOVER-1: "), "{}", run.out);
    let finding = "Loses events in silence when the connection breaks: 3 events in 1 scenario.";
    assert!(run.out.contains(finding), "{}", run.out);
    assert!(report(folder.path())["findings"][0].as_str().unwrap().starts_with(finding));
    let result = result(folder.path());
    let count = |name: &str| result["events"][name].as_u64().unwrap();
    let (sent, stored) = (count("sent"), count("stored"));
    // The cut meets the middle and both ends of a burst.
    assert_eq!(["lost", "repeated", "reordered", "refused"].map(count), [3; 4]);
    assert_eq!((count("acknowledged"), stored), (sent - 3, sent - 6));
    assert!((0.0..=2.0).contains(&result["recovery_seconds"].as_f64().unwrap()));

    let words = run.out.split_whitespace().collect::<Vec<_>>().join(" ");
    let row = format!(
        "sent stored lost lost by Redis refused pending repeated reordered recovery A disconnect before a write {sent} {stored} 3 0 3 0 3 3 "
    );
    assert!(words.contains(&row), "{}", run.out);
    assert!(markdown.contains(&format!("| {sent} | {stored} | 3 | 0 | 3 | 0 | 3 | 3 | ")), "{markdown}");
    assert!(markdown.contains(&format!("``the list \"k{MARKUP}\"")) && markdown.contains(&format!("``a{MARKUP}``")));
    assert!(
        junit.contains(&format!(
            "sent {sent}, stored {stored}, lost 3, lost by Redis 0, refused 3, pending 0, repeated 3, reordered 3"
        )),
        "{junit}"
    );
    assert!(html.contains(&format!(">{stored}</td>")) && html.contains("k&lt;b&gt;|`&amp;"), "{html}");

    let rerun = printed_command(&run);
    assert!(rerun.contains("--promise order") && rerun.contains("--recovers-within 2"), "{rerun}");
    as_printed(folder.path(), rerun).expect(1, &["STORE-1", "0 passed, 1 failed"]);
}

#[test]
fn the_reason_of_a_refusal_stays_text() {
    let script = r#"while read -r event; do echo "nack $event $KEY $2"$'\e[2J'; done"#;
    let (run, [_, _, junit, html]) = check_with_reports(folder().path(), NO_FAULT, &SHORT, script);
    let run = run.expect(2, &[&format!("k{MARKUP} PASSWORD")]);
    assert!(!run.out.contains('\u{1b}'));
    assert!([junit, html].iter().all(|text| text.contains("k&lt;b&gt;|`&amp; PASSWORD")));
}
