//! Reading the streams of a server or a cluster, for `audit` and `diff`. No command here changes anything.

mod info;
mod page;
mod parallel;
mod reader;

pub(crate) use info::StreamInfo;
pub(crate) use page::{Fields, Id, Page};
pub(crate) use reader::{Cursor, StreamReader};
