//! A table in which each angle is its cosine and its sine.

use std::sync::Arc;

use polars_core::prelude::{NamedFrom, Series};

use super::{Table, frame_of};
use crate::column::ValueOrder;
use crate::{Column, ColumnSpec, Error, Kind, RawColumn, Result, Schema};

const FUNCTIONS: [&str; 2] = ["cos", "sin"];

/// It says nothing of the rows at hand, so that it is the same in every batch.
fn component(angle: &ColumnSpec, function: &str, is_taken: impl Fn(&str) -> bool) -> ColumnSpec {
    let mut name = format!("{function}({})", angle.name);
    while is_taken(&name) {
        name.push('\'');
    }
    ColumnSpec { range: angle.range.map(|_| (-1.0, 1.0)), ..ColumnSpec::bare(&name, Kind::Number, angle.role) }
}

impl Table {
    /// The table with a cosine in the place of each of these angles, and with their sines from the index
    /// `first_sine` on. All columns before that keep their indices. Each angle is a column, and the direction that
    /// it is measured from.
    pub fn with_components(&self, angles: &[(usize, f64)], first_sine: usize) -> Result<Self> {
        let (mut table, mismatch) = (self.clone(), || Error::Mismatch("the angle belongs to another table".into()));
        for (nth, &(at, origin)) in angles.iter().enumerate() {
            let angle = self.columns.get(..first_sine).and_then(|own| own.get(at)).ok_or_else(mismatch)?;
            let (circle, position) = angle.spec.circle().zip(angle.position).ok_or_else(mismatch)?;
            let points = Vec::from_iter(angle.values().iter().map(|&value| circle.point(value - origin)));
            let [cosine, sine] = [(0, position), (1, table.raw.len())].map(|(axis, position)| {
                let is_taken = |name: &str| self.frame.get_column_index(name).is_some();
                let spec = component(&angle.spec, FUNCTIONS[axis], is_taken);
                let values = Arc::new(Vec::from_iter(points.iter().map(|point| point[axis])));
                let raw = RawColumn::from(Series::new(spec.name.as_str().into(), values.as_slice()));
                let (order, states, values_with_unseen) =
                    (ValueOrder::of(&values), angle.states.clone(), values.clone());
                (raw, Column { spec, position: Some(position), values, values_with_unseen, states, order })
            });
            (table.raw[position], table.columns[at]) = cosine;
            table.raw.push(sine.0);
            table.columns.insert(first_sine + nth, sine.1);
        }
        // What would be found among the components is not to be told of the angles' own table.
        let structure = if self.structure.get().is_some() { table.structure } else { Arc::default() };
        Ok(Self { frame: frame_of(&table.raw)?, structure, ..table })
    }
}

impl Schema {
    /// The schema of [`Table::with_components`], with the sines last. `None` unless all of these are angles.
    pub fn with_components(&self, angles: &[usize]) -> Option<Self> {
        let mut schema = self.clone();
        for &at in angles {
            let angle = self.columns.get(at).filter(|spec| spec.period.is_some() && spec.role.predicts())?;
            let is_taken = |name: &str| self.columns.iter().any(|spec| spec.name == name);
            let [cosine, sine] = FUNCTIONS.map(|function| component(angle, function, is_taken));
            schema.columns[at] = cosine;
            schema.columns.push(sine);
        }
        Some(schema)
    }
}
