//! Tests of the table and of settling.

mod batches;
mod clocks;
mod settling;
mod tables;
