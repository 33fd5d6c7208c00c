//! Finds the column names among the first lines: below titles, above units, or nowhere.

use foldhash::HashSet;
use missing_core::{Reading, Schema};

use super::scan::{Line, commonest};
use crate::cells::{date, number, words};

const MOST_TITLE_LINES: usize = 200;
const MOST_DESCRIPTION_LINES: usize = 3;

/// What the first lines are, as positions among them.
#[derive(Clone, Copy, Debug)]
pub struct Top {
    /// The first line of the table: its header, if it has one.
    pub first: usize,
    pub has_header: bool,
    /// How many lines below the header hold units or descriptions.
    pub units: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CellForm {
    Word,
    Number,
    Date,
}

/// What a cell looks like; `None` for a gap.
fn shape(cell: &str) -> Option<CellForm> {
    if cell.is_empty() || words::is_gap_among_values(cell) {
        None
    } else if number::is_number(cell) {
        Some(CellForm::Number)
    } else {
        Some(if date::is_date(cell) { CellForm::Date } else { CellForm::Word })
    }
}

pub fn is_value(cell: &str) -> bool {
    shape(cell).is_some_and(|shape| shape != CellForm::Word)
}

/// The name of a column that the file does not name.
pub fn default_name(column: usize) -> String {
    format!("column_{}", column + 1)
}

/// Judges the first lines, of which one at least is not blank.
pub fn find(lines: &[Line], reading: &Reading, schema: Option<&Schema>) -> Top {
    let likely = first_of_table(lines);
    let named = schema.and_then(|schema| line_with_names(lines, likely, schema));
    let first = named.unwrap_or(likely);
    let had_no_header = |schema: &Schema| {
        let mut needed = schema.columns.iter().enumerate().filter(|(_, spec)| spec.role.is_needed()).peekable();
        needed.peek().is_some() && needed.all(|(column, spec)| spec.name == default_name(column))
    };
    let (line, below) = (&lines[first], &lines[first + 1..]);
    let has_header = named.is_some() || !(schema.is_some_and(had_no_header) || is_data(line, below));
    let describes =
        |&at: &usize| (at == 0 && starts_with_units(below, reading)) || starts_with_descriptions(&below[at..], reading);
    let units = (0..below.len().min(MOST_DESCRIPTION_LINES)).take_while(|at| has_header && describes(at)).count();
    Top { first, has_header, units }
}

/// Whether every row has one field more than the header, and that names it: R's `write.table`.
pub fn lacks_row_names(header: &Line, below: &[Line]) -> bool {
    let rows = || below.iter().filter(|row| !row.is_blank());
    let names: HashSet<&str> = rows().map(|row| row.cell(0)).filter(|name| !name.is_empty()).collect();
    let are_quoted = header.fields.iter().chain(rows().map(|row| &row.fields[0])).all(|field| field.is_quoted());
    let are_counted = (1..).zip(rows()).all(|(number, row): (usize, _)| row.cell(0).parse() == Ok(number));
    header.span() == header.cells.len()
        && rows().all(|row| row.cells.len() == header.cells.len() + 1)
        && rows().any(|row| row.span() > header.cells.len())
        && names.len() == rows().count()
        && (are_quoted || (are_counted && names.len() > 2))
}

/// The likely line comes first, since a title above it may hold the names too.
fn line_with_names(lines: &[Line], likely: usize, schema: &Schema) -> Option<usize> {
    let needed: Vec<String> = schema.needed().map(|spec| spec.name.trim().to_lowercase()).collect();
    [likely].into_iter().chain(0..lines.len().min(MOST_TITLE_LINES)).find(|&at| {
        let line = &lines[at];
        let names: HashSet<String> = line.cells.iter().map(|cell| cell.to_lowercase()).collect();
        !line.is_blank() && !needed.is_empty() && needed.iter().all(|name| names.contains(name))
    })
}

/// Skips titles, export details and a row of group names.
fn first_of_table(lines: &[Line]) -> usize {
    let written: Vec<usize> = (0..lines.len()).filter(|&at| !lines[at].is_blank()).collect();
    let Some(&top) = written.first() else { return 0 };
    let lower_half = written[written.len() / 2..].iter().map(|&at| &lines[at]);
    let width = commonest(lower_half.map(|line| line.cells.len())).map_or(0, |(width, _)| width);
    let mut above: Vec<&Line> = Vec::new();
    for &at in written.iter().take(MOST_TITLE_LINES) {
        let (line, below) = (&lines[at], &lines[at + 1..]);
        let after_blank = at > 0 && lines[at - 1].is_blank();
        if !above.is_empty() && heads_table(line, &above, below, after_blank, width) {
            return at;
        }
        // Two full lines in a row are a table that has begun, unless a blank line soon ends them.
        let is_full = |line: &Line| line.cells.len() == width && line.filled().count() > 2.max(width / 2);
        if is_full(line) && above.last().is_some_and(|last| is_full(last)) {
            break;
        }
        above.push(line);
    }
    top
}

/// Whether a line is the header, and all above it are titles.
fn heads_table(line: &Line, above: &[&Line], below: &[Line], after_blank: bool, width: usize) -> bool {
    let names = line.filled().count();
    let rows = || below.iter().filter(|row| !row.is_blank()).take(30);
    let most_in_a_row = rows().map(|row| row.filled().count()).max().unwrap_or(0);
    let starts_with_name = line.filled().next().is_some_and(|cell| shape(cell) == Some(CellForm::Word));
    if line.span() > width || names + 1 < most_in_a_row || !starts_with_name || has_repeats(line) {
        return false;
    }
    let is_remark =
        |line: &Line| line.cell(0).starts_with(['#', '`']) && (line.cells.len() != width || line.filled().count() == 1);
    let is_title = |title: &&Line| {
        is_remark(title) || (title.filled().count() == 1 && names > 1 && (title.span() == 1 || names > 2))
    };
    let is_narrower = |title: &&Line| is_title(title) || title.filled().count() < names;
    // A line with a name over every column of values is a header by its own evidence.
    let typed: Vec<usize> = (0..line.span())
        .filter(|&column| column_shape(below, column).is_some_and(|shape| shape != CellForm::Word))
        .collect();
    let names_values = !typed.is_empty()
        && typed
            .iter()
            .all(|&column| column == 0 && line.cell(0).is_empty() || shape(line.cell(column)) == Some(CellForm::Word));
    let could_be_header = |title: &&Line| {
        title.cells.len() == width
            && title.span() >= line.span()
            && title.filled().count() + 1 >= names
            && !title.cell(1).is_empty()
            && title.cell(0).is_empty()
    };
    if above.iter().all(is_title) {
        return names >= most_in_a_row.min(2) && !is_data(line, below);
    }
    if after_blank {
        let is_detail = |title: &&Line| {
            title.cell(0).ends_with(':') || (names_values && above.iter().any(|title| title.filled().count() == 1))
        };
        return above.iter().all(|title| is_narrower(title) || is_detail(title))
            && !above.iter().any(could_be_header)
            && !is_data(line, below);
    }
    let is_groups = |title: &&Line| {
        is_narrower(title) || title.cells.windows(2).any(|pair| pair[0] == pair[1] && !pair[0].is_empty())
    };
    names_values && names >= most_in_a_row && above.iter().all(is_groups) && !above.iter().any(could_be_header)
}

fn has_repeats(line: &Line) -> bool {
    line.filled().collect::<HashSet<_>>().len() < line.filled().count()
}

/// What most cells of a column look like.
fn column_shape(lines: &[Line], column: usize) -> Option<CellForm> {
    commonest(lines.iter().filter_map(|line| shape(line.cell(column))).take(12)).map(|(shape, _)| shape)
}

/// Whether a line is a row like those below it, so that the table has no header.
fn is_data(line: &Line, below: &[Line]) -> bool {
    let recurs = |column: usize| below.iter().any(|row| row.cell(column) == line.cell(column));
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for column in 0..line.span() {
        match (shape(line.cell(column)), column_shape(below, column)) {
            (None, _) | (_, None) => {}
            (Some(CellForm::Word), Some(CellForm::Word)) => labels.push(column),
            (own, usual) if own == usual => values.push(column),
            _ => return false,
        }
    }
    if values.is_empty() {
        return labels.len() > 1 && labels.iter().all(|&column| recurs(column));
    }
    let has_few_labels = |column: usize| {
        let cells: Vec<&str> = below.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty()).collect();
        cells.iter().collect::<HashSet<_>>().len() * 5 <= cells.len()
    };
    let has_label = labels.iter().any(|&column| recurs(column));
    let has_name = labels.iter().any(|&column| has_few_labels(column));
    has_label || !(has_name || are_numbered_names(line, &values, below))
}

/// Whether numbers name columns, as years do, or the 0, 1, 2 of pandas.
fn are_numbered_names(line: &Line, columns: &[usize], below: &[Line]) -> bool {
    let Ok(numbers) = columns.iter().map(|&column| line.cell(column).parse()).collect::<Result<Vec<u32>, _>>() else {
        return false;
    };
    let is_year = |number: &u32| (1800..2200).contains(number);
    let over_years =
        |&column: &usize| below.iter().filter_map(|row| row.cell(column).parse().ok()).any(|number| is_year(&number));
    let are_years = numbers.iter().all(is_year) && !columns.iter().all(over_years);
    are_years
        || (numbers[0] == 0 || (numbers[0] == 1 && numbers.len() > 3))
            && numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b))
}

/// Whether the first of the lines below the header gives the units of the columns.
fn starts_with_units(lines: &[Line], reading: &Reading) -> bool {
    let Some((line, below)) = lines.split_first() else { return false };
    let (mut units, mut is_certain) = (0, false);
    for (column, cell) in line.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        let is_bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
        let over_values = column_shape(below, column).is_some_and(|shape| shape != CellForm::Word);
        let is_unit = (cell == "-" || shape(cell) == Some(CellForm::Word))
            && (is_bracketed || over_values || cell == "-")
            && !cell.starts_with(['<', '>', '~', '#', '*'])
            && !cell.contains(|c: char| c.is_ascii_digit() && c != '2' && c != '3')
            && !reading.tokens.iter().any(|token| token.text == *cell)
            && !below.iter().any(|row| row.cell(column) == cell);
        if !is_unit {
            return false;
        }
        units += usize::from(over_values);
        is_certain |= is_bracketed || words::is_unit(cell);
    }
    let are_dashes = line.filled().all(|cell| cell == "-") && below.len() > 2;
    let are_varied = line.filled().collect::<HashSet<_>>().len() > 1;
    (units > 0 && (is_certain || (are_dashes && line.cells.len() > 2))) || (units > 1 && are_varied)
}

/// Whether the first of these lines describes the columns, as the questions and the import codes
/// of a survey's export do: it has a text of its own over every column of values.
fn starts_with_descriptions(lines: &[Line], reading: &Reading) -> bool {
    let Some((line, below)) = lines.split_first() else { return false };
    let is_import_code = |line: &Line| !line.is_blank() && line.filled().all(|cell| cell.starts_with("{\"ImportId\":"));
    let typed = (0..line.cells.len())
        .filter(|&column| column_shape(below, column).is_some_and(|shape| shape != CellForm::Word));
    let is_text = |&column: &usize| {
        let cell = line.cell(column);
        shape(cell) == Some(CellForm::Word)
            && cell.starts_with(char::is_alphabetic)
            && !reading.tokens.iter().any(|token| token.text == cell)
            && below.iter().all(|row| row.cell(column) != cell)
    };
    let (texts, others): (Vec<usize>, Vec<usize>) = typed.partition(is_text);
    let distinct: HashSet<&str> = texts.iter().map(|&column| line.cell(column)).collect();
    is_import_code(line) || below.first().is_some_and(is_import_code) || (others.is_empty() && distinct.len() > 2)
}
