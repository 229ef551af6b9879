//! The rule that a sink breaks by writing to the wrong key (KEY-1 to KEY-3).

use crate::contract::shared::changes::{Plan, Write};
use crate::contracts::cdc::text::is_blank;

/// The rule that a write breaks by going to this other key.
pub(super) fn key_rule(plan: &Plan, write: &Write, other: &[u8]) -> &'static str {
    let mut own_keys = plan.writes.iter().filter_map(|write| write.entity.stream_key.as_ref());
    let has_own_key = write.entity.stream_key.as_deref().is_some_and(|key| !is_blank(key));
    if has_own_key || own_keys.any(|key| key.as_bytes() == other) {
        "KEY-1"
    } else if is_blank(plan.setup.text("streamKeyTemplate", "")) {
        "KEY-3"
    } else {
        "KEY-2"
    }
}
