//! The results of a run, and their formats. This module knows no contract.
//!
//! Each module uses only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `outcome`, `result`, `streams`, `data` | The results, as plain data |
//! | `causes`, `matrix`, `events`, `timeline`, `findings`, `verdict`, `details` | Views of them that several formats share |
//! | `text`, `html`, `json`, `junit`, `markdown` | One format each |
//! | `formats`, `destination` | The list of formats, and writing one to a file |
//! | `comparison` | Several runs side by side |
//! | `public` | [`Report`], for users of the crate |

mod causes;
#[cfg(feature = "cli")]
mod comparison;
mod data;
mod destination;
mod details;
mod events;
mod findings;
mod formats;
mod html;
mod json;
mod junit;
mod markdown;
mod markup;
mod matrix;
mod outcome;
mod public;
mod result;
mod streams;
mod style;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod timeline;
mod verdict;

pub(crate) use causes::cause_of;
#[cfg(feature = "cli")]
pub(crate) use comparison::{Comparison, Run};
pub(crate) use data::{ReportData, ReportKind, SubjectInfo};
pub(crate) use destination::Destination;
pub use formats::ReportFormat;
pub use outcome::Outcome;
pub use public::Report;
pub use result::ScenarioResult;
pub(crate) use streams::{Entries, Example, StreamComparison, StreamSummary, ValueDifference};
