//! Finds the law in a table of orders, and the one order that breaks it.

use missing_core::{Result, Run, example};
use missing_reduction::{Settings, check, laws};

fn main() -> Result<()> {
    let price: Vec<f64> = (0..80).map(|order| f64::from(order * 37 % 41 + 5) / 4.0).collect();
    let quantity: Vec<f64> = (0..80).map(|order| f64::from(order % 7 + 1)).collect();
    let mut total: Vec<f64> = price.iter().zip(&quantity).map(|(price, quantity)| price * quantity).collect();
    total[12] *= 10.0;
    let orders = example::numbers([("price", price), ("quantity", quantity), ("total", total)])?;

    for law in laws(&orders, &Settings::default(), &Run::default())?.laws {
        println!("{}", law.equation());
    }
    for suspect in check(&orders, None, &Run::default())?.suspects {
        println!("row {}: {} is {}, but should be {}", suspect.row, suspect.column, suspect.value, suspect.suggested);
    }
    Ok(())
}
