//! `missing impute`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use missing_core::{Bounds, Imputer, Run, TableOptions, merge_notes};
use missing_io::{Selection, Source};
use missing_pipeline::{DEFAULT_DRAW_METHOD, DEFAULT_METHOD, Plan, SavedImputer, SavedModel, parse_bounds};

use crate::Status;
use crate::context::Context;
use crate::copies::CopiesArgs;
use crate::files::naming;
use crate::filling::{FillOutput, Written};
use crate::method_args::MethodArgs;
use crate::shared::Names;
use crate::text::{parse_size, size_text};

const COLUMNS: &str = "Roles of columns";
const FILLS: &str = "The fills";
/// The sample takes one part in this many of the budget, since fitting needs the rest.
const ROOM_FOR_FITTING: u64 = 4;
/// A plan has a few lines for each column.
const LARGEST_PLAN: u64 = 10_000_000;

/// Fill the gaps of a table
///
/// Examples:
///   missing impute penguins.csv -o filled.csv
///   missing impute penguins.csv -o filled.csv --cells cells.csv --save penguins.model
///   missing impute penguins.csv -o filled.csv --method median --by species
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The table, or a folder of its parts; - is standard input
    file: PathBuf,
    #[command(flatten)]
    output: FillOutput,
    /// Also save the model, for `missing apply`
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// A TOML file that gives columns their own method and settings
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// A table that needs more than this is fitted on a sample and filled in batches
    #[arg(long, value_name = "SIZE", default_value = "4GB", value_parser = parse_size)]
    memory: u64,
    #[command(flatten)]
    method: MethodArgs,

    /// Fill only these columns, even if they look like identifiers; the others still predict
    #[arg(long, value_name = "A,B", value_parser = Names::parse, help_heading = COLUMNS)]
    columns: Vec<Names>,
    /// Work within the groups of this column, also on new rows
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    by: Option<String>,
    /// Fill training rows within their class; new rows do not use it
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    class: Option<String>,
    /// A column that will be predicted later: neither filled nor used
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    target: Option<String>,

    /// Add a 0/1 column NAME_missing for each column with gaps
    #[arg(long, help_heading = FILLS)]
    indicator: bool,
    /// The share of true values that the corridors of --cells hold
    #[arg(long, value_name = "SHARE", default_value_t = Run::default().confidence(), help_heading = FILLS)]
    confidence: f64,
    /// Limits on a column's fills, in place of its observed range; a side may be left open
    #[arg(long, value_name = "COL=LO..HI", value_parser = column_bounds, help_heading = FILLS)]
    bounds: Vec<Bounds>,
    /// Let columns of whole numbers take fractions
    #[arg(long, help_heading = FILLS)]
    no_round: bool,
    #[command(flatten)]
    copies: CopiesArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    args.check_files(cx)?;
    let plan = args.plan()?;
    let options = plan.table_options(args.table_options(cx))?;
    let run = cx.run().with_confidence(args.confidence)?;
    if let Some(count) = args.copies.copies {
        return args.copies.write(count, &plan, &cx.read(&args.file, &options)?, &args.output, &run, cx);
    }

    if let Some(written) = args.fill_selection(&plan, &options, &run, cx)? {
        return args.output.finish(written, cx);
    }
    let needed = missing_io::memory_needed(&Source::new(&args.file), &cx.read_options())?;
    let (mut written, model) = match needed.filter(|&needed| needed > args.memory) {
        Some(needed) => {
            args.check_streamable(&plan, needed)?;
            args.fill_from_sample(&plan, &options, &run, cx)?
        }
        None => {
            let document = cx.read(&args.file, &options)?;
            let imputed = plan.run(document.table(), &run, args.save.is_some())?;
            (args.output.write_whole(&document, &imputed.filled)?, imputed.model)
        }
    };
    if let Some((path, model)) = args.save.as_deref().zip(model) {
        written.summary.notes.extend(model.saving_note());
        written.files.insert(0, missing_io::stage_bytes(path, &SavedModel::Imputer(model).to_bytes()?)?);
    }
    args.output.finish(written, cx)
}

impl Args {
    fn plan(&self) -> Result<Plan> {
        let default = if self.copies.copies.is_some() { DEFAULT_DRAW_METHOD } else { DEFAULT_METHOD };
        let method = self.method.method_or(default)?;
        let Some(path) = &self.plan else { return Ok(method.into()) };
        let chosen = self.method.is_chosen().then(|| method.clone());
        let plan = read_plan(path).and_then(|text| Ok(Plan::from_toml(&text, chosen)?));
        Ok(plan.with_context(|| path.display().to_string())?.or_method(method))
    }

    fn table_options(&self, cx: &Context) -> TableOptions {
        TableOptions {
            columns: Names::all(&self.columns),
            target: self.target.clone(),
            class: self.class.clone(),
            by: self.by.clone(),
            order: self.method.order.clone(),
            bounds: self.bounds.clone(),
            no_round: self.no_round,
            indicator: self.indicator,
            ..cx.table_options()
        }
    }

    /// Fills the few columns of a Parquet file that are enough for the plan, if they are. A model needs all.
    fn fill_selection(&self, plan: &Plan, options: &TableOptions, run: &Run, cx: &Context) -> Result<Option<Written>> {
        let has_cells_in_pipe = self.output.cells.as_deref().is_some_and(|path| path.exists() && !path.is_file());
        if self.save.is_some() || plan.uses_other_columns() || has_cells_in_pipe {
            return Ok(None);
        }
        let (source, named) = (Source::new(&self.file), Vec::from_iter(plan.named_columns()));
        let selection = Selection::new(&source, &cx.read_options(), options, &named, &self.output.table.destination());
        let Some(mut selection) = selection.map_err(naming(&source))? else { return Ok(None) };
        while selection.memory_needed() <= self.memory {
            if let Some(mut written) =
                selection.stage(|it| self.output.write_whole(it, &plan.impute(it.table(), run)?))?
            {
                selection.complete(&mut written.summary);
                return Ok(Some(written));
            }
        }
        Ok(None)
    }

    fn check_files(&self, cx: &Context) -> Result<()> {
        self.output.writer()?;
        let files = cx.files(&self.file).data(&self.output.table);
        let files = self.plan.iter().fold(files, |files, plan| files.reads("the plan", plan));
        files.writes("--cells", &self.output.cells).writes("--save", &self.save).check()
    }

    fn check_streamable(&self, plan: &Plan, needed: u64) -> Result<()> {
        let obstacle = if self.class.is_some() {
            "--class"
        } else if !plan.traits().independent_of_batch {
            "this method"
        } else {
            return Ok(());
        };
        let (file, needed, budget) = (self.file.display(), size_text(needed), size_text(self.memory));
        bail!(
            "{file} needs about {needed} of memory, past the budget of {budget}, and {obstacle} needs all rows at once; raise --memory or split the file"
        )
    }

    fn fill_from_sample(
        &self,
        plan: &Plan,
        options: &TableOptions,
        run: &Run,
        cx: &Context,
    ) -> Result<(Written, Option<SavedImputer>)> {
        let source = Source::new(&self.file);
        let sample = missing_io::read_sample(&source, &cx.read_options(), options, self.memory / ROOM_FOR_FITTING, run)
            .map_err(naming(&source))?;
        let (model, seen) = (plan.learn(&sample, run)?, sample.schema());
        let of_the_file = sample.notes().iter().filter(|note| note.cells == 0).cloned().collect();
        drop(sample);
        let mut written = self.output.write_applied(&model, &self.file, cx)?;
        let of_the_batches = std::mem::replace(&mut written.summary.notes, of_the_file);
        merge_notes(&mut written.summary.notes, of_the_batches);
        // The model has forgotten why it leaves a column alone.
        for column in &mut written.summary.columns {
            if let Some(spec) = seen.columns.iter().find(|spec| spec.name == column.name) {
                (column.kind, column.role) = (spec.kind, spec.role);
            }
        }
        Ok((written, Some(model)))
    }
}

fn read_plan(path: &Path) -> Result<String> {
    let (file, mut bytes) = (File::open(path).context("cannot open the plan")?, Vec::new());
    if file.take(LARGEST_PLAN + 1).read_to_end(&mut bytes).context("cannot read the plan")? as u64 > LARGEST_PLAN {
        bail!("a plan is a TOML file of at most {}; check the name", size_text(LARGEST_PLAN));
    }
    String::from_utf8(bytes).context("cannot read the plan")
}

fn column_bounds(written: &str) -> Result<Bounds> {
    let (column, range) = written.rsplit_once('=').context("write it as COL=LO..HI, such as age=0..120")?;
    Ok(parse_bounds(column, range)?)
}
