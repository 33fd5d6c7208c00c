//! A grid of shaded cells.

use std::collections::BTreeMap;

use missing_core::Kind;

use super::axis::Axis;
use super::{Chart, Color, Label, Paint, Width, rectangle, room_for};

/// Cells of one shade share a path, which keeps large maps small.
const SHADES: f64 = 10.0;

/// Named lines of values between -1 (blue) and 1 (orange). Zero and NaN are left pale.
#[derive(Clone, Debug)]
pub struct HeatMap {
    lines: Vec<(String, Vec<f64>)>,
}

impl HeatMap {
    /// These lines, from the top down.
    pub fn new(lines: impl IntoIterator<Item = (String, Vec<f64>)>) -> Self {
        Self { lines: lines.into_iter().collect() }
    }

    /// Lays each line out as a strip along the `rows` of a table.
    pub fn strips(&self, title: &str, width: Width, rows: usize) -> Chart {
        let name_zero = |(value, text)| (value, if value == 0.0 { "row".into() } else { text });
        self.along(title, width, [0.0, rows as f64], |axis| {
            axis.ticks(10, Kind::Integer).into_iter().map(name_zero).collect()
        })
    }

    /// Lays each line out as a strip from the first time to the last.
    pub fn time_line(&self, title: &str, width: Width, (kind, first, last): (Kind, f64, f64)) -> Chart {
        self.along(title, width, [first, last], |axis| axis.ticks(if kind.is_number() { 10 } else { 5 }, kind))
    }

    fn along(&self, title: &str, width: Width, ends: [f64; 2], ticks: impl Fn(&Axis) -> Vec<(f64, String)>) -> Chart {
        let pitch = if self.lines.len() > 15 { 15.0 } else { 22.0 };
        let bottom = self.lines.len() as f64 * pitch;
        let mut chart = Chart::new(title, width, bottom + 20.0);
        let left = self.write_names(&mut chart, width, pitch);
        let right = width.pixels() - 16.0;
        let parts = self.lines.iter().map(|line| line.1.len()).max().unwrap_or(0).max(1);
        self.shade(&mut chart, left, (right - left) / parts as f64, pitch);
        let axis = Axis::spanning(ends, left, right);
        for (value, text) in ticks(&axis) {
            // A date at the very end would be cut off.
            let x = axis.at(value).min(width.pixels() - room_for([text.as_str()], width.pixels()) / 2.0);
            chart.write(Label::centred(x, bottom + 10.0, &text).faint());
        }
        chart
    }

    /// Lays the lines out as a matrix with named columns, and writes the values in where they fit.
    pub fn matrix(&self, title: &str, width: Width, columns: &[String]) -> Chart {
        let count = columns.len().max(1) as f64;
        let step = ((width.pixels() * 0.7 - 12.0) / count).min(56.0);
        let pitch = step.clamp(14.0, 30.0);
        let (bottom, below) = (self.lines.len() as f64 * pitch, room_for(columns.iter().map(String::as_str), 140.0));
        let mut chart = Chart::new(title, width, bottom + below * 0.87 + 18.0);
        let left = self.write_names(&mut chart, width, pitch);
        self.shade(&mut chart, left, step, pitch);
        let centre = |at: usize| left + (at as f64 + 0.5) * step;
        for (at, name) in columns.iter().enumerate() {
            chart.write(Label::ending(centre(at) + 2.0, bottom + 6.0, name).within(below).turned(-60));
        }
        for (line, (_, values)) in self.lines.iter().enumerate().filter(|_| step >= 32.0) {
            for (at, value) in values.iter().enumerate().filter(|cell| cell.1.is_finite()) {
                let text = format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0);
                chart.write(Label::centred(centre(at), (line as f64 + 0.5) * pitch - 1.0, &text));
            }
        }
        chart
    }

    /// Returns the pixel at which the cells start.
    fn write_names(&self, chart: &mut Chart, width: Width, pitch: f64) -> f64 {
        let room = room_for(self.lines.iter().map(|line| line.0.as_str()), width.pixels() * 0.3);
        for (at, (name, _)) in self.lines.iter().enumerate() {
            chart.write(Label::ending(room + 4.0, (at as f64 + 0.5) * pitch - 1.0, name).within(room));
        }
        room + 12.0
    }

    fn shade(&self, chart: &mut Chart, left: f64, step: f64, pitch: f64) {
        let mut paths: BTreeMap<i32, String> = BTreeMap::new();
        let mut background = String::new();
        for (line, (_, values)) in self.lines.iter().enumerate() {
            let y = line as f64 * pitch;
            background += &rectangle(left, y, step * values.len() as f64, pitch - 2.0);
            let shades: Vec<i32> = values.iter().map(|&value| shade_of(value)).collect();
            let mut start = 0;
            for run in shades.chunk_by(|a, b| a == b) {
                if run[0] != 0 {
                    let cells = rectangle(left + start as f64 * step, y, run.len() as f64 * step, pitch - 2.0);
                    paths.entry(run[0]).or_default().push_str(&cells);
                }
                start += run.len();
            }
        }
        chart.draw(background, Paint::Area(Color::Pale, 0.8));
        for (shade, path) in paths {
            let color = if shade > 0 { Color::Gap } else { Color::Observed };
            chart.draw(path, Paint::Area(color, f64::from(shade.abs()) / SHADES));
        }
    }
}

fn shade_of(value: f64) -> i32 {
    (value.clamp(-1.0, 1.0) * SHADES).round() as i32
}
