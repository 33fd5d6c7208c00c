//! Two groups of one column's values in one chart.

use missing_core::Kind;
use missing_core::text::percent;
use missing_eval::Buckets;

use crate::{Bar, Bars, Chart, Color, Plot, Width};

const MOST_LABELS: usize = 4;

/// Draws each `(name, counts)` as shares of its own total: the known side, then the gap's side.
pub(crate) fn side_by_side(title: &str, buckets: &Buckets, known: (&str, &[usize]), gap: (&str, &[usize])) -> Chart {
    let shares = |counts: &[usize]| {
        let total = counts.iter().sum::<usize>().max(1) as f64;
        counts.iter().map(|&count| count as f64 / total).collect::<Vec<f64>>()
    };
    let (known_shares, gap_shares) = (shares(known.1), shares(gap.1));
    let chart = match buckets {
        Buckets::Bins { kind, low, high, .. } => Plot::new("", "")
            .x_kind(if *kind == Kind::Duration { Kind::Number } else { *kind })
            .histogram("", Color::Observed, (*low, *high), &known_shares)
            .histogram("", Color::Gap, (*low, *high), &gap_shares)
            .chart(title, Width::Third),
        Buckets::Labels { names, .. } => {
            let pair = |(at, name): (usize, &String)| {
                let bar = |name: &str, share: f64, color| Bar::new(name, share, percent(share), color);
                [bar(name, gap_shares[at], Color::Gap), bar("", known_shares[at], Color::Observed)]
            };
            Bars::new(names.iter().enumerate().take(MOST_LABELS).flat_map(pair)).chart(title, Width::Third)
        }
    };
    chart.key(gap.0, Color::Gap).key(known.0, Color::Observed)
}
