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
mod servers;
#[cfg(unix)]
mod wal2json;
mod workflow;

use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use redis::FromRedisValue;

use crate::support::{Run, sinkcheck};

/// The binary, with pipes for its input and output.
fn command(arguments: &[&str]) -> Command {
    let mut command = sinkcheck(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = command(arguments).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let input = input.as_ref().to_vec();
    // A command that refuses its input need not read all of it.
    std::thread::spawn(move || stdin.write_all(&input));
    finish(child)
}

fn finish(child: Child) -> Run {
    let run = Run::from(child.wait_with_output().unwrap());
    assert!(run.status.is_some(), "a signal killed it");
    run
}

/// The same, with these settings behind `--config`.
fn run_with(settings: impl AsRef<[u8]>, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, settings).unwrap();
    run(&[arguments, &["--config", file.path().to_str().unwrap()]].concat(), input)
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
