//! A forest that learns a product, judged on the rows that its trees did not see.

use missing_core::Run;
use missing_trees::{ExtraTrees, Matrix, Outcome};

fn main() {
    let matrix = Matrix::from_fn(400, 2, |row, feature| [row / 20, row % 20][feature] as f32);
    let products: Vec<f32> = (0..400).map(|row| matrix.row(row).iter().product()).collect();
    let settings = ExtraTrees { trees: 48, team: 4, smallest_leaf: 1, feature_share: 1.0 };
    let grown = settings.grow(&matrix, &Vec::from_iter(0..400), Outcome::Quantity(&products), &Run::default());
    println!("7 × 12 is about {:.1}", grown.out_of_bag[7 * 20 + 12]);
}
