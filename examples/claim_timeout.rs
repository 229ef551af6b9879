//! Tests a consumer's five-minute claim timeout without sleeping: `cargo run --example claim_timeout`.

use std::time::Duration;

use redis::{Connection, RedisResult};
use sinkcheck_reference::sim::Simulator;

const CLAIM_TIMEOUT: Duration = Duration::from_secs(300);

type Job = (String, Vec<String>);

/// The code under test. A worker takes over a job that another has held for too long, or else takes a new one.
fn next_job(redis: &mut Connection, worker: &str) -> RedisResult<Option<Job>> {
    let (_cursor, mut abandoned, _deleted): (String, Vec<Job>, Vec<String>) = redis::cmd("XAUTOCLAIM")
        .arg(&["jobs", "workers", worker, &CLAIM_TIMEOUT.as_millis().to_string(), "0", "COUNT", "1"])
        .query(redis)?;
    if let Some(job) = abandoned.pop() {
        return Ok(Some(job));
    }
    let streams: Vec<(String, Vec<Job>)> = redis::cmd("XREADGROUP")
        .arg(&["GROUP", "workers", worker, "COUNT", "1", "STREAMS", "jobs", ">"])
        .query(redis)?;
    Ok(streams.into_iter().flat_map(|(_, jobs)| jobs).next())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let simulator = Simulator::start()?;
    simulator.freeze_time();
    let redis = &mut redis::Client::open(simulator.url())?.get_connection()?;
    redis::cmd("XGROUP").arg(&["CREATE", "jobs", "workers", "$", "MKSTREAM"]).exec(redis)?;
    redis::cmd("XADD").arg(&["jobs", "*", "task", "resize"]).exec(redis)?;

    let job = next_job(redis, "first")?;
    assert!(job.is_some());
    println!("The first worker takes the job, and never acknowledges it.");

    simulator.advance_time(CLAIM_TIMEOUT - Duration::from_millis(1));
    assert_eq!(next_job(redis, "second")?, None);
    println!("A millisecond before the timeout, the second worker gets nothing.");

    simulator.advance_time(Duration::from_millis(1));
    assert_eq!(next_job(redis, "second")?, job);
    println!("At the timeout, it takes the job over.");
    Ok(())
}
