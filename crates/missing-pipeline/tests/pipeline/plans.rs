//! Methods by name, their options, and plans.

use missing_core::{Imputer, Run, Table, TableOptions, example};
use missing_pipeline::{Method, MethodInfo, MethodOptions, Plan};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{apply, reloaded, table};

const LINES: &str = "a,b,c,d\n1,1,x,1\n2,2,y,2\n4,9,y,4\n_,_,_,_";

fn refusal(name: &str, options: serde_json::Value) -> String {
    Method::named(name, &serde_json::from_value(options).unwrap()).unwrap_err().to_string()
}

fn read(plan: &Plan) -> Table {
    Table::with_options(example::frame(LINES).unwrap(), &plan.table_options(TableOptions::default()).unwrap()).unwrap()
}

fn last_row(plan: &Plan) -> [String; 4] {
    let filled = plan.impute(&read(plan), &Run::default()).unwrap();
    ["a", "b", "c", "d"].map(|column| filled.text(3, column).unwrap())
}

#[test]
fn names_and_options_are_checked_with_a_suggestion() {
    assert_eq!(refusal("medain", json!({})), "there is no method \"medain\"; did you mean \"median\"?");
    assert_eq!(refusal("mean", json!({"value": 0})), "the method mean has no option \"value\"; it belongs to constant");
    assert_eq!(
        refusal("forward", json!({"maxgap": 2})),
        "the method forward has no option \"maxgap\"; did you mean \"max-gap\"?"
    );
    assert_eq!(refusal("forward", json!({"max_gap": 0})), "max-gap must be a whole number of at least 1, but is 0");
    assert!(refusal("constant", json!({"value": null})).contains("needs the option \"value\""));
}

#[test]
fn every_declared_option_is_read() {
    for info in MethodInfo::all() {
        for option in info.options.iter().map(|option| option.name) {
            let refused = Method::named(info.name, &MethodOptions::default().with(option, json!([[]])));
            assert!(refused.is_err_and(|error| error.to_string().starts_with(option)), "{option} of {}", info.name);
        }
    }
}

#[test]
fn an_order_needs_a_method_that_follows_it() {
    let options = || TableOptions { order: vec!["a".into()], ..TableOptions::default() };
    assert!(Plan::from_toml("method = 'mean'", None).unwrap().table_options(options()).is_err());
    assert!(Plan::from_toml("method = 'mean'\ncolumns.b = 'forward'", None).unwrap().table_options(options()).is_ok());
}

#[test]
fn columns_get_their_own_method_bounds_and_rounding() {
    let text = "method = 'mean'\n[columns.a]\nround = false\n[columns.b]\nmethod = 'median'\nbounds = [3, inf]\n\
                [columns.c]\nmethod = 'constant'\nvalue = 'unknown'";
    let plan = Plan::from_toml(text, None).unwrap();
    assert_eq!(last_row(&plan), ["2.33333", "3", "unknown", "2"]);

    let applied = apply(&reloaded(&plan, &read(&plan)), &table("d,c,b,a\n_,_,_,_"));
    assert_eq!(["a", "b", "c", "d"].map(|column| applied.text(0, column).unwrap()), last_row(&plan));
    let methods: Vec<_> = applied.summary().columns.iter().map(|column| column.method.as_deref().unwrap()).collect();
    assert_eq!(methods, ["mean", "constant", "median", "mean"]);
}

#[test]
fn nested_settings_are_a_plan_too() {
    let settings = json!({"columns": {"b": "median", "d": {"bounds": "..1"}}});
    let mean = Method::named("mean", &MethodOptions::default()).ok();
    assert_eq!(
        last_row(&Plan::from_settings(settings.as_object().unwrap(), mean.clone()).unwrap()),
        ["2", "2", "y", "1"]
    );
    let wrong = Plan::from_settings(json!({"columns": {"b": {"round": 1}}}).as_object().unwrap(), mean);
    assert_eq!(wrong.unwrap_err().to_string(), "columns.b.round: round must be true or false, but is 1");
}

#[test]
fn a_fault_in_a_plan_points_at_its_line() {
    let cases = [
        ("[columns.a\n", "line 2: "),
        ("[columns.a]\nmethod = 'maen'", "line 3: there is no method \"maen\"; did you mean \"mean\"?"),
        ("[columns.a]\nmethod = 'forward'\nmax_gap = -1", "line 4: max-gap must be a whole number"),
        (
            "[columns.a]\nmethod = 'mean'\nbound = [0, 1]",
            "line 4: the method mean has no option \"bound\"; did you mean \"bounds\"?",
        ),
        ("[columns.a]\n\nbounds = [0]", "line 4: bounds must be a pair"),
        ("[columns.a]\nmax-gap = 2", "line 3: column \"a\" has the option \"max-gap\" but no method; add"),
        ("[columns.a]\nmetod = 'mean'", "line 3: column \"a\" has the option \"metod\" but no method; did you mean"),
        ("[column.a]\nmethod = 'mean'", "line 2: the method mean has no option \"column\"; did you mean \"columns\"?"),
        ("[columns]\nb = 'mean'\naa = 'mean'", "line 4 of the plan: there is no column \"aa\"; did you mean \"a\"?"),
        ("[columns]\nA = 'mean'\na = 'mode'", "line 4 of the plan: column \"a\" already has a method"),
    ];
    for (text, expected) in cases {
        let plan = Plan::from_toml(&format!("method = 'mean'\n{text}"), None);
        let message = plan.and_then(|plan| plan.impute(&table(LINES), &Run::default())).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn the_method_for_other_columns_is_chosen_once() {
    let refused = Plan::from_toml("method = 'mode'", Method::named("mean", &MethodOptions::default()).ok());
    assert!(refused.unwrap_err().to_string().contains("keep one"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_plan_is_read_or_refused_with_a_line(
        text in r#"((\[columns(\.[ab"é])?\]|(method|value|bounds|round|max_gap|columns|a) = ('mean'|'constant'|'forward'|"1\.\.é"|-?[0-9]{1,22}|nan|true|2031-03-01|\[[0-9], ?(inf|\[\]|'x')\]|\{\})|\PC{0,4})\n){0,6}"#
    ) {
        if let Err(error) = Plan::from_toml(&text, Method::named("mean", &MethodOptions::default()).ok()) {
            prop_assert!(error.to_string().starts_with("line "));
        }
    }
}
