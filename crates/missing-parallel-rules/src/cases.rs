//! The training rows: those of a table that have a class.

use std::collections::HashMap;

use missing_core::{Column, Error, Kind, Result, Role, State, Table};
use serde::{Deserialize, Serialize};

/// Each class costs a count in every node and a support in every answer.
pub(crate) const MOST_CLASSES: usize = 1000;
/// A column of numbers with more values than this is an amount, unless it is declared as labels.
const MOST_WHOLE_NUMBER_CLASSES: usize = 100;
/// The same for fractions, and for whole numbers of which each has few rows.
const MOST_SPARSE_CLASSES: usize = 20;
const FEW_ROWS_A_CLASS: usize = 10;

/// The column to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its name.
    pub name: String,
    /// What it holds. Numbers and dates are taken for labels.
    pub kind: Kind,
    /// The classes, in order of first appearance.
    pub classes: Vec<String>,
}

/// The rows of a table that have a class, which is the column with [`Role::Target`].
#[derive(Clone, Debug)]
pub struct Cases {
    table: Table,
    target: Target,
    rows: Vec<usize>,
    classes: Vec<u32>,
}

impl Cases {
    /// Leaves out the rows without a class, and refuses a target that cannot be learned.
    pub fn new(table: &Table) -> Result<Self> {
        let Some(index) = table.with_role(Role::Target) else {
            return Err(Error::Settings("the table has no target; name the column that holds the classes".into()));
        };
        let (target, labelled) = read_target(table, table.column(index));
        let (rows, classes): (Vec<usize>, Vec<u32>) = labelled.into_iter().unzip();
        check_target(&target, rows.len())?;
        let table = if rows.len() == table.height() { table.clone() } else { table.take(&rows)? };
        if table.predictors().iter().all(|&column| table.column(column).known().next().is_none()) {
            return Err(Error::TooLittleData(format!(
                "no column has a value to predict {:?} from; check the delimiter, and which columns are ignored",
                target.name
            )));
        }
        Ok(Self { table, target, rows, classes })
    }

    /// Some of the cases, as a training part that knows no cell of the others. It keeps the list of classes.
    pub fn part(&self, cases: &[usize]) -> Result<Self> {
        Ok(Self {
            table: self.table.take(cases)?,
            target: self.target.clone(),
            rows: cases.iter().map(|&case| self.rows[case]).collect(),
            classes: cases.iter().map(|&case| self.classes[case]).collect(),
        })
    }

    /// The same cases with other cells, such as those of a filled copy of [`table`](Self::table).
    pub fn with_cells(&self, table: Table) -> Result<Self> {
        if table.height() != self.count() {
            return Err(Error::Mismatch("the table must have one row for each case".into()));
        }
        Ok(Self { table, ..self.clone() })
    }

    /// A table with one row for each case.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The column to predict.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The number of cases.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// For each case, its row in the table that was given, from 0.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// For each case, its class as an index into [`Target::classes`].
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// How many cases each class has.
    pub fn class_sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.target.classes.len()];
        self.classes.iter().for_each(|&class| sizes[class as usize] += 1);
        sizes
    }
}

/// The target, and `(row, class)` for each row that has a class.
fn read_target(table: &Table, column: &Column) -> (Target, Vec<(usize, u32)>) {
    #[derive(PartialEq, Eq, Hash)]
    enum Label<'a> {
        Value(u64),
        Word(&'a str),
    }
    // Among the classes 1, 2, 3 and `4+`, the word is a class like the others.
    let word_at = |row: usize| {
        let mark = table.raw_columns()[column.position()?].mark(row)?;
        mark.text.as_deref().filter(|_| mark.state == State::Unusable).map(str::trim)
    };
    let mut target = Target { name: column.name().into(), kind: column.kind(), classes: Vec::new() };
    let mut codes = HashMap::new();
    let mut labelled = Vec::new();
    for row in 0..table.height() {
        let value = column.get(row).map(|value| Label::Value((value + 0.0).to_bits()));
        let Some(label) = value.or_else(|| word_at(row).map(Label::Word)) else { continue };
        let class = *codes.entry(label).or_insert_with_key(|label| {
            target.classes.push(match *label {
                Label::Value(bits) => column.text_of(f64::from_bits(bits)),
                Label::Word(word) => word.into(),
            });
            target.classes.len() as u32 - 1
        });
        labelled.push((row, class));
    }
    if codes.keys().any(|label| matches!(label, Label::Word(_))) {
        target.kind = Kind::Categorical;
    }
    (target, labelled)
}

fn check_target(target: &Target, rows: usize) -> Result<()> {
    let (name, classes) = (&target.name, target.classes.len());
    let is_sparse = target.kind == Kind::Number || rows < classes * FEW_ROWS_A_CLASS;
    let most_numbers = if is_sparse { MOST_SPARSE_CLASSES } else { MOST_WHOLE_NUMBER_CLASSES };
    let problem = match classes {
        0 => "has no value in any row; choose a column that holds the classes".into(),
        1 => {
            format!("has only one class, {:?}, so there is nothing to learn; choose another column", target.classes[0])
        }
        _ if classes > 4 && classes * 3 > rows * 2 => format!(
            "has {classes} different values in {rows} rows, nearly one for each; \
             choose a column of classes, or group its values into a few"
        ),
        _ if classes > MOST_CLASSES => {
            return Err(Error::TooLarge(format!(
                "the target {name:?} has {classes} different values, and the limit is {MOST_CLASSES} classes; \
                 group its values into fewer"
            )));
        }
        _ if target.kind.is_quantity() && classes > most_numbers => format!(
            "has {classes} different {} values, so it looks like an amount and not a class; \
             group its values into ranges, or declare it categorical",
            target.kind.name()
        ),
        _ => return Ok(()),
    };
    Err(Error::column(name, format!("the target {name:?} {problem}")))
}
