//! The tests of missing-report.

mod diagnosis;
mod frame;
