//! Faulty and correct implementations, judged by the suite.

mod routing;
