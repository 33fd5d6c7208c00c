//! Tests of the numeric building blocks.

mod logistic;
