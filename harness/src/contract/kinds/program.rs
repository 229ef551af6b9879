//! A standalone program, which the steps start themselves. To run the reference as one, this executable starts a copy of
//! itself.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::process::Command;

use super::{Candidate, RunningSubject, SubjectKind};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::{Kind, Subjects};

static CAN_RUN_REFERENCE: AtomicBool = AtomicBool::new(false);

/// Records that this executable runs a reference program when it is given that program's arguments.
pub(crate) fn enable_reference_programs() {
    CAN_RUN_REFERENCE.store(true, Ordering::Relaxed);
}

pub(super) fn require_reference_programs() -> Result<(), Stop> {
    if CAN_RUN_REFERENCE.load(Ordering::Relaxed) {
        return Ok(());
    }
    Err(Stop::Unsupported("this reference is a program: only `sinkcheck` and `test_main` can start it".into()))
}

pub(crate) struct ProgramKind {
    /// The arguments that make this executable the reference. One in braces is a placeholder that the steps fill in, and
    /// every subject's command must contain it.
    pub(crate) reference_args: &'static [&'static str],
}

impl SubjectKind for ProgramKind {
    type Running = Program;

    async fn start(&self, subjects: &Subjects, _: &mut ScenarioContext) -> Result<Program, Stop> {
        if let Kind::Command(words) = &subjects.subject.0 {
            return Ok(Program { words: words.clone() });
        }
        require_reference_programs()?;
        let mut words = vec![std::env::current_exe().map_err(Stop::error)?.into()];
        words.extend(self.reference_args.iter().map(OsString::from));
        Ok(Program { words })
    }

    fn accept(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        let contract = candidate.contract;
        let words = match &candidate.subject.0 {
            Kind::Command(words) => words,
            Kind::Profile(_) => return Err(candidate.is_a_profile()),
            _ => return Err(format!("the contract {contract} judges a program, given as a command")),
        };
        for placeholder in self.reference_args.iter().filter(|arg| is_placeholder(arg)) {
            if !words.iter().skip(1).any(|word| word.to_string_lossy().contains(placeholder)) {
                return Err(format!(
                    "the command lacks {placeholder}; the form is: sinkcheck check --contract {contract} -- PROGRAM {placeholder}"
                ));
            }
        }
        Ok(())
    }

    fn is_reference_command(&self, args: &[OsString]) -> bool {
        let mut pairs = self.reference_args.iter().zip(args);
        self.reference_args.len() == args.len()
            && pairs.all(|(wanted, given)| is_placeholder(wanted) || given == wanted)
    }
}

/// The program's name and its arguments.
pub(crate) struct Program {
    words: Vec<OsString>,
}

impl Program {
    /// The command that starts it, with `value` in place of `placeholder` in its arguments.
    pub(crate) fn command(&self, placeholder: &str, value: &str) -> Result<Command, Stop> {
        let (name, args) = self.words.split_first().ok_or_else(|| Stop::error("the command is empty"))?;
        let mut command = Command::new(name);
        for arg in args {
            match arg.to_str() {
                Some(text) => command.arg(text.replace(placeholder, value)),
                None => command.arg(arg),
            };
        }
        Ok(command)
    }
}

impl RunningSubject for Program {}

fn is_placeholder(arg: &str) -> bool {
    arg.starts_with('{')
}
