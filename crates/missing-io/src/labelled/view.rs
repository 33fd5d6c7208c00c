//! A dataset as the columns of a table: labels in place of codes, and declared codes as gaps.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use missing_core::{Mark, NamedFrom, Note, NoteKind, RawColumn, Series, State, text};
use polars_core::prelude::{DataType, TimeUnit};
use rayon::prelude::*;

use super::dataset::{Dataset, SECONDS_A_DAY, Scale, Variable, VariableCells, key, tag_of};
use crate::Result;
use crate::cells::{Brief, Goal};

/// A variable with more values than this is a measurement unless most of them have a label.
const MOST_POINTS_OF_A_SCALE: usize = 12;

impl Dataset {
    pub fn columns(&self, goal: Goal) -> Result<(Vec<RawColumn>, Vec<Note>)> {
        let briefs = goal.briefs(&self.variables.iter().map(|variable| variable.name.clone()).collect::<Vec<_>>())?;
        let column = |(variable, brief): (&Variable, &Brief)| match &variable.cells {
            VariableCells::Numbers(codes) => numbers(variable, codes, brief),
            VariableCells::Texts(texts) => Ok(self.texts(variable, texts, brief)),
        };
        let (columns, notes): (_, Vec<Vec<Note>>) =
            self.variables.par_iter().zip(&briefs).map(column).collect::<Result<_>>()?;
        Ok((columns, notes.concat()))
    }

    fn texts(&self, variable: &Variable, texts: &[Vec<u8>], brief: &Brief) -> (RawColumn, Vec<Note>) {
        let mut gaps = Gaps::default();
        let cell = |(row, bytes): (usize, &Vec<u8>)| {
            let text = self.decode(bytes).trim_end_matches([' ', '\0']).to_owned();
            if variable.missing_texts.contains(bytes) && !text.is_empty() {
                gaps.add(row, &text, None, brief);
                return None;
            }
            Some(text).filter(|text| !text.is_empty())
        };
        let cells: Vec<Option<String>> = texts.iter().enumerate().map(cell).collect();
        gaps.finish(Series::new(variable.name.as_str().into(), cells), Vec::new())
    }
}

fn numbers(variable: &Variable, codes: &[f64], brief: &Brief) -> Result<(RawColumn, Vec<Note>)> {
    let (labels, mut gaps) = (variable.shown_labels(), Gaps::default());
    let is_token = |code: f64| {
        let label = || labels.get(&key(code));
        brief.tokens.iter().any(|(token, _)| token.parse() == Ok(code) || Some(token) == label())
    };
    let known = |(row, &code): (usize, &f64)| {
        if code.is_nan() && tag_of(code) == 0 {
        } else if variable.is_missing(code) || is_token(code) {
            gaps.add(row, &code_text(code), labels.get(&key(code)), brief);
        } else {
            return Some(code);
        }
        None
    };
    let cells: Vec<Option<f64>> = codes.iter().enumerate().map(known).collect();
    let (name, mut notes) = (variable.name.as_str().into(), Vec::new());
    let distinct: HashSet<u64> = cells.iter().flatten().filter(|_| !labels.is_empty()).map(|&code| key(code)).collect();
    let labelled = distinct.iter().filter(|code| labels.contains_key(code)).count();
    let are_labels = match brief.fitted {
        // A model of a file without labels knows the codes.
        Some(spec) => {
            spec.kind.is_label()
                && !spec
                    .levels
                    .iter()
                    .all(|level| level.parse::<f64>().is_ok() && !labels.values().any(|it| it == level))
        }
        None => labelled > 0 && (brief.has_labels || distinct.len() <= MOST_POINTS_OF_A_SCALE.max(2 * labelled)),
    };
    if labelled > 0 && !are_labels && brief.fitted.is_none() {
        let text = "read as numbers, since few of its values have a label; --categorical takes all for labels";
        notes.push(Note::column(NoteKind::Reading, &variable.name, text));
    }
    let series = if are_labels && !labels.is_empty() {
        let label = |code: f64| labels.get(&key(code)).cloned().unwrap_or_else(|| code_text(code));
        Series::new(name, cells.iter().map(|cell| cell.map(label)).collect::<Vec<_>>())
    } else {
        quantities(name, &cells, variable.scale)?
    };
    Ok(gaps.finish(series, notes))
}

fn quantities(name: polars_core::prelude::PlSmallStr, cells: &[Option<f64>], scale: Scale) -> Result<Series> {
    let Some(clock) = scale.clock() else {
        let are_whole = cells.iter().flatten().all(|number| number.fract() == 0.0 && number.abs() < 9e15);
        let dtype = match scale {
            _ if are_whole => DataType::Int64,
            Scale::Single => DataType::Float32,
            _ => DataType::Float64,
        };
        return Ok(Series::new(name, cells).cast(&dtype)?);
    };
    let are_days = cells.iter().flatten().all(|&stored| clock.seconds(stored) % SECONDS_A_DAY == 0.0);
    let micros: Vec<_> =
        cells.iter().map(|cell| cell.map(|stored| (clock.seconds(stored) * 1e6).round() as i64)).collect();
    let micros = Series::new(name, micros);
    Ok(match scale {
        Scale::Duration(_) => micros.into_duration(TimeUnit::Microseconds),
        Scale::Date(_) if are_days => micros.into_datetime(TimeUnit::Microseconds, None).cast(&DataType::Date)?,
        _ => micros.into_datetime(TimeUnit::Microseconds, None),
    })
}

impl Variable {
    /// The label of each code. Codes that share one get their number after it.
    pub fn shown_labels(&self) -> HashMap<u64, String> {
        let mut uses: HashMap<String, usize> = HashMap::default();
        self.value_labels.iter().for_each(|(_, label)| *uses.entry(label.trim().to_lowercase()).or_default() += 1);
        let shown = |(code, label): &(f64, String)| {
            // A label that is another number would be taken for that code.
            let is_clear = uses[&label.trim().to_lowercase()] == 1
                && label.trim().parse().ok().is_none_or(|number: f64| {
                    number == *code || self.value_labels.iter().any(|other| other.0 == number) || !self.has(number)
                });
            (
                key(*code),
                if is_clear { label.trim().to_owned() } else { format!("{} ({})", label.trim(), code_text(*code)) },
            )
        };
        self.value_labels.iter().filter(|(_, label)| !label.trim().is_empty()).map(shown).collect()
    }

    fn has(&self, code: f64) -> bool {
        matches!(&self.cells, VariableCells::Numbers(codes) if codes.contains(&code))
    }
}

fn code_text(code: f64) -> String {
    if code.is_nan() { format!(".{}", char::from(b'a' - 1 + tag_of(code))) } else { text::number_text(code) }
}

/// The cells that hold a code for a gap.
#[derive(Default)]
struct Gaps {
    marks: Vec<Mark>,
    /// Of those that the file declares and the user does not, how many have each code.
    declared: BTreeMap<String, usize>,
}

impl Gaps {
    fn add(&mut self, row: usize, code: &str, label: Option<&String>, brief: &Brief) {
        let is_code =
            |token: &str| token == code || token.parse::<f64>().is_ok_and(|number| code.parse() == Ok(number));
        match brief.tokens.iter().find(|(token, _)| is_code(token) || Some(token) == label) {
            Some((_, State::Lost)) => {}
            Some(&(_, state)) => self.marks.push(Mark { row, state, text: Some(code.into()) }),
            None => {
                *self
                    .declared
                    .entry(label.map_or_else(|| code.into(), |label| format!("{code} ({label})")))
                    .or_default() += 1
            }
        }
    }

    fn finish(self, series: Series, mut notes: Vec<Note>) -> (RawColumn, Vec<Note>) {
        if !self.declared.is_empty() {
            let codes = text::listed(&self.declared.keys().collect::<Vec<_>>(), 5);
            let text =
                format!("with {codes}, which the file declares missing, taken for a gap; --dont-care CODE leaves them");
            notes.push(Note::cells(NoteKind::Reading, series.name(), self.declared.values().sum(), text));
        }
        (RawColumn { series, marks: Arc::new(self.marks) }, notes)
    }
}
