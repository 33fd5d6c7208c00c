//! Fills a day that is lost from a fortnight of hourly values.

use std::f64::consts::TAU;

use missing_core::{Result, Run};
use missing_series::{Panel, Reach, Rehearsal, SeriesModel, Variable};

fn main() -> Result<()> {
    let value =
        |hour: u32| if (200..224).contains(&hour) { f64::NAN } else { 10.0 + (TAU * f64::from(hour) / 24.0).sin() };
    let (panel, run) = (Panel::series(vec![Variable::new((0..336).map(value).collect())]), Run::default());
    let fit = SeriesModel::fit(&panel, &Rehearsal::of(&panel, false, &run), Reach::AllUnits, &run)?;
    for estimate in &fit.model.estimate(&panel, &run)?[0] {
        println!("hour {}: {:.2}", estimate.slot, estimate.value);
    }
    Ok(())
}
