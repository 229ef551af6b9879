//! A package is one element of a list. This module makes numbered packages, and shows packages in messages.

use crate::model::escape::{excerpt, quote, show};
use crate::model::wording::count;

pub(super) type Package = Vec<u8>;

/// Makes the packages `p1`, `p2` and so on, for the prefix `p`.
pub(super) struct Numbering {
    prefix: &'static str,
    last: usize,
}

impl Numbering {
    pub(super) fn new(prefix: &'static str) -> Self {
        Self { prefix, last: 0 }
    }

    pub(super) fn take(&mut self, count: usize) -> Vec<Package> {
        let first = self.last + 1;
        self.last += count;
        (first..=self.last).map(|number| format!("{}{number}", self.prefix).into_bytes()).collect()
    }
}

/// The start of a package, in quotes.
pub(super) fn quote_package(package: &[u8]) -> String {
    excerpt(&quote(&package[..package.len().min(400)]), 80)
}

/// One line for each package.
pub(super) fn lines(packages: &[Package]) -> String {
    packages.iter().map(|package| format!("  {}\n", show(package))).collect()
}

/// "1 package" or "2 packages".
pub(super) fn count_packages(number: usize) -> String {
    count(number, "package", "packages")
}
