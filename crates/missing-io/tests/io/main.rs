//! Tests of reading and writing.

mod arff;
mod bad_input;
mod batches;
mod dialects;
mod formats;
mod layout;
mod limits;
mod outputs;
mod pitfalls;
mod properties;
mod reports;
mod rewriting;
mod support;
mod workbooks;
