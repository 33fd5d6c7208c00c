//! A filling method by its name, with its options.

use std::sync::LazyLock;

use missing_core::settings::OptionInfo;
use missing_core::{Error, Fills, Imputer, Result, Run, Table, Traits};
use missing_sequential::{Chained, Simple, Way};

use crate::MethodOptions;
use crate::registry::{AnySettings, MethodModel, entries};

/// The method of those who name none.
pub const DEFAULT_METHOD: &str = "auto";
/// The method of random draws for those who name none.
pub const DEFAULT_DRAW_METHOD: &str = "pmm";

/// A method as the registry lists it.
#[derive(Clone, Debug)]
pub struct MethodInfo {
    /// The name by which users ask for it.
    pub name: &'static str,
    /// What it does, in a line.
    pub about: &'static str,
    /// Its options.
    pub options: Vec<OptionInfo>,
    defaults: AnySettings,
}

impl MethodInfo {
    /// Every method.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<MethodInfo>> = LazyLock::new(|| {
            let listed = |(name, about, mut defaults): (_, _, AnySettings)| {
                let options = defaults.typed().options().into_iter().map(|option| option.info).collect();
                MethodInfo { name, about, options, defaults }
            };
            entries().into_iter().map(listed).collect()
        });
        &ALL
    }

    /// Finds a method. The error suggests the nearest name.
    pub fn named(name: &str) -> Result<&'static Self> {
        let spelled = name.trim().to_lowercase().replace('_', "-");
        let found = Self::all().iter().find(|info| info.name == spelled);
        found.ok_or_else(|| Error::unknown_method(name, &Self::names_where(|_| true)))
    }

    /// Whether it has this option.
    pub fn takes(&self, option: &str) -> bool {
        self.options.iter().any(|own| own.name == option)
    }

    /// What it declares of itself.
    pub fn traits(&self) -> Traits {
        self.defaults.traits()
    }

    /// Refuses an option that is not the method's own, and says whose it is or what was meant.
    pub(crate) fn check_option(&self, option: &str, also_known: &[&str]) -> Result<()> {
        if self.takes(option) {
            return Ok(());
        }
        let own: Vec<&str> = self.options.iter().map(|own| own.name).collect();
        let owners = Self::names_where(|info| info.takes(option));
        Err(Error::unknown_option(&format!("the method {}", self.name), option, &owners, &own, also_known))
    }

    pub(crate) fn names_where(holds: impl Fn(&Self) -> bool) -> Vec<&'static str> {
        Self::all().iter().filter(|info| holds(info)).map(|info| info.name).collect()
    }

    pub(crate) fn at_defaults(&self) -> Method {
        Method { name: self.name, settings: self.defaults.clone() }
    }
}

/// Any filling method with its settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    name: &'static str,
    settings: AnySettings,
}

impl Default for Method {
    /// [`DEFAULT_METHOD`], which the registry lists first.
    fn default() -> Self {
        MethodInfo::all()[0].at_defaults()
    }
}

impl Method {
    /// The method of this name.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownMethod`], [`Error::UnknownOption`], or [`Error::Parameter`] for a value out of range.
    pub fn named(name: &str, options: &MethodOptions) -> Result<Self> {
        let info = MethodInfo::named(name)?;
        options.names().try_for_each(|option| info.check_option(option, &[]))?;
        let mut method = info.at_defaults();
        options.set(method.settings.typed()).map(|()| method)
    }

    /// The name by which users ask for it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it reads the rows in the order of the table's [`Role::Order`](missing_core::Role::Order) column.
    pub(crate) fn follows_order(&self) -> bool {
        matches!(self.settings, AnySettings::Ordered(_))
    }

    pub(crate) fn uses_other_columns(&self) -> bool {
        !matches!(self.settings, AnySettings::Ordered(_) | AnySettings::Simple(_) | AnySettings::Constant(_))
    }

    /// Whether it calculates with values. One that only repeats a value takes an angle as it is.
    pub(crate) fn calculates(&self) -> bool {
        match &self.settings {
            AnySettings::Constant(_) | AnySettings::Simple(Simple::Mode) => false,
            AnySettings::Ordered(ordered) => ordered.way == Way::Interpolate,
            _ => true,
        }
    }

    /// Whether it scores itself on known cells one at a time, and leaves it to the plan to rehearse. The error of
    /// one value for a whole column does not depend on where its gaps lie.
    pub(crate) fn needs_rehearsal(&self, table: &Table) -> bool {
        match self.settings {
            // It states no error where other columns have gaps too.
            AnySettings::Forest(_) => {
                table.predictors().iter().filter(|&&at| table.column(at).gap_count() > 0).count() == 1
            }
            AnySettings::Reduction(_) | AnySettings::Analogy(_) => true,
            _ => false,
        }
    }

    /// Its chained equations, or the refusal of a method that does not draw at random.
    pub(crate) fn chained(&self) -> Result<&Chained> {
        if let AnySettings::Chained(chained) = &self.settings {
            return Ok(chained);
        }
        let drawing = MethodInfo::names_where(|info| info.traits().draws_at_random).join(", ");
        Err(Error::Settings(format!(
            "the method {} gives one best guess, so its copies would all be the same; use one of {drawing}",
            self.name
        )))
    }
}

impl Imputer for Method {
    type Model = MethodModel;

    fn traits(&self) -> Traits {
        self.settings.traits()
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<MethodModel> {
        self.settings.fit(table, run)
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        self.settings.fit_fill(table, run)
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(MethodModel, Fills)> {
        self.settings.fit_and_fill(table, run)
    }
}
