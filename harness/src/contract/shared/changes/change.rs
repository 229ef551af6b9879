//! One change that a scenario sends.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;
use sinkcheck_reference::cdc::{Change, Column, Op, Value};
use sinkcheck_reference::json::Ordered;

use crate::contract::Problem;

/// A change, both as the JSON that the adapter gets and with typed values.
#[derive(Clone)]
pub(crate) struct InputChange {
    /// None for a generated change, whose values have no spelling of their own to keep.
    written: Option<Ordered>,
    pub(crate) change: Change,
}

impl From<Change> for InputChange {
    fn from(change: Change) -> Self {
        Self { written: None, change }
    }
}

impl Serialize for InputChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.written {
            Some(json) => json.serialize(serializer),
            None => self.change.serialize(serializer),
        }
    }
}

impl InputChange {
    pub(crate) fn new(json: Json) -> Result<Self, Problem> {
        let change = Change::deserialize(&json).map_err(|error| error.to_string())?;
        let Json::Object(members) = json else { return Err("a change is an object".into()) };
        // The change's own image comes last.
        let other_image = if change.op == Op::Delete { "after" } else { "before" };
        let first = ["op", "snapshot", "transaction", "snapshotTransaction", other_image];
        Ok(Self { written: Some(Ordered::starting_with(&first, members)), change })
    }

    /// The insert of a row that has an `id`, and maybe a `v`.
    pub(crate) fn numbered(id: usize, value: Option<Value>) -> Self {
        let mut row = vec![Column::new("id", Value::Int(id as i32))];
        if let Some(value) = value {
            row.push(Column::new("v", value));
        }
        Change::insert(row).into()
    }

    /// Roughly how many bytes it takes in a request.
    pub(crate) fn size(&self) -> usize {
        50 + self.columns().map(size_of_column).sum::<usize>()
    }

    /// Those of both images.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &Column> {
        [&self.change.before, &self.change.after].into_iter().flatten().flatten()
    }

    /// How many levels its deepest value has.
    pub(crate) fn depth(&self) -> usize {
        self.columns().map(|column| depth(&column.value)).max().unwrap_or(0)
    }

    /// The row that its key columns come from. A marker has none.
    pub(crate) fn row(&self) -> &[Column] {
        let row = match self.change.op {
            Op::Insert | Op::Update => &self.change.after,
            Op::Delete => &self.change.before,
            Op::Truncate => &None,
        };
        row.as_deref().unwrap_or_default()
    }
}

fn size_of_column(column: &Column) -> usize {
    column.name.len() + size_of_value(&column.value)
}

fn size_of_value(value: &Value) -> usize {
    let content = match value {
        Value::Array(elements) => elements.iter().map(size_of_value).sum(),
        Value::Map(members) => members.iter().map(size_of_column).sum(),
        Value::String(text) | Value::Other(text) => text.len(),
        Value::ByteArray(bytes) => bytes.len(),
        _ => 0,
    };
    50 + content
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(elements) => 1 + elements.iter().map(depth).max().unwrap_or(0),
        Value::Map(members) => 1 + members.iter().map(|member| depth(&member.value)).max().unwrap_or(0),
        _ => 0,
    }
}
