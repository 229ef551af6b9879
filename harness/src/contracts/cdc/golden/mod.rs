//! The golden pages of `cdc`.
//!
//! `page` reads and writes a page's result, and `expected` one value in it. `draft` makes a new page, from the entries of
//! `entry_draft` and the sentences of `notes` and `repeats`. `vector` exports a page as JSON.

mod draft;
mod entry_draft;
mod expected;
mod notes;
mod page;
mod repeats;
mod vector;

pub(super) use draft::{can_describe, draft, expected_page};
pub(super) use expected::{Expected, Reading};
pub(super) use page::{Entry, MayBeMissing, Optional, Page, aligned, name_width, show_name};
pub(super) use vector::vector;
