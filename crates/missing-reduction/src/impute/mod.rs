//! The method `reduction`: gaps are filled by formulas that hold within a corridor.

mod repertoire;

use missing_core::settings::{NonExhaustive, Setting};
use missing_core::text::counted;
use missing_core::{
    Column, ColumnFills, Error, Fill, Fills, Imputer, Model, Note, NoteKind, Result, Run, Schema, Source, Table,
    Traits, Trust, merge_notes,
};
use missing_numeric::corridor::Promise;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::analogy::{Analogy, AnalogyModel};
use crate::settings::{Goal, Settings};
use crate::study::Verdict;
use crate::tidy::width_text;
use repertoire::{Entry, Repertoire, Scope};

/// Fills numbers by formulas, and leaves a gap where no formula holds within the corridor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reduction {
    /// What is asked of a formula.
    pub settings: Settings,
    /// Fills whatever the verdict, and fills labels by analogy.
    pub anyway: bool,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// The formulas of each numeric column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReductionModel {
    repertoires: Vec<Repertoire>,
    quality: f64,
    reliability: f64,
    anyway: bool,
    labels: Option<AnalogyModel>,
}

impl missing_core::settings::Settings for Reduction {
    fn options(&mut self) -> Vec<Setting<'_>> {
        let help = "fill also where no formula holds within the corridor, and labels by analogy";
        self.settings.options().into_iter().chain([Setting::new("anyway", &mut self.anyway, help)]).collect()
    }

    fn check(&self) -> Result<()> {
        self.settings.check()
    }
}

impl Reduction {
    fn fit_columns(&self, table: &Table, scope: Scope, run: &Run) -> Result<ReductionModel> {
        let mut columns = if scope == Scope::OwnGaps { table.features_with_gaps() } else { table.features() };
        let goals = self.settings.goals(table, run)?;
        columns.retain(|&at| table.column(at).known().next().is_some());
        let (labels, numbers): (Vec<usize>, Vec<usize>) =
            columns.into_iter().partition(|&at| table.column(at).kind().is_label());
        let stage = run.stage("searching formulas", numbers.len());
        let fit = |&column: &usize| {
            let repertoire = Repertoire::fit(table, column, goals[column], scope, run);
            stage.advance(1).map(|()| repertoire)
        };
        let Goal { quality, reliability, .. } = self.settings.goal(run);
        Ok(ReductionModel {
            repertoires: numbers.par_iter().map(fit).collect::<Result<_>>()?,
            quality,
            reliability,
            anyway: self.anyway,
            labels: (self.anyway && !labels.is_empty())
                .then(|| Analogy::default().fit_columns(table, labels, run))
                .transpose()?,
        })
    }
}

impl Imputer for Reduction {
    type Model = ReductionModel;

    fn traits(&self) -> Traits {
        Traits { may_leave_gaps: !self.anyway, holds_training_rows: self.anyway, ..Traits::PLAIN }
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<ReductionModel> {
        self.fit_columns(table, Scope::AnyRow, run)
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        self.fit_columns(table, Scope::OwnGaps, run)?.apply(table, run)
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(ReductionModel, Fills)> {
        let model = self.fit(table, run)?;
        let fills = model.apply(table, run)?;
        Ok((model, fills))
    }
}

impl Model for ReductionModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let mut fills = match &self.labels {
            Some(analogy) => analogy.apply(table, run)?,
            None => Fills { columns: Vec::new(), notes: label_notes(table) },
        };
        let filled: Vec<Fills> = self.repertoires.par_iter().map(|repertoire| self.fill(repertoire, table)).collect();
        filled.into_iter().for_each(|more| fills.extend(more));
        Ok(fills)
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let shares = [self.quality, self.reliability].iter().all(|share| *share > 0.0 && *share < 1.0);
        Error::check_model(
            shares && self.repertoires.iter().all(|repertoire| repertoire.fits(schema)),
            "list of formulas",
        )?;
        self.labels.iter().try_for_each(|analogy| analogy.validate(schema))
    }
}

impl ReductionModel {
    fn fill(&self, repertoire: &Repertoire, table: &Table) -> Fills {
        let column = table.column(repertoire.column);
        let mut fills = ColumnFills::new(repertoire.column, "reduction", Vec::new());
        (fills.held_out, fills.confidence) = (repertoire.held_out, Some(self.quality));
        let mut uses = vec![0; repertoire.entries.len()];
        let remarks: Vec<String> = repertoire.entries.iter().map(|entry| remark(column, entry)).collect();
        for row in column.gap_rows() {
            let cell = |column: usize| table.column(column).values()[row];
            let Some((at, value)) = repertoire.choose(cell) else { continue };
            let entry = &repertoire.entries[at];
            uses[at] += 1;
            if self.anyway || entry.verdict == Verdict::Found {
                let trust = match entry.corridor {
                    _ if entry.extrapolates(cell) => Trust::Extrapolated,
                    Some(width) => Trust::Corridor { low: value - width, high: value + width },
                    None => Trust::Unknown,
                };
                fills.fills.push(Fill {
                    row,
                    value,
                    source: if entry.is_law { Source::Law } else { Source::Model },
                    trust,
                });
                fills.remarks.push((row, remarks[at].clone()));
            }
        }
        let mut notes = Vec::new();
        let used = uses.into_iter().enumerate().filter(|&(_, cells)| cells > 0);
        merge_notes(
            &mut notes,
            used.filter_map(|(at, cells)| self.note(column.name(), &repertoire.entries[at], at == 0, cells)),
        );
        Fills { columns: vec![fills], notes }
    }

    /// What to say of the cells that fell to one entry, unless its verdict is `Found`.
    fn note(&self, name: &str, entry: &Entry, is_best: bool, cells: usize) -> Option<Note> {
        let mut choice = String::new();
        let reason = match entry.verdict {
            Verdict::Found => return None,
            Verdict::TooFewRows => {
                let needed = Promise::AtLeast { quality: self.quality, reliability: self.reliability }.errors_needed();
                format!("too few rows for a corridor, which needs {}", counted(needed, "held-out row"))
            }
            Verdict::NoRegularity if is_best => "no formula explains the column".into(),
            Verdict::NoRegularity => "no formula fits the cells that the row has".into(),
            Verdict::TooWide if is_best => {
                let width = width_text(entry.corridor?);
                choice = format!("accept it with the option `corridor` as {name}={width}, or ");
                format!("the narrowest corridor, ± {width}, is too wide")
            }
            Verdict::TooWide => {
                choice = "accept a wider one with the option `corridor`, or ".into();
                "without the inputs that the row lacks, the corridor is too wide".into()
            }
        };
        Some(if self.anyway {
            Note::cells(NoteKind::Caution, name, cells, format!("filled anyway: {reason}"))
        } else {
            Note::left(name, cells, format!("{reason}; {choice}fill with the option `anyway`"))
        })
    }
}

fn remark(column: &Column, entry: &Entry) -> String {
    let verdict =
        if entry.verdict == Verdict::Found { String::new() } else { format!(" ({})", entry.verdict.description()) };
    format!("{} = {}{verdict}", column.name(), entry.text)
}

fn label_notes(table: &Table) -> Vec<Note> {
    let labels = table.features().into_iter().map(|at| table.column(at)).filter(|column| column.kind().is_label());
    let open = labels.filter(|column| column.gap_count() > 0 && !column.levels().is_empty());
    open.map(|column| {
        Note::left(
            column.name(),
            column.gap_count(),
            "formulas give only numbers; the option `anyway` fills labels by analogy",
        )
    })
    .collect()
}
