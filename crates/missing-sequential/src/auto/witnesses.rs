//! The models that serve all variables of a panel at once, and the evidence that they give.

use missing_core::Run;
use missing_numeric::encoding::{Code, Encoding, Scale};
use missing_numeric::gaussian::Gaussian;
use missing_numeric::simd::vectorised;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::knob;
use super::linear_view::{Completed, LinearView};
use super::mixture::{Mixture, Points, RowFit, Shape};
use super::nearby::{Nearby, NearbyRows};
use super::sheet::{Opinions, ROWS_A_TASK, Sheet, on_plain_scale};

const FOLDS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witnesses {
    /// On plain scales and then, unless this is all there is, on tamed ones.
    views: Vec<LinearView>,
    /// Each with the index of the view whose scales it uses.
    mixtures: Vec<(usize, Mixture)>,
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
    pub fn fit(plain: Encoding, sheet: &Sheet, effort: &Effort, run: &Run) -> (Self, Evidence) {
        let folds = (knob("FOLDS", FOLDS as f64) as usize).min(sheet.rows());
        let mut scales = vec![(plain, None)];
        if effort.beyond_linear {
            let tame = |(variable, code): (usize, &Code)| match code {
                Code::Quantity(_) => Code::Quantity(Scale::tamed(&sheet.column(variable))),
                Code::Labels(_) => code.clone(),
            };
            let has_labels = scales[0].0.codes.iter().any(|code| matches!(code, Code::Labels(_)));
            let tails = Some(knob(if has_labels { "LTAILSL" } else { "LTAILS" }, if has_labels { 0.0 } else { 10.0 }))
                .filter(|tails| *tails > 0.0);
            scales.push((Encoding { codes: scales[0].0.codes.par_iter().enumerate().map(tame).collect() }, tails));
        }
        let points: Vec<Points> =
            scales.iter().filter(|_| effort.beyond_linear).map(|scale| Points::new(&scale.0, &sheet.cells)).collect();
        let fit_mixture = |(at, settings): (usize, &super::mixture_fit::MixtureSettings)| {
            let view = if knob("MVIEW", 2.0) == 2.0 { 1 - at % 2 } else { knob("MVIEW", 2.0) as usize };
            let (whole, by_fold) = settings.fit(&points[view], folds, &mut run.stream("mixture", at));
            ((view, whole), by_fold)
        };
        let ((views, view_folds), (mixtures, mixture_folds)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) = rayon::join(
            || scales.into_par_iter().map(|(encoding, tails)| LinearView::fit(encoding, sheet, folds, tails)).unzip(),
            || effort.mixtures.par_iter().enumerate().map(fit_mixture).unzip(),
        );
        let nearby = views
            .get(knob("NVIEW", 1.0) as usize)
            .filter(|_| effort.donors > 0)
            .map(|view| NearbyRows::new(&view.encoding, sheet, effort.donors));
        let witnesses = Self { views, mixtures, nearby };
        let evidence = witnesses.hear(sheet, |view| &view_folds[view], |mixture| &mixture_folds[mixture], true);
        (witnesses, evidence)
    }

    /// The evidence on rows that the witnesses were not fitted on.
    pub fn testify(&self, sheet: &Sheet) -> Evidence {
        self.hear(
            sheet,
            |view| std::slice::from_ref(&self.views[view].model),
            |at| std::slice::from_ref(&self.mixtures[at].1),
            false,
        )
    }

    fn hear<'a>(
        &self,
        sheet: &Sheet,
        gaussians: impl Fn(usize) -> &'a [Gaussian],
        mixtures: impl Fn(usize) -> &'a [Mixture],
        is_training: bool,
    ) -> Evidence {
        let mut evidence =
            Evidence { opinions: Vec::new(), views: self.views.len(), completed: Vec::new(), nearby: None };
        for (at, view) in self.views.iter().enumerate() {
            let (opinions, completed) = view.predict(gaussians(at), sheet, self.plain(), at > 0);
            evidence.opinions.push(opinions);
            evidence.completed = completed;
        }
        for (at, (view, _)) in self.mixtures.iter().enumerate() {
            evidence.opinions.push(self.mixture_opinions(mixtures(at), &self.views[*view].encoding, sheet));
        }
        evidence.nearby = self.nearby.as_ref().map(|nearby| nearby.search(sheet, is_training));
        evidence
    }

    fn mixture_opinions(&self, models: &[Mixture], encoding: &Encoding, sheet: &Sheet) -> Opinions {
        let mut opinions = Opinions::blank(encoding, sheet.rows());
        let (places, width) = (&opinions.places, opinions.width);
        opinions.numbers.par_chunks_mut(ROWS_A_TASK * width).enumerate().for_each(|(task, numbers)| {
            let first = task * ROWS_A_TASK;
            let points =
                Points::new(encoding, &sheet.cells[first * sheet.width..][..numbers.len() / width * sheet.width]);
            let mut fit = RowFit::default();
            vectorised(
                #[inline(always)]
                || {
                    for (at, numbers) in numbers.chunks_exact_mut(width).enumerate() {
                        let (model, point) = (&models[(first + at) % models.len()], points.row(at));
                        model.condition(point, &mut fit);
                        let (mut quantity, mut label, mut slot) = (0, 0, 0);
                        for (variable, codes) in encoding.codes.iter().zip(&self.plain().codes).enumerate() {
                            let (numbers, is_wanted) =
                                (&mut numbers[places[variable].clone()], sheet.wants(first + at, variable));
                            if let (Code::Quantity(own), Code::Quantity(plain)) = codes {
                                if is_wanted {
                                    let (mean, deviation) = model.quantity(point, quantity, &mut fit);
                                    numbers.copy_from_slice(&on_plain_scale(own, plain, mean.into(), deviation.into()));
                                }
                                quantity += 1;
                            } else {
                                if is_wanted {
                                    model.classes(point.slots[label], slot, &mut fit, numbers);
                                }
                                (label, slot) = (label + 1, slot + numbers.len());
                            }
                        }
                    }
                },
            );
        });
        opinions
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
        let mixture_fits = |(view, mixture): &(usize, Mixture)| {
            *view < self.views.len() && mixture.has_shape(&Shape::of(self.plain()))
        };
        (1..=2).contains(&self.views.len())
            && !levels.is_empty()
            && self.views.iter().all(|view| encodes(&view.encoding) && view.model.has_width(view.encoding.width()))
            && self.mixtures.iter().all(mixture_fits)
            && self.nearby.as_ref().is_none_or(|nearby| encodes(&nearby.encoding) && nearby.is_sound())
    }
}
