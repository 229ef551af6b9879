//! What the server holds, and what that says about each event.
//!
//! The [`Observer`] reads every key and channel into a [`Snapshot`]. The rest is pure: `names` follows a queue's ids to
//! the bodies, `places` learns from the [`Start`] where an event must be, `contents` looks into one place, and a
//! [`Survey`] sums the places up. For a worker, `groups` reads what a stream's consumers have fetched, and `whereabouts` says
//! where an event is that is not done.

mod contents;
mod family;
mod finder;
pub(crate) mod groups;
mod names;
mod observer;
mod order;
mod places;
mod reader;
mod snapshot;
mod subscriber;
mod survey;
mod trimming;
mod whereabouts;

pub(super) use family::without_ids;
pub(super) use finder::Finder;
pub(super) use observer::Observer;
pub(crate) use places::{KeyPattern, Start};
pub(super) use reader::set_aside_name;
#[cfg(test)]
pub(crate) use snapshot::{Element, KeyBuilder};
pub(crate) use snapshot::{Key, Snapshot};
pub(crate) use survey::{Presence, Survey};
pub(crate) use trimming::Trimming;
pub(crate) use whereabouts::{Fate, Location, Locator};
