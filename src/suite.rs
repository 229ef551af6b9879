//! The built-in suite, embedded: feature files, golden pages and each contract's rules.

use include_dir::{Dir, include_dir};

static FEATURES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/features");
static GOLDEN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/golden");
static RULES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/docs/contracts");

/// A consumer of `cdc` streams in Python, which the tour of the golden pages links to.
pub const EXAMPLE_CONSUMER: &str = include_str!("../examples/consumer/consumer.py");

/// Every feature file and golden page, with its path, such as `features/cdc/nulls.feature`.
pub fn files() -> impl Iterator<Item = (String, &'static [u8])> {
    let mut folders = vec![("features", &FEATURES), ("golden", &GOLDEN)];
    let mut files = Vec::new();
    while let Some((root, folder)) = folders.pop() {
        folders.extend(folder.dirs().map(|inner| (root, inner)));
        files.extend(folder.files().map(|file| (format!("{root}/{}", file.path().display()), file.contents())));
    }
    files.into_iter().filter(|(path, _)| path.ends_with(".feature") || path.ends_with(".md"))
}

/// The Markdown page that holds a contract's numbered rules.
pub fn rules(contract: &str) -> Option<&'static str> {
    RULES.get_file(format!("{contract}.md"))?.contents_utf8()
}
