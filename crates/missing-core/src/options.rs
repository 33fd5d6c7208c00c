//! What the user declares about the columns of a table.

use serde::{Deserialize, Serialize};

use crate::settings::NonExhaustive;
use crate::{Circular, ColumnSpec, Error, FILE_ORDER, Grain, Kind, Reading, Result, Role, Schema, Token, text};

/// Limits that the fills of a column must keep, in place of its observed range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The column.
    pub column: String,
    /// The least fill, as a number or an ISO date; open if `None`.
    pub low: Option<String>,
    /// The greatest fill; open if `None`.
    pub high: Option<String>,
}

/// The roles of columns, and how their fills are finished. The default suits most tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TableOptions {
    /// Fill only these columns, even if they look like identifiers. The others still predict.
    pub columns: Vec<String>,
    /// Columns that are carried through and never used.
    pub ignore: Vec<String>,
    /// Columns whose numbers are labels.
    pub categorical: Vec<String>,
    /// The column that will be predicted later: neither filled nor used.
    pub target: Option<String>,
    /// The class of the within-class methods: only training rows use it.
    pub class: Option<String>,
    /// The columns within whose groups a method works, also on new rows; the coarsest first.
    pub by: Vec<String>,
    /// The column that orders the rows in time, its parts with the coarsest first, or [`FILE_ORDER`].
    pub order: Vec<String>,
    /// The columns whose values the rows of one subject, sensor or school share.
    pub unit: Vec<String>,
    /// Looks for no time and no units.
    pub independent: bool,
    /// Columns that help to fill this table and are not filled, such as the index of a data frame. Another
    /// role that is declared goes first.
    pub keys: Vec<String>,
    /// Limits on fills.
    pub bounds: Vec<Bounds>,
    /// Angles, beside those that are found.
    pub circular: Vec<Circular>,
    /// Lets every column of whole numbers take fractional fills.
    pub no_round: bool,
    /// Lets these columns of whole numbers take fractional fills.
    pub no_round_columns: Vec<String>,
    /// Adds a 0/1 column `NAME_missing` for each column to fill that has gaps.
    pub indicator: bool,
    /// Gap spellings and other reading decisions.
    pub reading: Reading,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl TableOptions {
    /// Every column that the options name, so that a front end can check or respell them.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let lists = [
            &mut self.columns,
            &mut self.ignore,
            &mut self.categorical,
            &mut self.no_round_columns,
            &mut self.by,
            &mut self.unit,
            &mut self.keys,
        ];
        let singles = [&mut self.target, &mut self.class];
        (lists.into_iter().flatten())
            .chain(singles.into_iter().flatten())
            .chain(self.order.iter_mut().filter(|name| *name != FILE_ORDER))
            .chain(self.bounds.iter_mut().map(|bounds| &mut bounds.column))
            .chain(self.circular.iter_mut().map(|angle| &mut angle.column))
            .chain(self.reading.tokens.iter_mut().filter_map(|token| token.column.as_mut()))
    }

    /// The same options with each name spelled as the table spells it.
    pub fn resolved(&self, names: &[&str]) -> Result<Self> {
        let mut options = self.clone();
        for name in options.names_mut() {
            *name = names[crate::schema::position_of(name, names)?].to_owned();
        }
        Ok(options)
    }

    pub(crate) fn declares_labels(&self, name: &str) -> bool {
        let groups = self.class.iter().chain(&self.by);
        self.categorical.iter().chain(&self.unit).chain(groups).any(|declared| declared == name)
    }

    pub(crate) fn takes_file_order(&self) -> Result<bool> {
        match (self.order.iter().any(|name| name == FILE_ORDER), self.order.len()) {
            (true, 2..) => Err(Error::Settings(format!(
                "the file's order, {FILE_ORDER:?}, cannot be a part of the time; name either it or columns"
            ))),
            (is_named, _) => Ok(is_named),
        }
    }

    /// A column's place among those of the time or the group.
    pub(crate) fn rank(&self, name: &str) -> usize {
        [&self.order, &self.by].iter().find_map(|list| list.iter().position(|own| own == name)).unwrap_or_default()
    }

    /// The role that the user gave a column, if any.
    pub(crate) fn declared_role(&self, name: &str) -> Result<Option<Role>> {
        let is = |option: &Option<String>| option.as_deref() == Some(name);
        let among = |list: &[String]| list.iter().any(|listed| listed == name);
        let mut declared = [
            (is(&self.target), Role::Target),
            (is(&self.class), Role::Class),
            (among(&self.by), Role::Group),
            (among(&self.order), Role::Order),
            (among(&self.unit), Role::Unit),
            (among(&self.ignore), Role::Ignored),
            (among(&self.columns), Role::Feature),
        ]
        .into_iter()
        .filter_map(|(declared, role)| declared.then_some(role));
        match (declared.next(), declared.next()) {
            (Some(first), Some(second)) => Err(Error::Settings(format!(
                "column {name:?} cannot be both {} and {}; name it once",
                first.description(),
                second.description()
            ))),
            (role, _) => Ok(role),
        }
    }

    /// Sets how the fills of a column are rounded and bounded.
    pub(crate) fn finish(&self, spec: &mut ColumnSpec) -> Result<()> {
        if spec.kind == Kind::Integer && (self.no_round || self.no_round_columns.contains(&spec.name)) {
            spec.grain = Grain::Decimals(0);
        }
        let Some(bounds) = self.bounds.iter().rfind(|bounds| bounds.column == spec.name) else { return Ok(()) };
        let setting = format!("a bound of {:?}", spec.name);
        let side = |side: &Option<String>, open: f64| match side {
            Some(written) => text::parse_value(spec.kind, written)
                .ok_or_else(|| Error::parameter(&setting, spec.kind.bound_description(), written)),
            None => Ok(open),
        };
        let (low, high) = (side(&bounds.low, f64::NEG_INFINITY)?, side(&bounds.high, f64::INFINITY)?);
        let (inner_low, inner_high) = spec.grain.inward(low, high);
        if inner_low > inner_high {
            return Err(Error::Settings(format!(
                "no value of {:?} lies between its bounds {low} and {high}; give the lower bound first",
                spec.name
            )));
        }
        spec.bounds = Some((inner_low, inner_high));
        Ok(())
    }
}

impl Schema {
    /// Declares further spellings of a gap for new rows. They go before the fitted ones.
    pub fn add_tokens(&mut self, tokens: Vec<Token>) -> Result<()> {
        let names: Vec<&str> = self.needed().map(|spec| spec.name.as_str()).collect();
        let declared = TableOptions { reading: Reading { tokens, ..Reading::default() }, ..Default::default() };
        let tokens = declared.resolved(&names)?.reading.tokens;
        self.reading.tokens.splice(..0, tokens);
        Ok(())
    }
}
