//! The tests of missing-reduction.

mod analogy;
mod check;
mod classic;
mod exact_laws;
mod figures;
mod impute;
mod laws;
mod properties;
mod support;
