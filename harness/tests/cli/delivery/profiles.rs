//! Mistakes in a profile, and each of its keys.

use super::*;

const DRIVER: &str = r#"command = ["bash", "-c", ". ./redis.sh; deliver", "driver", "{port}"]"#;
/// Stores each event with its letters rotated, so that only `decode` finds it.
const ROT13: &str = r#"command = ["bash", "-c", '''. ./redis.sh
    while read -r event; do redis RPUSH events "$(tr a-z n-za-m <<<"$event")"; echo "ack $event"; done''', "-", "{port}"]"#;

#[rstest]
#[case("promisses = []", r#"p.toml:2: unknown key "promisses"; the nearest is "promises""#)]
#[case(
    "promises = [\n'order',\n'exactly_once']",
    r#"p.toml:4: unknown promise "exactly_once"; the nearest is "exactly-once""#
)]
#[case("input = 'htpp'", r#"p.toml:2: unknown input "htpp"; the nearest is "http""#)]
#[case("event = '{tokne}'", "p.toml:2: unknown placeholder {tokne}; the nearest is {token}")]
#[case("decode = ['sh', '''\n\ncat {wrok}/x''']", "p.toml:4: unknown placeholder {wrok}; the nearest is {work}")]
#[case("[env]\nA = '{pasword}'", "p.toml:3: unknown placeholder {pasword}; the nearest is {password}")]
#[case("files = ['wrong.conf']", "wrong.conf:2: unknown placeholder {prt}; the nearest is {port}")]
#[case("files = ['missing.conf']", "missing.conf: cannot read the file")]
#[case("recovers_within = '5'", "p.toml:2: recovers_within must be a number of seconds")]
#[case("recovers_within = nan", "p.toml:2: recovers_within is a number of seconds, above zero")]
#[case("decode = 'gzip -dc'", "p.toml:2: decode must be a list of strings")]
#[case("decode = ['']", "p.toml:2: a command needs at least the name of its program")]
#[case("acknowledges = 'no'\nname = 'x'", "p.toml:2: acknowledges must be true or false")]
#[case("[env]\nWORKERS = 1", "p.toml:3: env must be a table whose values are strings")]
#[case("[env]\npromises = ['order']", "p.toml:3: promises would be an environment variable here")]
#[case("event = 'text'", "p.toml:2: the event must hold {token}")]
#[case("key = 'job:{token}'", "p.toml:2: key names one key for all events")]
#[case("key = ['events', 'job:{token}']", "p.toml:2: key names one key for all events")]
#[case("key = []", "p.toml:2: key names no key")]
#[case("key = ['events', 3]", "p.toml:2: key must be a key or a glob in quotes, or a list of them")]
#[case("key = [\n'events',\n'{wrok}']", "p.toml:4: unknown placeholder {wrok}")]
#[case("input = 'file'", "p.toml:2: nothing tells the program where its input is: use {input}")]
#[case("path = '/in'", r#"p.toml:2: path is for input = "http""#)]
#[case("topology = 'sentinal'", r#"p.toml:2: unknown topology "sentinal"; the nearest is "sentinel""#)]
#[case("tls = 'yes'", "p.toml:2: tls must be true or false")]
#[case("[env]\nA = '{nodes}'", "p.toml:3: {nodes} has no value on a single server")]
#[case("[env]\nA = '{ca}'", "p.toml:3: {ca} has no value without TLS")]
#[case("topology = 'cluster'\n[env]\nA = '{service}'", "p.toml:4: {service} has a value only under Sentinel")]
#[case("topology = 'sentinel'\n[env]\nA = '{servcie}'", "p.toml:4: unknown placeholder {servcie}")]
#[case("input = 'udp'", "p.toml:2: nothing tells the program where its input is: use {input_port}")]
#[case("input = 'command'", r#"p.toml:2: input = "command" needs a feed"#)]
#[case("feed = ['cat']", r#"p.toml:2: feed is for input = "command""#)]
#[case("input = 'command'\nfeed = ['cat']\nacknowledges = false", "p.toml:4: a feed must print `ack LINE`")]
#[case("method = 'PUT'", r#"p.toml:2: method is for input = "http""#)]
#[case("input = 'http'\nmethod = 'put'", r#"p.toml:3: the method must be one such as "PUT""#)]
#[case("input = 'http'\nmethod = 'GET'", "p.toml:3: a GET request has no body")]
#[case("input = 'http'\nheaders = { 'A b' = 'c' }", r#"p.toml:3: "A b" is not the name of a header"#)]
#[case("input = 'http'\nheaders = { A = \"b\\nc\" }", "p.toml:3: the header A must be one line")]
#[case("input = 'http'\n[headers]\nContent-Length = '1'", "p.toml:4: sinkcheck sets the header Content-Length")]
#[case("[headers]\npromises = ['order']", "p.toml:3: promises would be a header here")]
#[case("[services]\nname = 'a'", "p.toml:2: services must be tables that each begin with [[services]]")]
#[case("[[services]]\ncommand = ['a']", "p.toml:2: the service has no name")]
#[case("[[services]]\nname = 'a'", r#"p.toml:2: the service "a" has no command"#)]
#[case("[[services]]\nname = 'a b'", "p.toml:3: the name must be 1 to 15 letters")]
#[case("[[services]]\nname = 'input'", "p.toml:3: {input_port} would name two ports")]
#[case("[[services]]\nname = 'a'\nready = 'true'", "p.toml:4: ready must be a list of strings")]
#[case("[[services]]\nredy = ['true']", r#"p.toml:3: unknown key "redy"; the nearest is "ready""#)]
#[case("[[services]]\npromises = []", "p.toml:3: a service has no promises; move it above [[services]]")]
#[case("[[services]]\nname = 'a'\ncommand = ['a']", "p.toml:2: nothing shows when the service is ready")]
#[case("[[services]]\nname = 'mq'\ncommand = ['a', '{mq_prot}']", "p.toml:4: unknown placeholder {mq_prot}")]
#[case("name = \"open", "p.toml:2: ")]
fn a_mistake_is_given_with_its_line(#[case] lines: &str, #[case] message: &str) {
    let folder = folder();
    fs::write(folder.path().join("wrong.conf"), "host ${HOST}\r\nport {prt}\r\n").unwrap();
    profile(folder.path(), &[], &format!("{DRIVER}\n{lines}")).expect(2, &[message]);
}

#[rstest]
#[case("", "p.toml:1: the profile has no command")]
#[case("\ncommand = 'sink {url}'", "p.toml:2: command must be a list of strings, one for each argument")]
#[case("command = ['sink']", "p.toml:1: nothing tells the program where Redis is")]
#[case(
    "command = ['sink']\ninput = 'command'\nfeed = ['a', '{url}']",
    "p.toml:1: nothing tells the program where Redis"
)]
fn the_command_is_required_and_must_be_told_of_the_server(#[case] text: &str, #[case] message: &str) {
    profile(folder().path(), &[], text).expect(2, &[message]);
}

#[test]
fn the_topology_of_the_command_line_decides_which_placeholders_have_a_value() {
    let text = "command = ['sink', '{nodes}']\ntopology = 'cluster'";
    profile(folder().path(), &["--topology", "single"], text).expect(2, &["p.toml:1: {nodes} has no value"]);
}

#[test]
fn placeholders_are_filled_as_text_and_paths_are_relative_to_the_profile() {
    const OWN: &str = r#"${HOST} %{host} {{host}} {"a":{"b":1}} f"{lost} {line!r}" { print $1 } {a,b} %msg% {node} for service in all: f"{service}""#;
    let (top, odd) = (tempdir().unwrap(), r#"a b'c"$(touch made){port}"#);
    let (home, temporary) = (top.path().join(odd), top.path().join(format!("tmp {odd}")));
    fs::create_dir_all(home.join("conf")).unwrap();
    fs::create_dir(&temporary).unwrap();
    fs::write(home.join("redis.sh"), include_str!("redis.sh")).unwrap();
    fs::write(home.join("conf/sink.conf"), format!("{OWN}\n{{profile}}\n{{url}}")).unwrap();
    let script = r#". ./redis.sh; cp "$2" copy; echo "$HERE" >here; deliver eval 'echo "$event" >last'"#;
    fs::write(home.join("sink.sh"), script.replace("./redis.sh;", "./redis.sh; redis AUTH $3; redis SELECT $4;"))
        .unwrap();
    let lines = [
        "\u{feff}command = ['bash', 'sink.sh', '{port}', '{work}/conf/sink.conf', '{password}', '{db}']",
        "files = ['conf/sink.conf']",
        r#"event = '{"text":{"id":"{token}"}}'"#,
        "[env]",
        "HERE = '{profile}'",
    ];
    fs::write(home.join("p.toml"), lines.join("\r\n")).unwrap();

    let mut check = check(top.path(), NO_FAULT);
    finish(check.env("TMPDIR", &temporary).args(["--profile", &format!("{odd}/p.toml")])).expect(0, &["1 passed"]);
    let read = |name| fs::read_to_string(home.join(name)).unwrap();
    assert!(read("copy").starts_with(&format!("{OWN}\n{}\nredis://default:", home.display())), "{}", read("copy"));
    assert_eq!(read("here").trim_end(), home.to_str().unwrap());
    assert!(read("last").starts_with(r#"{"text":{"id":"sinkev"#));
    assert!(!home.join("made").exists() && !top.path().join("made").exists());
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
}

#[test]
fn events_outside_the_key_are_not_found() {
    let words = ["the events are not under the profile's key", r#"the list "events""#];
    profile(folder().path(), &SHORT, &format!("{DRIVER}\nkey = 'other'")).expect(2, &words);
}

#[rstest]
#[case("key = 'ev*'", &[])]
#[case("key = ['other', 'events']", &[])]
#[case("key = 'other'", &["--key", "more", "--key", "e[uv]ents"])]
fn globs_name_the_place(#[case] line: &str, #[case] options: &[&str]) {
    profile(folder().path(), options, &format!("{DRIVER}\n{line}")).expect(0, &["1 passed"]);
}

/// Each element holds two events. The first is plain, as it may be in a compressed frame, and only `decode` shows both.
#[test]
#[ignore = "slow"]
fn a_plain_token_does_not_hide_decoded_ones() {
    let folder = folder();
    let script = r#". ./redis.sh
        while read -r one && read -r two; do
            redis RPUSH events "$one $(tr a-z n-za-m <<<"$one $two")"; echo "ack $one $two"
        done
        [ -z "$one" ] || { redis RPUSH events "$one"; echo "ack $one"; }"#;
    fs::write(folder.path().join("sink.sh"), script).unwrap();
    let text = "command = ['bash', 'sink.sh', '{port}']\ndecode = ['tr', 'a-z', 'n-za-m']";
    profile(folder.path(), &["--recovers-within", "3"], text).expect(0, &["1 passed"]);
}

#[test]
#[ignore = "slow"]
fn decode_finds_wrapped_events() {
    profile(folder().path(), &[], &format!("{ROT13}\ndecode = ['tr', 'a-z', 'n-za-m']")).expect(0, &["1 passed"]);
}

#[rstest]
#[case("", "give its profile a decode command")]
#[case("decode = ['no-such-decoder']", r#"decode command "no-such-decoder" does not start"#)]
#[case("decode = ['sleep', '60']", r#"decode command "sleep" did not end within 2s"#)]
#[case("decode = ['sh', '-c', 'echo not gzip >&2; exit 3']", "the decode command failed (exit status: 3: not gzip)")]
#[ignore = "slow"]
fn a_decode_that_does_not_work_is_named(#[case] line: &str, #[case] cause: &str) {
    profile(folder().path(), &SHORT, &format!("{ROT13}\n{line}")).expect(2, &[cause]);
}
