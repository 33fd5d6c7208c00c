//! Corrections that the user has approved, as a change to the table that was checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use missing_core::{Column, Error, Patch, Result, Revision, Table};

use crate::check::{CellValue, Suspect};

/// A spreadsheet keeps 15 digits of a number.
const SAVED_PRECISION: f64 = 1e-14;

/// A new value for one known cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    /// The cell's row, from 1.
    pub row: usize,
    /// Its column.
    pub column: String,
    /// What it held when it was checked.
    pub value: CellValue,
    /// What it is to hold; `None` makes it a gap.
    pub suggested: Option<CellValue>,
}

impl From<&Suspect> for Correction {
    fn from(suspect: &Suspect) -> Self {
        Self {
            row: suspect.row,
            column: suspect.column.clone(),
            value: suspect.value.clone(),
            suggested: Some(suspect.suggested.clone()),
        }
    }
}

/// The revision that makes these corrections. It refuses them all if any cell no longer holds
/// what it held when it was checked, since the others may then point at the wrong rows too.
pub fn corrected(table: &Table, corrections: &[Correction]) -> Result<Revision> {
    let mut by_column: BTreeMap<usize, BTreeMap<usize, &Correction>> = BTreeMap::new();
    for correction in corrections {
        let at = table.index_of(&correction.column)?;
        correction.verify(table.column(at))?;
        if by_column.entry(at).or_default().insert(correction.row - 1, correction).is_some() {
            return Err(correction.refusal("is listed twice; keep one line for it"));
        }
    }
    let patch = |(at, cells): (usize, BTreeMap<usize, &Correction>)| {
        let mut labels = table.column(at).levels().to_vec();
        let cells =
            cells.into_iter().map(|(row, correction)| Ok((row, correction.new_value(table.column(at), &mut labels)?)));
        let patch = Patch::new(table, at, cells.collect::<Result<Vec<_>>>()?);
        Ok(Patch { labels: Arc::new(labels), ..patch })
    };
    by_column.into_iter().map(patch).collect::<Result<_>>().map(Revision::patching)
}

impl Correction {
    fn verify(&self, column: &Column) -> Result<()> {
        const ADVICE: &str = "the cells do not match this table; check it again";
        let height = column.values().len();
        if !(1..=height).contains(&self.row) {
            return Err(self.refusal(&format!("is not among the table's {height} rows: {ADVICE}")));
        }
        let held = column.values()[self.row - 1];
        if read(column, &self.value).is_some_and(|listed| (listed - held).abs() <= SAVED_PRECISION * held.abs()) {
            return Ok(());
        }
        let now = if held.is_nan() { "has no value".into() } else { format!("holds {:?}", column.text_of(held)) };
        Err(self.refusal(&format!("{now}, not {:?}: {ADVICE}", self.value.to_string())))
    }

    /// The value to write; a label that the column lacks is added to `labels`.
    fn new_value(&self, column: &Column, labels: &mut Vec<String>) -> Result<f64> {
        let Some(suggested) = &self.suggested else { return Ok(f64::NAN) };
        let text = suggested.to_string();
        match read(column, suggested) {
            Some(value) => Ok(value),
            None if column.kind() == missing_core::Kind::Categorical => {
                let code = labels.iter().position(|label| *label == text).unwrap_or(labels.len());
                labels.extend((code == labels.len()).then_some(text));
                Ok(code as f64)
            }
            None => Err(self.refusal(&format!(
                "cannot hold {text:?}, which is no {}; correct it, or empty it for a gap",
                column.kind().name()
            ))),
        }
    }

    fn refusal(&self, reason: &str) -> Error {
        Error::column(&self.column, format!("row {}, column {:?} {reason}", self.row, self.column))
    }
}

fn read(column: &Column, value: &CellValue) -> Option<f64> {
    match value {
        CellValue::Number(number) if column.kind().is_number() => Some(*number).filter(|number| number.is_finite()),
        other => column.value_of(&other.to_string()),
    }
}
