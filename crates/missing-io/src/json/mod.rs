//! JSON Lines. The objects stand in memory as comma-separated text in which strings, and only they,
//! are in quotes. So types, dates and spellings are handled once, for text and for JSON.

mod read;
mod scan;
mod write;

pub(crate) use read::{Objects, read};
pub(crate) use write::{render, rewrite};
