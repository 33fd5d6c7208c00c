//! The missForest scheme (Stekhoven and Bühlmann 2012), on extremely randomised trees.
//!
//! Gaps start at the mean or mode. Each pass refits a forest for every column, fewest gaps first,
//! on the others as they are then filled. Passes end when the fills stop coming closer together,
//! and the pass before is kept. The model holds that pass's forests alone, so its size does not
//! grow with the number of passes. The order of the columns can matter.

use missing_core::{
    ColumnFills, Error, Fallback, Fill, Fills, HeldOut, Imputer, Model, Note, NoteKind, Result, Run, Schema, Source,
    Table, Traits,
};
use missing_numeric::encoding::{Code, Encoding, Scale};
use missing_numeric::{folds, scores, statistics};
use missing_trees::{ExtraTrees, Matrix, Outcome};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const MOST_PASSES: usize = 1000;
/// A forest learns from this many rows at most, and tells this many labels apart.
const MOST_ROWS: usize = 50_000;
const MOST_LABELS: usize = 400;
/// Past this many rows the leaves grow instead of the trees, which bounds the memory.
const ROWS_FOR_FULL_DEPTH: usize = 16_384;
/// Fills that move less than this, in squared deviations or as a share of labels, have settled.
const SETTLED: f64 = 1e-3;
/// A pass must bring the fills this much closer than the one before.
const LEAST_PROGRESS: f64 = 0.95;
/// The passes over new rows.
const PASSES_TO_APPLY: usize = 5;

/// Iterated random forests.
#[derive(Clone, Copy, Debug)]
pub struct Forest {
    /// The most passes, from 1 to 1,000; 10 by default.
    pub iterations: usize,
}

impl Default for Forest {
    fn default() -> Self {
        Self { iterations: 10 }
    }
}

/// The forests of the last pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForestModel {
    /// The predictors that have a known value, each with its mean or mode.
    columns: Vec<(usize, f64)>,
    encoding: Encoding,
    /// In the order of a pass.
    learners: Vec<Learner>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Learner {
    /// The place of its column among the model's.
    place: usize,
    outputs: Outputs,
    /// `None` if the column has a single known cell.
    forest: Option<missing_trees::Forest>,
    held_out: Option<HeldOut>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Outputs {
    Quantity(Scale),
    /// The label of each output, commonest first.
    Labels(Vec<f64>),
}

/// The table as it is filled so far.
struct Working<'a> {
    table: &'a Table,
    model: &'a ForestModel,
    /// By place: the rows that lack the column, and their present fills.
    open: Vec<(Vec<u32>, Vec<f64>)>,
    matrix: Matrix,
    starts: Vec<usize>,
}

impl Outputs {
    fn count(&self) -> usize {
        if let Self::Labels(labels) = self { labels.len() } else { 1 }
    }

    fn value(&self, outputs: &[f32]) -> f64 {
        match self {
            Self::Quantity(scale) => scale.restore(outputs[0].into()),
            Self::Labels(labels) => {
                labels[(0..outputs.len()).fold(0, |best, at| if outputs[at] > outputs[best] { at } else { best })]
            }
        }
    }

    /// The mean squared move in deviations, or the share of labels that changed.
    fn change(&self, old: &[f64], new: &[f64]) -> f64 {
        let step = |(old, new): (&f64, &f64)| {
            if let Self::Quantity(scale) = self { ((new - old) / scale.unit()).powi(2) } else { f64::from(old != new) }
        };
        old.iter().zip(new).map(step).sum::<f64>() / old.len().max(1) as f64
    }
}

/// A column's features: its encoded numbers and, for many labels, the code that tells the rare apart.
fn feature_count(code: &Code) -> usize {
    code.width() + usize::from(matches!(code, Code::Labels(classes) if classes.has_rare()))
}

impl<'a> Working<'a> {
    fn new(table: &'a Table, model: &'a ForestModel) -> Self {
        let mut starts = vec![0];
        model.encoding.codes.iter().for_each(|code| starts.push(starts[starts.len() - 1] + feature_count(code)));
        let matrix = Matrix::zeros(table.height(), starts[starts.len() - 1]);
        let mut working = Self { table, model, open: Vec::new(), matrix, starts };
        for (place, &(column, typical)) in model.columns.iter().enumerate() {
            let values = table.column(column).values();
            let rows: Vec<u32> = (0..values.len() as u32).filter(|&row| values[row as usize].is_nan()).collect();
            working.open.push((rows.clone(), vec![typical; rows.len()]));
            working.write(place);
        }
        working
    }

    /// Writes a column, with its present fills, into the matrix.
    fn write(&mut self, place: usize) {
        let (code, mut fills) = (&self.model.encoding.codes[place], self.open[place].1.iter());
        let mut numbers = vec![0.0; code.width() + 1];
        for (row, &cell) in self.table.column(self.model.columns[place].0).values().iter().enumerate() {
            let value = if cell.is_nan() { fills.next().copied().unwrap_or(cell) } else { cell };
            code.encode(value, &mut numbers[..code.width()]);
            numbers[code.width()] = value;
            let features = &mut self.matrix.row_mut(row)[self.starts[place]..self.starts[place + 1]];
            features.iter_mut().zip(&numbers).for_each(|(feature, &number)| *feature = number as f32);
        }
    }

    /// Blanks a column, so that its forest cannot see it.
    fn hide(&mut self, place: usize) {
        (0..self.matrix.rows())
            .for_each(|row| self.matrix.row_mut(row)[self.starts[place]..self.starts[place + 1]].fill(0.0));
    }

    /// Fills a column anew, and returns how far its fills moved.
    fn refill(&mut self, learner: &Learner) -> f64 {
        let (rows, old) = &self.open[learner.place];
        let Some(forest) = &learner.forest else { return 0.0 };
        let values_of = |rows: &[u32]| {
            forest
                .predict(&self.matrix, rows)
                .chunks_exact(learner.outputs.count())
                .map(|outputs| learner.outputs.value(outputs))
                .collect::<Vec<_>>()
        };
        let new: Vec<f64> = rows.par_chunks(2048).flat_map_iter(values_of).collect();
        let change = learner.outputs.change(old, &new);
        self.open[learner.place].1 = new;
        change
    }

    /// Grows a column's forest, and refills the column by it.
    fn learn(&mut self, place: usize, run: &Run) -> (Learner, f64) {
        let (column, typical) = self.model.columns[place];
        let cells = self.table.column(column);
        let (mut amounts, mut classes, mut rows) =
            (Vec::new(), Vec::new(), cells.known().map(|cell| cell.0 as u32).collect::<Vec<_>>());
        let outputs = if let Code::Quantity(scale) = &self.model.encoding.codes[place] {
            amounts = cells.values().iter().map(|&value| scale.standardise(value) as f32).collect();
            Outputs::Quantity(scale.clone())
        } else {
            let mut counts = statistics::tally(cells.values());
            counts.sort_by_key(|counted| std::cmp::Reverse(counted.1));
            counts.truncate(MOST_LABELS);
            let mut class_of = vec![u32::MAX; cells.levels().len()];
            counts.iter().zip(0..).for_each(|(counted, class)| class_of[counted.0 as usize] = class);
            classes = cells.values().iter().map(|&code| class_of[code as usize]).collect();
            rows.retain(|&row| classes[row as usize] != u32::MAX);
            Outputs::Labels(counts.into_iter().map(|counted| counted.0).collect())
        };
        let rows = folds::sample(&rows, MOST_ROWS.min(MOST_ROWS * 40 / outputs.count()), &mut run.stream("rows", 0));
        let mut learner = Learner { place, outputs, forest: None, held_out: None };
        if rows.len() < 2 {
            return (learner, 0.0);
        }
        let is_label = cells.kind().is_label();
        let outcome = if is_label {
            Outcome::Class { labels: &classes, classes: learner.outputs.count() }
        } else {
            Outcome::Quantity(&amounts)
        };
        self.hide(place);
        let smallest_leaf = if is_label { 1 } else { 2 } * rows.len().div_ceil(ROWS_FOR_FULL_DEPTH);
        let grown = ExtraTrees { trees: 64, team: 8, smallest_leaf, feature_share: 0.35 }.grow(
            &self.matrix,
            &rows,
            outcome,
            run,
        );
        let truth = || rows.iter().map(|&row| cells.values()[row as usize]);
        let guesses =
            grown.out_of_bag.chunks_exact(learner.outputs.count()).map(|outputs| learner.outputs.value(outputs));
        let errors = scores::error_of(cells.kind(), truth().zip(guesses))
            .zip(scores::error_of(cells.kind(), truth().map(|truth| (truth, typical))));
        learner.held_out = errors.map(|(error, baseline)| HeldOut { error, baseline, cells: rows.len() });
        learner.forest = Some(grown.forest);
        let change = self.refill(&learner);
        self.write(place);
        (learner, change)
    }

    fn fills(&self, learners: &[Learner], open: &[(Vec<u32>, Vec<f64>)]) -> Fills {
        let mut known = vec![0u32; self.table.height()];
        for &(column, _) in &self.model.columns {
            self.table.column(column).known().for_each(|(row, _)| known[row] += 1);
        }
        let of_column = |learner: &Learner| {
            let ((column, typical), (rows, values)) = (self.model.columns[learner.place], &open[learner.place]);
            let fill = |(&row, &value): (&u32, &f64)| match (known[row as usize], &learner.forest) {
                (0, _) => Fill::new(row as usize, typical, Source::Fallback(Fallback::NoPredictors)),
                (_, None) => Fill::new(row as usize, typical, Source::Fallback(Fallback::TooFewRows)),
                _ => Fill::new(row as usize, value, Source::Model),
            };
            // Fills carry a column's own values into its predictors, which flatters the out-of-bag error.
            let is_honest = open.iter().enumerate().all(|(place, open)| place == learner.place || open.0.is_empty());
            ColumnFills {
                held_out: learner.held_out.filter(|_| is_honest),
                ..ColumnFills::new(column, "forest", rows.iter().zip(values).map(fill).collect())
            }
        };
        Fills::of(learners.iter().map(of_column).collect())
    }
}

impl Forest {
    fn learn(self, table: &Table, for_new_rows: bool, run: &Run) -> Result<(ForestModel, Fills)> {
        if !(1..=MOST_PASSES).contains(&self.iterations) {
            return Err(Error::parameter("iterations", "from 1 to 1000", self.iterations));
        }
        let columns: Vec<(usize, f64)> = table
            .predictors()
            .into_iter()
            .filter_map(|column| Some((column, statistics::typical(table.column(column))?)))
            .collect();
        let codes =
            columns.iter().map(|&(column, _)| Code::new(table.column(column), table.column(column).values())).collect();
        let model = ForestModel { columns, encoding: Encoding { codes }, learners: Vec::new() };
        let mut working = Working::new(table, &model);
        let (mut order, complete): (Vec<usize>, Vec<usize>) =
            (0..model.columns.len()).partition(|&place| !working.open[place].0.is_empty());
        order.sort_by_key(|&place| working.open[place].0.len());
        let passes = if order.len() > 1 { self.iterations } else { 1 };
        let stage = run.stage("growing forests", passes * order.len());

        let (mut learners, mut kept, mut changes) =
            (Vec::new(), working.open.clone(), vec![f64::INFINITY; order.len()]);
        let mut has_settled = order.len() <= 1;
        for pass in 0..passes {
            let learn = |&place: &usize| {
                stage.advance(1).map(|()| working.learn(place, &run.unit("pass", pass).unit("column", place)))
            };
            let (new_learners, new_changes): (Vec<Learner>, Vec<f64>) =
                order.iter().map(learn).collect::<Result<_>>()?;
            let (before, now) = (changes.iter().sum::<f64>(), new_changes.iter().sum::<f64>());
            if now < before {
                (learners, kept, changes) = (new_learners, working.open.clone(), new_changes);
            }
            if now > LEAST_PROGRESS * before || now <= SETTLED * order.len() as f64 {
                has_settled = true;
                break;
            }
        }
        let mut fills = working.fills(&learners, &kept);
        let name = |place: usize| table.column(model.columns[place].0).name();
        for (&place, _) in order.iter().zip(&changes).filter(|pair| !has_settled && *pair.1 > SETTLED) {
            fills.notes.push(Note::column(
                NoteKind::NotConverged,
                name(place),
                "its fills had not settled at the last pass; allow more iterations",
            ));
        }
        for &place in order.iter().filter(|&&place| table.column(model.columns[place].0).levels().len() > MOST_LABELS) {
            fills.notes.push(Note::column(
                NoteKind::Fallback,
                name(place),
                format!("only its {MOST_LABELS} commonest labels are used as fills"),
            ));
        }
        if table.height() > MOST_ROWS {
            fills
                .notes
                .push(Note::table(NoteKind::Sampled, format!("each forest learned from {MOST_ROWS} rows at most")));
        }
        for place in complete.into_iter().filter(|_| for_new_rows) {
            stage.advance(0)?;
            learners.push(working.learn(place, &run.unit("column", place)).0);
        }
        Ok((ForestModel { learners, ..model }, fills))
    }
}

impl Imputer for Forest {
    type Model = ForestModel;

    fn traits(&self) -> Traits {
        // A leaf of one or two rows gives their values away.
        Traits::WITH_DONORS
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<ForestModel> {
        Ok(self.learn(table, true, run)?.0)
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        Ok(self.learn(table, false, run)?.1)
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(ForestModel, Fills)> {
        self.learn(table, true, run)
    }
}

impl Model for ForestModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let (mut working, stage) =
            (Working::new(table, self), run.stage("filling", PASSES_TO_APPLY * self.learners.len()));
        for learner in (0..PASSES_TO_APPLY).flat_map(|_| &self.learners) {
            if working.refill(learner) != 0.0 {
                working.write(learner.place);
            }
            stage.advance(1)?;
        }
        let mut fills = working.fills(&self.learners, &working.open);
        fills.columns.iter_mut().for_each(|fills| fills.held_out = None);
        Ok(fills)
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let codes = &self.encoding.codes;
        let column_fits = |(&(column, _), code): (&(usize, f64), &Code)| {
            schema.columns.get(column).is_some_and(|spec| {
                spec.role.predicts() && code.is_sound(spec.kind.is_label().then_some(spec.levels.len()))
            })
        };
        Error::check_model(
            self.columns.len() == codes.len() && self.columns.iter().zip(codes).all(column_fits),
            "list of columns",
        )?;
        let width = codes.iter().map(feature_count).sum();
        let learner_fits = |learner: &Learner| {
            let outputs = learner.outputs.count();
            learner.place < codes.len()
                && (1..=MOST_LABELS).contains(&outputs)
                && learner.forest.as_ref().is_none_or(|forest| forest.is_sound(width, outputs))
        };
        Error::check_model(self.learners.iter().all(learner_fits), "set of forests")
    }
}
