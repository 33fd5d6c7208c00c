//! A mixture as files hold it, free of the lanes in which it is computed.

use missing_core::packed;
use missing_numeric::simd::lanes::{LANES, Lanes};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::density::{Components, Mixture};

/// The log weight of a lane without a component.
const UNUSED: f32 = -1e9;

/// Each list has, for one entry after another, its value in every component.
#[derive(Serialize, Deserialize)]
struct Stored {
    degrees_of_freedom: f32,
    #[serde(with = "packed")]
    log_weights: Vec<f32>,
    #[serde(with = "packed")]
    means: Vec<f32>,
    #[serde(with = "packed")]
    precision: Vec<f32>,
    #[serde(with = "packed")]
    shares: Vec<f32>,
    #[serde(with = "packed")]
    log_shares: Vec<f32>,
}

impl Serialize for Mixture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = self.groups.iter().flat_map(|group| group.log_weight.0).filter(|&log| log > UNUSED / 2.0).count();
        let listed = |entries: fn(&Components) -> &[Lanes]| {
            let of_entry = |at: usize| self.groups.iter().flat_map(move |group| entries(group)[at].0).take(count);
            (0..entries(&self.groups[0]).len()).flat_map(of_entry).collect()
        };
        let stored = Stored {
            degrees_of_freedom: self.degrees_of_freedom,
            log_weights: listed(|group| std::slice::from_ref(&group.log_weight)),
            means: listed(|group| &group.means),
            precision: listed(|group| &group.precision),
            shares: listed(|group| &group.shares),
            log_shares: listed(|group| &group.log_shares),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Mixture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { degrees_of_freedom, log_weights, means, precision, shares, log_shares } =
            Stored::deserialize(deserializer)?;
        let count =
            Some(log_weights.len()).filter(|&count| count > 0).ok_or_else(|| Error::custom("an empty mixture"))?;
        let group = |first: usize| {
            let lanes = |entry: &[f32], unused: f32| {
                let (mut lanes, own) = (Lanes::all(unused), &entry[first..count.min(first + LANES)]);
                lanes.0[..own.len()].copy_from_slice(own);
                lanes
            };
            // An unused lane repeats a component, so that its arithmetic stays finite.
            let all = |list: &[f32]| list.chunks_exact(count).map(|entry| lanes(entry, entry[0])).collect();
            Components {
                log_weight: lanes(&log_weights, UNUSED),
                means: all(&means),
                precision: all(&precision),
                shares: all(&shares),
                log_shares: all(&log_shares),
            }
        };
        Ok(Self { groups: (0..count).step_by(LANES).map(group).collect(), degrees_of_freedom })
    }
}
