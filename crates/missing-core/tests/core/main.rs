//! Tests of the table and of settling.

mod batches;
mod settling;
mod tables;
