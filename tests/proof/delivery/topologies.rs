//! Sentinel, a cluster and TLS: what Redis itself loses, clients that speak the wrong topology, and `cdc` sinks.
//!
//! `scripts/judge-client` runs the drivers on real clients.

use rstest::rstest;
use sinkcheck::cdc::{Change, Entity, Options};
use sinkcheck::{BoxError, Check, Outcome, Sink, Subject};

use super::{count, only, run};

#[rstest]
#[case("sentinel", "Sentinel", "XADD")]
#[case("cluster", "Redis Cluster", "MOVED")]
#[ignore = "needs redis-server"]
fn a_plain_client_is_told_that_it_does_not_speak_the_topology(
    #[case] topology: &str,
    #[case] name: &str,
    #[case] evidence: &str,
) {
    let report = run("never-selects no-retries", |check| only(check, "no-fault").topology(topology));
    let message = &report.scenarios()[0].message;
    assert!(report.exit_status() == 2 && message.contains(name) && message.contains(evidence), "{report}");
}

#[rstest]
#[case("", "a-failover-to-a-replica-that-is-behind")]
#[case("sentinel", "a-failover-to-a-replica-that-is-behind")]
#[case("cluster", "a-failover-to-a-replica-that-is-behind")]
#[case("", "eviction-of-any-key")]
#[ignore = "needs redis-server"]
fn what_redis_loses_is_counted_and_is_no_failure(#[case] topology: &str, #[case] scenario: &str) {
    let report = run(topology, |check| only(check, scenario));
    assert!(report.conforms() && count(&report, "lost_by_redis") > 0 && count(&report, "lost") == 0, "{report}");
}

/// The reference, given to the harness as a user's `Sink` is.
struct RustSink(sinkcheck_reference::cdc::Sink);

impl Sink for RustSink {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        Ok(self.0.write(entity, changes).await?)
    }
}

#[test]
#[ignore = "needs redis-server"]
fn a_rust_sink_passes_on_a_cluster_with_tls() {
    let connect = async |options: Options| sinkcheck_reference::cdc::Sink::connect(&options).await.map(RustSink);
    let check = Check::new(Subject::sink("rust-sink", connect)).contract("delivery").server("local");
    let check = check.topology("cluster").tls().filter("delivery/cluster/a-slot-migrates");
    let report = check.filter("delivery/tls/a-certificate-from-another-authority").run().unwrap();
    let outcomes = Vec::from_iter(report.scenarios().iter().map(|result| result.outcome));
    assert_eq!(outcomes, [Outcome::Passed; 2], "{report}");
}
