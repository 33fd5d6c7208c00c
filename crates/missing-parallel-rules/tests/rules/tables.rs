//! The small tables of the worked examples, and short spellings of results.

use missing_core::{Mark, NamedFrom, RawColumn, Series, State, Table, TableOptions};
use missing_parallel_rules::{Cases, RowSet, Rule};

/// The flu table with its five gaps spelled by `marks`, row by row.
pub fn flu(marks: &str) -> Cases {
    let table = "T H N flu; high _ no yes; very_high yes yes yes; _ no no no; high yes yes yes; \
                 high _ yes no; normal yes no no; normal no yes no; _ yes _ yes";
    cases(&marks.chars().fold(table.to_owned(), |table, mark| table.replacen(" _ ", &format!(" {mark} "), 1)))
}

pub const LOST: &str = "?????";
pub const DONT_CARE: &str = "*****";
pub const CONCEPT: &str = "-----";
pub const MIXED: &str = "-??-*";

pub const FLU_NUMERIC: &str = "T H N flu; 37.5 ? no yes; 39.1 yes yes yes; ? no no no; 37.2 yes yes yes; \
                               37.6 ? yes no; 36.2 yes no no; 36.7 no yes no; ? yes ? yes";

/// Table 2 of Clark and Grzymala-Busse, "Consistency of Incomplete Data".
pub const PUBLISHED: &str = "T H C flu; * yes yes yes; normal ? no yes; ? no * yes; high no no yes; \
                             high * ? no; normal yes * no; normal yes no no; normal ? yes no";

/// Rows separated by `;`, the header first, with `?`, `*` and `-` as gaps. No column has a role.
pub fn table(rows: &str) -> Table {
    table_with(rows, &TableOptions::default())
}

/// Like [`table`], and the last column is the target.
pub fn labelled(rows: &str) -> Table {
    let mut columns: Vec<String> = rows.split(';').next().unwrap().split_whitespace().map(str::to_owned).collect();
    // Naming the others keeps labels that seldom recur from being taken for free text.
    table_with(rows, &TableOptions { target: columns.pop(), columns, ..TableOptions::default() })
}

pub fn cases(rows: &str) -> Cases {
    Cases::new(&labelled(rows)).unwrap()
}

fn table_with(rows: &str, options: &TableOptions) -> Table {
    let rows: Vec<Vec<&str>> = rows.split(';').map(|row| row.split_whitespace().collect()).collect();
    let column = |at: usize| {
        let written = || rows[1..].iter().map(move |row| row[at]);
        let cells: Vec<Option<&str>> =
            written().map(|cell| (!["?", "*", "-"].contains(&cell)).then_some(cell)).collect();
        let numbers: Result<Vec<Option<f64>>, _> = cells.iter().map(|cell| cell.map(str::parse).transpose()).collect();
        let name = rows[0][at];
        let series =
            numbers.map_or_else(|_| Series::new(name.into(), &cells), |numbers| Series::new(name.into(), numbers));
        let mark = |(row, cell)| match cell {
            "*" => Some(Mark { row, state: State::DontCare, text: None }),
            "-" => Some(Mark { row, state: State::Concept, text: None }),
            _ => None,
        };
        RawColumn { series, marks: written().enumerate().filter_map(mark).collect::<Vec<_>>().into() }
    };
    Table::from_columns((0..rows[0].len()).map(column).collect(), options).unwrap()
}

/// `145` for the rows 1, 4 and 5.
pub fn digits(set: &RowSet) -> String {
    set.rows().iter().map(|row| (row + 1).to_string()).collect()
}

/// `T=high & N=no -> yes (2,1,1)`, with specificity, strength and coverage, joined by `; `.
pub fn spelled(cases: &Cases, rules: &[Rule]) -> String {
    let schema = cases.table().schema();
    let spell = |rule: &Rule| {
        let rule = rule.describe(0, &schema, cases.target());
        let conditions: Vec<_> = rule.conditions.iter().map(|condition| condition.text.replace(' ', "")).collect();
        format!(
            "{} -> {} ({},{},{})",
            conditions.join(" & "),
            rule.class,
            rule.specificity,
            rule.strength,
            rule.coverage
        )
    };
    rules.iter().map(spell).collect::<Vec<_>>().join("; ")
}
