//! Reports as self-contained HTML pages with SVG charts, and as plain text.
//!
//! A [`Page`] is made of [`Section`]s, which hold text, [`Grid`]s and [`Chart`]s. It has no
//! script and loads nothing. Every string is escaped as it is written, so names and cells stay text.
//!
//! ```
//! use missing_report::{Page, Section};
//!
//! let page = Page::new("Sales").section(Section::new("Columns").text("<b> has 3 gaps"));
//! assert!(page.document().contains("&#60;b&#62; has 3 gaps"));
//! ```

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
