//! Charts with two axes: lines, points, bands, histograms and densities.

use missing_core::Kind;

use super::axis::Axis;
use super::{Chart, Color, Label, Paint, Width, dot, polyline, room_for};

/// A layer with more points is thinned evenly.
const MOST_POINTS: usize = 1_500;
const DENSITY_STEPS: usize = 80;

type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Line,
    Dashed,
    Points,
    Band,
    /// A line with the area under it shaded.
    Hill,
}

#[derive(Clone, Debug)]
struct Layer {
    name: String,
    color: Color,
    style: Style,
    points: Vec<Point>,
}

/// Layers over one pair of axes. A layer with an empty name stays out of the legend, and points
/// that are not finite are left out.
#[derive(Clone, Debug)]
pub struct Plot {
    x_label: String,
    y_label: String,
    x_kind: Kind,
    layers: Vec<Layer>,
}

impl Plot {
    /// An empty plot with these axis labels, which may be empty.
    pub fn new(x_label: &str, y_label: &str) -> Self {
        Self { x_label: x_label.into(), y_label: y_label.into(), x_kind: Kind::Number, layers: Vec::new() }
    }

    /// Writes the ticks of the x axis as whole numbers, dates or times.
    pub fn x_kind(self, x_kind: Kind) -> Self {
        Self { x_kind, ..self }
    }

    /// Adds a line through `points`.
    pub fn line(self, name: &str, color: Color, points: impl IntoIterator<Item = Point>) -> Self {
        self.layer(name, color, Style::Line, points)
    }

    /// Adds a dashed line, such as a limit or the diagonal.
    pub fn dashed(self, name: &str, color: Color, points: impl IntoIterator<Item = Point>) -> Self {
        self.layer(name, color, Style::Dashed, points)
    }

    /// Adds a scatter of points.
    pub fn points(self, name: &str, color: Color, points: impl IntoIterator<Item = Point>) -> Self {
        self.layer(name, color, Style::Points, points)
    }

    /// Adds a shaded band from `(x, low, high)` by rising `x`.
    pub fn band(self, name: &str, color: Color, band: &[(f64, f64, f64)]) -> Self {
        let (lower, upper) = (band.iter().map(|at| (at.0, at.1)), band.iter().rev().map(|at| (at.0, at.2)));
        self.layer(name, color, Style::Band, lower.chain(upper))
    }

    /// Adds a histogram whose equal bins span `low..=high`.
    pub fn histogram(self, name: &str, color: Color, (low, high): (f64, f64), heights: &[f64]) -> Self {
        let edge = |at: usize| low + (high - low) * at as f64 / heights.len() as f64;
        let steps = heights.iter().enumerate().flat_map(|(at, &height)| [(edge(at), height), (edge(at + 1), height)]);
        self.layer(name, color, Style::Hill, [(low, 0.0)].into_iter().chain(steps).chain([(high, 0.0)]))
    }

    /// Adds a smooth density of `values`, with the area under it shaded.
    pub fn density(self, name: &str, color: Color, values: &[f64]) -> Self {
        self.layer(name, color, Style::Hill, density(values))
    }

    /// Adds a smooth density of `values` as a line alone, for when there are many.
    pub fn density_line(self, name: &str, color: Color, values: &[f64]) -> Self {
        self.line(name, color, density(values))
    }

    /// Lays the chart out. The y axis has ticks only if it has a label.
    pub fn chart(&self, title: &str, width: Width) -> Chart {
        let height = if width == Width::Third { 150.0 } else { 260.0 };
        let mut chart = Chart::new(title, width, height);
        let (x, y) = self.draw_axes(&mut chart, width, height);
        for layer in &self.layers {
            layer.draw(&mut chart, x, y);
        }
        self.layers.iter().fold(chart, |chart, layer| chart.key(&layer.name, layer.color))
    }

    fn layer(mut self, name: &str, color: Color, style: Style, points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<Point> = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        self.layers.push(Layer { name: name.into(), color, style, points: thinned(&points) });
        self
    }

    fn draw_axes(&self, chart: &mut Chart, width: Width, height: f64) -> (Axis, Axis) {
        let points = || self.layers.iter().flat_map(|layer| &layer.points);
        let bottom = height - if self.x_label.is_empty() { 20.0 } else { 36.0 };
        let y = Axis::spanning(points().map(|point| point.1), bottom, 8.0);
        let y_ticks = if self.y_label.is_empty() { Vec::new() } else { y.ticks(5, Kind::Number) };
        let left =
            room_for(y_ticks.iter().map(|tick| tick.1.as_str()), 70.0) + if y_ticks.is_empty() { 14.0 } else { 24.0 };
        let right = width.pixels() - 14.0;
        for (value, text) in &y_ticks {
            chart.draw(polyline([(left, y.at(*value)), (right, y.at(*value))]), Paint::Line(Color::Pale, 1.0));
            chart.write(Label::ending(left - 5.0, y.at(*value), text).faint());
        }
        let x = Axis::spanning(points().map(|point| point.0), left, right);
        let tick_room = if self.x_kind.is_number() { 42.0 } else { 110.0 };
        for (value, text) in x.ticks((((right - left) / tick_room) as usize).clamp(2, 10), self.x_kind) {
            chart.draw(polyline([(x.at(value), bottom), (x.at(value), bottom + 4.0)]), Paint::Line(Color::Muted, 1.0));
            chart.write(Label::centred(x.at(value), bottom + 12.0, &text).faint());
        }
        chart.draw(polyline([(left, bottom), (right, bottom)]), Paint::Line(Color::Muted, 1.0));
        chart.write(Label::centred((left + right) / 2.0, height - 8.0, &self.x_label).within(right - left).faint());
        chart.write(Label::centred(7.0, bottom / 2.0, &self.y_label).within(bottom).turned(-90).faint());
        (x, y)
    }
}

impl Layer {
    fn draw(&self, chart: &mut Chart, x: Axis, y: Axis) {
        let pixels = || self.points.iter().map(|point| (x.at(point.0), y.at(point.1)));
        match self.style {
            Style::Line => chart.draw(polyline(pixels()), Paint::Line(self.color, 1.5)),
            Style::Dashed => chart.draw(polyline(pixels()), Paint::Dashed(self.color)),
            Style::Band => chart.draw(polyline(pixels()), Paint::Area(self.color, 0.18)),
            Style::Points => {
                let size = if self.points.len() > 300 { 3.0 } else { 5.0 };
                chart.draw(pixels().map(|(x, y)| dot(x, y)).collect(), Paint::Dots(self.color, size, 0.7));
            }
            Style::Hill => {
                chart.draw(polyline(pixels()), Paint::Area(self.color, 0.22));
                chart.draw(polyline(pixels()), Paint::Line(self.color, 1.5));
            }
        }
    }
}

/// Evenly spaced points, the first and the last among them.
fn thinned<T: Copy>(items: &[T]) -> Vec<T> {
    if items.len() <= MOST_POINTS {
        return items.to_vec();
    }
    (0..MOST_POINTS).map(|at| items[at * (items.len() - 1) / (MOST_POINTS - 1)]).collect()
}

/// A Gaussian kernel estimate with Silverman's bandwidth, which starts and ends at zero.
fn density(values: &[f64]) -> Vec<Point> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let sorted = thinned(&sorted);
    let (Some(&least), Some(&greatest)) = (sorted.first(), sorted.last()) else { return Vec::new() };
    let count = sorted.len();
    let spread = (sorted[count * 3 / 4] - sorted[count / 4]) / 1.34;
    let narrowest =
        if greatest > least { (greatest - least) / DENSITY_STEPS as f64 } else { least.abs().max(1.0) / 50.0 };
    let bandwidth = (0.9 * spread * (count as f64).powf(-0.2)).max(narrowest);
    let (low, high) = (least - 3.0 * bandwidth, greatest + 3.0 * bandwidth);
    let scale = count as f64 * bandwidth * std::f64::consts::TAU.sqrt();
    let point = |step: usize| {
        let x = low + (high - low) * step as f64 / DENSITY_STEPS as f64;
        let mass: f64 = sorted.iter().map(|value| (-0.5 * ((x - value) / bandwidth).powi(2)).exp()).sum();
        (x, if step.is_multiple_of(DENSITY_STEPS) { 0.0 } else { mass / scale })
    };
    (0..=DENSITY_STEPS).map(point).collect()
}
