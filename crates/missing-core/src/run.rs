//! The settings of one run: its seed, its confidence level and who hears of its progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rand::SeedableRng;

use crate::{Error, Result};

/// A random stream that gives the same numbers on every platform.
pub type Stream = rand::rngs::ChaCha8Rng;

/// How far a stage of the work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// What is being done.
    pub stage: &'a str,
    /// Units finished.
    pub done: u64,
    /// Units in all.
    pub total: u64,
}

type Listener = Arc<dyn Fn(Progress<'_>) -> bool + Send + Sync>;

/// What every method is given beside its table.
#[derive(Clone)]
pub struct Run {
    seed: u64,
    confidence: f64,
    listener: Option<Listener>,
}

impl Default for Run {
    fn default() -> Self {
        Self::seeded(0)
    }
}

impl Run {
    /// A run with this seed, 90% corridors and no listener.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, confidence: 0.9, listener: None }
    }

    /// The same run with another seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the share of true values that corridors should hold.
    pub fn with_confidence(self, confidence: f64) -> Result<Self> {
        if confidence > 0.0 && confidence < 1.0 {
            Ok(Self { confidence, ..self })
        } else {
            Err(Error::parameter("confidence", "between 0 and 1", confidence))
        }
    }

    /// Calls `listener` from any thread as work advances. It returns `false` to cancel.
    pub fn with_progress(self, listener: impl Fn(Progress<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The share of true values that corridors should hold.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// The run of one unit of work, such as `("copy", 3)`, with streams of its own.
    pub fn unit(&self, purpose: &str, index: usize) -> Self {
        let named = purpose.bytes().fold(mix(self.seed), |state, byte| mix(state ^ u64::from(byte)));
        Self { seed: mix(named ^ index as u64), ..self.clone() }
    }

    /// The random stream of one unit of work. Never tie one to a thread.
    pub fn stream(&self, purpose: &str, index: usize) -> Stream {
        Stream::seed_from_u64(self.unit(purpose, index).seed)
    }

    /// The same run for work nested in a stage: it can be cancelled, but reports no stages.
    pub fn nested(&self) -> Self {
        let Some(listener) = self.listener.clone() else { return self.clone() };
        self.clone().with_progress(move |_| listener(Progress { stage: "", done: 0, total: 0 }))
    }

    /// Starts a stage of `total` units. A listener ignores reports whose total is 0.
    pub fn stage(&self, name: &'static str, total: usize) -> Stage {
        tracing::debug!(stage = name, total, "starting");
        Stage { name, total: total as u64, done: AtomicU64::new(0), listener: self.listener.clone() }
    }
}

/// A counter of finished work that threads share.
pub struct Stage {
    name: &'static str,
    total: u64,
    done: AtomicU64,
    listener: Option<Listener>,
}

impl Stage {
    /// Reports finished units, and fails if the listener has cancelled the run.
    pub fn advance(&self, units: usize) -> Result<()> {
        let Some(listener) = &self.listener else { return Ok(()) };
        let done = self.done.fetch_add(units as u64, Ordering::Relaxed) + units as u64;
        if listener(Progress { stage: self.name, done, total: self.total }) { Ok(()) } else { Err(Error::Cancelled) }
    }
}

/// The SplitMix64 step: near inputs give unrelated outputs.
pub(crate) fn mix(state: u64) -> u64 {
    let mut z = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}
