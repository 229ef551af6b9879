//! `audit` compared with `redis-cli XRANGE` of the same entries to /dev/null, and `audit` at ten times the size.

use crate::measure::{Cost, GROWTH_HEADER, config, drain, print_growth, redis_cli, sinkcheck};
use crate::servers::Redis;

const ENTRIES: u64 = 1_000_000;

pub(crate) fn compare() {
    let redis = Redis::start(&[]);
    let fill = |layout: &str, count: u64| {
        let (_file, config) = config(&format!(r#"{{"payloadLayout":"{layout}","streamKeyTemplate":"all"}}"#));
        Cost::of(&mut sinkcheck(&["generate", "--config", &config, "--count", &count.to_string(), "--to", &redis.url]));
    };
    let audit = || Cost::of(&mut sinkcheck(&["audit", &redis.url]));

    println!(
        "| A million entries | `audit` | `redis-cli XRANGE` | Ratio of speeds | `audit`'s memory |\n|---|---|---|---|---|"
    );
    for layout in ["FLAT", "JSON"] {
        fill(layout, ENTRIES);
        let [ours, theirs] = Cost::best(|| [audit(), Cost::of(&mut redis_cli(&redis, &["XRANGE", "all", "-", "+"]))]);
        assert_eq!(drain(&redis), ENTRIES);
        let ratio = theirs.seconds / ours.seconds;
        println!("| {layout} | {:.2} s | {:.2} s | {ratio:.2} | {} |", ours.seconds, theirs.seconds, ours.memory());
    }

    let [small, large] = [ENTRIES, 10 * ENTRIES].map(|count| {
        fill("FLAT", count);
        let cost = audit();
        assert_eq!(drain(&redis), count);
        cost
    });
    println!("{GROWTH_HEADER}");
    print_growth("`audit`, one and ten million entries", small, large);
}
