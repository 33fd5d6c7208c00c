//! The command line as a user meets it: each test runs the binary in a folder of its own.

mod apply;
mod diagnosis;
mod formulas;
mod frozen;
mod impute;
mod learn;
mod lesson;
mod limits;
mod manual;
mod multiple;
mod outputs;
mod reference;
mod series;
mod slides;
mod windows;
mod workdir;

pub use workdir::{Ran, Workdir};
