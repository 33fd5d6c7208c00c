//! Which method fills which column: the one way in which the front ends run a method.

use std::borrow::Cow;

use missing_core::{
    Bounds, Error, Filled, Fills, Imputer, Model, Result, Role, Run, Schema, Table, TableOptions, Traits,
};
use missing_sequential::{Within, WithinModel};
use serde::{Deserialize, Serialize};

use crate::angles::Angles;
use crate::rehearsing::Recalibrations;
use crate::scales::{scale_note, scale_setter};
use crate::{DEFAULT_METHOD, Method, MethodInfo, MethodModel};

/// A method for every column, run within the table's groups and classes.
///
/// Each method predicts from the observed cells of all columns, never from another's fills, so
/// the order of a plan's entries does not matter.
///
/// [Stray values](Table::without_strays) teach none of them. The default names no method: it fills by `auto`, and draws by `pmm`.
#[derive(Clone, Debug, Default)]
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

impl ColumnPlan {
    pub fn refusal(&self, cause: Error) -> Error {
        Error::Plan { place: format!("{} of the plan", self.place), cause: cause.into() }
    }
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
    /// A label that sets the scale of the rows, and so serves as their group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    by: Option<usize>,
    filler: T,
    #[serde(default, skip_serializing_if = "Recalibrations::is_empty")]
    rehearsed: Recalibrations,
    #[serde(default, skip_serializing_if = "Angles::is_empty")]
    angles: Angles,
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

    /// The options to read a table with: the user's, with the plan's bounds and rounding beneath.
    pub fn table_options(&self, mut options: TableOptions) -> Result<TableOptions> {
        if !options.order.is_empty() && !self.uses_other_columns() && !self.follows_order() {
            let owners = MethodInfo::names_where(|info| {
                info.at_defaults().follows_order() || info.at_defaults().uses_other_columns()
            });
            return Err(Error::unknown_option(
                &format!("the method {}", self.method.name()),
                "order",
                &owners,
                &[],
                &[],
            ));
        }
        options.bounds.splice(..0, self.columns.iter().filter_map(|column| column.bounds.clone()));
        let unrounded = self.columns.iter().filter(|column| !column.round);
        options.no_round_columns.extend(unrounded.map(|column| column.name.clone()));
        Ok(options)
    }

    /// Whether a fill depends on any column but its own and those with a declared role.
    pub fn uses_other_columns(&self) -> bool {
        self.methods().any(Method::uses_other_columns)
    }

    /// Whether some method would fill along a time.
    pub fn can_fill_along_time(&self) -> bool {
        self.methods().any(|method| method.name() == DEFAULT_METHOD)
    }

    /// The columns that have settings of their own.
    pub fn named_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub(crate) fn methods(&self) -> impl Iterator<Item = &Method> {
        [&self.method].into_iter().chain(self.columns.iter().filter_map(|column| column.method.as_ref()))
    }

    /// Each column that has a method of its own, with its index.
    pub(crate) fn own_methods(&self, table: &Table) -> Result<Vec<(usize, &ColumnPlan, &Method)>> {
        let mut own: Vec<(usize, &ColumnPlan, &Method)> = Vec::new();
        for column in &self.columns {
            let (name, refuse) = (&column.name, |text| Err(column.refusal(Error::Settings(text))));
            let index = table.index_of(name).map_err(|error| column.refusal(error))?;
            if column.bounds.is_some() && table.column(index).spec().bounds.is_none() {
                return refuse(format!("the table lacks the bounds of {name:?}; read it with `Plan::table_options`"));
            } else if column.method.is_some() && own.iter().any(|earlier| earlier.0 == index) {
                return refuse(format!("column {name:?} already has a method; name it once"));
            }
            own.extend(column.method.as_ref().map(|method| (index, column, method)));
        }
        Ok(own)
    }

    /// One step for each distinct method, so that columns with the same settings share a fit.
    fn steps(&self, table: &Table, run: &Run) -> Result<Vec<Step<Within<Method>>>> {
        let mut methods = vec![&self.method; table.columns().len()];
        for (index, column, method) in self.own_methods(table)? {
            let (name, role) = (&column.name, table.column(index).role());
            if role != Role::Feature {
                let role = role.description();
                let text = format!("column {name:?} is {role}, so it gets no fills; name it among the columns to fill");
                return Err(column.refusal(Error::Settings(text)));
            }
            methods[index] = method;
        }
        let setter = self.uses_other_columns().then(|| scale_setter(table)).flatten();
        let mut steps: Vec<Step<Within<Method>>> = Vec::new();
        for index in table.features() {
            let by = setter.filter(|&setter| setter != index && methods[index].uses_other_columns());
            match steps.iter_mut().find(|step| step.filler.0 == *methods[index] && step.by == by) {
                Some(step) => step.columns.push(index),
                None => {
                    let (filler, rehearsed) = (Within(methods[index].clone()), Recalibrations::default());
                    steps.push(Step { columns: vec![index], by, filler, rehearsed, angles: Angles::default() });
                }
            }
        }
        for step in &mut steps {
            let (view, method) = (step.view(table), &step.filler.0);
            if method.calculates() {
                let angles = Angles::among(&view, |role| {
                    role == Role::Feature || (role == Role::Predictor && method.uses_other_columns())
                });
                step.angles = if method.traits().draws_at_random { angles.for_draws(&view) } else { angles };
            }
            if method.needs_rehearsal(table) {
                step.rehearsed = Recalibrations::of(&step.filler, step.angles.components(&view)?.as_ref(), run)?;
            }
        }
        Ok(steps)
    }
}

impl<T> Step<T> {
    /// Columns that another step fills only predict in this one.
    fn role_of(&self, index: usize, role: Role) -> Role {
        match role {
            _ if self.by == Some(index) => Role::Group,
            Role::Feature if self.columns.binary_search(&index).is_err() => Role::Predictor,
            role => role,
        }
    }

    fn view<'a>(&self, table: &'a Table) -> Cow<'a, Table> {
        if table.features() == self.columns && self.by.is_none() {
            return Cow::Borrowed(table);
        }
        Cow::Owned(table.with_roles(|index, column| self.role_of(index, column.role())))
    }

    /// The table as its method sees it.
    fn seen(&self, table: &Table) -> Result<Table> {
        Ok(self.angles.components(&self.view(table))?.into_owned())
    }

    /// The fills of `table`, from its method's for what it has `seen`: with the rehearsed figures, with angles, and
    /// with a note on its groups.
    fn finish(&self, table: &Table, seen: &Table, angles: &Angles, fills: Fills) -> Fills {
        let mut fills = angles.turn_back(table, seen, self.rehearsed.apply(fills));
        fills.notes.extend(self.by.map(|by| scale_note(table.column(by))));
        fills
    }
}

impl Step<Within<Method>> {
    /// The step of a fitted model. Its angles are scored as new rows are filled, which may be without their neighbours.
    fn fitted<M>(&self, filler: M, table: &Table, run: &Run) -> Result<Step<M>> {
        let fill = |seen: &Table, run: &Run| Ok(self.rehearsed.apply(self.filler.fit(seen, run)?.apply(seen, run)?));
        let angles = self.angles.scored(&self.view(table), |_| true, fill, run)?;
        Ok(Step { columns: self.columns.clone(), by: self.by, filler, rehearsed: self.rehearsed.clone(), angles })
    }

    /// Like [`finish`](Self::finish), for the table that is learned from.
    fn finish_own(&self, table: &Table, seen: &Table, fills: Fills, run: &Run) -> Result<Fills> {
        let fill = |seen: &Table, run: &Run| Ok(self.rehearsed.apply(self.filler.fit_fill(seen, run)?));
        let angles = self.angles.scored(&self.view(table), |column| column.gap_count() > 0, fill, run)?;
        Ok(self.finish(table, seen, &angles, fills))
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
        let fit = |step: &Step<Within<Method>>| step.fitted(step.filler.fit(&step.seen(table)?, run)?, table, run);
        Ok(PlanModel { steps: self.steps(table, run)?.iter().map(fit).collect::<Result<_>>()? })
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        let mut fills = Fills::default();
        for step in self.steps(table, run)? {
            let seen = step.seen(table)?;
            fills.extend(step.finish_own(table, &seen, step.filler.fit_fill(&seen, run)?, run)?);
        }
        Ok(fills)
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(PlanModel, Fills)> {
        let (mut steps, mut fills) = (Vec::new(), Fills::default());
        for step in self.steps(table, run)? {
            let seen = step.seen(table)?;
            let (model, own) = step.filler.fit_and_fill(&seen, run)?;
            steps.push(step.fitted(model, table, run)?);
            fills.extend(step.finish_own(table, &seen, own, run)?);
        }
        Ok((PlanModel { steps }, fills))
    }

    fn impute(&self, table: &Table, run: &Run) -> Result<Filled> {
        let prepared = self.prepared(table)?;
        Ok(prepared.settle(self.fit_fill(&prepared.table, run)?))
    }
}

impl Model for PlanModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let mut fills = Fills::default();
        for step in &self.steps {
            let seen = step.seen(table)?;
            fills.extend(step.finish(table, &seen, &step.angles, step.filler.apply(&seen, run)?));
        }
        Ok(fills)
    }

    fn looks_across_rows(&self) -> bool {
        self.steps.iter().any(|step| step.filler.looks_across_rows())
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let mut filled: Vec<usize> = self.steps.iter().flat_map(|step| step.columns.iter().copied()).collect();
        filled.sort_unstable();
        let features = (0..schema.columns.len()).filter(|&index| schema.columns[index].role == Role::Feature);
        let sound = |step: &Step<_>| {
            !step.columns.is_empty() && step.columns.is_sorted() && step.by.is_none_or(|by| by < schema.columns.len())
        };
        Error::check_model(features.eq(filled) && self.steps.iter().all(sound), "plan")?;
        self.steps.iter().try_for_each(|step| {
            let mut view = schema.clone();
            view.columns.iter_mut().enumerate().for_each(|(index, spec)| spec.role = step.role_of(index, spec.role));
            let seen = step.angles.components_of_schema(view);
            Error::check_model(seen.is_some(), "list of angles")?;
            seen.map_or(Ok(()), |seen| step.filler.validate(&seen))
        })
    }
}
