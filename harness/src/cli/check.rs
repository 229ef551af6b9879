//! `sinkcheck check`.

use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::inputs::Inputs;
use super::progress::Bar;
use super::reports;
use crate::contracts;
use crate::model::escape::printable;
use crate::report::{Destination, text};
use crate::run::{self, Options, TapHost, bless};
use crate::subject::{Subject, WorkerOptions};
use crate::suite::select::{Criteria, Shard};
use crate::system::runtime::{self, SignalGuard};

/// Which scenarios to take.
#[derive(clap::Args)]
pub(super) struct SuiteArgs {
    /// cdc, cloudevents, delivery, processing, relay, routing, streams, a custom contract's name, or all [default: the one that a --suite declares, or the profile's, or those the adapter declares; delivery for a command with {url}, processing with {handler}; for the reference, cdc]
    #[arg(long, value_name = "NAME")]
    pub(super) contract: Option<String>,
    /// Only the scenarios whose id matches: an id, a folder such as cdc/nulls, or a glob in which * also crosses /; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Only the scenarios whose tags match, such as '@FLAT-5 or @FLAT-6'
    #[arg(long, value_name = "EXPR")]
    tags: Option<String>,
    /// Require the reference's choice on every point that the contract leaves open, and add the @strict scenarios
    #[arg(long)]
    strict: bool,
    /// Add the scenarios that take minutes: more faults in a row, larger sizes and longer waits
    #[arg(long)]
    deep: bool,
    /// Only the Kth of N equal parts, to split a run across machines
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Add DIR/features, with DIR/golden and DIR/contracts; may be repeated
    #[arg(long, value_name = "DIR")]
    suite: Vec<PathBuf>,
    /// Leave the built-in suite out
    #[arg(long)]
    no_builtin: bool,
}

impl SuiteArgs {
    pub(super) fn apply(self, options: Options) -> Options {
        let Self { filter: filters, tags, strict, deep, shard, .. } = self;
        let criteria = Criteria { filters, tags, strict, deep, shard, ..Criteria::default() };
        Options { contract: self.contract, criteria, suites: self.suite, builtin: !self.no_builtin, ..options }
    }
}

/// What to judge, and where.
#[derive(clap::Args)]
pub(super) struct SubjectArgs {
    /// auto, docker[:IMAGE], local[:PATH], sim, or the redis:// URL of an empty external server [default: $SINKCHECK_SERVER, or auto]
    #[arg(long, value_name = "S")]
    server: Option<String>,
    /// How many scenarios run at once, each with its own server and subject [default: 32 for delivery, 32 for processing, 12 for relay, otherwise 4; half on Sentinel or Cluster, up to 12 for the reference or an adapter that starts quickly, fewer if ulimit -n is low]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    jobs: Option<u8>,
    /// How long the subject may take to start, or to answer; a large write gets up to ten times as long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// How far the subject's clock may be from this machine's, in either direction [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    clock_skew: Option<Duration>,
    /// Show the adapter's log and the commands that it sends to Redis, as they happen; one scenario at a time unless --jobs is given
    #[arg(long, short)]
    verbose: bool,
    /// Run one scenario at a time with no deadline, so that a debugger can stop the adapter
    #[arg(long, conflicts_with_all = ["jobs", "timeout"])]
    debug: bool,
    /// The host that the subject is told to connect to, if it cannot reach this machine's loopback
    #[arg(long, value_name = "HOST")]
    tap_host: Option<String>,
    /// The address that the tap (the proxy in front of Redis) listens on [default: --tap-host if that is an address, or else 127.0.0.1]
    #[arg(long, value_name = "IPV4", requires = "tap_host")]
    tap_bind: Option<Ipv4Addr>,
    /// The adapter, driver, worker or program to judge [default: the reference]
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl SubjectArgs {
    pub(super) fn options(self) -> Options {
        let subject = if self.command.is_empty() { Subject::reference() } else { Subject::command(self.command) };
        let defaults = Options::new(contracts::builtin(), subject);
        Options {
            server: self.server.or(defaults.server),
            jobs: self.jobs.map(Into::into),
            timeout: self.timeout,
            clock_skew: self.clock_skew.unwrap_or_default(),
            is_verbose: self.verbose,
            is_debugging: self.debug,
            tap: self.tap_host.map(|host| TapHost { host, bind: self.tap_bind }),
            ..defaults
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, above zero and up to a million")
}

/// The servers of the contracts `delivery` and `processing`. They decide which of their scenarios run.
#[derive(clap::Args)]
#[command(next_help_heading = "Delivery and processing")]
pub(super) struct DeploymentArgs {
    /// single, sentinel (a primary, two replicas and three Sentinels) or cluster (three primaries with a replica each) [default: the profile's, or single]
    #[arg(long, value_name = "NAME")]
    topology: Option<String>,
    /// The servers speak only TLS
    #[arg(long)]
    tls: bool,
}

impl DeploymentArgs {
    pub(super) fn apply(self, options: &mut Options) {
        options.writer.topology = self.topology;
        options.writer.tls = self.tls;
    }
}

/// The options of the `delivery` contract. `processing` has most of them too.
#[derive(clap::Args)]
#[command(next_help_heading = "Delivery and processing")]
struct DeliveryArgs {
    /// Judge the program that this TOML file describes
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    profile: Option<PathBuf>,
    /// retries, detects-silence or follows-failover; for delivery also order, exactly-once, survives-kill or survives-failover; for processing also survives-crash; may be repeated
    #[arg(long, value_name = "NAME")]
    promise: Vec<String>,
    /// For delivery: the key or channel where the events must be, or a glob such as 'job:*'; may be repeated [default: the profile's, or found from the program's writes]
    #[arg(long, value_name = "GLOB")]
    key: Vec<String>,
    /// How long the program may take to store or handle events again after a fault [default: the profile's, or 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    recovers_within: Option<Duration>,
    /// Instead of the usual scenarios, send this many events under random faults
    #[arg(long, value_name = "EVENTS")]
    long_run: Option<usize>,
    /// Chooses the faults of a long run [default: a random one]
    #[arg(long, value_name = "N", requires = "long_run")]
    seed: Option<u64>,
    #[command(flatten)]
    deployment: DeploymentArgs,
}

impl DeliveryArgs {
    fn apply(self, options: &mut Options) {
        if let Some(file) = self.profile {
            options.subject = Subject::profile(file);
        }
        self.deployment.apply(options);
        options.writer.promises = self.promise;
        options.writer.keys = self.key;
        options.writer.recovers_within = self.recovers_within;
        if let Some(events) = self.long_run {
            let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
            super::note(&format!("seed: {seed}"));
            options.set_long_run(events, seed);
        }
    }
}

/// The options that only the `processing` contract has.
#[derive(clap::Args)]
#[command(next_help_heading = "Processing")]
struct ProcessingArgs {
    /// The stream that the worker reads; each event is an entry with the field "text" [default: the profile's]
    #[arg(long, value_name = "KEY")]
    stream: Option<String>,
    /// The list that the worker reads; each event is an element [default: the profile's]
    #[arg(long, value_name = "KEY")]
    list: Option<String>,
    /// How long the worker may take to handle an event that was fetched and never finished [default: the profile's; with none, such an event is not judged]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    redelivers_within: Option<Duration>,
    /// The worker may lose the events in its hands at a fault or a kill, and must handle none twice
    #[arg(long)]
    at_most_once: bool,
    /// The key where the worker puts what it gives up on, or a glob such as 'failed:*'; may be repeated [default: the profile's]
    #[arg(long, value_name = "GLOB")]
    parked: Vec<String>,
}

impl ProcessingArgs {
    fn apply(self, options: &mut Options) {
        let Self { stream, list, redelivers_within, at_most_once, parked } = self;
        options.writer.worker = WorkerOptions { stream, list, redelivers_within, at_most_once, parked };
    }
}

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    #[command(flatten)]
    subject: SubjectArgs,
    /// What the verdict and the reports call the subject, such as 'my-sink 2.1' [default: its own name, or its command's]
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Run a sweep with only these faults, such as cut-after@2,error@1; a failed sweep prints the value to give
    #[arg(long, value_name = "FAULTS", conflicts_with = "bless")]
    schedule: Option<String>,
    /// Write the golden pages of each --suite, and show what changed: from the reference, or from COMMAND for a custom contract
    #[arg(long, conflicts_with = "known_failures")]
    bless: bool,
    /// A file of ids or globs, one a line, whose scenarios are expected to fail
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// Also write a report: json, junit, html, markdown or known-failures; may be repeated
    #[arg(long, value_name = "FORMAT=PATH")]
    report: Vec<Destination>,
    #[command(flatten)]
    delivery: DeliveryArgs,
    #[command(flatten)]
    processing: ProcessingArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let options = args.subject.options();
    options.use_dockers_engine();
    let mut options = args.suite.apply(options);
    args.delivery.apply(&mut options);
    args.processing.apply(&mut options);
    options.name = args.name;
    options.fail_fast = args.fail_fast;
    options.known_failures = args.known_failures;
    options.criteria.schedule = args.schedule.map(|faults| faults.parse());
    reports::prepare_for_check(&args.report, &Inputs::of_check(&options))?;
    // Held until the reports are written, so that an interrupted run keeps its results.
    let _guard = SignalGuard::new();
    let mut out = String::new();
    let report = if args.bless {
        let blessed = runtime::block_on(async || bless::bless(&options, &mut Bar::default()).await)?;
        for edit in &blessed.edits {
            let path = edit.path().display().to_string();
            out += &format!("{} {}\n{}\n", edit.verb(), printable(&path), text::diff(&edit.diff()));
        }
        if blessed.report.conforms() {
            out += &bless::summary(&blessed.edits);
        }
        blessed.report
    } else {
        runtime::block_on(async || run::run_check(&options, &mut Bar::default()).await)?
    };
    reports::deliver(&args.report, &report, &(out + &text::report(&report)))?;
    Ok(report.exit_status().into())
}
