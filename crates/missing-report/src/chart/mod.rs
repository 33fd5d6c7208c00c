//! SVG charts. Each kind lays out shapes and labels on a [`Chart`], which alone writes markup.

mod axis;
mod bars;
mod heat_map;
mod plot;
mod upset;

use std::fmt;

use askama::Template;

pub use bars::{Bar, Bars};
pub use heat_map::HeatMap;
pub use plot::Plot;
pub(crate) use upset::upset;

/// The mean width of a character of a label, in pixels.
const LETTER_WIDTH: f64 = 6.6;
const LONGEST_TIP: usize = 200;

/// The share of a section's width that a chart takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// Three to a line.
    Third,
    /// Two to a line.
    Half,
    /// The whole line.
    Full,
}

impl Width {
    pub(crate) fn pixels(self) -> f64 {
        match self {
            Self::Third => 300.0,
            Self::Half => 457.0,
            Self::Full => 928.0,
        }
    }
}

/// The colours of all charts, which stay apart under the common kinds of colour blindness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    /// Known cells: blue.
    Observed,
    /// Gaps and their fills: orange.
    Gap,
    /// What matters less: grey.
    Muted,
    /// Marks and intervals: near black.
    Ink,
    /// Grid lines and backgrounds.
    Pale,
    /// One of several series. The colours repeat after seven.
    Series(usize),
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SERIES: [&str; 7] = ["#2b6cb0", "#e0701f", "#13967a", "#b45fa0", "#56b4e9", "#c9a400", "#7a5230"];
        f.write_str(match self {
            Self::Observed => SERIES[0],
            Self::Gap => SERIES[1],
            Self::Muted => "#9aa5b1",
            Self::Ink => "#1f2933",
            Self::Pale => "#e9edf1",
            Self::Series(index) => SERIES[index % SERIES.len()],
        })
    }
}

/// How a path is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Paint {
    /// Filled, with this opacity.
    Area(Color, f64),
    /// Stroked, with this width.
    Line(Color, f64),
    Dashed(Color),
    /// Each empty segment is a dot of this diameter and opacity.
    Dots(Color, f64, f64),
}

impl fmt::Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Area(color, opacity) => write!(f, r#"fill="{color}" opacity="{opacity:.2}""#),
            Self::Line(color, width) => write!(f, r#"fill="none" stroke="{color}" stroke-width="{width}""#),
            Self::Dashed(color) => write!(f, r#"fill="none" stroke="{color}" stroke-dasharray="4 3""#),
            Self::Dots(color, size, opacity) => {
                write!(f, r#"stroke="{color}" stroke-width="{size}" stroke-linecap="round" opacity="{opacity:.2}""#)
            }
        }
    }
}

#[derive(Clone, Debug)]
struct SvgPath {
    path: String,
    paint: Paint,
    tip: String,
}

/// A piece of text, centred vertically on its point.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    x: f64,
    y: f64,
    text: String,
    tip: String,
    anchor: &'static str,
    turn: i32,
    faint: bool,
}

impl Label {
    pub fn starting(x: f64, y: f64, text: &str) -> Self {
        Self { x, y, text: text.into(), tip: String::new(), anchor: "start", turn: 0, faint: false }
    }

    pub fn centred(x: f64, y: f64, text: &str) -> Self {
        Self { anchor: "middle", ..Self::starting(x, y, text) }
    }

    pub fn ending(x: f64, y: f64, text: &str) -> Self {
        Self { anchor: "end", ..Self::starting(x, y, text) }
    }

    pub fn faint(self) -> Self {
        Self { faint: true, ..self }
    }

    pub fn turned(self, degrees: i32) -> Self {
        Self { turn: degrees, ..self }
    }

    /// Shortens the text to `room` pixels, and keeps the whole as a tooltip.
    pub fn within(self, room: f64) -> Self {
        let text = shortened(&self.text, (room / LETTER_WIDTH + 0.01) as usize);
        if text == self.text { self } else { Self { tip: shortened(&self.text, LONGEST_TIP), text, ..self } }
    }
}

/// A finished chart, for [`Section::charts`](crate::Section::charts).
#[derive(Clone, Debug, Template)]
#[template(path = "chart.html")]
pub struct Chart {
    title: String,
    width: f64,
    height: f64,
    shapes: Vec<SvgPath>,
    labels: Vec<Label>,
    legend: Vec<(String, Color)>,
}

impl Chart {
    pub(crate) fn new(title: &str, width: Width, height: f64) -> Self {
        let (title, width, height) = (shortened(title, LONGEST_TIP), width.pixels(), height.ceil());
        Self { title, width, height, shapes: Vec::new(), labels: Vec::new(), legend: Vec::new() }
    }

    /// Adds a colour to the legend, unless its name is empty or already there.
    pub fn key(mut self, name: &str, color: Color) -> Self {
        let name = shortened(name, 60);
        if !name.is_empty() && self.legend.iter().all(|key| key.0 != name) {
            self.legend.push((name, color));
        }
        self
    }

    pub(crate) fn draw(&mut self, path: String, paint: Paint) {
        self.draw_with_tip(path, paint, "");
    }

    pub(crate) fn draw_with_tip(&mut self, path: String, paint: Paint, tip: &str) {
        if !path.is_empty() {
            self.shapes.push(SvgPath { path, paint, tip: shortened(tip, LONGEST_TIP) });
        }
    }

    pub(crate) fn write(&mut self, label: Label) {
        if !label.text.is_empty() {
            self.labels.push(label);
        }
    }
}

/// The path of a rectangle.
pub(crate) fn rectangle(x: f64, y: f64, width: f64, height: f64) -> String {
    format!("M{} {}h{}v{}h{}z", pixel(x), pixel(y), pixel(width), pixel(height), pixel(-width))
}

/// The path through some points.
pub(crate) fn polyline(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let step = |(at, (x, y))| format!("{}{} {}", if at == 0 { 'M' } else { 'L' }, pixel(x), pixel(y));
    points.into_iter().enumerate().map(step).collect()
}

/// The path of a dot, for [`Paint::Dots`].
pub(crate) fn dot(x: f64, y: f64) -> String {
    format!("M{} {}h0", pixel(x), pixel(y))
}

fn pixel(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// The pixels that the longest of some labels needs, up to `most`.
pub(crate) fn room_for<'a>(labels: impl IntoIterator<Item = &'a str>, most: f64) -> f64 {
    (labels.into_iter().map(|label| label.chars().count()).max().unwrap_or(0) as f64 * LETTER_WIDTH).min(most)
}

/// The text, or its two ends if it is longer than `most` characters: names often differ at the end.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most.max(3) {
        return text.into();
    }
    let tail = most / 3;
    let head = most.max(3) - tail - 1;
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}
