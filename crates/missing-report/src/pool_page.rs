//! The page of a pooled regression, and the tables that its text shares.

use missing_core::text::{brief, counted, listed, percent, thousands};
use missing_eval::p_value_text;
use missing_eval::pool::{Convergence, DrawnColumn, Estimate, PoolReport, PooledTerm, Trace};

use crate::{Bar, Bars, Chart, Color, Grid, Page, Plot, Section, Width};

const MOST_CHARTED_COLUMNS: usize = 12;
const MOST_CHARTED_TERMS: usize = 40;
const MOST_CHAINS: usize = 8;
/// Above this, an R-hat within its limit only shows that the limit is wide.
const DOUBTFUL_R_HAT: f64 = 1.4;
const MOST_LABELS: usize = 6;

/// The coefficients, the draws beside the known values, and the traces of the chains.
pub fn pool_page(report: &PoolReport, source: &str) -> Page {
    let estimates =
        Section::new("Estimates").text(pool_sentence(report)).grid(pool_estimates(report)).hint(pool_legend(report));
    Page::new(format!("A {} regression of {}", report.family.regression(), report.outcome))
        .subtitle(source)
        .fact(thousands(report.rows), "rows")
        .fact(thousands(report.complete_rows), "complete rows")
        .fact(thousands(report.copies), "copies")
        .section(estimates.list(shift_sentence(report)).charts(missing_information(report)))
        .section(draws(&report.drawn))
        .section(report.convergence.as_ref().and_then(chains))
        .notes(&report.notes)
}

/// What was fitted, on how many rows and copies.
pub fn pool_sentence(report: &PoolReport) -> String {
    let outcome = report
        .event
        .as_ref()
        .map_or(report.outcome.clone(), |event| format!("the log odds that {} is {event}", report.outcome));
    let start = format!("A {} regression of {outcome} on {}", report.family.regression(), counted(report.rows, "row"));
    match &report.method {
        Some(method) => format!(
            "{start}, {} of them complete, pooled over {} copies drawn by {method}.",
            thousands(report.complete_rows),
            report.copies
        ),
        None => format!("{start}. Its columns have no gaps, so nothing was drawn."),
    }
}

/// A line for each coefficient, with the complete-case and the unshifted estimate beside it.
pub fn pool_estimates(report: &PoolReport) -> Grid {
    let interval = format!(">{}% interval", brief(report.confidence * 100.0, 6));
    let mut grid =
        Grid::new(["term", ">estimate", ">std error", &interval, ">p", ">fmi", ">complete cases", ">unshifted"]);
    let beside = |other: Option<Estimate>| {
        other.map_or(String::new(), |other| format!("{} ({})", brief(other.estimate, 4), brief(other.std_error, 3)))
    };
    for PooledTerm { term, pooled, complete_case, unshifted } in &report.terms {
        let (result, was_drawn) = (pooled.result, report.copies > 0);
        grid.row([
            term.clone(),
            brief(result.estimate, 4),
            brief(result.std_error, 3),
            format!("{} to {}", brief(result.low, 4), brief(result.high, 4)),
            p_value_text(result.p_value),
            if was_drawn { percent(pooled.fmi) } else { String::new() },
            beside(complete_case.filter(|_| was_drawn)),
            beside(*unshifted),
        ]);
    }
    grid.without_empty_columns()
}

/// How to read [`pool_estimates`].
pub fn pool_legend(report: &PoolReport) -> String {
    let references: Vec<String> =
        report.references.iter().map(|(column, label)| format!("{column}[{label}]")).collect();
    let drawn = "fmi: the fraction of the information on a term that is missing. complete cases: the estimate (std error) \
                 from the rows without gaps alone.";
    let references = (!references.is_empty()).then(|| format!("Labels are compared with {}.", listed(&references, 12)));
    (report.copies > 0).then(|| drawn.to_owned()).into_iter().chain(references).collect::<Vec<_>>().join(" ")
}

/// Whether the conclusions survive the shift, if there was one.
pub fn shift_sentence(report: &PoolReport) -> Option<String> {
    let has_changed =
        |term: &&PooledTerm| term.unshifted.is_some_and(|plain| plain.side() != term.pooled.result.side());
    let changed: Vec<&str> = report.terms.iter().skip(1).filter(has_changed).map(|term| term.term.as_str()).collect();
    (!report.shifts.is_empty()).then(|| match changed[..] {
        [] => "The shift changes no conclusion: no term's interval moves onto 0, off it or across it.".into(),
        _ => format!(
            "The shift changes the conclusion on {}: the interval moves onto 0, off it or across it.",
            listed(&changed, 12)
        ),
    })
}

/// The largest R-hat beside its limit, if there is one.
pub fn convergence_sentence(convergence: &Convergence) -> Option<String> {
    let (worst, limit) = (convergence.worst()?, convergence.limit?);
    let verdict = match worst {
        _ if worst > limit => "have not settled",
        _ if worst > DOUBTFUL_R_HAT => "are too few or too short to judge",
        _ => "agree",
    };
    Some(format!(
        "After {} iterations the chains {verdict}: the largest R-hat is {worst:.2}, and the limit for chains of this length {limit:.2}.",
        convergence.iterations
    ))
}

fn missing_information(report: &PoolReport) -> Option<Chart> {
    let bar = |term: &PooledTerm| Bar::new(&term.term, term.pooled.fmi, percent(term.pooled.fmi), Color::Gap);
    (report.copies > 0).then(|| {
        Bars::new(report.terms.iter().take(MOST_CHARTED_TERMS).map(bar)).chart("Missing information", Width::Half)
    })
}

fn draws(columns: &[DrawnColumn]) -> Option<Section> {
    let hint = "Draws may differ from the known values if the rows with gaps differ in other columns. The curves are smoothed, so they reach past the values.";
    let chart = |column: &DrawnColumn| if column.kind.is_label() { shares(column) } else { densities(column) };
    (!columns.is_empty()).then(|| {
        Section::new("Known and drawn values").hint(hint).charts(columns.iter().take(MOST_CHARTED_COLUMNS).map(chart))
    })
}

fn densities(column: &DrawnColumn) -> Chart {
    let known = Plot::new("", "").x_kind(column.kind).density("known", Color::Observed, &column.known);
    column
        .draws
        .iter()
        .fold(known, |plot, draws| plot.density_line("a copy's draws", Color::Gap, draws))
        .chart(&column.name, Width::Third)
}

fn shares(column: &DrawnColumn) -> Chart {
    let shares_of = |codes: &[f64]| {
        let mut shares = vec![0.0; column.labels.len()];
        codes.iter().for_each(|&code| {
            shares.get_mut(code as usize).into_iter().for_each(|share| *share += 1.0 / codes.len() as f64)
        });
        shares
    };
    let (known, drawn) = (shares_of(&column.known), shares_of(&column.draws.concat()));
    let mut commonest = Vec::from_iter(0..known.len());
    commonest.sort_by(|&a, &b| known[b].total_cmp(&known[a]));
    let pair = |code: usize| {
        [
            Bar::new(&column.labels[code], known[code], percent(known[code]), Color::Observed),
            Bar::new("", drawn[code], percent(drawn[code]), Color::Gap),
        ]
    };
    let chart = Bars::new(commonest.into_iter().take(MOST_LABELS).flat_map(pair)).chart(&column.name, Width::Third);
    chart.key("known", Color::Observed).key("drawn", Color::Gap)
}

fn chains(convergence: &Convergence) -> Option<Section> {
    if convergence.iterations == 1 {
        return None;
    }
    let mut traces: Vec<&Trace> = convergence.columns.iter().collect();
    traces.sort_by(|a, b| b.r_hat.unwrap_or(0.0).total_cmp(&a.r_hat.unwrap_or(0.0)));
    let section = convergence_sentence(convergence).into_iter().fold(Section::new("Chains"), Section::text);
    let hint = "Each line is one copy. Settled lines cross freely and show no trend.";
    Some(section.hint(hint).charts(traces.into_iter().take(MOST_CHARTED_COLUMNS).flat_map(trace_charts)))
}

fn trace_charts(trace: &Trace) -> Vec<Chart> {
    let chart = |title: String, axis: &str, chains: &[Vec<f64>]| {
        let line = |plot: Plot, (copy, chain): (usize, &Vec<f64>)| {
            plot.line("", Color::Series(copy), (1..).map(f64::from).zip(chain.iter().copied()))
        };
        let plot = Plot::new("iteration", axis).x_kind(missing_core::Kind::Integer);
        chains.iter().take(MOST_CHAINS).enumerate().fold(plot, line).chart(&title, Width::Half)
    };
    let title = trace.r_hat.map_or(trace.column.clone(), |r_hat| format!("{} (R-hat {r_hat:.2})", trace.column));
    match &trace.label {
        Some(label) => vec![chart(title, &format!("share of {label}"), &trace.means)],
        None => vec![
            chart(title, "mean of draws", &trace.means),
            chart(trace.column.clone(), "spread of draws", &trace.deviations),
        ],
    }
}
