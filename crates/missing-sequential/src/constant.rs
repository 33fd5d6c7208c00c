//! One value that the user gives, for every gap.

use missing_core::settings::{NonExhaustive, Setting, Settings};
use missing_core::{
    Column, ColumnFills, Error, Fill, Fills, Grain, Imputer, Kind, Model, Note, Result, Run, Schema, Source, Table,
    Traits,
};
use serde::{Deserialize, Serialize};

/// Fills every gap with one value. It is its own model.
///
/// Fitting refuses a value that a column with gaps cannot hold as it is, such as 2.5 among whole
/// numbers. Other such columns keep the gaps that later rows bring, with the reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    /// The value as text: a label, a number, or an ISO date or time.
    pub value: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl Settings for Constant {
    fn options(&mut self) -> Vec<Setting<'_>> {
        vec![Setting::new("value", &mut self.value, "the value for every gap")]
    }

    fn check(&self) -> Result<()> {
        let needed = "the method constant needs the option \"value\", such as 0 or unknown";
        if self.value.is_empty() { Err(Error::Settings(needed.into())) } else { Ok(()) }
    }
}

impl Constant {
    /// The value as the column stores it, or why it cannot. A new label gets the next code.
    fn value_in(&self, column: &Column, decimal: Option<char>) -> Result<f64, String> {
        let (written, spec) = (&self.value, column.spec());
        if spec.kind.is_label() {
            let suits = spec.kind != Kind::Boolean || written.trim().to_lowercase().parse::<bool>().is_ok();
            let code = column.value_of(written).unwrap_or(spec.levels.len() as f64);
            return if suits { Ok(code) } else { Err(format!("{written:?} is neither true nor false")) };
        }
        let value = (column.value_of(written).or_else(|| column.value_of(&written.replace(decimal?, "."))))
            .ok_or_else(|| format!("{written:?} is not {}", spec.kind.bound_description()))?;
        if matches!(spec.grain, Grain::Step(_)) && spec.grain.round(value) != value {
            Err(format!("{written} would be rounded to {}", column.text_of(spec.grain.round(value))))
        } else if spec.bounds.is_some_and(|(low, high)| !(low..=high).contains(&value)) {
            Err(format!("{written} lies outside the declared bounds"))
        } else {
            Ok(value)
        }
    }

    /// Each column that has gaps, with the value for it.
    fn values<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = (usize, Result<f64, String>)> + 'a {
        let decimal = table.schema().reading.decimal;
        let open = table.features().into_iter().filter(|&index| table.column(index).gap_count() > 0);
        open.map(move |index| (index, self.value_in(table.column(index), decimal)))
    }
}

impl Imputer for Constant {
    type Model = Self;

    fn traits(&self) -> Traits {
        Traits { may_leave_gaps: true, ..Traits::PLAIN }
    }

    fn fit(&self, table: &Table, _: &Run) -> Result<Self> {
        if self.value.trim().is_empty() {
            return Err(Error::parameter("the constant", "a label, number or date", "blank"));
        }
        match self.values(table).find_map(|(index, value)| Some((table.column(index).name(), value.err()?))) {
            Some((name, reason)) => Err(Error::column(
                name,
                format!(
                    "the constant does not suit column {name:?}: {reason}; give another value, or name the columns to fill"
                ),
            )),
            None => Ok(self.clone()),
        }
    }
}

impl Model for Constant {
    fn apply(&self, table: &Table, _: &Run) -> Result<Fills> {
        let mut result = Fills::default();
        for (index, value) in self.values(table) {
            let column = table.column(index);
            match value {
                Ok(value) => {
                    let fills = column.gap_rows().into_iter().map(|row| Fill::new(row, value, Source::Given));
                    let is_new = column.kind().is_label() && value as usize == column.levels().len();
                    let new_labels = Vec::from_iter(is_new.then(|| self.value.clone()));
                    result
                        .columns
                        .push(ColumnFills { new_labels, ..ColumnFills::new(index, "constant", fills.collect()) });
                }
                Err(reason) => {
                    result.notes.push(Note::left(column.name(), column.gap_count(), format!("the constant {reason}")))
                }
            }
        }
        Ok(result)
    }

    fn validate(&self, _: &Schema) -> Result<()> {
        Error::check_model(!self.value.trim().is_empty(), "constant")
    }
}
