//! Tests of the numeric building blocks.
