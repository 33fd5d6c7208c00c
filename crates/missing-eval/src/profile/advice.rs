//! What an analyst should make of a profile, in plain sentences.

use missing_core::text::{counted, listed, percent, thousands};
use missing_core::{Role, Structure, Table};

use super::gap_map::GapMap;
use super::{ColumnGaps, Contrast, Deletion, Difference, Profile, Unobserved};

/// A column with at least this share of gaps is better left out than filled.
const MOSTLY_EMPTY: f64 = 0.8;
/// Losing at most this share of the rows seldom changes a result.
const SMALL_LOSS: f64 = 0.05;
/// Past this share of gaps in a column, treating fills as data clearly misleads a test.
const MANY_GAPS: f64 = 0.1;
/// With fewer gaps than this in every column, the tests miss all but large differences.
const FEW_GAPS: usize = 30;

/// The facts on which the sentences and the next commands rest.
pub(super) struct Findings<'a> {
    pub profile: &'a Profile,
    pub target: Option<&'a ColumnGaps>,
    pub mostly_empty: Vec<&'a ColumnGaps>,
    /// The chosen columns that have gaps and are worth filling.
    pub to_fill: Vec<&'a ColumnGaps>,
    /// The columns of the time.
    pub time_order: Vec<String>,
    /// The cost of deletion for the chosen columns, without the mostly empty ones.
    deletion: Deletion,
    /// The informative contrasts of `to_fill`, most gaps first, each with its plainest difference.
    informative: Vec<(&'a Contrast, &'a Difference)>,
}

impl<'a> Findings<'a> {
    pub fn of(table: &'a Table, profile: &'a Profile, map: &GapMap, chosen: &[usize]) -> Self {
        let gapped = chosen
            .iter()
            .map(|&at| &profile.columns[at])
            .filter(|column| column.role == Role::Feature && column.gaps > 0);
        // Columns that the user has named are wanted, however empty.
        let limit = if profile.chosen_deletion.is_some() { 1.0 } else { MOSTLY_EMPTY };
        let (mostly_empty, to_fill): (Vec<&ColumnGaps>, Vec<&ColumnGaps>) =
            gapped.partition(|column| column.share >= limit);
        let is_kept = |at: &usize| profile.columns[*at].role != Role::Feature || profile.columns[*at].share < limit;
        let concerns = |contrast: &&Contrast| to_fill.iter().any(|column| contrast.columns.contains(&column.name));
        let with_plainest = |contrast: &'a Contrast| {
            let weight = |difference: &Difference| difference.effect.abs() * difference.coverage;
            let clear = contrast
                .differences
                .iter()
                .filter(|it| it.clear && mostly_empty.iter().all(|empty| empty.name != it.column));
            Some((contrast, clear.rev().max_by(|a, b| weight(a).total_cmp(&weight(b)))?))
        };
        let time = profile.structure.as_ref().and_then(Structure::clock).map_or(&[][..], |clock| clock.columns());
        Self {
            profile,
            target: profile.columns.iter().find(|column| column.role == Role::Target),
            informative: profile.contrasts.iter().filter(concerns).filter_map(with_plainest).collect(),
            mostly_empty,
            to_fill,
            time_order: time.iter().map(|&at| table.column(at).name().into()).collect(),
            deletion: map.deletion(&chosen.iter().copied().filter(is_kept).collect::<Vec<_>>()),
        }
    }

    /// Whether deleting the incomplete rows is cheap, and nothing speaks against it.
    pub fn deletion_will_do(&self) -> bool {
        self.informative.is_empty() && self.deletion.share_lost <= SMALL_LOSS
    }

    /// The informative gap with most rows that differs in the target.
    pub fn telling_of_target(&self) -> Option<(&Contrast, &Difference)> {
        let with_target = |&(contrast, _): &(&'a Contrast, _)| {
            Some((contrast, contrast.differences.iter().find(|it| it.is_target && it.clear)?))
        };
        self.informative.iter().find_map(with_target)
    }

    /// How many rows could be inserted for absent steps, if any.
    pub fn insertable_rows(&self) -> Option<usize> {
        self.profile.timeline.as_ref().filter(|it| it.can_insert_rows)?.absent_steps.filter(|&steps| steps > 0)
    }

    pub fn sentences(&self) -> Vec<String> {
        let opening = [
            self.on_disguised(),
            self.on_no_gaps(),
            self.on_absent_steps(),
            self.on_dropout(),
            self.on_target_gaps(),
            self.on_mostly_empty(),
        ];
        let mut sentences: Vec<String> = opening.into_iter().flatten().collect();
        if !self.to_fill.is_empty() {
            let body = [
                Some(self.on_deletion()),
                Some(self.on_mechanism()),
                self.on_time(),
                self.on_target(),
                self.on_unobserved(),
                self.on_empty_rows(),
                self.on_inference(),
            ];
            sentences.extend(body.into_iter().flatten());
        }
        if self.profile.deletion.rows_lost > 0 {
            sentences.push(
                "No test can rule out that a gap depends on the missing value itself (MNAR): ask how the data were collected.".into(),
            );
        }
        sentences
    }

    fn on_disguised(&self) -> Option<String> {
        let found: Vec<String> =
            self.profile.disguised.iter().map(|code| format!("{} in {}", code.value, code.column)).collect();
        let (subject, object) = if found.len() == 1 { ("a code", "it") } else { ("codes", "them") };
        (!found.is_empty()).then(|| {
            let found = listed(&found, 4);
            format!("Check first whether {found} may be {subject} for a gap. If so, declare {object}: every figure here takes {object} for data.")
        })
    }

    fn on_no_gaps(&self) -> Option<String> {
        let relevant = self.profile.chosen_deletion.as_ref().unwrap_or(&self.profile.deletion);
        let sentence = match (self.profile.rows, self.profile.gaps, &self.profile.chosen_deletion) {
            (0, ..) => "The table has no rows.",
            (_, 0, _) => "No cell is missing.",
            (.., Some(_)) => "The chosen columns have no gaps, so no row need be deleted and nothing filled.",
            _ => "Only identifiers or ignored columns have gaps, and those are never filled.",
        };
        (relevant.rows_lost == 0).then(|| sentence.into())
    }

    fn on_absent_steps(&self) -> Option<String> {
        let steps = counted(self.insertable_rows()?, "step");
        Some(format!(
            "The series has no row for {steps}, which no count of gaps includes. Insert those rows if you need even steps, as sums and forecasts do."
        ))
    }

    fn on_dropout(&self) -> Option<String> {
        let timeline = self.profile.timeline.as_ref().filter(|timeline| timeline.dropout > 0)?;
        Some(format!(
            "Later times lack {} of {}, so a trend over all rows also shows who is left. Ask why units ended.",
            thousands(timeline.dropout),
            counted(timeline.units, "unit")
        ))
    }

    fn on_time(&self) -> Option<String> {
        let within = if self.profile.timeline.as_ref()?.units > 1 { " in its unit" } else { "" };
        Some(format!(
            "The default method fills along time: from the rows before and after a gap{within}, and from the other columns."
        ))
    }

    fn on_target_gaps(&self) -> Option<String> {
        let target = self.target.filter(|target| target.gaps > 0)?;
        let rows = counted(target.gaps, "row");
        Some(format!(
            "The target {} is missing in {rows}. Leave such rows out when you train or score a model; do not fill it.",
            target.name
        ))
    }

    fn on_mostly_empty(&self) -> Option<String> {
        let least = self.mostly_empty.iter().map(|column| column.share).reduce(f64::min)?;
        let names = listed(&self.mostly_empty.iter().map(|column| &column.name).collect::<Vec<_>>(), 4);
        let (verb, object) = if self.mostly_empty.len() == 1 { ("is", "it") } else { ("are", "them") };
        let extent = match least {
            1.0 => "wholly empty".to_owned(),
            _ => format!(
                "empty in {}{} of the rows, so fills would be mostly invention",
                if verb == "is" { "" } else { "at least " },
                percent(least)
            ),
        };
        let before = self.profile.chosen_deletion.as_ref().unwrap_or(&self.profile.deletion).rows_kept;
        let gain = match self.deletion.rows_kept {
            after if after > before => {
                format!(": the complete rows then rise from {} to {}", thousands(before), thousands(after))
            }
            _ => String::new(),
        };
        Some(format!("{names} {verb} {extent}. Leave {object} out{gain}."))
    }

    fn on_deletion(&self) -> String {
        let (lost, share) = (self.deletion.rows_lost, percent(self.deletion.share_lost));
        let cost = format!("would cost {} of {} ({share})", thousands(lost), counted(self.profile.rows, "row"));
        if self.profile.chosen_deletion.is_some() {
            return format!("Deleting the rows with a gap in the chosen columns {cost}.");
        }
        let opening = if self.mostly_empty.is_empty() {
            "Deleting every incomplete row"
        } else {
            "Deleting the other incomplete rows"
        };
        match self.to_fill.iter().find(|column| column.only_gap * 2 > lost && column.only_gap < lost) {
            Some(main) => {
                let alone = thousands(main.only_gap);
                format!(
                    "{opening} {cost}. Of these, {alone} lack only {}: delete only for the columns that you use.",
                    main.name
                )
            }
            None => format!("{opening} {cost}."),
        }
    }

    fn on_mechanism(&self) -> String {
        let is_small = self.deletion.share_lost <= SMALL_LOSS;
        let Some((contrast, difference)) = self.informative.first() else {
            let caveat = match self.profile.little.p_value() {
                Some(p_value)
                    if p_value < 0.05 && self.mostly_empty.is_empty() && self.profile.chosen_deletion.is_none() =>
                {
                    ", though Little's test suggests that the gaps are not purely random"
                }
                _ if self.to_fill.iter().all(|column| column.gaps < FEW_GAPS) => {
                    ", though with so few gaps only a large difference would show"
                }
                _ => "",
            };
            let action = if is_small {
                "Deleting them is reasonable, and so is filling."
            } else {
                "Filling the gaps keeps those rows."
            };
            return format!("The rows with gaps do not clearly differ from the rest in any column{caveat}. {action}");
        };
        let others: Vec<&String> = self.informative[1..].iter().flat_map(|other| &other.0.columns).collect();
        let more =
            if others.is_empty() { String::new() } else { format!(" The like holds for {}.", listed(&others, 4)) };
        let action = if is_small {
            "They are few, but deletion would thin out one kind of row, so filling from the other columns is safer."
        } else {
            "Deletion or a mean fill would bias your results, so fill from the other columns."
        };
        let names = listed(&contrast.columns, 3);
        format!(
            "The gaps of {names} are not random: their rows differ in {} ({}).{more} {action}",
            difference.column, difference.text
        )
    }

    fn on_target(&self) -> Option<String> {
        let target = &self.target?.name;
        let Some((contrast, difference)) = self.telling_of_target() else {
            return Some(format!(
                "No gap clearly goes with {target}, so indicator columns are unlikely to help predict it."
            ));
        };
        let is_repeat = self.informative[0].1 == difference;
        let figures = if is_repeat { String::new() } else { format!(" ({})", difference.text) };
        let names = listed(&contrast.columns, 3);
        Some(format!(
            "A gap in {names} says something about {target}{figures}, so give your model a 0/1 indicator of it beside the fill."
        ))
    }

    fn on_unobserved(&self) -> Option<String> {
        fn widest(contrast: &Contrast) -> Option<&Unobserved> {
            contrast
                .differences
                .iter()
                .rev()
                .filter_map(|difference| difference.unobserved.as_ref())
                .max_by_key(|part| part.rows)
        }
        let mut found = self.informative.iter().filter_map(|&(contrast, _)| Some((contrast, widest(contrast)?)));
        let (contrast, part) = found.next()?;
        let others: Vec<&String> = found.flat_map(|found| &found.0.columns).collect();
        let more =
            if others.is_empty() { String::new() } else { format!(", and the like holds for {}", listed(&others, 4)) };
        Some(format!(
            "There is no value of {} where {} ({}){more}. Such cells may not apply at all, and a fill there is an extrapolation: \
             consider analysing those rows apart.",
            listed(&contrast.columns, 3),
            part.condition,
            counted(part.rows, "row"),
        ))
    }

    fn on_inference(&self) -> Option<String> {
        let share = self.to_fill.iter().map(|column| column.share).reduce(f64::max)?;
        let text = "With this many gaps, one filled table makes standard errors and p-values too small: for those, use multiple imputation (`pool`).";
        (share > MANY_GAPS && self.target.is_none()).then(|| text.into())
    }

    fn on_empty_rows(&self) -> Option<String> {
        let width = self.profile.deletion.columns.len();
        let nearly_empty = self.profile.gaps_per_row.iter().filter(|rows| width >= 5 && rows.gaps * 5 >= width * 4);
        let rows: usize = nearly_empty.map(|rows| rows.rows).sum();
        (rows > 0).then(|| {
            format!(
                "In {}, at least 80% of the cells are missing, so fills there are little more than guesses.",
                counted(rows, "row")
            )
        })
    }
}
