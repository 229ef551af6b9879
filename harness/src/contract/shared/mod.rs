//! Steps and checks that several contracts use.

pub(crate) mod access;
pub(crate) mod batch;
pub(crate) mod changes;
pub(crate) mod clock;
pub(crate) mod error_text;
pub(crate) mod faults;
pub(crate) mod golden;
pub(crate) mod json;
