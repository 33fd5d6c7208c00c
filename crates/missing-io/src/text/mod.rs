//! Delimited text: from bytes to rows of fields, and back with only some fields changed.

mod delimiter;
mod encoding;
mod footer;
mod header;
mod layout;
mod reader;
mod records;
pub mod render;
mod rewrite;
mod scan;

pub use encoding::{Charset, TextStream, encoding_named};
pub use layout::{Hints, Layout};
pub use reader::{Passage, TextReader};
pub use records::{Block, Place};
pub use rewrite::Rewriter;
pub use scan::{Field, Scanner, commonest, push_field, trim};
