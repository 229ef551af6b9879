//! Plain data and text that every layer uses. Nothing here does input or output.

pub(crate) mod deployment;
pub(crate) mod diff;
pub(crate) mod error;
pub(crate) mod escape;
pub(crate) mod fault_kind;
pub(crate) mod measurement;
mod printable;
pub(crate) mod redact;
pub(crate) mod symptom;
pub(crate) mod unescape;
pub(crate) mod version;
pub(crate) mod wording;
