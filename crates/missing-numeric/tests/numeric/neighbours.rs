//! The vectorised search against a plain reading of its rules.

use missing_numeric::neighbours::{Donors, Metric, Neighbour, Probe, Real, Search, Term};
use proptest::prelude::*;

const TERMS: [Term; 4] = [Term::Squared, Term::Capped, Term::Unequal, Term::Squared];

fn search(rows: &[[f64; 4]], row: usize, absent: f64) -> Search {
    let probe = |column: usize| Probe { column, value: rows[row][column], term: TERMS[column], weight: 0.5, absent };
    Search {
        probes: (0..4).map(probe).filter(|probe| !probe.value.is_nan()).collect(),
        wanted: (0..4).collect(),
        skip: Some(row),
    }
}

fn by_sorting(rows: &[[f64; 4]], search: &Search, wanted: usize, metric: Metric) -> Vec<Neighbour> {
    let measure = |donor: usize| {
        let (mut sum, mut shared) = (metric.offset, 0.0);
        for probe in search.probes.iter().filter(|probe| probe.column != wanted) {
            let step = (rows[donor][probe.column] - probe.value).abs();
            shared += f64::from(!step.is_nan());
            sum += match probe.term {
                _ if step.is_nan() => probe.absent,
                Term::Squared => probe.weight * step * step,
                Term::Capped => (probe.weight * step).min(1.0),
                Term::Unequal => probe.weight * f64::from(step != 0.0),
            };
        }
        Neighbour { donor, distance: if metric.per_shared_cell { sum / shared } else { sum } }
    };
    let donors = (0..rows.len()).filter(|&donor| Some(donor) != search.skip && !rows[donor][wanted].is_nan());
    let mut found: Vec<Neighbour> = donors.map(measure).filter(|found| found.distance.is_finite()).collect();
    found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    found.truncate(metric.neighbours);
    found
}

fn agrees<F: Real>(rows: &[[f64; 4]], metric: Metric, count: usize, search: impl Fn(usize) -> Search + Sync) -> bool {
    let same = |_, search: &Search, lists: &[Vec<Neighbour>]| {
        let donors = |list: &[Neighbour]| list.iter().map(|found| found.donor).collect::<Vec<_>>();
        search
            .wanted
            .iter()
            .zip(lists)
            .all(|(&wanted, list)| donors(list) == donors(&by_sorting(rows, search, wanted, metric)))
    };
    let donors = Donors::<F>::new(rows.len(), 4, |row, column| rows[row][column]);
    donors.search_each(count, metric, search, same).into_iter().all(|same| same)
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    /// Small whole numbers make every cost exact and ties common.
    #[test]
    fn the_search_finds_what_sorting_finds(
        rows in prop::collection::vec(prop::array::uniform4((-2..6i32).prop_map(|cell| if cell < 0 { f64::NAN } else { cell.into() })), 1..90),
        neighbours in 1..7usize,
        per_shared_cell: bool,
    ) {
        let metric = Metric { per_shared_cell, offset: 0.25, ..Metric::sum(neighbours) };
        let search = |row| search(&rows, row, f64::from(!per_shared_cell));
        prop_assert!(agrees::<f64>(&rows, metric, rows.len(), search) && agrees::<f32>(&rows, metric, rows.len(), search));
    }
}

/// So many donors get an index. It serves the searches that want only what their row lacks.
#[test]
fn the_indexed_search_finds_what_sorting_finds() {
    let cells = |values: i32| (-values / 4 - 1..values).prop_map(|cell| if cell < 0 { f64::NAN } else { cell.into() });
    let tables =
        (2..60).prop_flat_map(move |values| prop::collection::vec(prop::array::uniform4(cells(values)), 8_200..8_300));
    let config = proptest::test_runner::Config { max_shrink_iters: 0, ..crate::seeded(6) };
    proptest!(config, |(rows in tables, neighbours in 1..40usize)| {
        for (per_shared_cell, tolerance) in [(true, 0.0), (false, 0.0), (false, 1e-9)] {
            let metric = Metric { per_shared_cell, tolerance, ..Metric::sum(neighbours) };
            let search = |row: usize| Search {
                wanted: (0..4).filter(|&column| rows[row][column].is_nan()).collect(),
                ..search(&rows, row, f64::from(!per_shared_cell))
            };
            prop_assert!(agrees::<f64>(&rows, metric, 60, search) && agrees::<f32>(&rows, metric, 60, search));
        }
    });
}
