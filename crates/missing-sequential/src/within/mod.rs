//! Any method, run within each group or class.

mod gather;

use missing_core::{Error, Fills, Imputer, Model, Result, Role, Run, Schema, Table, Traits};
use missing_numeric::scores::error_of;
use missing_numeric::statistics::typical;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::partition::{Partition, class_caution, dividing_columns};
use gather::{Baselines, Gathered, Part};

/// Runs a method within the table's [`Role::Group`] and, for training rows, its [`Role::Class`].
/// A table that has neither is passed through.
///
/// A gap is filled from the whole table, with a note, if its row's group is unknown or has no
/// value in the column; with several columns, from the group of the coarser ones. Methods on ordered
/// data keep to the groups by themselves and have no such fallback.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Within<I>(pub I);

/// A model for each group, and one of the whole table. It knows nothing of the class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WithinModel<M> {
    whole: M,
    /// By rising key.
    groups: Vec<Group<M>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Group<M> {
    key: f64,
    /// The group's rows in the fitted table, if the model names donors.
    #[serde(with = "missing_core::packed")]
    rows: Vec<u32>,
    baselines: Baselines,
    model: M,
    /// Its own groups by the next column, by rising key.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    groups: Vec<Group<M>>,
}

impl<I: Imputer> Within<I> {
    /// Whether the method learns from a pool of rows, rather than reading a row's neighbours.
    fn uses_pools(&self) -> bool {
        let traits = self.0.traits();
        traits.independent_of_batch || !traits.may_leave_gaps
    }

    fn fit_groups(&self, table: &Table, dividers: &[usize], run: &Run) -> Result<Vec<Group<I::Model>>> {
        let Some((&divider, finer)) = dividers.split_first() else { return Ok(Vec::new()) };
        let mut parts = Partition::of(table.column(divider).values(), 0..table.height()).parts;
        parts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (guesses, stage) = (plain_guesses(table), run.stage("fitting groups", parts.len()));
        let fit_part = |(key, mut rows): (f64, Vec<usize>)| {
            let (group, run) = (table.subset(&rows)?, group_run(run, key));
            let (model, groups) = (self.0.fit(&group, &run)?, self.fit_groups(&group, finer, &run)?);
            rows.retain(|_| self.traits().holds_training_rows);
            let rows = rows.iter().map(|&row| row as u32).collect();
            stage.advance(1).map(|()| Group { key, rows, baselines: baselines(&group, &guesses), model, groups })
        };
        in_order(parts.into_par_iter().map(fit_part))
    }
}

/// Fills each group and class of a table by `fill`, and gathers what else that returns for each.
pub(crate) fn fill_within<T: Send>(
    table: &Table,
    run: &Run,
    fill: impl Fn(&Table, &Run) -> Result<(Fills, T)> + Sync,
) -> Result<(Fills, Vec<T>)> {
    let (mut fills, extras) = fill_divided(table, &dividing_columns(table), run, &fill)?;
    let has_fills = fills.columns.iter().any(|column| !column.fills.is_empty());
    fills.notes.extend(class_caution(table).filter(|_| has_fills));
    Ok((fills, extras))
}

fn fill_divided<T: Send>(
    table: &Table,
    dividers: &[usize],
    run: &Run,
    fill: &(impl Fn(&Table, &Run) -> Result<(Fills, T)> + Sync),
) -> Result<(Fills, Vec<T>)> {
    let Some((&divider, finer)) = dividers.split_first() else {
        return fill(table, run).map(|(fills, extra)| (fills, vec![extra]));
    };
    let Partition { parts, outside } = Partition::of(table.column(divider).values(), 0..table.height());
    let (features, stage) = (table.features(), run.stage("filling groups", parts.len()));
    let guesses = plain_guesses(table);
    let fill_part = |(key, rows): &(f64, Vec<usize>)| {
        let (mut part, mut extras) = (Part::unfilled(rows.clone()), Vec::new());
        if has_gaps(table, &features, rows) {
            let group = table.subset(rows)?;
            (part.fills, extras) = fill_divided(&group, finer, &group_run(run, *key), fill)?;
            part.baselines = baselines(&group, &guesses);
            part.renumber_donors(|donor| rows.get(donor).map(|&row| row as u32));
        }
        stage.advance(1).map(|()| (part, extras))
    };
    let (parts, mut extras): (Vec<Part>, Vec<Vec<T>>) = in_order(parts.par_iter().map(fill_part))?.into_iter().unzip();
    let mut gathered = Gathered::new(table, &outside, parts);
    let waiting = gathered.waiting_columns();
    if !waiting.is_empty() {
        let is_done = |at, role| role == Role::Feature && !waiting.contains(&at);
        let whole =
            table.with_roles(|at, column| if is_done(at, column.role()) { Role::Predictor } else { column.role() });
        // A saved model has no finer groups outside the coarser ones either.
        let classes = Vec::from_iter(finer.iter().copied().filter(|&at| table.column(at).role() == Role::Class));
        let (fills, more) = fill_divided(&whole, &classes, run, fill)?;
        gathered.add_fallback(fills, |row| row);
        extras.push(more);
    }
    Ok((gathered.finish(), extras.into_iter().flatten().collect()))
}

/// Collects results, with the first error by position, so that it is the same on any thread count.
fn in_order<T: Send>(results: impl IndexedParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let cancelled = |result: Result<T>| if matches!(result, Err(Error::Cancelled)) { None } else { Some(result) };
    results.map(cancelled).collect::<Option<Vec<_>>>().ok_or(Error::Cancelled)?.into_iter().collect()
}

fn group_run(run: &Run, key: f64) -> Run {
    run.unit("group", key.to_bits() as usize).nested()
}

fn has_gaps(table: &Table, features: &[usize], rows: &[usize]) -> bool {
    features.iter().any(|&index| rows.iter().any(|&row| table.column(index).states()[row].is_gap()))
}

/// Each feature that has known values, with its mean or mode.
fn plain_guesses(table: &Table) -> Vec<(usize, f64)> {
    table.features().into_iter().filter_map(|index| Some((index, typical(table.column(index))?))).collect()
}

fn baselines(group: &Table, guesses: &[(usize, f64)]) -> Baselines {
    let error = |&(index, guess): &(usize, f64)| {
        let column = group.column(index);
        Some((index, error_of(column.kind(), column.known().map(|cell| (cell.1, guess)))?))
    };
    guesses.iter().filter_map(error).collect()
}

impl<I: Imputer> Imputer for Within<I> {
    type Model = WithinModel<I::Model>;

    fn traits(&self) -> Traits {
        self.0.traits()
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<Self::Model> {
        let dividers = if self.uses_pools() { table.declared_as(Role::Group) } else { Vec::new() };
        Ok(WithinModel { whole: self.0.fit(table, run)?, groups: self.fit_groups(table, &dividers, run)? })
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        if !self.uses_pools() {
            return self.0.fit_fill(table, run);
        }
        Ok(fill_within(table, run, |group, run| Ok((self.0.fit_fill(group, run)?, ())))?.0)
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(Self::Model, Fills)> {
        if dividing_columns(table).is_empty() {
            let (whole, fills) = self.0.fit_and_fill(table, run)?;
            return Ok((WithinModel { whole, groups: Vec::new() }, fills));
        }
        Ok((self.fit(table, run)?, self.fit_fill(table, run)?))
    }
}

impl<M> WithinModel<M> {
    /// The model of the whole table.
    pub fn whole(&self) -> &M {
        &self.whole
    }
}

impl<M: Model> Model for WithinModel<M> {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        apply_divided(&self.whole, &self.groups, table, &table.declared_as(Role::Group), run)
    }

    fn looks_across_rows(&self) -> bool {
        self.whole.looks_across_rows() || self.groups.iter().any(Group::looks_across_rows)
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        validate_divided(&self.whole, &self.groups, schema)
    }
}

impl<M: Model> Group<M> {
    fn looks_across_rows(&self) -> bool {
        self.model.looks_across_rows() || self.groups.iter().any(Self::looks_across_rows)
    }
}

fn apply_divided<M: Model>(
    whole: &M,
    groups: &[Group<M>],
    table: &Table,
    dividers: &[usize],
    run: &Run,
) -> Result<Fills> {
    let Some((&divider, finer)) = dividers.split_first().filter(|_| !groups.is_empty()) else {
        return whole.apply(table, run);
    };
    let Partition { parts, outside } = Partition::of(table.column(divider).values(), 0..table.height());
    let features = table.features();
    let fill_part = |(key, rows): &(f64, Vec<usize>)| {
        let mut part = Part::unfilled(rows.clone());
        let group = groups.binary_search_by(|group| group.key.total_cmp(key)).map(|at| &groups[at]);
        if let Some(group) = group.ok().filter(|_| has_gaps(table, &features, rows)) {
            part.fills =
                apply_divided(&group.model, &group.groups, &table.subset(rows)?, finer, &group_run(run, *key))?;
            part.baselines.clone_from(&group.baselines);
            part.renumber_donors(|donor| group.rows.get(donor).copied());
        }
        Ok(part)
    };
    let mut gathered = Gathered::new(table, &outside, in_order(parts.par_iter().map(fill_part))?);
    let waiting = gathered.waiting_rows();
    if !waiting.is_empty() {
        gathered.add_fallback(whole.apply(&table.subset(&waiting)?, run)?, |row| waiting[row]);
    }
    Ok(gathered.finish())
}

fn validate_divided<M: Model>(whole: &M, groups: &[Group<M>], schema: &Schema) -> Result<()> {
    Error::check_model(groups.is_sorted_by(|a, b| a.key < b.key), "list of groups")?;
    whole.validate(schema)?;
    groups.iter().try_for_each(|group| validate_divided(&group.model, &group.groups, schema))
}
