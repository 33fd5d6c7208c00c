//! What is known of each column apart from its cells. A saved model carries it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Error, Grain, Kind, Reading, Result, angle, nearest_name};

/// What methods may do with a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Filled, and used to fill others.
    Feature,
    /// Used to fill others, but not filled.
    Predictor,
    /// Methods work within its groups, in training and on new rows.
    Group,
    /// Training rows are filled within their class; new rows are not.
    Class,
    /// The time: it orders the rows and predicts, but is not filled.
    Order,
    /// Names the rows that belong together: it predicts, but is not filled.
    Unit,
    /// Points to a row elsewhere: it predicts within its own table, but is neither filled nor saved in a model.
    Key,
    /// Will be predicted later: neither filled nor used.
    Target,
    /// Names a row: neither filled nor used.
    Identifier,
    /// Carried through, never used.
    Ignored,
}

impl Role {
    /// Whether methods take the column as a predictor.
    pub fn predicts(self) -> bool {
        matches!(self, Self::Feature | Self::Predictor | Self::Order | Self::Unit | Self::Key)
    }

    /// Whether new rows must have the column.
    pub fn is_needed(self) -> bool {
        self.predicts() || self == Self::Group
    }

    /// The role in words that follow "the column is".
    pub fn description(self) -> &'static str {
        match self {
            Self::Feature => "one to fill",
            Self::Predictor => "not among those to fill",
            Self::Group => "the group",
            Self::Class => "the class",
            Self::Order => "the order of the rows",
            Self::Unit => "the unit",
            Self::Key => "a key",
            Self::Target => "the target",
            Self::Identifier => "an identifier",
            Self::Ignored => "ignored",
        }
    }
}

/// One column's name, kind and role, and the rules for its fills.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnSpec {
    /// The name, as the table spells it.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// What methods may do with it.
    pub role: Role,
    /// Its labels in order of first appearance; empty for quantities.
    pub levels: Arc<Vec<String>>,
    /// Whether labels that differ in letter case or outer spaces are one level.
    pub folds_labels: bool,
    /// How its fills are rounded.
    pub grain: Grain,
    /// The least and greatest known quantity.
    pub range: Option<(f64, f64)>,
    /// Declared limits on its fills.
    pub bounds: Option<(f64, f64)>,
    /// Whether the output gets a 0/1 column that marks its gaps.
    pub indicator: bool,
    /// The values that are [set aside](crate::Table::without_strays), in new rows too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strays: Vec<f64>,
    /// Its place among several columns of the time or the group, the coarsest at 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub rank: usize,
    /// A full turn, if it is an angle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<f64>,
}

fn is_zero(rank: &usize) -> bool {
    *rank == 0
}

impl ColumnSpec {
    pub(crate) fn bare(name: &str, kind: Kind, role: Role) -> Self {
        Self {
            name: name.into(),
            kind,
            role,
            levels: Arc::default(),
            folds_labels: false,
            grain: Grain::Full,
            range: None,
            bounds: None,
            indicator: false,
            strays: Vec::new(),
            rank: 0,
            period: None,
        }
    }

    /// Whether a number can be a cell of this column: a finite quantity, or the code of a label.
    pub fn admits(&self, value: f64) -> bool {
        if self.kind.is_label() {
            value.fract() == 0.0 && (0.0..self.levels.len() as f64).contains(&value)
        } else {
            self.kind.is_quantity() && value.is_finite()
        }
    }

    /// The name of the column that marks this one's gaps.
    pub fn indicator_name(&self) -> String {
        format!("{}_missing", self.name)
    }
}

/// The columns of a fitted table, and how it was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The columns, in the order by which a model indexes them.
    pub columns: Vec<ColumnSpec>,
    /// The reading decisions.
    pub reading: Reading,
    /// Whether the file's order was declared to be the time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub file_order: bool,
}

impl Schema {
    /// The schema that a model keeps. Columns that new rows need not have keep their place, so
    /// that indices hold, but lose their name and all that was learned of their cells.
    pub fn for_model(mut self) -> Self {
        for spec in self.columns.iter_mut().filter(|spec| !spec.role.is_needed()) {
            *spec = ColumnSpec::bare("", Kind::Other, Role::Ignored);
        }
        let columns = &self.columns;
        self.reading.retain_columns(|name| columns.iter().any(|spec| spec.role.is_needed() && spec.name == name));
        self
    }

    /// The columns that new rows must have.
    pub fn needed(&self) -> impl Iterator<Item = &ColumnSpec> {
        self.columns.iter().filter(|spec| spec.role.is_needed())
    }

    /// Where each needed column stands among `names`; `None` for those that are not needed.
    pub fn positions_in(&self, names: &[&str]) -> Result<Vec<Option<usize>>> {
        // A column that bears the exact name of one fitted column cannot stand in for another.
        let is_claimed = |name: &str| self.needed().any(|spec| spec.name == name);
        let locate = |spec: &ColumnSpec| match position_of(&spec.name, names) {
            Ok(at) if names[at] == spec.name || !is_claimed(names[at]) => Ok(at),
            _ => Err(Error::AbsentColumn {
                name: spec.name.clone(),
                nearest: nearest_name(&spec.name, names.iter().copied().filter(|name| !is_claimed(name))),
            }),
        };
        self.columns.iter().map(|spec| spec.role.is_needed().then(|| locate(spec)).transpose()).collect()
    }

    /// Checks a schema that was loaded from a file.
    pub fn validate(&self) -> Result<()> {
        let ordered = |limits: Option<(f64, f64)>| limits.is_none_or(|(low, high)| low <= high);
        let mut names = std::collections::BTreeSet::new();
        let sound = self.needed().all(|spec| {
            let typed = spec.kind != Kind::Other && (spec.kind.is_label() || spec.levels.is_empty());
            let typed = typed && spec.period.is_none_or(|period| spec.kind.is_number() && angle::is_period(period));
            typed && ordered(spec.range) && ordered(spec.bounds) && spec.grain.is_valid() && names.insert(&spec.name)
        });
        Error::check_model(sound, "list of columns")
    }
}

/// Finds a name: as it is spelled or, failing that, the only one that differs in case, outer spaces or the storing of accents.
pub(crate) fn position_of(name: &str, names: &[&str]) -> Result<usize> {
    if let Some(exact) = names.iter().position(|candidate| *candidate == name) {
        return Ok(exact);
    }
    let wanted = crate::labels::key(name, true);
    let mut alike = (0..names.len()).filter(|&at| crate::labels::key(names[at], true) == wanted);
    match (alike.next(), alike.next()) {
        (Some(only), None) => Ok(only),
        _ => Err(Error::UnknownColumn { name: name.into(), nearest: nearest_name(name, names.iter().copied()) }),
    }
}
