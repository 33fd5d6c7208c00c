//! What a profile suggests doing next. Each front end words the steps as its own commands.

use missing_core::{Role, State, TableOptions, Token};
use serde::Serialize;

use super::ColumnGaps;
use super::advice::Findings;

/// A thing to do with a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Profile it again.
    Profile,
    /// Look for wrong cells.
    Check,
    /// Delete its incomplete rows.
    Drop,
    /// Compare filling methods on it.
    Compare,
    /// Fill its gaps.
    Impute,
    /// Learn a classifier with the gaps in place.
    Learn,
}

impl Action {
    /// The name of its command.
    pub fn name(self) -> &'static str {
        ["profile", "check", "drop", "compare", "impute", "learn"][self as usize]
    }
}

/// A step to take next.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NextStep {
    /// What it is for.
    pub purpose: &'static str,
    /// What to do.
    #[serde(skip)]
    pub action: Action,
    /// What to declare for it, beside how the table was read.
    #[serde(skip)]
    pub options: TableOptions,
    /// Whether to insert rows for the absent steps.
    #[serde(skip)]
    pub inserts_rows: bool,
    /// The step in the words of a front end; the bare name of the action until one sets it.
    pub command: String,
}

pub(super) fn suggest(findings: &Findings) -> Vec<NextStep> {
    let step = |purpose, action: Action, options| NextStep {
        purpose,
        action,
        options,
        inserts_rows: false,
        command: action.name().into(),
    };
    let profile = findings.profile;
    let is_chosen = |column: &&ColumnGaps| profile.chosen_deletion.is_some() && column.role == Role::Feature;
    let chosen = TableOptions {
        target: findings.target.map(|target| target.name.clone()),
        columns: profile.columns.iter().filter(is_chosen).map(|column| column.name.clone()).collect(),
        ..TableOptions::default()
    };
    let left_out = findings.mostly_empty.iter().filter(|_| chosen.columns.is_empty());
    let scope = TableOptions { ignore: left_out.map(|column| column.name.clone()).collect(), ..chosen.clone() };

    let mut steps = Vec::new();
    if !profile.disguised.is_empty() {
        let mut options = chosen;
        let tokens = profile.disguised.iter().map(|code| Token::in_column(&code.column, &code.value, State::Lost));
        options.reading.tokens = tokens.collect();
        steps.push(step("Look again with the codes taken for gaps", Action::Profile, options));
    }
    let inserting = findings.insertable_rows().map(|_| NextStep {
        inserts_rows: true,
        ..step("Add the absent rows, and fill them too", Action::Impute, scope.clone())
    });
    if findings.to_fill.is_empty() {
        steps.extend(inserting);
        steps.extend((profile.rows > 0).then(|| step("Look for wrong cells", Action::Check, TableOptions::default())));
        return steps;
    }
    if findings.deletion_will_do() {
        let options = match &profile.chosen_deletion {
            Some(deletion) => TableOptions { columns: deletion.columns.clone(), ..TableOptions::default() },
            None => TableOptions { target: None, ..scope.clone() },
        };
        steps.push(step("Delete the incomplete rows", Action::Drop, options));
    } else {
        let options = TableOptions { order: findings.time_order.clone(), ..scope.clone() };
        steps.push(step("See which method suits this table", Action::Compare, options));
    }
    let purpose = if findings.deletion_will_do() { "Or fill the gaps" } else { "Fill the gaps" };
    let indicator = findings.telling_of_target().is_some();
    steps.push(step(purpose, Action::Impute, TableOptions { indicator, ..scope.clone() }));
    steps.extend(inserting);
    if !findings.deletion_will_do() && findings.target.is_some_and(|target| target.kind.is_label()) {
        let options = TableOptions { columns: Vec::new(), ..scope };
        steps.push(step("Or learn a classifier with the gaps in place", Action::Learn, options));
    }
    steps
}
