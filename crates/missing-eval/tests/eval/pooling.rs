//! Rubin's rules, formulas and the regressions that they describe.

use missing_core::{ColumnFills, Fill, Fills, Run, Source, Table, example};
use missing_eval::pool::{Family, Formula, PoolReport, Regression, rubin};
use proptest::prelude::*;

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * b.abs().max(1.0);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?} is not {expected:?}");
}

fn names() -> Table {
    example::table("y,a,b,c,net (€),empty\n1,2,3,4,5,_").unwrap()
}

fn terms(formula: &str) -> String {
    let table = names();
    let term = |term: &Vec<usize>| term.iter().map(|&column| table.column(column).name()).collect::<Vec<_>>().join(":");
    Formula::parse(formula, &table).unwrap().terms.iter().map(term).collect::<Vec<_>>().join(" ")
}

fn fit(lines: &str, formula: &str, family: Option<Family>, copies: &[Fills]) -> missing_core::Result<PoolReport> {
    let table = example::table(lines)?;
    Regression::new(&table, &Formula::parse(formula, &table)?, family)?.pool(copies, 0.95, &Run::default())
}

fn term_names(report: &PoolReport) -> Vec<&str> {
    report.terms.iter().map(|term| term.term.as_str()).collect()
}

#[test]
fn pooling_equals_mices_pool_scalar() {
    let pooled = rubin(&[-1.5457, -1.428], &[0.9723f64.powi(2), 1.041f64.powi(2)], 23.0, 0.95).unwrap();
    let result = pooled.result;
    assert_near(
        &[result.estimate, result.std_error.powi(2), result.df, pooled.fmi],
        &[-1.48685, 1.024914, 20.97025, 0.09272831],
    );
}

#[test]
fn pooling_at_its_limits() {
    let result = rubin(&[1.0, 2.0, 3.0], &[1.0; 3], f64::INFINITY, 0.95).unwrap().result;
    assert_near(&[result.estimate, result.std_error.powi(2), result.df], &[2.0, 7.0 / 3.0, 6.125]);
    let equal = rubin(&[0.1; 3], &[1.0; 3], f64::INFINITY, 0.95).unwrap();
    assert_near(&[equal.fmi, equal.result.high, equal.result.p_value], &[0.0, 0.1 + 1.959964, 0.9203443]);
    for (estimates, complete_df) in
        [([0.0, 0.0], 10.0), ([1.0, 1.0], 10.0), ([1.0, 2.0], 10.0), ([1.0, 2.0], f64::INFINITY)]
    {
        let pooled = rubin(&estimates, &[0.0; 2], complete_df, 0.95).unwrap();
        assert!(
            [pooled.fmi, pooled.result.low, pooled.result.p_value, pooled.result.df]
                .iter()
                .all(|number| number.is_finite())
        );
    }
}

#[test]
fn pooling_refuses_what_it_cannot_pool() {
    let refusal =
        |estimates: &[f64], variances: &[f64], df| rubin(estimates, variances, df, 0.95).unwrap_err().to_string();
    assert!(refusal(&[1.0], &[1.0], 9.0).contains("2 or more"));
    assert!(refusal(&[1.0, 2.0], &[1.0], 9.0).contains("number of variances"));
    assert!(refusal(&[1.0, f64::NAN], &[1.0; 2], 9.0).contains("each estimate"));
    assert!(refusal(&[1.0, 2.0], &[1.0, -1.0], 9.0).contains("each variance"));
    assert!(refusal(&[1.0, 2.0], &[1.0; 2], 0.0).contains("degrees of freedom"));
}

#[test]
fn formulas_expand_as_in_r() {
    assert_eq!(terms("y ~ a*b + c"), "a b c a:b");
    assert_eq!(terms("y~(a+b):c+b:a+a:b+1"), "a:c b:c b:a");
    assert_eq!(terms("y ~ (a + b + c)^2 - a:c"), "a b c a:b b:c");
    assert_eq!(terms("y ~ a*b*c"), "a b c a:b a:c b:c a:b:c");
    assert_eq!(terms("Y ~ . - b"), "a c net (€)");
    assert_eq!(terms("y ~ `net (€)`\n + a:a"), "net (€) a");
    assert_eq!(terms("y ~ 1"), "");
}

#[test]
fn a_formula_error_points_at_the_term() {
    for (formula, marked, problem) in [
        ("y ~ a + bb + c", "bb", "there is no column \"bb\""),
        ("y ~ a + log(b)", "log", "functions are not supported"),
        ("y ~ factor(b)", "factor", "declare the column categorical"),
        ("y ~ net (€)", "net", "backticks"),
        ("y ~ a + * b", "*", "expected a column"),
        ("y ~ a b", "b", "expected +"),
        ("y = a", "=", "expected ~"),
        ("y ~ a - 1", "1", "always has an intercept"),
        ("y ~ 0 + a", "0", "always has an intercept"),
        ("y ~ b + a^2", "a^2", "takes no power"),
        ("y ~ a + y", "y", "outcome cannot also be a term"),
        ("y ~ `net", "`", "never closed"),
        ("y ~ (a + b", "", "closing bracket"),
        ("y ~ empty", "empty", "no known value"),
        ("", "", "expected the outcome"),
    ] {
        let error = Formula::parse(formula, &names()).unwrap_err().to_string();
        let lines: Vec<&str> = error.lines().collect();
        let above_carets: String =
            lines[1].chars().zip(lines[2].chars()).filter(|pair| pair.1 == '^').map(|pair| pair.0).collect();
        assert!(lines[0].contains(problem) && above_carets == marked, "{error}");
    }
}

#[test]
fn huge_formulas_are_refused() {
    let wide = example::numbers((0..60).map(|at| (format!("c{at}"), vec![1.0]))).unwrap();
    let refusal = |formula: &str| Formula::parse(formula, &wide).unwrap_err().to_string();
    assert!(refusal("c0 ~ .^2").contains("500 terms at most"));
    assert!(refusal("c0 ~ c1*c2*c3*c4*c5").contains("4 columns at most"));
    assert!(refusal(&format!("c0 ~ {}c1", "(".repeat(5000))).contains("nest 20 deep"));
    assert!(refusal(&format!("c0 ~ {}", "c1+".repeat(30_000))).len() < 400);
}

const GROUPS: &str = "y,x,g\n1,1,b\n3,2,b\n2,3,b\n6,4,b\n2,1,a\n1,2,a\n4,3,a\n3,5,a\n9,1,c\n7,2,c\n8,4,c";

#[test]
fn a_complete_table_gives_the_fit_of_rs_lm() {
    let report = fit(GROUPS, "y ~ x * g", None, &[]).unwrap();
    assert_eq!(term_names(&report), ["(Intercept)", "x", "g[b]", "g[c]", "x:g[b]", "x:g[c]"]);
    let of = |number: fn(&missing_eval::pool::Estimate) -> f64| {
        report.terms.iter().map(|term| number(&term.pooled.result)).collect::<Vec<_>>()
    };
    assert_near(&of(|result| result.estimate), &[1.4000000, 0.4000000, -1.9000000, 7.1000000, 1.0000000, -0.6142857]);
    assert_near(&of(|result| result.std_error), &[1.4615899, 0.4680834, 2.2387405, 2.2387405, 0.7762285, 0.7936740]);
    assert_near(&of(|result| result.p_value), &[0.3821234, 0.4318299, 0.4347918, 0.0247753, 0.2540406, 0.4739317]);
    assert_near(&of(|result| result.low), &[-2.3571363, -0.8032466, -7.6548658, 1.3451342, -0.9953588, -2.6544896]);
    assert_eq!(term_names(&fit(GROUPS, "y ~ g + x:g", None, &[]).unwrap())[3..], ["x:g[a]", "x:g[b]", "x:g[c]"]);
}

#[test]
fn copies_are_pooled_beside_the_complete_cases() {
    let copy = |value| Fills::of(vec![ColumnFills::new(0, "given", vec![Fill::new(3, value, Source::Draw)])]);
    let term = fit("y\n1\n2\n3\n_", "y ~ 1", None, &[copy(2.0), copy(6.0)]).unwrap().terms.remove(0);
    // The means are 2 and 3, with variances 1/6 and 7/6.
    assert_near(&[term.pooled.result.estimate, term.pooled.within, term.pooled.between], &[2.5, 2.0 / 3.0, 0.5]);
    assert_near(&[term.complete_case.unwrap().estimate, term.complete_case.unwrap().df], &[2.0, 2.0]);
    assert!(
        fit("y\n1\n2\n3\n_", "y ~ 1", None, &[copy(2.0), Fills::default()]).unwrap_err().to_string().contains("row 4")
    );
}

#[test]
fn complete_cases_without_the_reference_label_are_not_shown() {
    let copy = |value| Fills::of(vec![ColumnFills::new(0, "given", vec![Fill::new(0, value, Source::Draw)])]);
    let report = fit("y,g\n_,a\n1,b\n2,b\n3,b\n5,c\n7,c", "y ~ g", None, &[copy(1.0), copy(2.0)]).unwrap();
    assert!(report.terms.iter().all(|term| term.complete_case.is_none()));
}

#[test]
fn collinear_terms_and_separation_are_reported_and_leave_no_nan() {
    let lines = format!(
        "y,m,cm,site\n{}",
        (0..12).map(|row| format!("{},{row},{},7\n", row >= 6, row * 100)).collect::<String>()
    );
    let report = fit(&lines, "y ~ m + cm + site", None, &[]).unwrap();
    assert_eq!((term_names(&report), report.event.as_deref()), (vec!["(Intercept)", "m"], Some("true")));
    assert!(report.terms[1].pooled.result.estimate > 0.0 && report.terms[1].pooled.result.high < 10.0);
    assert!(report.notes[0].text.ends_with("cm and site") && report.notes[1].text.contains("Firth"));
}

#[test]
fn an_outcome_must_suit_its_family() {
    let refusal = |formula, family| fit(GROUPS, formula, family, &[]).unwrap_err().to_string();
    assert!(refusal("g ~ x", None).contains("\"g\" has 3"));
    assert!(refusal("g ~ x", Some(Family::Gaussian)).contains("holds labels"));
    assert!(refusal("y ~ x", Some(Family::Binomial)).contains("two values"));
    assert!(fit("y,x\n1,2\n2,1", "y ~ x", None, &[]).unwrap_err().to_string().contains("2 rows with a known outcome"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mutated_formula_is_read_or_refused(edits in prop::collection::vec((0..40usize, 0..3usize, "[-~+*:^()`'. 012abcy€\n\u{0}]{0,3}"), 1..5)) {
        let mut text: Vec<char> = "y ~ (a + b)^2 * c - a:c + `net (€)`".chars().collect();
        for (at, removed, inserted) in edits {
            text.splice(at.min(text.len())..(at + removed).min(text.len()), inserted.chars());
        }
        match Formula::parse(&String::from_iter(text), &names()) {
            Ok(formula) => prop_assert!(formula.terms.iter().all(|term| !term.is_empty() && !term.contains(&formula.outcome))),
            Err(error) => prop_assert!(error.to_string().lines().count() == 3 && error.to_string().ends_with('^')),
        }
    }
}
