//! The models that serve all variables of a group at once, and what they predict.

mod donors;
mod gaussian;
mod mixture;
mod sparse;

use missing_core::Run;
use missing_numeric::encoding::{Code, Encoding, Scale};
use missing_numeric::folds::Folds;
use missing_numeric::gaussian::Gaussian;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::sample::{CellPredictions, Holdout, Sample};
pub use donors::{DonorPool, NEIGHBOURS, NearestDonors};
use gaussian::{CompletedRow, GaussianModel};
use mixture::MixtureEnsemble;

const FOLDS: usize = 10;
/// The degrees of freedom of the robust model. Indicators of labels would look like outliers to it.
const DEGREES_OF_FREEDOM: f64 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointModels {
    /// On the columns' own scales. All predictions are in its units.
    plain: GaussianModel,
    /// On logarithms where those suit, with odd rows weighed down. `linear` has none.
    robust: Option<GaussianModel>,
    mixtures: Vec<MixtureEnsemble>,
    pub donors: Option<DonorPool>,
}

/// What the joint models say of a sample.
pub struct JointPredictions {
    pub plain: CellPredictions,
    pub robust: Option<CellPredictions>,
    pub mixtures: Vec<CellPredictions>,
    /// Each row as the robust model fills it.
    pub completed: Vec<CompletedRow>,
    pub nearest: Option<NearestDonors>,
}

impl JointModels {
    /// Fits all but the donors, and predicts the training rows out of fold. Without `effort`, the
    /// plain model is all.
    pub fn fit(
        plain: Encoding,
        sample: &Sample,
        holdout: &Holdout,
        effort: Option<Effort>,
        run: &Run,
    ) -> (Self, JointPredictions) {
        let folds = holdout.folds(FOLDS, 0);
        let settings = effort.map_or_else(Vec::new, |effort| mixture::settings_for(effort, &plain));
        let robust = effort.map(|_| robust_scales(&plain, sample));
        let fit_gaussian = |encoding: &Encoding, freedom| GaussianModel::fit(encoding.clone(), sample, &folds, freedom);
        let fit_mixture = |(index, &settings): (usize, _)| {
            let robust = robust.as_ref().filter(|_| index % 2 == 0).map(|robust| &robust.0);
            MixtureEnsemble::fit(index, settings, (robust.is_some(), robust.unwrap_or(&plain)), (sample, holdout), run)
        };
        let (((plain, plain_by_fold), robust), mixtures) = rayon::join(
            || rayon::join(|| fit_gaussian(&plain, None), || robust.as_ref().map(|it| fit_gaussian(&it.0, it.1))),
            || settings.par_iter().enumerate().map(fit_mixture).collect(),
        );
        let (robust, robust_by_fold) = robust.unzip();
        let models = Self { plain, robust, mixtures, donors: None };
        let by_fold = [plain_by_fold, robust_by_fold.unwrap_or_default()];
        let predictions = models.predict_by(sample, by_fold.each_ref().map(|models| Some((&folds, &models[..]))));
        (models, predictions)
    }

    /// Predicts rows that the models were not fitted on.
    pub fn predict(&self, sample: &Sample) -> JointPredictions {
        self.predict_by(sample, [None, None])
    }

    fn predict_by(&self, sample: &Sample, [plain, robust]: [Option<(&Folds, &[Gaussian])>; 2]) -> JointPredictions {
        let (robust, completed) = self.robust.as_ref().map(|it| it.predict(robust, sample, self.plain(), true)).unzip();
        let by_mixture = |(index, ensemble): (usize, &MixtureEnsemble)| {
            ensemble.predict(sample, if ensemble.is_robust { self.robust() } else { self.plain() }, self.plain(), index)
        };
        JointPredictions {
            plain: self.plain.predict(plain, sample, self.plain(), false).0,
            robust,
            mixtures: self.mixtures.iter().enumerate().map(by_mixture).collect(),
            completed: completed.unwrap_or_default(),
            nearest: self.donors.as_ref().map(|donors| donors.search(sample, sample.rows())),
        }
    }

    /// The encoding in whose units all predictions are.
    pub fn plain(&self) -> &Encoding {
        &self.plain.encoding
    }

    /// The encoding on robust scales, or else the plain one.
    pub fn robust(&self) -> &Encoding {
        &self.robust.as_ref().unwrap_or(&self.plain).encoding
    }

    pub fn completes_rows(&self) -> bool {
        self.robust.is_some()
    }

    /// The correlation of two encoded columns.
    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        let model = &self.plain.model;
        let entry = |i: usize, j: usize| model.covariance[i * model.width() + j];
        entry(a, b) / (entry(a, a) * entry(b, b)).sqrt()
    }

    /// The number of donors, if the variable's neighbours are sought.
    pub fn donors_for(&self, variable: usize) -> Option<usize> {
        self.donors.as_ref().filter(|pool| pool.serves[variable]).map(|pool| pool.donors.rows())
    }

    /// Whether models loaded from a file are whole, for variables with these numbers of labels.
    pub fn are_sound(&self, levels: &[Option<usize>]) -> bool {
        let encodes = |encoding: &Encoding| {
            encoding.codes.len() == levels.len()
                && encoding.codes.iter().zip(levels).all(|(code, &levels)| code.is_sound(levels) && code.width() > 0)
                && encoding.blocks() == self.plain().blocks()
        };
        let is_whole = |it: &GaussianModel| encodes(&it.encoding) && it.model.has_width(it.encoding.width());
        !levels.is_empty()
            && [&self.plain].into_iter().chain(&self.robust).all(is_whole)
            && self.mixtures.iter().all(|ensemble| ensemble.is_sound(self.plain()))
            && self.donors.as_ref().is_none_or(|pool| encodes(&pool.encoding) && pool.is_sound())
    }
}

/// The encoding on robust scales, and the degrees of freedom of its model.
fn robust_scales(plain: &Encoding, sample: &Sample) -> (Encoding, Option<f64>) {
    let robust = |(variable, code): (usize, &Code)| match code {
        Code::Quantity(_) => Code::Quantity(Scale::robust(&sample.column(variable))),
        Code::Labels(_) => code.clone(),
    };
    let has_labels = plain.codes.iter().any(|code| matches!(code, Code::Labels(_)));
    let codes = plain.codes.par_iter().enumerate().map(robust).collect();
    (Encoding { codes }, (!has_labels).then_some(DEGREES_OF_FREEDOM))
}
