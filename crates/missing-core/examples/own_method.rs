//! A filling method of your own. Rounding, checks and the summary come from `missing-core`.

use missing_core::{ColumnFills, Fill, Fills, Imputer, Model, Result, Run, Schema, Source, Table, Traits, example};

/// Fills each numeric column with the middle of its range.
struct Midrange;

struct Middles(Vec<(usize, f64)>);

impl Imputer for Midrange {
    type Model = Middles;

    fn traits(&self) -> Traits {
        Traits { may_leave_gaps: true, ..Traits::PLAIN }
    }

    fn fit(&self, table: &Table, _: &Run) -> Result<Middles> {
        let middle = |column| table.column(column).spec().range.map(|(low, high)| (column, low.midpoint(high)));
        Ok(Middles(table.features().into_iter().filter_map(middle).collect()))
    }
}

impl Model for Middles {
    fn apply(&self, table: &Table, _: &Run) -> Result<Fills> {
        let fills = |&(column, middle): &(usize, f64)| {
            let cells = table.column(column).gap_rows().into_iter().map(|row| Fill::new(row, middle, Source::Model));
            ColumnFills::new(column, "midrange", cells.collect())
        };
        Ok(Fills::of(self.0.iter().map(fills).collect()))
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        missing_core::Error::check_model(self.0.iter().all(|middle| middle.0 < schema.columns.len()), "list of columns")
    }
}

fn main() -> Result<()> {
    let filled = Midrange.impute(&example::table("kids,pet\n0,cat\n_,_\n5,dog")?, &Run::default())?;
    println!("kids: {:?}", filled.text(1, "kids"));
    filled.summary().notes.iter().for_each(|note| println!("{note}"));
    Ok(())
}
