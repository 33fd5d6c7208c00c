//! Forests of random cuts, and single trees of best cuts.

use missing_core::Run;
use missing_trees::{BestCuts, Binned, Cut, ExtraTrees, Limits, Matrix, Node, Outcome, Tree, grow};
use rand::RngExt;

const FOREST: ExtraTrees = ExtraTrees { trees: 32, team: 4, smallest_leaf: 2, feature_share: 0.5 };

fn uniform(rows: usize, width: usize, seed: u64) -> (Matrix, Vec<u32>) {
    let mut stream = Run::seeded(seed).stream("test", 0);
    let cells: Vec<f32> = (0..rows * width).map(|_| stream.random()).collect();
    (Matrix::from_fn(rows, width, |row, feature| cells[row * width + feature]), (0..rows as u32).collect())
}

fn mean_square(truth: &[f32], guesses: &[f32]) -> f32 {
    truth.iter().zip(guesses).map(|(truth, guess)| (truth - guess).powi(2)).sum::<f32>() / truth.len() as f32
}

#[test]
fn the_out_of_bag_error_foretells_the_error_on_new_rows() {
    let step = |matrix: &Matrix| (0..matrix.rows()).map(|row| f32::from(matrix.row(row)[9] > 0.5)).collect::<Vec<_>>();
    let ((matrix, rows), (fresh, _)) = (uniform(600, 11, 1), uniform(600, 11, 2));
    let grown = FOREST.grow(&matrix, &rows, Outcome::Quantity(&step(&matrix)), &Run::default());
    let out_of_bag = mean_square(&step(&matrix), &grown.out_of_bag);
    let on_new_rows = mean_square(&step(&fresh), &grown.forest.predict(&fresh, &rows));
    // The step has variance 0.25. Out of bag, a row has only a quarter of the trees.
    assert!(
        out_of_bag < 0.25 / 5.0 && (out_of_bag / 3.0..1.2 * out_of_bag).contains(&on_new_rows),
        "{out_of_bag}, {on_new_rows}"
    );
    assert!(grown.forest.is_sound(11, 1) && !grown.forest.is_sound(9, 1));
}

#[test]
fn noise_is_not_learned_out_of_bag() {
    let ((matrix, rows), (noise, _)) = (uniform(600, 5, 1), uniform(600, 1, 2));
    let truth: Vec<f32> = (0..600).map(|row| noise.row(row)[0]).collect();
    let grown = FOREST.grow(&matrix, &rows, Outcome::Quantity(&truth), &Run::default());
    assert!(mean_square(&truth, &grown.out_of_bag) > 1.0 / 12.0);
}

#[test]
fn a_rare_class_is_found_by_its_rare_feature() {
    let labels: Vec<u32> = (0..3000).map(|row| u32::from(row % 500 == 7)).collect();
    let (matrix, rows) = (Matrix::from_fn(3000, 1, |row, _| labels[row] as f32), Vec::from_iter(0..3000));
    let grown = FOREST.grow(&matrix, &rows, Outcome::Class { labels: &labels, classes: 2 }, &Run::default());
    assert_eq!(grown.forest.predict(&matrix, &[6, 7]), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn best_cuts_see_a_feature_that_alternates_by_row() {
    let matrix = Matrix::from_fn(2048, 2, |row, feature| (row % [3, 2][feature]) as f32);
    let (truth, binned) = (Vec::from_iter((0..2048).map(|row| matrix.row(row)[1])), Binned::new(&matrix));
    let limits = Limits { depth: 5, smallest_leaf: 5, least_gain: 0.0 };
    let mut cuts = BestCuts::new(&binned, &[0, 1], Outcome::Quantity(&truth), (0..2048).collect(), limits);
    let tree = grow(&mut cuts, 0..2048);
    assert_eq!(tree.nodes[0], Node::Split { test: Cut { feature: 1, at: 0.5 }, first: 1, count: 2 });
    assert_eq!(tree.leaves().cloned().collect::<Vec<_>>(), [0..1024, 1024..2048]);
    assert!(cuts.rows[1024..].iter().all(|row| row % 2 == 1));
}

#[test]
fn a_tree_that_loops_or_shares_a_node_is_not_sound() {
    let split = |first| Node::Split { test: (), first, count: 2 };
    let is_sound = |nodes| Tree { nodes }.is_sound(|(), _| true, |()| true);
    assert!(is_sound(vec![split(1), Node::Leaf(()), Node::Leaf(())]));
    assert!(!is_sound(vec![split(0), Node::Leaf(())]));
    assert!(!is_sound(vec![split(1), split(2), Node::Leaf(()), Node::Leaf(())]));
}
