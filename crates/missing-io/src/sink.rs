//! An output in its format, which takes lines of text or typed columns.

use missing_core::{DataFrame, RawColumn};

use crate::columnar::{self, Columns, Spool};
use crate::labelled::DatasetWriter;
use crate::output::Output;
use crate::packing::{Packer, Packing};
use crate::sheet::SheetWriter;
use crate::text::Charset;
use crate::text::render::{self, Dialect};
use crate::{Destination, Error, Format, Result, Staged, json};

pub(crate) enum Sink {
    Text { packer: Packer, delimiter: u8, charset: Charset },
    Json { packer: Packer, charset: Charset },
    Sheet(Box<SheetWriter>),
    Columns(Box<Spool>),
    Dataset(Box<DatasetWriter>),
}

/// What a new file takes over from the one that was read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Heritage<'a> {
    pub packing: Option<Packing>,
    pub sheet: Option<&'a str>,
    pub columns: Option<&'a Columns>,
}

impl Sink {
    pub fn new(output: Output, destination: &Destination, format: Format, heritage: Heritage) -> Result<Self> {
        let (packing, charset) = (destination.packing().or(heritage.packing), Charset::PLAIN);
        Ok(match format {
            Format::Parquet | Format::Arrow | Format::ArrowStream => {
                Self::Columns(Spool::new(output, format, heritage.columns).into())
            }
            Format::Stata | Format::Spss => {
                let is_zipped = destination.ending().filter(|it| it.ends_with("sav")).map(|it| it == "zsav");
                Self::Dataset(DatasetWriter::new(output, format, is_zipped).into())
            }
            Format::Xlsx => Self::Sheet(SheetWriter::new(output, heritage.sheet)?.into()),
            Format::JsonLines => Self::Json { packer: Packer::new(output, packing)?, charset },
            _ => Self::Text { packer: Packer::new(output, packing)?, delimiter: format.delimiter(), charset },
        })
    }

    /// Whether it takes lines of fields, which [`delimiter`](Self::delimiter) separates.
    pub fn takes_fields(&self) -> bool {
        matches!(self, Self::Text { .. } | Self::Sheet(_))
    }

    /// Whether all cells of a column must have one type.
    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Columns(_) | Self::Dataset(_))
    }

    pub fn delimiter(&self) -> u8 {
        if let Self::Text { delimiter, .. } = self { *delimiter } else { Format::Csv.delimiter() }
    }

    /// Adds whole lines to a text file or a sheet.
    pub fn push(&mut self, lines: &str) -> Result<()> {
        match self {
            Self::Text { packer, charset, .. } | Self::Json { packer, charset } => {
                packer.put(&charset.encode(lines).map_err(|problem| Error::invalid(packer.name(), problem))?)
            }
            Self::Sheet(sheet) => sheet.push(lines),
            Self::Columns(_) | Self::Dataset(_) => Ok(()),
        }
    }

    /// Adds rows to a text file or a sheet, spelled plainly.
    pub fn push_columns(&mut self, columns: &[RawColumn], has_header: bool) -> Result<()> {
        if matches!(self, Self::Json { .. }) {
            return json::render(columns, &mut |lines| self.push(lines));
        }
        let dialect = Dialect { delimiter: self.delimiter(), for_sheet: matches!(self, Self::Sheet(_)), has_header };
        render::columns(columns, dialect, &mut |lines| self.push(lines))
    }

    /// Adds rows to a file of any format, without a header.
    pub fn push_frame(&mut self, frame: &DataFrame) -> Result<()> {
        match self {
            Self::Columns(spool) => spool.push(columnar::batches_of(frame)?),
            Self::Dataset(dataset) => {
                dataset.push(columnar::batches_of(frame)?);
                Ok(())
            }
            _ => self.push_columns(
                &frame.materialized_column_iter().cloned().map(RawColumn::from).collect::<Vec<_>>(),
                false,
            ),
        }
    }

    pub fn finish(self) -> Result<Staged> {
        match self {
            Self::Text { packer, .. } | Self::Json { packer, .. } => packer.finish(),
            Self::Sheet(sheet) => sheet.finish(),
            Self::Columns(spool) => spool.finish(),
            Self::Dataset(dataset) => dataset.finish(),
        }
    }
}
