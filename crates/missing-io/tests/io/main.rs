//! Tests of reading and writing.

mod arff;
mod arrow_types;
mod bad_input;
mod batches;
mod dialects;
mod exports;
mod folders;
mod formats;
mod json_lines;
mod labelled;
mod layout;
mod limits;
mod outputs;
mod packed;
mod pitfalls;
mod properties;
mod reports;
mod rewriting;
mod support;
mod workbooks;
