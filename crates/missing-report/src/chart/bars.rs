//! Horizontal bars with a name on the left and a figure on the right.

use super::axis::Axis;
use super::{Chart, Color, Label, Paint, Width, polyline, rectangle, room_for};

const LINE_HEIGHT: f64 = 21.0;

/// One bar, from zero to its value.
#[derive(Clone, Debug)]
pub struct Bar {
    /// The name on its left.
    pub name: String,
    /// Its length, which may be negative.
    pub value: f64,
    /// The text on its right.
    pub text: String,
    /// Its colour.
    pub color: Color,
    /// An interval around the value, drawn as a line.
    pub interval: Option<(f64, f64)>,
}

impl Bar {
    /// A bar without an interval.
    pub fn new(name: impl Into<String>, value: f64, text: impl Into<String>, color: Color) -> Self {
        Self { name: name.into(), value, text: text.into(), color, interval: None }
    }
}

/// A bar chart.
#[derive(Clone, Debug)]
pub struct Bars {
    bars: Vec<Bar>,
    reference: Option<f64>,
}

impl Bars {
    /// These bars, from the top down.
    pub fn new(bars: impl IntoIterator<Item = Bar>) -> Self {
        Self { bars: bars.into_iter().collect(), reference: None }
    }

    /// Draws a dashed line across the bars at this value.
    pub fn reference(self, value: f64) -> Self {
        Self { reference: Some(value), ..self }
    }

    /// Lays the chart out.
    pub fn chart(&self, title: &str, width: Width) -> Chart {
        let height = self.bars.len() as f64 * LINE_HEIGHT + 4.0;
        let mut chart = Chart::new(title, width, height);
        let names = room_for(self.bars.iter().map(|bar| bar.name.as_str()), width.pixels() * 0.36);
        let texts = room_for(self.bars.iter().map(|bar| bar.text.as_str()), width.pixels() * 0.36);
        let (left, right) = (names + 12.0, width.pixels() - texts - 12.0);
        let ends = |bar: &Bar| bar.interval.map_or([bar.value; 3], |(low, high)| [low, bar.value, high]);
        let axis = Axis::spanning(self.bars.iter().flat_map(ends).chain(self.reference).chain([0.0]), left, right);
        for (line, bar) in self.bars.iter().enumerate() {
            let y = 2.0 + (line as f64 + 0.5) * LINE_HEIGHT;
            chart.write(Label::ending(left - 8.0, y, &bar.name).within(names));
            chart.write(Label::starting(right + 8.0, y, &bar.text).within(texts).faint());
            chart.draw(rectangle(left, y - 7.0, right - left, 14.0), Paint::Area(Color::Pale, 0.55));
            if bar.value != 0.0 && bar.value.is_finite() {
                let length = axis.at(bar.value) - axis.at(0.0);
                let visible = length.abs().max(1.0).copysign(length);
                chart.draw(rectangle(axis.at(0.0), y - 7.0, visible, 14.0), Paint::Area(bar.color, 1.0));
            }
            if let Some((low, high)) = bar.interval {
                chart.draw(polyline([(axis.at(low), y), (axis.at(high), y)]), Paint::Line(Color::Ink, 1.5));
            }
        }
        if let Some(x) = self.reference.map(|value| axis.at(value)) {
            chart.draw(polyline([(x, 0.0), (x, height)]), Paint::Dashed(Color::Ink));
        }
        chart
    }
}
