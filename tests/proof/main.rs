//! Faulty and correct implementations, judged by the suite.

mod cloudevents;
mod routing;
