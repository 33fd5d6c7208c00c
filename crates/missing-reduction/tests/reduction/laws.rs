use missing_core::{Error, Run, Table, example};
use missing_reduction::{Settings, Verdict, alpha_step, laws, width_text};
use rand::RngExt;

use crate::support::{Damage, Law, damaged, drawn, laws_of, noise, normal, regularity, rounded, stream, terms_of};

#[test]
fn the_alpha_step_ignores_a_wild_row() {
    let step = alpha_step(&[2.1, 3.9, 6.2, -1.8, 30.0], &[1.0, 2.0, 3.0, -1.0, 1.0], 0.5);
    assert!((step.slope - 2.05).abs() < 1e-12);
    assert_eq!(step.inside, 4);
}

#[test]
fn a_row_where_the_term_is_zero_counts_if_it_is_inside() {
    let step = alpha_step(&[0.2, 3.0], &[0.0, 0.0], 0.5);
    assert_eq!((step.slope, step.inside), (0.0, 1));
}

#[test]
fn formulas_are_shown_with_plain_coefficients() {
    let shown = |law: Law| regularity(&law.table(300, 1), &Settings::default()).formula;
    assert_eq!(shown(Law::A), "2·x1 − x3 + x2·x4");
    assert_eq!(shown(Law::B), "price·quantity");
    assert_eq!(shown(Law::C), "weight/height²");
}

#[test]
fn formulas_among_the_same_columns_are_one_law() {
    let found = laws_of(&Law::B.table(300, 0));
    assert_eq!(found.laws.len(), 1);
    assert_eq!(found.laws[0].equation(), "total = price·quantity");
    let others: Vec<String> = found.laws[0].equivalents.iter().map(|law| law.equation()).collect();
    assert_eq!(others, ["price = total/quantity", "quantity = total/price"]);
    assert!(found.refused.iter().all(|decoy| decoy.verdict == Verdict::NoRegularity));
}

/// Heights, weights and their index, each as a clinic would write it; `cut` takes the index to two decimals.
fn bodies(seed: usize, cut: fn(f64) -> f64) -> Table {
    drawn(&["age", "height", "weight", "bmi"], 600, seed, |stream| {
        let age: f64 = stream.random_range(0.0..20.0);
        let height = rounded(55.0 + 29.0 * age.sqrt() + 4.0 * normal(stream), 1);
        let weight = rounded((17.0 + 0.2 * age) * (0.1 * normal(stream)).exp() * height * height / 1e4, 2);
        vec![rounded(age, 2), height, weight, cut(100.0 * 1e4 * weight / (height * height)) / 100.0]
    })
}

#[test]
fn a_law_has_one_term_whichever_column_it_is_solved_for_and_however_it_was_rounded() {
    for (seed, cut) in [f64::round, f64::floor, f64::ceil].into_iter().enumerate() {
        let found = laws_of(&bodies(seed, cut));
        let terms = |column: &str| terms_of(found.column(column).unwrap());
        assert_eq!(terms("bmi"), ["weight/height²"]);
        assert_eq!(terms("weight"), ["height²·bmi"]);
        assert_eq!(terms("height"), ["√weight/√bmi"]);
        assert_eq!((found.laws[0].column.as_str(), found.laws[0].equivalents.len()), ("bmi", 2));
    }
}

#[test]
fn a_stand_in_for_a_law_is_listed_under_it() {
    // Solved for x the law needs ln(y − z), which is no term; w helps to patch the difference.
    let table = drawn(&["y", "x", "z", "w"], 500, 0, |stream| {
        let (x, z): (f64, f64) = (stream.random_range(0.0..5.0), stream.random_range(10.0..60.0));
        vec![x.exp() + z, x, z, x + 0.3 * normal(stream)]
    });
    let found = laws_of(&table);
    assert_eq!(found.laws[0].equation(), "y = z + exp(x)");
    let stand_in = found.laws[0].equivalents.iter().find(|law| law.column == "x").unwrap();
    assert_eq!(stand_in.inputs, ["y", "z", "w"]);
}

#[test]
fn a_power_law_of_several_columns_is_one_term() {
    let orbits = drawn(&["period", "radius", "mass", "decoy"], 200, 0, |stream| {
        let (radius, mass): (f64, f64) = (stream.random_range(1.0..30.0), stream.random_range(0.5..4.0));
        vec![3.0 * (radius.powi(3) / mass).sqrt(), radius, mass, stream.random_range(1.0..2.0)]
    });
    assert_eq!(regularity(&orbits, &Settings::default()).equation(), "period = 3·radius^1.5/√mass");
}

#[test]
fn a_small_term_of_an_exact_law_is_not_taken_for_rounding() {
    let orders = drawn(&["total", "price", "quantity", "fee"], 300, 0, |stream| {
        let (price, quantity) = (rounded(stream.random_range(5.0..50.0), 2), f64::from(stream.random_range(20..90)));
        let fee = rounded(stream.random_range(0.0..0.1), 2);
        vec![rounded(price * quantity + fee, 2), price, quantity, fee]
    });
    assert_eq!(regularity(&orders, &Settings::default()).equation(), "total = fee + price·quantity");
}

#[test]
fn a_rate_leads_its_inverse_and_holds_to_the_cent_in_a_long_table() {
    let table = drawn(&["minutes", "charge"], 5000, 0, |stream| {
        let minutes = rounded(stream.random_range(0.0..350.0), 1);
        vec![minutes, rounded(0.085 * minutes, 2)]
    });
    let law = &laws_of(&table).laws[0];
    assert_eq!((law.column.as_str(), law.formula.as_str()), ("charge", "0.085·minutes"));
    assert!(law.to_rounding && !law.exact);
    assert_eq!((law.rows, law.held_out_rows), (5000, 2500));
}

#[test]
fn labels_enter_as_indicators_even_among_hundreds() {
    let mut stream = stream("towns", 0);
    let line = |row: usize| {
        let (price, is_member) = (stream.random_range(10..100), row.is_multiple_of(3));
        format!(
            "{},{price},{},town {}",
            price - if is_member { 5 } else { 0 },
            if is_member { "yes" } else { "no" },
            row % 299
        )
    };
    let table =
        example::table(&format!("paid,list price,member,town\n{}", (1..3000).map(line).collect::<Vec<_>>().join("\n")));
    assert_eq!(regularity(&table.unwrap(), &Settings::default()).formula, "`list price` − 5·[member = yes]");
}

#[test]
fn a_law_is_found_among_many_columns() {
    let names: Vec<String> = (0..300).map(|at| format!("x{at}")).collect();
    let table = drawn(&names, 120, 0, |stream| {
        let mut row: Vec<f64> = (0..300).map(|_| normal(stream)).collect();
        row[0] = row[17] + row[250];
        row
    });
    assert_eq!(regularity(&table, &Settings::default()).equation(), "x0 = x17 + x250");
}

#[test]
fn the_alpha_step_recovers_a_product_despite_wrong_cells() {
    for seed in 0..10 {
        let clean = Law::B.table(300, seed);
        let table = damaged(&clean, &clean.features(), Damage::Tenfold, 0.02, seed).0;
        assert_eq!(terms_of(&regularity(&table, &Settings::default())), Law::B.terms(), "seed {seed}");
    }
}

#[test]
fn a_corridor_that_cannot_be_had_is_answered_with_one_that_can() {
    let table = Law::A.table(300, 0);
    let asking = |half_width: f64| {
        regularity(&table, &Settings { corridors: vec![("y".into(), half_width)], ..Settings::default() })
    };
    let refused = asking(0.1);
    assert_eq!(refused.verdict, Verdict::TooWide);
    // One deviation of normal noise holds 68% of values.
    let reached = refused.requested.unwrap();
    assert!((reached.coverage - 0.68).abs() < 0.07 && reached.quality < reached.coverage);
    let named = width_text(refused.corridor.unwrap());
    assert!(refused.explanation().contains(&named));
    assert_eq!(asking(named.parse().unwrap()).verdict, Verdict::Found);
}

#[test]
fn a_corridor_needs_29_rows() {
    let verdict = |rows: usize| regularity(&Law::B.table(rows, 0), &Settings::default());
    assert_eq!((verdict(28).verdict, verdict(28).rows_needed, verdict(28).corridor), (Verdict::TooFewRows, 29, None));
    assert_eq!(verdict(29).verdict, Verdict::Found);
}

#[test]
fn the_lift_rises_and_then_falls() {
    let found = regularity(&Law::A.table(300, 0), &Settings::default());
    let best = found.optimum.unwrap();
    assert!((0.18..0.3).contains(&best.corridor) && (0.85..0.95).contains(&best.lift), "{best:?}");
    assert!(found.curve[0].lift < 0.2 && found.curve.last().unwrap().lift < 0.2);
    assert!(found.curve.windows(2).all(|pair| pair[0].coverage <= pair[1].coverage));
}

#[test]
fn a_split_keeps_a_third_of_the_rows_out() {
    let found = regularity(&Law::A.table(300, 0), &Settings { split: true, ..Settings::default() });
    assert_eq!((found.rows, found.held_out_rows), (200, 100));
}

#[test]
fn bad_settings_and_tables_are_refused_by_name() {
    let refusal = |table: &Table, settings: Settings| laws(table, &settings, &Run::default()).unwrap_err().to_string();
    let (numbers, mixed) = (noise(2, 10, 0, normal), example::table("a,b\nx,1\ny,2").unwrap());
    let corridor = |name: &str, width: f64| Settings { corridors: vec![(name.into(), width)], ..Settings::default() };
    assert!(
        refusal(&numbers, Settings { quality: Some(90.0), ..Settings::default() })
            .contains("quality must be between 0 and 1")
    );
    assert!(refusal(&numbers, corridor("x1", -1.0)).contains("above 0"));
    assert!(refusal(&numbers, corridor("y", 1.0)).contains("no column \"y\""));
    assert!(refusal(&mixed, corridor("a", 1.0)).contains("holds no numbers"));
    assert!(refusal(&example::table("a\nx\ny").unwrap(), Settings::default()).contains("no numeric values"));
}

#[test]
fn a_search_can_be_cancelled() {
    let run = Run::default().with_progress(|_| false);
    assert!(matches!(laws(&Law::B.table(40, 0), &Settings::default(), &run), Err(Error::Cancelled)));
}
