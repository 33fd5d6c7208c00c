//! From a Polars data frame with gaps to a filled one.

use missing_core::{Imputer, Result, Run, Table, df};
use missing_sequential::Auto;

fn main() -> Result<()> {
    let frame = df!(
        "height" => [Some(158.0), Some(164.5), None, Some(176.0), Some(183.5), Some(190.0)],
        "weight" => [Some(52), Some(60), Some(66), None, Some(81), Some(90)],
    )?;
    let filled = Auto::default().impute(&Table::new(frame)?, &Run::default())?;
    println!("height {:?}, weight {:?}", filled.text(2, "height"), filled.text(3, "weight"));
    println!("{} cells filled in a frame of {:?}", filled.summary().filled(), filled.frame()?.shape());
    Ok(())
}
