//! What a capture says about a change beyond its entry: what it could not show, and where in the log it was.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use sinkcheck_reference::json::Json;

/// Where a change says less than the database knew. A correct sink may have written more, or something else, there.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Gaps {
    /// Whether the rows may lack columns. An update from wal2json leaves out each large column that did not change, and
    /// its old row may have the key alone.
    pub(crate) may_lack_columns: bool,
    /// The large columns that the event did not send. They hold Debezium's placeholder, or the value of the old row.
    pub(crate) unchanged: Vec<String>,
    /// The columns whose null may stand for NaN or an infinity.
    pub(crate) null_or_not_finite: Vec<String>,
    /// Whether every number so far was quoted. Then wal2json may keep NaN, or those columns may be domains.
    pub(crate) may_keep_nan: bool,
    /// Whether nobody named the key columns, so that they are guessed or unknown.
    pub(crate) has_unnamed_keys: bool,
}

/// Where a change was in the database's log, and in the capture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    pub(crate) tool: Tool,
    /// A hash of its position in the log. A change that is sent again keeps its position.
    pub(crate) position: Option<u64>,
    /// Whether no equal change can have the same position.
    pub(crate) has_own_position: bool,
    /// How many transactions the capture has begun so far.
    pub(crate) begun: u32,
    pub(crate) partition: Partition,
}

/// What made a change's JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tool {
    /// One of sinkcheck's own forms, which hold each change exactly as often as it happened.
    #[default]
    Own,
    Wal2json,
    Debezium,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Partition {
    /// Nothing shows that the change went through Kafka.
    #[default]
    None,
    /// A dump of a topic that does not print the partition.
    Unknown,
    Number(u32),
}

/// A hash of these members of an object, unless it has none of them.
pub(super) fn position(object: Json<'_, '_>, names: &[&str]) -> Option<u64> {
    let mut hasher = FixedState::default().build_hasher();
    let mut is_found = false;
    for (name, value) in object.members() {
        if value.raw() != "null" && names.contains(&&*name.text()) {
            hasher.write(name.raw().as_bytes());
            hasher.write(value.raw().as_bytes());
            is_found = true;
        }
    }
    is_found.then(|| hasher.finish())
}
