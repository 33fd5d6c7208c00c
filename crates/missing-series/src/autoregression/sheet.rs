//! A panel as one matrix of rows and channels, and the overlapping windows in which that is solved.

use std::ops::Range;

use faer::Mat;

use super::Layout;
use super::dynamics::{Dynamics, Lags};
use crate::learners::bridge::interpolate;
use crate::panel::Panel;

/// The rows past the longest lag by which windows overlap on each side.
const MARGIN: usize = 48;
const MARGINS_A_WINDOW: usize = 20;
const DEGREES_OF_FREEDOM: f32 = 4.0;

pub struct Sheet<'a> {
    panel: &'a Panel,
    variables: &'a [Vec<f64>],
    layout: Layout,
    lags: &'a Lags,
    /// The rows of each unit. Rows of zeros lie before them, for the lags to reach.
    placed: Vec<Range<usize>>,
}

/// Some rows of some channels.
pub struct Window {
    /// Its first row in the sheet.
    pub start: usize,
    pub cells: Mat<f32>,
    /// 1 for a cell that is to be found, and else 0.
    pub open: Mat<f32>,
    /// The weight of each row's innovation: 0 where it lacks a past.
    pub weights: Vec<f32>,
    /// The rows that the model is fitted on: those that no other window has, with all their lags.
    pub fitted: Vec<usize>,
}

impl<'a> Sheet<'a> {
    pub fn new(panel: &'a Panel, variables: &'a [Vec<f64>], layout: Layout, lags: &'a Lags) -> Self {
        let (first_time, mut end) = (panel.span().0, 0);
        let place = |unit: &Range<usize>| {
            let start = lags.longest()
                + if layout == Layout::Stacked { end } else { (panel.times[unit.start] - first_time) as usize };
            end = start + unit.len();
            start..end
        };
        Self { panel, variables, layout, lags, placed: panel.units.iter().map(place).collect() }
    }

    pub fn rows(&self) -> usize {
        self.placed.iter().map(|rows| rows.end).max().unwrap_or(0)
    }

    pub fn channels(&self) -> usize {
        self.variables.len() * if self.layout == Layout::Stacked { 1 } else { self.placed.len() }
    }

    /// The units of a channel that have some of these rows.
    fn units(&self, channel: usize, rows: &Range<usize>) -> Range<usize> {
        match self.layout {
            Layout::Stacked => {
                self.placed.partition_point(|own| own.end <= rows.start)
                    ..self.placed.partition_point(|own| own.start < rows.end)
            }
            Layout::SideBySide => channel / self.variables.len()..channel / self.variables.len() + 1,
        }
    }

    /// Those of these rows that a channel has, each with its slot.
    pub fn slots(&self, channel: usize, rows: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        self.units(channel, &rows).flat_map(move |unit| {
            let (own, first) = (&self.placed[unit], self.panel.units[unit].start);
            (own.start.max(rows.start)..own.end.min(rows.end)).map(move |row| (row, first + row - own.start))
        })
    }

    pub fn cells_of(&self, channel: usize) -> &[f64] {
        let values = &self.variables[channel % self.variables.len()];
        if self.layout == Layout::Stacked {
            values
        } else {
            &values[self.panel.units[channel / self.variables.len()].clone()]
        }
    }

    pub fn cell(&self, channel: usize, row: usize) -> f64 {
        self.slots(channel, row..row + 1)
            .next()
            .map_or(f64::NAN, |(_, slot)| self.variables[channel % self.variables.len()][slot])
    }

    /// The rows that each window answers for, `most` if that is given. A stacked unit is cut in the same places whatever comes with it.
    pub fn spans(&self, most: Option<usize>) -> Vec<Range<usize>> {
        let (most, mut spans) =
            (most.unwrap_or(MARGINS_A_WINDOW * (self.lags.longest() + MARGIN)), Vec::<Range<usize>>::new());
        for rows in self.stretches(&(0..self.rows())) {
            match spans.last_mut() {
                Some(last) if rows.end - last.start <= most => last.end = rows.end,
                _ => {
                    let length = rows.len().div_ceil(rows.len().div_ceil(most));
                    spans.extend(rows.clone().step_by(length).map(|start| start..rows.end.min(start + length)));
                }
            }
        }
        spans
    }

    /// The stretches of rows that follow one another in time and meet these rows.
    fn stretches(&self, rows: &Range<usize>) -> Vec<Range<usize>> {
        match self.layout {
            Layout::Stacked => self.placed[self.units(0, rows)].to_vec(),
            Layout::SideBySide => Vec::from_iter(Some(self.lags.longest()..self.rows())),
        }
    }

    /// The window around a span, with lines across its gaps. Each channel is divided by its size.
    pub fn window(&self, channels: &[(usize, f64)], span: &Range<usize>) -> Window {
        let (longest, stretches) = (self.lags.longest(), self.stretches(span));
        let first = stretches[0].start.max(span.start.saturating_sub(MARGIN));
        let rows = first - longest..stretches[stretches.len() - 1].end.min(span.end + longest + MARGIN);
        let within = |own: &Range<usize>| own.start.max(rows.start) - rows.start..own.end.min(rows.end) - rows.start;
        let (mut cells, mut open) = (Mat::zeros(rows.len(), channels.len()), Mat::zeros(rows.len(), channels.len()));
        let (places, mut values) = (Vec::from_iter((0..rows.len()).map(|row| row as f64)), vec![0.0; rows.len()]);
        for (at, &(channel, size)) in channels.iter().enumerate() {
            let (own, cells, open) = (
                &self.variables[channel % self.variables.len()],
                cells.col_as_slice_mut(at),
                open.col_as_slice_mut(at),
            );
            values.fill(f64::NAN);
            self.slots(channel, rows.clone()).for_each(|(row, slot)| values[row - rows.start] = own[slot] / size);
            for part in stretches.iter().map(within) {
                (part.start.max(longest)..part.end).for_each(|row| open[row] = f32::from(values[row].is_nan()));
                interpolate(&mut values[part.clone()], &places[part.clone()]);
                part.for_each(|row| cells[row] = values[row] as f32);
            }
        }
        let (mut weights, mut fitted) = (vec![0.0; rows.len()], Vec::new());
        for own in &stretches {
            let with_past = |lag: usize| (own.start + lag).max(first) - rows.start..own.end.min(rows.end) - rows.start;
            with_past(self.lags.short).for_each(|row| weights[row] = 1.0);
            fitted.extend(with_past(longest).filter(|row| span.contains(&(row + rows.start))));
        }
        Window { start: rows.start, cells, open, weights, fitted }
    }
}

impl Window {
    pub fn open_share(&self) -> f64 {
        f64::from(self.open.sum()) / (self.open.nrows() * self.open.ncols()) as f64
    }

    /// Weighs each row as Student's t does, so that a few wild steps do not decide the model.
    pub fn reweigh(&mut self, dynamics: &Dynamics, lags: &Lags) {
        let (sizes, channels) = (dynamics.innovation_sizes(self.cells.as_ref(), lags), self.cells.ncols() as f32);
        for (weight, size) in self.weights[lags.longest()..].iter_mut().zip(sizes).filter(|it| *it.0 > 0.0) {
            *weight = ((DEGREES_OF_FREEDOM + channels) / (DEGREES_OF_FREEDOM + size)).clamp(1e-3, 4.0);
        }
    }
}
