//! The table as it is filled so far, and the growing of one column's forest on it.

use missing_core::{ColumnFills, Fallback, Fill, Run, Source, Table};
use missing_numeric::encoding::Code;
use missing_numeric::{folds, scores, statistics};
use missing_trees::{ExtraTrees, Matrix, Outcome};
use rayon::prelude::*;

use super::model::{ColumnForest, ForestModel, Outputs, feature_count};
use super::{ForestSize, MOST_LABELS};

/// Past this many rows the leaves grow instead of the trees, which bounds the memory.
const ROWS_FOR_FULL_DEPTH: usize = 16_384;

pub(super) struct Working<'a> {
    table: &'a Table,
    model: &'a ForestModel,
    /// By place: the rows that lack the column, and their present fills.
    pub open: Vec<(Vec<u32>, Vec<f64>)>,
    /// By row, whether it knows any of the columns.
    knows_any: Vec<bool>,
    matrix: Matrix,
    starts: Vec<usize>,
}

impl<'a> Working<'a> {
    pub fn new(table: &'a Table, model: &'a ForestModel) -> Self {
        let mut starts = vec![0];
        model.encoding.codes.iter().for_each(|code| starts.push(starts[starts.len() - 1] + feature_count(code)));
        let matrix = Matrix::zeros(table.height(), starts[starts.len() - 1]);
        let mut working =
            Self { table, model, open: Vec::new(), knows_any: vec![false; table.height()], matrix, starts };
        for (place, &(column, typical)) in model.columns.iter().enumerate() {
            let values = table.column(column).values();
            let rows: Vec<u32> = (0..values.len() as u32).filter(|&row| values[row as usize].is_nan()).collect();
            working.open.push((rows.clone(), vec![typical; rows.len()]));
            table.column(column).known().for_each(|(row, _)| working.knows_any[row] = true);
            working.write(place);
        }
        working
    }

    pub fn cells(&self) -> usize {
        self.table.height() * self.open.len()
    }

    /// Writes a column, with its present fills, into the matrix.
    pub fn write(&mut self, place: usize) {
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
    pub fn refill(&mut self, learner: &ColumnForest) -> f64 {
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
    pub fn learn(&mut self, place: usize, size: ForestSize, run: &Run) -> (ColumnForest, f64) {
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
        let rows = folds::sample(&rows, size.rows.min(size.rows * 40 / outputs.count()), &mut run.stream("rows", 0));
        let mut learner = ColumnForest { place, outputs, forest: None, held_out: None };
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
        let grown = ExtraTrees { trees: size.trees, team: 8, smallest_leaf, feature_share: 0.35 }.grow(
            &self.matrix,
            &rows,
            outcome,
            run,
        );
        let truth = || rows.iter().map(|&row| cells.values()[row as usize]);
        let guesses =
            grown.out_of_bag.chunks_exact(learner.outputs.count()).map(|outputs| learner.outputs.value(outputs));
        learner.held_out = scores::held_out(cells.kind(), truth().zip(guesses), typical);
        learner.forest = Some(grown.forest);
        let change = self.refill(&learner);
        self.write(place);
        (learner, change)
    }

    /// The present fills of a learner's column.
    pub fn fills(&self, learner: &ColumnForest) -> ColumnFills {
        let ((column, typical), (rows, values)) = (self.model.columns[learner.place], &self.open[learner.place]);
        let fill = |(&row, &value): (&u32, &f64)| match (self.knows_any[row as usize], &learner.forest) {
            (false, _) => Fill::new(row as usize, typical, Source::Fallback(Fallback::NoPredictors)),
            (_, None) => Fill::new(row as usize, typical, Source::Fallback(Fallback::TooFewRows)),
            _ => Fill::new(row as usize, value, Source::Model),
        };
        // Fills carry a column's own values into its predictors, which flatters the out-of-bag error.
        let is_honest = self.open.iter().enumerate().all(|(place, open)| place == learner.place || open.0.is_empty());
        ColumnFills {
            held_out: learner.held_out.filter(|_| is_honest),
            ..ColumnFills::new(column, "forest", rows.iter().zip(values).map(fill).collect())
        }
    }
}
