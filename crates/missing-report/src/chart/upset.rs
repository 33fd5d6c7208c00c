//! Which sets occur together: a bar for each combination, over dots that mark its members.

use missing_core::text::{counted, listed, thousands};

use super::axis::Axis;
use super::{Chart, Color, Label, Paint, Width, dot, polyline, rectangle, room_for};

const BARS_HEIGHT: f64 = 110.0;
const PITCH: f64 = 17.0;

/// The plot of `combinations`, each a list of names and a count of rows, over the lines `sets`.
pub(crate) fn upset(sets: &[&str], combinations: &[(&[String], usize)]) -> Chart {
    let bottom = BARS_HEIGHT + 8.0 + sets.len() as f64 * PITCH;
    let mut chart = Chart::new("", Width::Full, bottom);
    let room = room_for(sets.iter().copied(), 220.0);
    let left = room + 14.0;
    let step = ((Width::Full.pixels() - left) / combinations.len() as f64).min(64.0);
    let line_y = |line: usize| BARS_HEIGHT + 8.0 + (line as f64 + 0.5) * PITCH;
    for (line, name) in sets.iter().enumerate() {
        chart.write(Label::ending(left - 8.0, line_y(line), name).within(room));
        let stripe = rectangle(left, line_y(line) - PITCH / 2.0, step * combinations.len() as f64, PITCH);
        chart.draw(stripe, Paint::Area(Color::Pale, if line % 2 == 0 { 0.5 } else { 0.15 }));
    }
    let heights = Axis::spanning(combinations.iter().map(|it| it.1 as f64).chain([0.0]), BARS_HEIGHT, 18.0);
    for (at, &(members, rows)) in combinations.iter().enumerate() {
        let (x, top) = (left + (at as f64 + 0.5) * step, heights.at(rows as f64).min(BARS_HEIGHT - 1.0));
        let tip = format!("{} without {}", counted(rows, "row"), listed(members, 8));
        chart.draw_with_tip(
            rectangle(x - step * 0.35, top, step * 0.7, BARS_HEIGHT - top),
            Paint::Area(Color::Gap, 1.0),
            &tip,
        );
        chart.write(Label::centred(x, top - 8.0, &thousands(rows)).faint());
        let (inside, outside): (Vec<usize>, Vec<usize>) =
            (0..sets.len()).partition(|&line| members.iter().any(|name| name == sets[line]));
        let dots = |lines: &[usize]| lines.iter().map(|&line| dot(x, line_y(line))).collect();
        chart.draw(dots(&outside), Paint::Dots(Color::Muted, 7.0, 0.3));
        chart.draw(polyline(inside.iter().map(|&line| (x, line_y(line)))), Paint::Line(Color::Ink, 1.5));
        chart.draw(dots(&inside), Paint::Dots(Color::Ink, 9.0, 1.0));
    }
    chart
}
