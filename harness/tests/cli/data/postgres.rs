//! A PostgreSQL cluster of the test's own, with wal2json. It listens only on a Unix socket in its temporary folder.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// PostgreSQL refuses to run as root, so then it runs as `nobody`.
const NOBODY: u32 = 65534;

pub(crate) struct Postgres {
    child: Child,
    folder: TempDir,
}

impl Postgres {
    /// Runs `schema`, and then creates the replication slot `changes`, which captures what follows.
    pub(crate) fn start(schema: &str) -> Self {
        let (folder, is_root) = (tempfile::tempdir().unwrap(), rustix::process::geteuid().is_root());
        if is_root {
            std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let server = |name| {
            let mut command = program(name, folder.path());
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        output(server("initdb").args(["--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "-U", "postgres"]));
        let mut settings = vec!["--listen_addresses=", "--wal_level=logical", "--fsync=off", "--timezone=UTC"];
        // Releases that have this setting load no other plugin, and those that lack it refuse to start with it.
        if output(server("postgres").arg("--describe-config")).contains("output_plugin_libraries") {
            settings.push("--output_plugin_libraries=wal2json,test_decoding");
        }
        let child = server("postgres").arg("-k").arg(folder.path()).args(settings).stderr(Stdio::piped()).spawn();
        let mut postgres = Self { child: child.unwrap(), folder };
        let mut log = BufReader::new(postgres.child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let is_ready = log.by_ref().inspect(|line| eprintln!("{line}")).any(|line| line.contains("ready to accept"));
        assert!(is_ready, "PostgreSQL does not start");
        std::thread::spawn(move || log.for_each(drop));
        postgres.sql(schema);
        postgres.sql("SELECT pg_create_logical_replication_slot('changes', 'wal2json')");
        postgres
    }

    /// Runs the statements, in one transaction unless they say otherwise, and returns the rows.
    pub(crate) fn sql(&self, statements: &str) -> String {
        self.psql(&["-At"], statements)
    }

    pub(crate) fn psql(&self, flags: &[&str], statements: &str) -> String {
        output(program("psql", self.folder.path()).arg("-X").args(flags).args(["-c", statements]))
    }

    /// The changes so far, which stay in the slot. Each of wal2json's options is `NAME=VALUE`.
    pub(crate) fn changes(&self, options: &[&str]) -> String {
        self.sql(&peek("data", options))
    }

    /// The same from `pg_recvlogical`, which removes them from the slot.
    pub(crate) fn receive(&self, options: &[&str]) -> String {
        let end = self.sql("SELECT pg_current_wal_lsn()");
        let mut command = program("pg_recvlogical", self.folder.path());
        command.args([
            "-d",
            "postgres",
            "--slot",
            "changes",
            "--start",
            "--no-loop",
            "-f",
            "-",
            "--endpos",
            end.trim(),
        ]);
        output(command.args(options.iter().flat_map(|option| ["-o", option])))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Unlike SIGKILL, this also ends the server's other processes and frees its shared memory.
        super::send(&self.child, rustix::process::Signal::QUIT);
        let _ = self.child.wait();
    }
}

/// The query for these columns of the slot's changes.
pub(crate) fn peek(columns: &str, options: &[&str]) -> String {
    let options: String = options.iter().map(|option| format!(", '{}'", option.replace('=', "', '"))).collect();
    format!("SELECT {columns} FROM pg_logical_slot_peek_changes('changes', NULL, NULL{options})")
}

/// Debian keeps the server's programs in a folder for each version, outside the path.
fn program(name: &str, folder: &Path) -> Command {
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|entry| entry.path());
    let version = versions.filter(|version| version.join("lib/wal2json.so").exists()).max();
    let mut command = Command::new(version.map_or(PathBuf::from(name), |version| version.join("bin").join(name)));
    // The user's own variables could name another server.
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(folder);
    command.env("PGDATA", folder.join("data")).env("PGHOST", folder).env("PGUSER", "postgres").env("LC_ALL", "C");
    command
}

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().expect("PostgreSQL and wal2json are installed");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
