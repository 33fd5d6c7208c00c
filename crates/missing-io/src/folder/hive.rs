//! The columns that folders such as `year=2031/country=ZA` stand for.

use std::path::Path;
use std::sync::Arc;

use missing_core::{Mark, NamedFrom, Note, NoteKind, RawColumn, Series, State};
use polars_core::prelude::DataType;

use super::Folder;
use crate::{Error, Result};

const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column for each key, with a row for each of these paths.
pub fn keys(paths: &[&Path], folder: &str) -> Result<Vec<Series>> {
    let pairs = |path: &&Path| -> Vec<(String, String)> {
        let folders = path.parent().into_iter().flat_map(Path::iter).filter_map(|name| name.to_str()?.split_once('='));
        folders.map(|(key, value)| (decoded(key), decoded(value))).collect()
    };
    let pairs: Vec<_> = paths.iter().map(pairs).collect();
    if let Some(odd) = pairs.iter().position(|own| !own.iter().map(|it| &it.0).eq(pairs[0].iter().map(|it| &it.0))) {
        let (first, odd) = (paths[0].display(), paths[odd].display());
        return Err(Error::invalid(
            folder,
            format!("{first} and {odd} are partitioned by different keys; move one of them out"),
        ));
    }
    let column = |at: usize| {
        let values: Vec<Option<&str>> =
            pairs.iter().map(|own| Some(&*own[at].1).filter(|it| *it != NO_VALUE && !it.is_empty())).collect();
        let texts = Series::new(pairs[0][at].0.as_str().into(), &values);
        let days: Vec<_> = values
            .iter()
            .map(|value| Some(value.as_ref()?.parse::<chrono::NaiveDate>().ok()?.to_epoch_days()))
            .collect();
        let candidates = [texts.cast(&DataType::Int64), Series::new(texts.name().clone(), days).cast(&DataType::Date)];
        let is_lossless = |typed: &Series| typed.cast(&DataType::String).is_ok_and(|back| back.equals_missing(&texts));
        candidates.into_iter().flatten().find(is_lossless).unwrap_or(texts)
    };
    Ok((0..pairs[0].len()).map(column).collect())
}

/// Undoes `%2F`.
fn decoded(name: &str) -> String {
    let mut pieces = name.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

impl Folder {
    /// Appends the keys that the parts do not hold themselves. `parts` has the part of each row.
    /// A key without a value is no gap, since a fill would move its row to another folder.
    pub fn add_keys(&self, columns: &mut Vec<RawColumn>, parts: &[u32]) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        for key in &self.keys {
            if columns.iter().any(|column| column.series.name() == key.name()) {
                continue;
            }
            let series = key.take_slice(parts)?;
            let absent =
                series.is_null().iter().enumerate().filter(|it| it.1 == Some(true)).map(|it| it.0).collect::<Vec<_>>();
            if !absent.is_empty() {
                let text = "in the partition for no value: not filled, since a row stays in its folder";
                notes.push(Note::cells(NoteKind::Reading, key.name(), absent.len(), text));
            }
            let marks = absent.into_iter().map(|row| Mark { row, state: State::DontCare, text: None }).collect();
            columns.push(RawColumn { series, marks: Arc::new(marks) });
        }
        Ok(notes)
    }

    pub fn has_key(&self, name: &str) -> bool {
        self.keys.iter().any(|key| key.name().trim().to_lowercase() == name.trim().to_lowercase())
    }
}
