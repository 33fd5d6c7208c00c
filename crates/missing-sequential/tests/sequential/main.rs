//! Tests of the sequential methods.

mod auto;
mod chained;
mod distances;
mod flu;
mod knn;
mod ordered;
mod resize;
mod simple;
mod support;
mod within;
