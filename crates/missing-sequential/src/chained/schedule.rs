//! The visit sequence and the predictor matrix: in which order columns are drawn, and what each is drawn from.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;

use missing_core::{Error, Result, Table};
use missing_numeric::design::{Design, Factor};

use super::Chained;
use super::blocks::{Block, blocks_of};
use super::screen::{MOST_VARIABLES, Screen};
use super::variable::Variable;

/// The most columns in a model beside those of the analysis. More add noise and time, not accuracy.
pub(super) const MOST_WIDTH: usize = 48;
/// A model gets one column for this many rows at most.
const ROWS_A_COLUMN: usize = 3;

/// The drawing of one variable.
pub(super) struct Step {
    /// An index into [`Schedule::variables`].
    pub variable: usize,
    pub design: Design,
    /// It draws only the rows that lack these columns as well.
    pub also_open: Vec<usize>,
    /// For a variable in an interaction, the outcome's step, by whose likelihood draws are kept.
    pub outcome: Option<Box<Step>>,
}

/// The variables of a table, and the steps that they can have.
pub(super) struct Schedule<'a> {
    pub settings: &'a Chained,
    pub table: &'a Table,
    pub variables: Vec<Variable>,
    /// Whether any model had to leave predictors out.
    pub is_screened: Cell<bool>,
    /// Each interaction of the analysis, and each of its parts, as rising columns.
    interactions: BTreeSet<Vec<usize>>,
    screen: OnceCell<Screen>,
}

impl<'a> Schedule<'a> {
    pub fn new(settings: &'a Chained, table: &'a Table) -> Result<Self> {
        let predictors = table.predictors();
        if predictors.len() > MOST_VARIABLES {
            return Err(Error::TooLarge(format!(
                "random draws take {MOST_VARIABLES} columns at most, and the table has {}; ignore some",
                predictors.len()
            )));
        }
        let terms = || settings.analysis.iter().flat_map(|analysis| &analysis.terms);
        let outcome = settings.analysis.as_ref().map(|analysis| analysis.outcome);
        let is_analysed = |column: usize| outcome == Some(column) || terms().any(|term| term.contains(&column));
        let variables =
            predictors.into_iter().filter_map(|column| Variable::of(column, table.column(column), is_analysed(column)));
        let interactions = terms().flat_map(|term| subsets(term)).filter(|part| part.len() > 1).collect();
        let schedule = Self {
            settings,
            table,
            variables: variables.collect(),
            is_screened: Cell::new(false),
            interactions,
            screen: OnceCell::new(),
        };
        Ok(schedule.without_idle_helpers())
    }

    /// Leaves out the helping columns that no other column's model takes.
    fn without_idle_helpers(mut self) -> Self {
        if self.variables.iter().any(|variable| variable.only_helps) {
            let wanted = self.variables.iter().filter(|variable| !variable.only_helps);
            let taken: BTreeSet<usize> =
                wanted.flat_map(|variable| Vec::from_iter(self.design(variable, &[]).columns())).collect();
            self.variables.retain(|variable| !variable.only_helps || taken.contains(&variable.column));
        }
        self
    }

    /// The steps of one iteration, and whether their draws feed back into one another.
    pub fn steps(&self) -> (Vec<Step>, bool) {
        let blocks = self.blocks();
        let steps: Vec<Step> = blocks.iter().flat_map(|block| self.steps_of(block, Self::step_for_analysis)).collect();
        let is_tangled = blocks.len() > 1 || blocks.iter().any(|block| !block.same_gaps);
        let feeds_back = steps.iter().any(|step| step.outcome.is_some() || (is_tangled && step.design.width() > 1));
        (steps, feeds_back)
    }

    /// Steps for every variable, whatever gaps later rows bring.
    pub fn steps_for_new_rows(&self) -> Vec<Step> {
        let blocks = self.blocks().into_iter().map(|block| Block { same_gaps: false, ..block });
        let complete = self.variables.iter().filter(|variable| variable.open.is_empty());
        blocks
            .flat_map(|block| self.steps_of(&block, Self::step))
            .chain(complete.map(|variable| self.step(variable, &[])))
            .collect()
    }

    /// The variables of the analysis lead their blocks, so that they lean on no other's draws.
    fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = blocks_of(self.table, self.variables.iter().filter(|variable| !variable.open.is_empty()));
        blocks.iter_mut().for_each(|block| block.members.sort_by_key(|member| !member.is_analysed));
        blocks
    }

    /// Where a whole block is missing, each member is drawn without the later ones. Then, unless
    /// that was every gap, each is drawn from all others.
    fn steps_of(&self, block: &Block, step: fn(&Self, &Variable, &[usize]) -> Step) -> Vec<Step> {
        let columns: Vec<usize> = block.members.iter().map(|member| member.column).collect();
        let in_turn = block.members.iter().enumerate().map(|(at, member)| {
            let later = &columns[at + 1..];
            Step { also_open: if later.is_empty() { Vec::new() } else { columns.clone() }, ..step(self, member, later) }
        });
        let again = block.members[..columns.len() - 1].iter().filter(|_| !block.same_gaps);
        in_turn.chain(again.map(|member| step(self, member, &[]))).collect()
    }

    /// The step that draws all open rows of a variable from the columns that are not excluded.
    fn step(&self, variable: &Variable, excluded: &[usize]) -> Step {
        let draws_blindly = self.settings.is_blind(variable.column) || variable.width() == 0;
        let design = if draws_blindly { Design::intercept_only() } else { self.design(variable, excluded) };
        Step {
            variable: self.index_of(variable.column).unwrap_or_default(),
            design,
            also_open: Vec::new(),
            outcome: None,
        }
    }

    fn index_of(&self, column: usize) -> Option<usize> {
        self.variables.binary_search_by_key(&column, |variable| variable.column).ok()
    }

    /// Like [`step`](Self::step), but a variable in an interaction meets the outcome by its likelihood.
    fn step_for_analysis(&self, variable: &Variable, excluded: &[usize]) -> Step {
        let is_usable = |columns: &&Vec<usize>| !columns.iter().any(|column| excluded.contains(column));
        let interacts = self.interactions.iter().filter(is_usable).any(|columns| columns.contains(&variable.column));
        let outcome = self.settings.analysis.as_ref().and_then(|analysis| self.index_of(analysis.outcome));
        match outcome.map(|at| &self.variables[at]) {
            Some(outcome)
                if interacts && !excluded.contains(&outcome.column) && !self.settings.is_blind(variable.column) =>
            {
                let likelihood = Step { design: self.design(outcome, excluded), ..self.step(outcome, excluded) };
                Step {
                    outcome: Some(Box::new(likelihood)),
                    ..self.step(variable, &[excluded, &[outcome.column]].concat())
                }
            }
            _ => self.step(variable, excluded),
        }
    }

    fn design(&self, target: &Variable, excluded: &[usize]) -> Design {
        let mut is_allowed = vec![true; self.table.columns().len()];
        excluded.iter().chain([&target.column]).for_each(|&column| is_allowed[column] = false);
        let candidates = self.variables.iter().filter(|variable| is_allowed[variable.column] && variable.width() > 0);
        let (mut chosen, optional): (Vec<&Variable>, Vec<&Variable>) =
            candidates.partition(|variable| variable.is_analysed);
        let factors_of = |column: usize| self.index_of(column).map_or(&[][..], |at| &self.variables[at].factors);
        let usable = self.interactions.iter().filter(|columns| columns.iter().all(|&column| is_allowed[column]));
        let crossed: Vec<Vec<Factor>> =
            usable.flat_map(|columns| crossed(columns.iter().map(|&column| factors_of(column)))).collect();

        let taken = crossed.len() + chosen.iter().map(|variable| variable.width()).sum::<usize>();
        let room = (target.known.len() / ROWS_A_COLUMN).saturating_sub(taken).min(MOST_WIDTH);
        chosen.extend(self.most_related(target, optional, room));
        let mut design = Design::intercept_only();
        for variable in chosen {
            if variable.is_coded {
                design.coded.push(variable.column);
            } else {
                design.products.extend(variable.factors.iter().map(|&factor| vec![factor]));
            }
        }
        design.products.extend(crossed);
        design
    }

    /// The candidates that fit into `room` columns, the most closely related first.
    fn most_related<'v>(&self, target: &Variable, candidates: Vec<&'v Variable>, mut room: usize) -> Vec<&'v Variable> {
        if candidates.iter().map(|candidate| candidate.width()).sum::<usize>() <= room {
            return candidates;
        }
        self.is_screened.set(true);
        let screen = self.screen.get_or_init(|| Screen::new(self.table, &self.variables));
        let mut ranked: Vec<_> =
            candidates.into_iter().map(|other| (screen.relation(target.column, other.column), other)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let fits = |candidate: &&Variable| room.checked_sub(candidate.width()).inspect(|&left| room = left).is_some();
        ranked.into_iter().map(|candidate| candidate.1).filter(fits).collect()
    }
}

/// Every subset of a term's columns, each rising.
fn subsets(term: &[usize]) -> Vec<Vec<usize>> {
    let columns: BTreeSet<usize> = term.iter().copied().collect();
    columns.into_iter().fold(vec![Vec::new()], |without, column| {
        let with = without.iter().map(|subset| [subset.as_slice(), &[column]].concat());
        without.iter().cloned().chain(with).collect()
    })
}

/// Every product of one factor from each list.
fn crossed<'f>(lists: impl Iterator<Item = &'f [Factor]>) -> Vec<Vec<Factor>> {
    lists.fold(vec![Vec::new()], |products, factors| {
        products
            .iter()
            .flat_map(|product| factors.iter().map(|&factor| [product.as_slice(), &[factor]].concat()))
            .collect()
    })
}
