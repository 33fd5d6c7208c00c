//! The model file: a magic number, the format version, a length and a checksum, then postcard.

use missing_core::{Error, Result};
use missing_parallel_rules::Classifier;
use serde::{Deserialize, Serialize};

use crate::SavedImputer;

/// The version of the layout that this release writes. It reads this one and all before it.
pub const FORMAT_VERSION: u32 = 1;

/// The high bit and the line feed show a file that was passed on as text.
const MAGIC: &[u8; 8] = b"\x89MISSNG\n";

/// The most bytes of a model.
const LARGEST: u64 = 16 << 30;

/// Anything that a model file can hold. A variant's position is its tag in the file: only append.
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
        let payload =
            postcard::to_stdvec(self).map_err(|error| Error::BadModel(format!("it cannot be written: {error}")))?;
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
        let Ok((model, [])) = postcard::take_from_bytes::<Self>(payload) else {
            let text = "it holds a method that this release cannot read; upgrade missing, or fit it again";
            return Err(Error::BadModel(text.into()));
        };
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

struct Header {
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
        Ok((Self { length, checksum: u32::from_le_bytes(*checksum) }, payload))
    }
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
