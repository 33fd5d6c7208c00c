//! Learns rules and a tree from eight cases with gaps, and classifies a ninth.

use missing_core::{Result, Run, Table, TableOptions, example};
use missing_parallel_rules::{Approximation, Cases, Certainty, Learner, RoughSets, Settings};

const FLU: &str = "
    temperature,headache,nausea,flu
    high,?,no,yes
    very_high,yes,yes,yes
    ?,no,no,no
    high,yes,yes,yes
    high,?,yes,no
    normal,yes,no,no
    normal,no,yes,no
    ?,yes,?,yes";

fn main() -> Result<()> {
    let options = TableOptions { target: Some("flu".into()), ..TableOptions::default() };
    let (table, run) = (Table::with_options(example::frame(FLU)?, &options)?, Run::default());

    let cases = Cases::new(&table)?;
    let lower = RoughSets::new(&cases).approximations(Approximation::Concept, Certainty::CERTAIN, &run)?;
    for (class, rows) in cases.target().classes.iter().zip(lower) {
        println!("certainly {class}: {rows}");
    }

    let rules = Learner::default().fit(&table, &run)?;
    for rule in rules.rules().unwrap_or_default() {
        println!("{rule} ({} of {})", rule.strength, rule.coverage);
    }
    if let Some(outline) = Learner::named("c45", &Settings::default())?.fit(&table, &run)?.outline() {
        print!("{outline}");
    }

    let answers = rules.classify(&example::table("temperature,headache,nausea\n?,no,yes")?, &run)?;
    println!("{}, by {}", rules.target().classes[answers[0].class], rules.explainer().explain(&answers[0]));
    Ok(())
}
