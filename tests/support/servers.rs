//! A real Redis for a test or a benchmark. Both crates include this file by its path.

#![allow(dead_code, reason = "each target uses a part of it")]

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// Another test may take a free port before the server binds it.
const ATTEMPTS: usize = 10;

/// A `redis-server` on loopback, in a temporary folder. Dropping it stops the server.
pub(crate) struct Redis {
    pub(crate) process: ServerProcess,
    pub(crate) url: String,
    pub(crate) port: u16,
    /// The cluster's bus, or TLS.
    pub(crate) second_port: u16,
    _folder: TempDir,
}

impl Redis {
    /// `SECOND` in an argument is replaced by a second free port.
    pub(crate) fn start(arguments: &[&str]) -> Self {
        Self::start_program("redis-server".as_ref(), arguments)
    }

    pub(crate) fn start_program(program: &OsStr, arguments: &[&str]) -> Self {
        for _ in 0..ATTEMPTS {
            if let Some(redis) = Self::try_start(program, arguments) {
                return redis;
            }
        }
        panic!("{} does not start", program.display());
    }

    fn try_start(program: &OsStr, arguments: &[&str]) -> Option<Self> {
        let [port, second_port] = free_ports();
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(program);
        command.current_dir(&folder);
        command.args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()]);
        for argument in arguments {
            command.arg(argument.replace("SECOND", &second_port.to_string()));
        }
        let mut process = ServerProcess::spawn(&mut command);
        process.wait_for_line("Ready to accept")?;
        Some(Self { process, url: format!("redis://127.0.0.1:{port}"), port, second_port, _folder: folder })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.port).into()
    }
}

/// The process of any server. Dropping it kills the process.
pub(crate) struct ServerProcess(Child);

impl ServerProcess {
    pub(crate) fn spawn(command: &mut Command) -> Self {
        match command.stdout(Stdio::piped()).spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("cannot start {}: {error}", command.get_program().display()),
        }
    }

    pub(crate) fn id(&self) -> u32 {
        self.0.id()
    }

    /// The first line of its standard output that contains `words`. None if the process ends first.
    pub(crate) fn wait_for_line(&mut self, words: &str) -> Option<String> {
        let output = BufReader::new(self.0.stdout.as_mut().expect("it is piped"));
        output.lines().map_while(Result::ok).find(|line| line.contains(words))
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Different ports of loopback that are free now.
pub(crate) fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}
