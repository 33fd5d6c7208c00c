//! Tests of the tree learner.
