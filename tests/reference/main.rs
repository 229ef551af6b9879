//! Tests of the public interface of `sinkcheck-reference`.

mod sim;
