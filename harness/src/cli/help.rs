//! What each command's help says below its options. A paragraph is one line, which clap wraps to the terminal.

pub(super) const CHECK: &str = "\
Examples:
  sinkcheck check --filter cdc/nulls -- python3 adapter.py
  sinkcheck check --contract delivery --report html=report.html -- python3 driver.py '{url}'
  sinkcheck check --stream events -- python3 worker.py '{url}' '{handler}'
  sinkcheck check --profile profile.toml

Exit status: 0 conforms, 1 does not, 2 could not judge.";

pub(super) const COMPARE: &str = "\
Example:
  sinkcheck check --profile old.toml --report json=old.json
  sinkcheck check --profile new.toml --report json=new.json
  sinkcheck compare old.json new.json --report html=comparison.html

The exit status is 0 whatever the runs' verdicts are, and 2 if they cannot be compared.";

pub(super) const FUZZ: &str = "\
Examples:
  sinkcheck fuzz --cases 5000 -- python3 adapter.py
  sinkcheck check --suite fuzz-failures -- python3 adapter.py

A case is a scenario, and is judged as `check` judges it. Clusters and trimming by age are not fuzzed. A seed gives the \
same cases only with the same release and the same --strict, and every shard needs the same seed.

The first failing case is shrunk for up to two minutes, and saved with its golden page. No file is overwritten. A sink \
that hangs costs a whole --timeout for each attempt, so lower it. If the reference fails the case too, the bug is \
sinkcheck's, and the status is 2.";

pub(super) const LIST: &str = "\
Example:
  sinkcheck list --contract delivery --topology cluster --long";

pub(super) const STEPS: &str = "\
Example:
  sinkcheck steps --contract delivery

With --format json, each of the `steps` has its contract, keyword, expression, regexp and description, and each of the \
`parameter_types` its name and regexp.";

pub(super) const EXPORT: &str = "\
Example:
  sinkcheck export suite";

pub(super) const INIT: &str = "\
Examples:
  sinkcheck init driver
  sinkcheck init worker
  sinkcheck init suite acme

The starters need Python 3.11 or Java 17, or later.";

pub(super) const SERVE: &str = "\
Examples:
  sinkcheck serve --port 7777
  sinkcheck serve --port 7777 --upstream redis://127.0.0.1:6380

It prints its URL once it listens. It has no password, so whoever reaches its port can use it, and its upstream.

Send it SINKCHECK HELP, as a Redis command, to see how a test moves the clock and sets faults. A fault fires once, counts \
commands over all connections, and may name a command such as \"CLIENT SETNAME\". Up to 1000 can wait. An injected error \
aborts a transaction, as in Redis. An upstream's clock cannot be moved.";

pub(super) const ENCODE: &str = "\
Examples:
  sinkcheck encode changes.jsonl
  sinkcheck encode --key id --to redis://127.0.0.1:6380 changes.jsonl

Repeat --key for a composite key. TABLE= says that a table has no key.

The first bad change ends the run with status 2, after all earlier ones. A run with --to that ends early prints the --skip \
with which to resume. A lost connection is retried for about five seconds, and a server that is loading for a minute. A \
retry may repeat entries.";

pub(super) const GENERATE: &str = "\
Examples:
  sinkcheck generate --count 100
  sinkcheck generate --count 10000 --to redis://127.0.0.1:6380

The tables are a shop's customers, products, orders and order lines, and lab.samples, which has edge cases of every type. \
The first fifth of the changes, and at most 5000, is a snapshot. The rest are transactions.";

pub(super) const AUDIT: &str = "\
Example:
  sinkcheck audit redis://127.0.0.1:6380 shop:orders

--follow also ends when the server is unreachable for five seconds, or loads for a minute. It reports wrong document ids \
only at its end.

Exit status: 0 conforms, 1 does not, 2 a stream could not be read or nothing was judged.";

pub(super) const DIFF: &str = "\
Examples:
  sinkcheck diff changes.jsonl redis://127.0.0.1:6380
  sinkcheck diff --ignore transaction redis://127.0.0.1:6380 redis://127.0.0.1:6381

In a change, --ignore also takes source_ts_ms, snapshot, key and before. A member is found in each element of an array. A \
name that matches nothing is an error.

Exit status: 0 the same, 1 different, 2 undecided or not compared.";

pub(super) const REFERENCE: &str = "\
Example:
  sinkcheck check --filter cdc/nulls -- sinkcheck reference";

pub(super) const RELAY: &str = "\
Example:
  sinkcheck reference relay orders.yaml

The source must be Redis 6.2 or later, and the file may have 4 MiB. A package waits in the list CHANNEL:relay:NAME until it \
is delivered, so none is lost. After a kill, up to 512 are repeated, and so may a push whose reply was lost. Give two relays \
on one source different names, and stop a relay with a signal before you change its name or channel.

A client that refuses a push, or is silent for 10 s, is tried again at most 2 s apart. The ordering buffer holds 100,000 \
packages or 64 MiB, and further ones wait in the source. A stopping relay puts back what it cannot deliver within 3 s. \
`children` has no effect, so the order is always kept.";

pub(super) const WORKER: &str = "\
Example:
  sinkcheck reference worker url=redis://127.0.0.1:6380 handler=http://127.0.0.1:8080/

It needs Redis 6.2 or later. It parks an event that keeps failing in the stream KEY:dead.";

pub(super) const COMPLETIONS: &str = "\
Example:
  sinkcheck completions bash > sinkcheck.bash";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::cli::Command;
    use crate::contracts;

    fn option_help(command: &str, option: &str) -> String {
        let root = Command::command();
        let mut options = root.find_subcommand(command).unwrap().get_arguments();
        let found = options.find(|argument| argument.get_long() == Some(option)).unwrap();
        found.get_help().unwrap().to_string()
    }

    #[test]
    fn each_command_has_an_example_that_parses() {
        let root = Command::command();
        let mut waiting: Vec<_> = root.get_subcommands().collect();
        while let Some(command) = waiting.pop() {
            waiting.extend(command.get_subcommands());
            let name = command.get_name();
            let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = text.lines().filter(|line| line.starts_with("  sinkcheck ")).collect();
            assert!(examples.iter().any(|example| example.contains(name)), "{name} has no example");
            for example in examples {
                let words = example.split_whitespace().take_while(|word| *word != ">");
                if let Err(error) = Command::try_parse_from(words) {
                    panic!("{example}\n{error}");
                }
            }
        }
    }

    #[test]
    fn the_option_contract_names_every_contract() {
        for command in ["check", "list", "steps"] {
            let help = option_help(command, "contract");
            for name in contracts::builtin().names() {
                assert!(help.contains(name), "{command} --contract does not name {name}");
            }
        }
    }

    #[test]
    fn the_stated_default_of_jobs_is_that_of_each_contract() {
        let help = option_help("check", "jobs");
        let registry = contracts::builtin();
        for contract in registry.all() {
            let named = format!("{} for {}", contract.jobs, contract.name);
            let usual = format!("otherwise {}", contract.jobs);
            let expected = if help.contains(&format!("for {}", contract.name)) { named } else { usual };
            assert!(help.contains(&expected), "--jobs does not say {expected:?}");
        }
    }
}
