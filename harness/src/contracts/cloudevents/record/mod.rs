//! What has happened in a scenario so far. These types only hold facts; `compare` judges them.

mod events;
mod recovery;
mod subscriber;
mod subscribers;
mod tracked;

pub(super) use events::Events;
pub(super) use subscriber::{Delivery, Received, Subscriber};
pub(super) use subscribers::Subscribers;
pub(super) use tracked::{Draft, EventKind, Outcome, TrackedEvent};
