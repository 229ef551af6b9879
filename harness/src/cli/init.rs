//! `sinkcheck init`.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::anyhow;

use super::export::write_files;
use super::print;
use crate::contracts;
use crate::model::escape::{printable, shell_word};
use crate::suite::starter;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to write
    #[arg(ignore_case = true)]
    kind: Starter,
    /// Where it goes [default: sinkcheck-adapter, sinkcheck-driver, sinkcheck-profile or sinkcheck-worker]. For a suite, its last part names the contract
    dir: Option<PathBuf>,
    /// Overwrite files that differ
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Starter {
    /// A cdc adapter in Python
    Python,
    /// A cdc adapter in Java
    Java,
    /// A cdc adapter in Rust, and a test that checks a sink under `cargo test` instead
    Rust,
    /// A driver in Python, to check the delivery of a library
    Driver,
    /// A profile, to check the delivery of a program as it is
    Profile,
    /// A worker in Python and its profile, to check that every event is handled
    Worker,
    /// A custom contract and its scenarios, for a format that is not built in
    Suite,
}

impl Starter {
    /// The default folder, and what to do with the first file.
    fn folder_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::Driver => ("sinkcheck-driver", "It runs as it is, on redis-py. Put your own library in"),
            Self::Profile => ("sinkcheck-profile", "It runs as it is, on redis-cli. Put your own program in"),
            Self::Worker => ("sinkcheck-worker", "It runs as it is, on redis-py. Put your own worker in"),
            Self::Suite => {
                ("", "Put your sink behind an adapter (see `sinkcheck init python`), and write your rules in")
            }
            _ => ("sinkcheck-adapter", "It runs as it is, and fails until you fill in Sink in"),
        }
    }

    /// Each file's path and text. The one to fill in comes first. A suite's files depend on its name.
    fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Python => &[("adapter.py", include_str!("../../templates/python/adapter.py"))],
            Self::Driver => &[("driver.py", include_str!("../../templates/driver/driver.py"))],
            Self::Profile => &[("profile.toml", include_str!("../../templates/profile/profile.toml"))],
            Self::Java => &[("Adapter.java", include_str!("../../templates/java/Adapter.java"))],
            Self::Worker => &[
                ("worker.py", include_str!("../../templates/worker/worker.py")),
                ("profile.toml", include_str!("../../templates/worker/profile.toml")),
            ],
            Self::Suite => &[],
            Self::Rust => &[
                ("src/main.rs", include_str!("../../templates/rust/main.rs")),
                // Kept under another name, because `cargo package` drops a folder that holds a Cargo.toml.
                ("Cargo.toml", include_str!("../../templates/rust/manifest.toml")),
                (".gitignore", "/target\n"),
                (RUST_TEST, include_str!("../../templates/rust/conformance.rs")),
            ],
        }
    }

    /// The shell commands that check the adapter in that folder.
    fn commands(self, dir: &Path) -> Vec<String> {
        // A bare name that begins with a dash would be taken for an option.
        let dir = if dir.to_string_lossy().starts_with('-') { &Path::new(".").join(dir) } else { dir };
        let word = |path: &str| shell_word(&dir.join(path).to_string_lossy()).into_owned();
        let check = |adapter: String| format!("sinkcheck check --fail-fast -- {adapter}");
        let python = if cfg!(windows) { "python" } else { "python3" };
        match self {
            Self::Driver => {
                vec![format!("sinkcheck check --contract delivery -- {python} {} '{{url}}'", word("driver.py"))]
            }
            Self::Suite => {
                let check = format!("sinkcheck check --suite {}", shell_word(&dir.to_string_lossy()));
                vec![format!("{check} --bless -- YOUR-TRUSTED-ADAPTER"), format!("{check} -- YOUR-NEW-ADAPTER")]
            }
            Self::Profile | Self::Worker => vec![format!("sinkcheck check --profile {}", word("profile.toml"))],
            Self::Python => vec![check(format!("{python} {}", word("adapter.py")))],
            // A run is too short for the optimising compiler to pay.
            Self::Java => vec![check(format!("java -XX:TieredStopAtLevel=1 {}", word("Adapter.java")))],
            // Not `cargo run`, whose build would count against the time that an answer may take.
            Self::Rust => vec![
                format!("cargo build --manifest-path {} --target-dir {}", word("Cargo.toml"), word("target")),
                check(word(&format!("target/debug/sinkcheck-adapter{EXE_SUFFIX}"))),
            ],
        }
    }
}

/// It is outside `tests/`, so that the adapter builds without a dependency on sinkcheck.
const RUST_TEST: &str = "conformance.rs";

/// The other way to check a Rust sink, which needs no adapter.
fn cargo_test_advice(file: &str) -> String {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let is_still_there = checkout.join("Cargo.toml").is_file();
    let path = if is_still_there { checkout.to_string_lossy() } else { "YOUR-CHECKOUT/harness".into() };
    format!(
        r#"
Or check the sink under `cargo test`, with no adapter. Move {file} to tests/ in your
sink's crate, fill it in, and add this to that crate's Cargo.toml:

  [dev-dependencies]
  sinkcheck = {{ path = {path:?}, default-features = false }}

  [[test]]
  name = "conformance"
  harness = false

This then starts a suite, writes its pages from your sink, and runs the tests:

  SINKCHECK_BLESS=1 cargo test
"#
    )
}

pub(super) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut files: Vec<_> = args.kind.files().iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
    let (default_dir, advice) = args.kind.folder_and_advice();
    let dir = args.dir.as_deref().unwrap_or(Path::new(default_dir));
    if matches!(args.kind, Starter::Suite) {
        files = starter::files(&contracts::builtin(), dir).map_err(|cause| anyhow!(cause))?;
    }
    write_files(dir, &files, args.force)?;
    let shown = |path: &str| printable(&dir.join(path).to_string_lossy()).into_owned();
    let mut text: String = files.iter().map(|(path, _)| format!("wrote {}\n", shown(path))).collect();
    text += &format!("\n{advice} {}. Next:\n\n", shown(&files[0].0));
    for command in args.kind.commands(dir) {
        text += &format!("    {}\n", printable(&command));
    }
    if matches!(args.kind, Starter::Rust) {
        text += &cargo_test_advice(&shown(RUST_TEST));
    }
    print(&text)?;
    Ok(ExitCode::SUCCESS)
}
