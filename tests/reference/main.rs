//! Tests of the public interface of `sinkcheck-reference`.

mod relay;
mod routing;
mod sim;
