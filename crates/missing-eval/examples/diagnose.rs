//! Hides the heaviest values of a column, and shows that the profile notices who lacks them.

use missing_core::{Result, Run, Table, TableOptions, df};
use missing_eval::{Amount, Hide, Mechanism, ProfileOptions, profile};

fn main() -> Result<()> {
    let height: Vec<f64> = (0..100).map(|row| 150.0 + f64::from(row) / 2.0).collect();
    let weight: Vec<f64> = (0..100).map(|row| 50.0 + f64::from(row / 3 + row * 7 % 20)).collect();
    let options = TableOptions { columns: vec!["weight".into()], ..TableOptions::default() };
    let table = Table::with_options(df!("height" => height, "weight" => weight)?, &options)?;

    let run = Run::default();
    let hide = Hide { mechanism: Mechanism::Top, amount: Amount::Rate(0.2), driver: None };
    let table = table.revise(&hide.revise(&table, &run)?.revision)?;

    for sentence in profile(&table, &ProfileOptions::default(), &run)?.advice {
        println!("{sentence}");
    }
    Ok(())
}
