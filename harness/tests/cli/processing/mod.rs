//! The `processing` contract as a user meets it.

mod ways_in;
