//! A time in parts that are not those of the calendar, such as wave and visit. They count like the digits of a number.

use crate::{Column, Table};

/// The rising values of each part, the coarsest part first.
#[derive(Clone, Debug)]
pub struct Counted(Vec<Vec<f64>>);

impl Counted {
    /// Also gives each row's number.
    pub fn read(table: &Table, columns: &[usize]) -> (Self, Vec<f64>) {
        let parts: Vec<Vec<f64>> = columns.iter().map(|&at| digits(table.column(at))).collect();
        let mut times = vec![0.0; table.height()];
        for (&at, digits) in columns.iter().zip(&parts) {
            for (time, &value) in times.iter_mut().zip(table.column(at).values()) {
                let digit = if value.is_nan() { value } else { digits.partition_point(|&it| it < value) as f64 };
                *time = *time * digits.len() as f64 + digit;
            }
        }
        (Self(parts), times)
    }

    /// The value of each part at a time.
    pub fn values(&self, mut time: f64) -> Vec<f64> {
        let mut values = vec![f64::NAN; self.0.len()];
        for (value, digits) in values.iter_mut().zip(&self.0).rev() {
            let base = digits.len() as f64;
            *value = digits.get(time.rem_euclid(base) as usize).copied().unwrap_or(f64::NAN);
            time = time.div_euclid(base);
        }
        values
    }

    /// Whether the parts can spell a time.
    pub fn holds(&self, time: f64) -> bool {
        (0.0..self.0.iter().map(|digits| digits.len() as f64).product()).contains(&time)
    }
}

/// A column's different values, with those that evenly spaced whole numbers leave out.
fn digits(column: &Column) -> Vec<f64> {
    let mut values: Vec<f64> = column.known().map(|cell| cell.1).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let Some(step) = values.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min) else { return values };
    let (first, steps) = (values[0], (values[values.len() - 1] - values[0]) / step);
    let is_even = values.iter().all(|value| value.fract() == 0.0 && (value - first) % step == 0.0);
    if is_even && steps < 2.0 * values.len() as f64 {
        values = (0..=steps as usize).map(|at| first + at as f64 * step).collect();
    }
    values
}
