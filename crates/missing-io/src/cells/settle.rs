//! Settles the type, the decimal mark and the date order of each column by all its cells.

use foldhash::HashSet;
use missing_core::{Note, NoteKind, RawColumn, Reading};
use rayon::prelude::*;

use super::century::Century;
use super::pass::{Cells, Pass, Tally};
use super::plan::{Goal, Plan, Sample};
use super::{Evidence, Spelling, duration, number, series};
use crate::error::excerpt;
use crate::text::Passage;
use crate::{DateOrder, Error, ReadOptions, Result};

/// What the earlier batches of a file have shown.
#[derive(Clone, Debug, Default)]
pub struct Precedent {
    mark: Option<u8>,
    order: Option<DateOrder>,
    pub spellings: Vec<Spelling>,
}

/// The columns of a passage, with the decisions that gave them.
pub struct Typed {
    pub columns: Vec<RawColumn>,
    pub reading: Reading,
    pub notes: Vec<Note>,
}

/// A column on its way.
struct Draft<'a> {
    pass: Pass<'a>,
    sample: Sample<'a>,
    plan: Plan,
    cells: Cells,
    is_long: bool,
}

/// Reads the cells of a passage, and brings `precedent` up to date.
pub fn typed(passage: &Passage, options: &ReadOptions, goal: Goal, precedent: &mut Precedent) -> Result<Typed> {
    let briefs = goal.briefs(&passage.layout.names)?;
    let draft = |(column, brief)| {
        let sample = Sample::of(passage, column, brief);
        let plan = match (sample.plan(brief, goal.reading()), options.decimal, options.date_order) {
            (Plan::Number { unit, .. }, Some(mark), _) => Plan::Number { mark: mark as u8, unit },
            (Plan::Date(_), _, Some(order)) => Plan::Date(order),
            (plan, ..) => plan,
        };
        Draft { pass: Pass { passage, options, column, brief }, sample, plan, cells: Cells::default(), is_long: false }
    };
    let mut drafts: Vec<Draft> = briefs.par_iter().enumerate().map(draft).collect();
    let read_block =
        |block| drafts.par_iter().with_min_len(64).map(|draft| draft.pass.read(block, &draft.plan)).collect();
    let blocks: Vec<Vec<Cells>> = passage.records.blocks.par_iter().map(read_block).collect();
    for (draft, cells) in blocks.into_iter().flat_map(|block| block.into_iter().enumerate()) {
        drafts[draft].cells = std::mem::take(&mut drafts[draft].cells).join(cells);
    }
    drafts.par_iter_mut().for_each(Draft::confirm_type);
    settle_not_available(passage, &mut drafts);

    precedent.mark =
        options.decimal.map(|mark| mark as u8).or(agreed(drafts.iter().map(Draft::own_mark))).or(precedent.mark);
    precedent.order = options.date_order.or(agreed(drafts.iter().map(Draft::own_order))).or(precedent.order);
    let finished: Vec<Result<_>> =
        drafts.into_par_iter().map(|draft| draft.finish(precedent, goal.reading())).collect();

    let mut reading = goal.reading().clone();
    (reading.decimal, reading.delimiter) = (precedent.mark.map(char::from), passage.layout.file_delimiter());
    let mut typed = Typed { columns: Vec::new(), reading, notes: passage.notes.clone() };
    precedent.spellings.clear();
    for finished in finished {
        let (column, spelling, notes) = finished?;
        typed
            .reading
            .date_patterns
            .extend(spelling.date_pattern().map(|pattern| (column.series.name().to_string(), pattern.into())));
        typed.columns.push(column);
        typed.notes.extend(notes);
        precedent.spellings.push(spelling);
    }
    Ok(typed)
}

/// Among codes in capitals, `NA` is one of them if the file spells its gaps as blanks.
fn settle_not_available(passage: &Passage, drafts: &mut [Draft]) {
    let records = &passage.records;
    let has = |column: usize, wanted: &str| {
        records.blocks.iter().any(|block| records.column(block, column).any(|it| it.trimmed() == wanted))
    };
    let (doubtful, others): (Vec<_>, Vec<_>) = drafts.iter_mut().partition(|draft| draft.has_doubtful_not_available());
    if doubtful.is_empty() || others.iter().any(|it| !matches!(it.plan, Plan::Text { .. }) && has(it.pass.column, "NA"))
    {
        return;
    }
    if others.iter().all(|it| it.cells.tally.not_available == 0) && (0..records.width).any(|column| has(column, "")) {
        for draft in doubtful {
            draft.read_by(Plan::Text { labels: vec!["NA".into()], trims: !draft.sample.padding().is_empty() });
        }
    }
}

/// What all columns say that say anything.
fn agreed<T: PartialEq + Copy>(votes: impl Iterator<Item = Option<T>>) -> Option<T> {
    let mut votes = votes.flatten();
    votes.next().filter(|&first| votes.all(|vote| vote == first))
}

/// The way of writing that a column's cells prove, if hardly any contradict it.
fn proven<T>(tally: &Tally, tried: T, other: T) -> Option<T> {
    let (pro, contra) = (tally.count(Evidence::For), tally.count(Evidence::Against));
    let lead = if tally.first_ambiguous.is_some() { 4 } else { 1 };
    (pro + contra > 0 && pro.max(contra) >= lead * pro.min(contra)).then_some(if pro >= contra { tried } else { other })
}

impl Draft<'_> {
    fn read_by(&mut self, plan: Plan) {
        if plan != self.plan {
            let blocks: Vec<Cells> =
                self.pass.passage.records.blocks.par_iter().map(|block| self.pass.read(block, &plan)).collect();
            (self.cells, self.plan) = (blocks.into_iter().fold(Cells::default(), Cells::join), plan);
        }
    }

    fn read_as_text(&mut self) {
        self.read_by(self.sample.text_plan(self.pass.brief));
    }

    fn has_doubtful_not_available(&self) -> bool {
        self.cells.tally.not_available > 0 && self.pass.brief.fitted.is_none() && self.sample.has_capital_codes()
    }

    /// Falls back on text unless the cells bear the plan out. A fitted type stands.
    fn confirm_type(&mut self) {
        let (tally, brief) = (&self.cells.tally, self.pass.brief);
        if matches!(self.plan, Plan::Text { .. })
            || brief.fitted.is_some_and(|spec| spec.kind != missing_core::Kind::Categorical)
        {
            return;
        }
        if self.plan == Plan::Time && series::stray_words(tally).any(|word| duration::parse(word).is_some()) {
            self.read_by(Plan::Duration);
        }
        let tally = &self.cells.tally;
        self.is_long = tally.has_long && !tally.is_fine;
        let has_words = series::stray_words(tally).next().is_some();
        let words_are_labels = has_words
            && (brief.has_labels
                || !matches!(self.plan, Plan::Number { .. } | Plan::Date(_))
                || self.has_too_many_words());
        if tally.has_code || self.is_long || words_are_labels {
            self.read_as_text();
        }
    }

    fn has_too_many_words(&self) -> bool {
        let tally = &self.cells.tally;
        let (words, distinct) =
            (series::stray_words(tally).count(), series::stray_words(tally).collect::<HashSet<_>>().len());
        // A short scale with an open end, such as 2, 3, 4, 5more, is a set of labels.
        let is_scale = || {
            let mut seen = HashSet::default();
            let mut values = self.cells.values.iter().flatten().filter(|value| !value.is_nan());
            values.all(|value| !seen.insert(value.to_bits()) || seen.len() <= 10) && tally.values >= 4 * seen.len()
        };
        if !tally.is_fine && words >= 3 * distinct && words * 10 > tally.values && is_scale() {
            return true;
        }
        let is_censored = |word: &&str| {
            word.starts_with(['<', '>']) && number::is_number(word.trim_start_matches(['<', '>', '=', ' ']))
        };
        let strays = words - series::stray_words(tally).filter(is_censored).count();
        tally.values == 0 || !(strays * 4 <= tally.values || (distinct <= 3 && strays < tally.values))
    }

    fn own_mark(&self) -> Option<u8> {
        let Plan::Number { mark, .. } = self.plan else { return None };
        proven(&self.cells.tally, mark, number::other_mark(mark))
    }

    fn own_order(&self) -> Option<DateOrder> {
        let Plan::Date(order) = self.plan else { return None };
        proven(&self.cells.tally, order, order.other())
    }

    fn finish(mut self, precedent: &Precedent, fitted: &Reading) -> Result<(RawColumn, Spelling, Vec<Note>)> {
        let fitted_pattern =
            self.pass.brief.fitted.and_then(|spec| fitted.date_patterns.get(&spec.name)).map(String::as_str);
        let settled = match self.plan.clone() {
            Plan::Number { unit, .. } => self.settled_mark(precedent, fitted).map(|mark| Plan::Number { mark, unit }),
            Plan::Date(_) => self.settled_order(precedent, fitted_pattern).map(Plan::Date),
            plan => Some(plan),
        };
        match (settled, self.cells.tally.first_ambiguous) {
            (Some(plan), Some(_)) => self.read_by(plan),
            (Some(plan), None) => self.plan = plan,
            (None, Some(row)) if self.pass.brief.is_used && !self.pass.brief.has_labels => {
                return Err(self.ambiguity(row));
            }
            (None, Some(_)) => self.read_as_text(),
            (None, None) => {}
        }
        let century = self.settle_century();
        let earlier = precedent.spellings.get(self.pass.column).filter(|earlier| earlier.still_suits(&self.plan));
        let spelling = earlier.cloned().unwrap_or_else(|| {
            Spelling::new(
                &self.sample,
                &self.plan,
                &self.pass.passage.layout,
                fitted_pattern,
                century.unwrap_or_default(),
            )
        });
        let name = &self.pass.passage.layout.names[self.pass.column];
        let mut notes =
            if self.pass.brief.is_used { series::notes(self.pass, &self.plan, &self.cells.tally) } else { Vec::new() };
        // A column that is not used still gets its century in another format.
        notes.extend(century.map(|century| Note::column(NoteKind::Reading, name, century.note())));
        if self.pass.brief.is_used && self.has_doubtful_not_available() {
            let text = "with \"NA\" taken for a gap; if it is a code like the others, put it in quotes";
            notes.push(Note::cells(NoteKind::Reading, name, self.cells.tally.not_available, text));
        }
        let mut column = series::column(self.pass, &self.plan, self.cells);
        if self.is_long
            && let Some(integers) = series::long_integers(&column.series)
        {
            column.series = integers;
        }
        Ok((column, spelling, notes))
    }

    /// Moves two-digit years into their century, and returns that if there are any.
    fn settle_century(&mut self) -> Option<Century> {
        let Cells { values, tally, .. } = &mut self.cells;
        // Beside years of four digits, the short ones can no longer be told.
        if tally.short_years == 0 || tally.short_years < tally.values {
            return (tally.short_years > 0).then(Century::default);
        }
        let century =
            self.pass.brief.fitted.map_or_else(|| Century::of(values.iter().flatten().copied()), Century::of_fitted);
        if century != Century::default() {
            values
                .iter_mut()
                .flatten()
                .filter(|micros| !micros.is_nan())
                .for_each(|micros| *micros = century.moved(*micros as i64) as f64);
        }
        Some(century)
    }

    /// Where cells are silent, the other columns speak, then the model, then the separator.
    fn settled_mark(&self, precedent: &Precedent, fitted: &Reading) -> Option<u8> {
        let tally = &self.cells.tally;
        if self.own_mark().is_some() || (tally.count(Evidence::For) > 0 && self.pass.options.decimal.is_none()) {
            return self.own_mark();
        }
        let layout = &self.pass.passage.layout;
        let fitted_mark = fitted.decimal.filter(|_| fitted.delimiter == layout.file_delimiter());
        let has_point = tally
            .first_ambiguous
            .is_some_and(|row| self.pass.passage.records.field(row, self.pass.column).0.contains('.'));
        let point_is_usual = (layout.delimiter == b',' && !layout.is_sheet) || (layout.delimiter != b';' && has_point);
        precedent
            .mark
            .or(fitted_mark.map(|mark| if mark == ',' { b',' } else { b'.' }))
            .or(point_is_usual.then_some(b'.'))
    }

    fn settled_order(&self, precedent: &Precedent, fitted_pattern: Option<&str>) -> Option<DateOrder> {
        let is_silent = self.cells.tally.count(Evidence::For) + self.cells.tally.count(Evidence::Against) == 0;
        if is_silent { precedent.order.or(fitted_pattern.and_then(DateOrder::of_pattern)) } else { self.own_order() }
    }

    fn ambiguity(&self, row: usize) -> Error {
        let (records, column) = (&self.pass.passage.records, self.pass.column);
        let (cell, name) = (excerpt(&records.field(row, column).trimmed()), &self.pass.passage.layout.names[column]);
        let doubt = match self.plan {
            Plan::Date(_) => {
                "may have the day or the month first, and the other dates do not settle it; add --date-order dmy or --date-order mdy"
            }
            _ => {
                "may have a decimal mark or a thousands separator, and the other numbers do not settle it; add --decimal , or --decimal ."
            }
        };
        records.error(row, column, format!("{cell} in column {name:?} {doubt}"))
    }
}
