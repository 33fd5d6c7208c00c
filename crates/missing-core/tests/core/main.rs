//! Tests of the table and of settling.
