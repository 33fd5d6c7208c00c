//! The scale on which a variable's steps are alike in size: the plain one, roots or logarithms (Box and Cox 1964).

use missing_numeric::statistics::quantile;
use serde::{Deserialize, Serialize};

use crate::panel::{Panel, known_mean, known_size};

/// The pairs of neighbours that choose the scale.
const MOST_PAIRS: usize = 4000;
/// What a stronger transform must add to the log-likelihood of a step.
const LEAST_GAIN: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Power {
    Plain,
    Root,
    Log,
}

/// From a variable's values to standard ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    power: Power,
    /// A small value. Below it every transform is nearly linear, so zeros and negative values are safe.
    small: f64,
    centre: f64,
    spread: f64,
}

impl Transform {
    /// The transform under which the steps between known cells are likeliest, as draws from one Laplace law.
    pub fn choose(panel: &Panel, values: &[f64]) -> Self {
        let stride = (values.len() / MOST_PAIRS) | 1;
        let steps = |unit: &std::ops::Range<usize>| {
            let known = values[unit.clone()].iter().copied().filter(|value| !value.is_nan());
            known.clone().zip(known.skip(1))
        };
        let pairs: Vec<(f64, f64)> =
            panel.units.iter().flat_map(steps).step_by(stride).filter(|it| it.0 != it.1).collect();
        let sizes = Vec::from_iter(pairs.iter().map(|pair| pair.0.abs().max(pair.1.abs())));
        let largest = values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        // The floor keeps the squares of standard values finite.
        let small = quantile(&sizes, 0.01).unwrap_or(1.0).max(1e-12 * largest).max(f64::MIN_POSITIVE);
        let bare = |power| Self { power, small, centre: 0.0, spread: 1.0 };
        let likelihood = |power: Power| {
            let own = bare(power);
            let sizes = Vec::from_iter(pairs.iter().map(|&(a, b)| (own.forward(a) - own.forward(b)).abs()));
            let stretch = pairs.iter().zip(&sizes).map(|(pair, size)| (size / (pair.0 - pair.1).abs()).ln());
            Some(known_mean(stretch)? - known_mean(sizes.iter().copied())?.ln() - LEAST_GAIN * f64::from(power as u8))
        };
        let likeliest = [Power::Plain, Power::Root, Power::Log]
            .into_iter()
            .filter(|&power| power == Power::Plain || !values.iter().any(|&value| value < -0.05 * largest))
            .filter_map(|power| Some((power, likelihood(power).filter(|it| it.is_finite())?)))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        bare(likeliest.map_or(Power::Plain, |best| best.0)).standardising(values)
    }

    /// The next weaker transform, or the plain one again.
    pub fn milder(self, values: &[f64]) -> Self {
        match self.power {
            Power::Plain => self,
            Power::Root => Self { power: Power::Plain, ..self }.standardising(values),
            Power::Log => Self { power: Power::Root, ..self }.standardising(values),
        }
    }

    fn standardising(self, values: &[f64]) -> Self {
        let bare = Self { centre: 0.0, spread: 1.0, ..self };
        let some = Vec::from_iter(
            values
                .iter()
                .filter(|it| !it.is_nan())
                .step_by((values.len() / MOST_PAIRS) | 1)
                .map(|&it| bare.forward(it)),
        );
        let centre = known_mean(some.iter().copied()).unwrap_or(0.0);
        Self { centre, spread: known_size(some.iter().map(|value| value - centre)), ..self }
    }

    pub fn forward(self, value: f64) -> f64 {
        let value = value / self.small;
        let bent = match self.power {
            Power::Plain => value,
            Power::Root => ((value.abs() + 1.0).sqrt() - 1.0).copysign(value),
            Power::Log => (value.abs() + 1.0).ln().copysign(value),
        };
        (bent - self.centre) / self.spread
    }

    pub fn back(self, standard: f64) -> f64 {
        let bent = standard * self.spread + self.centre;
        self.small
            * match self.power {
                Power::Plain => bent,
                Power::Root => bent * (bent.abs() + 2.0),
                Power::Log => (bent.abs().min(60.0).exp() - 1.0).copysign(bent),
            }
    }

    /// How much the value grows with the standard one, over the same at the centre.
    pub fn stretch(self, standard: f64) -> f64 {
        let [here, centre] = [standard * self.spread + self.centre, self.centre].map(f64::abs);
        match self.power {
            Power::Plain => 1.0,
            Power::Root => (here + 1.0) / (centre + 1.0),
            Power::Log => (here - centre).min(20.0).exp(),
        }
    }

    pub fn all_forward(self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|&value| self.forward(value)).collect()
    }
}
