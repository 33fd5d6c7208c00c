//! Bytes to text and back.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use rayon::prelude::*;

use super::scan::count_lines;
use crate::limits::{self, MOST_ROW_BYTES};
use crate::packing::Consumed;
use crate::source::Input;
use crate::{Error, ReadOptions, Result};

const STEP_BYTES: usize = 128 << 10;
const PARALLEL_STEP_BYTES: usize = 4 << 20;

/// How a file's text is stored.
#[derive(Clone, Copy, Debug)]
pub struct Charset {
    encoding: &'static Encoding,
    pub has_mark: bool,
}

impl Charset {
    pub const PLAIN: Self = Self { encoding: UTF_8, has_mark: false };

    /// The bytes of some text, or the problem if the encoding lacks one of its characters.
    pub fn encode(self, text: &str) -> Result<Cow<'_, [u8]>, String> {
        // encoding_rs does not write UTF-16.
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let bytes_of = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(bytes_of).collect());
        }
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok(bytes),
            _ => Err(format!(
                "a new value has characters that {} lacks; convert the input to UTF-8",
                self.encoding.name()
            )),
        }
    }
}

/// The encoding that a user's label names.
pub fn encoding_named(label: &str) -> Result<&'static Encoding> {
    let label = label.to_lowercase().replace('_', "-");
    let spellings = [label.clone(), label.replace("-sig", "").replace("latin-", "latin").replace("cp", "windows-")];
    let found = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let allowed = "a label such as utf-8, windows-1252 or utf-16le";
    Ok(found.ok_or_else(|| missing_core::Error::parameter("the encoding", allowed, &label))?)
}

/// Decodes a source piece by piece.
pub struct TextStream {
    pub name: String,
    pub charset: Charset,
    size: Option<u64>,
    consumed: Consumed,
    pub is_done: bool,
    reader: Box<dyn Read + Send>,
    regular_file: Option<PathBuf>,
    decoder: Decoder,
    open_line_bytes: usize,
}

impl TextStream {
    pub fn new(input: Input, options: &ReadOptions) -> Result<Self> {
        let declared = options.encoding.as_deref().map_or(Ok(UTF_8), encoding_named)?;
        let marked = Encoding::for_bom(&input.opening).map(|(encoding, _)| encoding);
        let charset = Charset { encoding: marked.unwrap_or(declared), has_mark: marked.is_some() };
        // UTF-16 without a mark is often valid UTF-8, with every other character a NUL.
        if charset.encoding == UTF_8
            && input.opening.iter().filter(|&&byte| byte == 0).count() * 4 > input.opening.len()
        {
            return Err(Error::invalid(
                input.name,
                "this is not UTF-8 text; if it is UTF-16, say so with --encoding utf-16le",
            ));
        }
        let decoder = charset.encoding.new_decoder_with_bom_removal();
        Ok(Self {
            name: input.name,
            charset,
            size: input.size,
            consumed: input.consumed,
            is_done: false,
            reader: input.reader,
            regular_file: input.regular_file,
            decoder,
            open_line_bytes: 0,
        })
    }

    /// The share of the file that has been read, unless its size is unknown.
    pub fn share_done(&self) -> Option<f64> {
        Some(self.consumed.bytes() as f64 / self.size? as f64)
    }

    /// All of a UTF-8 file, which needs no decoding and can be read by all threads at once.
    /// If it is `None`, [`fill`](Self::fill) reads on and names any fault.
    pub fn whole_file(&mut self) -> Option<String> {
        let path = self.regular_file.as_ref().filter(|_| !self.is_done && self.charset.encoding == UTF_8)?;
        let start = if self.charset.has_mark { '\u{feff}'.len_utf8() } else { 0 };
        let size = usize::try_from(path.metadata().ok()?.len()).ok()?.checked_sub(start)?;
        let mut bytes = vec![0; size];
        bytes.par_chunks_mut(PARALLEL_STEP_BYTES).enumerate().try_for_each(|(at, part)| {
            let mut file = File::open(path).ok()?;
            file.seek(SeekFrom::Start((start + at * PARALLEL_STEP_BYTES) as u64)).ok()?;
            file.read_exact(part).ok()
        })?;
        String::from_utf8(bytes).ok().inspect(|_| self.is_done = true)
    }

    /// Appends to `text`, which starts on `first_line`, until it is `length` long or all is read.
    pub fn fill(&mut self, text: &mut String, length: usize, first_line: usize) -> Result<()> {
        let (mut bytes, mut piece) = (Vec::with_capacity(STEP_BYTES), String::new());
        while !self.is_done && text.len() < length {
            bytes.clear();
            self.reader.by_ref().take(STEP_BYTES as u64).read_to_end(&mut bytes).map_err(Error::reading(&self.name))?;
            self.is_done = bytes.len() < STEP_BYTES;
            piece.clear();
            piece.reserve(self.decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or_default());
            let (outcome, _) = self.decoder.decode_to_string_without_replacement(&bytes, &mut piece, self.is_done);
            text.push_str(&piece);
            let last_end = memchr::memrchr2(b'\n', b'\r', piece.as_bytes());
            self.open_line_bytes = last_end.map_or(self.open_line_bytes + piece.len(), |end| piece.len() - end);
            let problem = if outcome != DecoderResult::InputEmpty {
                format!(
                    "the text is not valid {}; name its encoding, as in --encoding windows-1252, or save it as CSV UTF-8",
                    self.charset.encoding.name()
                )
            } else if self.open_line_bytes > MOST_ROW_BYTES {
                limits::row_too_long()
            } else {
                continue;
            };
            return Err(Error::invalid(format!("{}, line {}", self.name, first_line + count_lines(text)), problem));
        }
        Ok(())
    }
}
