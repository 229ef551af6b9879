//! An entry of a stream, as `XREADGROUP` and `XCLAIM` give it.

use redis::{FromRedisValue, ParsingError, Value};

/// The field that holds the event.
const FIELD: &[u8] = b"text";

pub(super) struct Entry {
    pub(super) id: String,
    /// Names and values in turn.
    pub(super) fields: Vec<Vec<u8>>,
}

impl Entry {
    /// None if the entry is malformed.
    pub(super) fn text(&self) -> Option<&str> {
        let field = self.fields.chunks_exact(2).find(|field| field[0] == FIELD)?;
        str::from_utf8(&field[1]).ok()
    }
}

impl FromRedisValue for Entry {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        let (id, fields) = FromRedisValue::from_redis_value(value)?;
        Ok(Self { id, fields })
    }
}
