//! A stream: a log of entries, and the groups that read it.

mod group;
mod id;
mod log;
mod node;

use std::collections::BTreeMap;

use bytes::Bytes;

pub(super) use group::{Group, Pending};
pub(super) use id::{Id, NewId};
pub(super) use log::{Keep, Log, Trim};
pub(super) use node::NodeLimits;

#[derive(Default)]
pub(super) struct Stream {
    pub(super) log: Log,
    pub(super) groups: BTreeMap<Vec<u8>, Group>,
}

impl Stream {
    /// A group, with the log that it reads.
    pub(super) fn group(&mut self, name: &[u8]) -> Option<(&mut Group, &Log)> {
        Some((self.groups.get_mut(name)?, &self.log))
    }
}

pub(super) struct Entry {
    pub(super) id: Id,
    /// Already in RESP, since the server never looks at them again.
    pub(super) fields: Bytes,
}
