//! An adapter as a child process: a line of JSON in, a line of JSON out.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;
use sinkcheck_reference::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::model::escape::{excerpt, quote};
use crate::system::child::{Child, Log};

pub(crate) const MAX_LINE_BYTES: u64 = 64 << 20;

pub(super) struct Process {
    pub(super) child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Process {
    pub(super) fn start(words: &[OsString], log: Log, env: &[(&str, PathBuf)]) -> Result<Self, String> {
        let (program, args) = words.split_first().ok_or("the adapter's command is empty")?;
        // A time zone with a half-hour offset exposes a sink that depends on the machine's time zone.
        let started = Child::spawn_with_log(
            Command::new(program).args(args).env("TZ", "Asia/Kolkata").envs(env.iter().cloned()),
            log,
        );
        let (child, input, output) =
            started.map_err(|error| format!("cannot start the adapter {program:?}: {error}"))?;
        Ok(Self { child, input, output: BufReader::new(output) })
    }

    /// An error completes the sentence "the adapter ...".
    pub(super) async fn exchange(&mut self, request: String) -> Result<Value, String> {
        let mut line = Vec::new();
        let request = one_line(request);
        let mut limited = (&mut self.output).take(MAX_LINE_BYTES + 1);
        let read = async {
            // Read while writing, since a faulty adapter may print and never read. A write error is ignored, because
            // the adapter's output or exit status explains more.
            let write = async {
                let _ = self.input.write_all(request.as_bytes()).await;
                let _ = self.input.flush().await;
                std::future::pending().await
            };
            tokio::select! {
                read = limited.read_until(b'\n', &mut line) => read,
                never = write => never,
            }
        };
        let exited = async {
            let _ = self.child.wait().await;
            // The adapter's last output may still be in the pipe, which a grandchild may hold open for ever.
            tokio::time::sleep(Duration::from_secs(1)).await;
        };
        tokio::select! {
            read = read => drop(read.map_err(|error| format!("could not be read from ({error})"))?),
            () = exited => {}
        }
        if line.is_empty() {
            return Err(match timeout(Duration::from_secs(2), self.child.wait()).await {
                Ok(Ok(status)) => format!("exited ({status})"),
                _ => "closed its standard output".into(),
            });
        }
        if line.len() as u64 > MAX_LINE_BYTES {
            return Err(format!("printed a line of more than {} MiB", MAX_LINE_BYTES >> 20));
        }
        let answer = crate::system::encoding::decode(&line).ok().and_then(|text| json::parse(&*text).ok());
        answer.filter(Value::is_object).ok_or_else(|| {
            let text = excerpt(&quote(line[..line.len().min(1000)].trim_ascii_end()), 200);
            format!("printed {text}, which is not a JSON answer (logs go to standard error)")
        })
    }

    /// Closes the adapter's input, which asks it to exit, and kills the adapter if it does not.
    pub(super) async fn end(self) {
        let Self { mut child, input, output: _output } = self;
        drop(input);
        let _ = timeout(Duration::from_secs(2), child.wait()).await;
        child.kill().await;
    }
}

/// Escapes three line separators that JSON allows, because some languages' line readers split at them.
fn one_line(request: String) -> String {
    let escape = |json: String, sign: char| json.replace(sign, &format!("\\u{:04x}", u32::from(sign)));
    ['\u{85}', '\u{2028}', '\u{2029}'].into_iter().fold(request, escape) + "\n"
}
