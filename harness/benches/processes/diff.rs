//! `diff` compared with `audit` of one of its sides, and `diff` at ten times the size.

use std::fs::File;

use crate::measure::{Cost, GROWTH_HEADER, Redis, config, print_growth, sinkcheck};

const ENTRIES: u64 = 1_000_000;

pub(crate) fn compare() {
    let ([old, new], file) =
        ([(); 2].map(|()| Redis::start()), tempfile::NamedTempFile::new().expect("a temporary file"));
    let fill = |layout: &str, count: u64| {
        let ((_file, config), count) = (config(&format!(r#"{{"payloadLayout":"{layout}"}}"#)), count.to_string());
        for redis in [&old, &new] {
            Cost::of(&mut sinkcheck(&["generate", "--config", &config, "--count", &count, "--to", &redis.url]));
        }
        let changes = File::create(&file).expect("the file can be written");
        assert!(sinkcheck(&["generate", "--count", &count]).stdout(changes).status().is_ok_and(|end| end.success()));
    };
    // `Cost::of` fails unless `diff` finds both sides the same.
    let diffs =
        || [&file.path().to_string_lossy(), &*old.url].map(|side| Cost::of(&mut sinkcheck(&["diff", side, &new.url])));
    let drain = |count| assert_eq!([old.drain(), new.drain()], [count; 2]);

    println!(
        "| A million entries | Expected side | Time: `diff`, `audit` of one side | Ratio | Processor time | Ratio | Memory |"
    );
    println!("|---|---|---|---|---|---|---|");
    let mut small = None;
    for layout in ["JSON", "FLAT"] {
        fill(layout, ENTRIES);
        let [audit, file, server] = Cost::best(|| {
            let [file, server] = diffs();
            [Cost::of(&mut sinkcheck(&["audit", &new.url])), file, server]
        });
        drain(ENTRIES);
        for (side, cost) in [("A file", file), ("A server", server)] {
            let pair = |ours: f64, theirs: f64| format!("{ours:.2} s, {theirs:.2} s | {:.2}", ours / theirs);
            let processor = cost.processor.zip(audit.processor).map_or("not measured | ".into(), |(a, b)| pair(a, b));
            println!("| {layout} | {side} | {} | {processor} | {} |", pair(cost.seconds, audit.seconds), cost.memory());
        }
        small = Some([file, server]);
    }

    fill("FLAT", 10 * ENTRIES);
    let large = diffs();
    drain(10 * ENTRIES);
    println!("{GROWTH_HEADER}");
    for ((side, small), large) in ["a file", "a server"].into_iter().zip(small.into_iter().flatten()).zip(large) {
        print_growth(&format!("`diff` with {side}, one and ten million entries"), small, large);
        if let Some((small, large)) = small.processor.zip(large.processor) {
            println!("| Its processor time | {small:.2} s, {large:.2} s | {:.1}x | |", large / small);
        }
    }
}
