//! The tests of missing-report.

mod frame;
