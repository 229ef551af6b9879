//! Comparing what was stored with what a page or a step expects: streams, then entries, then values.

mod entry;
pub(super) mod json;
mod key_order;
mod rules;
pub(super) mod sequence;
pub(super) mod value;

pub(super) use entry::{EntryChecker, show_fields};
pub(super) use rules::{has_null_key, operation_rule, scalars};
