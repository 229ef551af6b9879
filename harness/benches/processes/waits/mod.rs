//! Everything that a user waits for, as one table. `scripts/time-verdicts` runs it.
//!
//! Each row is one run, since a user gets no best of five. `SINKCHECK_ROWS` is a regular expression that selects rows by name.

mod checks;
mod data;
mod inputs;

use std::process::Command;

use regex::Regex;

use crate::measure::Cost;

pub(crate) fn print() {
    let pattern = std::env::var("SINKCHECK_ROWS").unwrap_or_default();
    let filter = Regex::new(&pattern).unwrap_or_else(|error| fail(&format!("the filter of rows: {error}")));
    let mut table = Table { filter, rows: 0, wrong_rows: 0 };
    println!("| A user waits for | Time | Processor time | Peak memory |\n|---|--:|--:|--:|");
    checks::add_rows(&mut table);
    data::add_rows(&mut table);
    if table.rows == 0 {
        fail(&format!("no row matches {pattern:?}"));
    }
    if table.wrong_rows > 0 {
        fail(&format!("{} of {} rows ended with the wrong status", table.wrong_rows, table.rows));
    }
}

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(2)
}

struct Table {
    filter: Regex,
    rows: usize,
    wrong_rows: usize,
}

impl Table {
    fn wants(&self, name: &str) -> bool {
        self.filter.is_match(name)
    }

    /// Times the command, if its row is selected. A run that ends with another status has not done the work, and gets no time.
    fn time(&mut self, name: &str, command: &mut Command, status: i32) {
        if !self.wants(name) {
            return;
        }
        self.rows += 1;
        match Cost::try_with_status(command, status) {
            Ok(cost) => println!("| {name} | {:.2} s | {} | {} |", cost.seconds, cost.processor_time(), cost.memory()),
            Err(cause) => {
                self.wrong_rows += 1;
                println!("| {name} | **failed** | | |");
                eprintln!("{cause}");
            }
        }
    }
}
