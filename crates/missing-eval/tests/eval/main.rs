//! The tests of missing-eval.

mod comparing;
mod contrasts;
mod disguised;
mod hiding;
mod pooling;
mod profiling;
mod tables;
