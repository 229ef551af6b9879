//! Faulty and correct implementations, judged by the suite.

mod cdc;
mod cloudevents;
mod delivery;
mod parallel;
mod processing;
mod programs;
mod routing;
