//! Which method fills which column: the one way in which the front ends run a method.

use std::borrow::Cow;

use missing_core::{
    Bounds, Error, Filled, Fills, Imputer, Model, Result, Role, Run, Schema, Table, TableOptions, Traits,
};
use missing_sequential::{Within, WithinModel};
use serde::{Deserialize, Serialize};

use crate::{Method, MethodModel, SavedImputer};

/// A method for every column, run within the table's groups and classes.
///
/// Each method predicts from the observed cells of all columns, never from another's fills, so
/// the order of a plan's entries does not matter.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) method: Method,
    /// Whether the user asked for that method, rather than naming none.
    pub(crate) is_chosen: bool,
    pub(crate) columns: Vec<ColumnPlan>,
}

#[derive(Clone, Debug)]
pub(crate) struct ColumnPlan {
    pub name: String,
    /// Where the plan names the column, for messages.
    pub place: String,
    pub method: Option<Method>,
    pub bounds: Option<Bounds>,
    pub round: bool,
}

/// A filled table, and its model if that was asked for.
#[derive(Clone, Debug)]
pub struct Imputed {
    /// The table with its fills and their summary.
    pub filled: Filled,
    /// The model for later rows.
    pub model: Option<SavedImputer>,
}

/// What a [`Plan`] has learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanModel {
    steps: Vec<Step<WithinModel<MethodModel>>>,
}

/// A method, or its model, with the columns that it fills.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Step<T> {
    /// Rising indices.
    columns: Vec<usize>,
    filler: T,
}

impl From<Method> for Plan {
    fn from(method: Method) -> Self {
        Self { method, is_chosen: true, columns: Vec::new() }
    }
}

impl Plan {
    /// The method of the columns that have none of their own.
    pub fn method(&self) -> &Method {
        &self.method
    }

    /// The plan with `method` for the columns without their own, unless one was chosen for them.
    pub fn or_method(self, method: Method) -> Self {
        if self.is_chosen { self } else { Self { method, ..self } }
    }

    /// The options to read a table with: the user's, with the plan's bounds and rounding beneath.
    pub fn table_options(&self, mut options: TableOptions) -> Result<TableOptions> {
        if options.order.is_some() && !self.methods().any(Method::follows_order) {
            let method = self.method.name();
            let text =
                format!("the method {method} has no option \"order\"; it belongs to forward, backward, interpolate");
            return Err(Error::Unsuitable(text));
        }
        options.bounds.splice(..0, self.columns.iter().filter_map(|column| column.bounds.clone()));
        let unrounded = self.columns.iter().filter(|column| !column.round);
        options.no_round_columns.extend(unrounded.map(|column| column.name.clone()));
        Ok(options)
    }

    /// Fills a table that was read with [`table_options`](Self::table_options). The fills are the
    /// same whether or not the model is kept, but keeping it fits the complete columns too.
    pub fn run(&self, table: &Table, run: &Run, keep_model: bool) -> Result<Imputed> {
        if !keep_model {
            return Ok(Imputed { filled: self.impute(table, run)?, model: None });
        }
        let (model, fills) = self.fit_and_fill(table, run)?;
        Ok(Imputed { filled: Filled::settle(table, fills), model: Some(SavedImputer::new(self, table, model, run)) })
    }

    /// Fits a model for later rows without filling the table.
    pub fn learn(&self, table: &Table, run: &Run) -> Result<SavedImputer> {
        Ok(SavedImputer::new(self, table, self.fit(table, run)?, run))
    }

    /// Whether a fill depends on any column but its own and those with a declared role.
    pub fn uses_other_columns(&self) -> bool {
        self.methods().any(Method::uses_other_columns)
    }

    /// The columns that have settings of their own.
    pub fn named_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    fn methods(&self) -> impl Iterator<Item = &Method> {
        [&self.method].into_iter().chain(self.columns.iter().filter_map(|column| column.method.as_ref()))
    }

    /// One step for each distinct method, so that columns with the same settings share a fit.
    fn steps(&self, table: &Table) -> Result<Vec<Step<Within<Method>>>> {
        let mut own: Vec<Option<&Method>> = vec![None; table.columns().len()];
        for (column, method) in self.columns.iter().filter_map(|column| Some((column, column.method.as_ref()?))) {
            let refuse = |reason: String| Error::Unsuitable(format!("{} of the plan: {reason}", column.place));
            let index = table.index_of(&column.name).map_err(|error| refuse(error.to_string()))?;
            let role = table.column(index).role();
            if role != Role::Feature {
                let role = role.description();
                return Err(refuse(format!(
                    "column {:?} is {role}, so it gets no fills; name it among the columns to fill",
                    column.name
                )));
            }
            if own[index].replace(method).is_some() {
                return Err(refuse(format!("column {:?} already has a method; name it once", column.name)));
            }
        }
        let settings = |method: &Method| format!("{method:?}");
        let mut steps: Vec<(String, Step<Within<Method>>)> = Vec::new();
        for index in table.features() {
            let method = own[index].unwrap_or(&self.method);
            let key = settings(method);
            match steps.iter_mut().find(|step| step.0 == key) {
                Some(step) => step.1.columns.push(index),
                None => steps.push((key, Step { columns: vec![index], filler: Within(method.clone()) })),
            }
        }
        Ok(steps.into_iter().map(|step| step.1).collect())
    }
}

impl<T> Step<T> {
    /// Columns that another step fills only predict in this one.
    fn role_of(&self, index: usize, role: Role) -> Role {
        if role == Role::Feature && self.columns.binary_search(&index).is_err() { Role::Predictor } else { role }
    }

    fn view<'a>(&self, table: &'a Table) -> Cow<'a, Table> {
        if table.features() == self.columns {
            return Cow::Borrowed(table);
        }
        Cow::Owned(table.with_roles(|index, column| self.role_of(index, column.role())))
    }

    fn with<U>(&self, filler: U) -> Step<U> {
        Step { columns: self.columns.clone(), filler }
    }
}

impl Imputer for Plan {
    type Model = PlanModel;

    /// Random draws only if every method draws; otherwise the weakest promise of any.
    fn traits(&self) -> Traits {
        self.methods().map(Imputer::traits).fold(self.method.traits(), |all, one| Traits {
            draws_at_random: all.draws_at_random && one.draws_at_random,
            independent_of_batch: all.independent_of_batch && one.independent_of_batch,
            holds_training_rows: all.holds_training_rows || one.holds_training_rows,
            may_leave_gaps: all.may_leave_gaps || one.may_leave_gaps,
        })
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<PlanModel> {
        let fit = |step: &Step<Within<Method>>| Ok(step.with(step.filler.fit(&step.view(table), run)?));
        Ok(PlanModel { steps: self.steps(table)?.iter().map(fit).collect::<Result<_>>()? })
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        let mut fills = Fills::default();
        for step in self.steps(table)? {
            fills.extend(step.filler.fit_fill(&step.view(table), run)?);
        }
        Ok(fills)
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(PlanModel, Fills)> {
        let (mut steps, mut fills) = (Vec::new(), Fills::default());
        for step in self.steps(table)? {
            let (model, own) = step.filler.fit_and_fill(&step.view(table), run)?;
            steps.push(step.with(model));
            fills.extend(own);
        }
        Ok((PlanModel { steps }, fills))
    }
}

impl Model for PlanModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let mut fills = Fills::default();
        for step in &self.steps {
            fills.extend(step.filler.apply(&step.view(table), run)?);
        }
        Ok(fills)
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let mut filled: Vec<usize> = self.steps.iter().flat_map(|step| step.columns.iter().copied()).collect();
        filled.sort_unstable();
        let features = (0..schema.columns.len()).filter(|&index| schema.columns[index].role == Role::Feature);
        let sound = |step: &Step<_>| !step.columns.is_empty() && step.columns.is_sorted();
        Error::check_model(features.eq(filled) && self.steps.iter().all(sound), "plan")?;
        self.steps.iter().try_for_each(|step| {
            let mut view = schema.clone();
            view.columns.iter_mut().enumerate().for_each(|(index, spec)| spec.role = step.role_of(index, spec.role));
            step.filler.validate(&view)
        })
    }
}
