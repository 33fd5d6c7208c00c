//! Reads the cells of one column in one block by a plan, and counts what it meets.

use std::collections::BTreeMap;

use missing_core::{Mark, State};
use polars_arrow::array::{MutableBinaryViewArray, Utf8ViewArray};
use polars_arrow::bitmap::Bitmap;

use super::plan::{Brief, Plan};
use super::{Evidence, date, duration, number, words};
use crate::text::{Block, Field, Passage, trim};
use crate::{DateOrder, ReadOptions};

/// What the cells of a column showed.
#[derive(Debug, Default)]
pub struct Tally {
    /// The cells that fit the plan.
    pub values: usize,
    /// How many cells gave each kind of [`Evidence`].
    evidence: [usize; 4],
    pub first_ambiguous: Option<usize>,
    /// Whether a number has a decimal mark or an exponent, or a date has a time.
    pub is_fine: bool,
    pub has_zone: bool,
    pub has_long: bool,
    pub has_code: bool,
    /// How many dates have a year of two digits.
    pub short_years: usize,
    /// How many cells among labels are `NA` and were taken for gaps.
    pub not_available: usize,
    /// Declared tokens, error cells and words among values.
    pub marks: Vec<Mark>,
    /// The doubtful words, with their counts. Among values they are gaps; among labels, labels.
    pub doubtful: BTreeMap<String, usize>,
}

impl Tally {
    pub fn count(&self, evidence: Evidence) -> usize {
        self.evidence[evidence as usize]
    }

    #[inline]
    fn witness(&mut self, row: usize, evidence: Evidence) {
        self.values += 1;
        self.evidence[evidence as usize] += 1;
        if self.first_ambiguous.is_none() && evidence == Evidence::Ambiguous {
            self.first_ambiguous = Some(row);
        }
    }

    fn doubt(&mut self, word: &str, cells: usize) {
        match self.doubtful.get_mut(word) {
            Some(count) => *count += cells,
            None => _ = self.doubtful.insert(word.into(), cells),
        }
    }

    fn mark(&mut self, row: usize, state: State, field: Field) {
        self.marks.push(Mark { row, state, text: Some(field.text().as_ref().into()) });
    }

    fn add(&mut self, later: Self) {
        self.values += later.values;
        self.evidence.iter_mut().zip(later.evidence).for_each(|(count, more)| *count += more);
        self.first_ambiguous = self.first_ambiguous.or(later.first_ambiguous);
        self.is_fine |= later.is_fine;
        self.has_zone |= later.has_zone;
        self.has_long |= later.has_long;
        self.has_code |= later.has_code;
        self.short_years += later.short_years;
        self.not_available += later.not_available;
        self.marks.extend(later.marks);
        later.doubtful.iter().for_each(|(word, &cells)| self.doubt(word, cells));
    }
}

/// The cells of a column, block by block. Moments are microseconds, and a gap is NaN.
#[derive(Debug, Default)]
pub struct Cells {
    pub values: Vec<Vec<f64>>,
    pub texts: Vec<Utf8ViewArray>,
    pub tally: Tally,
}

impl Cells {
    pub fn join(mut self, later: Self) -> Self {
        self.values.extend(later.values);
        self.texts.extend(later.texts);
        self.tally.add(later.tally);
        self
    }
}

/// One column, ready to be read.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub passage: &'a Passage,
    pub options: &'a ReadOptions,
    pub column: usize,
    pub brief: &'a Brief<'a>,
}

impl Pass<'_> {
    pub fn read(self, block: &Block, plan: &Plan) -> Cells {
        match *plan {
            Plan::Text { ref labels, trims } => self.texts(block, labels, trims),
            Plan::Number { mark, ref unit } => self.numbers(block, mark, unit),
            Plan::Date(order) => self.moments(block, order, true),
            Plan::Time => self.moments(block, DateOrder::DayFirst, false),
            Plan::Duration => self.values(block, |_, cell| Some((duration::parse(cell)? as f64, Evidence::None))),
            Plan::Boolean => {
                self.values(block, |_, cell| Some((f64::from(u8::from(words::boolean(cell)?)), Evidence::None)))
            }
        }
    }

    fn values(self, block: &Block, read: impl Fn(&mut Tally, &str) -> Option<(f64, Evidence)>) -> Cells {
        let mut tally = Tally::default();
        let fields = (block.first_row..).zip(self.passage.records.column(block, self.column));
        let values = fields.map(|(row, field)| self.careful(&mut tally, row, field, &read)).collect();
        Cells { values: vec![values], tally, ..Cells::default() }
    }

    /// Reads a cell that may be quoted, padded, a token, a gap word or no value at all.
    #[inline(never)]
    fn careful(
        self,
        tally: &mut Tally,
        row: usize,
        field: Field,
        read: impl Fn(&mut Tally, &str) -> Option<(f64, Evidence)>,
    ) -> f64 {
        let cell = field.trimmed();
        if let Some(state) = self.brief.token(&cell) {
            if state != State::Lost {
                tally.mark(row, state, field);
            }
        } else if cell.is_empty() || words::is_gap_among_labels(&cell) {
        } else if let Some((value, evidence)) = read(tally, &cell) {
            tally.witness(row, evidence);
            return value;
        } else if words::is_gap_among_values(&cell) {
            tally.doubt(&cell, 1);
        } else {
            tally.mark(row, State::Unusable, field);
        }
        f64::NAN
    }

    fn numbers(self, block: &Block, mark: u8, unit: &str) -> Cells {
        let is_sheet = self.passage.layout.is_sheet;
        // The table itself finds a token that is a plain number, and keeps its type.
        let is_quick = !is_sheet
            && self
                .brief
                .tokens
                .iter()
                .all(|(token, _)| !token.contains(',') || number::plain(token.as_bytes(), mark).is_none());
        let (records, mut tally) = (&self.passage.records, Tally::default());
        let mut values = Vec::with_capacity(block.height);
        for (row, place) in (block.first_row..).zip(records.places(block, self.column)) {
            values.push(if place.is_empty() {
                f64::NAN
            } else if is_quick
                && let Some((value, evidence)) = number::plain_at(records.text.as_bytes(), place.clone(), mark)
            {
                tally.is_fine |= evidence != Evidence::None;
                tally.witness(row, evidence);
                value
            } else {
                let field = Field(&records.text[place]);
                let read = |tally: &mut Tally, cell: &str| {
                    if is_sheet && !field.is_quoted() {
                        sheet_number(tally, cell)
                    } else {
                        self.number(tally, cell, mark, unit)
                    }
                };
                self.careful(&mut tally, row, field, read)
            });
        }
        Cells { values: vec![values], tally, ..Cells::default() }
    }

    fn number(self, tally: &mut Tally, cell: &str, mark: u8, unit: &str) -> Option<(f64, Evidence)> {
        if let Some((value, evidence)) = number::plain(cell.as_bytes(), mark) {
            tally.is_fine |= evidence != Evidence::None;
            return Some((value, evidence));
        }
        let (written, evidence) = number::read(cell, mark)?;
        let is_excluded = evidence == Evidence::Against && self.options.decimal.is_some();
        if is_excluded || !(written.unit().is_empty() || written.unit() == unit) {
            return None;
        }
        tally.is_fine |= !written.is_whole;
        tally.has_long |= written.is_long && written.value.abs() >= 2f64.powi(53);
        tally.has_code |= written.is_code;
        Some((written.value, evidence))
    }

    fn moments(self, block: &Block, order: DateOrder, has_date: bool) -> Cells {
        let read = |tally: &mut Tally, cell: &str| {
            let (moment, evidence) = match self.options.date_order {
                Some(order) => (date::parse(cell, order)?, Evidence::None),
                None => date::read(cell, order)?,
            };
            tally.is_fine |= moment.has_time;
            tally.has_zone |= moment.offset.is_some();
            tally.short_years += usize::from(moment.has_short_year);
            (moment.has_date == has_date).then_some((moment.micros as f64, evidence))
        };
        self.values(block, read)
    }

    fn texts(self, block: &Block, labels: &[String], trims: bool) -> Cells {
        let (records, mut tally) = (&self.passage.records, Tally::default());
        let mut texts = MutableBinaryViewArray::<str>::with_capacity(block.height);
        let mut is_label = Vec::with_capacity(block.height);
        for (row, field) in (block.first_row..).zip(records.column(block, self.column)) {
            let text = field.text();
            let cell = trim(&text);
            let keeps =
                !cell.is_empty() && (!words::may_be_special(cell) || self.is_label(&mut tally, row, field, labels));
            is_label.push(keeps);
            texts.push_value_ignore_validity(if !keeps {
                ""
            } else if trims {
                cell
            } else {
                &text
            });
        }
        let texts = texts.freeze().with_validity(validity(&is_label, |&keeps| keeps));
        Cells { texts: vec![texts], tally, ..Cells::default() }
    }

    /// Judges a cell among labels that may be a token, a gap word or a spreadsheet's error.
    #[inline(never)]
    fn is_label(self, tally: &mut Tally, row: usize, field: Field, labels: &[String]) -> bool {
        let (cell, layout) = (field.trimmed(), &self.passage.layout);
        // The table itself marks tokens among labels.
        if self.brief.token(&cell).is_some() {
            return true;
        }
        if words::is_error(&cell) {
            tally.mark(row, State::Unusable, field);
            return false;
        }
        let is_gap_word = words::is_gap_among_labels(&cell);
        let is_protected = field.is_quoted() && !layout.quotes_all && !layout.is_sheet;
        let is_label = !is_gap_word || is_protected || labels.iter().any(|label| *label == cell);
        if is_label && (is_gap_word || words::is_doubtful(&cell)) {
            tally.doubt(&cell, 1);
        }
        tally.not_available += usize::from(!is_label && cell == "NA");
        is_label
    }
}

/// A number that a sheet stores as one, so that no mark is in doubt.
fn sheet_number(tally: &mut Tally, cell: &str) -> Option<(f64, Evidence)> {
    let value: f64 = fast_float2::parse(cell).ok()?;
    tally.is_fine |= value.fract() != 0.0 || value.abs() > 9e15;
    Some((value, Evidence::None))
}

pub fn validity<T>(values: &[T], is_valid: impl Fn(&T) -> bool) -> Option<Bitmap> {
    let bits = |eight: &[T]| eight.iter().rev().fold(0, |bits, value| bits << 1 | u8::from(is_valid(value)));
    Some(Bitmap::from_u8_vec(values.chunks(8).map(bits).collect(), values.len())).filter(|valid| valid.unset_bits() > 0)
}
