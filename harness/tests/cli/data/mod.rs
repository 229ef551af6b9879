//! `encode`, `generate`, `audit` and `diff`.

mod audit;
mod consumer;
mod debezium;
mod diff;
mod diff_captures;
mod diff_formats;
mod dumps;
mod encode;
mod foreign;
mod passwords;
#[cfg(unix)]
pub(crate) mod postgres;
#[cfg(unix)]
mod resume;
pub(crate) mod servers;
#[cfg(unix)]
mod wal2json;
mod workflow;

use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use redis::FromRedisValue;
use serde_json::Value;

struct Run {
    status: i32,
    out: String,
    err: String,
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sinkcheck"));
    command.args(arguments).env("NO_COLOR", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = command(arguments).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // A command that refuses its input need not read all of it.
    std::thread::spawn(move || stdin.write_all(&input));
    finish(child)
}

fn finish(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().expect("no signal kills it"),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// The same, with these settings behind `--config`.
fn run_with(settings: impl AsRef<[u8]>, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, settings).unwrap();
    run(&[arguments, &["--config", file.path().to_str().unwrap()]].concat(), input)
}

impl Run {
    #[track_caller]
    fn ends(self, status: i32, words: &str) -> Self {
        let said = format!("{}{}", self.out, self.err);
        assert!(
            self.status == status && said.contains(words),
            "not {status} and {words:?}, but {}: {said}",
            self.status
        );
        self
    }

    /// What `--format json` printed: for each entry its stream and fields, without the sink's clock.
    #[track_caller]
    fn entries(self) -> Vec<String> {
        let entry = |line: &str| {
            let entry: Value = serde_json::from_str(line).unwrap();
            let fields: Vec<(String, String)> = serde_json::from_value(entry["fields"].clone()).unwrap();
            let fields =
                fields.iter().filter(|(name, _)| name != "_ts_ms").map(|(name, value)| format!(" {name}={value}"));
            format!("{}{}", entry["stream"].as_str().unwrap(), fields.collect::<String>())
        };
        self.ends(0, "").out.lines().map(entry).collect()
    }
}

/// One command, with its words separated by spaces.
fn call<T: FromRedisValue>(url: &str, words: &str) -> T {
    let mut connection = redis::Client::open(url).unwrap().get_connection().unwrap();
    let mut command = redis::Cmd::new();
    words.split(' ').fold(&mut command, |command, word| command.arg(word)).query(&mut connection).unwrap()
}

#[cfg(unix)]
fn send(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// The URL of a server that is not a cluster. `answer` returns the reply to any other command, or `None` to close the
/// connection.
fn scripted(answer: impl FnMut(&[String]) -> Option<String> + Send + 'static) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(answer)));
    let url = format!("redis://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (answer, mut parser) = (Arc::clone(&answer), redis::Parser::new());
            std::thread::spawn(move || -> Option<()> {
                loop {
                    let words: Vec<String> = redis::from_redis_value(parser.parse_value(&stream).ok()?).ok()?;
                    let reply = match words[0].as_str() {
                        "CLUSTER" => "-ERR This instance has cluster support disabled\r\n".into(),
                        _ => answer.lock().unwrap()(&words)?,
                    };
                    stream.write_all(reply.as_bytes()).ok()?;
                }
            });
        }
    });
    url
}
