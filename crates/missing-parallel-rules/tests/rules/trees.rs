//! C4.5, CART and MIA: the worked examples, the routing of gaps, and pruning.

use missing_core::Run;
use missing_parallel_rules::{Answer, Basis, Cases, Classifier, ExactCuts, Learner, Pruning, Routing};
use proptest::prelude::*;
use rand::RngExt;

use crate::properties::{config, tables};
use crate::tables::*;

const ROUTINGS: [Routing; 3] = [Routing::Fractions, Routing::Surrogates, Routing::Incorporated];

fn unpruned(routing: Routing, depth: usize) -> ExactCuts {
    ExactCuts { pruning: Pruning::Complexity(0.0), depth, ..ExactCuts::new(routing) }
}

fn fit(settings: ExactCuts, cases: &Cases) -> Classifier {
    Learner::Tree(settings).train(cases, &Run::default()).unwrap().classifier
}

fn printed(classifier: &Classifier) -> String {
    classifier.outline().unwrap().to_string()
}

fn answers(classifier: &Classifier, rows: &str) -> Vec<Answer> {
    classifier.classify(&table(rows), &Run::default()).unwrap()
}

/// A table of `count` rows, each made from a source of numbers below a limit.
fn generated(header: &str, count: usize, row: impl Fn(&mut dyn FnMut(usize) -> usize) -> String) -> Cases {
    let mut stream = Run::default().stream("rows", 0);
    let rows: Vec<String> = (0..count).map(|_| row(&mut |limit| stream.random_range(0..limit))).collect();
    cases(&format!("{header}; {}", rows.join("; ")))
}

#[test]
fn the_worked_gains_of_c45() {
    let flu = flu(LOST);
    let gains = ExactCuts::new(Routing::Fractions).gains(flu.table(), flu.classes()).unwrap();
    let figures = gains
        .iter()
        .map(|own| format!("{:.4} {:.4} {:.4}", own.gain, own.split_information, own.gain / own.split_information));
    assert_eq!(figures.collect::<Vec<_>>(), ["0.4056 1.9056 0.2129", "0.3444 1.5000 0.2296", "0.0177 1.4056 0.0126"]);
}

#[test]
fn c45_divides_a_row_with_a_gap_in_training_and_in_prediction() {
    let tree = fit(unpruned(Routing::Fractions, 1), &flu(LOST));
    // Cases 1 and 5 go to H = yes with 2/3 of their weight, and to H = no with 1/3.
    assert_eq!(printed(&tree), "H = yes -> yes  [leaf 1: 3.7 of 5.3]\nH = no -> no  [leaf 2: 2.3 of 2.7]\n");
    let answers = answers(&tree, "T H N; ? yes ?; ? ? ?; ? never ?");
    assert!((answers[0].supports[0] - 11.0 / 16.0).abs() < 1e-6);
    assert!((answers[1].supports[0] - (2.0 / 3.0 * 11.0 / 16.0 + 1.0 / 3.0 / 8.0)).abs() < 1e-6);
    assert_eq!([answers[0].basis, answers[1].basis], [Basis::Leaf, Basis::Leaves]);
    assert_eq!(answers[1], answers[2]);
}

#[test]
fn the_worked_root_of_mia() {
    let tree = fit(unpruned(Routing::Incorporated, 1), &cases(FLU_NUMERIC));
    // Gini falls from 1/2 to 6/8 × 4/9 = 1/3. H does as well, and is the later column.
    assert_eq!(printed(&tree), "T < 36.95 -> no  [leaf 1: 2 of 2]\nT >= 36.95 or missing -> yes  [leaf 2: 4 of 6]\n");
}

#[test]
fn mia_takes_a_gap_for_evidence_and_sends_new_gaps_to_the_heavier_side() {
    let tree = fit(unpruned(Routing::Incorporated, 5), &cases("x c; 1 p; 2 p; 3 p; ? q; ? q"));
    assert_eq!(printed(&tree), "x is known -> p  [leaf 1: 3 of 3]\nx is missing -> q  [leaf 2: 2 of 2]\n");
    let tree = fit(unpruned(Routing::Incorporated, 5), &cases("x c; 1 p; 2 p; 3 q; 4 q; 5 q"));
    let answer = &answers(&tree, "x; ?")[0];
    assert_eq!((answer.class, answer.basis), (1, Basis::Routed));
}

#[test]
fn cart_follows_the_best_surrogate_that_a_row_knows_and_then_the_larger_side() {
    // Of 7 rows, `down` agrees on 6 when reversed, `kind` on 5 with its gap against it, and `noise` on no more than 4.
    let rows = "x noise kind down c; 1 1 a 9 p; 2 2 a 8 p; 3 1 b 1 p; 4 2 b 5 q; 5 1 b 4 q; 6 2 b 3 q; 7 1 ? 2 q";
    let tree = fit(unpruned(Routing::Surrogates, 1), &cases(rows));
    let first = &tree.outline().unwrap().nodes[1];
    let surrogates: Vec<_> =
        first.surrogates.iter().map(|other| (other.condition.text.as_str(), other.agreement)).collect();
    assert_eq!(surrogates, [("down >= 6.5", 6.0 / 7.0), ("kind = a", 5.0 / 7.0)]);
    let new_rows = "x noise kind down; 7 1 a 9; ? 1 b 9; ? 1 a 2; ? 1 a ?; ? 1 ? ?";
    assert_eq!(answers(&tree, new_rows).iter().map(|answer| answer.class).collect::<Vec<_>>(), [1, 0, 1, 0, 1]);
}

#[test]
fn cart_routes_training_rows_by_surrogates_too() {
    let tree =
        fit(unpruned(Routing::Surrogates, 1), &cases("x y c; 1 1 p; 2 1 p; 3 2 p; 4 2 q; 5 2 q; 6 2 q; 7 2 q; ? 1 q"));
    assert_eq!(
        printed(&tree),
        "x < 3.5 (if missing: y < 1.5) -> p  [leaf 1: 3 of 4]\nx >= 3.5 -> q  [leaf 2: 4 of 4]\n"
    );
}

#[test]
fn labels_are_grouped_whether_few_or_many() {
    for labels in [6, 90] {
        let cases = generated("kind c", 900, |draw| {
            let label = draw(labels);
            format!("k{label} {}", ["p", "q", "r"][label % 3])
        });
        let outline = fit(ExactCuts::new(Routing::Surrogates), &cases).outline().unwrap();
        assert_eq!(outline.leaves, 3);
        assert!(outline.nodes.iter().all(|node| node.leaf.is_none() || node.strength == node.coverage));
    }
}

#[test]
fn pruning_finds_the_one_true_cut_among_noise() {
    let cases = generated("town noise x c", 1000, |draw| {
        let x = draw(100);
        let is_high = (x >= 50) != (draw(10) == 0);
        format!("t{} {} {x} {}", draw(300), draw(1000), if is_high { "high" } else { "low" })
    });
    for routing in ROUTINGS {
        let outline = fit(ExactCuts::new(routing), &cases).outline().unwrap();
        assert_eq!(
            (outline.leaves, outline.nodes[1].condition.as_ref().unwrap().below),
            (2, Some(49.5)),
            "{routing:?}"
        );
    }
    assert!(fit(unpruned(Routing::Surrogates, 100), &cases).outline().unwrap().leaves > 20);
}

#[test]
fn a_long_table_is_pruned_as_well() {
    let cases = generated("noise x c", 9000, |draw| {
        let x = draw(40);
        format!("{} {x} {}", draw(40), if (x >= 20) != (draw(10) == 0) { "high" } else { "low" })
    });
    assert_eq!(fit(ExactCuts::new(Routing::Surrogates), &cases).outline().unwrap().leaves, 2);
}

/// Quinlan's example: the leaves of 6, 9 and 1 rows are expected to make 3.27 errors, and one leaf 2.5.
#[test]
fn c45_prunes_by_the_pessimistic_error() {
    let rows = format!("spending party{}{}; u republican", "; n democrat".repeat(6), "; y democrat".repeat(9));
    let leaves = |settings| fit(settings, &cases(&rows)).outline().unwrap().leaves;
    assert_eq!([leaves(unpruned(Routing::Fractions, 5)), leaves(ExactCuts::new(Routing::Fractions))], [3, 1]);
}

#[test]
fn a_leaf_must_save_the_share_of_errors_that_the_complexity_asks() {
    // The root errs on 6 rows; the first cut saves 4 of them and the second 2.
    let cases = cases(&format!("x c{}{}{}", "; 1 p".repeat(6), "; 2 q".repeat(4), "; 3 r".repeat(2)));
    let leaves = |share| {
        fit(ExactCuts { pruning: Pruning::Complexity(share), ..ExactCuts::new(Routing::Surrogates) }, &cases)
            .outline()
            .unwrap()
            .leaves
    };
    assert_eq!([0.3, 0.4, 0.7].map(leaves), [3, 2, 1]);
}

#[test]
fn two_way_trees_learn_an_exclusive_or() {
    let cases = cases(&format!("a b c{}", "; 0 0 p; 0 1 q; 1 0 q; 1 1 p".repeat(10)));
    assert_eq!(fit(ExactCuts::new(Routing::Incorporated), &cases).outline().unwrap().leaves, 4);
}

#[test]
fn a_table_that_asks_for_a_chain_stops_at_the_greatest_depth() {
    let rows: String = (0..2000).map(|x| format!("; {x} {}", ["p", "q"][x / 2 % 2])).collect();
    let tree = fit(unpruned(Routing::Surrogates, 100), &cases(&format!("x c{rows}")));
    assert!((99..=100).contains(&tree.outline().unwrap().depth));
    tree.validate().unwrap();
}

#[test]
fn a_reason_names_the_leaf_and_only_the_conditions_that_matter() {
    let cases = cases(&format!("x c{}{}{}", "; 1 p".repeat(6), "; 2 q".repeat(4), "; 3 r".repeat(2)));
    let tree = fit(unpruned(Routing::Surrogates, 5), &cases);
    let reasons: Vec<_> = answers(&tree, "x; 2; 3").iter().map(|answer| tree.explainer().explain(answer)).collect();
    assert_eq!(reasons, ["leaf 2: x >= 1.5 and x < 2.5", "leaf 3: x >= 2.5"]);
}

/// The least Gini impurity, times rows, of any two-way split of one column with its gaps on either side.
fn least_impurity(cases: &Cases, column: usize) -> f64 {
    let column = cases.table().column(column);
    let impurity = |goes_left: &dyn Fn(f64) -> bool| {
        let mut counts = [[0.0_f64; 3]; 2];
        column
            .values()
            .iter()
            .zip(cases.classes())
            .for_each(|(&value, &class)| counts[usize::from(goes_left(value))][class as usize] += 1.0);
        let of = |side: [f64; 3]| {
            side.iter().sum::<f64>() - side.iter().map(|count| count * count).sum::<f64>() / side.iter().sum::<f64>()
        };
        if counts.iter().all(|side| side.iter().sum::<f64>() >= 2.0) {
            of(counts[0]) + of(counts[1])
        } else {
            f64::INFINITY
        }
    };
    let by_cut = column.known().map(|(_, cut)| impurity(&|value| value <= cut).min(impurity(&|value| value > cut)));
    let by_subset = (0..1_u32 << column.levels().len())
        .map(|mask| impurity(&|value| !value.is_nan() && mask >> value as u32 & 1 == 1));
    if column.kind().is_label() {
        by_subset.fold(f64::INFINITY, f64::min)
    } else {
        by_cut.fold(f64::INFINITY, f64::min)
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn the_root_of_mia_is_the_best_of_all_splits(rows in tables(4..40, 6, "?")) {
        let cases = cases(&rows);
        let tree = unpruned(Routing::Incorporated, 1).fit(cases.table(), cases.classes(), &Run::default()).unwrap();
        let gini = |tally: &missing_trees::Tally| tally.total() - tally.0.iter().map(|cell| f64::from(cell.1).powi(2)).sum::<f64>() / tally.total();
        let best = cases.table().predictors().into_iter().map(|column| least_impurity(&cases, column)).fold(f64::INFINITY, f64::min);
        prop_assert!(tree.nodes.len() == 1 || (tree.leaves().map(gini).sum::<f64>() - best).abs() < 1e-6);
    }

    /// With up to 200 values, some columns are sorted once and others counted at each node.
    #[test]
    fn leaves_hold_the_rows_that_prediction_sends_there(rows in tables(4..200, 200, "?*")) {
        let cases = cases(&rows);
        for routing in ROUTINGS {
            let tree = unpruned(routing, 4).fit(cases.table(), cases.classes(), &Run::default()).unwrap();
            let mut reached = vec![0.0; tree.nodes.len()];
            (0..cases.count()).for_each(|row| tree.route(cases.table(), row, |node, share| reached[node] += share));
            let leaves = (0..tree.nodes.len()).filter(|&node| tree.children(node).is_empty());
            prop_assert!(leaves.zip(tree.leaves()).all(|(node, tally)| (reached[node] - tally.total()).abs() < 0.2));
            prop_assert!((tree.leaves().map(|tally| tally.total()).sum::<f64>() - cases.count() as f64).abs() < 1e-3);
        }
    }
}
