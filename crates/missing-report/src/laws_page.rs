//! The page of `missing laws`.

use missing_core::text::{brief, counted, percent, thousands};
use missing_reduction::{CurvePoint, Laws, Regularity, width_text};

use crate::{Chart, Color, Grid, Page, Plot, Section, Width};

const MOST_CHARTED: usize = 16;
const MOST_LISTED: usize = 200;

/// The formulas of the table named `source` as a page.
pub fn laws_page(laws: &Laws, source: &str) -> Page {
    let exact = laws.laws.iter().filter(|law| law.to_rounding).count();
    let page = Page::new(format!("Formulas in {source}"))
        .subtitle(laws.promise())
        .fact(thousands(laws.rows), "rows")
        .fact(thousands(laws.laws.len()), "formulas hold")
        .fact(thousands(exact), "of them to the last digit")
        .fact(thousands(laws.refused.len()), "columns have none")
        .section((!laws.laws.is_empty()).then(|| overview(laws)));
    let page = laws.laws.iter().take(MOST_CHARTED).map(law_section).fold(page, Page::section);
    page.section((!laws.refused.is_empty()).then(|| refusals(laws))).notes(&laws.notes)
}

fn overview(laws: &Laws) -> Section {
    let mut grid = Grid::new(["column", "formula", ">corridor", ">blind guess", ">rows"]);
    for law in laws.laws.iter().take(MOST_LISTED) {
        let corridor = if law.exact { "exact".into() } else { half_width(law.corridor) };
        grid.marked_row(
            law.to_rounding,
            [law.column.clone(), law.formula.clone(), corridor, half_width(law.blind_corridor), thousands(law.rows)],
        );
    }
    Section::new("Formulas").hint("The tightest come first. The blind guess is the column's median.").grid(grid)
}

fn law_section(law: &Regularity) -> Section {
    let mut facts = vec![format!(
        "Fitted on {} and judged on {} held out: {}.",
        counted(law.rows, "row"),
        thousands(law.held_out_rows),
        law.explanation()
    )];
    facts.extend(law.optimum.filter(|_| !law.to_rounding).map(|best| {
        let (own, blind) = (percent(best.coverage), percent(best.blind_coverage));
        format!(
            "It gains most at ± {}, where it holds {own} of values and the blind guess {blind}.",
            width_text(best.corridor)
        )
    }));
    facts.push(format!("Only indicative: {}.", law.bound()));
    facts.extend(law.equivalents.iter().map(|other| format!("For another of its columns: {}.", other.equation())));
    let mut coefficients = Grid::new(["term", ">coefficient"]);
    law.terms.iter().for_each(|term| coefficients.row([term.term.clone(), brief(term.coefficient, 10)]));
    coefficients.row(["constant".into(), brief(law.intercept, 10)]);
    let section = Section::new(&law.column).command(law.equation()).list(facts);
    section.charts([fit_chart(law), curve_chart(law)]).folded("Coefficients before rounding", coefficients)
}

fn refusals(laws: &Laws) -> Section {
    let mut grid = Grid::new(["column", "verdict", "why", "best formula"]);
    for law in laws.refused.iter().take(MOST_LISTED) {
        let formula = if law.terms.is_empty() { String::new() } else { law.formula.clone() };
        grid.row([law.column.clone(), law.verdict.description().into(), law.explanation(), formula]);
    }
    let curves = laws.refused.iter().filter(|law| !law.curve.is_empty()).take(MOST_CHARTED / 2).map(curve_chart);
    Section::new("Columns without a usable formula").grid(grid.without_empty_columns()).charts(curves)
}

fn fit_chart(law: &Regularity) -> Chart {
    let (low, high) =
        law.fit.iter().fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.0), high.max(point.0)));
    let width = law.corridor.unwrap_or(0.0);
    Plot::new("formula", &law.column)
        .band("corridor", Color::Muted, &[low, high].map(|end| (end, end - width, end + width)))
        .points("held-out rows", Color::Observed, law.fit.iter().copied())
        .chart("The fit", Width::Half)
}

fn curve_chart(law: &Regularity) -> Chart {
    let line =
        |height: fn(&CurvePoint) -> f64| law.curve.iter().map(move |point| (point.corridor, 100.0 * height(point)));
    Plot::new("half-width of the corridor", "% of values inside")
        .line("formula", Color::Observed, line(|point| point.coverage))
        .dashed("for sure", Color::Ink, line(|point| point.quality))
        .line("blind guess", Color::Muted, line(|point| point.blind_coverage))
        .line("gain", Color::Gap, line(|point| point.lift))
        .chart(&format!("Quality of {}", law.column), Width::Half)
}

fn half_width(width: Option<f64>) -> String {
    width.map(|width| format!("± {}", width_text(width))).unwrap_or_default()
}
