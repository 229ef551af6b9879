use acme_sink::{Event, Row, Writer};
use sinkcheck::cdc::{Change, Column, Entity, Options};
use sinkcheck::{BoxError, Check, Sink, Subject};

struct Bridge(Writer);

impl Sink for Bridge {
    async fn write(&mut self, entity: &Entity, changes: &[Change]) -> Result<(), BoxError> {
        let events = changes.iter().map(|change| Event {
            op: change.op.name(),
            before: change.before.as_deref().map(row),
            after: change.after.as_deref().map(row),
            transaction: change.transaction.as_ref().map(|transaction| transaction.id.clone()),
        });
        Ok(self.0.append(&entity.table, &Vec::from_iter(events))?)
    }
}

fn row(columns: &[Column]) -> Row {
    columns.iter().map(|column| (column.name.clone(), column.value.source_text())).collect()
}

async fn connect(options: Options) -> Result<Bridge, BoxError> {
    Ok(Bridge(Writer::open(&options.url()?)?))
}

fn main() -> std::process::ExitCode {
    Check::new(Subject::sink("acme-sink", connect)).suite("tests/acme").also_contract("delivery").test_main()
}
