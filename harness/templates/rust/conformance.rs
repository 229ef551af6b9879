//! Checks your sink under `cargo test` or nextest. Fill in `connect` and `write`.

use sinkcheck::cdc::{Change, Entity, Options};
use sinkcheck::{BoxError, Check, Sink, Subject};

/// Holds your sink. Each scenario makes a new one.
struct Bridge {}

async fn connect(options: Options) -> Result<Bridge, BoxError> {
    let _url = options.url()?;
    Err("not written yet: open your sink with that URL, in `connect` of tests/conformance.rs".into())
}

impl Sink for Bridge {
    /// Returns when Redis has all of the changes. `column.value.source_text()` gives a value of any type as text.
    async fn write(&mut self, _entity: &Entity, _changes: &[Change]) -> Result<(), BoxError> {
        Err("not written yet: give the changes to your sink, in `write` of tests/conformance.rs".into())
    }
}

fn main() -> std::process::ExitCode {
    let subject = Subject::sink("my-sink", connect).unsupported("tls").unsupported("cluster");
    // `SINKCHECK_BLESS=1 cargo test` starts a suite in this folder, and writes its pages from your sink. If your sink
    // writes the built-in format, `cdc`, leave `suite` out.
    Check::new(subject).suite("tests/my-format").also_contract("delivery").test_main()
}
