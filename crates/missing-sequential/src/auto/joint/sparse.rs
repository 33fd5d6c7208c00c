//! Variables that few rows know. A step of EM closes only the known share of the distance to their
//! regression: a hundredth, if a hundredth of the rows know one. On those rows alone it takes one step.

use std::ops::Range;

use missing_numeric::folds::Folds;
use missing_numeric::gaussian::{Em, Gaussian, Rows};
use rayon::prelude::*;

/// A variable is sparse if the best-known one has this many times its cells.
const TIMES_AS_MANY: usize = 3;
/// With fewer known rows for each encoded column, stopping early is a welcome shrinkage.
const ROWS_A_COLUMN: usize = 5;
/// The sparsest so many are refitted, since each costs some inversions for each fold.
const MOST_VARIABLES: usize = 16;
/// Further rounds let the other gaps of those rows follow the new regression.
const ROUNDS: usize = 3;

/// Refits each sparse block's regression on the rows that know it, in the model of all rows and in
/// those without each fold. `em_for` gives the settings for a number of rows.
pub fn refit(
    (mut model, mut models): (Gaussian, Vec<Gaussian>),
    blocks: &[Range<usize>],
    rows: Rows<'_>,
    folds: &Folds,
    em_for: impl Fn(usize) -> Em,
) -> (Gaussian, Vec<Gaussian>) {
    let knowing = |first: usize| (0..rows.count()).filter(move |&row| !rows.row(row)[first].is_nan());
    let mut counted: Vec<_> =
        blocks.iter().filter(|block| !block.is_empty()).map(|block| (knowing(block.start).count(), block)).collect();
    counted.sort_by_key(|counted| counted.0);
    let most = counted.last().map_or(0, |last| last.0);
    counted.retain(|&(count, _)| count * TIMES_AS_MANY < most && count >= ROWS_A_COLUMN * rows.width);
    // A denser variable comes first, as in a monotone pattern.
    for (_, block) in counted.into_iter().take(MOST_VARIABLES).rev() {
        let known: Vec<usize> = knowing(block.start).collect();
        let cells: Vec<f64> = known.iter().flat_map(|&row| rows.row(row)).copied().collect();
        let own_folds = Folds::by_key(known.len(), folds.count(), |at| folds.of(known[at]));
        for _ in 0..ROUNDS {
            let (own, own_by_fold) =
                Gaussian::without_each_fold(&models, Rows { cells: &cells, ..rows }, &own_folds, em_for(known.len()));
            model = model.with_regression_of(block.clone(), &own);
            let joined = |(model, own): (&Gaussian, &Gaussian)| model.with_regression_of(block.clone(), own);
            models = models.par_iter().zip(&own_by_fold).map(joined).collect();
        }
    }
    (model, models)
}
