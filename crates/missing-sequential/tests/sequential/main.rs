//! Tests of the sequential methods.

mod chained;
mod flu;
mod ordered;
mod resize;
mod simple;
mod support;
mod within;
