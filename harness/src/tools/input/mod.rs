//! Files of changes in any of their forms, and the settings file.
//!
//! 1. `pieces` reads the input and `documents` splits it, with `dump` for lines that hold more than JSON.
//! 2. `form` tells the form of each document, and `foreign` names a format that is not read.
//! 3. `reader` gives the document to the file for its form: `native`, `debezium`, `wal2json` or `kafka`.
//! 4. That file gives each change to the `emitter`, which adds the columns of `--key` and passes it to the caller.
//!
//! To add a form, add a file like `debezium.rs`, a variant of `Form`, and a line in `ChangeReader::document`.

pub(crate) mod config;
mod connect;
mod debezium;
mod documents;
mod dump;
mod emitter;
mod error;
mod event;
mod foreign;
mod form;
mod kafka;
mod keys;
mod members;
mod native;
mod notes;
mod origin;
mod pieces;
mod postgres;
mod reader;
mod times;
mod wal2json;
mod wal2json_table;
mod window;

pub(crate) use debezium::is_placeholder_text;
pub(crate) use event::{Event, EventReader};
pub(crate) use keys::Keys;
pub(crate) use notes::Notes;
pub(crate) use origin::{Gaps, Origin, Partition, Tool};
pub(crate) use reader::{read, read_with_gaps};
