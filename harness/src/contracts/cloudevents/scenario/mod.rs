//! A scenario before it runs: `steps` reads each step into an [`Action`], and `plan` checks them as a whole.

mod action;
mod arguments;
mod lint;
mod open_points;
mod plan;
mod settings;
mod steps;

pub(super) use self::action::{
    Action, Arrival, Backlog, ClientStep, Consumer, EventCheck, EventName, Exit, ExpectedFields, ExpectedOutcome,
    Fault, Fields, ManySubscriptions, OtherClientStep, Resume, ServerCheck, SubscriberStep,
};
pub(super) use self::plan::plan;
pub(super) use self::settings::{ADDRESS, AUTHORITY, IDENTITY, OTHER_AUTHORITY, Settings};
pub(super) use self::steps::steps;
