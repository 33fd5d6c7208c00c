//! Fits a plan on one month, saves it as bytes, and fills the next month with it.

use missing_pipeline::{Plan, Result, Run, SavedModel, Table, TableOptions, df, filled_cells};

const PLAN: &str = r#"
method = "median"

[columns.channel]
method = "constant"
value = "unknown"
"#;

fn main() -> Result<()> {
    let january = df!(
        "shop" => ["north", "north", "south", "south"],
        "sales" => [8, 10, 40, 44],
        "channel" => ["web", "till", "web", "web"],
    )?;
    let plan = Plan::from_toml(PLAN, None)?;
    let options = plan.table_options(TableOptions { by: vec!["shop".into()], ..TableOptions::default() })?;
    let model = plan.learn(&Table::with_options(january, &options)?, &Run::default())?;
    let file = SavedModel::Imputer(model).to_bytes()?;

    let february = df!("shop" => ["south", "north"], "sales" => [None, Some(9)], "channel" => [Some("web"), None])?;
    let model = SavedModel::from_bytes(&file)?.into_imputer()?;
    let filled = model.fill(&Table::new(february)?, &Run::default())?;
    for cell in filled_cells(&filled) {
        let value = cell.values()[0].map(|value| cell.text_of(value)).unwrap_or_default();
        println!("row {}, {}: {value} by {}", cell.row(), cell.column(), cell.method());
    }
    Ok(())
}
