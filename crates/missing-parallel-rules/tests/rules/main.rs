//! Tests of the rough sets, the rules and the trees.

mod classifiers;
mod induction;
mod lers;
mod naive;
mod properties;
mod rough_sets;
mod tables;
mod trees;
