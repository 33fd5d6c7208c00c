//! What a sample of a column, or a fitted model, says of how to read it.

use std::borrow::Cow;

use missing_core::{ColumnSpec, Kind, Reading, Schema, State, TableOptions, text};

use super::{Evidence, date, duration, number, words};
use crate::text::{Field, Passage, commonest};
use crate::{DateOrder, Result};

const SAMPLE_CELLS: usize = 200;

/// What a table is read for.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// For itself: its columns get the types of their cells.
    Fresh(&'a TableOptions),
    /// For a model: its columns get the fitted types.
    Fitted(&'a Schema),
}

impl<'a> Goal<'a> {
    pub fn reading(self) -> &'a Reading {
        match self {
            Self::Fresh(options) => &options.reading,
            Self::Fitted(schema) => &schema.reading,
        }
    }

    pub fn schema(self) -> Option<&'a Schema> {
        if let Self::Fitted(schema) = self { Some(schema) } else { None }
    }

    /// What is known of each column before its cells are read.
    pub fn briefs(self, names: &[String]) -> Result<Vec<Brief<'a>>> {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let tokens = |reading: &Reading, name: &str| {
            reading.tokens_for(name).map(|token| (token.text.clone(), token.state)).collect()
        };
        match self {
            Self::Fresh(options) => {
                let options = options.resolved(&names)?;
                let is_used = |name: &str| !options.ignore.iter().any(|ignored| ignored == name);
                let has_labels = |name: &str| {
                    options.categorical.iter().chain(&options.by).chain(&options.class).any(|column| column == name)
                };
                let brief = |name: &&str| Brief {
                    tokens: tokens(&options.reading, name),
                    fitted: None,
                    is_used: is_used(name),
                    has_labels: has_labels(name),
                    was_text: false,
                };
                Ok(names.iter().map(brief).collect())
            }
            Self::Fitted(schema) => {
                let extra = |name: &&str| Brief {
                    tokens: tokens(&schema.reading, name),
                    fitted: None,
                    is_used: false,
                    has_labels: false,
                    was_text: false,
                };
                let mut briefs: Vec<Brief> = names.iter().map(extra).collect();
                for (spec, position) in schema.columns.iter().zip(schema.positions_in(&names)?) {
                    let Some(position) = position else { continue };
                    briefs[position] = Brief {
                        tokens: tokens(&schema.reading, &spec.name),
                        fitted: Some(spec),
                        is_used: true,
                        has_labels: spec.kind.is_label(),
                        was_text: schema.reading.delimiter.is_some(),
                    };
                }
                Ok(briefs)
            }
        }
    }
}

/// What is known of a column before its cells are read.
pub struct Brief<'a> {
    pub tokens: Vec<(String, State)>,
    pub fitted: Option<&'a ColumnSpec>,
    /// Whether anything depends on its cells.
    pub is_used: bool,
    /// Whether it holds labels, whatever they look like.
    pub has_labels: bool,
    /// Whether it was fitted on a text file, where a label such as `NULL` needed its quotes too.
    pub was_text: bool,
}

impl Brief<'_> {
    #[inline]
    pub fn token(&self, cell: &str) -> Option<State> {
        self.tokens.iter().find(|token| token.0 == cell).map(|token| token.1)
    }
}

/// How a column is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    Text {
        /// The gap words that are labels here.
        labels: Vec<String>,
        /// Whether the cells are padded with spaces.
        trims: bool,
    },
    Boolean,
    Number {
        mark: u8,
        unit: String,
    },
    Date(DateOrder),
    Time,
    Duration,
}

/// Some cells of a column that are no gaps, from all parts of it.
pub struct Sample<'a> {
    pub fields: Vec<Field<'a>>,
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Sample<'a> {
    pub fn of(passage: &'a Passage, column: usize, brief: &Brief) -> Self {
        let records = &passage.records;
        let is_value = |field: &Field| {
            let cell = field.trimmed();
            !(cell.is_empty()
                || words::is_gap_among_values(&cell)
                || words::is_error(&cell)
                || brief.token(&cell).is_some())
        };
        let step = (records.height / SAMPLE_CELLS).max(1);
        // The squares keep the sample out of step with a table that repeats itself.
        let rows = (0..records.height / step).map(|at| at * step + at * at % step);
        let mut fields: Vec<Field> = rows.map(|row| records.field(row, column)).filter(is_value).collect();
        if step > 1 && fields.len() < SAMPLE_CELLS / 8 {
            let all = records.blocks.iter().flat_map(|block| records.column(block, column));
            fields = all.filter(|field| !field.0.is_empty() && is_value(field)).take(SAMPLE_CELLS).collect();
        }
        Self { cells: fields.iter().map(|field| field.trimmed()).collect(), fields }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| &**cell)
    }

    /// The spaces that every cell starts with, as after `, `.
    pub fn padding(&self) -> &'a str {
        let spaces = |field: &Field<'a>| &field.0[..field.0.len() - field.0.trim_start_matches(' ').len()];
        self.fields.iter().map(spaces).min().unwrap_or_default()
    }

    fn count(&self, holds: impl Fn(&str) -> bool) -> usize {
        self.texts().filter(|cell| holds(cell)).count()
    }

    /// The plan that is worth a try. Reading all cells confirms it or not.
    pub fn plan(&self, brief: &Brief, reading: &Reading) -> Plan {
        let Some(spec) = brief.fitted else { return self.own_plan().unwrap_or_else(|| self.text_plan(brief)) };
        let is_number = |level: &String| {
            level.len() < 16
                && level.parse().is_ok_and(|value: f64| value.is_finite() && text::number_text(value) == *level)
        };
        let has_dates = reading.date_patterns.contains_key(&spec.name);
        match spec.kind {
            Kind::Number | Kind::Integer => self.number_plan(),
            Kind::Boolean => Plan::Boolean,
            Kind::Date | Kind::DateTime => Plan::Date(DateOrder::DayFirst),
            Kind::Time => Plan::Time,
            Kind::Duration if self.count(|cell| duration::parse(cell).is_some()) > 0 || self.cells.is_empty() => {
                Plan::Duration
            }
            // Quantities that were declared labels are matched by value, whatever their spelling.
            Kind::Categorical if !spec.levels.is_empty() && (has_dates || spec.levels.iter().all(is_number)) => {
                self.own_plan().unwrap_or_else(|| self.text_plan(brief))
            }
            Kind::Categorical | Kind::Duration | Kind::Other => self.text_plan(brief),
        }
    }

    fn own_plan(&self) -> Option<Plan> {
        let is_common = |count: usize| count > 0 && count * 3 >= self.cells.len();
        let moments = |has_date: bool| {
            self.count(|cell| date::read(cell, DateOrder::DayFirst).is_some_and(|read| read.0.has_date == has_date))
        };
        let is_number = |cell: &str| {
            number::plain(cell.as_bytes(), b'.').is_some()
                || number::is_number(cell.trim_start_matches(['<', '>', '=', ' ']))
        };
        if is_common(self.count(is_number)) {
            Some(self.number_plan())
        } else if is_common(moments(true)) {
            Some(Plan::Date(DateOrder::DayFirst))
        } else if is_common(moments(false)) {
            Some(Plan::Time)
        } else if is_common(self.count(|cell| duration::parse(cell).is_some())) {
            Some(Plan::Duration)
        } else {
            is_common(self.count(|cell| words::boolean(cell).is_some())).then_some(Plan::Boolean)
        }
    }

    fn number_plan(&self) -> Plan {
        let read = |cell| match number::plain(str::as_bytes(cell), b'.') {
            Some((_, evidence)) => Some(("", evidence)),
            None => number::read(cell, b'.').map(|(written, evidence)| (written.unit(), evidence)),
        };
        let numbers: Vec<(&str, Evidence)> = self.texts().filter_map(read).collect();
        let count = |evidence: Evidence| numbers.iter().filter(|number| number.1 == evidence).count();
        let unit = commonest(numbers.iter().map(|number| number.0)).map_or("", |(unit, _)| unit);
        Plan::Number {
            mark: if count(Evidence::Against) > count(Evidence::For) { b',' } else { b'.' },
            unit: unit.into(),
        }
    }

    /// Whether nearly all cells are short words in capitals, among which `NA` may be one.
    pub fn has_capital_codes(&self) -> bool {
        !self.cells.is_empty() && self.count(words::is_capital_code) * 10 >= self.cells.len() * 9
    }

    pub fn text_plan(&self, brief: &Brief) -> Plan {
        let levels = brief.fitted.map_or(&[][..], |spec| &spec.levels);
        let is_label = |level: &&String| !brief.was_text && words::is_gap_among_labels(level);
        let mut labels: Vec<String> = levels.iter().filter(is_label).cloned().collect();
        let known: Vec<&str> =
            if levels.is_empty() { self.texts().collect() } else { levels.iter().map(String::as_str).collect() };
        let count = |holds: fn(&str) -> bool| known.iter().filter(|label| holds(label)).count();
        let (countries, codes) = (count(words::is_country_code), count(words::is_capital_code));
        let was_code = codes > 1 && codes * 2 > known.len() && levels.iter().any(|level| level == "NA");
        if was_code
            || (countries > 0 && countries * 10 >= known.len() * 9)
            || (levels.is_empty() && count(words::is_world_region) * 2 > known.len())
        {
            labels.push("NA".into());
        }
        Plan::Text { labels, trims: !self.padding().is_empty() }
    }
}
