//! Parquet. A file is rewritten chunk by chunk: those without new cells are copied as bytes, and
//! the others are patched in their physical type.

mod chunk;
mod content;
mod file;
mod leaf;
mod output;
mod read;
mod rewrite;
mod stored;
mod write;

pub use content::read_at;
pub(crate) use file::ParquetFile;
pub(crate) use read::ParquetReader;
pub(crate) use rewrite::ParquetRewriter;
pub use write::write;
