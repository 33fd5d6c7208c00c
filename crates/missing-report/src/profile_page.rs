//! The page of `missing profile`.

use std::cmp::Reverse;

use missing_core::text::{counted, percent, thousands};
use missing_eval::{ColumnGaps, Contrast, Difference, GapStrip, Profile, Timeline};

use crate::chart::upset;
use crate::distribution::side_by_side;
use crate::{Bar, Bars, Color, HeatMap, Page, Section, Width, tables};

const MOST_BARS: usize = 25;
const MOST_ROW_BARS: usize = 12;
const MOST_PATTERNS: usize = 16;
const MOST_SETS: usize = 36;
const MOST_PLAIN_OVERLAPS: usize = 8;
const MOST_CONTRASTS: usize = 8;
const MOST_CHARTS: usize = 9;
const MOST_LISTED: usize = 1_000;

/// The profile of the table named `source` as a page.
pub fn profile_page(profile: &Profile, source: &str) -> Page {
    let gapped = gapped_columns(profile);
    let cells = (profile.rows * profile.columns.len()).max(1) as f64;
    let size = format!("{} and {}", counted(profile.rows, "row"), counted(profile.columns.len(), "column"));
    let advice = Section::new("What to do").list(profile.advice.iter().cloned());
    Page::new(format!("Gaps in {source}"))
        .subtitle(profile.structure.iter().fold(size, |size, structure| format!("{size}. {structure}")))
        .fact(thousands(profile.gaps), format!("gaps, {} of all cells", percent(profile.gaps as f64 / cells)))
        .fact(format!("{} of {}", gapped.len(), thousands(profile.columns.len())), "columns have gaps")
        .fact(percent(profile.deletion.share_lost), "of the rows are incomplete")
        .fact(
            thousands(profile.contrasts.iter().filter(|it| it.informative).map(|it| it.columns.len()).sum()),
            "with gaps that are not random",
        )
        .section(profile.next.iter().fold(advice, |section, step| section.hint(step.purpose).command(&step.command)))
        .section(disguised(profile))
        .section(amounts(profile, &gapped))
        .section(profile.timeline.as_ref().map(along_time))
        .section(places(profile))
        .section(contrasts(profile))
        .section(patterns(profile, &gapped))
        .section(overlaps(profile))
        .notes(&profile.notes)
}

/// The columns with gaps, most gaps first.
pub fn gapped_columns(profile: &Profile) -> Vec<&ColumnGaps> {
    let mut gapped: Vec<&ColumnGaps> = profile.columns.iter().filter(|column| column.gaps > 0).collect();
    gapped.sort_by_key(|column| Reverse(column.gaps));
    gapped
}

fn disguised(profile: &Profile) -> Option<Section> {
    (!profile.disguised.is_empty())
        .then(|| Section::new("Values that may be gaps").grid(tables::disguised(profile, 100)))
}

fn amounts(profile: &Profile, gapped: &[&ColumnGaps]) -> Section {
    let section = Section::new("How much is missing");
    let all_columns = tables::gaps(profile.columns.iter().take(MOST_LISTED));
    if gapped.is_empty() {
        return section.grid(all_columns);
    }
    let bar = |name: String, count: usize, color| {
        Bar::new(
            name,
            count as f64,
            format!("{} ({})", thousands(count), percent(count as f64 / profile.rows as f64)),
            color,
        )
    };
    let by_column = gapped.iter().take(MOST_BARS).map(|column| bar(column.name.clone(), column.gaps, Color::Gap));
    let title = if gapped.len() > MOST_BARS {
        format!("Gaps by column: the {MOST_BARS} with most")
    } else {
        "Gaps by column".into()
    };
    let (complete, incomplete) = profile.gaps_per_row.split_at(usize::from(profile.complete_rows > 0));
    let groups = incomplete.chunks(incomplete.len().div_ceil(MOST_ROW_BARS).max(1)).map(|group| {
        let (least, most) = (group[0].gaps, group[group.len() - 1].gaps);
        let name = if least == most { counted(least, "gap") } else { format!("{least} to {most} gaps") };
        bar(name, group.iter().map(|it| it.rows).sum(), Color::Gap)
    });
    let by_row = complete.iter().map(|it| bar("no gap".into(), it.rows, Color::Observed)).chain(groups);
    let charts = [
        Bars::new(by_column).chart(&title, Width::Half),
        Bars::new(by_row).chart("Rows by their number of gaps", Width::Half),
    ];
    let summary = if profile.columns.len() > MOST_LISTED {
        format!("The first {}", counted(MOST_LISTED, "column"))
    } else {
        "All columns".into()
    };
    section.charts(charts).text(tables::deletion_sentences(profile).join(" ")).folded(summary, all_columns)
}

fn shaded(strips: &[GapStrip]) -> HeatMap {
    // The root and the floor keep a lone gap among thousands of rows in sight.
    let shade = |&share: &f64| if share > 0.0 { share.sqrt().max(0.2) } else { 0.0 };
    HeatMap::new(strips.iter().map(|strip| (strip.column.clone(), strip.shares.iter().map(shade).collect())))
}

fn along_time(timeline: &Timeline) -> Section {
    let mut section = Section::new("Along time").text(tables::timeline_sentences(timeline).join(" "));
    if !timeline.strips.is_empty() {
        section = section.charts([shaded(&timeline.strips).time_line("", Width::Full, timeline.axis)]);
    }
    if timeline.outages.is_empty() { section } else { section.grid(tables::outages(timeline, MOST_BARS)) }
}

fn places(profile: &Profile) -> Option<Section> {
    let parts = profile.strips.first()?.shares.len();
    let map = shaded(&profile.strips);
    let grain = match profile.rows / parts {
        _ if profile.rows == parts => "Each orange mark is a gap.".to_owned(),
        rows => format!(
            "Each mark stands for about {}, and is darker the more of them have a gap.",
            counted(rows.max(2), "row")
        ),
    };
    let with_gaps = profile.columns.iter().filter(|column| column.gaps > 0 && column.is_used()).count();
    let limit = if with_gaps > profile.strips.len() {
        format!(" Shown are the {} columns with most gaps.", profile.strips.len())
    } else {
        String::new()
    };
    let hint = format!("The table from its first row to its last. {grain}{limit}");
    Some(Section::new("Where the gaps lie").hint(hint).charts([map.strips("", Width::Full, profile.rows)]))
}

fn contrasts(profile: &Profile) -> Option<Section> {
    let mut contrasts: Vec<&Contrast> =
        profile.contrasts.iter().filter(|contrast| !contrast.differences.is_empty()).collect();
    contrasts.sort_by_key(|contrast| !contrast.informative);
    let chart = |(contrast, difference): (&Contrast, &Difference)| {
        let without = format!("without {}", tables::gap_name(contrast));
        let title = format!("{}, in rows {without}", difference.column);
        side_by_side(
            &title,
            &difference.buckets,
            ("the rest", &difference.rest_counts),
            (&without, &difference.gap_counts),
        )
    };
    // Every gap gets its first chart before any gets a second.
    let nth = |at: usize| contrasts.iter().filter_map(move |&contrast| Some((contrast, contrast.differences.get(at)?)));
    let mut shown: Vec<(&Contrast, &Difference)> =
        (0..3).flat_map(nth).filter(|it| it.1.clear || !profile.informative).collect();
    shown.truncate(if profile.informative { MOST_CHARTS } else { 3 });
    shown.sort_by_key(|it| (Reverse(it.0.gaps), &it.0.columns));
    let section = Section::new("Who lacks the data")
        .charts(shown.into_iter().map(chart))
        .grid(tables::differences(contrasts.iter().copied().take(MOST_CONTRASTS), 3));
    let section = match contrasts.get(MOST_CONTRASTS..).filter(|rest| !rest.is_empty()) {
        Some(rest) => section.folded(format!("{} more", rest.len()), tables::differences(rest.iter().copied(), 1)),
        None => section,
    };
    let hint = "The effect runs from -1 to 1: how much more often a row with the gap lies above another row than below it, \
                or the difference of two shares. The p-values are adjusted for all the comparisons that were made. \
                A name with +2 stands for three columns with the same gaps.";
    (!contrasts.is_empty()).then(|| section.hint(hint).text(profile.little.to_string()))
}

fn patterns(profile: &Profile, gapped: &[&ColumnGaps]) -> Option<Section> {
    let incomplete = profile.patterns.iter().filter(|pattern| !pattern.columns.is_empty()).take(MOST_PATTERNS);
    let shown: Vec<(&[String], usize)> = incomplete.map(|pattern| (&pattern.columns[..], pattern.rows)).collect();
    let occurs = |name: &&str| shown.iter().any(|pattern| pattern.0.iter().any(|own| own == name));
    let sets: Vec<&str> = gapped.iter().map(|column| column.name.as_str()).filter(occurs).collect();
    let all = profile.pattern_count - usize::from(profile.complete_rows > 0);
    let extent = if all > shown.len() {
        format!("the commonest {} of {}", shown.len(), thousands(all))
    } else {
        format!("all {all}")
    };
    let limit = if sets.len() > MOST_SETS {
        format!(" Shown are {MOST_SETS} of their {} columns.", sets.len())
    } else {
        String::new()
    };
    let hint = format!("Each bar counts the rows that lack exactly the dotted columns: {extent} patterns.{limit}");
    if all > MOST_PATTERNS && shown[0].1 == 1 {
        return Some(Section::new("Patterns of gaps").text("Every incomplete row has a pattern of its own."));
    }
    (sets.len() > 1).then(|| {
        Section::new("Patterns of gaps").hint(hint).charts([upset(&sets[..sets.len().min(MOST_SETS)], &shown)])
    })
}

fn overlaps(profile: &Profile) -> Option<Section> {
    let occurs = |name: &String| profile.overlaps.iter().any(|overlap| overlap.columns.contains(name));
    let names: Vec<String> = profile.columns.iter().map(|column| column.name.clone()).filter(occurs).collect();
    let correlation = |a: &String, b: &String| {
        let pair = profile
            .overlaps
            .iter()
            .find(|overlap| a != b && overlap.columns.contains(a) && overlap.columns.contains(b));
        pair.map_or(f64::NAN, |overlap| overlap.correlation)
    };
    let (_, later) = names.split_first()?;
    let section = Section::new("Gaps that go together");
    if names.len() > MOST_PLAIN_OVERLAPS && profile.overlaps[0].correlation.abs() < 0.1 {
        return Some(section.text(format!(
            "Among the {} columns with most gaps, no two have gaps that correlate by 0.1 or more.",
            names.len()
        )));
    }
    let line = |(at, name): (usize, &String)| {
        (name.clone(), names[..=at].iter().map(|other| correlation(name, other)).collect())
    };
    let map = HeatMap::new(later.iter().enumerate().map(line)).matrix("", Width::Full, &names[..later.len()]);
    let hint =
        "The correlation of the gaps of two columns: orange if they come together, blue if they avoid each other.";
    Some(section.hint(hint).charts([map]))
}
