//! Tables with known laws, and ways to damage them.

use missing_core::{Patch, Revision, Run, Stream, Table, TableOptions, example};
use missing_numeric::statistics::Moments;
use missing_reduction::{Laws, Regularity, Settings};
use rand::RngExt;
use rand_distr::StandardNormal;

pub fn stream(purpose: &str, seed: usize) -> Stream {
    Run::default().stream(purpose, seed)
}

pub fn normal(stream: &mut Stream) -> f64 {
    stream.sample(StandardNormal)
}

pub fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

/// A table of numbers whose rows `row` draws.
pub fn drawn<N: AsRef<str>>(names: &[N], rows: usize, seed: usize, row: impl Fn(&mut Stream) -> Vec<f64>) -> Table {
    let mut stream = stream("table", seed);
    let rows: Vec<Vec<f64>> = (0..rows).map(|_| row(&mut stream)).collect();
    example::numbers(names.iter().enumerate().map(|(at, name)| (name, rows.iter().map(|row| row[at]).collect())))
        .unwrap()
}

/// Independent columns `x1`, `x2`, ….
pub fn noise(columns: usize, rows: usize, seed: usize, cell: fn(&mut Stream) -> f64) -> Table {
    let names: Vec<String> = (1..=columns).map(|at| format!("x{at}")).collect();
    drawn(&names, rows, seed, |stream| (0..columns).map(|_| cell(stream)).collect())
}

/// A law whose target is the first column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    /// y = 2·x1 − x3 + x2·x4 + noise, on normal x.
    A,
    /// The same on x from 1 to 5.
    APlus,
    /// total = price·quantity.
    B,
    /// bmi = weight/height², to one decimal.
    C,
}

impl Law {
    pub fn table(self, rows: usize, seed: usize) -> Table {
        let with_decoys = |cells: [f64; 3], stream: &mut Stream| [cells, [(); 3].map(|()| normal(stream))].concat();
        match self {
            Self::A | Self::APlus => {
                drawn(&["y", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10"], rows, seed, |stream| {
                    let mut x: Vec<f64> = (0..=10)
                        .map(|_| if self == Self::A { normal(stream) } else { stream.random_range(1.0..5.0) })
                        .collect();
                    x[0] = 2.0 * x[1] - x[3] + x[2] * x[4] + 0.1 * normal(stream);
                    x
                })
            }
            Self::B => drawn(&["total", "price", "quantity", "d1", "d2", "d3"], rows, seed, |stream| {
                let (price, quantity) =
                    (rounded((3.0 + 0.5 * normal(stream)).exp(), 2), f64::from(stream.random_range(1..=20)));
                with_decoys([rounded(price * quantity, 2), price, quantity], stream)
            }),
            Self::C => drawn(&["bmi", "weight", "height", "d1", "d2", "d3"], rows, seed, |stream| {
                let (weight, height) = (75.0 + 12.0 * normal(stream), 1.7 + 0.1 * normal(stream));
                with_decoys([rounded(weight / (height * height), 1), weight, height], stream)
            }),
        }
    }

    /// Its terms, in alphabetical order.
    pub fn terms(self) -> &'static [&'static str] {
        match self {
            Self::A | Self::APlus => &["x1", "x2·x4", "x3"],
            Self::B => &["price·quantity"],
            Self::C => &["weight/height²"],
        }
    }
}

/// The complete rows of penguins, without the year.
pub fn penguins() -> Table {
    let lines: Vec<&str> =
        include_str!("../../../../fixtures/penguins.csv").lines().filter(|line| !line.contains("NA")).collect();
    let options = TableOptions { ignore: vec!["year".into()], ..TableOptions::default() };
    Table::with_options(example::frame(&lines.join("\n")).unwrap(), &options).unwrap()
}

pub fn diabetes() -> Table {
    let options = TableOptions { categorical: vec!["sex".into()], ..TableOptions::default() };
    Table::with_options(example::frame(include_str!("../../../../fixtures/diabetes.csv")).unwrap(), &options).unwrap()
}

pub fn numeric_columns(table: &Table) -> Vec<usize> {
    table.features().into_iter().filter(|&at| table.column(at).kind().is_quantity()).collect()
}

pub fn deviation(table: &Table, column: usize) -> f64 {
    Moments::of(table.column(column).values()).unwrap().deviation()
}

/// The table with these `(row, column, value)` cells; NaN is a gap.
pub fn with_cells(table: &Table, cells: &[(usize, usize, f64)]) -> Table {
    let patch = |column: usize| {
        Patch::new(table, column, cells.iter().filter(|cell| cell.1 == column).map(|cell| (cell.0, cell.2)))
    };
    let patches = (0..table.columns().len()).map(patch).filter(|patch| !patch.rows.is_empty());
    table.revise(&Revision::patching(patches.collect())).unwrap()
}

/// What happens to a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    Hidden,
    Tenfold,
    /// Moved by three deviations, up or down.
    Moved,
}

/// The table with a share of the cells of some columns damaged, and those `(row, column)` cells.
pub fn damaged(
    table: &Table,
    columns: &[usize],
    damage: Damage,
    share: f64,
    seed: usize,
) -> (Table, Vec<(usize, usize)>) {
    let mut stream = stream("damage", seed);
    let mut cells = Vec::new();
    for &column in columns {
        let step = 3.0 * deviation(table, column);
        for (row, value) in table.column(column).known() {
            let (is_hit, is_up) = (stream.random_bool(share), stream.random_bool(0.5));
            let changed = match damage {
                Damage::Hidden => f64::NAN,
                Damage::Tenfold => 10.0 * value,
                Damage::Moved => value + if is_up { step } else { -step },
            };
            cells.extend(is_hit.then_some((row, column, changed)));
        }
    }
    (with_cells(table, &cells), cells.iter().map(|cell| (cell.0, cell.1)).collect())
}

pub fn with_gaps(table: &Table, share: f64, seed: usize) -> Table {
    damaged(table, &table.features(), Damage::Hidden, share, seed).0
}

/// The table in which only the first column is to be explained.
pub fn first_only(table: &Table) -> Table {
    table.with_roles(|at, _| if at == 0 { missing_core::Role::Feature } else { missing_core::Role::Predictor })
}

pub fn laws_of(table: &Table) -> Laws {
    missing_reduction::laws(table, &Settings::default(), &Run::default()).unwrap()
}

/// The result for the first column.
pub fn regularity(table: &Table, settings: &Settings) -> Regularity {
    let laws = missing_reduction::laws(&first_only(table), settings, &Run::default()).unwrap();
    laws.column(table.column(0).name()).unwrap().clone()
}

pub fn terms_of(regularity: &Regularity) -> Vec<&str> {
    let mut terms: Vec<&str> = regularity.terms.iter().map(|term| term.term.as_str()).collect();
    terms.sort_unstable();
    terms
}

/// A formula's errors for the first column of a table.
pub fn errors_on(regularity: &Regularity, table: &Table) -> Vec<f64> {
    table.column(0).known().filter_map(|(row, value)| Some(value - regularity.function.predict(table, row)?)).collect()
}

pub fn root_mean_square(errors: &[f64]) -> f64 {
    (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}
