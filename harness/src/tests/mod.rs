//! Tests that need several layers at once.

mod features;
mod layers;
mod lint;
