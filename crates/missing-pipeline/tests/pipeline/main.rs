//! The conformance suite over the registry, and the tests of plans, reports and model files.

mod conformance;
mod model_files;
mod plans;
mod reports;
mod support;
