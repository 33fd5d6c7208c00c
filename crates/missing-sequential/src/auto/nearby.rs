//! The nearest training rows, judged on the cells that both rows really have.

use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::neighbours::{Donors, Metric, Neighbour, Probe, Search, Term};
use serde::{Deserialize, Serialize};

use super::knob;
use super::sheet::Sheet;

pub const NEIGHBOURS: usize = 8;

/// The first rows of the training sheet, as donors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NearbyRows {
    pub encoding: Encoding,
    pub donors: Donors<f32>,
}

/// For each wanted cell of a sheet, its donors as `(row, distance)`, nearest first.
pub struct Nearby {
    rows: Vec<Vec<[(u32, f32); NEIGHBOURS]>>,
}

impl Nearby {
    pub fn of(&self, row: usize, variable: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.rows[row][variable]
            .iter()
            .take_while(|found| found.1.is_finite())
            .map(|&(donor, distance)| (donor as usize, distance))
    }
}

fn comparable(code: &Code, cell: f64) -> f64 {
    if let Code::Quantity(scale) = code { scale.standardise(cell) } else { cell }
}

impl NearbyRows {
    pub fn new(encoding: &Encoding, sheet: &Sheet, most: usize) -> Self {
        let cell = |row, variable: usize| comparable(&encoding.codes[variable], sheet.cell(row, variable));
        Self { encoding: encoding.clone(), donors: Donors::new(sheet.rows().min(most), sheet.width, cell) }
    }

    pub fn is_sound(&self) -> bool {
        self.donors.has_width(self.encoding.codes.len())
    }

    /// The known cells of a row as probes.
    pub fn probes(&self, cells: &[f64]) -> Vec<Probe> {
        let (label, absent, capped) = (knob("NLABEL", 2.0), knob("NABSENT", 0.0), knob("NCAP", 0.0));
        let probe = |(column, (code, &cell)): (usize, (&Code, &f64))| {
            let (term, factor) = match code {
                Code::Quantity(_) if capped > 0.0 => (Term::Capped, capped),
                Code::Quantity(_) => (Term::Squared, 1.0),
                Code::Labels(_) => (Term::Unequal, label),
            };
            Probe { column, value: comparable(code, cell), term, weight: factor, absent }
        };
        self.encoding.codes.iter().zip(cells).enumerate().map(probe).filter(|probe| !probe.value.is_nan()).collect()
    }

    pub fn search(&self, sheet: &Sheet, is_training: bool) -> Nearby {
        let metric =
            Metric { neighbours: NEIGHBOURS, offset: knob("NOFFSET", 0.1), per_shared_cell: true, tolerance: 0.0 };
        let search = |row: usize| Search {
            probes: self.probes(sheet.row(row)),
            wanted: (0..sheet.width).filter(|&variable| sheet.wants(row, variable)).collect(),
            skip: is_training.then_some(row),
        };
        let keep = |_, search: &Search, lists: &[Vec<Neighbour>]| {
            let mut row = vec![[(0, f32::INFINITY); NEIGHBOURS]; sheet.width];
            for (&variable, list) in search.wanted.iter().zip(lists) {
                row[variable]
                    .iter_mut()
                    .zip(list)
                    .for_each(|(slot, found)| *slot = (found.donor as u32, found.distance as f32));
            }
            row
        };
        Nearby { rows: self.donors.search_each(sheet.rows(), metric, search, keep) }
    }
}
