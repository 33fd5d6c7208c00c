//! Closest fit's distances on the numeric flu table.

use missing_numeric::neighbours::{Donors, Metric, Neighbour, Probe, Search, Term};

use crate::support::{FLU_NUMERIC, flu};

/// From cases 1, 3, 5 and 8 to each of the other cases in turn.
const DISTANCES: [(usize, [f64; 7]); 4] = [
    (1, [2.5517, 2.0, 2.1034, 2.0345, 1.4483, 2.2759, 3.0]),
    (3, [2.0, 3.0, 3.0, 3.0, 2.0, 2.0, 3.0]),
    (5, [2.0345, 1.5172, 3.0, 1.1379, 2.4828, 1.3103, 3.0]),
    (8, [3.0, 2.0, 3.0, 2.0, 3.0, 2.0, 3.0]),
];

#[test]
fn a_gap_costs_one_and_a_number_its_share_of_the_range() {
    let table = flu(FLU_NUMERIC, false);
    // Column 0 is the case, which every row knows: wanting it makes every row a donor.
    let donors = Donors::<f64>::new(8, 4, |row, column| table.column(column).values()[row]);
    for (case, expected) in DISTANCES {
        let probe = |column: usize| {
            let (term, weight) = if column == 1 { (Term::Capped, 1.0 / 2.9) } else { (Term::Unequal, 1.0) };
            Probe { column, value: table.column(column).values()[case - 1], term, weight, absent: 1.0 }
        };
        let search = |_| Search { probes: (1..4).map(probe).collect(), wanted: vec![0], skip: Some(case - 1) };
        let mut found: Vec<Neighbour> =
            donors.search_each(1, Metric::sum(7), search, |_, _, lists| lists[0].clone()).concat();
        found.sort_by_key(|neighbour| neighbour.donor);
        assert_eq!(found.len(), 7);
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found.distance - expected).abs() < 1e-4),
            "{found:?}"
        );
    }
}
