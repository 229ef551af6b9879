//! What only the sink's commands can show, in any format: trim clauses, users, connection names and databases.
//!
//! `xadd` finds each `XADD` with the state of its connection, `arguments` reads one, and `checks` and `trim` judge them.

mod arguments;
mod checks;
mod trim;
mod xadd;

pub(crate) use arguments::XaddArguments;
pub(crate) use checks::{check_commands, check_database};
pub(crate) use trim::check_trim;
pub(crate) use xadd::{Xadd, count_xadds, is_redirected, read_xadds, wait_for_xadds, xadds_since};
