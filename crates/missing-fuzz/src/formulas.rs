//! A formula that is read has distinct terms, and means the same when it is written out.

use std::sync::LazyLock;

use missing_core::{Table, TableOptions};
use missing_pipeline::eval::pool::{Formula, Regression};

static TABLE: LazyLock<Table> = LazyLock::new(|| crate::mixed(&TableOptions::default()).unwrap());

pub fn check(bytes: &[u8]) -> Option<()> {
    let formula = Formula::parse(str::from_utf8(bytes).ok()?, &TABLE).ok()?;
    let name = |&column: &usize| format!("`{}`", TABLE.column(column).name());
    let term = |term: &Vec<usize>| format!(" + {}", term.iter().map(name).collect::<Vec<_>>().join(":"));
    let in_full = format!("{} ~ 1{}", name(&formula.outcome), formula.terms.iter().map(term).collect::<String>());
    assert_eq!(Formula::parse(&in_full, &TABLE).unwrap(), formula);
    Regression::new(&TABLE, &formula, None).ok().map(drop)
}
