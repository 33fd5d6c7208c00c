//! The learners on processes whose best estimate is known, and on panels of any shape.

use missing_core::Run;
use missing_series::{Estimate, Panel, Reach, Rehearsal, SeriesModel, Variable};
use rand::RngExt;
use rand_distr::StandardNormal;

fn estimates(panel: &Panel, reach: Reach) -> Vec<Vec<Estimate>> {
    let run = Run::default();
    let fit = SeriesModel::fit(panel, &Rehearsal::of(panel, reach == Reach::OwnUnit, &run), reach, &run).unwrap();
    assert!(reach == Reach::AllUnits || fit.model.is_sound(panel.variables.len()));
    fit.model.estimate(panel, &run).unwrap()
}

#[test]
fn a_lone_gap_of_an_autoregression_gets_its_conditional_mean_and_spread() {
    let (mut stream, mut last) = (Run::default().stream("noise", 0), 0.0);
    let truth = Vec::from_iter((0..4000).map(|_| {
        last = 0.5 * last + stream.sample::<f64, _>(StandardNormal);
        last
    }));
    let values = truth.iter().enumerate().map(|(slot, &value)| if slot % 11 == 5 { f64::NAN } else { value });
    let found = estimates(&Panel::series(vec![Variable::new(values.collect())]), Reach::AllUnits).remove(0);
    let mean = |of: &dyn Fn(&Estimate) -> f64| found.iter().map(of).sum::<f64>() / found.len() as f64;
    // For a coefficient a, they are a/(1 + a²) times the sum of the neighbours, and √(2/π)/√(1 + a²).
    assert!(mean(&|it| (it.value - 0.4 * (truth[it.slot - 1] + truth[it.slot + 1])).abs()) < 0.1);
    assert!((mean(&|it| it.spreads[0]) - 0.714).abs() < 0.07);
}

#[test]
fn any_panel_gets_a_finite_estimate_for_each_gap() {
    for seed in 0..60 {
        let mut stream = Run::seeded(seed).stream("panel", 0);
        let (is_regular, longest, mut times, mut units) =
            (seed % 2 == 0, [2, 8, 70][seed as usize % 3], Vec::new(), Vec::new());
        for _ in 0..stream.random_range(1..14) {
            let (start, mut time) = (times.len(), f64::from(stream.random_range(-5..5)));
            for _ in 0..stream.random_range(1..=longest) {
                time += if is_regular { 1.0 } else { stream.random_range(0.05..30.0) };
                times.push(time);
            }
            units.push(start..times.len());
        }
        let variable = |kind: usize| {
            let (share, size) = (stream.random_range(0.0..0.9), [1.0, 1e-200, 1e200][stream.random_range(0..3)]);
            let cell = |time: &f64| {
                let value = [7.0, time.sin(), stream.random::<f64>().powi(9)][kind];
                if stream.random_bool(share) { f64::NAN } else { size * value }
            };
            Variable::new(times.iter().map(cell).collect())
        };
        let variables = (0..3).map(variable).collect();
        let panel = Panel { times, units, is_regular, cycles: (seed % 5 > 0).then(|| vec![2.0, 6.5]), variables };
        for (own, found) in
            panel.variables.iter().zip(estimates(&panel, [Reach::AllUnits, Reach::OwnUnit][seed as usize / 30]))
        {
            let is_too_sparse = own.values.len() - own.gaps().len() < 2;
            assert!(is_too_sparse || found.iter().map(|it| it.slot).eq(own.gaps()), "seed {seed}");
            assert!(
                found.iter().all(|it| it.value.is_finite() && it.spreads.iter().all(|it| it.is_finite())),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_panel_without_cells_or_with_uneven_variables_is_refused() {
    for lengths in [&[][..], &[0], &[5, 4]] {
        let (panel, run) =
            (Panel::series(lengths.iter().map(|&length| Variable::new(vec![1.0; length])).collect()), Run::default());
        assert!(SeriesModel::fit(&panel, &Rehearsal::of(&panel, false, &run), Reach::AllUnits, &run).is_err());
    }
}
