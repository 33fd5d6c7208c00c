//! The models that serve all variables of a panel at once, and the evidence that they give.

use missing_core::Run;
use missing_numeric::encoding::{Code, Encoding, Scale};
use missing_numeric::gaussian::Gaussian;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::committee::Committee;
use super::effort::{self, Effort};
use super::linear_view::{Completed, LinearView};
use super::mixture::Shape;
use super::mixture_fit::MixtureSettings;
use super::nearby::{Nearby, NearbyRows};
use super::sheet::{Opinions, Sheet};
use super::stack::{Question, share_left_by_neighbours};

const FOLDS: usize = 10;
/// The degrees of freedom of the tamed view. Indicators of labels would look like outliers to it.
const TAILS: f64 = 10.0;
/// The search for neighbours is quadratic. Past this many rows, a variable gets it only if on
/// `TRIAL_ROWS` rows it leaves no more than `TRIAL_SHARE` of the other witnesses' squared error.
const MOST_ROWS_UNTRIED: usize = 4000;
const TRIAL_ROWS: usize = 700;
const TRIAL_SHARE: f64 = 0.75;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witnesses {
    /// On plain scales and then, unless this is all there is, on tamed ones.
    views: Vec<LinearView>,
    mixtures: Vec<Committee>,
    pub nearby: Option<NearbyRows>,
}

/// What the witnesses say of a sheet.
pub struct Evidence {
    /// From each view, then from each mixture.
    pub opinions: Vec<Opinions>,
    pub views: usize,
    /// By the last view; empty if that is the only witness.
    pub completed: Vec<Completed>,
    pub nearby: Option<Nearby>,
}

impl Witnesses {
    /// Fits on a sheet whose rows are in random order. No row's evidence has seen that row.
    /// Without `effort`, the one plain view is all.
    pub fn fit(plain: Encoding, sheet: &Sheet, effort: Option<Effort>, run: &Run) -> (Self, Evidence) {
        let folds = FOLDS.min(sheet.rows());
        let settings = effort.map_or_else(Vec::new, |effort| effort.mixtures(&plain));
        let tamed = effort.map(|_| tamed(&plain, sheet));
        let scales: Vec<(Encoding, Option<f64>)> = std::iter::once((plain, None)).chain(tamed).collect();
        let fit_view =
            |(encoding, tails): &(Encoding, Option<f64>)| LinearView::fit(encoding.clone(), sheet, folds, *tails);
        let fit_committee = |(at, &settings): (usize, &MixtureSettings)| {
            let view = 1 - at % 2;
            Committee::fit(at, settings, (view, &scales[view].0), sheet, run)
        };
        let ((views, by_fold), mixtures): ((Vec<_>, Vec<_>), Vec<_>) = rayon::join(
            || scales.par_iter().map(fit_view).unzip(),
            || settings.par_iter().enumerate().map(fit_committee).collect(),
        );
        let mut witnesses = Self { views, mixtures, nearby: None };
        let mut evidence = witnesses.hear(sheet, Some(&by_fold));
        if effort.is_some() {
            witnesses.nearby = witnesses.useful_donors(sheet, &mut evidence);
            evidence.nearby = witnesses.nearby.as_ref().map(|nearby| nearby.search(sheet, sheet.rows(), true));
        }
        (witnesses, evidence)
    }

    fn useful_donors(&self, sheet: &Sheet, evidence: &mut Evidence) -> Option<NearbyRows> {
        let has_rare_labels =
            self.plain().codes.iter().any(|code| matches!(code, Code::Labels(classes) if classes.has_rare()));
        let mut nearby =
            NearbyRows::new(&self.views[self.views.len() - 1].encoding, sheet, effort::donors(has_rare_labels));
        if sheet.rows() > MOST_ROWS_UNTRIED {
            evidence.nearby = Some(nearby.search(sheet, TRIAL_ROWS, true));
            for variable in (0..sheet.width).filter(|&variable| sheet.targets[variable]) {
                let rows: Vec<usize> = (0..TRIAL_ROWS).filter(|&row| !sheet.cell(row, variable).is_nan()).collect();
                let trial = Question { encoding: self.plain(), sheet, evidence, variable, rows: &rows };
                nearby.serves[variable] = share_left_by_neighbours(trial, nearby.donors.rows()) <= TRIAL_SHARE;
            }
        }
        (has_rare_labels || nearby.serves.contains(&true)).then_some(nearby)
    }

    /// The evidence on rows that the witnesses were not fitted on.
    pub fn testify(&self, sheet: &Sheet) -> Evidence {
        Evidence {
            nearby: self.nearby.as_ref().map(|nearby| nearby.search(sheet, sheet.rows(), false)),
            ..self.hear(sheet, None)
        }
    }

    /// The training sheet comes with each view's models without a fold.
    fn hear(&self, sheet: &Sheet, by_fold: Option<&[Vec<Gaussian>]>) -> Evidence {
        let mut evidence =
            Evidence { opinions: Vec::new(), views: self.views.len(), completed: Vec::new(), nearby: None };
        for (at, view) in self.views.iter().enumerate() {
            let models = by_fold.map_or(std::slice::from_ref(&view.model), |by_fold| &by_fold[at]);
            let (opinions, completed) = view.predict(models, sheet, self.plain(), at > 0);
            evidence.opinions.push(opinions);
            evidence.completed = completed;
        }
        for (at, committee) in self.mixtures.iter().enumerate() {
            evidence.opinions.push(committee.predict(
                sheet,
                &self.views[committee.view].encoding,
                self.plain(),
                by_fold.map(|_| at),
            ));
        }
        evidence
    }

    /// The encoding in whose units all opinions are.
    pub fn plain(&self) -> &Encoding {
        &self.views[0].encoding
    }

    /// The correlation of two encoded columns.
    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        let model = &self.views[0].model;
        let entry = |i: usize, j: usize| model.covariance[i * model.width() + j];
        entry(a, b) / (entry(a, a) * entry(b, b)).sqrt()
    }

    /// The number of donors, if the variable's neighbours are sought.
    pub fn donors_for(&self, variable: usize) -> Option<usize> {
        self.nearby.as_ref().filter(|nearby| nearby.serves[variable]).map(|nearby| nearby.donors.rows())
    }

    /// How many views and mixtures there are.
    pub fn counts(&self) -> (usize, usize) {
        (self.views.len(), self.mixtures.len())
    }

    /// Whether witnesses loaded from a file are whole, for variables with these numbers of labels.
    pub fn are_sound(&self, levels: &[Option<usize>]) -> bool {
        let encodes = |encoding: &Encoding| {
            encoding.codes.len() == levels.len()
                && encoding.codes.iter().zip(levels).all(|(code, &levels)| code.is_sound(levels) && code.width() > 0)
                && encoding.blocks() == self.plain().blocks()
        };
        let mixture_fits =
            |committee: &Committee| committee.view < self.views.len() && committee.has_shape(&Shape::of(self.plain()));
        (1..=2).contains(&self.views.len())
            && !levels.is_empty()
            && self.views.iter().all(|view| encodes(&view.encoding) && view.model.has_width(view.encoding.width()))
            && self.mixtures.iter().all(mixture_fits)
            && self.nearby.as_ref().is_none_or(|nearby| encodes(&nearby.encoding) && nearby.is_sound())
    }
}

/// The encoding on tamed scales, and the tails of its Gaussian model.
fn tamed(plain: &Encoding, sheet: &Sheet) -> (Encoding, Option<f64>) {
    let tame = |(variable, code): (usize, &Code)| match code {
        Code::Quantity(_) => Code::Quantity(Scale::tamed(&sheet.column(variable))),
        Code::Labels(_) => code.clone(),
    };
    let has_labels = plain.codes.iter().any(|code| matches!(code, Code::Labels(_)));
    (Encoding { codes: plain.codes.par_iter().enumerate().map(tame).collect() }, (!has_labels).then_some(TAILS))
}
