//! The model file: a magic number, the format version, a length and a checksum, and then the model as
//! MessagePack in an LZ4 frame.
//!
//! Fields and variants are stored by name, so a rename breaks every file. A type may gain a field that
//! has `#[serde(default)]`, and an enum a variant, within one version. An older release skips a field
//! and refuses a variant, so what changes the meaning of a model must be a variant.

use std::io::{BufRead, Read};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use missing_core::{Error, Result};
use missing_parallel_rules::Classifier;
use serde::{Deserialize, Serialize};

use crate::{SavedImputer, format_1};

/// The version of the layout that this release writes. It reads this one and all before it.
pub const FORMAT_VERSION: u32 = 2;

/// The high bit and the line feed show a file that was passed on as text.
const MAGIC: &[u8; 8] = b"\x89MISSNG\n";

/// The most bytes of a model.
const LARGEST: u64 = 16 << 30;

/// Far deeper than any model; it bounds the stack that a damaged file can take.
const DEEPEST: usize = 64;

/// Anything that a model file can hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SavedModel {
    /// Fills the gaps of new rows.
    Imputer(SavedImputer),
    /// Gives new rows a class.
    Classifier(Classifier),
}

impl SavedModel {
    /// How many bytes come before the model itself.
    pub const HEADER_BYTES: usize = 24;

    /// The content of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        // Small blocks stay in the cache, and LZ4 looks no further back anyway.
        let mut frame = FrameEncoder::with_frame_info(FrameInfo::new().block_size(BlockSize::Max64KB), Vec::new());
        rmp_serde::encode::write_named(&mut frame, self).map_err(unwritable)?;
        let payload = frame.finish().map_err(unwritable)?;
        check_length(payload.len() as u64)?;
        let (version, length) = (FORMAT_VERSION.to_le_bytes(), (payload.len() as u64).to_le_bytes());
        Ok([MAGIC.as_slice(), &version, &length, &crc32fast::hash(&payload).to_le_bytes(), &payload].concat())
    }

    /// Reads and checks the content of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (header, payload) = Header::split(bytes)?;
        if (payload.len() as u64) < header.length {
            return Err(cut_short());
        }
        if payload.len() as u64 != header.length || crc32fast::hash(payload) != header.checksum {
            return Err(Error::BadModel("the file is damaged, as its checksum shows; copy it or fit it again".into()));
        }
        let named = if header.version == 1 { format_1::migrated(payload) } else { decompressed(payload) };
        let model = named.and_then(|named| decoded(&named)).ok_or_else(|| {
            Error::BadModel("it holds a method that this release cannot read; upgrade missing, or fit it again".into())
        })?;
        model.validate()?;
        Ok(model)
    }

    /// Checks the first [`HEADER_BYTES`](Self::HEADER_BYTES) of a file, so that one which is no
    /// model need not be read. Returns how many bytes must follow.
    pub fn check_header(start: &[u8]) -> Result<u64> {
        Header::split(start).map(|(header, _)| header.length)
    }

    /// The model, if it is one that fills gaps.
    pub fn into_imputer(self) -> Result<SavedImputer> {
        match self {
            Self::Imputer(imputer) => Ok(imputer),
            Self::Classifier(_) => Err(Error::BadModel("it classifies rows, and fills no gaps".into())),
        }
    }

    /// The model, if it is one that classifies rows.
    pub fn into_classifier(self) -> Result<Classifier> {
        match self {
            Self::Classifier(classifier) => Ok(classifier),
            Self::Imputer(_) => Err(Error::BadModel("it fills gaps, and classifies no rows".into())),
        }
    }

    fn validate(&self) -> Result<()> {
        match self {
            Self::Imputer(imputer) => imputer.validate(),
            Self::Classifier(classifier) => classifier.validate(),
        }
    }
}

impl SavedImputer {
    /// The content of its model file, which `missing apply` and Python read too.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        SavedModel::Imputer(self.clone()).to_bytes()
    }

    /// Reads and checks the content of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        SavedModel::from_bytes(bytes)?.into_imputer()
    }
}

struct Header {
    version: u32,
    length: u64,
    checksum: u32,
}

impl Header {
    fn split(bytes: &[u8]) -> Result<(Self, &[u8])> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            let other_file = || Error::BadModel("the file is not a saved model; save one after fitting".into());
            return Err(if MAGIC.starts_with(bytes) { cut_short() } else { other_file() });
        };
        let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let version = u32::from_le_bytes(*version);
        if !(1..=FORMAT_VERSION).contains(&version) {
            return Err(Error::BadModel(format!(
                "it has format version {version}, and this release reads versions 1 to {FORMAT_VERSION}; upgrade missing"
            )));
        }
        let (length, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let (checksum, payload) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let length = u64::from_le_bytes(*length);
        check_length(length)?;
        Ok((Self { version, length, checksum: u32::from_le_bytes(*checksum) }, payload))
    }
}

fn decompressed(frame: &[u8]) -> Option<Vec<u8>> {
    let (mut blocks, mut named) = (FrameDecoder::new(frame).take(LARGEST), Vec::with_capacity(2 * frame.len()));
    while let block @ [_, ..] = blocks.fill_buf().ok()? {
        let length = block.len();
        named.extend_from_slice(block);
        blocks.consume(length);
    }
    Some(named)
}

fn decoded(named: &[u8]) -> Option<SavedModel> {
    let mut decoder = rmp_serde::Deserializer::from_read_ref(named);
    decoder.set_max_depth(DEEPEST);
    SavedModel::deserialize(&mut decoder).ok()
}

fn unwritable(error: impl std::fmt::Display) -> Error {
    Error::BadModel(format!("it cannot be written: {error}"))
}

fn check_length(length: u64) -> Result<()> {
    if length > LARGEST {
        let limit = LARGEST >> 30;
        return Err(Error::BadModel(format!(
            "its length is past the limit of {limit} GB; fit it again, on fewer rows"
        )));
    }
    Ok(())
}

fn cut_short() -> Error {
    Error::BadModel("the file is cut short; copy it or fit it again".into())
}
