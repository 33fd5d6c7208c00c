//! The nearest training rows by a capped form of Gower's (1971) distance, judged on the cells that both
//! rows really have.

use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::neighbours::{Donors, Metric, Neighbour, Probe, Search, Term};
use serde::{Deserialize, Serialize};

use crate::auto::sample::Sample;

pub const NEIGHBOURS: usize = 8;

/// Keeps a donor that matches on two cells from seeming as near as one that matches on twenty.
const OFFSET: f64 = 0.1;
/// Unequal labels cost twice as much as quantities a deviation or more apart.
const LABEL_COST: f64 = 2.0;

/// The first rows of the training sample, as donors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DonorPool {
    pub encoding: Encoding,
    pub donors: Donors<f32>,
    /// By variable, whether its neighbours are worth the search.
    pub serves: Vec<bool>,
}

/// For the wanted cells of a sample, their donors as `(row, distance)`, nearest first.
pub struct NearestDonors {
    /// By variable, then by row; empty for a variable that was not searched.
    found: Vec<Vec<[(u32, f32); NEIGHBOURS]>>,
}

impl NearestDonors {
    pub fn serves(&self, variable: usize) -> bool {
        !self.found[variable].is_empty()
    }

    pub fn of(&self, row: usize, variable: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.found[variable][row]
            .iter()
            .take_while(|found| found.1.is_finite())
            .map(|&(donor, distance)| (donor as usize, distance))
    }
}

fn comparable(code: &Code, cell: f64) -> f64 {
    if let Code::Quantity(scale) = code { scale.standardise(cell) } else { cell }
}

impl DonorPool {
    pub fn new(encoding: &Encoding, sample: &Sample, most: usize) -> Self {
        let cell = |row, variable: usize| comparable(&encoding.codes[variable], sample.cell(row, variable));
        Self {
            encoding: encoding.clone(),
            donors: Donors::new(sample.rows().min(most), sample.width, cell),
            serves: sample.targets.clone(),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.donors.width() == self.encoding.codes.len() && self.serves.len() == self.encoding.codes.len()
    }

    /// The known cells of a row as probes. Capping each difference rewards rows that match
    /// exactly on some cells, which is what the smooth learners cannot see.
    pub fn probes(&self, cells: &[f64]) -> Vec<Probe> {
        let probe = |(column, (code, &cell)): (usize, (&Code, &f64))| {
            let (term, weight) =
                if let Code::Quantity(_) = code { (Term::Capped, 1.0) } else { (Term::Unequal, LABEL_COST) };
            Probe { column, value: comparable(code, cell), term, weight, absent: 0.0 }
        };
        self.encoding.codes.iter().zip(cells).enumerate().map(probe).filter(|probe| !probe.value.is_nan()).collect()
    }

    /// Searches for the first `rows` rows of a sample.
    pub fn search(&self, sample: &Sample, rows: usize) -> NearestDonors {
        let metric = Metric { neighbours: NEIGHBOURS, offset: OFFSET, per_shared_cell: true, tolerance: 0.0 };
        let search = |row: usize| {
            let wanted: Vec<usize> =
                (0..sample.width).filter(|&variable| self.serves[variable] && sample.wants(row, variable)).collect();
            let probes = if wanted.is_empty() { Vec::new() } else { self.probes(sample.row(row)) };
            Search { probes, wanted, skip: sample.own_donor(row) }
        };
        const NONE: [(u32, f32); NEIGHBOURS] = [(0, f32::INFINITY); NEIGHBOURS];
        let pack = |(&variable, list): (&usize, &Vec<Neighbour>)| {
            let mut packed = NONE;
            packed.iter_mut().zip(list).for_each(|(slot, found)| *slot = (found.donor as u32, found.distance as f32));
            (variable, packed)
        };
        let keep = |_, search: &Search, lists: &[Vec<Neighbour>]| {
            search.wanted.iter().zip(lists).map(pack).collect::<Vec<_>>()
        };
        let mut found: Vec<_> = self.serves.iter().map(|&serves| vec![NONE; if serves { rows } else { 0 }]).collect();
        for (row, lists) in self.donors.search_each(rows, metric, search, keep).into_iter().enumerate() {
            lists.into_iter().for_each(|(variable, list)| found[variable][row] = list);
        }
        NearestDonors { found }
    }
}
