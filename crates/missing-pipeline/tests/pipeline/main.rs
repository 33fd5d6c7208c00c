//! The conformance suite over the registry, and the tests of plans, reports and model files.

mod along_time;
mod angles;
mod awkward_tables;
mod comparison;
mod conformance;
mod drift;
mod fitting;
mod front_door;
mod learning;
mod model_files;
mod plans;
mod rehearsal;
mod reports;
mod series;
mod support;
