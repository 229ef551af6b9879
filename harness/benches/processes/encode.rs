//! `encode --to` compared with `redis-cli --pipe` of the same entries already encoded, and `encode` at ten times the
//! size.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::measure::{Cost, GROWTH_HEADER, config, drain, print_growth, redis_cli, sinkcheck};
use crate::servers::Redis;

const CHANGES: u64 = 1_000_000;

pub(crate) fn compare() {
    let (redis, folder) = (Redis::start(&[]), tempfile::tempdir().expect("a temporary folder"));
    let [changes, commands] = ["changes.jsonl", "commands.resp"].map(|name| folder.path().join(name));
    let write = |command: &mut Command, path| {
        let status = command.stdout(File::create(path).expect("room for the file")).status();
        assert!(status.expect("sinkcheck starts").success());
    };
    write(&mut sinkcheck(&["generate", "--count", &CHANGES.to_string()]), &changes);

    println!("| A million changes | `encode --to` | `redis-cli --pipe` | Ratio of speeds |\n|---|---|---|---|");
    for layout in ["FLAT", "JSON"] {
        let (_file, config) = config(&format!(r#"{{"payloadLayout":"{layout}"}}"#));
        write(sinkcheck(&["encode", "--config", &config, "--format", "resp"]).arg(&changes), &commands);
        let stored = |command: &mut Command| {
            let cost = Cost::of(command);
            assert_eq!(drain(&redis), CHANGES);
            cost
        };
        let [ours, theirs] = Cost::best(|| {
            [
                stored(sinkcheck(&["encode", "--config", &config, "--to", &redis.url]).arg(&changes)),
                stored(redis_cli(&redis, &["--pipe"]).stdin(File::open(&commands).expect("the file was written"))),
            ]
        });
        println!(
            "| {layout} | {:.2} s | {:.2} s | {:.2} |",
            ours.seconds,
            theirs.seconds,
            theirs.seconds / ours.seconds
        );
    }

    // Trimmed, so that the server needs no more memory than we do.
    let (_file, config) = config(r#"{"trimStrategy":"MAXLEN","trimMaxLen":10000}"#);
    let [small, large] = [CHANGES, 10 * CHANGES].map(|count| {
        let source = sinkcheck(&["generate", "--count", &count.to_string()]).stdout(Stdio::piped()).spawn();
        let mut source = source.expect("sinkcheck starts");
        let pipe = source.stdout.take().expect("piped");
        let encode = Cost::of(sinkcheck(&["encode", "--config", &config, "--to", &redis.url]).stdin(pipe));
        assert!(source.wait().expect("the child can be waited for").success());
        (encode, Cost::of(&mut sinkcheck(&["generate", "--count", &count.to_string()])))
    });
    println!("{GROWTH_HEADER}");
    print_growth("`encode --to` fed by `generate`, one and ten million changes", small.0, large.0);
    print_growth("`generate`, one and ten million changes", small.1, large.1);
}
