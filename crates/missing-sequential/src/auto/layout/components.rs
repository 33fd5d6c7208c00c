//! The leading principal components of a wide table, by subspace iteration (Halko, Martinsson and Tropp
//! 2011). They carry to each group what the columns outside it have in common.
//!
//! A row's score is Σ loading·cell / Σ loading² over its known cells.

use faer::{Mat, MatRef};
use missing_core::{Schema, Stream, Table, packed};
use missing_numeric::encoding::Code;
use missing_numeric::least_squares::{Cholesky, dot, gram, product};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const MOST_COMPONENTS: usize = 24;
const POWER_STEPS: usize = 6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PrincipalComponents {
    count: usize,
    /// By rising table column.
    columns: Vec<Loadings>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Loadings {
    column: usize,
    code: Code,
    /// For each of its encoded numbers, one on each component.
    #[serde(with = "packed")]
    loadings: Vec<f64>,
}

impl PrincipalComponents {
    /// `numbers` has a column for each encoded number of `columns`, with gaps at 0.
    pub fn fit(columns: &[(usize, Code)], numbers: MatRef<'_, f64>, stream: &mut Stream) -> Self {
        let (rows, width) = (numbers.nrows(), numbers.ncols());
        let mut loadings = Mat::from_fn(width, MOST_COMPONENTS.min(rows / 10), |_, _| stream.random_range(-1.0..1.0));
        for _ in 0..POWER_STEPS {
            loadings = product(numbers.transpose(), product(numbers, loadings.as_ref()).as_ref());
            let factor = Cholesky::new(gram(loadings.as_ref()).as_ref(), 0.0);
            for mut row in loadings.row_iter_mut() {
                let mut entries: Vec<f64> = row.as_ref().iter().copied().collect();
                factor.whiten(&mut entries);
                entries.into_iter().enumerate().for_each(|(at, entry)| row[at] = entry);
            }
        }
        // Keep the components that noise alone would not give (the Marchenko–Pastur edge).
        let scores = product(numbers, loadings.as_ref());
        let sizes: Vec<f64> =
            (0..scores.ncols()).map(|at| dot(scores.col_as_slice(at), scores.col_as_slice(at))).collect();
        let noise = (numbers.squared_norm_l2() - sizes.iter().sum::<f64>()) / (rows * width) as f64;
        let edge = 1.1 * noise * ((rows as f64).sqrt() + (width as f64).sqrt()).powi(2);
        let kept: Vec<usize> = (0..sizes.len()).filter(|&at| sizes[at] > edge).collect();
        let mut numbers = 0..;
        let with_loadings = |(column, code): &(usize, Code)| {
            let own = numbers.by_ref().take(code.width()).flat_map(|number| kept.iter().map(move |&at| (number, at)));
            Loadings { column: *column, code: code.clone(), loadings: own.map(|place| loadings[place]).collect() }
        };
        Self { count: kept.len(), columns: columns.iter().map(with_loadings).collect() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// For each row of the table, each component's sum of loading × cell, then of loading², over its known cells.
    pub fn sums(&self, table: &Table) -> Vec<Vec<f64>> {
        let of_row = |row: usize| {
            let mut sums = vec![0.0; 2 * self.count];
            self.columns.iter().for_each(|column| self.add(column, table, row, 1.0, &mut sums));
            sums
        };
        (0..table.height()).into_par_iter().map(of_row).collect()
    }

    /// A row's scores from all columns but `left_out`, which so cannot predict themselves.
    pub fn scores_without(&self, left_out: &[usize], table: &Table, row: usize, sums: &[f64]) -> Vec<f64> {
        let mut sums = sums.to_vec();
        for at in left_out.iter().filter_map(|column| self.columns.binary_search_by_key(column, |own| own.column).ok())
        {
            self.add(&self.columns[at], table, row, -1.0, &mut sums);
        }
        let (products, squares) = sums.split_at(self.count);
        products
            .iter()
            .zip(squares)
            .map(|(product, &square)| if square > 0.05 { product / square } else { f64::NAN })
            .collect()
    }

    fn add(
        &self,
        Loadings { column, code, loadings }: &Loadings,
        table: &Table,
        row: usize,
        sign: f64,
        sums: &mut [f64],
    ) {
        let mut numbers = [0.0; 32];
        code.encode(table.column(*column).values()[row], &mut numbers[..code.width()]);
        let (products, squares) = sums.split_at_mut(self.count);
        for (number, loadings) in
            numbers.iter().zip(loadings.chunks_exact(self.count.max(1))).filter(|pair| !pair.0.is_nan())
        {
            for ((product, square), loading) in products.iter_mut().zip(&mut *squares).zip(loadings) {
                *product += sign * loading * number;
                *square += sign * loading * loading;
            }
        }
    }

    pub fn is_sound(&self, schema: &Schema) -> bool {
        let fits = |Loadings { column, code, .. }: &Loadings| {
            schema
                .columns
                .get(*column)
                .is_some_and(|spec| code.is_sound(spec.kind.is_label().then_some(spec.levels.len())))
        };
        self.count <= MOST_COMPONENTS && self.columns.iter().all(fits)
    }
}
