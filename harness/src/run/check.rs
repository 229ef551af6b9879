//! The public way to set the options of a run, and to start it.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use super::bless;
use super::judge::run_check;
use super::options::{NO_DEADLINE, Options, TapHost};
use crate::model::error::Error;
use crate::report::Report;
use crate::suite::select::Shard;
use crate::system::runtime;

/// A run of the suite on a subject: what `sinkcheck check` does, with a method for each flag.
#[derive(Clone)]
#[must_use = "nothing runs until `run` or `test_main` is called"]
pub struct Check {
    options: Options,
}

impl Check {
    pub(crate) fn with_options(options: Options) -> Self {
        Self { options }
    }

    pub(crate) fn into_options(self) -> Options {
        self.options
    }

    /// What the verdict and the reports call the subject. By default its own name, or its command's.
    pub fn name(mut self, name: &str) -> Self {
        self.options.name = Some(name.to_owned());
        self
    }

    /// One contract, or `"all"`. By default those that the subject declares, and for the reference `cdc`.
    pub fn contract(mut self, name: &str) -> Self {
        self.options.contract = Some(name.to_owned());
        self
    }

    /// Runs this contract too, such as `"delivery"` beside the format that a sink writes. Several add up.
    pub fn also_contract(mut self, name: &str) -> Self {
        self.options.more_contracts.push(name.to_owned());
        self
    }

    /// `auto`, `docker[:IMAGE]`, `local[:PATH]`, `sim` or a URL.
    pub fn server(mut self, server: &str) -> Self {
        self.options.server = Some(server.to_owned());
        self
    }

    /// Selects the scenarios whose id matches a glob. Several filters add up.
    pub fn filter(mut self, glob: &str) -> Self {
        self.options.criteria.filters.push(glob.to_owned());
        self
    }

    /// Selects by a tag expression, such as `@FLAT-5 or @FLAT-6`.
    pub fn tags(mut self, expression: &str) -> Self {
        self.options.criteria.tags = Some(expression.to_owned());
        self
    }

    /// Requires the subject to match the reference on every point that the contract leaves open.
    pub fn strict(mut self) -> Self {
        self.options.criteria.strict = true;
        self
    }

    /// Adds the scenarios that take minutes: more faults in a row, larger sizes and longer waits.
    pub fn deep(mut self) -> Self {
        self.options.criteria.deep = true;
        self
    }

    /// Runs only the scenarios that sweep these faults, such as `"cut-after@2,error@1"`, and only with this schedule.
    /// Any other text is an error when the check runs.
    pub fn schedule(mut self, faults: &str) -> Self {
        self.options.criteria.schedule = Some(faults.parse());
        self
    }

    /// Takes every `count`th of the selected scenarios, starting with the `index`th, to split a run across machines.
    /// An index outside 1 to `count` is an error when the check runs.
    pub fn shard(mut self, index: usize, count: usize) -> Self {
        self.options.criteria.shard = Some(Shard::new(index, count));
        self
    }

    /// How many scenarios run at once, each with its own server and subject.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.options.jobs = Some(jobs.max(1));
        self
    }

    /// Stops at the first failure. This applies only to [`Check::run`].
    pub fn fail_fast(mut self) -> Self {
        self.options.fail_fast = true;
        self
    }

    /// How long one answer may take. 30 seconds by default.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = timeout;
        self
    }

    /// Prints the adapter's log and the commands that the tap sees on standard error, as they happen. Scenarios then run
    /// one at a time, unless [`Check::jobs`] is given.
    pub fn verbose(mut self) -> Self {
        self.options.is_verbose = true;
        self
    }

    /// Runs one scenario at a time with no deadline, and prints the adapter's log, so that a debugger can stop the subject.
    pub fn debug(mut self) -> Self {
        self.options.is_debugging = true;
        self
    }

    /// For a subject that cannot reach this machine's loopback: the host that it is told to connect to, and the address
    /// that the tap listens on. By default that is the host if it is an IPv4 address, and otherwise loopback.
    pub fn tap_host(mut self, host: &str, bind: Option<Ipv4Addr>) -> Self {
        self.options.tap = Some(TapHost { host: host.to_owned(), bind });
        self
    }

    /// How far the subject's clock may be from this machine's, in either direction. Zero by default.
    pub fn clock_skew(mut self, clock_skew: Duration) -> Self {
        self.options.clock_skew = clock_skew;
        self
    }

    /// For `delivery` and `processing`: the servers that the subject uses, `"single"`, `"sentinel"` or `"cluster"`. An
    /// unknown name is an error when the check runs.
    pub fn topology(mut self, name: &str) -> Self {
        self.options.writer.topology = Some(name.to_owned());
        self
    }

    /// For `delivery` and `processing`: the servers speak only TLS.
    pub fn tls(mut self) -> Self {
        self.options.writer.tls = true;
        self
    }

    /// For `delivery` and `processing`: holds the subject to a promise, such as `"retries"`. An unknown name is an error
    /// when the check runs.
    pub fn promise(mut self, name: &str) -> Self {
        self.options.writer.promises.push(name.to_owned());
        self
    }

    /// For `delivery`: names the place where the events must be, by a key or a glob such as `"job:*"`. Several add up.
    pub fn key(mut self, glob: &str) -> Self {
        self.options.writer.keys.push(glob.to_owned());
        self
    }

    /// For `delivery` and `processing`: how long the subject may take to store or handle events again after a fault.
    /// 30 seconds by default.
    pub fn recovers_within(mut self, time: Duration) -> Self {
        self.options.writer.recovers_within = Some(time.min(NO_DEADLINE));
        self
    }

    /// For `delivery` and `processing`: sends this many events under random faults, instead of running the other scenarios.
    pub fn long_run(mut self, events: usize, seed: u64) -> Self {
        self.options.set_long_run(events, seed);
        self
    }

    /// For `processing`: the stream that the worker reads. Each event is an entry with the field `text`.
    pub fn stream(mut self, key: &str) -> Self {
        self.options.writer.worker.stream = Some(key.to_owned());
        self
    }

    /// For `processing`: the list that the worker reads. Each event is an element.
    pub fn list(mut self, key: &str) -> Self {
        self.options.writer.worker.list = Some(key.to_owned());
        self
    }

    /// For `processing`: how long the worker may take to handle an event that was fetched and never finished.
    pub fn redelivers_within(mut self, time: Duration) -> Self {
        self.options.writer.worker.redelivers_within = Some(time.min(NO_DEADLINE));
        self
    }

    /// For `processing`: the worker may lose the events in its hands at a fault or a kill, and must handle none twice.
    pub fn at_most_once(mut self) -> Self {
        self.options.writer.worker.at_most_once = true;
        self
    }

    /// For `processing`: names the keys where the worker puts what it gives up on, by a key or a glob such as
    /// `"failed:*"`. Several add up.
    pub fn parked(mut self, glob: &str) -> Self {
        self.options.writer.worker.parked.push(glob.to_owned());
        self
    }

    /// Adds the folder's `features/` and `golden/`. If it declares a contract in `contracts/`, only that contract runs,
    /// unless [`Check::contract`] names another.
    pub fn suite(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.suites.push(folder.into());
        self
    }

    /// Leaves the built-in suite out.
    pub fn no_builtin(mut self) -> Self {
        self.options.builtin = false;
        self
    }

    /// A file of ids or globs, one a line, whose scenarios are expected to fail.
    pub fn known_failures(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.known_failures = Some(file.into());
        self
    }

    /// Writes the golden pages of each [`Check::suite`], from the subject if the suite declares its own contract. Nothing
    /// is written unless every step passes, or when `CI` is set.
    ///
    /// With `test_main` it does what `SINKCHECK_BLESS=1` does. With [`Check::run`], which does not read that variable, it
    /// does what `--bless` does; but a [`Sink`](crate::Sink) then has both of its runs in this process, so a value that
    /// changes only from one process to the next is not found.
    pub fn bless(mut self) -> Self {
        self.options.is_blessing = true;
        self
    }

    /// Runs the scenarios and prints nothing. From then on Ctrl-C and SIGTERM clean up and end the process.
    pub fn run(self) -> Result<Report, Error> {
        let options = self.options;
        let data = if options.is_blessing {
            runtime::block_on(async || bless::bless(&options, &mut ()).await)?.report
        } else {
            runtime::block_on(async || run_check(&options, &mut ()).await)?
        };
        Ok(Report::new(data))
    }
}
