//! The files that a command reads, so that it writes to none of them. Files are compared, and not their paths.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::bail;

use crate::report::Destination;
use crate::run::Options;
use crate::server::Choice;
use crate::subject::Kind;
use crate::system::files::{FileId, read_limited, resolve};

/// Each folder of a suite, with the extension of the files that are read there.
const SUITE_FOLDERS: [(&str, &str); 3] = [("features", "feature"), ("golden", "md"), ("contracts", "md")];
const KNOWN_FAILURES: &str = "the list of known failures";

struct Input {
    id: FileId,
    name: String,
    /// What it is to the command, such as "the profile".
    role: &'static str,
}

#[derive(Default)]
pub(super) struct Inputs {
    files: Vec<Input>,
    /// The folders in which a new file would be read as a part of a suite, each with the extension that is read.
    folders: Vec<(PathBuf, &'static str)>,
}

impl Inputs {
    /// Those of any command, and the file of `--config`.
    pub(super) fn new(config: Option<&Path>) -> Self {
        let mut inputs = Self::default();
        if let Some(config) = config {
            inputs.add(config, "the file of --config");
        }
        if let Some(authorities) = env::var_os("SSL_CERT_FILE") {
            inputs.add(Path::new(&authorities), "the file of SSL_CERT_FILE");
        }
        if let Ok(program) = env::current_exe() {
            inputs.add(&program, "sinkcheck itself");
        }
        inputs
    }

    /// With no path, or with `-`, the changes come from standard input.
    pub(super) fn with_changes(mut self, path: Option<&Path>) -> Self {
        const ROLE: &str = "the file of changes";
        if let Some(path) = path.filter(|path| *path != Path::new("-")) {
            self.add(path, ROLE);
        } else if let Some(id) = FileId::of_stream(io::stdin()) {
            self.files.push(Input { id, name: "standard input".into(), role: ROLE });
        }
        self
    }

    pub(super) fn of_compare(reports: &[PathBuf]) -> Self {
        let mut inputs = Self::new(None);
        for report in reports {
            inputs.add(report, "a report to compare");
        }
        inputs
    }

    pub(super) fn of_check(options: &Options) -> Self {
        let mut inputs = Self::new(None);
        if let Some(list) = &options.known_failures {
            inputs.add(list, KNOWN_FAILURES);
        }
        for suite in &options.suites {
            inputs.add_suite(suite);
        }
        if let Some(Ok(Choice::Local(Some(program)))) = options.server.as_deref().map(str::parse) {
            inputs.add(&program, "the server's program");
        }
        match &options.subject.0 {
            Kind::Command(words) => {
                if let Some(program) = words.first() {
                    inputs.add_program(Path::new(program));
                }
                for word in words {
                    inputs.add_word(Path::new(""), Path::new(word), "a file in the subject's command");
                }
            }
            Kind::Profile(profile) => inputs.add_profile(profile),
            Kind::Reference | Kind::Embedded(_) => {}
        }
        inputs
    }

    fn add(&mut self, path: &Path, role: &'static str) {
        if let Some(id) = FileId::of(path) {
            self.files.push(Input { id, name: path.display().to_string(), role });
        }
    }

    fn add_suite(&mut self, suite: &Path) {
        for (folder, extension) in SUITE_FOLDERS {
            let mut waiting = vec![suite.join(folder)];
            while let Some(folder) = waiting.pop() {
                // Links may form a cycle.
                let Ok(real) = folder.canonicalize() else { continue };
                if self.folders.contains(&(real.clone(), extension)) {
                    continue;
                }
                self.folders.push((real, extension));
                for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                    let path = entry.path();
                    if path.is_dir() {
                        waiting.push(path);
                    } else if has_extension(&path, extension) {
                        self.add(&path, "a file of the suite");
                    }
                }
            }
        }
        // Any document may be kept beside the contracts.
        let contracts = suite.join("contracts").canonicalize().unwrap_or_default();
        self.folders.retain(|(folder, _)| *folder != contracts);
    }

    /// A program with no folder in its name is looked up in `PATH`.
    fn add_program(&mut self, program: &Path) {
        let folders = env::var_os("PATH").filter(|_| program.components().count() == 1).unwrap_or_default();
        for folder in env::split_paths(&folders) {
            self.add(&folder.join(program), "the subject's program");
        }
    }

    /// A word of a command may be a path, or hold some, as `--config=a.toml` and a line for `sh -c` do.
    fn add_word(&mut self, folder: &Path, word: &Path, role: &'static str) {
        let text = word.to_string_lossy();
        let quoted = text.split(['=', '"', '\'']);
        let parts = text.split(|sign: char| sign.is_whitespace() || "=\"';&|<>()@:,".contains(sign));
        for path in quoted.chain(parts).map(Path::new).chain([word]) {
            // In the subject these name its own streams, and not ours.
            let streams = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
            if !streams.iter().any(|stream| path.starts_with(stream)) {
                self.add(&folder.join(path), role);
            }
        }
    }

    /// The profile is read as any TOML, so that its files are safe even if it has a mistake.
    fn add_profile(&mut self, profile: &Path) {
        self.add(profile, "the profile");
        // A pipe is refused here, so that it is left for the run to read.
        let Ok(bytes) = read_limited(profile) else { return };
        let Ok(text) = crate::system::encoding::decode(&bytes) else { return };
        let Ok(table) = toml::from_str::<toml::Table>(&text) else { return };
        let folder = profile.parent().unwrap_or(Path::new(""));
        for key in ["files", "command", "decode", "feed", "send", "env"] {
            let words = match table.get(key) {
                Some(toml::Value::Array(words)) => Vec::from_iter(words),
                Some(toml::Value::Table(variables)) => Vec::from_iter(variables.values()),
                _ => Vec::new(),
            };
            for (position, word) in words.into_iter().filter_map(toml::Value::as_str).enumerate() {
                if position == 0 && ["command", "decode", "feed", "send"].contains(&key) {
                    self.add_program(Path::new(word));
                }
                self.add_word(folder, Path::new(&word.replace("{profile}", ".")), "a file that the profile names");
            }
        }
    }

    /// Refuses reports, and a redirected standard output, that would be written to an input.
    pub(super) fn protect(&self, reports: &[Destination]) -> anyhow::Result<()> {
        let output = FileId::of_stream(io::stdout());
        if let Some(Input { name, role, .. }) = self.files.iter().find(|input| Some(&input.id) == output.as_ref()) {
            bail!("standard output is redirected to {name}, which is {role}; redirect it to another file");
        }
        for report in reports {
            let path = report.path().display();
            let id = FileId::of(&final_path(report.path()));
            for Input { name, role, .. } in self.files.iter().filter(|input| Some(&input.id) == id.as_ref()) {
                // This is how that list is brought up to date.
                if !(report.lists_scenarios() && *role == KNOWN_FAILURES) {
                    bail!("the report {path} would overwrite {name}, which is {role}; give the report another path");
                }
            }
            if self.would_join_suite(report.path()) {
                bail!("the report {path} would become a file of the suite; give the report another path");
            }
        }
        Ok(())
    }

    fn would_join_suite(&self, path: &Path) -> bool {
        let path = final_path(path);
        self.folders.iter().any(|(folder, extension)| path.starts_with(folder) && has_extension(&path, extension))
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Where a path will lead once its folders are made. `new/../a` names no file now, but it will name `a`.
fn final_path(path: &Path) -> PathBuf {
    if path.exists() {
        return resolve(path).unwrap_or_else(|_| path.to_owned());
    }
    let mut real = env::current_dir().unwrap_or_default();
    for part in path.components() {
        if part == std::path::Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = resolve(&real).unwrap_or(real);
        }
    }
    real
}
