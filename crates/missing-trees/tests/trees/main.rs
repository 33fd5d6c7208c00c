//! Tests of the tree learner.

mod forests;
