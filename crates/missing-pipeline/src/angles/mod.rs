//! Lets any method fill around the circle: it sees the cosine and the sine in place of an angle, and its fills of the
//! two are turned back into one. What it says of their errors says little of the angle's, so that is [`scoring`]'s job.

mod scoring;

use std::borrow::Cow;

use missing_core::{Circle, ColumnFills, Fill, Fills, HeldOut, Result, Role, Schema, Source, Table, Trust};
use serde::{Deserialize, Serialize};

/// Keeps a method that claims to be exact from dividing an error by nothing. It is about a twentieth of a degree.
const LEAST_DOUBT: f64 = 1e-3;

/// The angles that a method sees as components.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Angles {
    /// Rising indices. Each is also that of its cosine.
    columns: Vec<usize>,
    /// By angle, the direction that it is measured from.
    origins: Vec<f64>,
    /// The width of the fitted table, after which the sines follow.
    first_sine: usize,
    /// By angle, once they are scored.
    figures: Vec<Option<Figures>>,
}

/// How a method did on known angles that were hidden from it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Figures {
    held_out: HeldOut,
    /// A corridor reaches this many times a fill's [`doubt`] to either side.
    reach: Option<f64>,
}

/// An angle's fill, with the [`doubt`] of it.
type Bearing = (Fill, Option<f64>);

impl Angles {
    /// The angles among the columns whose role is wanted.
    pub fn among(table: &Table, is_wanted: impl Fn(Role) -> bool) -> Self {
        let mut columns = table.indices_where(is_wanted);
        columns.retain(|&at| table.column(at).spec().period.is_some());
        Self { origins: vec![0.0; columns.len()], columns, first_sine: table.columns().len(), figures: Vec::new() }
    }

    /// The same angles for random draws, each measured so that its mean lies halfway between the axes. Near an axis,
    /// one component hardly moves with the angle, and would be drawn with no regard to the other.
    pub fn for_draws(self, table: &Table) -> Self {
        let origin = |&at: &usize| {
            let circle = table.column(at).spec().circle()?;
            Some(circle.mean(table.column(at).values())? - circle.period / 8.0)
        };
        Self { origins: self.columns.iter().map(|at| origin(at).unwrap_or(0.0)).collect(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The index of the sine, if this column is one of the angles.
    pub fn sine_of(&self, column: usize) -> Option<usize> {
        Some(self.first_sine + self.columns.binary_search(&column).ok()?)
    }

    /// The table as the method is to see it.
    pub fn components<'a>(&self, table: &'a Table) -> Result<Cow<'a, Table>> {
        if self.is_empty() {
            return Ok(Cow::Borrowed(table));
        }
        let angles = Vec::from_iter(self.columns.iter().copied().zip(self.origins.iter().copied()));
        table.with_components(&angles, self.first_sine).map(Cow::Owned)
    }

    /// The schema of that table; `None` if these angles, from a file, do not suit `schema`.
    pub fn components_of_schema(&self, schema: Schema) -> Option<Schema> {
        if self.is_empty() {
            return Some(schema);
        }
        let is_sound = self.first_sine == schema.columns.len()
            && self.origins.len() == self.columns.len()
            && self.origins.iter().all(|origin| origin.is_finite())
            && self.columns.is_sorted_by(|a, b| a < b)
            && self.figures.iter().flatten().all(|own| own.reach.is_none_or(|reach| reach >= 0.0));
        schema.with_components(&self.columns).filter(|_| is_sound)
    }

    /// The fills of `table`, from those of its [`components`](Self::components), which are `seen`.
    pub fn turn_back(&self, table: &Table, seen: &Table, mut fills: Fills) -> Fills {
        for (nth, &at) in self.columns.iter().enumerate() {
            let [cosine, sine] = [at, self.first_sine + nth].map(|at| Some(seen.column(at).name()));
            fills.notes.retain(|note| note.column.as_deref() != sine);
            for note in fills.notes.iter_mut().filter(|note| note.column.as_deref() == cosine) {
                note.column = Some(table.column(at).name().into());
            }
            let Some((circle, own, bearings)) = self.take_bearings(table, nth, &mut fills) else { continue };
            let figures = self.figures.get(nth).copied().flatten();
            let reach = figures.and_then(|own| own.reach);
            let with_corridor = |(fill, doubt): Bearing| {
                let half = reach.zip(doubt).map(|(reach, doubt)| (reach * doubt).min(circle.period / 2.0));
                let corridor = half.map(|half| Trust::Corridor { low: fill.value - half, high: fill.value + half });
                Fill { trust: corridor.unwrap_or(fill.trust), ..fill }
            };
            fills.columns.push(ColumnFills {
                fills: bearings.into_iter().map(with_corridor).collect(),
                held_out: figures.map(|own| own.held_out),
                confidence: own.confidence.filter(|_| reach.is_some()),
                ..own
            });
        }
        fills
    }

    /// Takes both components of an angle out of `fills`. Returns what the method says of them, and the angles by row.
    fn take_bearings(
        &self,
        table: &Table,
        nth: usize,
        fills: &mut Fills,
    ) -> Option<(Circle, ColumnFills, Vec<Bearing>)> {
        let [cosines, sines] = [self.columns[nth], self.first_sine + nth].map(|column| {
            let mut own = fills.columns.remove(fills.columns.iter().position(|own| own.column == column)?);
            own.fills.sort_by_key(|fill| fill.row);
            Some(own)
        });
        let (mut cosines, sines, circle) = (cosines?, sines?, table.column(self.columns[nth]).spec().circle()?);
        let bearing = |cosine: Fill| {
            let sine = sines.fills[sines.fills.binary_search_by_key(&cosine.row, |fill| fill.row).ok()?];
            let angle =
                Some(self.origins[nth] + circle.angle([cosine.value, sine.value])).filter(|angle| angle.is_finite())?;
            let source = match (cosine.source, sine.source) {
                (one, other) if one == other => one,
                (fallback @ Source::Fallback(_), _) | (_, fallback @ Source::Fallback(_)) => fallback,
                _ => Source::Model,
            };
            let is_extrapolated = [cosine.trust, sine.trust].contains(&Trust::Extrapolated);
            let trust = if is_extrapolated { Trust::Extrapolated } else { Trust::Unknown };
            Some((Fill { row: cosine.row, value: circle.written(angle), source, trust }, doubt(cosine, sine)))
        };
        let bearings = std::mem::take(&mut cosines.fills).into_iter().filter_map(bearing).collect();
        cosines.remarks.extend(sines.remarks);
        cosines.remarks.sort_by_key(|remark| remark.0);
        cosines.remarks.dedup();
        Some((circle, cosines, bearings))
    }
}

/// How large the corridors of a point look from the centre, in radians. Near the centre, it may lie in any direction.
fn doubt(cosine: Fill, sine: Fill) -> Option<f64> {
    let half =
        |fill: Fill| if let Trust::Corridor { low, high } = fill.trust { Some((high - low) / 2.0) } else { None };
    Some(half(cosine)?.hypot(half(sine)?).atan2(cosine.value.hypot(sine.value)).max(LEAST_DOUBT))
}
