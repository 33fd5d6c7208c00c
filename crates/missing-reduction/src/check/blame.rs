//! Which cells of a row are to blame. A wrong cell also spoils the predictions of its row mates,
//! so cells are blanked one at a time, and each must then fail again without the others.

use missing_numeric::gaussian::Conditioned;

use super::group::{CheckedGroup, Doubt};
use super::joint::Expectation;
use super::judge::{Judgement, Opinion};
use super::report::Witness;

/// A cell with this score is set aside, so that it spoils no model; it is suspect above 1.
const DOUBT: f64 = 0.7;
/// A broken formula counts for at most this many fences, each of this squared distance.
const FORMULA_CAP: f64 = 2.0;
const FENCE_DISTANCE: f64 = 23.0;
/// A cell is an alternative if blanking it explains this share of what the blamed one does.
const ALTERNATIVE_SHARE: f64 = 0.9;
/// A label is blamed only if it explains this much more than any one number.
const LABEL_MARGIN: f64 = 1.4;

/// One row with some cells blanked, and what is expected of each number in it.
pub(super) struct RowView<'a> {
    group: &'a CheckedGroup<'a>,
    row: usize,
    cells: Vec<f64>,
    distance: f64,
    pub expectations: Vec<Expectation>,
}

impl<'a> RowView<'a> {
    pub fn new(group: &'a CheckedGroup<'a>, row: usize, doubts: &[Doubt], state: &mut Conditioned) -> Self {
        Self::of_cells(group, row, group.members.cells(row, doubts), state)
    }

    fn of_cells(group: &'a CheckedGroup<'a>, row: usize, cells: Vec<f64>, state: &mut Conditioned) -> Self {
        let (distance, expectations) = group.joint.read(row, &cells, state);
        Self { group, row, cells, distance, expectations }
    }

    pub fn by_formula(&self, place: usize) -> Option<Opinion> {
        self.group.judges[place].as_ref()?.by_formula(|column| self.cells[self.group.members.place_of(column)])
    }

    /// The judgement of a known number, blanked or not.
    pub fn judge(&self, place: usize, further: Option<Opinion>) -> Option<Judgement> {
        let judge = self.group.judges[place].as_ref()?;
        let opinions = [self.by_formula(place), Some(judge.by_model(self.expectations[place])), further];
        let judgement = judge.judge(self.group.members.value(self.row, place), &opinions)?;
        let is_cleared = judgement.score > DOUBT && self.is_vouched_for(place, judgement.opinion);
        Some(if is_cleared { Judgement { score: 0.0, ..judgement } } else { judgement })
    }

    /// Whether a law of another column holds with the cell as it is, and would break if the cell
    /// were as a mere regression expects.
    fn is_vouched_for(&self, place: usize, against: Opinion) -> bool {
        let members = &self.group.members;
        let vouches = |other: usize| {
            let judge = self.group.judges[other].as_ref()?;
            let fences_with = |value: f64| {
                let cell = |column| {
                    if column == members.columns[place] { value } else { self.cells[members.place_of(column)] }
                };
                let opinion = judge.by_formula(cell).filter(|opinion| judge.is_law(*opinion))?;
                Some((self.cells[other] - opinion.value).abs() / opinion.allowed)
            };
            Some(fences_with(members.value(self.row, place))? <= 1.0 && fences_with(against.value)? > FORMULA_CAP)
        };
        against.witness != Witness::Formula && self.unblanked().any(|other| vouches(other) == Some(true))
    }

    fn score(&self, place: usize) -> f64 {
        self.judge(place, None).map_or(0.0, |judgement| judgement.score)
    }

    pub fn unblanked(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&place| !self.cells[place].is_nan())
    }

    /// The cell whose blanking explains most, if any is in doubt.
    fn culprit(&self, state: &mut Conditioned) -> Option<Doubt> {
        let failing: Vec<usize> = self.unblanked().filter(|&place| self.score(place) > DOUBT).collect();
        if failing.is_empty() {
            return None;
        }
        let breaches = self.breaches();
        let by_formulas = |place: usize| {
            let column = self.group.members.columns[place];
            breaches
                .iter()
                .filter(|(own, inputs, _)| *own == place || inputs.contains(&column))
                .map(|breach| breach.2)
                .sum::<f64>()
        };
        let mut reliefs: Vec<(usize, f64)> = failing
            .iter()
            .map(|&place| (place, self.expectations[place].shock + by_formulas(place) - self.misfit(place)))
            .collect();
        for place in self.unblanked().filter(|&place| self.group.judges[place].is_none()) {
            let mut cells = self.cells.clone();
            cells[place] = f64::NAN;
            let shock = self.distance - self.group.joint.read(self.row, &cells, state).0;
            reliefs.push((
                place,
                (shock + by_formulas(place) - 2.0 * self.group.joint.width_of(place) as f64) / LABEL_MARGIN,
            ));
        }
        let (place, most) = reliefs.iter().copied().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        let alternatives = reliefs.iter().filter(|other| other.0 != place && other.1 >= ALTERNATIVE_SHARE * most);
        Some(Doubt { place, alternatives: alternatives.map(|other| other.0).collect() })
    }

    /// What speaks against blaming a cell whose formula gives no possible value in its place.
    fn misfit(&self, place: usize) -> f64 {
        let judged = self.group.judges[place].as_ref().zip(self.by_formula(place));
        if judged.is_some_and(|(judge, opinion)| judge.is_off_grid(opinion)) { FENCE_DISTANCE / 2.0 } else { 0.0 }
    }

    /// Zeros keep any proportion, and often stand for gaps, so a law says nothing for them.
    fn keeps_law(&self, place: usize) -> bool {
        let judged = self.group.judges[place].as_ref().zip(self.by_formula(place));
        self.cells[place] != 0.0
            && judged.is_some_and(|(judge, opinion)| judge.is_law(opinion))
            && self.score(place) <= DOUBT
    }

    /// For each formula that can be tested: its column's place, its inputs, and how badly it fails.
    fn breaches(&self) -> Vec<(usize, &[usize], f64)> {
        let breach = |place: usize| {
            let opinion = self.by_formula(place)?;
            let inputs = &self.group.judges[place].as_ref()?.formula.as_ref()?.inputs;
            let fences = ((self.cells[place] - opinion.value).abs() / opinion.allowed).min(FORMULA_CAP);
            Some((place, &inputs[..], FENCE_DISTANCE * fences * fences))
        };
        self.unblanked().filter_map(breach).collect()
    }
}

/// The cells of a row that stay in doubt.
pub(super) fn settle(group: &CheckedGroup<'_>, row: usize, state: &mut Conditioned) -> Vec<Doubt> {
    let whole = RowView::new(group, row, &[], state);
    if whole.unblanked().all(|place| whole.score(place) <= DOUBT) {
        return Vec::new();
    }
    // Cells that are wrong together vouch for each other, unless they are blanked from the start.
    let mut doubts = group.members.odd_cells(row);
    doubts.retain(|doubt| !whole.keeps_law(doubt.place));
    let mut view = RowView::new(group, row, &doubts, state);
    // The second turn is for a cell that is cleared itself, but shows up another.
    for _ in 0..2 {
        while let Some(doubt) = view.culprit(state) {
            doubts.push(doubt);
            view = RowView::new(group, row, &doubts, state);
        }
        let blanked = doubts.len();
        while let Some(at) = least_doubtful(&view, &doubts) {
            doubts.remove(at);
            view = RowView::new(group, row, &doubts, state);
        }
        if doubts.len() == blanked {
            break;
        }
    }
    doubts
}

/// The place among `doubts` of a number that passes, now that the others are blank.
fn least_doubtful(view: &RowView<'_>, doubts: &[Doubt]) -> Option<usize> {
    let numbers = doubts.iter().enumerate().filter(|(_, doubt)| view.group.judges[doubt.place].is_some());
    let passing = numbers.map(|(at, doubt)| (at, view.score(doubt.place))).filter(|scored| scored.1 <= DOUBT);
    passing.min_by(|a, b| a.1.total_cmp(&b.1)).map(|scored| scored.0)
}
