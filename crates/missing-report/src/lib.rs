#![doc = include_str!("../README.md")]

mod chart;
mod check_page;
mod compare_page;
mod distribution;
mod grid;
mod laws_page;
mod page;
mod pool_page;
mod profile_page;
pub mod tables;
pub mod terminal;

pub use chart::{Bar, Bars, Chart, Color, HeatMap, Plot, Width};
pub use check_page::{check_page, suspects_grid};
pub use compare_page::{columns_by_gaps, compare_page};
pub use grid::Grid;
pub use laws_page::laws_page;
pub use page::{Page, Section};
pub use pool_page::{convergence_sentence, pool_estimates, pool_legend, pool_page, pool_sentence, shift_sentence};
pub use profile_page::{gapped_columns, profile_page};
