#![doc = include_str!("../README.md")]

mod association;
mod compare;
mod hide;
mod histogram;
pub mod pool;
mod profile;
mod significance;

pub use compare::{
    ColumnRanking, ColumnScore, CompareOptions, Comparison, FilledShape, IndicatorWeight, MethodRank, Metric, Relative,
    Shape, Standing, Strategy, Validation, compare, fill_split,
};
pub use hide::{Amount, Hidden, HiddenColumn, Hide, HideReport, Mechanism};
pub use histogram::Buckets;
pub use profile::{
    Action, ColumnGaps, Contrast, Deletion, Difference, Direction, Disguised, Dropout, GapStrip, LittleTest, NextStep,
    Outages, Overlap, Pattern, Profile, ProfileOptions, RowsWithGaps, Timeline, Unobserved, profile,
};
pub use significance::p_value_text;
