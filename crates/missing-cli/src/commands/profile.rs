//! `missing profile`

use std::path::PathBuf;

use anyhow::Result;
use missing_core::TableOptions;
use missing_core::text::{counted, listed, percent, thousands};
use missing_pipeline::eval::{Contrast, Profile, ProfileOptions, profile};
use missing_report::terminal::wrapped;
use missing_report::{gapped_columns, profile_page, tables};

use crate::Status;
use crate::context::Context;
use crate::next_commands::command;
use crate::reports::write_page;
use crate::shared::{Names, StructureArgs};
use crate::text::{more, notes_text, structure_line};

const MOST_COLUMNS: usize = 40;
const MOST_OUTAGES: usize = 10;
const MOST_PATTERNS: usize = 6;
const MOST_CONTRASTS: usize = 10;
const MOST_CODES: usize = 20;

/// Show what is missing, for whom, and what to do about it
///
/// Examples:
///   missing profile penguins.csv
///   missing profile penguins.csv --target species --html gaps.html
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The table; - is standard input
    file: PathBuf,
    /// The column that you will predict; rows with gaps are compared in it first
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// The columns that you will use; deletion is also costed for these and the target alone
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// Also write the report as one page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    structure: StructureArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    cx.files(&args.file).writes("--html", &args.html).check()?;
    let (declared, read) = (args.structure.onto(cx.table_options()), cx.read_options());
    let options = TableOptions { columns: Names::all(&args.columns), target: args.target, ..declared.clone() };
    let mut profile = profile(cx.read(&args.file, &options)?.table(), &ProfileOptions::default(), &cx.run())?;
    profile.next.iter_mut().for_each(|step| step.command = command(step, &args.file, &declared, &read));
    write_page(&args.html, &args.file, |source| profile_page(&profile, source))?;
    cx.report(&profile, || text(&profile))?;
    Ok(Status::Done)
}

fn text(profile: &Profile) -> String {
    let cells = (profile.rows * profile.columns.len()).max(1) as f64;
    let (rows, columns) = (counted(profile.rows, "row"), counted(profile.columns.len(), "column"));
    let (gaps, share) = (counted(profile.gaps, "gap"), percent(profile.gaps as f64 / cells));
    let structure = structure_line(profile.structure.as_ref());
    let mut parts = vec![
        format!("{rows}, {columns}, {gaps} ({share} of the cells)\n{structure}"),
        by_column(profile),
        along_time(profile),
    ];
    if profile.deletion.rows_lost > 0 {
        parts.extend([by_row(profile), contrasts(profile)]);
    }
    if !profile.disguised.is_empty() {
        parts.push(format!("Values that may be gaps:\n{}", tables::disguised(profile, MOST_CODES).text()));
    }
    parts.push(notes_text(&profile.notes).trim_start().into());
    parts.push(format!(
        "Advice:\n{}",
        profile.advice.iter().map(|sentence| wrapped("- ", sentence)).collect::<String>()
    ));
    parts.extend(profile.next.iter().map(|step| format!("{}:\n  {}\n", step.purpose, step.command)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn by_column(profile: &Profile) -> String {
    let mut columns = gapped_columns(profile);
    columns.extend(profile.columns.iter().filter(|column| column.gaps == 0 && column.dont_care > 0));
    if columns.is_empty() {
        return String::new();
    }
    let complete: Vec<&String> =
        profile.columns.iter().filter(|it| it.gaps + it.dont_care == 0).map(|it| &it.name).collect();
    let complete =
        if complete.is_empty() { String::new() } else { wrapped("", &format!("Complete: {}.", listed(&complete, 12))) };
    format!(
        "{}{}{complete}",
        tables::gaps(columns.iter().copied().take(MOST_COLUMNS)).text(),
        more(columns.len(), MOST_COLUMNS)
    )
}

fn along_time(profile: &Profile) -> String {
    let Some(timeline) = &profile.timeline else { return String::new() };
    let sentences: String = tables::timeline_sentences(timeline).iter().map(|sentence| wrapped("", sentence)).collect();
    let outages = timeline.outages.len();
    let grid = if outages > 0 { tables::outages(timeline, MOST_OUTAGES).text() } else { String::new() };
    format!("Along time:\n{sentences}{grid}{}", more(outages, MOST_OUTAGES))
}

fn by_row(profile: &Profile) -> String {
    let extent = if profile.pattern_count > MOST_PATTERNS {
        format!(", the commonest of {}", thousands(profile.pattern_count))
    } else {
        String::new()
    };
    let deletion: String = tables::deletion_sentences(profile).iter().map(|sentence| wrapped("", sentence)).collect();
    let together = profile
        .overlaps
        .iter()
        .filter(|overlap| (0.5..0.999).contains(&overlap.correlation) && overlap.rows > 1)
        .take(3);
    let together: Vec<String> = together
        .map(|pair| format!("{} with {} ({:.2})", pair.columns[0], pair.columns[1], pair.correlation))
        .collect();
    let together = if together.is_empty() {
        String::new()
    } else {
        wrapped("", &format!("Gaps that often come together: {}.", together.join(", ")))
    };
    format!("Patterns{extent}:\n{}{together}{deletion}", tables::patterns(profile, MOST_PATTERNS).text())
}

fn contrasts(profile: &Profile) -> String {
    let mut contrasts: Vec<&Contrast> =
        profile.contrasts.iter().filter(|contrast| !contrast.differences.is_empty()).collect();
    contrasts.sort_by_key(|contrast| !contrast.informative);
    let little = wrapped("", &profile.little.to_string());
    if contrasts.is_empty() {
        return little;
    }
    let grid =
        tables::differences(contrasts.iter().copied().take(MOST_CONTRASTS), if contrasts.len() > 4 { 2 } else { 3 })
            .text();
    let in_target = contrasts.first().and_then(|contrast| {
        let first = contrast.differences.first().filter(|first| first.is_target)?;
        Some(wrapped(
            "",
            &format!("Rows without {} by {}: {}.", listed(&contrast.columns, 2), first.column, first.label_counts()?),
        ))
    });
    format!(
        "Who lacks the data:\n{grid}{}{}{little}",
        more(contrasts.len(), MOST_CONTRASTS),
        in_target.unwrap_or_default()
    )
}
