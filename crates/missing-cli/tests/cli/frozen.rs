//! Saved models of every format, with the answers that they must always give.

use std::fs;

use missing_pipeline::rules::Learner;
use missing_pipeline::{FORMAT_VERSION, MethodInfo};

use crate::Workdir;
use crate::workdir::{is_updating_goldens, repository};

const IMPUTE: &str = "impute fixtures/models/training.csv -o -";
const LEARN: &str = "learn fixtures/models/training.csv --target species";

/// The name of each kind of model, with the call that fits it.
fn kinds() -> Vec<(String, String)> {
    let imputer = |info: &MethodInfo| {
        let value = if info.takes("value") { "--value unknown --columns sex" } else { "" };
        (format!("impute-{}", info.name), format!("{IMPUTE} --method {} {value}", info.name))
    };
    let learners = Learner::NAMES.map(|name| (format!("learn-{name}"), format!("{LEARN} --method {name}")));
    let others = [
        // No column of the other table decides another, so its models have no lookups.
        ("impute-orders".into(), "impute fixtures/models/orders.csv -o -".into()),
        (
            "impute-countries".into(),
            "impute fixtures/countries.csv -o - --order year --columns infant_mortality".into(),
        ),
        (
            "impute-plan".into(),
            format!("{IMPUTE} --plan fixtures/models/plan.toml --by island --indicator --na year=0"),
        ),
    ];
    MethodInfo::all().iter().map(imputer).chain(learners).chain(others).collect()
}

fn answers(dir: &Workdir, model: &str) -> String {
    let own = [("impute-orders", "models/orders"), ("impute-countries", "countries")]
        .into_iter()
        .find(|own| model.contains(own.0));
    let rows = own.map_or("models/new-rows", |own| own.1);
    let answers = dir.ok(&format!("apply {model} fixtures/{rows}.csv")).stdout;
    // The last digits of a fill along time depend on the processor's vector instructions.
    let whole = |line: &str| line.split(',').map(|cell| cell.split('.').next().unwrap()).collect::<Vec<_>>().join(",");
    if rows == "countries" { answers.lines().map(|line| whole(line) + "\n").collect() } else { answers }
}

/// A model that is there is never written again.
#[test]
fn save_a_model_of_each_method_unless_it_has_one() {
    let (dir, folder) = (Workdir::new(), repository().join(format!("fixtures/models/v{FORMAT_VERSION}")));
    for (name, call) in kinds().into_iter().filter(|kind| !folder.join(format!("{}.model", kind.0)).exists()) {
        assert!(is_updating_goldens(), "run `cargo xtask frozen-models` to save {name}");
        let model = format!("{name}.model");
        dir.ok(&format!("{call} --save {model}"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.csv")), answers(&dir, &model)).unwrap();
        fs::copy(dir.path(&model), folder.join(&model)).unwrap();
    }
}

#[test]
fn models_of_every_format_open_and_give_the_same_answers() {
    let dir = Workdir::new();
    for folder in (1..=FORMAT_VERSION).map(|version| format!("fixtures/models/v{version}")) {
        let files = fs::read_dir(dir.path(&folder)).unwrap().map(|entry| entry.unwrap().file_name());
        let names: Vec<String> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".model")?.into())).collect();
        assert!(names.len() >= 25);
        for name in names {
            assert_eq!(
                answers(&dir, &format!("{folder}/{name}.model")),
                dir.read(&format!("{folder}/{name}.csv")),
                "{name}"
            );
        }
    }
}
