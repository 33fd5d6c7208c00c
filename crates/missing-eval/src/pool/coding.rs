//! From terms to the columns of a model matrix, with treatment contrasts as in R.

use missing_core::{Column, Error, Result, Table};
use missing_numeric::design::Factor;

use super::Formula;
use super::formula::{MOST_TERMS, same};

/// One column of the matrix: the product of some quantities and indicators of labels.
#[derive(Clone, Debug)]
pub(super) struct Coefficient {
    pub name: String,
    pub factors: Vec<Factor>,
}

impl Coefficient {
    fn times(&self, table: &Table, index: usize, code: Option<f64>) -> Self {
        let column = table.column(index);
        let label = code.map_or(String::new(), |code| format!("[{}]", column.text_of(code)));
        let as_it_is = Factor::Scaled { column: index, centre: 0.0, scale: 1.0 };
        let factor = code.map_or(as_it_is, |value| Factor::Is { column: index, value });
        let joint = if self.factors.is_empty() { "" } else { ":" };
        Self {
            name: format!("{}{joint}{}{label}", self.name, column.name()),
            factors: [self.factors.as_slice(), &[factor]].concat(),
        }
    }
}

/// The codes of a column's labels in sorted order, so that the order of rows does not choose the
/// reference. Labels that are numbers sort as numbers.
pub(super) fn sorted_codes(column: &Column) -> Vec<f64> {
    let levels = column.levels();
    let numbers: Option<Vec<f64>> = levels.iter().map(|level| level.trim().parse().ok()).collect();
    let mut codes = Vec::from_iter(0..levels.len());
    match numbers {
        Some(numbers) => codes.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b])),
        None => codes.sort_by_cached_key(|&code| (levels[code].trim().to_lowercase(), &levels[code])),
    }
    codes.into_iter().map(|code| code as f64).collect()
}

pub(super) fn coefficients(formula: &Formula, table: &Table) -> Result<Vec<Coefficient>> {
    let mut all = Vec::new();
    for term in &formula.terms {
        let mut own = vec![Coefficient { name: String::new(), factors: Vec::new() }];
        for &index in term {
            let codes = codes_in(formula, term, index, table.column(index));
            if all.len() + own.len() * codes.len() > MOST_TERMS {
                let name = table.column(index).name();
                return Err(Error::TooLarge(format!(
                    "with {name:?} the formula has over {MOST_TERMS} coefficients, one for each label; merge labels or leave the term out"
                )));
            }
            own = codes
                .iter()
                .flat_map(|&code| own.iter().map(move |earlier| earlier.times(table, index, code)))
                .collect();
        }
        all.extend(own);
    }
    Ok(all)
}

/// The first label is the reference if the rest of the term is in the model too. A lone label
/// stays, to be reported as constant.
fn codes_in(formula: &Formula, term: &[usize], index: usize, column: &Column) -> Vec<Option<f64>> {
    if !column.kind().is_label() {
        return vec![None];
    }
    let rest: Vec<usize> = term.iter().copied().filter(|&other| other != index).collect();
    let has_reference =
        column.levels().len() > 1 && (rest.is_empty() || formula.terms.iter().any(|other| same(other, &rest)));
    sorted_codes(column).into_iter().skip(usize::from(has_reference)).map(Some).collect()
}
