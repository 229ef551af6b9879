//! Comparing what a sink did with what a page, a step or the rules expect.
//!
//! What is stored is compared from the top down: `page` and `streams` find the entries, `sequence` judges their order,
//! `entry` their fields, and `field` and `value` each value. `rules` names the rule that a wrong field breaks.
//! `commands` and `counts` judge what the tap has recorded.

mod attempt;
mod commands;
mod counts;
mod entry;
mod field;
mod key_order;
mod last_entry;
mod mismatch;
mod origin;
mod page;
mod refusal;
mod rules;
mod sequence;
mod stream_key;
mod streams;
pub(super) mod value;

pub(super) use attempt::Attempt;
pub(super) use commands::check_all_commands;
pub(super) use counts::CountCheck;
pub(super) use last_entry::LastEntry;
pub(super) use page::PageCheck;
pub(super) use refusal::{Refusal, bad_setting, refusal, unknown_choices};
pub(super) use rules::{has_null_key, operation_rule, scalars};
pub(super) use streams::{Streams, Unmet};
