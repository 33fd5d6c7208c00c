//! The options that every command takes.

use missing_core::{Circular, Reading, State, TableOptions, Token};
use missing_io::{DateOrder, Format, Header, ReadOptions};

const READING: &str = "Reading the table";
const STRUCTURE: &str = "Time and units";
const GENERAL: &str = "General";

/// How the table is read and how the run reports.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Shared {
    /// A further spelling of a gap, everywhere or in one column; may be repeated
    #[arg(long, global = true, value_name = "[COL=]TOKEN", allow_hyphen_values = true, help_heading = READING)]
    na: Vec<String>,
    /// The spelling of a cell where no value applies, which is never filled
    #[arg(long, global = true, value_name = "[COL=]TOKEN", allow_hyphen_values = true, help_heading = READING)]
    dont_care: Vec<String>,
    /// The spelling of a gap that may be any value seen in the row's class
    #[arg(long, global = true, value_name = "[COL=]TOKEN", allow_hyphen_values = true, help_heading = READING)]
    concept: Vec<String>,
    /// Columns that are carried through and never used
    #[arg(long, global = true, value_name = "A,B", value_parser = Names::parse, help_heading = READING)]
    ignore: Vec<Names>,
    /// Columns whose numbers are labels
    #[arg(long, global = true, value_name = "A,B", value_parser = Names::parse, help_heading = READING)]
    categorical: Vec<Names>,
    /// Keep labels apart that differ only in letter case or outer spaces
    #[arg(long, global = true, help_heading = READING)]
    exact_labels: bool,
    /// csv, tsv, jsonl, parquet, arrow, xlsx, xls, ods, dta, sav, sas7bdat or arff [default: by the file's ending]
    #[arg(long, global = true, help_heading = READING)]
    format: Option<Format>,
    /// The field separator, such as ';' or tab [default: found from the file]
    #[arg(long, global = true, value_name = "CHAR", value_parser = missing_io::parse_delimiter, help_heading = READING)]
    delimiter: Option<char>,
    /// The decimal mark, '.' or ',' [default: found from the file]
    #[arg(long, global = true, value_name = "CHAR", help_heading = READING)]
    decimal: Option<char>,
    /// The encoding of a text file, such as windows-1250 [default: UTF-8, or by its byte-order mark]
    #[arg(long, global = true, value_name = "NAME", help_heading = READING)]
    encoding: Option<String>,
    /// The sheet of a workbook
    #[arg(long, global = true, value_name = "NAME", help_heading = READING)]
    sheet: Option<String>,
    /// Whether 01/02/2031 has the day or the month first
    #[arg(long, global = true, value_name = "dmy|mdy", help_heading = READING)]
    date_order: Option<DateOrder>,
    /// The line that holds the column names [default: auto]
    #[arg(long, global = true, value_name = "auto|none|LINE", help_heading = READING)]
    header: Option<Header>,

    /// The seed of all random choices [default: 0, or a saved model's own]
    #[arg(long, global = true, value_name = "N", help_heading = GENERAL)]
    pub seed: Option<u64>,
    /// How many threads to use; the result does not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = GENERAL)]
    pub threads: Option<u16>,
    /// Print the report as one JSON document on standard output
    #[arg(long, global = true, help_heading = GENERAL)]
    pub json: bool,
    /// Print no summary and no progress
    #[arg(long, short, global = true, help_heading = GENERAL)]
    pub quiet: bool,
    /// Log each stage of the work on standard error
    #[arg(long, short, global = true, conflicts_with = "quiet", help_heading = GENERAL)]
    pub verbose: bool,
}

impl Shared {
    /// What the options declare of the columns and their gaps.
    pub fn table_options(&self) -> TableOptions {
        let spellings = [(&self.na, State::Lost), (&self.dont_care, State::DontCare), (&self.concept, State::Concept)];
        let tokens =
            spellings.into_iter().flat_map(|(list, state)| list.iter().map(move |written| token(written, state)));
        TableOptions {
            ignore: Names::all(&self.ignore),
            categorical: Names::all(&self.categorical),
            reading: Reading { tokens: tokens.collect(), exact_labels: self.exact_labels, ..Reading::default() },
            ..TableOptions::default()
        }
    }

    /// What the options declare of the file.
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            format: self.format,
            delimiter: self.delimiter,
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            date_order: self.date_order,
            header: self.header.unwrap_or_default(),
            ..ReadOptions::default()
        }
    }
}

/// `TOKEN` or `COL=TOKEN`. A leading `=` lets a token for all columns hold one itself.
fn token(written: &str, state: State) -> Token {
    match written.split_once('=') {
        Some(("", text)) => Token::anywhere(text, state),
        Some((column, text)) => Token::in_column(column, text, state),
        None => Token::anywhere(written, state),
    }
}

/// Column names separated by commas; `\,` is a comma within a name.
#[derive(Clone, Debug)]
pub struct Names(Vec<String>);

impl Names {
    /// Reads one list.
    pub fn parse(list: &str) -> Result<Self, std::convert::Infallible> {
        // No argument can hold a NUL.
        Ok(Self(list.replace("\\,", "\0").split(',').map(|name| name.replace('\0', ",")).collect()))
    }

    /// The names of every time that the option was given.
    pub fn all(lists: &[Self]) -> Vec<String> {
        lists.iter().flat_map(|list| list.0.clone()).collect()
    }
}

/// The columns that are angles.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct AngleArgs {
    /// An angle, with its full turn, which is filled around the circle; COL=0 is none; may be repeated [default: found by name and range]
    #[arg(long, value_name = "COL[=360]", value_parser = circular)]
    pub circular: Vec<Circular>,
}

fn circular(written: &str) -> Result<Circular, &'static str> {
    let Some((column, period)) = written.rsplit_once('=') else { return Ok(Circular::degrees(written)) };
    let period = period.trim().parse().map_err(|_| "write it as COL or COL=PERIOD, such as hour=24")?;
    Ok(Circular { column: column.into(), period })
}

/// What the user knows of how the rows hang together.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct StructureArgs {
    /// The column that orders the rows in time, or its parts such as year,month; . is the file's order [default: found from the table]
    #[arg(long, value_name = "A,B", value_parser = Names::parse, help_heading = STRUCTURE)]
    order: Vec<Names>,
    /// The columns that name a subject, a sensor or a school, whose rows belong together [default: found from the table]
    #[arg(long, value_name = "A,B", value_parser = Names::parse, help_heading = STRUCTURE)]
    unit: Vec<Names>,
    /// Look for no time and no units
    #[arg(long, help_heading = STRUCTURE)]
    independent: bool,
}

impl StructureArgs {
    /// These declarations, added to `options`.
    pub fn onto(&self, options: TableOptions) -> TableOptions {
        TableOptions {
            order: Names::all(&self.order),
            unit: Names::all(&self.unit),
            independent: self.independent,
            ..options
        }
    }
}
